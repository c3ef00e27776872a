#pragma once

#include <deque>

#include "kernel/loader/map_set.h"
#include "kernel/loader/syscalls.h"

namespace bpftrim {

/// Stands in for the application that reads the ring buffers. Without it they fill up, and a program is then measured
/// on the path where its reservation fails.
class RingReader {
 public:
  /// For the rings that exist. Throws EnvironmentError.
  explicit RingReader(MapSet& maps) {
    for (std::size_t index = 0; index < maps.specs().size(); ++index) {
      if (maps.exists(index) && maps.specs()[index].type == BPF_MAP_TYPE_RINGBUF) rings_.emplace_back(maps.fd(index));
    }
  }

  /// It stays a word behind, as under load. A reader that has seen every record is woken by an interrupt for the next.
  void catch_up() const {
    for (const Ring& ring : rings_) {
      const unsigned long produced = *static_cast<const volatile unsigned long*>(ring.producer.start());
      if (produced > 0) *static_cast<volatile unsigned long*>(ring.consumer.start()) = produced - sizeof(std::uint64_t);
    }
  }

 private:
  struct Ring {
    explicit Ring(int fd) : consumer(fd, 0), producer(fd, 1) {}
    Mapping consumer;
    Mapping producer;
  };
  std::deque<Ring> rings_;
};

}  // namespace bpftrim
