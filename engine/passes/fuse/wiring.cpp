#include "passes/fuse/wiring.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

#include "elf/program_types.h"
#include "proof/splice/program_arrays.h"
#include "support/error.h"
#include "support/text.h"

namespace bpftrim {
namespace {

/// Adds a phrase for each thing that a loader puts into a map, with the names that they have after linking.
void add_wiring(const Object& object, const std::map<std::string, std::string>& renamed,
                std::set<std::string>& wiring) {
  const auto linked = [&](const std::string& name) { return renamed.contains(name) ? renamed.at(name) : name; };
  const auto add_slot = [&](const std::string& map, std::uint32_t slot, const std::string& target) {
    wiring.insert(fmt::format("{} in slot {} of {}", linked(target), slot, linked(map)));
  };
  for (const ProgramArray& array : declared_arrays(object)) {
    for (const auto& [slot, program] : array.programs) add_slot(array.name, slot, object.functions()[program].name);
  }
  const std::vector<MapDefinition>& maps = object.maps();
  for (const MapDefinition& map : maps) {
    if (!map.holds_maps()) continue;
    for (const MapSlot& slot : map.slots) add_slot(map.name, slot.key, maps[slot.target].name);
    if (!map.inner.empty() && std::ranges::count(maps, map.inner.front().name, &MapDefinition::name) > 0)
      wiring.insert(
          fmt::format("{} as the model for the maps in {}", linked(map.inner.front().name), linked(map.name)));
  }
}

}  // namespace

void require_same_wiring(const std::vector<NamedObject>& inputs, const LinkedObject& linked) {
  std::set<std::string> apart;
  std::set<std::string> together;
  for (std::size_t i = 0; i < inputs.size(); ++i) add_wiring(inputs[i].object, linked.renamed[i], apart);
  add_wiring(linked.object, {}, together);
  std::vector<std::string> changes;
  std::ranges::set_symmetric_difference(apart, together, std::back_inserter(changes));
  if (changes.empty()) return;
  throw InputError(
      printable(fmt::format("the objects' map ids or tail-call tags clash: once they are linked, a loader would {} {}",
                            apart.contains(changes.front()) ? "no longer see" : "see", changes.front())));
}

void require_one_type(const TailGraph& graph, std::size_t entry) {
  const std::vector<ProgramType> own = describe_program(graph.object(), entry).types;
  const auto is_alike = [](const ProgramType& a, const ProgramType& b) {
    return a.type == b.type && a.flags == b.flags;
  };
  for (const std::size_t index : graph.reach(entry, false)) {
    const Function& target = graph.function(index);
    if (!target.is_program) continue;
    const std::vector<ProgramType> its = describe_program(graph.object(), index).types;
    if (own.empty() || its.empty() || std::ranges::find_first_of(own, its, is_alike) != own.end()) continue;
    throw InputError(fmt::format("{} (section {}) can tail-call {} (section {}), a program of another type",
                                 graph.function(entry).name, graph.function(entry).section, target.name,
                                 target.section));
  }
}

}  // namespace bpftrim
