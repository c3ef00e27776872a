#pragma once

#include <string>
#include <vector>

#include "kernel/kernel.h"

// The network programs of examples/ with tables of a real size, and traffic for them. All of it is seeded.

namespace bpftrim {

constexpr std::size_t kDeployedFlows = 1000;

struct Deployment {
  /// For `compiled_example`.
  std::string example;
  /// The maps that a user would dump: all but the counters. Some are empty.
  std::vector<std::string> tables;
  std::vector<MapEntry> entries;
  /// A packet of each of `kDeployedFlows` flows, in no order.
  std::vector<Bytes> flows;
};

/// 1,000 IPv4 prefixes of mixed lengths, some inside others, over 32 next hops. Every flow is forwarded.
Deployment deployed_router();
/// 1,000 rules: 60% with both addresses, 30% with a destination and 10% with a port alone. A tenth of the flows match
/// none. The blocklist is empty.
Deployment deployed_firewall();
/// 10 services of 100 back ends each, and a connection for every flow.
Deployment deployed_balancer();
/// Every flow is outbound, and in both tables.
Deployment deployed_nat();

/// The first 5% of the flows carry 95% of the packets.
std::vector<Bytes> skewed_trace(const Deployment& deployment, std::size_t packets, std::uint32_t seed);
std::vector<Bytes> uniform_trace(const Deployment& deployment, std::size_t packets, std::uint32_t seed);
/// For the NAT: outbound flows of two packets each, which neither its tables nor the trace of another seed below 128
/// have. With over twice as many packets as NAT_MAX_FLOWS, they are new again when the trace is replayed.
std::vector<Bytes> trace_of_new_flows(std::size_t packets, std::uint32_t seed);

}  // namespace bpftrim
