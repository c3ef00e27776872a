#pragma once

#include <map>
#include <set>
#include <vector>

#include "elf/object.h"
#include "kernel/adapt/unit.h"

namespace bpftrim {

/// Builds `Job::elf`: each of `programs` as a global function in a section of its own, and `subprograms` in `.text`.
/// That is the one arrangement that libbpf takes, whatever the object's was. Both list functions that are in `units`.
Bytes make_job_elf(const Object& object, const std::map<std::size_t, Unit>& units,
                   const std::vector<std::size_t>& programs, const std::set<std::size_t>& subprograms);

}  // namespace bpftrim
