#pragma once

#include <chrono>

#include "driver/optimize/earlier_runs.h"

namespace bpftrim {

/// One of several runs that divide a search between them without talking to each other.
struct Shard {
  /// From 1 to `count`.
  int index = 1;
  int count = 1;
};

/// Reads "2/4". Throws InputError.
Shard parse_shard(std::string_view text);

/// Who searches what.
struct Division {
  /// For each shard, the positions in `sizes` of its functions. A function that is large enough for several shards is
  /// in each of them.
  std::vector<std::vector<std::size_t>> shares;
  /// How many times longer one machine would take to give every function the same time, rounded.
  int speedup = 1;
};

/// Depends on nothing but its arguments, so every shard arrives at the same division.
Division divide(const std::vector<int>& sizes, int shards);

/// How many functions are a run's to search, and how many of them the proposers have been over, in it or before.
struct Coverage {
  int functions = 0;
  int visited = 0;
};

/// Which functions a run searches: those of its shard that no earlier run has searched for as long.
class Agenda {
 public:
  /// Divides the functions that `works` has now. It and `earlier` must outlive the agenda.
  Agenda(std::deque<GroupWork>& works, const EarlierRuns& earlier, Shard shard, std::chrono::duration<double> time);

  /// A function opens again when a kernel takes back one of its recorded steps.
  [[nodiscard]] std::vector<FunctionHistory*> open_functions() const;
  [[nodiscard]] bool is_open(const GroupWork& work) const;
  /// Those of the shard for which different files have different steps.
  [[nodiscard]] std::vector<FunctionHistory*> contested_functions() const;

  /// What each function that may be changed has had by the end of the run, by name. This run counts only for
  /// those that it has visited.
  [[nodiscard]] std::map<std::string, SearchEffort> efforts_on(const GroupWork& work, bool had_whole_time,
                                                               bool converged) const;
  [[nodiscard]] Coverage coverage() const;
  /// Whether the functions that are not open are so because their search converged, and not for lack of time.
  [[nodiscard]] bool has_rest_converged() const;

 private:
  [[nodiscard]] bool is_ours(const GroupWork& work, std::size_t function) const;
  [[nodiscard]] bool is_open(const GroupWork& work, std::size_t function) const;
  [[nodiscard]] std::vector<FunctionHistory*> functions_where(
      const std::function<bool(const GroupWork&, std::size_t)>& test) const;

  std::deque<GroupWork>& works_;
  const EarlierRuns& earlier_;
  std::set<std::pair<const GroupWork*, std::size_t>> share_;
  /// In milliseconds: the `--time` with which one machine would search each function as long.
  std::int64_t budget_ = 0;
};

}  // namespace bpftrim
