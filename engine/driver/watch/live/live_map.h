#pragma once

#include <linux/bpf.h>

#include <memory>

#include "proof/specialize/specialization.h"
#include "support/descriptor.h"

namespace bpftrim {

/// A map in the running kernel. Copies share one descriptor. Failures throw EnvironmentError.
class LiveMap {
 public:
  explicit LiveMap(Descriptor map);

  [[nodiscard]] int fd() const { return fd_->get(); }
  [[nodiscard]] const bpf_map_info& info() const { return info_; }
  /// By BPF_MAP_FREEZE.
  [[nodiscard]] bool is_frozen() const;

  /// Values by key, read in batches where the map's type has them. A per-CPU value is that of each CPU in turn, with
  /// `stride` bytes for each. This refreshes no LRU entry.
  [[nodiscard]] std::map<Bytes, Bytes> read() const;
  [[nodiscard]] std::size_t stride() const;
  /// Adds its entries to a snapshot, or only those of `keys`. There each key starts with `outer_key`.
  void read_into(Snapshot& snapshot, const std::set<Bytes>* keys = nullptr, const Bytes& outer_key = {}) const;
  /// Of a map of maps, by their keys.
  [[nodiscard]] std::map<Bytes, LiveMap> inner_maps() const;

  /// The one element of an array, mapped into memory for as long as the result lives.
  [[nodiscard]] std::shared_ptr<std::uint8_t> share() const;

 private:
  [[nodiscard]] std::size_t value_bytes() const;
  /// False if the kernel does not read this map so.
  bool read_batches(std::map<Bytes, Bytes>& entries) const;
  void read_singly(std::map<Bytes, Bytes>& entries) const;

  std::shared_ptr<const Descriptor> fd_;
  bpf_map_info info_{};
};

/// By the names that an object has for them. Globals go by their section.
using LiveMaps = std::map<std::string, LiveMap>;

}  // namespace bpftrim
