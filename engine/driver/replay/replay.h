#pragma once

#include <deque>
#include <functional>
#include <span>
#include <stdexcept>

#include "driver/group_work.h"
#include "driver/replay/assumptions.h"

namespace bpftrim {

/// A step of a rewrite file is well-formed, but the checker refutes or refuses it.
class UnprovedStep : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A solver for each thread, with the effort that replay needs.
class ReplaySolvers {
 public:
  explicit ReplaySolvers(std::size_t threads);

  /// Calls `task(index, solver)` for each index below `count`.
  void for_each(std::size_t count, const std::function<void(std::size_t, Solver&)>& task);

 private:
  VerdictCache cache_;
  std::deque<Solver> solvers_;
};

/// Proves steps of the file `file` again, and takes them. Throws InputError if one does not fit the code, UnprovedStep
/// if it is wrong, and EnvironmentError if the solver cannot decide it.
void take_steps(FunctionHistory& history, std::span<const StepRecord* const> steps, const std::string& file,
                Solver& solver);

/// The same for steps that an older checker proved. It stops at one that is not proved now, and returns why.
std::optional<std::string> take_older_steps(FunctionHistory& history, std::span<const StepRecord* const> steps,
                                            const std::string& file, Solver& solver);

struct Resumption {
  GroupWork* work = nullptr;
  const GroupRecord* record = nullptr;
  /// Set by `replay_records` if the record is from an older checker and has a step that is not proved now. The whole
  /// group is then as compiled.
  std::optional<std::string> refusal;
};

/// Takes all steps of each record, several functions at a time. Throws as `take_steps` does, and InputError if a record
/// does not end as it says.
void replay_records(std::vector<Resumption>& resumptions, const std::string& file, ReplaySolvers& solvers);

/// A group that stays as compiled, because the checker refuses a step that an older one proved.
struct RefusedGroup {
  std::string name;
  std::string reason;
};

/// What a rewrite file makes of one object.
struct Replayed {
  Bytes bytes;
  int slots = 0;
  int steps = 0;
  /// The groups that stay as compiled, because the file has no steps for their code.
  std::vector<std::string> stale_groups;
  std::vector<RefusedGroup> refused_groups;
  /// Those of each group that changed.
  std::vector<Premises> premises;
};

/// Proves every step that fits the inputs. It uses no clock and no kernel, so its result is always the same. Throws as
/// `replay_records` does.
std::vector<Replayed> replay(const std::vector<Input>& inputs, const RewriteFile& file, std::size_t threads);

}  // namespace bpftrim
