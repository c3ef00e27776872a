#include "proof/specialize/survey.h"

#include <fmt/format.h>
#include <linux/bpf.h>

#include <algorithm>
#include <array>
#include <utility>

#include "bpf/encoding.h"
#include "bpf/helpers.h"
#include "elf/environments.h"
#include "elf/file/section_names.h"
#include "kernel/adapt/map_catalog.h"

namespace bpftrim {
namespace {

/// A section's name need not say that the application loads a program as sleepable.
bool calls_sleeping_helper(const Function& function) {
  return std::ranges::any_of(function.code, [](const Insn& insn) { return helper_of(insn).has(Helper::kMaySleep); });
}

std::vector<int> isa_of_groups(const std::vector<Function>& functions) {
  std::vector<int> levels;
  levels.reserve(functions.size());
  for (const Function& function : functions) levels.push_back(std::max(1, isa_level(function.code)));
  for (bool grew = true; std::exchange(grew, false);) {
    for (std::size_t index = 0; index < functions.size(); ++index) {
      for (const std::size_t callee : functions[index].callees) {
        grew |= levels[index] != levels[callee];
        levels[index] = levels[callee] = std::max(levels[index], levels[callee]);
      }
    }
  }
  return levels;
}

bool is_sleepable(const Function& function) {
  const std::string family = function.section.substr(0, function.section.find('/'));
  return family.ends_with(".s") || family.find(".s.") != std::string::npos || family == "syscall" ||
         family == "?syscall";
}

/// A function that is not understood may do anything with a map that it names.
void add_opaque_uses(const Source& source, const MapCatalog& catalog, std::vector<MapUse>& uses) {
  for (std::size_t index = 0; index < source.object.functions().size(); ++index) {
    const Function& function = source.function(index);
    if (!function.untouchable) continue;
    const ElfSection& section = source.image.sections[function.section_index];
    for (const ElfRelocation& relocation : section.relocations) {
      const std::uint64_t slot = (relocation.offset - function.offset) / kSlotSize;
      if (std::cmp_greater_equal(slot, function.slots)) continue;
      const ElfSymbol& symbol = source.image.symbols[relocation.symbol];
      const bool has_addend = symbol.type == STT_SECTION || section.explicit_addends;
      for (const auto& [place, map] : catalog.definitions) {
        if (place.first != symbol.section || (!has_addend && place.second != symbol.value)) continue;
        uses[map].sites.push_back({{function.name, static_cast<std::uint32_t>(slot)}, index, 0, MapAccess::MapEscape});
      }
    }
  }
}

bool may_hold(const MapSpec& outer, const MapSpec& map, std::size_t index) {
  if (!holds_maps(outer) || holds_maps(map)) return false;
  if (outer.inner.empty() || std::ranges::count(outer.slots, index, &Slot::target) > 0) return true;
  const MapSpec& inner = outer.inner.front();
  return inner.type == map.type && inner.key_size == map.key_size && inner.value_size == map.value_size;
}

/// Whoever vouches for a map must know all of the ways.
std::optional<std::string> unseen_writer(const Object& object, const MapCatalog& catalog, std::size_t index) {
  const MapSpec& map = catalog.specs[index];
  std::vector<std::string> ways;
  if ((map.flags & BPF_F_MMAPABLE) != 0) ways.emplace_back("it can be mapped into memory");
  if ((map.flags & BPF_F_RDONLY_PROG) == 0) {
    if (catalog.pinned.contains(map.name))
      ways.emplace_back("it is pinned, so the programs of other objects can write it");
    for (const MapSpec& outer : catalog.specs) {
      if (may_hold(outer, map, index)) ways.push_back("it can be reached through the map of maps " + outer.name);
    }
    for (const Function& function : object.functions()) {
      if (may_iterate_over_elements(function.section))
        ways.push_back("the iterator " + function.name + " can be attached to it");
    }
  }
  if (ways.empty()) return std::nullopt;
  return fmt::format("{}", fmt::join(ways, ", and "));
}

/// The maps of maps that the object itself puts it into.
std::set<std::string> holders_of(const MapCatalog& catalog, std::size_t index) {
  std::set<std::string> names;
  for (const MapSpec& outer : catalog.specs) {
    if (holds_maps(outer) && std::ranges::count(outer.slots, index, &Slot::target) > 0) names.insert(outer.name);
  }
  return names;
}

}  // namespace

ObjectSurvey::ObjectSurvey(Object object, const std::set<std::string>& resizable_maps)
    : source(std::move(object)),
      linkage(linkage_of(source.object)),
      calls(source.object),
      isa(isa_of_groups(source.object.functions())) {
  Environments environments(source.object, {.resizable_maps = resizable_maps, .narrows_global_calls = true});
  const std::vector<Function>& functions = source.object.functions();
  typed.resize(functions.size());
  for (std::size_t index = 0; index < functions.size(); ++index) {
    const Function& function = functions[index];
    may_sleep |= is_sleepable(function) || calls_sleeping_helper(function);
    if (!function.untouchable)
      typed[index].emplace(function.code, std::make_shared<Environment>(environments.of(index)));
  }
  for (const auto& [name, traits] : linkage.maps) may_sleep |= traits.has_deferred_work;
  const MapCatalog catalog = catalog_maps(source);
  for (const MapDefinition& map : source.object.maps()) {
    uses.push_back({.definition = map,
                    .sites = find_access_sites(*this, map.name, holders_of(catalog, uses.size())),
                    .unseen_writer = unseen_writer(source.object, catalog, uses.size()),
                    .has_managed_fields = linkage.maps.at(map.name).has_managed_fields});
  }
  add_opaque_uses(source, catalog, uses);
  // Static maps of a linked object can share a name, and all that follows goes by names.
  for (MapUse& use : uses) {
    if (std::ranges::count(source.object.maps(), use.definition.name, &MapDefinition::name) > 1 ||
        resizable_maps.contains(use.definition.name))
      use.definition.shape = {};
  }
}

const MapUse* ObjectSurvey::use_of(const std::string& map) const {
  const auto found = std::ranges::find_if(uses, [&](const MapUse& use) { return use.definition.name == map; });
  return found == uses.end() ? nullptr : &*found;
}

bool ObjectSurvey::is_plain_lookup(const AccessSite& site, const MapUse& use) const {
  if (site.access != MapAccess::Lookup) return false;
  const Type map = typed[site.function]->types_at(site.at).regs[1];
  return map.is_exact(kind::kMap) &&
         linkage.functions[site.function].targets[map.value - 1].name == use.definition.name;
}

}  // namespace bpftrim
