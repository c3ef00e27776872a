#pragma once

#include <memory>
#include <string>

#include "object/btf.h"

struct btf;

namespace bpftrim {

/// Changes a `.BTF` section through libbpf. Types keep their numbers, and strings their offsets.
class BtfEditor {
 public:
  /// Throws InputError if libbpf does not take the section.
  explicit BtfEditor(ByteView section);

  void rename(BtfId type, const std::string& name);
  BtfId add_global_function(const std::string& name, BtfId prototype);
  [[nodiscard]] Bytes bytes() const;

 private:
  std::unique_ptr<btf, void (*)(btf*)> types_;
};

}  // namespace bpftrim
