#pragma once

#include <chrono>

#include "driver/optimize/history.h"
#include "driver/optimize/shard.h"

namespace bpftrim {

/// How many functions are a run's to search, and how many of them the proposers have been over, in it or before.
struct Coverage {
  int functions = 0;
  int visited = 0;
};

/// Which functions a run searches: those of its shard that no earlier run has searched for as long.
class Agenda {
 public:
  /// Divides the functions that `works` has now. It and `history` must outlive the agenda.
  Agenda(std::deque<GroupWork>& works, const History& history, Shard shard, std::chrono::duration<double> time);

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
  const History& history_;
  std::set<std::pair<const GroupWork*, std::size_t>> share_;
  /// In milliseconds: the `--time` with which one machine would search each function as long.
  std::int64_t budget_ = 0;
};

}  // namespace bpftrim
