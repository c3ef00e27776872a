#include "driver/watch/wiring.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "driver/watch/live/calls.h"
#include "support/text.h"

namespace bpftrim {
namespace {

/// Each slot takes a system call to read, twice in a cycle.
constexpr std::uint32_t kMostSlotsRead = 1 << 16;

void add_slots(NamedSlots& slots, const NamedSlots& more) {
  if (slots && more) {
    slots->insert(more->begin(), more->end());
  } else {
    slots.reset();
  }
}

std::uint32_t program_in(const LiveMap& array, std::uint32_t index) {
  std::uint32_t id = 0;
  const int status = bpf_map_lookup_elem(array.fd(), &index, &id);
  if (status != -ENOENT) succeeded(status, std::string("read the map ") + array.info().name);
  return id;
}

std::string title_of(const LiveProgram& program, const std::string& place) {
  return fmt::format("the program {} (id {}) at {}", program.name.empty() ? "without a name" : program.name, program.id,
                     place);
}

}  // namespace

class WiringReader::Walk {
 public:
  Walk(WiringReader& reader, const ArrayObstacle& obstacle) : reader_(reader), obstacle_(obstacle) {}

  void add_only_program(const LiveProgram& program) {
    const Recognition& found = met_[program.id] = reader_.recognize(program);
    if (!found.known) {
      throw InputError(fmt::format("the attached program {} is not that of {}: {}", printable(program.name), found.file,
                                   found.difference));
    }
    survey_.wiring.members.push_back({program.id});
    follow(program.id);
  }

  /// Of the two lists, the one with more known programs at its end is merged.
  void add_hook(const std::string& hook, const std::vector<Attachment>& attached) {
    std::map<Attachment::List, std::vector<Wiring::Member>> ends;
    for (const Attachment& each : attached) {
      if (each.list == Attachment::List::OtherFilters) continue;
      std::vector<Wiring::Member>& end = ends[each.list];
      if (const std::optional<std::string> title = obstacle_in(hook, each)) {
        leave(std::exchange(end, {}), hook,
              fmt::format("it runs before {}, and a merged program ends the list", *title));
      } else {
        end.push_back({each.program_id, each.add_in_front != nullptr});
      }
    }
    Wiring& wiring = survey_.wiring;
    for (auto& [list, end] : ends) {
      if (end.size() > wiring.members.size()) {
        wiring.list = list;
        wiring.members.swap(end);
      }
      leave(end, hook, "only tcx programs or only tc filters are merged, whichever are more");
    }
    for (const Wiring::Member& member : wiring.members) follow(member.id);
  }

  WiringSurvey finish() && {
    reader_.recognized_ = std::move(met_);
    return std::move(survey_);
  }

 private:
  /// Whether its code may be copied. If not, the survey says why.
  bool admit(const LiveProgram& program, const std::string& place) {
    if (!met_.contains(program.id)) met_[program.id] = reader_.recognize(program);
    const Recognition& found = met_[program.id];
    std::string reason;
    if (!found.known) {
      survey_.foreign.push_back({program.id, program.name, place});
      reason = found.file.empty() ? "none of the objects holds it"
                                  : fmt::format("it is not that of {}: {}", found.file, found.difference);
    } else if (program.is_bound_to_device) {
      reason = "it is bound to its device";
    } else if (const auto extension = extensions().of(program)) {
      reason = fmt::format("{} replaces one of its functions", *extension);
    }
    if (!reason.empty()) survey_.left_alone.emplace(title_of(program, place), reason);
    return reason.empty();
  }

  /// What to call it, if it cannot be merged.
  std::optional<std::string> obstacle_in(const std::string& hook, const Attachment& attachment) {
    const std::optional<LiveProgram> program = attachment.program();
    if (!program) return attachment.label.empty() ? "a program that has just gone" : attachment.label;
    if (!admit(*program, hook)) return program->name;
    if (attachment.obstacle.empty()) return std::nullopt;
    survey_.left_alone.emplace(title_of(*program, hook), attachment.obstacle);
    return program->name;
  }

  void leave(const std::vector<Wiring::Member>& members, const std::string& hook, const std::string& reason) {
    for (const Wiring::Member& member : members) {
      if (const auto program = LiveProgram::with_id(member.id))
        survey_.left_alone.emplace(title_of(*program, hook), reason);
    }
  }

  const LiveExtensions& extensions() { return extensions_ ? *extensions_ : extensions_.emplace(); }

  void follow(std::uint32_t first) {
    for (std::vector pending{first}; !pending.empty();) {
      const std::uint32_t id = pending.back();
      pending.pop_back();
      if (!survey_.wiring.known.insert(id).second) continue;
      const KnownProgram& program = *(survey_.programs[id] = met_.at(id).known);
      for (const auto& [name, slots] : program.calls) {
        if (program.instance.maps.contains(name)) read_slots(name, program.instance.maps.at(name), slots, pending);
      }
    }
  }

  /// Adds the known programs among those that it has not read before to `targets`.
  void read_slots(const std::string& own_name, const LiveMap& map, const NamedSlots& slots,
                  std::vector<std::uint32_t>& targets) {
    const std::string& name =
        survey_.arrays.try_emplace(map.info().id, WiringSurvey::Array{own_name, map}).first->second.name;
    std::optional<std::string> reason = obstacle_(name);
    if (!slots && map.info().max_entries > kMostSlotsRead) reason = "a call can name too many of its slots";
    if (reason) {
      if (!reason->empty()) survey_.left_alone.emplace(name, *reason);
      return;
    }
    Wiring::Array& array = survey_.wiring.arrays[map.info().id];
    const auto read = [&](std::uint32_t index) {
      const std::uint32_t id = array.read && !array.read->contains(index) ? program_in(map, index) : 0;
      if (id == 0) return;
      array.programs[index] = id;
      const std::optional<LiveProgram> program = LiveProgram::with_id(id);
      if (program && admit(*program, fmt::format("{}:{}", name, index))) targets.push_back(id);
    };
    if (slots) {
      std::ranges::for_each(*slots, read);
    } else {
      std::ranges::for_each(std::views::iota(0U, map.info().max_entries), read);
    }
    add_slots(array.read, slots);
  }

  WiringReader& reader_;
  const ArrayObstacle& obstacle_;
  std::optional<LiveExtensions> extensions_;
  std::map<std::uint32_t, Recognition> met_;
  WiringSurvey survey_;
};

WiringSurvey WiringReader::read(const Placement& placement, const ArrayObstacle& obstacle) {
  const std::vector<Attachment> attached = placement.attached();
  Walk walk(*this, obstacle);
  if (const LiveProgram* original = placement.original()) {
    walk.add_only_program(*original);
  } else {
    walk.add_hook(placement.hook(), attached);
  }
  return std::move(walk).finish();
}

WiringReader::Recognition WiringReader::recognize(const LiveProgram& program) {
  if (const auto before = recognized_.find(program.id); before != recognized_.end()) return before->second;
  Recognition result;
  for (const Input& input : inputs_) {
    for (const std::size_t index : input.programs()) {
      const std::string& name = input.function(index).name;
      if (!program.may_be_named(name)) continue;
      ProgramIdentity identity = identify(input, index, program);
      result = {.file = input.path.string(), .difference = identity.difference};
      if (!identity.difference.empty()) continue;
      KnownProgram known{{&input, std::move(identity.maps)}, name, identity.type, program.is_gpl_compatible};
      const auto is_array = [](const auto& map) { return map.second.info().type == BPF_MAP_TYPE_PROG_ARRAY; };
      if (std::ranges::any_of(known.instance.maps, is_array)) known.calls = calls_of(input, index);
      return {std::make_shared<const KnownProgram>(std::move(known))};
    }
  }
  return result;
}

std::map<std::string, NamedSlots> WiringReader::calls_of(const Input& input, std::size_t program) {
  std::unique_ptr<const TailGraph>& graph = graphs_[&input];
  if (!graph) graph = std::make_unique<TailGraph>(input.object, program_arrays(input.object, {.live = LiveFusion{}}));
  std::map<std::string, NamedSlots> calls;
  for (const std::size_t function : input.reach(program)) {
    for (const TailSite& site : graph->sites(function)) {
      if (site.array != nullptr)
        add_slots(calls.try_emplace(site.array->name, site.indices).first->second, site.indices);
    }
  }
  return calls;
}

}  // namespace bpftrim
