#include "search/search.h"

#include <algorithm>
#include <ctime>

#include "search/chain.h"
#include "support/hash.h"
#include "support/parallel.h"

namespace bpftrim {
namespace {

/// The proposals of each chain, by round. A round gives every window two chains with different parameters.
constexpr std::array<std::uint64_t, 4> kProposals{10'000, 40'000, 160'000, 640'000};
constexpr std::size_t kChainsPerWindow = 2;
constexpr std::size_t kShortestWindow = 3;
constexpr std::size_t kLongestWindow = 10;
/// Tells a round's number from an enumeration's length in the search memory.
constexpr std::uint64_t kFirstChainWay = 16;

struct Task {
  std::size_t function = 0;
  std::vector<Position> members;
};

std::uint64_t thread_nanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * std::uint64_t{1'000'000'000} + now.tv_nsec;
}

/// Slices follow the data, and runs of neighbours catch what several results have in common.
void add_tasks(std::vector<Task>& tasks, std::size_t function, const Progress& progress) {
  const FlowGraph& graph = progress.view().graph();
  for (const BlockId block : graph.order()) {
    const WindowCutter cutter(progress.shared_view(), block, progress.options().rules);
    std::set<std::vector<Position>> windows;
    for (Position at = graph[block].body; at < graph[block].end; ++at) {
      for (std::vector<Position>& slice : cutter.slices_at(at)) {
        if (slice.size() > kShortestWindow) windows.insert(std::move(slice));
      }
      const bool ends_run = at + 1 == graph[block].end || cutter.run_at(at + 1, 1).empty();
      if (ends_run || at % 2 == 0) windows.insert(cutter.run_at(at, 4));
      if (ends_run || at % 3 == 0) windows.insert(cutter.run_at(at, 7));
    }
    for (const std::vector<Position>& members : windows) {
      if (members.size() >= kShortestWindow && members.size() <= kLongestWindow) tasks.push_back({function, members});
    }
  }
}

}  // namespace

Search::Search(SearchMemory& memory, SearchCounters& counters, std::size_t threads, const std::stop_token& stop) {
  for (std::size_t i = 0; i < threads; ++i) workers_.emplace_back(memory, counters, stop);
}

void Search::sweep_all(std::vector<Progress*> functions, Depth depth) {
  std::ranges::stable_sort(functions, std::greater{},
                           [](const Progress* progress) { return progress->view().code().size(); });
  for_each_in_parallel(functions.size(), workers_.size(), [&](std::size_t index, std::size_t thread) {
    sweep(*functions[index], workers_[thread], depth);
  });
}

bool Search::run_round(const std::vector<Progress*>& functions, int round) {
  const std::stop_token& stop = workers_.front().stop;
  std::vector<Task> tasks;
  for (std::size_t i = 0; i < functions.size() && !stop.stop_requested(); ++i) add_tasks(tasks, i, *functions[i]);
  // Mixed, so that a round which is cut short has seen some of every function.
  std::ranges::sort(tasks, {}, [&](const Task& task) {
    return mix(mix(round, task.function), task.members.front() * 64 + task.members.size());
  });

  // Chains work on the functions as the round found them, and hand what they find to the real ones through the memory.
  std::vector<Progress> snapshots;
  snapshots.reserve(functions.size());
  for (const Progress* function : functions) snapshots.push_back(function->scratch_copy());
  std::vector<std::mutex> locks(functions.size());
  std::atomic<bool> found = false;
  for_each_in_parallel(tasks.size(), workers_.size(), [&](std::size_t index, std::size_t thread) {
    if (stop.stop_requested()) return;
    Worker& worker = workers_[thread];
    const Task& task = tasks[index];
    const Progress& progress = snapshots[task.function];
    const SearchOptions& options = progress.options();
    const BlockId block = progress.view().graph().block_at(task.members.front());
    const Window window = WindowCutter(progress.shared_view(), block, options.rules).window(task.members);
    const std::uint64_t key = window.key(options.rules);
    if (!worker.memory.exhaust(key, kFirstChainWay + round)) return;

    const std::uint64_t started = thread_nanoseconds();
    Bench bench(window, options.rules, mix(options.seed, key));
    std::optional<LandedStep> step;
    for (std::size_t chain = 0; chain < kChainsPerWindow && !step; ++chain) {
      const auto sets = chain_parameter_sets();
      const std::size_t number = round * kChainsPerWindow + chain;
      step = run_chain(bench, progress, worker.solver, sets[number % sets.size()], kProposals.at(round),
                       mix(options.seed + number, key), stop);
    }
    worker.counters.chain_candidates += bench.candidates_run();
    worker.counters.chain_nanoseconds += thread_nanoseconds() - started;
    if (!step) return;
    found = true;
    worker.memory.remember(*step);
    const std::scoped_lock lock(locks[task.function]);
    sweep(*functions[task.function], worker, Depth::Remembered);
  });
  return found;
}

bool Search::run_chains(const std::vector<Progress*>& functions) {
  for (int round = 0; round < std::ssize(kProposals) && !workers_.front().stop.stop_requested();) {
    if (run_round(functions, round)) {
      sweep_all(functions, Depth::Pairs);
      round = 0;
    } else {
      ++round;
    }
  }
  return !workers_.front().stop.stop_requested();
}

}  // namespace bpftrim
