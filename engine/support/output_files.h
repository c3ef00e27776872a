#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "support/descriptor.h"
#include "support/files.h"

namespace bpftrim {

/// Files that belong together, such as objects and their rewrite file. None is replaced until all are on the disk, so
/// a full disk leaves them all as they were. Both steps throw EnvironmentError.
class OutputFiles {
 public:
  OutputFiles() = default;
  OutputFiles(const OutputFiles&) = delete;
  OutputFiles& operator=(const OutputFiles&) = delete;
  ~OutputFiles();

  /// Writes the content beside the file, creating its folder. A device or a pipe gets it at once.
  void add(const std::filesystem::path& path, ByteView content);
  void add(const std::filesystem::path& path, std::string_view content);

  /// Replaces the files in the order of `add`. Signals wait until that is done, so only SIGKILL can part them.
  void commit();

 private:
  struct Draft {
    /// As the user gave it.
    std::filesystem::path path;
    std::filesystem::path target;
    /// Open for as long as the draft has no name.
    Descriptor file;
    std::filesystem::path name;
  };

  static void give_name(Draft& draft);

  std::vector<Draft> drafts_;
};

}  // namespace bpftrim
