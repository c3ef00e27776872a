#pragma once

#include <atomic>
#include <deque>
#include <stop_token>
#include <vector>

#include "passes/rewrite_cache.h"

namespace bpftrim {

struct SearchCounters {
  std::atomic<std::uint64_t> enumerated = 0;
  /// The candidates that chains ran on tests, and the processor time that they took for it, proofs included.
  std::atomic<std::uint64_t> chain_candidates = 0;
  std::atomic<std::uint64_t> chain_nanoseconds = 0;
  std::atomic<int> slots_saved = 0;
};

/// All that one thread of a search works with.
struct Worker {
  RewriteCache& cache;
  SearchCounters& counters;
  std::stop_token stop;
  Solver solver{cache.verdicts, kSearchEffort, stop};
};

/// What a sweep tries. Each level includes those before it.
enum class Depth : std::uint8_t {
  Remembered,
  /// The rules that gain at once, and every replacement by one instruction.
  Singles,
  /// Replacements by two instructions, and the rewrites that pay only through those that follow them.
  Pairs,
};

/// Passes over a function from its end to its start, again and again, until no proposer finds anything.
void sweep(FunctionHistory& history, Worker& worker, Depth depth);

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
