#include "elf/file/elf_image.h"

#include <gmock/gmock.h>

#include <algorithm>

#include "elf/toolchain.h"

namespace bpftrim {
namespace {

std::vector<std::string> relocated_names(const ElfImage& image, std::string_view section) {
  std::vector<std::string> names;
  for (const ElfRelocation& relocation : image.sections[image.find_section(section).value()].relocations) {
    names.push_back(image.symbols[relocation.symbol].name);
  }
  return names;
}

TEST(ElfImage, RelocationsFollowSymbolsThatChangeTheirBinding) {
  REQUIRE_TOOL(kClang);
  ElfImage image = read_elf(compile("legacy.c"));
  std::ranges::find(image.symbols, "tail", &ElfSymbol::name)->binding = STB_GLOBAL;
  std::ranges::find(image.symbols, "apart", &ElfSymbol::name)->binding = STB_LOCAL;
  const ElfImage result = read_elf(write_elf(image));
  EXPECT_TRUE(std::ranges::is_sorted(result.symbols, {}, &ElfSymbol::binding));
  EXPECT_THAT(relocated_names(result, "2/7"), testing::ElementsAre("totals", "apart", "totals"));
}

TEST(ElfImage, RemovedSectionTakesItsSymbolsAlong) {
  REQUIRE_TOOL(kClang);
  ElfImage image = read_elf(compile("legacy.c"));
  image.remove_section(image.find_section("maps").value());
  const ElfImage result = read_elf(write_elf(image));
  EXPECT_FALSE(result.find_section("maps"));
  EXPECT_EQ(std::ranges::count(result.symbols, "ports", &ElfSymbol::name), 0);
  EXPECT_THAT(relocated_names(result, "2/7"), testing::ElementsAre("apart"));
}

}  // namespace
}  // namespace bpftrim
