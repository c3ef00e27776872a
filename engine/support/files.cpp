#include "support/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <iconv.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <system_error>

#include "support/descriptor.h"
#include "support/error.h"
#include "support/input_limits.h"
#include "support/output_files.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

constexpr int kMillisecondsForWriter = 2000;

std::string last_error() { return std::generic_category().message(errno); }

[[noreturn]] void unreadable() { throw InputError("cannot be read: " + last_error()); }

/// `Content` is `Bytes` or a string.
template <class Content>
Content read_to_end(const Descriptor& file, std::uint64_t expected, const InputLimit& size) {
  size.require(expected);
  Content content;
  content.reserve(expected);
  std::array<typename Content::value_type, 1 << 16> chunk{};
  while (const ssize_t count = ::read(file.get(), chunk.data(), chunk.size())) {
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) unreadable();
    const std::size_t total = content.size() + count;
    size.require(total);
    // The limits are powers of two, so an endless stream never takes more than that.
    if (total > content.capacity()) content.reserve(std::bit_ceil(total));
    content.insert(content.end(), chunk.data(), chunk.data() + count);
  }
  return content;
}

/// What a checkout without Git LFS holds in place of a file.
void refuse_lfs_pointer(std::string_view content) {
  constexpr std::size_t kLongestPointer = 1024;
  if (content.size() < kLongestPointer && content.starts_with("version https://git-lfs."))
    throw InputError("is a Git LFS pointer, not the file itself; run `git lfs pull`, or check out with LFS");
}

/// Any one of the lines that git puts around the sides of a conflict, since an editor may have removed the others.
/// They are longer than seven characters where `conflict-marker-size` says so, but so is the rule under a title.
bool is_conflict_marker(std::string_view line) {
  constexpr std::size_t kLength = 7;
  const std::string_view word = line.substr(0, line.find(' '));
  if (word.size() < kLength || word.find_first_not_of(word.front()) != std::string_view::npos) return false;
  return word.front() == '<' || word.front() == '>' || word.front() == '|' || line == "=======";
}

void refuse_conflict(std::string_view text, const fs::path& path) {
  for (std::size_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (is_conflict_marker(line)) {
      throw InputError(fmt::format("{}:{}: it holds a merge conflict; keep one side, and remove the markers",
                                   path.string(), number));
    }
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
}

template <class Content>
Content read_whole(const fs::path& path, const InputLimit& size) try {
  // Without O_NONBLOCK, opening a named pipe waits for a writer without end.
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat status{};
  if (!file || ::fstat(file.get(), &status) != 0 || ::fcntl(file.get(), F_SETFL, 0) != 0) unreadable();
  pollfd readable{.fd = file.get(), .events = POLLIN};
  const bool is_silent = S_ISFIFO(status.st_mode) && ::poll(&readable, 1, kMillisecondsForWriter) == 0;
  auto content = read_to_end<Content>(file, S_ISREG(status.st_mode) ? status.st_size : 0, size);
  if (is_silent && content.empty()) throw InputError("is a pipe that nothing writes to");
  refuse_lfs_pointer({reinterpret_cast<const char*>(content.data()), content.size()});
  return content;
} catch (const InputError& error) {
  throw InputError(fmt::format("{}: {}", path.string(), error.what()));
}

/// The byte-order mark tells the order, and is dropped. So is a last character that is cut short.
std::string utf16_to_utf8(std::string raw, const fs::path& path) {
  iconv_t converter = ::iconv_open("UTF-8", "UTF-16");
  if (reinterpret_cast<std::intptr_t>(converter) == -1) throw EnvironmentError("the C library cannot convert UTF-16");
  std::string text(raw.size() / 2 * 3, '\0');
  char* in = raw.data();
  char* out = text.data();
  std::size_t unread = raw.size();
  std::size_t room = text.size();
  const bool is_damaged = ::iconv(converter, &in, &unread, &out, &room) == SIZE_MAX && errno == EILSEQ;
  ::iconv_close(converter);
  if (is_damaged) throw InputError(fmt::format("{}: is not valid UTF-16; save it as UTF-8", path.string()));
  text.resize(text.size() - room);
  return text;
}

std::string decode_text(std::string raw, const fs::path& path) {
  if (raw.starts_with("\xff\xfe") || raw.starts_with("\xfe\xff")) return utf16_to_utf8(std::move(raw), path);
  if (raw.starts_with("\xef\xbb\xbf")) raw.erase(0, 3);
  return raw;
}

template <class Content>
void write_alone(const fs::path& path, Content content) {
  OutputFiles files;
  files.add(path, content);
  files.commit();
}

}  // namespace

Bytes read_file(const fs::path& path, const InputLimit& size) { return read_whole<Bytes>(path, size); }

Bytes read_file(const fs::path& path) { return read_file(path, input_limit::kAnyFile); }

std::string read_text_file(const fs::path& path, const InputLimit& size) {
  std::string text = decode_text(read_whole<std::string>(path, size), path);
  std::size_t kept = std::min(text.find('\r'), text.size());
  for (std::size_t i = kept; i < text.size(); ++i) {
    if (text[i] != '\r') {
      text[kept++] = text[i];
    } else if (i + 1 == text.size() || text[i + 1] != '\n') {
      text[kept++] = '\n';
    }
  }
  text.resize(kept);
  refuse_conflict(text, path);
  return text;
}

std::string read_text_file(const fs::path& path) { return read_text_file(path, input_limit::kAnyFile); }

MemoryFile::MemoryFile(ByteView content, std::size_t size) : Descriptor(::memfd_create("bpftrim", MFD_CLOEXEC)) {
  if (!*this || ::ftruncate(get(), static_cast<off_t>(size)) != 0 ||
      ::pwrite(get(), content.data(), content.size(), 0) != std::ssize(content))
    throw EnvironmentError("cannot make a file in memory: " + last_error());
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

void write_file(const fs::path& path, ByteView content) { write_alone(path, content); }

void write_file(const fs::path& path, std::string_view content) { write_alone(path, content); }

}  // namespace bpftrim
