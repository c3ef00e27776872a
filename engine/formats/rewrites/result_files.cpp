#include "formats/rewrites/result_files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <cerrno>

#include "support/error.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

/// The folder is what gets locked: the file is replaced by each writer and may not exist yet, and a lock file would be
/// left in the user's repository. The kernel lifts the lock however the process ends.
Descriptor lock_folder_of(const fs::path& file) {
  std::error_code ignored;
  if (fs::is_other(file, ignored)) return Descriptor();
  const fs::path folder = fs::weakly_canonical(fs::absolute(file)).parent_path();
  fs::create_directories(folder, ignored);
  Descriptor lock(::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!lock || TEMP_FAILURE_RETRY(::flock(lock.get(), LOCK_EX)) != 0) {
    throw EnvironmentError(fmt::format("{}: cannot be written, since its folder cannot be locked: {}", file.string(),
                                       std::generic_category().message(errno)));
  }
  return lock;
}

}  // namespace

RewriteFile read_rewrites_if_any(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(path, ignored) ? RewriteFile::read(path) : RewriteFile{path.string()};
}

ResultFiles::ResultFiles(const fs::path& rewrites, const std::function<void(RewriteFile&)>& change) {
  if (rewrites.empty()) return;
  lock_ = lock_folder_of(rewrites);
  RewriteFile file = read_rewrites_if_any(rewrites);
  change(file);
  files_.add(rewrites, file.text());
}

void ResultFiles::commit() {
  files_.commit();
  lock_ = Descriptor();
}

}  // namespace bpftrim
