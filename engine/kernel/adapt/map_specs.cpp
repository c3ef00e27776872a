#include <linux/bpf.h>
#include <linux/perf_event.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <thread>

#include "kernel/adapt/adapter.h"

namespace bpftrim {
namespace {

constexpr std::uint32_t kCgroupLocalStorageMap = 32;
/// For a map whose application sets its size.
constexpr std::uint32_t kDefaultEntries = 1024;

/// What `max_entries` means.
enum class Extent : std::uint8_t { Indices, Capacity, Cpus, RingBytes, AsDeclared };

Extent extent_of(const MapSpec& map) {
  switch (map.type) {
    case BPF_MAP_TYPE_HASH:
    case BPF_MAP_TYPE_PERCPU_HASH:
    case BPF_MAP_TYPE_LRU_HASH:
    case BPF_MAP_TYPE_LRU_PERCPU_HASH:
    case BPF_MAP_TYPE_HASH_OF_MAPS:
    case BPF_MAP_TYPE_LPM_TRIE:
    case BPF_MAP_TYPE_STACK_TRACE:
    case BPF_MAP_TYPE_SOCKHASH:
    case BPF_MAP_TYPE_DEVMAP_HASH:
    case BPF_MAP_TYPE_QUEUE:
    case BPF_MAP_TYPE_STACK:
    case BPF_MAP_TYPE_BLOOM_FILTER: return Extent::Capacity;
    case BPF_MAP_TYPE_CPUMAP: return Extent::Cpus;
    case BPF_MAP_TYPE_RINGBUF:
    case BPF_MAP_TYPE_USER_RINGBUF: return Extent::RingBytes;
    case BPF_MAP_TYPE_CGROUP_STORAGE:
    case BPF_MAP_TYPE_PERCPU_CGROUP_STORAGE:
    case BPF_MAP_TYPE_SK_STORAGE:
    case BPF_MAP_TYPE_INODE_STORAGE:
    case BPF_MAP_TYPE_TASK_STORAGE:
    case kCgroupLocalStorageMap:
    case kArenaMap: return Extent::AsDeclared;
    default: return Extent::Indices;
  }
}

/// The verifier cares for an array's length only to know that a lookup with a constant key cannot fail. Such keys are
/// mostly small, so small arrays stay as they are, and large ones keep their start.
std::uint32_t entries_to_verify(const MapSpec& map) {
  const std::uint32_t bytes = map.type == BPF_MAP_TYPE_PERCPU_ARRAY ? 64U << 10 : 1U << 20;
  return std::max(bytes / std::max(map.value_size, 8U), 64U);
}

/// More than the trial can be expected to fill.
std::uint32_t room_for(const Trial& trial) {
  return static_cast<std::uint32_t>(std::min<std::size_t>(trial.entries.size() + 64 * trial.inputs.size(), 1U << 28)) +
         16384;
}

std::uint32_t fitted_entries(const MapSpec& map, const std::optional<Trial>& trial, bool has_long_arrays) {
  std::uint32_t declared = map.max_entries;
  switch (extent_of(map)) {
    case Extent::Indices:
      if (declared == 0) {
        declared = kDefaultEntries;
        for (const MapSlot& slot : map.slots) declared = std::max(declared, slot.key + 1);
      }
      return trial ? declared : std::min(declared, entries_to_verify(map) * (has_long_arrays ? 64 : 1));
    case Extent::Capacity:
      if (!trial) return 1;
      return declared == 0 ? room_for(*trial) : std::min(declared, room_for(*trial));
    case Extent::Cpus:
      if (!trial) return 1;
      return declared == 0 ? std::max(std::thread::hardware_concurrency(), 1U) : declared;
    case Extent::RingBytes: {
      const auto page = static_cast<std::uint32_t>(::sysconf(_SC_PAGESIZE));
      return trial ? std::bit_ceil(std::clamp(declared == 0 ? 1U << 20 : declared, page, 64U << 20)) : page;
    }
    case Extent::AsDeclared: break;
  }
  return declared;
}

/// Sizes that can be only one thing, or that the verifier ignores.
void complete_shape(MapSpec& map) {
  const auto assume = [](std::uint32_t& size, std::uint32_t usual) { size = size == 0 ? usual : size; };
  constexpr std::uint32_t kWord = sizeof(std::uint32_t);
  switch (map.type) {
    case BPF_MAP_TYPE_STACK_TRACE:
      assume(map.value_size, PERF_MAX_STACK_DEPTH * sizeof(std::uint64_t));
      [[fallthrough]];
    case BPF_MAP_TYPE_ARRAY:
    case BPF_MAP_TYPE_PERCPU_ARRAY: assume(map.key_size, kWord); break;
    case BPF_MAP_TYPE_DEVMAP:
    case BPF_MAP_TYPE_CPUMAP:
    case BPF_MAP_TYPE_XSKMAP:
    case BPF_MAP_TYPE_SOCKMAP:
      assume(map.key_size, kWord);
      assume(map.value_size, kWord);
      break;
    // For cilium/ebpf, the `value` of an event buffer is the type of its records.
    case BPF_MAP_TYPE_RINGBUF:
    case BPF_MAP_TYPE_USER_RINGBUF: map.value_size = 0; break;
    case BPF_MAP_TYPE_PERF_EVENT_ARRAY:
    case BPF_MAP_TYPE_PROG_ARRAY:
    case BPF_MAP_TYPE_CGROUP_ARRAY:
    case BPF_MAP_TYPE_ARRAY_OF_MAPS: assume(map.key_size, kWord); [[fallthrough]];
    case BPF_MAP_TYPE_HASH_OF_MAPS: map.value_size = kWord; break;
    case BPF_MAP_TYPE_LPM_TRIE: map.flags |= BPF_F_NO_PREALLOC; break;
    case kArenaMap:  // Without an address it would have to be mapped before any program could use it.
      if (map.extra == 0) map.extra = std::uint64_t{1} << 44;
      break;
    default: break;
  }
  map.flags &= ~BPF_F_NUMA_NODE;
}

void fit(MapSpec& map, const std::optional<Trial>& trial, bool has_long_arrays) {
  complete_shape(map);
  map.max_entries = fitted_entries(map, trial, has_long_arrays);
  // Reading millions of entries back is quick only through a mapping. Programs cannot tell the difference.
  if (map.type == BPF_MAP_TYPE_ARRAY && map.max_entries > entries_to_verify(map)) map.flags |= BPF_F_MMAPABLE;
}

MapSpec spec_of(const MapDefinition& map) {
  MapSpec spec{.name = map.name,
               .type = map.shape.type,
               .key_size = map.shape.key_size,
               .value_size = map.shape.value_size,
               .max_entries = map.max_entries,
               .flags = map.flags,
               .extra = map.extra,
               .btf_key = map.key_type,
               .btf_value = map.value_type,
               .slots = map.slots,
               .is_section = map.is_section,
               .is_frozen = map.is_section && (map.flags & BPF_F_RDONLY_PROG) != 0};
  for (const MapDefinition& inner : map.inner) spec.inner.push_back(spec_of(inner));
  return spec;
}

}  // namespace

std::vector<MapSpec> map_specs(const Object& object) {
  std::vector<MapSpec> specs;
  std::ranges::transform(object.maps(), std::back_inserter(specs), spec_of);
  for (const MapDefinition& map : object.data_maps())
    specs.emplace_back(spec_of(map)).initial = object.image().sections[map.section].data;
  return specs;
}

std::optional<std::size_t> map_of_section(const Object& object, std::size_t section) {
  const std::vector<MapDefinition>& maps = object.maps();
  if (object.image().sections[section].name.starts_with(".addr_space.")) {
    const auto arena = std::ranges::find(maps, kArenaMap, [](const MapDefinition& map) { return map.shape.type; });
    if (arena != maps.end()) return arena - maps.begin();
  }
  const auto found = std::ranges::find(object.data_maps(), section, &MapDefinition::section);
  if (found == object.data_maps().end()) return std::nullopt;
  return maps.size() + (found - object.data_maps().begin());
}

std::vector<MapSpec> inner_map_guesses(const Object& object) {
  constexpr std::array kUsualTypes{
      BPF_MAP_TYPE_LRU_HASH,        BPF_MAP_TYPE_HASH,        BPF_MAP_TYPE_LPM_TRIE,    BPF_MAP_TYPE_ARRAY,
      BPF_MAP_TYPE_LRU_PERCPU_HASH, BPF_MAP_TYPE_PERCPU_HASH, BPF_MAP_TYPE_PERCPU_ARRAY};
  std::vector<MapSpec> guesses;
  const auto add = [&](const MapSpec& map) {
    const auto alike = [&](const MapSpec& other) {
      return other.key_size == map.key_size && other.value_size == map.value_size;
    };
    if (std::ranges::none_of(guesses, alike)) guesses.push_back(map);
  };
  for (const std::uint32_t type : kUsualTypes) {
    for (const MapDefinition& map : object.maps()) {
      if (map.shape.type == type) add(spec_of(map));
    }
  }
  add({.name = "a hash of 8-byte values", .type = BPF_MAP_TYPE_HASH, .key_size = 4, .value_size = 8});
  return guesses;
}

bool is_cut_for_loading(const MapSpec& map) {
  const bool is_array = map.type == BPF_MAP_TYPE_ARRAY || map.type == BPF_MAP_TYPE_PERCPU_ARRAY;
  return (is_array && map.max_entries > entries_to_verify(map)) || std::ranges::any_of(map.inner, is_cut_for_loading);
}

void fit_maps(std::vector<MapSpec>& maps, const std::optional<Trial>& trial, bool has_long_arrays) {
  for (MapSpec& map : maps) {
    fit(map, trial, has_long_arrays);
    for (MapSpec& inner : map.inner) fit(inner, trial, has_long_arrays);
  }
}

}  // namespace bpftrim
