#include "elf/btf/btf_editor.h"

#include <bpf/btf.h>

#include "support/error.h"

namespace bpftrim {
namespace {

int checked(int result) {
  if (result < 0) throw InputError("libbpf cannot add to .BTF");
  return result;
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

void BtfEditor::add_section(const std::string& name, const std::string& variable, std::uint32_t size) {
  btf* types = types_.get();
  int type = checked(btf__add_int(types, "unsigned int", sizeof(std::uint32_t), 0));
  if (size != sizeof(std::uint32_t))
    type = checked(btf__add_array(types, type, checked(btf__add_int(types, "unsigned char", 1, 0)), size));
  const int id = checked(btf__add_var(types, variable.c_str(), BTF_VAR_GLOBAL_ALLOCATED, type));
  checked(btf__add_datasec(types, name.c_str(), size));
  checked(btf__add_datasec_var_info(types, id, 0, size));
}

BtfId BtfEditor::add_map_variable(const std::string& name,
                                  const std::vector<std::pair<std::string, std::uint32_t>>& fields) {
  constexpr int kPointerSize = 8;
  btf* types = types_.get();
  const int number = checked(btf__add_int(types, "int", sizeof(std::int32_t), BTF_INT_SIGNED));
  std::vector<int> pointers;
  pointers.reserve(fields.size());
  for (const auto& [field, value] : fields)
    pointers.push_back(checked(btf__add_ptr(types, checked(btf__add_array(types, number, number, value)))));
  const int definition = checked(btf__add_struct(types, nullptr, fields.size() * kPointerSize));
  for (std::size_t i = 0; i < fields.size(); ++i)
    checked(btf__add_field(types, fields[i].first.c_str(), pointers[i], i * kPointerSize * 8, 0));
  return checked(btf__add_var(types, name.c_str(), BTF_VAR_GLOBAL_ALLOCATED, definition));
}

Bytes BtfEditor::bytes() const {
  std::uint32_t size = 0;
  const auto* data = static_cast<const std::uint8_t*>(btf__raw_data(types_.get(), &size));
  if (data == nullptr) throw std::bad_alloc();
  return {data, data + size};
}

}  // namespace bpftrim
