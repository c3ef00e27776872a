#include "kernel/adapt/map_sizes.h"

#include <linux/bpf.h>
#include <linux/perf_event.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <thread>

#include "kernel/adapt/map_catalog.h"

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
        for (const Slot& slot : map.slots) declared = std::max(declared, slot.key + 1);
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

}  // namespace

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
