#include "passes/search.h"

#include <algorithm>
#include <ctime>

#include "passes/stochastic/markov_chain.h"
#include "support/hash.h"
#include "support/threads.h"

namespace bpftrim {
namespace {

/// The proposals of each chain, by round. A round gives every window two chains with different parameters.
constexpr std::array<std::uint64_t, 4> kProposals{10'000, 40'000, 160'000, 640'000};
constexpr std::size_t kChainsPerWindow = 2;
/// The lines from which a sweep takes long enough for another thread to do something beside it.
constexpr std::size_t kLongFunction = 200;
/// Tells a round's number from an enumeration's length in the rewrite cache.
constexpr std::uint64_t kFirstChainWay = 16;

/// One window, for all that have its pattern.
struct Task {
  std::size_t function = 0;
  std::vector<Position> members;
  /// The functions that have such a window.
  std::set<std::size_t> owners;
  /// The slots that a search may be expected to save.
  double promise = 0;
};

std::uint64_t thread_nanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * std::uint64_t{1'000'000'000} + now.tv_nsec;
}

/// The windows that have not had this round, the most promising first.
std::vector<Task> tasks_for(const std::vector<FunctionHistory>& functions, int round, const Worker& worker) {
  std::map<std::uint64_t, Task> by_pattern;
  for (std::size_t function = 0; function < functions.size(); ++function) {
    const FunctionHistory& history = functions[function];
    const Segments& segments = history.view().typed().segments();
    for (SegmentId id = 0; id < segments.size(); ++id) {
      if (worker.stop.stop_requested()) return {};
      const Position first = std::max(segments[id].begin, history.view().graph()[segments[id].block].body);
      if (first == segments[id].end || !history.view().typed().is_reachable(first)) continue;
      const WindowCutter cutter(history.shared_view(), id, history.options().rules);
      for (Position at = first; at < segments[id].end; ++at) {
        for (const std::vector<Position>& members : cutter.long_windows_at(at)) {
          const Window window = cutter.window(members);
          const WindowPattern pattern(window, history.options().rules);
          if (worker.cache.is_exhausted(pattern.key(), kFirstChainWay + round)) continue;
          Task& task = by_pattern.try_emplace(pattern.key(), Task{function, members}).first->second;
          task.owners.insert(function);
          task.promise += worker.cache.chance_for(pattern) * pattern.slack();
        }
      }
    }
  }
  std::vector<Task> tasks;
  for (auto& [key, task] : by_pattern) {
    if (task.promise > 0) tasks.push_back(std::move(task));
  }
  // Shards that share a function have seeds of their own, and should not start with the same windows.
  for (Task& task : tasks)
    task.promise *= 1 + Random(mix(functions[task.function].options().seed, task.members.back())).fraction();
  std::ranges::stable_sort(tasks, std::greater{}, &Task::promise);
  return tasks;
}

/// Says whether a chain found something, which is then in the rewrite cache.
bool run_task(const Task& task, const FunctionHistory& history, int round, Worker& worker) {
  const std::stop_token& stop = worker.stop;
  const SearchOptions& options = history.options();
  const SegmentId segment = history.view().typed().segments().at(task.members.back());
  const Window window = WindowCutter(history.shared_view(), segment, options.rules).window(task.members);
  const WindowPattern pattern(window, options.rules);
  const std::uint64_t key = pattern.key();

  const std::uint64_t started = thread_nanoseconds();
  TestOracle oracle(window, options.rules, mix(options.seed, key));
  std::optional<LandedStep> step;
  for (std::size_t chain = 0; chain < kChainsPerWindow && !step; ++chain) {
    const auto sets = chain_parameter_sets();
    const std::size_t number = round * kChainsPerWindow + chain;
    step = run_chain(oracle, history, worker.solver, sets[number % sets.size()], kProposals.at(round),
                     mix(options.seed + number, key), stop);
  }
  worker.counters.chain_candidates += oracle.candidates_run();
  worker.counters.chain_nanoseconds += thread_nanoseconds() - started;
  if (!stop.stop_requested()) worker.cache.exhaust(key, kFirstChainWay + round);
  worker.cache.note_search(pattern, step.has_value());
  if (!step) return false;
  worker.cache.remember(*step);
  worker.cache.learn(pattern, oracle.landed());
  return true;
}

/// Runs chains on one function until `is_over`, and says whether they found something.
template <class IsOver>
bool search_meanwhile(const FunctionHistory& snapshot, Worker& worker, std::size_t share, std::size_t shares,
                      IsOver is_over) {
  bool found = false;
  for (int round = 0; round < std::ssize(kProposals) && !is_over(); ++round) {
    const std::vector<Task> tasks = tasks_for({snapshot}, round, worker);
    for (std::size_t i = share; i < tasks.size() && !is_over(); i += shares)
      found |= run_task(tasks[i], snapshot, round, worker);
  }
  return found;
}

}  // namespace

Search::Search(RewriteCache& cache, SearchCounters& counters, std::size_t threads, const std::stop_token& stop) {
  for (std::size_t i = 0; i < threads; ++i) workers_.emplace_back(cache, counters, stop);
}

void Search::sweep_all(std::vector<FunctionHistory*> functions, Depth depth) {
  // A step takes time in proportion to its function, so the small ones gain most in a short budget.
  std::ranges::stable_sort(functions, {}, [](const FunctionHistory* history) { return history->view().code().size(); });
  if (functions.empty()) return;
  // A sweep has one thread. Those that are left without a function look for peepholes in the largest.
  const FunctionHistory largest = functions.back()->scratch_copy();
  const bool is_long = depth != Depth::Remembered && largest.view().code().size() > kLongFunction;
  const std::size_t spares = is_long ? workers_.size() - 1 : 0;
  std::atomic<std::size_t> open = functions.size();
  std::atomic<bool> found = false;
  for_each_in_parallel(functions.size() + spares, workers_.size(), [&](std::size_t index, std::size_t thread) {
    Worker& worker = workers_[thread];
    const auto is_over = [&] { return open == 0 || worker.stop.stop_requested(); };
    if (index < functions.size()) {
      sweep(*functions[index], worker, depth);
      --open;
    } else if (search_meanwhile(largest, worker, index - functions.size(), spares, is_over)) {
      found = true;
    }
  });
  if (found) sweep_all(std::move(functions), Depth::Remembered);
}

bool Search::run_round(const std::vector<FunctionHistory*>& functions, int round) {
  const std::stop_token& stop = workers_.front().stop;
  // Chains work on the functions as the round found them, and hand what they find to the real ones through the cache.
  std::vector<FunctionHistory> snapshots;
  snapshots.reserve(functions.size());
  for (const FunctionHistory* function : functions) snapshots.push_back(function->scratch_copy());
  const std::vector<Task> tasks = tasks_for(snapshots, round, workers_.front());
  std::vector<std::mutex> locks(functions.size());
  std::atomic<bool> found = false;
  for_each_in_parallel(tasks.size(), workers_.size(), [&](std::size_t index, std::size_t thread) {
    if (stop.stop_requested()) return;
    Worker& worker = workers_[thread];
    const Task& task = tasks[index];
    if (!run_task(task, snapshots[task.function], round, worker)) return;
    found = true;
    for (const std::size_t owner : task.owners) {
      const std::scoped_lock lock(locks[owner]);
      sweep(*functions[owner], worker, Depth::Remembered);
    }
  });
  return found;
}

bool Search::run_chains(const std::vector<FunctionHistory*>& functions) {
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
