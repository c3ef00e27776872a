#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <string_view>

#include "support/error.h"
#include "support/files.h"

// Unaligned, bounds-checked access to little-endian file contents.

namespace bpftrim {

constexpr bool lies_within(std::uint64_t offset, std::uint64_t size, std::uint64_t total) {
  return offset <= total && size <= total - offset;
}

/// Throws InputError, saying that `what` is cut short, unless the range exists.
inline ByteView slice(ByteView bytes, std::uint64_t offset, std::uint64_t size, std::string_view what) {
  if (!lies_within(offset, size, bytes.size())) throw InputError(fmt::format("{} is cut short", what));
  return bytes.subspan(offset, size);
}

template <class T>
T read_at(ByteView bytes, std::uint64_t offset, std::string_view what = "a section") {
  T value{};
  std::memcpy(&value, slice(bytes, offset, sizeof(T), what).data(), sizeof(T));
  return value;
}

template <class T>
void write_at(Bytes& bytes, std::uint64_t offset, const T& value) {
  if (!lies_within(offset, sizeof(T), bytes.size())) throw std::out_of_range("write past the end of a section");
  std::memcpy(&bytes[offset], &value, sizeof(T));
}

template <class T>
void append_value(Bytes& bytes, const T& value) {
  bytes.resize(bytes.size() + sizeof(T));
  write_at(bytes, bytes.size() - sizeof(T), value);
}

/// Reads values one after the other. `what` must outlive the reader.
class ByteReader {
 public:
  ByteReader(ByteView bytes, std::string_view what) : bytes_(bytes), what_(what) {}

  template <class T = std::uint32_t>
  T next() {
    offset_ += sizeof(T);
    return read_at<T>(bytes_, offset_ - sizeof(T), what_);
  }
  [[nodiscard]] std::size_t offset() const { return offset_; }
  [[nodiscard]] bool done() const { return offset_ == bytes_.size(); }

 private:
  ByteView bytes_;
  std::string_view what_;
  std::size_t offset_ = 0;
};

}  // namespace bpftrim
