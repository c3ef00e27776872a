#pragma once

#include <cstddef>

#include "kernel/adapt/source.h"
#include "kernel/loader/job.h"

namespace bpftrim {

/// How to load a function as a program. Its section's name decides. If no loader knows the name, the type of its
/// context narrows the choice down, and without BTF the common types are all candidates.
///
/// Throws Refusal for a program that is only ever loaded against something that its application picks.
ProgramSpec describe_program(const Source& source, std::size_t function);

}  // namespace bpftrim
