#pragma once

#include <map>
#include <stop_token>

#include "driver/kernel_check.h"
#include "passes/calls/calls.h"

// What `optimize` does about calls under `--goal latency`.

namespace bpftrim {

/// The offsets at which an object may come to access packets directly, and still load with the rights that it needs
/// now. `check` may be null.
PacketOffsets packet_offsets_for(const Input& input, const Settings& settings, const KernelCheck* check,
                                 const Kernels& kernels);

/// The functions of one object, with what limits the removal of their calls.
class CallRemoval {
 public:
  /// `check` may be null.
  CallRemoval(const Input& input, std::vector<GroupWork*> groups, const KernelCheck* check, PacketOffsets offsets)
      : input_(input), groups_(std::move(groups)), check_(check), offsets_(offsets) {}

  /// The functions must have their gauges for `GaugeUse::Calls`.
  void run(const std::vector<FunctionHistory*>& open, VerdictCache& verdicts, std::size_t threads,
           const std::stop_token& stop) const;

 private:
  [[nodiscard]] int room_of(const GroupWork& work, std::size_t function) const;

  const Input& input_;
  std::vector<GroupWork*> groups_;
  const KernelCheck* check_;
  PacketOffsets offsets_;
};

}  // namespace bpftrim
