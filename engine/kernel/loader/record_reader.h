#pragma once

#include <bpf/bpf.h>

#include <deque>

#include "kernel/loader/map_set.h"
#include "kernel/loader/syscalls.h"

namespace bpftrim {

/// Stands in for the application that reads the ring buffers, queues and stacks. Without it they fill up, and a program
/// is then measured on the path where it finds no room.
class RecordReader {
 public:
  /// For the maps that exist. Queues and stacks are left alone if programs take from them. Throws EnvironmentError.
  RecordReader(MapSet& maps, bool do_programs_take) {
    for (std::size_t index = 0; index < maps.specs().size(); ++index) {
      const MapSpec& map = maps.specs()[index];
      if (!maps.exists(index)) continue;
      if (map.type == BPF_MAP_TYPE_RINGBUF) rings_.emplace_back(maps.fd(index));
      if (!do_programs_take && (map.type == BPF_MAP_TYPE_QUEUE || map.type == BPF_MAP_TYPE_STACK))
        queues_.emplace_back(maps.fd(index), map.value_size);
    }
  }

  /// In a ring it stays a word behind, as under load. A reader that has seen every record is woken by an interrupt for
  /// the next.
  void catch_up() const {
    for (const Ring& ring : rings_) {
      const unsigned long produced = *static_cast<const volatile unsigned long*>(ring.producer.start());
      if (produced > 0) *static_cast<volatile unsigned long*>(ring.consumer.start()) = produced - sizeof(std::uint64_t);
    }
    for (const auto& [fd, size] : queues_) {
      Bytes value(size);
      while (bpf_map_lookup_and_delete_elem(fd, nullptr, value.data()) == 0) {
      }
    }
  }

 private:
  struct Ring {
    explicit Ring(int fd) : consumer(fd, 0), producer(fd, 1) {}
    Mapping consumer;
    Mapping producer;
  };
  std::deque<Ring> rings_;
  /// Each with the size of its values.
  std::vector<std::pair<int, std::size_t>> queues_;
};

}  // namespace bpftrim
