#include "proof/specialize/survey.h"

#include <fmt/format.h>
#include <linux/bpf.h>

#include <algorithm>
#include <utility>

#include "bpf/encoding.h"
#include "bpf/helpers.h"
#include "elf/environments.h"
#include "elf/file/section_names.h"
#include "elf/inner_maps.h"
#include "proof/specialize/fragment.h"
#include "proof/specialize/frame_offsets.h"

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
  if ((map.flags & BPF_F_RDONLY_PROG) == 0 && !map.holds_maps()) {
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

/// What the function reads there, it has not written, and so any bytes will do.
std::optional<std::int16_t> spare_slot_of(const TypedCode& code) {
  const int depth = (code.stack_depth() + 7) / 8 * 8;
  if (depth + 8 * kSpareSlots > kStackSize) return std::nullopt;
  const auto stores_below = [&](const Footprint& footprint) {
    return std::ranges::any_of(footprint.spans(), [&](const StackSpan& span) {
      return span.use != StackSpan::Use::Read && span.begin < kStackSize - depth;
    });
  };
  std::optional<std::map<Position, Footprint>> narrowed;
  for (Position at = 0; at < code.code().size(); ++at) {
    if (!stores_below(code.footprint(at))) continue;
    if (!narrowed) narrowed = footprints_at_known_offsets(code);
    if (!narrowed->contains(at) || stores_below(narrowed->at(at))) return std::nullopt;
  }
  return static_cast<std::int16_t>(-depth - 8);
}

bool is_map_call(const AccessSite& site) { return site.access <= MapAccess::Read; }

/// A loader may patch a map of its own into such an instruction.
bool loads_undefined_symbol(const Function& function) {
  return std::ranges::any_of(function.code, [&](const Insn& insn) {
    return insn.op == Op::LoadImm && insn.ref != kNoRef &&
           function.environment.reference(insn.ref).kind == RefKind::Extern;
  });
}

}  // namespace

ObjectSurvey::ObjectSurvey(Object surveyed, const std::set<std::string>& resizable_maps, bool first_edition)
    : is_first_edition(first_edition),
      object(std::move(surveyed)),
      linkage(linkage_of(object)),
      calls(object),
      isa(isa_of_groups(object.functions())) {
  Environments builder(object, {.resizable_maps = resizable_maps, .narrows_global_calls = true});
  std::vector<Environment> environments;
  for (const Function& function : object.functions()) {
    may_sleep |= is_sleepable(function) || calls_sleeping_helper(function);
    environments.push_back(function.untouchable ? Environment() : builder.of(environments.size()));
  }
  may_sleep |= std::ranges::any_of(object.maps(), &MapDefinition::has_deferred_work);
  lent.resize(environments.size());
  spare_slots.resize(environments.size());
  find_uses(environments, resizable_maps);
  if (is_first_edition) return;

  // A call for an unknown map reads the rest of the frame, and one with an address in the frame all of it. So every
  // pointer that is spilled there seems to escape. The first pass has shown how far such calls can really reach.
  const MapShape largest = largest_untold_map();
  bool is_sharper = largest.key_size != 0;
  for (std::size_t index = 0; index < typed.size(); ++index) {
    environments[index].largest_untold_map = largest;
    if (const std::optional<TypedCode>& code = typed[index]) lent[index] = find_lent_arguments(*this, *code);
    for (const auto& [ref, arguments] : lent[index]) environments[index].references.at(ref - 1).arguments &= ~arguments;
    is_sharper |= !lent[index].empty();
  }
  if (is_sharper) find_uses(environments, resizable_maps);
  mark_writers();
  for (std::size_t index = 0; index < typed.size(); ++index) {
    if (const std::optional<TypedCode>& code = typed[index]) spare_slots[index] = spare_slot_of(*code);
  }
}

void ObjectSurvey::find_uses(const std::vector<Environment>& environments,
                             const std::set<std::string>& resizable_maps) {
  typed = std::vector<std::optional<TypedCode>>(environments.size());
  for (std::size_t index = 0; index < typed.size(); ++index) {
    const Function& function = object.function(index);
    if (!function.untouchable) typed[index].emplace(function.code, std::make_shared<Environment>(environments[index]));
  }
  uses.clear();
  for (const MapDefinition& map : object.maps()) {
    const MapSources sources{.holders = holders_of(object, uses.size())};
    MapUse& use = uses.emplace_back(MapUse{.definition = map,
                                           .sites = find_access_sites(*this, map.name, sources),
                                           .unseen_writer = unseen_writer(object, uses.size()),
                                           .is_held = !sources.holders.empty()});
    // Static maps of a linked object can share a name, and all that follows goes by names.
    if (std::ranges::count(object.maps(), map.name, &MapDefinition::name) > 1 || resizable_maps.contains(map.name))
      use.definition.shape = {};
  }
  add_opaque_uses(object, uses);
  if (!is_first_edition) add_inner_uses();
  for (MapUse& use : uses) {
    for (AccessSite& site : use.sites) {
      if (!is_first_edition && is_map_call(site) && !is_plain(site, use)) site.id.map = use.definition.name;
    }
  }
}

void ObjectSurvey::add_inner_uses() {
  for (std::size_t index = 0; index < object.maps().size(); ++index) {
    if (!object.maps()[index].holds_maps()) continue;
    MapUse& outer = uses[index];
    // What a lookup gives is an inner map, and no value.
    std::erase_if(outer.sites, [](const AccessSite& site) { return site.access == MapAccess::ValueEscape; });
    MapUse inner{.definition = inner_maps_of(outer.definition),
                 .unseen_writer = "the application makes inner maps, and may give them to other programs",
                 .outer_key_size = outer.definition.shape.key_size};
    MapSources sources;
    std::vector<AccessSite> escapes;
    for (const AccessSite& site : outer.sites) {
      if (site.access == MapAccess::Lookup) sources.lookups.emplace(site.function, site.at);
      if (site.access == MapAccess::MapEscape) escapes.push_back(site);
    }
    // A map that is an inner one from the start may be written under its own name.
    for (const MapSlot& slot : outer.definition.slots) {
      for (const AccessSite& site : uses.at(slot.target).sites) {
        if (site.access != MapAccess::Lookup && site.access != MapAccess::Read)
          escapes.push_back({site.id, site.function, site.at, MapAccess::MapEscape});
      }
    }
    inner.sites = find_access_sites(*this, inner.definition.name, sources);
    inner.sites.insert(inner.sites.end(), escapes.begin(), escapes.end());
    uses.push_back(std::move(inner));
  }
}

MapShape ObjectSurvey::largest_untold_map() const {
  if (std::ranges::any_of(object.functions(), loads_undefined_symbol)) return {};
  MapShape largest;
  for (const MapUse& use : uses) {
    const auto is_untold = [](const AccessSite& site) {
      return site.access == MapAccess::MapEscape || !site.id.map.empty();
    };
    // A helper may hand a map back to a callback.
    if (std::ranges::none_of(use.sites, is_untold) && !(use.definition.has_managed_fields && !use.sites.empty()))
      continue;
    const MapShape& shape = use.definition.shape;
    if (shape.type == 0 || (has_plain_values(shape.type) && (shape.key_size == 0 || shape.value_size == 0))) return {};
    // Whatever the object declares, a key or a value that names a socket or a device has at most so many bytes.
    constexpr std::uint32_t kLongestHandle = 8;
    largest.key_size = std::max({largest.key_size, shape.key_size - use.outer_key_size, 4U});
    largest.value_size = std::max({largest.value_size, shape.value_size, kLongestHandle});
  }
  return largest;
}

void ObjectSurvey::mark_writers() {
  for (MapUse& use : uses) {
    const std::uint32_t type = use.definition.shape.type;
    if (use.find(MapAccess::Update) == nullptr || (type != BPF_MAP_TYPE_HASH && type != BPF_MAP_TYPE_LRU_HASH))
      continue;
    const bool is_written_in_place =
        use.find(MapAccess::ValueWrite) != nullptr || use.find(MapAccess::ValueEscape) != nullptr;
    for (AccessSite& site : use.sites) {
      site.may_write = site.access == MapAccess::Update || (site.access == MapAccess::Lookup && is_written_in_place &&
                                                            may_write(accesses_through_result(*this, use, site)));
    }
  }
}

const MapUse* ObjectSurvey::use_of(const std::string& map) const {
  const auto found = std::ranges::find_if(uses, [&](const MapUse& use) { return use.definition.name == map; });
  return found == uses.end() ? nullptr : &*found;
}

const MapUse* ObjectSurvey::map_loaded_by(std::size_t function, const Insn& insn) const {
  if (insn.op != Op::LoadImm || insn.ref == kNoRef || insn.imm != 0 ||
      typed[function].value().environment().reference(insn.ref).kind != RefKind::Map)
    return nullptr;
  return use_of(linkage.functions[function].targets[insn.ref - 1].name);
}

const MapUse* ObjectSurvey::map_in(std::size_t function, Position at, Reg reg) const {
  const Type map = typed[function].value().types_at(at).regs[reg];
  return map.is_exact(kind::kMap) ? use_of(linkage.functions[function].targets[map.value - 1].name) : nullptr;
}

}  // namespace bpftrim
