#include "elf/btf/btf_editor.h"

#include <bpf/btf.h>
#include <gtest/gtest.h>

#include "elf/toolchain.h"

namespace bpftrim {
namespace {

/// Stored results were made with these calls of libbpf, and must keep their bytes.
TEST(BtfEditing, AppendsTheBytesThatLibbpfDoes) {
  REQUIRE_TOOL(kClang);
  const Object object = compiled("maps.c");
  const Bytes& section = object.image().sections[object.image().find_section(".BTF").value()].data;
  const BtfId prototype = object.btf().find(BtfKind::Function, "dispatch")->target;
  BtfEditor editor(object.btf());
  EXPECT_EQ(editor.bytes(), section);
  editor.add_global_function("added", prototype);
  editor.add_section(".data.added", "table", 24);
  editor.add_map_variable("samples", {{"type", 6}, {"new_field", 9}});

  const std::unique_ptr<btf, decltype(&btf__free)> owner(btf__new(section.data(), section.size()), btf__free);
  btf* types = owner.get();
  btf__add_func(types, "added", BTF_FUNC_GLOBAL, static_cast<int>(prototype));
  const int word = btf__add_int(types, "unsigned int", 4, 0);
  const int array = btf__add_array(types, word, btf__add_int(types, "unsigned char", 1, 0), 24);
  const int table = btf__add_var(types, "table", BTF_VAR_GLOBAL_ALLOCATED, array);
  btf__add_datasec(types, ".data.added", 24);
  btf__add_datasec_var_info(types, table, 0, 24);
  const int number = btf__add_int(types, "int", 4, BTF_INT_SIGNED);
  const int first = btf__add_ptr(types, btf__add_array(types, number, number, 6));
  const int second = btf__add_ptr(types, btf__add_array(types, number, number, 9));
  const int fields = btf__add_struct(types, nullptr, 16);
  btf__add_field(types, "type", first, 0, 0);
  btf__add_field(types, "new_field", second, 64, 0);
  btf__add_var(types, "samples", BTF_VAR_GLOBAL_ALLOCATED, fields);
  std::uint32_t size = 0;
  const auto* expected = static_cast<const std::uint8_t*>(btf__raw_data(types, &size));
  EXPECT_EQ(editor.bytes(), Bytes(expected, expected + size));
}

}  // namespace
}  // namespace bpftrim
