#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "elf/object.h"
#include "kernel/kernel.h"
#include "proof/splice/fusion.h"
#include "support/deadline.h"

namespace bpftrim {

/// The parts of NAME=DUMP.json, or of NAME[KEY]=DUMP.json for an inner map of a map of maps.
struct DumpArgument {
  std::string map;
  std::string file;
  std::optional<std::string> outer_key;
};
/// Throws InputError unless both are there.
DumpArgument split_dump_argument(const std::string& argument);

struct MapDump {
  std::string map;
  bool is_section = false;
  bool is_array = false;
  /// Inner maps have one dump, as elf/inner_maps.h says. For test runs it also has their entries in the outer map.
  std::vector<MapEntry> entries;
  /// With the zero elements of an array.
  std::size_t listed = 0;
  /// Whether some entry of a per-CPU map does not have one value on all CPUs.
  bool differs_by_cpu = false;
  /// An array of char that is given only up to its first zero, if there is one.
  std::string cut_field;
};

/// The entries in the output of `bpftool map dump -j`, or in what bpftool prints without `-j` for a map with BTF. Of
/// per-CPU values, the first that is not zero stands for all. The zero elements of an array are left out.
/// Throws InputError, in one line that starts with the file's name.
MapDump read_map_dump(const std::filesystem::path& path, const MapDefinition& map, const Object& object,
                      Deadline deadline = {});

/// The dumps that `maps` name, each as a `DumpArgument`. NAME is a map of `object`, or a section of its globals such as
/// ".bss". Throws InputError and DeadlinePassed.
std::vector<MapDump> read_map_dumps(const std::vector<std::string>& maps, const Object& object, Deadline deadline = {});

/// Adds to a fusion the slots in `bpftool map dump -j` of one of the object's program arrays, apart from those that it
/// already fills or calls replaceable. A dump has only the programs' ids, so `programs` is what `bpftool prog show -j`
/// printed at the same time. Throws InputError.
void add_slot_dump(Fusion& fusion, const std::string& map, const std::filesystem::path& dump,
                   const std::filesystem::path& programs, const Object& object);

}  // namespace bpftrim
