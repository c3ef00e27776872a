#pragma once

#include <functional>
#include <set>

#include "formats/rewrites/rewrite_file.h"

namespace bpftrim {

/// What one run does to the groups of a rewrite file. It names the records that it has read and dealt with, so it can
/// be made to a file that other runs have written in the meantime.
class GroupChanges {
 public:
  void remove(const GroupRecord& record);
  void add(GroupRecord record) { added_.push_back(std::move(record)); }

  /// Where another run has recorded the same code of the same object, the better record is the one to apply, and what
  /// the other has beyond it becomes spare.
  void apply_to(RewriteFile& file) const;

 private:
  /// Digests of the records' text.
  std::set<std::string> removed_;
  std::vector<GroupRecord> added_;
};

/// `old` as a spare group, with the steps of those functions that `current` does not do as well for, and that were not
/// tried again. It may have none. `current` is null if no record is for the same code.
GroupRecord spare_of(GroupRecord old, const GroupRecord* current,
                     const std::function<bool(const std::string& function)>& was_retried = {});

}  // namespace bpftrim
