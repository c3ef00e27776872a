#pragma once

#include <linux/bpf.h>

#include <cstddef>
#include <span>
#include <vector>

#include "kernel/loader/job.h"
#include "support/descriptor.h"

namespace bpftrim {

/// The maps of a job. Each is created when first asked for, so one that the kernel lacks fails only its own users.
class MapSet {
 public:
  explicit MapSet(std::vector<MapSpec> specs) : specs_(std::move(specs)), maps_(specs_.size()) {}

  [[nodiscard]] const std::vector<MapSpec>& specs() const { return specs_; }
  [[nodiscard]] bool exists(std::size_t index) const { return static_cast<bool>(maps_.at(index)); }

  /// The object's BTF in the kernel, for maps created from now on. Locks, timers and kptrs in values need it.
  void use_btf(int fd);

  /// The descriptor of a map. Throws Refusal if the kernel does not create it.
  int fd(std::size_t index);

  /// The instructions with descriptors in place of map indices.
  std::vector<bpf_insn> bind(std::span<const bpf_insn> insns);

  /// Drops the maps that remember their first user and refuse programs unlike it.
  void forget_owners();

 private:
  [[nodiscard]] Descriptor create(const MapSpec& spec) const;

  std::vector<MapSpec> specs_;
  std::vector<Descriptor> maps_;
  Descriptor btf_;
};

}  // namespace bpftrim
