// A draft is a file without a name (O_TMPFILE), which vanishes with the process however that ends. Linux cannot put
// such a file in another's place, so it gets a hidden name just before the rename.

#include "support/output_files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include <cerrno>
#include <csignal>
#include <random>
#include <system_error>

#include "support/error.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

/// Each holds a descriptor, of which a process often has only 1024.
constexpr std::size_t kMostNamelessDrafts = 256;

[[noreturn]] void fail(const fs::path& path) {
  const std::string cause = std::generic_category().message(errno);
  throw EnvironmentError(fmt::format("{}: cannot be written: {}", path.string(), cause));
}

bool write_all(int fd, ByteView content) {
  while (!content.empty()) {
    const ssize_t written = ::write(fd, content.data(), content.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) content = content.subspan(written);
  }
  return true;
}

/// Random, since containers that share a folder have the same process ids.
fs::path hidden_name(const fs::path& target) {
  std::random_device random;
  return target.parent_path() / fmt::format(".bpftrim-{:08x}{:08x}.tmp", random(), random());
}

/// None if the file system has no such files, or if there is no /proc to name it through.
Descriptor nameless_file(const fs::path& folder) {
  Descriptor file(::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
  return file && ::access(file.path().c_str(), F_OK) == 0 ? std::move(file) : Descriptor();
}

/// Holds back this thread's signals while it lives.
class SignalPause {
 public:
  SignalPause() {
    sigset_t all{};
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  SignalPause(const SignalPause&) = delete;
  SignalPause& operator=(const SignalPause&) = delete;
  ~SignalPause() { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace

void OutputFiles::add(const fs::path& path, ByteView content) {
  std::error_code ignored;
  if (fs::is_other(path, ignored)) {  // A device or a pipe must not be replaced by a file.
    const Descriptor device(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!device || !write_all(device.get(), content)) fail(path);
    return;
  }
  const fs::path target = fs::exists(path, ignored) ? fs::canonical(path) : fs::absolute(path);
  fs::create_directories(target.parent_path(), ignored);
  Draft& draft = drafts_.emplace_back(Draft{.path = path, .target = target, .file = Descriptor()});
  if (drafts_.size() <= kMostNamelessDrafts) draft.file = nameless_file(target.parent_path());
  if (!draft.file) {
    draft.name = hidden_name(target);
    draft.file = Descriptor(::open(draft.name.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  }
  const int file = draft.file.get();
  struct stat previous{};
  if (file < 0 || (::stat(target.c_str(), &previous) == 0 && ::fchmod(file, previous.st_mode & 07777) != 0) ||
      !write_all(file, content) || ::fsync(file) != 0) {
    fail(path);
  }
  if (!draft.name.empty()) draft.file = Descriptor();
}

void OutputFiles::add(const fs::path& path, std::string_view content) {
  add(path, ByteView(reinterpret_cast<const std::uint8_t*>(content.data()), content.size()));
}

void OutputFiles::commit() {
  const SignalPause pause;
  // A name takes room too, so all get theirs before the first file is replaced.
  for (Draft& draft : drafts_) give_name(draft);
  for (Draft& draft : drafts_) {
    if (::rename(draft.name.c_str(), draft.target.c_str()) != 0) fail(draft.path);
    draft.name.clear();
  }
  drafts_.clear();
}

void OutputFiles::give_name(Draft& draft) {
  if (!draft.file) return;
  draft.name = hidden_name(draft.target);
  const std::string link = draft.file.path();
  if (::linkat(AT_FDCWD, link.c_str(), AT_FDCWD, draft.name.c_str(), AT_SYMLINK_FOLLOW) != 0) fail(draft.path);
}

OutputFiles::~OutputFiles() {
  for (const Draft& draft : drafts_) {
    if (!draft.name.empty()) ::unlink(draft.name.c_str());
  }
}

}  // namespace bpftrim
