#pragma once

#include "elf/toolchain.h"
#include "workload/deployments.h"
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

/// 10 services of 100 back ends with their whole rings, and every flow in the connection table of every CPU. The
/// balancer must declare those tables.
Deployment deployed_katran(const Object& balancer);
/// Flows that its tables lack, of a SYN and an ACK each.
std::vector<Bytes> katran_new_flows(const Deployment& katran, std::size_t packets, std::uint32_t seed);
/// A skewed trace in which such flows take the place of the cold ones.
std::vector<Bytes> katran_churn(const Deployment& katran, std::size_t packets, std::uint32_t seed);

}  // namespace bpftrim
