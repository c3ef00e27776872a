#pragma once

#include "elf/toolchain.h"
#include "workload/workload.h"

namespace bpftrim {

/// A packet of an established connection, and what its program must make of it.
struct Flow {
  std::string name;
  std::string program;
  Bytes packet;
  std::uint32_t result = 0;
  /// An IPv4 packet with the addresses and ports that it leaves with. Empty if those are not checked.
  Bytes translated;

  [[nodiscard]] bool comes_out_as(const TestOutput& output) const;
};

/// An object as its application would set it up.
struct DataPlane {
  /// The text of its bpftrim.yml.
  std::string config;
  /// Without packets.
  Workload workload;
  std::vector<Flow> flows;
};

/// One pod, which talks to another and to a service.
DataPlane cilium_data_plane(const Object& lxc);
/// For the balancer of the K2 set, and for later ones.
DataPlane katran_data_plane(const Object& balancer);

}  // namespace bpftrim
