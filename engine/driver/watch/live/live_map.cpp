#include "driver/watch/live/live_map.h"

#include <algorithm>
#include <fstream>

#include "driver/watch/live/calls.h"
#include "elf/file/byte_access.h"
#include "include/bpftrim/guard.h"

namespace bpftrim {
namespace {

constexpr std::size_t kBatchBytes = 1 << 18;

}  // namespace

LiveMap::LiveMap(Descriptor map) : fd_(std::make_shared<Descriptor>(std::move(map))) {
  succeeded(bpftrim_map_info(fd(), &info_), "ask about a map");
}

bool LiveMap::is_frozen() const {
  std::ifstream facts("/proc/self/fdinfo/" + std::to_string(fd()));
  for (std::string line; std::getline(facts, line);) {
    if (line == "frozen:\t1") return true;
  }
  return false;
}

std::size_t LiveMap::stride() const {
  return bpftrim_is_per_cpu(info_.type) != 0 ? (info_.value_size + 7) / 8 * 8 : info_.value_size;
}

std::size_t LiveMap::value_bytes() const {
  return stride() * (bpftrim_is_per_cpu(info_.type) != 0 ? succeeded(libbpf_num_possible_cpus(), "count CPUs") : 1);
}

bool LiveMap::read_batches(std::map<Bytes, Bytes>& entries) const {
  const std::size_t key_size = info_.key_size;
  const std::size_t value_size = value_bytes();
  // A hash map's place is the number of a bucket, and any other's a key.
  Bytes place(std::max<std::size_t>(key_size, 8));
  Bytes next_place = place;
  auto room = static_cast<std::uint32_t>(kBatchBytes / (key_size + value_size) + 1);
  Bytes keys;
  Bytes values;
  for (bool is_first = true;;) {
    keys.resize(room * key_size);
    values.resize(room * value_size);
    std::uint32_t count = room;
    const int status = bpf_map_lookup_batch(fd(), is_first ? nullptr : place.data(), next_place.data(), keys.data(),
                                            values.data(), &count, nullptr);
    if (status == -ENOSPC) {  // A bucket comes whole or not at all.
      room *= 2;
      continue;
    }
    if (status != 0 && status != -ENOENT) return false;
    for (std::size_t i = 0; i < count; ++i) {
      const std::uint8_t* key = &keys[i * key_size];
      const std::uint8_t* value = &values[i * value_size];
      entries.insert_or_assign(Bytes(key, key + key_size), Bytes(value, value + value_size));
    }
    if (status == -ENOENT) return true;
    place = next_place;
    is_first = false;
  }
}

void LiveMap::read_singly(std::map<Bytes, Bytes>& entries) const {
  Bytes key(info_.key_size);
  Bytes value(value_bytes());
  // A deletion makes the walk start over. What is missed then, arming finds.
  for (std::uint64_t step = 0; step <= std::uint64_t{2} * info_.max_entries; ++step) {
    int status = bpf_map_get_next_key(fd(), step == 0 ? nullptr : key.data(), key.data());
    if (status == -ENOENT) return;
    if (status == 0) status = bpf_map_lookup_elem(fd(), key.data(), value.data());
    if (status == -ENOENT) continue;
    succeeded(status, std::string("read the map ") + info_.name);
    entries.insert_or_assign(key, value);
  }
}

std::map<Bytes, Bytes> LiveMap::read() const {
  std::map<Bytes, Bytes> entries;
  if (read_batches(entries)) return entries;
  entries.clear();
  read_singly(entries);
  return entries;
}

void LiveMap::read_into(Snapshot& snapshot, const std::set<Bytes>* keys, const Bytes& outer_key) const {
  const auto add = [&](Bytes key, Bytes value) {
    for (std::size_t at = stride(); at < value.size(); at += stride())
      snapshot.differs_by_cpu |= std::memcmp(value.data(), &value[at], info_.value_size) != 0;
    value.resize(info_.value_size);
    snapshot.entries.emplace_hint(snapshot.entries.end(), std::move(key), std::move(value));
  };
  if (keys == nullptr) {
    for (auto& [own_key, value] : read()) {
      Bytes key = outer_key;
      key.insert(key.end(), own_key.begin(), own_key.end());
      add(std::move(key), std::move(value));
    }
    return;
  }
  for (auto key = keys->lower_bound(outer_key); key != keys->end(); ++key) {
    if (key->size() != outer_key.size() + info_.key_size ||
        !std::equal(outer_key.begin(), outer_key.end(), key->begin()))
      break;
    Bytes value(value_bytes());
    const int status = bpf_map_lookup_elem(fd(), key->data() + outer_key.size(), value.data());
    if (status == -ENOENT) continue;
    succeeded(status, std::string("read the map ") + info_.name);
    add(*key, std::move(value));
  }
}

std::map<Bytes, LiveMap> LiveMap::inner_maps() const {
  std::map<Bytes, LiveMap> maps;
  for (const auto& [key, id] : read()) {
    const int inner = bpf_map_get_fd_by_id(read_at<std::uint32_t>(id, 0));
    if (inner != -ENOENT)
      maps.emplace(key, Descriptor(succeeded(inner, std::string("open an inner map of ") + info_.name)));
  }
  return maps;
}

std::shared_ptr<std::uint8_t> LiveMap::share() const {
  void* memory = nullptr;
  std::uint32_t size = 0;
  succeeded(bpftrim_map_into_memory(fd(), &memory, &size), std::string("map ") + info_.name + " into memory");
  return {static_cast<std::uint8_t*>(memory), [size](std::uint8_t* start) { ::munmap(start, size); }};
}

}  // namespace bpftrim
