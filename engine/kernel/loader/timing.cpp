#include "kernel/loader/timing.h"

#include <algorithm>
#include <chrono>
#include <numeric>

#include "kernel/loader/syscalls.h"
#include "support/error.h"

namespace bpftrim {
namespace {

constexpr auto kSampleTime = std::chrono::milliseconds(30);
constexpr int kFewestRounds = 3;
/// An interrupt takes longer than this, and a cache miss or a rare path through the program less.
constexpr std::uint64_t kInterruptNanoseconds = 1000;

double undisturbed_mean(std::vector<std::uint32_t>& readings) {
  std::ranges::sort(readings);
  const std::uint64_t median = readings[readings.size() / 2];
  const auto end = std::ranges::upper_bound(readings, 2 * median + kInterruptNanoseconds, std::less{});
  return std::accumulate(readings.begin(), end, 0.0) / static_cast<double>(end - readings.begin());
}

}  // namespace

Timing time_runs(const Descriptor& program, const Descriptor& empty, const std::vector<TestInput>& inputs) {
  // The first round fills the caches, and the maps of a program that learns from its traffic.
  for (const TestInput& input : inputs) time_once(program, input);

  std::vector<std::vector<std::uint32_t>> readings(inputs.size());
  std::vector<std::uint32_t> idle;
  const auto end = std::chrono::steady_clock::now() + kSampleTime;
  for (int round = 0; round < kFewestRounds || std::chrono::steady_clock::now() < end; ++round) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      idle.push_back(time_once(empty, inputs[i]));
      readings[i].push_back(time_once(program, inputs[i]));
    }
  }

  double total = 0;
  for (std::vector<std::uint32_t>& each : readings) total += undisturbed_mean(each);
  if (total == 0) throw InputError("the kernel does not time runs of this program type");
  const double overhead = undisturbed_mean(idle);
  return {.nanoseconds = std::max(total / static_cast<double>(inputs.size()) - overhead, 0.0),
          .overhead = overhead,
          .runs = idle.size()};
}

}  // namespace bpftrim
