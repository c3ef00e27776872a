
#include <fmt/format.h>
#include <linux/bpf.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "elf/file/byte_access.h"
#include "support/input_limits.h"
#include "workload/map_dump.h"

namespace bpftrim {
namespace {

std::map<std::uint32_t, std::string> names_by_id(const std::filesystem::path& path) {
  const auto list = nlohmann::json::parse(read_text_file(path, input_limit::kDumpFile), nullptr, false);
  const auto wrong = [&] {
    return InputError(fmt::format("{}: is not a list of programs, as `bpftool prog show -j` prints", path.string()));
  };
  if (!list.is_array()) throw wrong();
  std::map<std::uint32_t, std::string> names;
  for (const nlohmann::json& program : list) {
    if (!program.contains("id") || !program["id"].is_number_unsigned()) throw wrong();
    if (program.contains("name") && program["name"].is_string()) names[program["id"]] = program["name"];
  }
  return names;
}

/// The kernel keeps only the start of a long name.
std::string full_name(const std::string& name, const Object& object) {
  std::vector<std::string> fitting;
  for (const Function& function : object.functions()) {
    const bool fits = function.name == name || function.name.substr(0, BPF_OBJ_NAME_LEN - 1) == name;
    if (function.is_program && fits) fitting.push_back(function.name);
  }
  if (fitting.size() > 1)
    throw InputError(fmt::format("{} may be any of {}; name it with --slot", name, fmt::join(fitting, ", ")));
  if (fitting.empty())
    throw InputError(fmt::format("the object has no program {}; mark the slot with --replaceable", name));
  return fitting.front();
}

bool is_settled(const Fusion& fusion, const std::string& map, std::uint32_t index) {
  const auto fills = [&](const FilledSlot& slot) { return slot.map == map && slot.index == index; };
  const auto covers = [&](const ReplaceableSlots& slots) { return slots.map == map && slots.covers(index); };
  return std::ranges::any_of(fusion.slots, fills) || std::ranges::any_of(fusion.replaceable, covers);
}

}  // namespace

void add_slot_dump(Fusion& fusion, const std::string& map, const std::filesystem::path& dump,
                   const std::filesystem::path& programs, const Object& object) {
  const std::map<std::uint32_t, std::string> names = names_by_id(programs);
  // To the reader of dumps, the ids are numbers like any other.
  const MapDefinition ids{.name = map, .shape = {BPF_MAP_TYPE_HASH, 4, 4}};
  for (const MapEntry& entry : read_map_dump(dump, ids, object).entries) {
    const auto index = read_at<std::uint32_t>(entry.key, 0);
    const auto id = read_at<std::uint32_t>(entry.value, 0);
    if (is_settled(fusion, map, index)) continue;
    try {
      if (!names.contains(id))
        throw InputError(fmt::format("{} names no program with the id {}", programs.string(), id));
      fusion.slots.push_back({map, index, full_name(names.at(id), object)});
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}: slot {}: {}", dump.string(), index, error.what()));
    }
  }
}

}  // namespace bpftrim
