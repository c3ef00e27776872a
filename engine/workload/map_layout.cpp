#include "workload/map_layout.h"

#include <fmt/core.h>

#include "kernel/adapt/map_catalog.h"
#include "support/error.h"

namespace bpftrim {

MapLayouts::MapLayouts(const Object& object) {
  Source source(object);
  const MapCatalog catalog = catalog_maps(source);
  for (const auto& [place, index] : catalog.definitions) {
    const MapSpec& map = catalog.specs[index];
    layouts_[map.name] = {.definition = object.maps()[index], .key_type = map.btf_key, .value_type = map.btf_value};
  }
  for (const auto& [section, index] : catalog.sections) {
    const MapSpec& map = catalog.specs[index];
    if (!map.is_section) continue;
    const MapDefinition definition{map.name, {map.type, map.key_size, map.value_size}, map.max_entries};
    MapLayout& layout =
        layouts_[map.name] = {.definition = definition, .value_type = map.btf_value, .is_section = true};
    for (const ElfSymbol& symbol : source.image.symbols) {
      if (symbol.section == section) layout.variables[symbol.name] = symbol.value;
    }
  }
  btf_ = std::move(source.btf);
}

const MapLayout& MapLayouts::named(const std::string& name) const {
  if (const auto found = layouts_.find(name); found != layouts_.end()) return found->second;
  std::string known;
  for (const auto& [other, layout] : layouts_) known += (known.empty() ? "" : ", ") + other;
  throw InputError(fmt::format("the object has no map {}; it has {}", name, known.empty() ? "none" : known));
}

}  // namespace bpftrim
