#pragma once

#include <array>
#include <cstring>
#include <string>
#include <vector>

#include "kernel/kernel.h"

namespace bpftrim {

constexpr std::uint8_t kIcmp = 1, kTcp = 6, kUdp = 17;
constexpr std::uint8_t kHopOptions = 0, kRouting = 43, kFragment = 44, kDestinationOptions = 60;
constexpr std::uint8_t kSyn = 0x02, kAck = 0x10;

/// An Ethernet frame with valid lengths and a valid IP checksum. It is IPv6 if the addresses are.
struct Frame {
  std::string source = "10.0.0.1";
  std::string destination = "10.1.0.2";
  std::uint8_t protocol = kTcp;
  std::uint16_t source_port = 1000;
  std::uint16_t port = 80;
  std::uint8_t tcp_flags = kAck;
  std::uint8_t hop_limit = 9;
  std::vector<std::uint16_t> vlans;
  /// IPv4 only.
  std::uint16_t id = 0;
  std::uint8_t option_words = 0;
  /// IPv6 only: the types of its extension headers.
  std::vector<std::uint8_t> extensions;
  std::size_t payload = 8;

  [[nodiscard]] Bytes bytes() const;
};

/// Does nothing unless the frame is untagged IPv4 with its whole header.
void fix_ipv4_checksum(Bytes& frame);

/// In network order.
std::uint32_t ipv4(const std::string& text);

/// Stores an address in network order. IPv4 becomes ::ffff:a.b.c.d.
void store_ipv6(const std::string& text, void* sixteen_bytes);

template <class Value>
Bytes bytes_of(const Value& value) {
  Bytes bytes(sizeof value);
  std::memcpy(bytes.data(), &value, sizeof value);
  return bytes;
}

template <class Key, class Value>
MapEntry entry(const std::string& map, const Key& key, const Value& value) {
  return {map, bytes_of(key), bytes_of(value)};
}

}  // namespace bpftrim
