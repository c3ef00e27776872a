#include "driver/specialized_object.h"

#include "driver/replay/derivation.h"
#include "elf/file/elf_image.h"
#include "include/bpftrim/manifest.h"
#include "passes/specialize/manifest.h"
#include "support/hash.h"

namespace bpftrim {
namespace {

Bytes section_of(const ElfImage& image, std::string_view name) {
  const std::optional<std::size_t> index = image.find_section(name);
  return index ? image.sections[*index].data : Bytes{};
}

}  // namespace

Bytes tables_of(const Object& object) { return section_of(object.image(), BPFTRIM_TABLES); }

std::string specialized_digest(const Input& specialized) {
  const Bytes tables = tables_of(specialized.object);
  return digest(source_digest(specialized) + std::string(tables.begin(), tables.end()));
}

std::vector<MapEntry> arming_entries(const Object& object) {
  const ElfImage& image = armed(object).image();
  std::vector<MapEntry> entries;
  for (const char* name : {BPFTRIM_GUARD, BPFTRIM_STATE}) {
    if (Bytes value = section_of(image, name); !value.empty()) entries.push_back({name, Bytes(4), std::move(value)});
  }
  return entries;
}

}  // namespace bpftrim
