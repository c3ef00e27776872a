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

/// The lines of a function whose origins lie from `begin` up to `end`.
struct SlotSpan {
  std::uint32_t begin = 0;
  std::uint32_t end = UINT32_MAX;
};

/// The checker takes no step in a function with unreachable code, and no kernel loads one.
bool can_be_swept(const FunctionHistory& history);

/// Passes over some lines from the last to the first, again and again, until no proposer finds anything.
void sweep_part(FunctionHistory& history, Worker& worker, Depth depth, SlotSpan part = {});

/// The rules that would stand in the way of others, and so come after all sweeps.
void close_sweeps(FunctionHistory& history, Worker& worker);

struct WorkRound;

/// Runs the proposers over many functions on several threads, until they are done or asked to stop. Each function is
/// searched from its `effort` on.
class Search {
 public:
  Search(RewriteCache& cache, SearchCounters& counters, std::size_t threads, const std::stop_token& stop);

  /// Tries the hints of each function.
  void take_hints(const std::vector<FunctionHistory*>& functions);

  /// The rules, remembered ones and enumeration. With `Depth::Pairs` it goes round until every function is settled.
  void sweep_all(std::vector<FunctionHistory*> functions, Depth depth);

  /// One round of `reduce_work` on each function that has a gauge. Says whether any has gained.
  bool reduce_work_of_all(std::vector<FunctionHistory*> functions, const WorkRound& round);

  /// Markov chains over every window, in rounds that grow longer. True if the last and longest round has ended.
  bool run_chains(const std::vector<FunctionHistory*>& functions);

 private:
  void sweep_once(const std::vector<FunctionHistory*>& functions, Depth depth);
  void sweep_together(FunctionHistory& history, Depth depth);
  /// Whether any chain found something.
  bool run_round(const std::vector<FunctionHistory*>& functions, const std::vector<SearchEffort>& earlier, int round);
  [[nodiscard]] bool is_stopped() const { return workers_.front().stop.stop_requested(); }

  std::deque<Worker> workers_;
};

/// `Search::sweep_all` for one function, on the thread of the caller.
void sweep(FunctionHistory& history, Worker& worker, Depth depth);

}  // namespace bpftrim
