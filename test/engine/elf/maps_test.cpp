#include <gmock/gmock.h>

#include "elf/file/byte_access.h"
#include "elf/link/linking.h"
#include "elf/toolchain.h"

namespace bpftrim {
namespace {

using testing::ElementsAre;
using testing::FieldsAre;

class Maps : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_TOOL(kClang); }
};

TEST_F(Maps, InitializersNameMapsAndPrograms) {
  const Object object = compiled("maps.c");
  EXPECT_THAT(object.map_named("stages").slots,
              ElementsAre(FieldsAre(0, index_of(object, "stage_one")), FieldsAre(1, index_of(object, "stage_two"))));
  const MapDefinition& outer = object.map_named("outer");
  ASSERT_EQ(outer.slots.size(), 1);
  EXPECT_EQ(object.maps().at(outer.slots[0].target).name, "inner");
  EXPECT_THAT(outer.inner_sizes(), FieldsAre(0, 4, 16));
}

TEST_F(Maps, AProofAssumesNothingOfALegacyTemplate) {
  const Object object = compiled("odd_maps.c");
  ASSERT_EQ(object.map_named("holder").inner.size(), 1);
  EXPECT_EQ(object.map_named("holder").inner[0].name, "locked");
  EXPECT_THAT(object.map_named("holder").inner_sizes(), FieldsAre(0, 0, 0));
}

TEST_F(Maps, ALockCountsInTheAnnotationOfALegacyMap) {
  const Object object = compiled("odd_maps.c");
  EXPECT_TRUE(object.map_named("locked").has_managed_fields);
  EXPECT_FALSE(object.map_named("private").has_managed_fields);
}

TEST_F(Maps, ASizeBeyond32BitsIsNotTakenForUnstated) {
  EXPECT_EQ(compiled("odd_maps.c").map_named("huge").shape.value_size, UINT32_MAX);
}

TEST_F(Maps, StaticNamesakesKeepTheirOwnShapes) {
  const Bytes linked = run_static_linker({{"a.o", compile("odd_maps.c", kClang, "-DALONE=first")},
                                          {"b.o", compile("odd_maps.c", kClang, "-DALONE=second -DSIZE=32")}});
  const Object object = Object::parse(linked, "linked.o");
  ASSERT_EQ(object.maps().size(), 2);
  EXPECT_EQ(object.maps()[0].shape.value_size, 8);
  EXPECT_EQ(object.maps()[1].shape.value_size, 32);
}

TEST_F(Maps, AKeyWhoseTypeIsDamagedMayHoldAnything) {
  const Object intact = compiled("maps.c");
  ElfImage image = intact.image();
  const BtfType& key = *intact.btf().find(BtfKind::Struct, "flow");
  constexpr std::size_t kTypeOfFirstMember = 16;
  write_at(image.sections[image.find_section(".BTF").value()].data, key.file_offset + kTypeOfFirstMember, BtfId{99999});
  EXPECT_FALSE(intact.map_named("flows").has_managed_fields);
  EXPECT_TRUE(Object::parse(write_elf(image), "in.o").map_named("flows").has_managed_fields);
}

}  // namespace
}  // namespace bpftrim
