#include "driver/watch/live/identity.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "bpf/encoding.h"
#include "driver/watch/live/calls.h"
#include "elf/file/byte_access.h"
#include "elf/linkage.h"
#include "include/bpftrim/manifest.h"
#include "proof/specialize/constants.h"
#include "support/text.h"

namespace bpftrim {
namespace {

bool has_name(const bpf_map_info& live, const MapDefinition& map) {
  const std::string_view name = live.name;
  // libbpf puts the start of the file's name before that of a section.
  return name == map.name.substr(0, BPF_OBJ_NAME_LEN - 1) || (map.name.starts_with('.') && name.ends_with(map.name));
}

bool has_shape(const bpf_map_info& live, const MapDefinition& map) {
  return live.type == map.shape.type && live.key_size == map.shape.key_size && live.value_size == map.shape.value_size;
}

bool has_both(const bpf_map_info& live, const MapDefinition& map) {
  return has_name(live, map) && has_shape(live, map);
}

/// The maps that the program names, and those that loaders make of sections.
std::vector<MapDefinition> expected_maps(const Input& input, std::size_t program) {
  const Linkage linkage = linkage_of(input.object);
  std::set<std::string> named;
  bool is_understood = true;
  for (const std::size_t function : input.reach(program)) {
    is_understood &= !input.function(function).untouchable;
    for (const auto& target : linkage.functions[function].targets) named.insert(target.name);
  }
  std::vector<MapDefinition> maps = input.object.maps();
  std::erase_if(maps, [&](const MapDefinition& map) { return is_understood && !named.contains(map.name); });
  std::ranges::copy(input.object.data_maps(), std::back_inserter(maps));
  maps.push_back({".kconfig"});
  return maps;
}

/// An application may change a map's sizes, or put one of another name in its place.
LiveMaps guess_names(std::vector<LiveMap> unnamed, const std::vector<MapDefinition>& expected) {
  LiveMaps named;
  for (const auto fits : {has_both, has_name, has_shape}) {
    for (const MapDefinition& map : expected) {
      const auto found = std::ranges::find_if(unnamed, [&](const LiveMap& live) { return fits(live.info(), map); });
      if (found != unnamed.end() && named.emplace(map.name, *found).second) unnamed.erase(found);
    }
  }
  return named;
}

/// The sections to which the program's instructions refer.
std::set<std::string> sections_in_use(const Input& input, std::size_t program) {
  const ElfImage& image = input.object.image();
  std::set<std::string> names;
  for (const std::size_t index : input.reach(program)) {
    const Function& function = input.function(index);
    for (const ElfRelocation& relocation : image.sections[function.section_index].relocations) {
      const ElfSymbol& symbol = image.symbols[relocation.symbol];
      if (std::cmp_less((relocation.offset - function.offset) / kSlotSize, function.slots) && symbol.in_section())
        names.insert(image.sections[symbol.section].name);
    }
  }
  return names;
}

/// Equal instructions name their maps in the same order, which settles what names and shapes left open. Constants that
/// no instruction names follow in an order that is up to the loader.
void settle_names(LiveMaps& named, const LiveProgram& copy, const std::vector<LiveMap>& live,
                  const std::set<std::string>& sections) {
  for (auto& [name, map] : named) {
    if (name.starts_with('.') && !sections.contains(name)) continue;
    const std::size_t place = std::ranges::find(copy.map_ids, map.info().id) - copy.map_ids.begin();
    if (place < std::min(copy.map_ids.size(), live.size())) map = live[place];
  }
}

/// Recent kernels let only programs of one attach type use a program array. Loaders differ in the one that they give,
/// and the kernel does not tell it.
std::vector<bpf_attach_type> other_attach_types(const LiveProgram& live, const std::vector<LiveMap>& maps) {
  if (std::ranges::none_of(maps, [](const LiveMap& map) { return map.info().type == BPF_MAP_TYPE_PROG_ARRAY; }))
    return {};
  if (live.type.number == BPF_PROG_TYPE_XDP) return {bpf_attach_type{}, BPF_XDP};
  if (live.type.number == BPF_PROG_TYPE_SCHED_CLS) return {bpf_attach_type{}, kTcxIngress, kTcxEgress};
  return {};
}

}  // namespace

ProgramIdentity identify(const Input& input, std::size_t program, const LiveProgram& live) {
  std::vector<LiveMap> maps;
  for (const std::uint32_t id : live.map_ids) {
    maps.emplace_back(Descriptor(succeeded(bpf_map_get_fd_by_id(id), "open a map of " + printable(live.name))));
    if (has_name(maps.back().info(), {BPFTRIM_TABLES})) return {.difference = "it is specialized already"};
  }
  ProgramIdentity identity{.maps = guess_names(maps, expected_maps(input, program)), .type = live.type};
  const auto load = [&] {
    return load_beside(input.object, input.function(program).name, identity.type, identity.maps);
  };
  LoadedBeside copy = load();
  for (const bpf_attach_type other : other_attach_types(live, maps)) {
    if (copy.program) break;
    identity.type.attach_type = other;
    if (LoadedBeside second = load(); second.program) copy = std::move(second);
  }
  if (!copy.program) return {.difference = "the object's does not load on its maps: " + copy.refusal};
  identity.copy_id = copy.program->id;
  if (copy.program->tag != live.tag) return {.difference = "their instructions differ", .copy_id = identity.copy_id};
  settle_names(identity.maps, *copy.program, maps, sections_in_use(input, program));
  if (maps.empty()) return identity;
  const auto loads = live.map_loads();
  // The first copy may have had a wrong guess of a map.
  if (loads && copy.program->map_loads() != loads && copy.program->map_ids != live.map_ids) {
    copy = load();
    if (copy.program) identity.copy_id = copy.program->id;
  }
  if (!loads) {
    identity.difference = "the kernel hides which maps its instructions use, as with net.core.bpf_jit_harden=2";
  } else if (!copy.program || copy.program->map_loads() != loads) {
    identity.difference = "their instructions use other maps or variables";
  }
  return identity;
}

std::map<std::string, Bytes> live_constants(const Object& object, const LiveMaps& maps) {
  const std::vector<Global> globals = list_constants(object);
  std::map<std::string, Bytes> constants;
  for (const auto& [name, map] : maps) {
    const std::optional<std::size_t> section = object.image().find_section(name);
    if (!section || !holds_settings(object.image().sections[*section])) continue;
    if ((map.info().map_flags & BPF_F_RDONLY_PROG) == 0 || !map.is_frozen()) continue;
    const Bytes content = map.read().at(Bytes(4));
    for (const Global& global : globals) {
      if (global.section != *section || !lies_within(global.offset, global.size, content.size())) continue;
      const ByteView value = ByteView(content).subspan(global.offset, global.size);
      constants.emplace(global.name, Bytes(value.begin(), value.end()));
    }
  }
  return constants;
}

void ForeignPrograms::refresh() {
  std::map<std::uint32_t, MapUser> loaded;
  const std::set<std::uint32_t> ids = loaded_program_ids();
  std::erase_if(own_, [&](std::uint32_t id) { return !ids.contains(id); });
  for (const std::uint32_t id : ids) {
    if (own_.contains(id)) continue;
    if (known_.contains(id)) {
      loaded.insert(known_.extract(id));
    } else if (const std::optional<LiveProgram> program = LiveProgram::with_id(id)) {
      loaded.emplace(id, examine(*program));
    }
  }
  known_ = std::move(loaded);
}

ForeignPrograms::MapUser ForeignPrograms::examine(const LiveProgram& program) {
  MapUser user{fmt::format("{} (id {})", printable(program.name), program.id)};
  for (const auto& [name, map] : maps_) {
    if (std::ranges::count(program.map_ids, map.info().id) > 0) user.foreign_to.insert(name);
  }
  for (const auto& [input, its_maps] : instances_) {
    for (const std::size_t candidate : input->programs()) {
      if (user.foreign_to.empty() || !program.may_be_named(input->function(candidate).name)) continue;
      const ProgramIdentity identity = identify(*input, candidate, program);
      ignore(identity.copy_id);
      if (!identity.difference.empty()) continue;
      for (const auto& [name, map] : identity.maps) {
        const std::uint32_t id = map.info().id;
        if (!its_maps.contains(name) || its_maps.at(name).info().id != id) continue;
        std::erase_if(user.foreign_to, [&](const std::string& watched) { return maps_.at(watched).info().id == id; });
      }
    }
  }
  return user;
}

std::optional<std::string> ForeignPrograms::user_of(const std::string& map) const {
  for (const auto& [id, user] : known_) {
    if (user.foreign_to.contains(map)) return user.name;
  }
  return std::nullopt;
}

}  // namespace bpftrim
