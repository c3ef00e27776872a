#pragma once

#include "driver/input.h"
#include "formats/rewrites/group_changes.h"

namespace bpftrim {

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
