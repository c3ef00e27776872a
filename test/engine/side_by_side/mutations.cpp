#include "side_by_side/mutations.h"

#include <algorithm>
#include <array>

#include "support/random.h"
#include "workload/frames.h"
#include "workload/workload.h"

namespace bpftrim {
namespace {

constexpr std::size_t kHeaderBytes = 100;
/// Edges, and numbers that parsers look for.
constexpr std::array<std::uint8_t, 12> kTelling{0,    1,    0x7f, 0x80, 0xff,      0x20,
                                                0x45, 0x4f, kTcp, kUdp, kFragment, kRouting};

void mutate(Bytes& packet, Random& random) {
  std::uint8_t& byte = packet[random.below(std::min(packet.size(), kHeaderBytes))];
  switch (random.below(5)) {
    case 0: byte = random.pick(kTelling); break;
    case 1: byte = static_cast<std::uint8_t>(random.word()); break;
    case 2: packet.resize(kShortestPacket + random.below(packet.size() - kShortestPacket + 1)); break;
    default: byte ^= 1U << random.below(8); break;
  }
}

}  // namespace

std::vector<TestInput> with_mutations(const std::vector<Bytes>& packets, std::size_t count, std::uint64_t seed) {
  std::vector<TestInput> inputs;
  inputs.reserve(packets.size() + count);
  for (const Bytes& packet : packets) inputs.push_back({packet});
  Random random(seed);
  for (std::size_t i = 0; i < count; ++i) {
    Bytes packet = random.pick(packets);
    for (std::size_t changes = 1 + random.below(3); changes > 0; --changes) mutate(packet, random);
    if (!random.one_in(8)) fix_ipv4_checksum(packet);
    inputs.push_back({std::move(packet)});
  }
  return inputs;
}

}  // namespace bpftrim
