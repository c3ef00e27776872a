#include "kernel/adapt/adapter.h"

#include <fmt/core.h>
#include <linux/bpf.h>

#include <algorithm>
#include <utility>

#include "bpf/encoding.h"
#include "elf/file/license.h"
#include "elf/file/slot.h"
#include "support/error.h"

namespace bpftrim {

Adapter::Adapter(const Object& object, const LoadSetup& setup)
    : object_(object), setup_(setup), maps_(map_specs(object)) {
  setup_.globals = whole_variables(object_, setup.globals);
  if (!setup_.globals.empty()) globals_ = list_globals(object_);
  std::erase_if(globals_, [&](const Global& global) { return !setup_.globals.contains(global.name); });
  for (MapSpec& map : maps_) set_globals(map, map.initial);
  if (setup.unknown_rodata) unfreeze_settings();
}

void Adapter::unfreeze_settings() {
  unknown_ = list_settings(object_);
  std::erase_if(unknown_, [&](const Global& global) { return setup_.globals.contains(global.name); });
  for (const Global& global : unknown_) {
    if (!frozen_copies_.emplace(global.section, maps_.size()).second) continue;
    const std::size_t index = map_of_section(object_, global.section).value();
    MapSpec copy = maps_[index];
    copy.name += ".known";
    maps_.push_back(std::move(copy));
    maps_[index].is_frozen = false;
  }
}

void Adapter::keep_constants(Unit& unit) const {
  for (const auto& [section, copy] : frozen_copies_) {
    const std::size_t map = map_of_section(object_, section).value();
    for (std::uint64_t at = 0; at < unit.code.size(); at += slot_at(unit.code, at).size()) {
      RawSlot slot = slot_at(unit.code, at);
      if (!slot.is_load_imm() || slot.source() != BPF_PSEUDO_MAP_IDX_VALUE || std::cmp_not_equal(slot.imm, map))
        continue;
      const auto offset = static_cast<std::uint32_t>(slot_at(unit.code, at + kSlotSize).imm);
      if (std::ranges::any_of(unknown_, [&](const Global& global) { return lies_in(global, section, offset); }))
        continue;
      slot.imm = static_cast<std::int32_t>(copy);
      write_at(unit.code, at, slot);
      unit.maps.insert(copy);
    }
  }
}

void Adapter::set_globals(const MapSpec& map, Bytes& content) const {
  if (!map.is_section) return;
  for (const Global& global : globals_) {
    if (&maps_[map_of_section(object_, global.section).value()] != &map) continue;
    content.resize(map.value_size);
    std::ranges::copy(encode(global, setup_.globals.at(global.name)), &content[global.offset]);
  }
}

std::optional<std::string> Adapter::obstacle(std::size_t program) {
  if (std::string reason = describe_program(object_, program, setup_.types).obstacle; !reason.empty()) return reason;
  try {
    Reach reach;
    extend(reach, program);
    return std::nullopt;
  } catch (const Refusal& refusal) {
    return refusal.what();
  }
}

std::vector<std::string> Adapter::guesses(std::size_t program) {
  Reach reach;
  extend(reach, program);
  std::vector<std::string> names;
  if (std::ranges::any_of(reach.maps, [&](std::size_t map) { return lacks_inner_map(map); })) {
    for (const MapSpec& map : inner_map_guesses(object_)) names.push_back(map.name);
  }
  return names;
}

bool Adapter::lengthen_arrays() {
  has_long_arrays_ = true;
  return std::ranges::any_of(maps_, is_cut_for_loading);
}

Job Adapter::load_job(const std::vector<std::size_t>& programs, std::size_t guess) {
  return make_job(programs, maps_with(guess), std::nullopt);
}

std::map<std::uint32_t, std::size_t> Adapter::function_starts(std::size_t program, const Walk& walk) const {
  // The linker appends each function after the first that refers to it, and an exception callback, to which no
  // instruction refers, where the others end.
  std::map<std::uint32_t, std::size_t> starts{{0, program}};
  for (std::uint32_t start = 0;;) {
    const std::vector<std::size_t>& callees = object_.function(program).callees;
    const auto unplaced = std::ranges::find_if(callees, [&](std::size_t callee) {
      return std::ranges::none_of(starts, [&](const auto& placed) { return placed.second == callee; });
    });
    if (!starts.contains(start) && unplaced == callees.end()) return starts;
    const std::size_t function = starts.contains(start) ? starts[start] : starts[start] = *unplaced;
    for (const Unit::Link& link : units_.at(function).functions) {
      const auto call = std::ranges::find(walk.calls, start + link.offset / kSlotSize, &Walk::Call::slot);
      if (call != walk.calls.end()) starts.emplace(call->target, link.target);
    }
    start += static_cast<std::uint32_t>(std::max(object_.function(function).slots, 1));
  }
}

void Adapter::place(std::size_t program, const Walk& walk, LoadResult& verdict) const {
  if (verdict.path.empty() && verdict.work.empty() && walk.slots.empty()) return;
  const std::map<std::uint32_t, std::size_t> starts = function_starts(program, walk);
  for (const auto& [start, function] : starts) {
    const auto slots = static_cast<std::uint32_t>(object_.function(function).slots);
    for (std::uint32_t slot = 0; slot < slots && start + slot < walk.slots.size(); ++slot) {
      if (walk.slots[start + slot] == 0) continue;
      if (slot == 0 || walk.slots[start + slot - 1] == 0) verdict.walked.push_back({function, slot});
      verdict.walked.back().end = slot + 1;
    }
  }
  const auto move = [&](CodePlace& place) {
    const auto& [start, function] = *std::prev(starts.upper_bound(place.slot));
    place = {.function = function, .slot = place.slot - start};
  };
  for (PathStep& step : verdict.path) move(step.place);
  for (PathStep& step : verdict.path_start) move(step.place);
  for (InstructionWork& work : verdict.work) move(work.place);
  std::ranges::sort(verdict.work, {}, &InstructionWork::place);
}

bool Adapter::lacks_inner_map(std::size_t map) const {
  return map < object_.maps().size() && object_.maps()[map].holds_maps() && maps_[map].inner.empty();
}

std::vector<MapSpec> Adapter::maps_with(std::size_t guess) const {
  std::vector<MapSpec> maps = maps_;
  for (std::size_t map = 0; map < maps.size(); ++map) {
    if (lacks_inner_map(map)) maps[map].inner = {inner_map_guesses(object_).at(guess)};
  }
  return maps;
}

void Adapter::extend(Reach& reach, std::size_t function) {
  for (std::vector pending{function}; !pending.empty();) {
    const std::size_t current = pending.back();
    pending.pop_back();
    if (!units_.contains(current))
      keep_constants(units_[current] = with_stubs(make_unit(object_, current), object_, current, setup_));
    const Unit& unit = units_.at(current);
    reach.maps.insert(unit.maps.begin(), unit.maps.end());
    reach.has_stub |= !unit.undefined_calls.empty();
    std::vector<std::size_t> callees = object_.function(current).callees;  // These include an exception callback.
    for (const Unit::Link& link : unit.functions) callees.push_back(link.target);
    for (const std::size_t callee : callees) {
      if (reach.subprograms.insert(callee).second) pending.push_back(callee);
    }
  }
}

void Adapter::add_extended(Job& job, std::size_t program) const {
  const ExtensionTarget* chosen = setup_.target_for(object_.function(program));
  if (chosen == nullptr) return;
  ProgramSpec& spec = job.programs.back();
  if (chosen->object.empty()) {
    spec.extended_types = types_named(chosen->program);
    return;
  }
  if (!chosen->function.empty() || spec.target.empty())
    spec.target = chosen->function.empty() ? chosen->program : chosen->function;
  const auto [object, index] = read_extended(*chosen);
  Adapter adapter(object, {.globals = setup_.globals, .types = setup_.types, .stubs = setup_.stubs});
  if (const auto reason = adapter.obstacle(index))
    throw InputError(fmt::format("{}, which it extends, does not load: {}", chosen->program, *reason));
  job.extended.resize(job.programs.size());
  job.extended.back() = adapter.load_job({index}, 0);
  std::ranges::copy(job.extended.back().needs, std::back_inserter(job.needs));
}

Job Adapter::make_job(const std::vector<std::size_t>& programs, std::vector<MapSpec> maps, std::optional<Trial> trial) {
  Job job{.license = license_of(object_.image()),
          .maps = std::move(maps),
          .trial = std::move(trial),
          .without_perfmon = setup_.without_perfmon};
  Reach reach;
  for (const std::size_t program : programs) {
    const ProgramSpec& spec = job.programs.emplace_back(describe_program(object_, program, setup_.types));
    if (spec.is_extension()) {
      add_extended(job, program);
    } else if (const std::size_t colon = spec.target.find(':'); colon != std::string::npos) {
      job.needs.push_back({KernelNeed::Kind::Module, spec.target.substr(0, colon)});
    } else if (!spec.target.empty()) {
      job.needs.push_back(target_of(spec, spec.types.front()));
    }
    extend(reach, program);
  }
  add_code(job, object_, units_, programs, reach.subprograms);
  fit_maps(job.maps, job.trial, has_long_arrays_);
  return job;
}

}  // namespace bpftrim
