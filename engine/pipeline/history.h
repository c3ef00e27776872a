#pragma once

#include "pipeline/group_work.h"

namespace bpftrim {

/// What an earlier run did for a group.
struct History {
  const RewriteFile* file = nullptr;
  const GroupRecord* record = nullptr;
  /// It searched at least as long as this run would.
  bool suffices = false;

  /// The first record for the same code and settings, if any. `budget` is this run's, in milliseconds.
  static History of(const GroupWork& work, const std::vector<RewriteFile>& files, std::int64_t budget);
  /// Whether the group's code is what that run left.
  [[nodiscard]] bool ended_with(const GroupWork& work) const {
    return record != nullptr && record->result == work.result_digest();
  }
};

/// The records of a file that a run on `inputs` does not replace: those of other objects, and those that lead from the
/// compiler's output to an input which was optimized in place.
std::vector<GroupRecord> records_to_keep(const RewriteFile& file, const std::vector<Input>& inputs);

}  // namespace bpftrim
