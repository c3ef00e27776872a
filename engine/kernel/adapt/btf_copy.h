#pragma once

#include <cstdint>
#include <set>
#include <string>

#include "elf/source.h"

namespace bpftrim {

/// An object's `.BTF` for a file that has none of its data sections, and only some of its externs.
///
/// Types keep their numbers and strings their offsets. Data sections get the sizes and offsets that libbpf would look
/// up in the file, and their variables become static, so that it does not try. Other externs, and what describes only
/// the file, give way to a type that says nothing.
class BtfCopy {
 public:
  BtfCopy(const Source& source, ByteView section, const std::set<std::string>& externs);

  /// Returns its offset.
  std::uint32_t add_string(std::string_view text);
  [[nodiscard]] Bytes bytes() const;

 private:
  Bytes types_;
  Bytes strings_;
};

}  // namespace bpftrim
