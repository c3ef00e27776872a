#include "traffic/map_layout.h"

#include <fmt/core.h>
#include <linux/bpf.h>

#include "object/section_names.h"
#include "support/error.h"

namespace bpftrim {

MapLayouts::MapLayouts(const Object& object) {
  const ElfImage image = read_elf(object.bytes());
  if (const auto section = image.find_section(".BTF")) btf_ = Btf(image.sections[*section].data);
  for (const MapDefinition& definition : object.maps()) add_map(definition);
  for (std::size_t index = 0; index < image.sections.size(); ++index) add_section(image, index);
}

const MapLayout& MapLayouts::named(const std::string& name) const {
  if (const auto found = layouts_.find(name); found != layouts_.end()) return found->second;
  std::string known;
  for (const auto& [other, layout] : layouts_) known += (known.empty() ? "" : ", ") + other;
  throw InputError(fmt::format("the object has no map {}; it has {}", name, known.empty() ? "none" : known));
}

void MapLayouts::add_map(const MapDefinition& definition) {
  MapLayout& layout = layouts_[definition.name] = {.definition = definition};
  // A BTF definition points to its types. BPF_ANNOTATE_KV_PAIR, for a legacy one, holds them.
  const BtfType* annotation = btf_.find(BtfKind::Struct, "____btf_map_" + definition.name);
  const BtfType* variable = btf_.find(BtfKind::Variable, definition.name);
  if (annotation == nullptr && variable == nullptr) return;
  for (const BtfMember& field : (annotation != nullptr ? *annotation : btf_.resolve(variable->target)).members) {
    const BtfId type = annotation != nullptr ? field.type : btf_.resolve(field.type).target;
    if (field.name == "key") layout.key_type = type;
    if (field.name == "value") layout.value_type = type;
  }
}

void MapLayouts::add_section(const ElfImage& image, std::size_t index) {
  const ElfSection& section = image.sections[index];
  const auto size = static_cast<std::uint32_t>(section.data.size() + section.zero_fill);
  if (!is_data_section(section.name) || section.is_code() || size == 0) return;
  const MapShape shape{.type = BPF_MAP_TYPE_ARRAY, .key_size = sizeof(std::uint32_t), .value_size = size};
  MapLayout& layout = layouts_[section.name] = {.definition = {section.name, shape, 1}, .is_section = true};
  if (const BtfType* type = btf_.find(BtfKind::DataSection, section.name))
    layout.value_type = type - btf_.types().data();
  for (const ElfSymbol& symbol : image.symbols) {
    if (symbol.section == index) layout.variables[symbol.name] = symbol.value;
  }
}

}  // namespace bpftrim
