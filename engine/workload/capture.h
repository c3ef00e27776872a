#pragma once

#include <filesystem>
#include <string>
#include <vector>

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

}  // namespace bpftrim
