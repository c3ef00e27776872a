#pragma once

#include <cstddef>

#include "elf/source.h"
#include "kernel/loader/job.h"

namespace bpftrim {

/// How to load a function as a program. The first of `overrides` that applies decides, or else its section's name. If
/// no loader knows the name, the type of its context narrows the choice down, and without BTF the common types are all
/// candidates.
///
/// Throws Refusal for a program that is only ever loaded against something that its application picks.
ProgramSpec describe_program(const Source& source, std::size_t function, const std::vector<TypeOverride>& overrides);

bool applies_to(const TypeOverride& choice, const Function& program);

/// What `TypeOverride::type` can stand for: a type's name leaves the hook open. Empty for an unknown name.
std::vector<ProgramType> types_named(const std::string& name);

}  // namespace bpftrim
