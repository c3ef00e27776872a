#include "proof/splice/program_arrays.h"

#include <fmt/format.h>
#include <linux/bpf.h>

#include <algorithm>
#include <utility>

#include "proof/splice/spelling.h"

namespace bpftrim {
namespace {

/// Larger indices do not fit the immediate of a comparison. No kernel makes such an array.
constexpr std::uint32_t kLargestArray = INT32_MAX;

ProgramArray& array_for(std::vector<ProgramArray>& arrays, const std::string& name, std::uint32_t index) {
  const auto found = std::ranges::find(arrays, name, &ProgramArray::name);
  if (found == arrays.end()) {
    std::vector<std::string> names;
    std::ranges::transform(arrays, std::back_inserter(names), &ProgramArray::name);
    throw InputError(fmt::format("{} is no program array; there {}{}", name,
                                 names.empty() ? "is none" : "are: ", fmt::join(names, ", ")));
  }
  if (index >= found->size) throw InputError(fmt::format("{} has only {} slots", name, found->size));
  return *found;
}

/// Cilium's loader puts a program that is tagged "tail:MAP/INDEX" into that slot.
void add_tagged_programs(const Object& object, std::vector<ProgramArray>& arrays) {
  constexpr std::string_view kPrefix = "tail:";
  for (const BtfType& tag : object.btf().types()) {
    if (tag.kind != BtfKind::DeclTag || !tag.name.starts_with(kPrefix)) continue;
    std::string text = fmt::format("{}={}", tag.name.substr(kPrefix.size()), object.btf().type(tag.target).name);
    std::ranges::replace(text, '/', ':');
    try {
      const FilledSlot slot = parse_filled_slot(text);
      const std::size_t program = program_named(object, slot.program);
      ProgramArray& array = array_for(arrays, slot.map, slot.index);
      // Of two programs for one slot, the application chooses.
      if (std::exchange(array.programs.try_emplace(slot.index, program).first->second, program) != program)
        array.replaceable.push_back({slot.map, slot.index, slot.index});
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the tag is for a map that another object has.
    }
  }
}

/// Without their programs. One that was not read may hold anything.
std::vector<ProgramArray> live_arrays(const Object& object, const LiveFusion& live) {
  std::vector<ProgramArray> arrays;
  for (const MapDefinition& map : object.maps()) {
    if (map.shape.type != BPF_MAP_TYPE_PROG_ARRAY) continue;
    ProgramArray& array = arrays.emplace_back(ProgramArray{.name = map.name, .size = kLargestArray});
    array.has_empty_slots = live.sizes.contains(map.name);
    if (array.has_empty_slots) array.size = std::min(live.sizes.at(map.name), kLargestArray);
  }
  return arrays;
}

}  // namespace

bool ProgramArray::is_replaceable(std::uint32_t index) const {
  return index < size &&
         std::ranges::any_of(replaceable, [&](const ReplaceableSlots& slots) { return slots.covers(index); });
}

bool ProgramArray::is_open(std::uint32_t index) const {
  return is_replaceable(index) || (!has_empty_slots && index < size && !programs.contains(index));
}

bool ProgramArray::has_open_slot() const {
  return !replaceable.empty() || (!has_empty_slots && programs.size() < size);
}

void ProgramArray::extend_to(std::uint32_t index) { size = std::max(size, std::min(index, kLargestArray - 1) + 1); }

std::size_t program_named(const Object& object, const std::string& name) {
  std::vector<std::string> names;
  std::vector<std::size_t> by_section;
  for (std::size_t index = 0; index < object.functions().size(); ++index) {
    const Function& function = object.functions()[index];
    if (!function.is_program) continue;
    if (function.name == name) return index;
    if (function.section == name) by_section.push_back(index);
    names.push_back(function.name);
  }
  if (by_section.size() == 1) return by_section.front();
  throw InputError(fmt::format("no program is named {}; there {}{}", name,
                               names.empty() ? "is none" : "are: ", fmt::join(names, ", ")));
}

std::vector<ProgramArray> declared_arrays(const Object& object) {
  std::vector<ProgramArray> arrays;
  for (const MapDefinition& map : object.maps()) {
    if (map.shape.type != BPF_MAP_TYPE_PROG_ARRAY) continue;
    // Without a declared size, the application sets one.
    const std::uint32_t size = map.max_entries == 0 ? kLargestArray : std::min(map.max_entries, kLargestArray);
    ProgramArray& array = arrays.emplace_back(ProgramArray{.name = map.name, .size = size});
    for (const MapSlot& slot : map.slots) {
      if (slot.key >= size)
        throw InputError(fmt::format("{} has {} slots, and an initializer for slot {}", map.name, size, slot.key));
      array.programs[slot.key] = slot.target;
    }
  }
  add_tagged_programs(object, arrays);
  return arrays;
}

std::vector<ProgramArray> program_arrays(const Object& object, const Fusion& fusion) {
  std::vector<ProgramArray> arrays = fusion.live ? live_arrays(object, *fusion.live) : declared_arrays(object);
  std::map<std::pair<std::string, std::uint32_t>, std::size_t> given;
  for (const FilledSlot& slot : fusion.slots) {
    with_subject(fmt::format("slot {}:{}", slot.map, slot.index), [&] {
      ProgramArray& array = array_for(arrays, slot.map, slot.index);
      const std::size_t program = array.programs[slot.index] = program_named(object, slot.program);
      std::erase(array.replaceable, ReplaceableSlots{slot.map, slot.index, slot.index});
      const std::size_t first = given.try_emplace({slot.map, slot.index}, program).first->second;
      if (first != program)
        throw InputError(fmt::format("is given both {} and {}", object.functions()[first].name, slot.program));
    });
  }
  for (const ReplaceableSlots& slots : fusion.replaceable) {
    with_subject("replaceable " + spelled(slots),
                 [&] { array_for(arrays, slots.map, slots.first).replaceable.push_back(slots); });
  }
  if (fusion.live) return arrays;
  for (ProgramArray& array : arrays) {
    if (array.programs.empty()) array.replaceable = {{array.name}};
    array.has_empty_slots = fusion.assumes_empty_slots || fusion.counts_empty_slots;
    // An application that fills slots itself may also make the array larger.
    for (const ReplaceableSlots& slots : array.replaceable) array.extend_to(slots.last);
    if (fusion.resizable_maps.contains(array.name)) array.extend_to(UINT32_MAX);
  }
  return arrays;
}

}  // namespace bpftrim
