#include "support/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <system_error>

#include "support/descriptor.h"
#include "support/error.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kMaxFileSize = std::size_t{512} << 20;

std::string last_error() { return std::generic_category().message(errno); }

bool write_all(int fd, ByteView content) {
  while (!content.empty()) {
    const ssize_t written = ::write(fd, content.data(), content.size());
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) content = content.subspan(written);
  }
  return true;
}

std::string utf16_to_utf8(ByteView bytes, bool big_endian) {
  const auto unit = [&](std::size_t at) -> char32_t {
    return big_endian ? bytes[at] << 8 | bytes[at + 1] : bytes[at + 1] << 8 | bytes[at];
  };
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if ((code & 0xfc00) == 0xd800 && at + 3 < bytes.size()) {
      at += 2;
      code = 0x10000 + ((code & 0x3ff) << 10) + (unit(at) & 0x3ff);
    }
    const int trailing = int{code >= 0x80} + int{code >= 0x800} + int{code >= 0x10000};
    constexpr std::array<char32_t, 4> kLead{0, 0xc0, 0xe0, 0xf0};
    text += static_cast<char>(kLead.at(trailing) | code >> (6 * trailing));
    for (int i = trailing - 1; i >= 0; --i) text += static_cast<char>(0x80 | (code >> (6 * i) & 0x3f));
  }
  return text;
}

std::string decode_text(ByteView bytes) {
  if (bytes.size() >= 2 && bytes[0] == 0xff && bytes[1] == 0xfe) return utf16_to_utf8(bytes.subspan(2), false);
  if (bytes.size() >= 2 && bytes[0] == 0xfe && bytes[1] == 0xff) return utf16_to_utf8(bytes.subspan(2), true);
  if (bytes.size() >= 3 && bytes[0] == 0xef && bytes[1] == 0xbb && bytes[2] == 0xbf) bytes = bytes.subspan(3);
  return {bytes.begin(), bytes.end()};
}

}  // namespace

Bytes read_file(const fs::path& path) {
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw InputError(fmt::format("{}: cannot be read: {}", path.string(), last_error()));
  Bytes content;
  std::array<std::uint8_t, 1 << 16> chunk{};
  while (const ssize_t count = ::read(file.get(), chunk.data(), chunk.size())) {
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) throw InputError(fmt::format("{}: cannot be read: {}", path.string(), last_error()));
    content.insert(content.end(), chunk.begin(), chunk.begin() + count);
    if (content.size() > kMaxFileSize) throw InputError(fmt::format("{}: is larger than 512 MiB", path.string()));
  }
  return content;
}

std::string read_text_file(const fs::path& path) {
  const std::string raw = decode_text(read_file(path));
  std::string text;
  for (std::size_t i = 0; i < raw.size(); ++i) {
    if (raw[i] != '\r') {
      text += raw[i];
    } else if (i + 1 == raw.size() || raw[i + 1] != '\n') {
      text += '\n';
    }
  }
  return text;
}

void require_writable(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) throw InputError(fmt::format("{}: is a folder, not a file", path.string()));
  if (fs::is_other(path, ignored)) return;
  fs::path folder = fs::absolute(path).parent_path();
  while (!fs::exists(folder, ignored) && folder.has_relative_path()) folder = folder.parent_path();
  if (!fs::is_directory(folder, ignored)) {
    throw InputError(fmt::format("{}: cannot be written: {} is not a folder", path.string(), folder.string()));
  }
  if (::access(folder.c_str(), W_OK | X_OK) != 0) {
    throw InputError(fmt::format("{}: cannot be written: {}", path.string(), last_error()));
  }
}

void write_file(const fs::path& path, ByteView content) {
  const auto failure = [&] {
    return EnvironmentError(fmt::format("{}: cannot be written: {}", path.string(), last_error()));
  };
  std::error_code ignored;
  if (fs::is_other(path, ignored)) {  // A device or a pipe must not be replaced by a file.
    const Descriptor device(::open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!device || !write_all(device.get(), content)) throw failure();
    return;
  }
  const fs::path target = fs::exists(path, ignored) ? fs::canonical(path) : fs::absolute(path);
  fs::create_directories(target.parent_path(), ignored);
  const fs::path draft = target.parent_path() / fmt::format(".bpftrim-{}.tmp", ::gettid());
  ::unlink(draft.c_str());
  const Descriptor file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file) throw failure();
  struct stat previous{};
  const bool replaces = ::stat(target.c_str(), &previous) == 0;
  if ((replaces && ::fchmod(file.get(), previous.st_mode & 07777) != 0) || !write_all(file.get(), content) ||
      ::fsync(file.get()) != 0 || ::rename(draft.c_str(), target.c_str()) != 0) {
    const int cause = errno;
    ::unlink(draft.c_str());
    errno = cause;
    throw failure();
  }
}

void write_file(const fs::path& path, std::string_view content) {
  write_file(path, ByteView(reinterpret_cast<const std::uint8_t*>(content.data()), content.size()));
}

}  // namespace bpftrim
