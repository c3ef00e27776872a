#include "repair/beside.h"

#include <random>

#include "elf/toolchain.h"
#include "support/error.h"
#include "workload/frames.h"

namespace bpftrim {
namespace {

constexpr int kRounds = 8, kInputsPerRound = 32;

/// Around the bounds that programs tend to have.
std::uint64_t near_a_bound(std::mt19937_64& random) {
  const std::uint64_t number = random() % 2 == 0 ? random() % 128 : (1U << random() % 13) + random() % 3 - 1;
  const auto forms = std::to_array<std::uint64_t>({number, number, -number, random() << 32 | number});
  return forms.at(random() % forms.size());
}

TestInput with_packet(std::mt19937_64& random) {
  const bool is_ipv6 = random() % 2 == 0;
  Bytes packet = Frame{.source = is_ipv6 ? "2001:db8::1" : "10.0.0.1",
                       .destination = is_ipv6 ? "64:ff9b::a00:2" : "10.1.0.2",
                       .protocol = std::array{kTcp, kUdp, kIcmp}.at(random() % 3),
                       .payload = random() % 64}
                     .bytes();
  for (std::uint64_t changes = random() % 8; changes > 0; --changes) packet[random() % packet.size()] = random();
  return {packet};
}

}  // namespace

TestInput with_arguments(std::uint64_t first, std::uint64_t second) {
  return {.context = bytes_of(std::array<std::uint64_t, 4>{first, second, first, second})};
}

RunsBeside run_beside(Kernel& kernel, const Object& original, const Object& result, const std::string& program) {
  const std::size_t index = index_of(original, program);
  const bool takes_packets = original.function(index).environment.hook != Hook::Numbers;
  std::mt19937_64 random(std::hash<std::string>{}(program));
  RunsBeside runs;
  for (int round = 0; round < kRounds; ++round) {
    std::vector<TestInput> inputs;
    inputs.reserve(kInputsPerRound);
    for (int i = 0; i < kInputsPerRound; ++i) {
      const std::uint64_t first = near_a_bound(random);
      inputs.push_back(takes_packets ? with_packet(random) : with_arguments(first, near_a_bound(random)));
    }
    TestRun expected;
    TestRun again;
    try {
      expected = kernel.test_run(original, index, {}, inputs);
      again = kernel.test_run(original, index, {}, inputs);
    } catch (const InputError&) {
      continue;
    }
    if (expected.outputs != again.outputs) continue;
    const TestRun seen = kernel.test_run(result, index_of(result, program), {}, inputs);
    runs.inputs += kInputsPerRound;
    // Maps may hold the time, or random numbers.
    if (seen.outputs != expected.outputs || (expected.maps == again.maps && seen.maps != expected.maps))
      ++runs.differences;
  }
  return runs;
}

}  // namespace bpftrim
