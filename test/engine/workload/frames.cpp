#include "workload/frames.h"

#include <arpa/inet.h>

#include <stdexcept>

namespace bpftrim {
namespace {

void append(Bytes& to, const Bytes& more) { to.insert(to.end(), more.begin(), more.end()); }
void append_words(Bytes& to, std::initializer_list<std::size_t> words) {
  for (const std::size_t word : words) append(to, bytes_of(htons(static_cast<std::uint16_t>(word))));
}

bool is_ipv6(const std::string& address) { return address.find(':') != std::string::npos; }

Bytes transport(const Frame& frame) {
  Bytes bytes;
  append_words(bytes, {frame.source_port, frame.port});
  if (frame.protocol == kTcp) {
    append_words(bytes, {0x1234, 0x5678, 0x0bad, 0xcafe, 0x5000U | frame.tcp_flags, 0x2000, 0, 0});
  } else {
    append_words(bytes, {8 + frame.payload, 0});
  }
  for (std::size_t i = 0; i < frame.payload; ++i) bytes.push_back(static_cast<std::uint8_t>(0xa0 + i));
  return bytes;
}

void append_ipv4(Bytes& bytes, const Frame& frame, const Bytes& content) {
  const std::size_t words = 5 + frame.option_words;
  append_words(bytes, {0x0800, 0x4028 | words << 8, 4 * words + content.size(), frame.id, 0});
  append(bytes, {frame.hop_limit, frame.protocol, 0, 0});
  append(bytes, bytes_of(ipv4(frame.source)));
  append(bytes, bytes_of(ipv4(frame.destination)));
  bytes.insert(bytes.end(), 4 * (words - 5), 1);
  append(bytes, content);
}

void append_ipv6(Bytes& bytes, const Frame& frame, const Bytes& content) {
  std::vector<std::uint8_t> chain = frame.extensions;
  chain.push_back(frame.protocol);
  Bytes rest;
  for (std::size_t i = 1; i < chain.size(); ++i) {
    const std::uint8_t extra = chain[i - 1] == kDestinationOptions ? 1 : 0;
    append(rest, {chain[i], extra});
    rest.resize(rest.size() + 6 + std::size_t{8} * extra);
  }
  append(rest, content);
  append_words(bytes, {0x86dd, 0x6280, 0x1234, rest.size()});
  append(bytes, {chain.front(), frame.hop_limit});
  for (const std::string& address : {frame.source, frame.destination}) {
    bytes.resize(bytes.size() + 16);
    store_ipv6(address, &bytes[bytes.size() - 16]);
  }
  append(bytes, rest);
}

void fix_checksum_at(Bytes& frame, std::size_t ip) {
  if (frame.size() < ip + 20 || frame[ip - 2] != 8 || frame[ip - 1] != 0) return;
  const std::size_t end = ip + std::size_t{4} * (frame[ip] & 15);
  if (end > frame.size()) return;
  frame[ip + 10] = frame[ip + 11] = 0;
  std::uint32_t sum = 0;
  for (std::size_t at = ip; at < end; at += 2) sum += frame[at] << 8 | frame[at + 1];
  while (sum > 0xffff) sum = (sum & 0xffff) + (sum >> 16);
  frame[ip + 10] = static_cast<std::uint8_t>(~sum >> 8);
  frame[ip + 11] = static_cast<std::uint8_t>(~sum);
}

}  // namespace

Bytes Frame::bytes() const {
  Bytes frame{0x02, 0x11, 0x12, 0x13, 0x14, 0x15, 0x02, 0x21, 0x22, 0x23, 0x24, 0x25};
  for (std::size_t i = 0; i < vlans.size(); ++i)
    append_words(frame, {i + 1 < vlans.size() ? 0x88a8U : 0x8100U, vlans[i]});
  const std::size_t ip = frame.size() + 2;
  (is_ipv6(source) ? append_ipv6 : append_ipv4)(frame, *this, transport(*this));
  fix_checksum_at(frame, ip);
  return frame;
}

void fix_ipv4_checksum(Bytes& frame) { fix_checksum_at(frame, 14); }

std::uint32_t ipv4(const std::string& text) {
  std::uint32_t address = 0;
  if (inet_pton(AF_INET, text.c_str(), &address) != 1) throw std::invalid_argument(text);
  return address;
}

void store_ipv6(const std::string& text, void* sixteen_bytes) {
  const std::string full = is_ipv6(text) ? text : "::ffff:" + text;
  if (inet_pton(AF_INET6, full.c_str(), sixteen_bytes) != 1) throw std::invalid_argument(text);
}

}  // namespace bpftrim
