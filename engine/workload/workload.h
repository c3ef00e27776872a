#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "kernel/kernel.h"
#include "proof/splice/fusion.h"
#include "support/files.h"

namespace bpftrim {

/// An Ethernet header.
constexpr std::size_t kShortestPacket = 14;
/// What a page holds besides XDP's headroom and the kernel's own record. Every kernel test-runs this much.
constexpr std::size_t kLongestPacket = 3520;

struct Capture {
  /// Never empty.
  std::vector<Bytes> packets;
  /// What was left out or filled in, a line each.
  std::vector<std::string> notes;
};

/// The Ethernet frames of a pcap or pcapng file. Those too short or long for a test run are left out, and those that
/// the snapshot length cut are filled up with zeros. Of more than `limit`, an evenly spaced choice is kept.
/// Throws InputError, in one line that starts with the file's name.
Capture read_capture(const std::filesystem::path& path, std::size_t limit);

/// What programs are run on to be timed or counted.
struct Workload {
  /// Packets that run once, before all others, such as those that open the connections.
  struct WarmUp {
    /// Empty for the program that is measured.
    std::string program;
    std::vector<TestInput> packets;
  };

  /// Never empty.
  std::vector<TestInput> packets;
  std::vector<MapEntry> entries;
  /// What the user should know of it, a line each: that the packet is the built-in one, or what was left out.
  std::vector<std::string> notes;
  /// Whether the packets are the user's.
  bool is_captured = false;
  /// Beyond those that the object declares.
  std::vector<FilledSlot> slots;
  std::vector<WarmUp> warm_ups;
  /// For tracing programs.
  std::vector<TraceArgument> arguments;
  /// Empty unless a configuration declares it.
  std::string name;
};

/// A 64-byte frame with a UDP datagram from 192.0.2.1:40000 to 198.51.100.1:9.
Bytes plain_udp_packet();

/// The entries of the dumps that `maps` name, each as NAME=DUMP.json. NAME is a map of `object`, or a section of its
/// globals such as ".bss". Throws InputError and DeadlinePassed.
std::vector<MapEntry> read_map_entries(const std::vector<std::string>& maps, const Object& object,
                                       Deadline deadline = {});

/// Every sample of a timing runs all packets, and many short samples say more than a few long ones.
constexpr std::size_t kMostTimedPackets = 1000;
constexpr std::size_t kMostWarmUpPackets = 8192;

/// With an empty path for `packets`, it has the plain UDP packet. Throws InputError.
Workload read_workload(const std::filesystem::path& packets, const std::vector<std::string>& maps, const Object& object,
                       std::size_t most_packets = kMostTimedPackets);

}  // namespace bpftrim
