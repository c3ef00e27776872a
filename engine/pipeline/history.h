#pragma once

#include <deque>

#include "pipeline/replay.h"

namespace bpftrim {

/// What earlier runs did for the groups of this one.
class History {
 public:
  /// Gives each function the best sequence of steps that any of `files` has for the same code and settings, and proves
  /// it. The first file is the run's own, and throws as `replay_records` does. A fault in another costs only that
  /// function's steps from it, and becomes a warning.
  void resume(std::deque<GroupWork>& works, const std::vector<RewriteFile>& files, ReplaySolvers& solvers);

  /// The longest search that a function has had. It counts as converged only while the code is what that search left.
  [[nodiscard]] SearchEffort effort_on(const GroupWork& work, std::size_t function) const;
  /// Whether a function's code is as `resume` left it.
  [[nodiscard]] bool is_as_resumed(const GroupWork& work, std::size_t function) const;
  /// Whether a file has steps for it that the best sequence lacks.
  [[nodiscard]] bool has_rivals(const GroupWork& work, std::size_t function) const;
  /// The kernels that are on record for the group's present code.
  [[nodiscard]] std::vector<std::string> kernels_of(const GroupWork& work) const;
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  /// One file's steps for one function.
  struct Offer {
    const RewriteFile* file = nullptr;
    StepList steps;
    SearchEffort effort;
    std::set<std::uint32_t> banned;
  };
  struct Past {
    /// The first is that of the run's own file, and is empty if that has none.
    std::vector<Offer> offers;
    SearchEffort effort;
    Code code;
    bool has_rivals = false;
    std::vector<std::string> warnings;
  };

  void collect_offers(const GroupWork& work, const RewriteFile& file, const GroupRecord& record, bool is_own);
  static void take_best(Progress& progress, Past& past, Solver& solver);

  std::map<std::pair<const GroupWork*, std::size_t>, Past> pasts_;
  std::map<const GroupWork*, std::vector<const GroupRecord*>> records_;
  std::set<std::string> warnings_;
};

/// The records of a file that a run on `inputs` does not replace: those of other objects, and those that lead from the
/// compiler's output to an input which was optimized in place.
std::vector<GroupRecord> records_to_keep(const RewriteFile& file, const std::vector<Input>& inputs);

}  // namespace bpftrim
