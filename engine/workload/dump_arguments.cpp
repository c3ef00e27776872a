#include <fmt/format.h>
#include <linux/bpf.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "elf/file/byte_access.h"
#include "elf/inner_maps.h"
#include "support/error.h"
#include "workload/map_dump.h"

// Which dump is of which map.

namespace bpftrim {
namespace {

const MapDefinition& map_for_flag(const Object& object, const std::string& name) try {
  return object.map_named(name);
} catch (const InputError& error) {
  throw InputError(fmt::format("--map: {}", error.what()));
}

template <class Number>
bool read_number(std::string_view text, Number& number, int base) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  return error == std::errc() && end == text.data() + text.size();
}

/// A decimal number, or "hex" and all of the key's bytes, as bpftool takes them.
Bytes parse_outer_key(std::string text, std::size_t size) {
  std::erase(text, ' ');
  Bytes key;
  if (std::uint64_t number = 0; read_number(text, number, 10) && size <= sizeof number) {
    append_value(key, number);
    if (number <= size_mask(static_cast<int>(size))) key.resize(size);
  } else if (text.starts_with("hex") && text.size() == 3 + 2 * size) {
    for (std::uint8_t byte = 0; key.size() < size && read_number(text.substr(3 + 2 * key.size(), 2), byte, 16);)
      key.push_back(byte);
  }
  if (key.size() != size)
    throw InputError(fmt::format("its key must be a number that fits {0} bytes, or hex and {0} bytes", size));
  return key;
}

std::set<Bytes> keys_of(const MapDump& dump, const std::string& map) {
  std::set<Bytes> keys;
  for (const MapEntry& entry : dump.entries) {
    if (entry.map == map) keys.insert(entry.key);
  }
  return keys;
}

/// Adds the dump of one inner map to that of all.
void add_inner_dump(const DumpArgument& argument, const Object& object, Deadline deadline, MapDump& all) {
  const MapDefinition& outer = map_for_flag(object, argument.map);
  const std::string name = fmt::format("{}[{}]", outer.name, argument.outer_key.value());
  Bytes outer_key;
  try {
    if (!outer.holds_maps()) throw InputError(outer.name + " is no map of maps");
    if (inner_maps_of(outer).shape.key_size == 0) throw InputError("the object does not declare its inner maps");
    outer_key = parse_outer_key(argument.outer_key.value(), outer.shape.key_size);
    if (outer.shape.type == BPF_MAP_TYPE_ARRAY_OF_MAPS && outer.max_entries != 0 &&
        read_at<std::uint32_t>(outer_key, 0) >= outer.max_entries)
      throw InputError(fmt::format("lies beyond the {} elements of the array", outer.max_entries));
    if (keys_of(all, outer.name).contains(outer_key)) throw InputError("is given twice");
  } catch (const InputError& error) {
    throw InputError(fmt::format("--map {}: {}", name, error.what()));
  }
  MapDefinition inner = outer.inner.front();
  inner.name = name;
  inner.max_entries = 0;
  MapDump dump = read_map_dump(argument.file, inner, object, deadline);
  all.entries.push_back({outer.name, outer_key, Bytes(sizeof(std::uint32_t))});
  for (MapEntry& entry : dump.entries) {
    entry.key.insert(entry.key.begin(), outer_key.begin(), outer_key.end());
    all.entries.push_back({all.map, std::move(entry.key), std::move(entry.value)});
  }
  all.listed += dump.listed;
  all.differs_by_cpu |= dump.differs_by_cpu;
  if (all.cut_field.empty()) all.cut_field = dump.cut_field;
}

/// An inner map without a dump would be taken for an empty one.
void require_same_keys(const MapDump& outer, const MapDump& inner) {
  const std::set<Bytes> listed = keys_of(outer, outer.map);
  const std::set<Bytes> dumped = keys_of(inner, outer.map);
  std::vector<Bytes> odd;
  std::ranges::set_symmetric_difference(listed, dumped, std::back_inserter(odd));
  if (odd.empty()) return;
  throw InputError(fmt::format("--map {}[hex {:02x}]: {}", outer.map, fmt::join(odd.front(), " "),
                               listed.contains(odd.front())
                                   ? "is in the dump of the outer map, and needs one of its own"
                                   : "is not in the dump of the outer map"));
}

}  // namespace

DumpArgument split_dump_argument(const std::string& argument) {
  const std::size_t equals = argument.find('=');
  if (equals == std::string::npos || equals == 0 || equals + 1 == argument.size())
    throw InputError(fmt::format("--map {}: expected NAME=DUMP.json", argument));
  DumpArgument parts{argument.substr(0, equals), argument.substr(equals + 1)};
  if (const std::size_t bracket = parts.map.find('['); bracket != std::string::npos && parts.map.ends_with(']')) {
    parts.outer_key = parts.map.substr(bracket + 1, equals - bracket - 2);
    parts.map.resize(bracket);
  }
  return parts;
}

std::vector<MapDump> read_map_dumps(const std::vector<std::string>& maps, const Object& object, Deadline deadline) {
  std::vector<MapDump> dumps;
  for (const std::string& text : maps) {
    const DumpArgument argument = split_dump_argument(text);
    const std::string name = argument.outer_key ? inner_name(argument.map) : argument.map;
    const auto known = std::ranges::find(dumps, name, &MapDump::map);
    if (argument.outer_key) {
      add_inner_dump(argument, object, deadline, known == dumps.end() ? dumps.emplace_back(MapDump{name}) : *known);
    } else if (known == dumps.end()) {
      dumps.push_back(read_map_dump(argument.file, map_for_flag(object, name), object, deadline));
    } else {
      throw InputError(fmt::format("--map {}: is given twice", name));
    }
  }
  for (const MapDump& outer : dumps) {
    if (const auto inner = std::ranges::find(dumps, inner_name(outer.map), &MapDump::map); inner != dumps.end())
      require_same_keys(outer, *inner);
  }
  return dumps;
}

}  // namespace bpftrim
