// The rounds of Markov chains. A round searches each pattern of window once, in the order of a rank that depends only
// on the code and the seed. So a function's effort can say how far a round has come, and a later run goes on from
// there.

#include <algorithm>
#include <ctime>

#include "passes/search.h"
#include "passes/stochastic/markov_chain.h"
#include "support/hash.h"
#include "support/threads.h"

namespace bpftrim {
namespace {

/// The proposals of each chain, by round. A round gives every window two chains with different parameters.
constexpr std::array<std::uint64_t, 4> kProposals{10'000, 40'000, 160'000, 640'000};
constexpr std::size_t kChainsPerWindow = 2;
static_assert(SearchEffort::kFirstRound + kProposals.size() == SearchEffort::kConverged);
/// Tells a round's number from an enumeration's length in the rewrite cache.
constexpr std::uint64_t kFirstChainWay = 16;

/// One window, for all that have its pattern.
struct Task {
  std::size_t function = 0;
  std::vector<Position> members;
  /// The functions that have such a window.
  std::set<std::size_t> owners;
  /// The slots that its windows have to spare.
  std::uint64_t promise = 0;
  /// The lower, the earlier in a round.
  std::uint32_t rank = 0;
};

std::uint64_t thread_nanoseconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec * std::uint64_t{1'000'000'000} + now.tv_nsec;
}

using TasksByPattern = std::map<std::uint64_t, Task>;

TasksByPattern windows_of(const FunctionHistory& history, std::size_t function, const std::stop_token& stop) {
  TasksByPattern tasks;
  const Segments& segments = history.view().typed().segments();
  for (SegmentId id = 0; id < segments.size() && !stop.stop_requested(); ++id) {
    const Position first = std::max(segments[id].begin, history.view().graph()[segments[id].block].body);
    if (first == segments[id].end || !history.view().typed().is_reachable(first)) continue;
    const WindowCutter cutter(history.shared_view(), id, history.options().rules);
    for (Position at = first; at < segments[id].end; ++at) {
      for (const std::vector<Position>& members : cutter.long_windows_at(at)) {
        const Window window = cutter.window(members);
        const WindowPattern pattern(window, history.options().rules);
        tasks.try_emplace(pattern.key(), Task{function, members, {function}}).first->second.promise += pattern.slack();
      }
    }
  }
  return tasks;
}

/// Shards that share a function have seeds of their own, and should not start with the same windows.
std::uint32_t rank_of(std::uint64_t pattern, std::uint64_t promise, std::uint64_t seed) {
  constexpr double kScale = 1U << 30;
  return 1 + static_cast<std::uint32_t>(kScale /
                                        (static_cast<double>(promise) * (1 + Random(mix(seed, pattern)).fraction())));
}

/// The windows that have not had this round, in this run or an `earlier` one.
std::vector<Task> tasks_for(const std::vector<FunctionHistory>& functions, const std::vector<SearchEffort>& earlier,
                            int round, std::deque<Worker>& workers) {
  std::vector<TasksByPattern> found(functions.size());
  for_each_in_parallel(functions.size(), workers.size(), [&](std::size_t function, std::size_t thread) {
    found[function] = windows_of(functions[function], function, workers[thread].stop);
  });
  TasksByPattern all;
  for (TasksByPattern& some : found) {
    all.merge(some);
    for (const auto& [pattern, task] : some) {
      all.at(pattern).owners.insert(task.function);
      all.at(pattern).promise += task.promise;
    }
  }
  std::vector<Task> tasks;
  for (auto& [pattern, task] : all) {
    if (task.promise == 0 || workers.front().cache.is_exhausted(pattern, kFirstChainWay + round)) continue;
    task.rank = rank_of(pattern, task.promise, functions[task.function].options().seed);
    const SearchEffort effort{SearchEffort::kFirstRound + round, task.rank};
    if (std::ranges::any_of(task.owners, [&](std::size_t owner) { return earlier[owner] < effort; }))
      tasks.push_back(std::move(task));
  }
  std::ranges::stable_sort(tasks, {}, &Task::rank);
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
  if (!step) return false;
  worker.cache.remember(*step);
  worker.cache.learn(pattern, oracle.landed());
  return true;
}

}  // namespace

bool Search::run_round(const std::vector<FunctionHistory*>& functions, const std::vector<SearchEffort>& earlier,
                       int round) {
  const int stage = SearchEffort::kFirstRound + round;
  if (std::ranges::all_of(earlier, [&](SearchEffort effort) { return effort.stage > stage; })) return false;
  // Chains work on the functions as the round found them, and hand what they find to the real ones through the cache.
  std::vector<FunctionHistory> snapshots;
  snapshots.reserve(functions.size());
  for (const FunctionHistory* function : functions) snapshots.push_back(function->scratch_copy());
  const std::vector<Task> tasks = tasks_for(snapshots, earlier, round, workers_);
  if (is_stopped()) return false;
  std::vector<std::mutex> locks(functions.size());
  std::vector<char> is_done(tasks.size());
  std::atomic<bool> found = false;
  for_each_in_parallel(tasks.size(), workers_.size(), [&](std::size_t index, std::size_t thread) {
    if (is_stopped()) return;
    Worker& worker = workers_[thread];
    const Task& task = tasks[index];
    if (run_task(task, snapshots[task.function], round, worker)) {
      found = true;
      for (const std::size_t owner : task.owners) {
        const std::scoped_lock lock(locks[owner]);
        sweep(*functions[owner], worker, Depth::Remembered);
      }
    }
    is_done[index] = is_stopped() ? 0 : 1;
  });
  const std::size_t done = std::ranges::find(is_done, 0) - is_done.begin();
  const SearchEffort reached{stage, done == tasks.size() ? UINT32_MAX : tasks[done].rank - 1};
  for (FunctionHistory* function : functions) function->effort = std::max(function->effort, reached);
  return found;
}

bool Search::run_chains(const std::vector<FunctionHistory*>& functions) {
  std::vector<SearchEffort> earlier;
  earlier.reserve(functions.size());
  for (const FunctionHistory* function : functions) earlier.push_back(function->effort);
  for (int round = 0; round < std::ssize(kProposals) && !is_stopped();) {
    if (run_round(functions, earlier, round)) {
      sweep_all(functions, Depth::Pairs);
      round = 0;
    } else {
      ++round;
    }
  }
  if (is_stopped()) return false;
  for (FunctionHistory* function : functions) function->effort = {SearchEffort::kConverged};
  return true;
}

}  // namespace bpftrim
