#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <memory>
#include <tuple>

#include "elf/inner_maps.h"
#include "kernel/loader/map_set.h"
#include "kernel/loader/syscalls.h"
#include "support/error.h"

namespace bpftrim {
namespace {

enum class Storage : std::uint8_t { Array, Table, Sequence, Ring, Bloom, Opaque };

Storage storage_of(const MapSpec& map) {
  switch (map.type) {
    case BPF_MAP_TYPE_ARRAY:
    case BPF_MAP_TYPE_PERCPU_ARRAY: return Storage::Array;
    case BPF_MAP_TYPE_HASH:
    case BPF_MAP_TYPE_PERCPU_HASH:
    case BPF_MAP_TYPE_LRU_HASH:
    case BPF_MAP_TYPE_LRU_PERCPU_HASH:
    case BPF_MAP_TYPE_LPM_TRIE:
    case BPF_MAP_TYPE_DEVMAP:
    case BPF_MAP_TYPE_DEVMAP_HASH:
    case BPF_MAP_TYPE_CPUMAP: return Storage::Table;
    case BPF_MAP_TYPE_QUEUE:
    case BPF_MAP_TYPE_STACK: return Storage::Sequence;
    case BPF_MAP_TYPE_RINGBUF: return Storage::Ring;
    case BPF_MAP_TYPE_BLOOM_FILTER: return Storage::Bloom;
    default: return Storage::Opaque;
  }
}

/// How one value crosses the system call: a per-CPU map has a copy for each possible CPU, padded to 8 bytes.
struct ValueLayout {
  explicit ValueLayout(const MapSpec& map) : size(map.value_size), stride(size) {
    if (map.type == BPF_MAP_TYPE_PERCPU_ARRAY || map.type == BPF_MAP_TYPE_PERCPU_HASH ||
        map.type == BPF_MAP_TYPE_LRU_PERCPU_HASH) {
      const int cpus = libbpf_num_possible_cpus();
      if (cpus <= 0) throw EnvironmentError("cannot count the CPUs: " + error_text(-cpus));
      copies = cpus;
      stride = (size + 7) / 8 * 8;
    }
  }

  [[nodiscard]] std::size_t total() const { return copies * stride; }
  [[nodiscard]] ByteView of_cpu(ByteView all, int cpu) const { return all.subspan(cpu % copies * stride, size); }

  std::size_t size;
  std::size_t stride;
  std::size_t copies = 1;
};

std::size_t index_of(const std::vector<MapSpec>& maps, const MapEntry& entry) {
  const auto map = std::ranges::find(maps, outer_name(entry.map).value_or(entry.map), &MapSpec::name);
  if (map == maps.end()) throw InputError("there is no map " + entry.map);
  return map - maps.begin();
}

/// How the key of an entry of `map`, or of its inner maps, starts if `map` is a map of maps.
Bytes outer_key_of(const MapSpec& map, const MapEntry& entry) {
  return {entry.key.begin(), entry.key.begin() + map.key_size};
}

void check_entry(const MapSpec& outer, const MapEntry& entry) {
  const bool is_inner = entry.map != outer.name;
  if (is_inner && outer.inner.empty()) throw InputError("map " + outer.name + " holds no maps");
  const MapSpec& map = is_inner ? outer.inner.front() : outer;
  if ((storage_of(map) == Storage::Opaque && map.inner.empty()) || storage_of(map) == Storage::Ring) {
    throw InputError("map " + entry.map + " is of a kind that takes no entries from outside");
  }
  const std::size_t key_size = map.key_size + (is_inner ? outer.key_size : 0);
  if (entry.key.size() != key_size || entry.value.size() != map.value_size) {
    throw InputError("map " + entry.map + " has keys of " + std::to_string(key_size) + " bytes and values of " +
                     std::to_string(map.value_size) + ", not " + std::to_string(entry.key.size()) + " and " +
                     std::to_string(entry.value.size()));
  }
  if (map.is_section && entry.key != Bytes(map.key_size)) throw InputError("section " + map.name + " has only key 0");
}

void store(int fd, const MapSpec& map, const void* key, const void* value) {
  if (const int status = bpf_map_update_elem(fd, key, value, BPF_ANY)) {
    throw_if_exhausted(-status);
    throw InputError("map " + map.name + " does not take an entry: " +
                     (status == -E2BIG || status == -ENOSPC ? "it is beyond max_entries" : error_text(-status)));
  }
}

void store_on_every_cpu(int fd, const MapSpec& map, ByteView key, const Bytes& value) {
  const ValueLayout layout(map);
  Bytes values(layout.total());
  for (std::size_t copy = 0; copy < layout.copies; ++copy) std::ranges::copy(value, &values[copy * layout.stride]);
  store(fd, map, key.empty() ? nullptr : key.data(), values.data());
}

/// An update of a map of maps takes a grace period, and a batch takes only one.
void add_inner_maps(MapSet& maps, const std::vector<MapEntry>& entries) {
  std::map<std::size_t, std::map<Bytes, std::size_t>> sizes;
  for (const MapEntry& entry : entries) {
    const std::size_t index = index_of(maps.specs(), entry);
    if (!maps.specs()[index].inner.empty()) ++sizes[index][outer_key_of(maps.specs()[index], entry)];
  }
  for (const auto& [index, inner_maps] : sizes) {
    Bytes keys;
    std::vector<int> descriptors;
    for (const auto& [key, size] : inner_maps) {
      keys.insert(keys.end(), key.begin(), key.end());
      descriptors.push_back(maps.add_inner(index, key, size).map.get());
    }
    std::uint32_t count = descriptors.size();
    if (bpf_map_update_batch(maps.fd(index), keys.data(), descriptors.data(), &count, nullptr) == 0) continue;
    // Older kernels have no such batches.
    const MapSpec& outer = maps.specs()[index];
    for (std::size_t i = 0; i < descriptors.size(); ++i)
      store(maps.fd(index), outer, &keys[i * outer.key_size], &descriptors[i]);
  }
}

[[noreturn]] void fail_to_read(const MapSpec& map, int status) {
  throw EnvironmentError("cannot read map " + map.name + ": " + error_text(-status));
}

bool is_zero(ByteView value) {
  return std::ranges::all_of(value, [](std::uint8_t byte) { return byte == 0; });
}

void dump_table(int fd, const MapSpec& map, int cpu, std::vector<MapEntry>& dump) {
  const ValueLayout layout(map);
  Bytes key(map.key_size);
  Bytes values(layout.total());
  int status = bpf_map_get_next_key(fd, nullptr, key.data());
  for (; status == 0; status = bpf_map_get_next_key(fd, key.data(), key.data())) {
    const int found = bpf_map_lookup_elem(fd, key.data(), values.data());
    if (found == -ENOENT) continue;  // A device map lists its empty slots too.
    if (found != 0) fail_to_read(map, found);
    const ByteView value = layout.of_cpu(values, cpu);
    if (storage_of(map) == Storage::Array && is_zero(value)) continue;
    dump.push_back({map.name, key, {value.begin(), value.end()}});
  }
  if (status != -ENOENT) fail_to_read(map, status);
}

/// False if the array cannot be mapped, as when its values hold locks or timers.
bool dump_mapped_array(int fd, const MapSpec& map, std::vector<MapEntry>& dump) {
  const std::size_t stride = (std::size_t{map.value_size} + 7) / 8 * 8;
  const std::size_t size = stride * map.max_entries;
  void* address = ::mmap(nullptr, size, PROT_READ, MAP_SHARED, fd, 0);
  if (address == MAP_FAILED) return false;
  const auto unmap = [size](void* start) { ::munmap(start, size); };
  const std::unique_ptr<void, decltype(unmap)> mapping(address, unmap);
  const ByteView values(static_cast<const std::uint8_t*>(address), size);
  for (std::uint32_t index = 0; index < map.max_entries; ++index) {
    const ByteView value = values.subspan(index * stride, map.value_size);
    if (is_zero(value)) continue;
    const auto key = std::bit_cast<std::array<std::uint8_t, sizeof index>>(index);
    dump.push_back({map.name, {key.begin(), key.end()}, {value.begin(), value.end()}});
  }
  return true;
}

/// Arrays can have millions of entries, nearly all zero.
void dump_array(int fd, const MapSpec& map, int cpu, std::vector<MapEntry>& dump) {
  if ((map.flags & BPF_F_MMAPABLE) != 0 && dump_mapped_array(fd, map, dump)) return;
  const ValueLayout layout(map);
  const std::size_t batch = std::clamp<std::size_t>((1U << 20) / layout.total(), 1, map.max_entries);
  Bytes keys(batch * map.key_size);
  Bytes values(batch * layout.total());
  std::uint32_t position = 0;
  for (std::size_t done = 0; done < map.max_entries;) {
    std::uint32_t count = batch;
    const int status = bpf_map_lookup_batch(fd, done == 0 ? nullptr : &position, &position, keys.data(), values.data(),
                                            &count, nullptr);
    if (status == -kNotSupported) return dump_table(fd, map, cpu, dump);  // A per-CPU array on Linux 5.10.
    if (status != 0 && (status != -ENOENT || count == 0)) fail_to_read(map, status);
    for (std::size_t i = 0; i < count; ++i) {
      const ByteView value = layout.of_cpu(ByteView(values).subspan(i * layout.total()), cpu);
      if (is_zero(value)) continue;
      const ByteView key = ByteView(keys).subspan(i * map.key_size, map.key_size);
      dump.push_back({map.name, {key.begin(), key.end()}, {value.begin(), value.end()}});
    }
    done += count;
  }
}

void dump_sequence(int fd, const MapSpec& map, std::vector<MapEntry>& dump) {
  Bytes value(map.value_size);
  while (bpf_map_lookup_and_delete_elem(fd, nullptr, value.data()) == 0) dump.push_back({map.name, {}, value});
}

void dump_ring(int fd, const MapSpec& map, std::vector<MapEntry>& dump) {
  std::vector<Bytes> records;
  const auto collect = [](void* list, void* data, std::size_t size) {
    const ByteView record(static_cast<const std::uint8_t*>(data), size);
    static_cast<std::vector<Bytes>*>(list)->emplace_back(record.begin(), record.end());
    return 0;
  };
  const std::unique_ptr<ring_buffer, decltype(&ring_buffer__free)> ring(
      ring_buffer__new(fd, collect, &records, nullptr), ring_buffer__free);
  if (const int status = ring ? ring_buffer__consume(ring.get()) : -errno; status < 0) fail_to_read(map, status);
  for (Bytes& record : records) dump.push_back({map.name, {}, std::move(record)});
}

void dump_map(int fd, const MapSpec& map, int cpu, std::vector<MapEntry>& dump) {
  switch (storage_of(map)) {
    case Storage::Array: dump_array(fd, map, cpu, dump); break;
    case Storage::Table: dump_table(fd, map, cpu, dump); break;
    case Storage::Sequence: dump_sequence(fd, map, dump); break;
    case Storage::Ring: dump_ring(fd, map, dump); break;
    case Storage::Bloom:
    case Storage::Opaque: break;
  }
}

}  // namespace

std::vector<MapSpec> with_globals(std::vector<MapSpec> maps, const std::vector<MapEntry>& entries) {
  for (const MapEntry& entry : entries) {
    MapSpec& map = maps[index_of(maps, entry)];
    check_entry(map, entry);
    if (map.is_section) map.initial = entry.value;
  }
  return maps;
}

void fill_maps(MapSet& maps, const std::vector<MapEntry>& entries, std::span<const int> programs) {
  for (std::size_t i = 0; i < maps.specs().size(); ++i) {
    const MapSpec& map = maps.specs()[i];
    // Whether the code still refers to a section must make no difference to the dump.
    if (map.is_section && !map.initial.empty()) maps.fd(i);
    for (const MapSlot& slot : map.slots) {
      const int target = map.type == BPF_MAP_TYPE_PROG_ARRAY ? programs[slot.target] : maps.fd(slot.target);
      store(maps.fd(i), map, &slot.key, &target);
    }
  }
  add_inner_maps(maps, entries);
  for (const MapEntry& entry : entries) {
    const std::size_t index = index_of(maps.specs(), entry);
    const MapSpec& map = maps.specs()[index];
    if (entry.map != map.name) {
      const MapSet::InnerMap& inner = maps.inner_maps().at({index, outer_key_of(map, entry)});
      store_on_every_cpu(inner.map.get(), inner.spec, ByteView(entry.key).subspan(map.key_size), entry.value);
    } else if (!map.is_section && map.inner.empty()) {
      store_on_every_cpu(maps.fd(index), map, entry.key, entry.value);
    }
  }
}

std::vector<MapEntry> dump_maps(MapSet& maps, int cpu) {
  std::vector<MapEntry> dump;
  for (std::size_t i = 0; i < maps.specs().size(); ++i) {
    const MapSpec& map = maps.specs()[i];
    if (!maps.exists(i) || (map.is_section && (map.flags & BPF_F_RDONLY_PROG) != 0)) continue;
    dump_map(maps.fd(i), map, cpu, dump);
  }
  for (const auto& [place, inner] : maps.inner_maps()) {
    const std::size_t first = dump.size();
    dump_map(inner.map.get(), inner.spec, cpu, dump);
    for (MapEntry& entry : std::span(dump).subspan(first))
      entry.key.insert(entry.key.begin(), place.second.begin(), place.second.end());
  }
  std::ranges::stable_sort(dump, {}, [](const MapEntry& entry) { return std::tie(entry.map, entry.key); });
  return dump;
}

}  // namespace bpftrim
