#pragma once

#include "kernel/kernel.h"

namespace bpftrim {

/// Packets and map contents that take a program down its main path, and how to tell that they do.
struct MainPath {
  std::string name;
  std::vector<Bytes> packets;
  std::vector<MapEntry> entries;
  /// What the program returns for every packet.
  std::uint32_t result = 0;
  /// Where other paths return the same, a map that is empty at first and that only the main path writes to.
  std::string witness;
  /// It needs the kernel to have a route to 10.1.0.0/16.
  bool needs_route = false;
};

/// By the names of k2.tsv. The rest of that set are tracepoints.
std::vector<MainPath> k2_main_paths();
/// By the names of the sources in examples/.
std::vector<MainPath> example_main_paths();

}  // namespace bpftrim
