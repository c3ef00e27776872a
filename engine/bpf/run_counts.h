#pragma once

#include <cstddef>
#include <map>
#include <vector>

namespace bpftrim {

/// For each slot of a compiled function, how often it ran on a workload, as a mean over its inputs.
using RunCounts = std::vector<double>;

/// By the function's index in its object. Of a function that is missing, the workload tells nothing. One that it could
/// have reached and did not has only zeros.
using ObjectCounts = std::map<std::size_t, RunCounts>;

}  // namespace bpftrim
