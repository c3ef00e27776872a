#pragma once

#include <functional>
#include <set>

#include "formats/rewrites/rewrite_file.h"
#include "support/output_files.h"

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

/// The rewrite file at `path`, or one without records if there is none yet or the path is empty.
RewriteFile read_rewrites_if_any(const std::filesystem::path& path);

/// The results of a run, written together with a rewrite file that other runs may share.
class ResultFiles {
 public:
  /// Waits until no other run is writing the rewrite file, reads it as it is now, and lets `change` edit that. An empty
  /// path stands for no rewrite file. Throws InputError if the file is damaged by now.
  ResultFiles(const std::filesystem::path& rewrites, const std::function<void(RewriteFile&)>& change);

  void add(const std::filesystem::path& path, ByteView content) { files_.add(path, content); }
  /// The rewrite file is replaced first, since a result that replaces its input can be checked only with it.
  void commit();

 private:
  Descriptor lock_;
  OutputFiles files_;
};

}  // namespace bpftrim
