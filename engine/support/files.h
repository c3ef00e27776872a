#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace bpftrim {

using Bytes = std::vector<std::uint8_t>;
using ByteView = std::span<const std::uint8_t>;

/// Throws InputError, naming the file, if it cannot be read.
Bytes read_file(const std::filesystem::path& path);

/// Reads text as editors save it: without its byte-order mark, UTF-16 as UTF-8, and every line ending as "\n".
std::string read_text_file(const std::filesystem::path& path);

/// Throws InputError unless `write_file` could create or replace `path`. Leaves nothing behind.
void require_writable(const std::filesystem::path& path);

/// Writes the file whole or not at all, creating its folder. An existing file keeps its mode, and a link its target.
void write_file(const std::filesystem::path& path, ByteView content);
void write_file(const std::filesystem::path& path, std::string_view content);

/// How many names two paths share at their ends.
inline std::ptrdiff_t shared_ending(std::filesystem::path a, std::filesystem::path b) {
  std::ptrdiff_t count = 0;
  for (; a.has_filename() && a.filename() == b.filename(); ++count) {
    a = a.parent_path();
    b = b.parent_path();
  }
  return count;
}

}  // namespace bpftrim
