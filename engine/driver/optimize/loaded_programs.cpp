#include "driver/optimize/loaded_programs.h"

#include <linux/bpf.h>

#include <algorithm>
#include <map>

namespace bpftrim {

std::vector<std::size_t> LoadedPrograms::functions_of(std::size_t program) const {
  std::vector<std::size_t> functions = reachable_functions(input_.object.functions(), program);
  const auto is_opaque = [&](std::size_t index) { return input_.function(index).untouchable.has_value(); };
  if (std::ranges::any_of(functions, is_opaque)) functions.clear();
  return functions;
}

LoadedMap LoadedPrograms::section_as_map(std::size_t section, const LoadSetup& setup) const {
  const ElfSection& data = input_.object.image().sections.at(section);
  LoadedMap map{{BPF_MAP_TYPE_ARRAY, 4, static_cast<std::uint32_t>(size_of(data))}};
  if (!data.name.starts_with(".rodata")) return map;
  map.frozen = data.data;
  map.is_unknown.resize(map.frozen.size());
  const auto is_here = [&](const Global& global) {
    return global.section == section && global.offset + global.size <= map.frozen.size();
  };
  for (const Global& global : setup.unknown_rodata ? list_settings(input_.object) : std::vector<Global>()) {
    if (is_here(global) && !setup.globals.contains(global.name))
      std::fill_n(map.is_unknown.begin() + global.offset, global.size, true);
  }
  for (const Global& global : setup.globals.empty() ? std::vector<Global>() : list_globals(input_.object)) {
    if (const auto value = setup.globals.find(global.name); is_here(global) && value != setup.globals.end())
      std::ranges::copy(encode(global, value->second), map.frozen.begin() + global.offset);
  }
  return map;
}

LoadedProgram LoadedPrograms::load(std::size_t program, KernelVersion kernel, const LoadSetup& setup,
                                   const std::map<std::size_t, FunctionHistory>& changed) const {
  const std::vector<std::size_t> functions = functions_of(program);
  LoadedProgram loaded{kernel};
  std::map<std::string, std::size_t> maps;
  std::map<std::size_t, std::size_t> sections;
  const auto resolve = [&](RefKind kind, const LinkTarget& target) -> LoadedReference {
    if (kind == RefKind::Function)
      return {static_cast<std::size_t>(std::ranges::find(functions, target.index) - functions.begin())};
    if (kind == RefKind::Global) {
      const auto [entry, is_new] = sections.try_emplace(target.index, loaded.maps.size());
      if (is_new) loaded.maps.push_back(section_as_map(target.index, setup));
      return {entry->second, static_cast<std::int32_t>(target.offset)};
    }
    if (kind != RefKind::Map) return {};
    const auto [entry, is_new] = maps.try_emplace(target.name, loaded.maps.size());
    if (!is_new) return {entry->second};
    const auto found = linkage_.maps.find(target.name);
    const MapDefinition definition = found == linkage_.maps.end() ? MapDefinition{} : found->second;
    loaded.maps.push_back({definition.shape});
    if (definition.holds_maps()) {
      loaded.maps.back().inner = loaded.maps.size();
      loaded.maps.push_back({definition.inner_sizes()});
    }
    return {entry->second};
  };
  for (const std::size_t index : functions) {
    const Function& function = input_.function(index);
    const FunctionLinks& links = linkage_.functions[index];
    const auto environment = std::make_shared<Environment>(function.environment);
    LoadedFunction& made = loaded.functions.emplace_back(
        LoadedFunction{environment, {}, links.is_global && !function.is_hidden, links.pointee_sizes});
    for (std::size_t ref = 0; ref < links.targets.size(); ++ref)
      made.references.push_back(resolve(function.environment.references[ref].kind, links.targets[ref]));
    if (!changed.contains(index)) continue;
    for (const Reference& added :
         std::span(changed.at(index).compiled().environment().references).subspan(links.targets.size())) {
      environment->references.push_back(added);
      LoadedReference& resolved = made.references.emplace_back();
      const std::span<const LinkTarget> lent =
          added.lender ? linkage_.functions[added.lender->first].targets : std::span<const LinkTarget>();
      if (added.lender && added.lender->second <= lent.size())
        resolved = resolve(added.kind, lent[added.lender->second - 1]);
    }
  }
  return loaded;
}

}  // namespace bpftrim
