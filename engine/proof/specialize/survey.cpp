#include "proof/specialize/survey.h"

#include <fmt/format.h>
#include <linux/bpf.h>

#include <algorithm>
#include <utility>

#include "bpf/encoding.h"
#include "bpf/helpers.h"
#include "elf/environments.h"
#include "elf/file/section_names.h"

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
void add_opaque_uses(const Object& object, std::vector<MapUse>& uses) {
  for (std::size_t index = 0; index < object.functions().size(); ++index) {
    const Function& function = object.function(index);
    if (!function.untouchable) continue;
    const ElfSection& section = object.image().sections[function.section_index];
    for (const ElfRelocation& relocation : section.relocations) {
      const std::uint64_t slot = (relocation.offset - function.offset) / kSlotSize;
      if (std::cmp_greater_equal(slot, function.slots)) continue;
      const ElfSymbol& symbol = object.image().symbols[relocation.symbol];
      const bool has_addend = symbol.type == STT_SECTION || section.explicit_addends;
      for (MapUse& use : uses) {
        if (use.definition.section != symbol.section || (!has_addend && use.definition.offset != symbol.value))
          continue;
        use.sites.push_back({{function.name, static_cast<std::uint32_t>(slot)}, index, 0, MapAccess::MapEscape});
      }
    }
  }
}

bool may_hold(const MapDefinition& outer, const MapDefinition& map, std::size_t index) {
  if (!outer.holds_maps() || map.holds_maps()) return false;
  if (outer.inner.empty() || std::ranges::count(outer.slots, index, &MapSlot::target) > 0) return true;
  const MapShape& inner = outer.inner.front().shape;
  return inner.type == map.shape.type && inner.key_size == map.shape.key_size &&
         inner.value_size == map.shape.value_size;
}

/// Whoever vouches for a map must know all of the ways.
std::optional<std::string> unseen_writer(const Object& object, std::size_t index) {
  const MapDefinition& map = object.maps()[index];
  std::vector<std::string> ways;
  if ((map.flags & BPF_F_MMAPABLE) != 0) ways.emplace_back("it can be mapped into memory");
  if ((map.flags & BPF_F_RDONLY_PROG) == 0) {
    if (map.is_pinned) ways.emplace_back("it is pinned, so the programs of other objects can write it");
    for (const MapDefinition& outer : object.maps()) {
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
std::set<std::string> holders_of(const Object& object, std::size_t index) {
  std::set<std::string> names;
  for (const MapDefinition& outer : object.maps()) {
    if (outer.holds_maps() && std::ranges::count(outer.slots, index, &MapSlot::target) > 0) names.insert(outer.name);
  }
  return names;
}

}  // namespace

ObjectSurvey::ObjectSurvey(Object surveyed, const std::set<std::string>& resizable_maps)
    : object(std::move(surveyed)), linkage(linkage_of(object)), calls(object), isa(isa_of_groups(object.functions())) {
  Environments environments(object, {.resizable_maps = resizable_maps, .narrows_global_calls = true});
  const std::vector<Function>& functions = object.functions();
  typed.resize(functions.size());
  for (std::size_t index = 0; index < functions.size(); ++index) {
    const Function& function = functions[index];
    may_sleep |= is_sleepable(function) || calls_sleeping_helper(function);
    if (!function.untouchable)
      typed[index].emplace(function.code, std::make_shared<Environment>(environments.of(index)));
  }
  for (const MapDefinition& map : object.maps()) {
    may_sleep |= map.has_deferred_work;
    uses.push_back({.definition = map,
                    .sites = find_access_sites(*this, map.name, holders_of(object, uses.size())),
                    .unseen_writer = unseen_writer(object, uses.size())});
  }
  add_opaque_uses(object, uses);
  // Static maps of a linked object can share a name, and all that follows goes by names.
  for (MapUse& use : uses) {
    if (std::ranges::count(object.maps(), use.definition.name, &MapDefinition::name) > 1 ||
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
