#pragma once

#include <vector>

#include "elf/source.h"
#include "kernel/loader/job.h"
#include "proof/splice/tail_graph.h"

namespace bpftrim {

/// The types that a program may be loaded as, by its section or its context. None if only its application knows.
std::vector<ProgramType> possible_types(const Source& source, std::size_t program);

/// Throws InputError if a run that begins in `entry` can call a program of another type.
void require_one_type(const TailGraph& graph, const Source& source, std::size_t entry);

}  // namespace bpftrim
