#pragma once

#include <string>
#include <vector>

#include "kernel/kernel.h"

// The network programs of examples/, with the contents of their maps and the packets that take each of their paths.

namespace bpftrim {

/// Compiled as `make examples` does, for an ISA level. The program is its function 0.
Object compiled_example(const std::string& name, const std::string& level = "v3");

struct Scenario {
  std::vector<Bytes> packets;
  /// Alternatives, each with all that the maps hold.
  std::vector<std::vector<MapEntry>> configurations;
};

/// For "firewall", "router" or "balancer".
Scenario scenario_for(const std::string& name);

}  // namespace bpftrim
