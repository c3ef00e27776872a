#pragma once

#include <functional>
#include <map>
#include <set>

#include "driver/input.h"
#include "kernel/acceptance.h"
#include "passes/function_history.h"

namespace bpftrim {

/// The programs of one group, some of which a kernel refuses.
struct RepairTask {
  const Input& input;
  /// Those that may change, by their index in the input.
  std::map<std::size_t, FunctionHistory>& functions;
  const std::vector<LoadTarget>& targets;
  /// By program, one for each target.
  std::map<std::size_t, std::vector<LoadResult>> verdicts;
  /// Whether to make no more attempts. It is called before each load.
  std::function<bool()> must_stop;
};

/// Goes round between the kernels and the proposers of repairs. It leaves only steps after which a program loads on a
/// target where it did not, and all load where they did. Says whether there are any.
bool repair_programs(const RepairTask& task);

}  // namespace bpftrim
