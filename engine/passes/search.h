#pragma once

#include <deque>
#include <vector>

#include "passes/sweep.h"

namespace bpftrim {

/// Runs the proposers over many functions on several threads, until they are done or asked to stop.
class Search {
 public:
  Search(RewriteCache& cache, SearchCounters& counters, std::size_t threads, const std::stop_token& stop);

  /// The rules, remembered ones and enumeration.
  void sweep_all(std::vector<FunctionHistory*> functions, Depth depth);

  /// Markov chains over every window, in rounds that grow longer. True if the last and longest round has ended.
  bool run_chains(const std::vector<FunctionHistory*>& functions);

 private:
  /// Whether any chain found something.
  bool run_round(const std::vector<FunctionHistory*>& functions, int round);

  std::deque<Worker> workers_;
};

}  // namespace bpftrim
