#include "object/btf_editor.h"

#include <bpf/btf.h>

#include "support/error.h"

namespace bpftrim {
namespace {

std::uint32_t checked(int result) {
  if (result < 0) throw InputError("libbpf cannot add to .BTF");
  return static_cast<std::uint32_t>(result);
}

}  // namespace

BtfEditor::BtfEditor(ByteView section) : types_(btf__new(section.data(), section.size()), btf__free) {
  if (!types_) throw InputError("libbpf cannot read .BTF");
}

void BtfEditor::rename(BtfId type, const std::string& name) {
  const std::uint32_t offset = checked(btf__add_str(types_.get(), name.c_str()));
  // libbpf has no call for this. Adding a string has made the types its own, writable copy.
  const_cast<btf_type*>(btf__type_by_id(types_.get(), type))->name_off = offset;  // NOLINT(*-const-cast)
}

BtfId BtfEditor::add_global_function(const std::string& name, BtfId prototype) {
  return checked(btf__add_func(types_.get(), name.c_str(), BTF_FUNC_GLOBAL, static_cast<int>(prototype)));
}

Bytes BtfEditor::bytes() const {
  std::uint32_t size = 0;
  const auto* data = static_cast<const std::uint8_t*>(btf__raw_data(types_.get(), &size));
  if (data == nullptr) throw std::bad_alloc();
  return {data, data + size};
}

}  // namespace bpftrim
