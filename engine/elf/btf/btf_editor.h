#pragma once

#include <memory>
#include <string>

#include "elf/btf/btf.h"

struct btf;

namespace bpftrim {

/// Changes a `.BTF` section through libbpf. Types keep their numbers, and strings their offsets.
class BtfEditor {
 public:
  /// Throws InputError if libbpf does not take the section.
  explicit BtfEditor(ByteView section);

  void rename(BtfId type, const std::string& name);
  BtfId add_global_function(const std::string& name, BtfId prototype);
  /// A section of globals with one variable: a number if it has 4 bytes, and else an array of bytes.
  void add_section(const std::string& name, const std::string& variable, std::uint32_t size);
  /// A variable whose fields are as `__uint(name, number)` declares them. No section lists it yet.
  BtfId add_map_variable(const std::string& name, const std::vector<std::pair<std::string, std::uint32_t>>& fields);
  [[nodiscard]] Bytes bytes() const;

 private:
  std::unique_ptr<btf, void (*)(btf*)> types_;
};

}  // namespace bpftrim
