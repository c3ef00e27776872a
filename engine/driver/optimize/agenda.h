#pragma once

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

/// For each shard, the positions in `sizes` of its functions. A function that is large enough for several shards is in
/// each of them.
using Division = std::vector<std::vector<std::size_t>>;

/// Depends on nothing but its arguments, so every shard arrives at the same division.
Division divide(const std::vector<int>& sizes, int shards);

/// How many functions are a run's to search, and how many of them the proposers have been over, in it or before.
struct Coverage {
  int functions = 0;
  int visited = 0;
};

/// Which functions a run searches: those of its shard whose search has not converged.
class Agenda {
 public:
  /// Divides the functions that `works` has now. It and `earlier` must outlive the agenda.
  Agenda(std::deque<GroupWork>& works, const EarlierRuns& earlier, Shard shard);

  /// A function opens again when a kernel takes back one of its recorded steps.
  [[nodiscard]] std::vector<FunctionHistory*> open_functions() const;
  [[nodiscard]] bool is_open(const GroupWork& work) const;
  /// Those of the shard for which different files have different steps.
  [[nodiscard]] std::vector<FunctionHistory*> contested_functions() const;

  /// Those that have steps which they did not have at the start.
  [[nodiscard]] std::vector<FunctionHistory*> changed_functions() const;
  [[nodiscard]] Coverage coverage() const;

 private:
  [[nodiscard]] bool is_ours(const GroupWork& work, std::size_t function) const;
  [[nodiscard]] bool is_open(const GroupWork& work, std::size_t function) const;
  [[nodiscard]] std::vector<FunctionHistory*> functions_where(
      const std::function<bool(const GroupWork&, std::size_t)>& test) const;

  std::deque<GroupWork>& works_;
  const EarlierRuns& earlier_;
  std::set<std::pair<const GroupWork*, std::size_t>> share_;
};

}  // namespace bpftrim
