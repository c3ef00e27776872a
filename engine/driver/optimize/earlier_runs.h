#pragma once

#include <deque>

#include "driver/input.h"
#include "driver/replay/replay.h"
#include "formats/rewrites/updates.h"

namespace bpftrim {

/// What earlier runs did for the groups of this one.
class EarlierRuns {
 public:
  /// Gives each function the best sequence of steps that any of `files` has for the same code and settings, and proves
  /// it. The first file is the run's own, and throws as `replay_records` does. A fault in another costs only that
  /// function's steps from it, and becomes a warning. Steps from an older checker are taken up to the first that
  /// today's checker or verifier model refuses, and spare ones up to the first at a place that a kernel has refused.
  /// Steps that a function does not get in this way, such as those of an earlier build, become its hints.
  void resume(std::deque<GroupWork>& works, const std::vector<RewriteFile>& files, ReplaySolvers& solvers);

  /// Whether a function's code is no longer as `resume` left it.
  [[nodiscard]] bool is_changed(const GroupWork& work, std::size_t function) const;
  /// Whether a function lacks a step that `resume` gave it.
  [[nodiscard]] bool has_lost_steps(const GroupWork& work, std::size_t function) const;
  /// Whether a file has steps for it that the best sequence lacks, be it for other code or other options.
  [[nodiscard]] bool has_rivals(const GroupWork& work, std::size_t function) const;
  /// The kernels that are on record for the group's present code.
  [[nodiscard]] std::vector<std::string> kernels_of(const GroupWork& work) const;
  /// Gives a new record of the group the numbers and the comments of the run's own file, as far as they still fit, so
  /// that no more of the file changes than must.
  void keep_text(const GroupWork& work, GroupRecord& record) const;
  [[nodiscard]] std::vector<std::string> warnings() const;

 private:
  /// One record's steps for one function.
  struct Offer {
    const RewriteFile* file = nullptr;
    const GroupRecord* record = nullptr;
    bool is_own = false;
    StepList steps;
    SearchEffort effort;
    std::set<std::uint32_t> banned;
  };
  struct Past {
    /// The first is what the run's own file has from today's checker, and is empty if that has none.
    std::vector<Offer> offers;
    Numbering numbering;
    /// What `resume` left: the code, the number of steps, and the last of them.
    Code code;
    std::size_t steps = 0;
    Patch last_step;
    bool has_rivals = false;
    std::vector<std::string> warnings;
  };

  void collect_offers(const GroupWork& work, const RewriteFile& file, const GroupRecord& record, bool is_own);
  void collect_hints(std::deque<GroupWork>& works, const RewriteFile& file, bool is_own);
  static void take_while_acceptable(FunctionHistory& history, Offer& offer, Past& past, Solver& solver);
  static void take_best(FunctionHistory& history, Past& past, Solver& solver);

  std::map<std::pair<const GroupWork*, std::size_t>, Past> pasts_;
  std::map<const GroupWork*, std::vector<const GroupRecord*>> records_;
  std::map<const GroupWork*, const GroupRecord*> own_records_;
  std::set<std::string> warnings_;
};

/// What a run has to record of one input.
struct RecordedInput {
  const Input* input = nullptr;
  /// One for each of its groups, still without a path.
  std::vector<GroupRecord> groups;
  /// Whether every function that was to be searched has been.
  bool is_searched = false;
};

/// How the run's own file, the first of `earlier`, is to change. The new records replace those of the same objects, and
/// steps that were not tried again stay as spare groups. What has to go for lack of room gets a line in `warnings`.
GroupChanges changes_for(const std::vector<RecordedInput>& recorded, const std::vector<RewriteFile>& earlier,
                         std::vector<std::string>& warnings);

}  // namespace bpftrim
