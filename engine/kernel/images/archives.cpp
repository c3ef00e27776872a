#include "kernel/images/archives.h"

#include <archive.h>
#include <archive_entry.h>

#include <memory>

#include "elf/file/byte_access.h"
#include "support/error.h"
#include "support/input_limits.h"

namespace bpftrim {
namespace {

class ArchiveReader {
 public:
  enum class Content : std::uint8_t { Members, Stream };

  /// `bytes` must outlive it.
  ArchiveReader(ByteView bytes, Content content) {
    archive_read_support_filter_all(archive_.get());
    if (content == Content::Stream) {
      archive_read_support_format_raw(archive_.get());
    } else {
      archive_read_support_format_ar(archive_.get());
      archive_read_support_format_cpio(archive_.get());
      archive_read_support_format_tar(archive_.get());
    }
    archive_read_support_format_empty(archive_.get());
    if (archive_read_open_memory(archive_.get(), bytes.data(), bytes.size()) != ARCHIVE_OK) fail();
  }

  /// Null after the last.
  archive_entry* next() {
    archive_entry* entry = nullptr;
    return check(archive_read_next_header(archive_.get(), &entry)) == ARCHIVE_EOF ? nullptr : entry;
  }

  Bytes content() {
    constexpr std::size_t kChunk = 256 * input_limit::kKiB;
    for (Bytes bytes;;) {
      const std::size_t size = bytes.size();
      input_limit::kAnyFile.require(size);
      bytes.resize(size + kChunk);
      const la_ssize_t count = archive_read_data(archive_.get(), &bytes[size], kChunk);
      if (count < 0) fail();
      bytes.resize(size + count);
      if (count == 0) return bytes;
    }
  }

 private:
  [[nodiscard]] int check(int status) const {
    if (status < ARCHIVE_WARN) fail();
    return status;
  }

  [[noreturn]] void fail() const {
    const char* cause = archive_error_string(archive_.get());
    throw InputError(std::string("is cut short, damaged or of another kind: ") + (cause == nullptr ? "" : cause));
  }

  std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(), archive_read_free};
};

Bytes stream_content(ByteView bytes) {
  ArchiveReader reader(bytes, ArchiveReader::Content::Stream);
  return reader.next() == nullptr ? Bytes() : reader.content();
}

void visit_members(ByteView bytes, const MemberVisitor& visit, bool is_outermost) {
  ArchiveReader reader(bytes, ArchiveReader::Content::Members);
  while (archive_entry* entry = reader.next()) {
    const char* name = archive_entry_pathname(entry);
    if (name == nullptr || archive_entry_filetype(entry) != AE_IFREG || archive_entry_size(entry) == 0) continue;
    if (is_outermost && std::string_view(name).starts_with("data.tar")) {
      visit_members(reader.content(), visit, false);
    } else {
      visit(name, [&] { return reader.content(); });
    }
  }
}

}  // namespace

Bytes decompressed(ByteView bytes) try { return stream_content(bytes); } catch (const InputError&) {
  // Linux's build appends the size of the content, which some formats take for the start of another stream.
  constexpr std::size_t kSize = sizeof(std::uint32_t);
  if (bytes.size() < kSize) throw;
  Bytes content = stream_content(bytes.first(bytes.size() - kSize));
  if (content.size() != read_at<std::uint32_t>(bytes, bytes.size() - kSize)) throw;
  return content;
}

void for_each_member(const std::filesystem::path& archive, const MemberVisitor& visit) {
  visit_members(read_file(archive), visit, true);
}

}  // namespace bpftrim
