#include "driver/watch/live/neighbours.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/watch/live/calls.h"
#include "support/text.h"

namespace bpftrim {

void Neighbours::refresh() {
  std::map<std::uint32_t, Neighbour> loaded;
  std::set<std::uint32_t> ids;
  int status = 0;
  for (std::uint32_t id = 0; (status = bpf_prog_get_next_id(id, &id)) == 0;) ids.insert(id);
  if (status != -ENOENT) succeeded(status, "list the loaded programs");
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

Neighbours::Neighbour Neighbours::examine(const LiveProgram& program) {
  Neighbour neighbour{fmt::format("{} (id {})", printable(program.name), program.id)};
  for (const auto& [name, map] : maps_) {
    if (std::ranges::count(program.map_ids, map.info().id) > 0) neighbour.strange_to.insert(name);
  }
  for (const std::size_t candidate : input_.programs()) {
    if (neighbour.strange_to.empty() || !program.may_be_named(input_.function(candidate).name)) continue;
    const ProgramIdentity identity = identify(input_, candidate, program);
    ignore(identity.copy_id);
    if (!identity.difference.empty()) continue;
    std::erase_if(neighbour.strange_to, [&](const std::string& name) {
      return identity.maps.contains(name) && identity.maps.at(name).info().id == maps_.at(name).info().id;
    });
  }
  return neighbour;
}

std::optional<std::string> Neighbours::stranger_to(const std::string& map) const {
  for (const auto& [id, neighbour] : known_) {
    if (neighbour.strange_to.contains(map)) return neighbour.name;
  }
  return std::nullopt;
}

}  // namespace bpftrim
