#pragma once

#include <functional>

#include "formats/rewrites/rewrite_file.h"
#include "support/output_files.h"

namespace bpftrim {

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
