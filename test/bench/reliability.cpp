#include "reliability.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "bpf/assembly.h"
#include "synthetic.h"
#include "workload/comparison.h"

namespace bpftrim {
namespace {

constexpr double kTargetNanoseconds = 100;
constexpr int kRunsAgainstItself = 20;
constexpr int kRunsWithGap = 5;

/// An XDP program whose time is in proportion to `length`: each multiplication waits for the one before.
Contestant chain_of(int length) {
  Code code = parse_code("r2 = *(u32 *)(r1 + 16); r2 |= 3; r0 = r2");
  code.insert(code.end(), length, make_alu(Alu::Mul, 8, 0, reg_operand(2)));
  code.insert(code.end(), {make_alu(Alu::And, 8, 0, imm_operand(1)), make_exit()});
  return {Object::parse(xdp_object({code}), "chain.o")};
}

int length_for_target(Kernel& kernel, const Workload& workload) {
  constexpr int kTrial = 100;
  const Comparison trial = compare_times(kernel, {chain_of(kTrial), chain_of(kTrial)}, workload, {.time = {}});
  return 10 *
         static_cast<int>(std::lround(kTrial * kTargetNanoseconds / std::max(trial.versions[0].nanoseconds, 1.0) / 10));
}

struct Tally {
  int measurable = 0;
  int slower = 0;
  std::vector<double> times;
  std::vector<double> changes;
};

Tally repeat(int runs, Kernel& kernel, const std::vector<Contestant>& contestants, const Workload& workload) {
  Tally tally;
  for (int run = 0; run < runs; ++run) {
    const Comparison comparison = compare_times(kernel, contestants, workload);
    const Difference& difference = comparison.versions[1].difference;
    tally.measurable += difference.is_measurable ? 1 : 0;
    tally.slower += difference.is_measurable && difference.nanoseconds > 0 ? 1 : 0;
    tally.times.push_back(comparison.versions[0].nanoseconds);
    tally.changes.push_back(difference.nanoseconds);
  }
  return tally;
}

}  // namespace

void report_bench_reliability() {
  if (const auto problem = host_kernel_problem()) {
    fmt::print("bench reliability: not measured: {}\n", *problem);
    return;
  }
  const std::unique_ptr<Kernel> kernel = open_kernel("host");
  const Workload workload{.packets = {{plain_udp_packet()}}};
  const int length = length_for_target(*kernel, workload);

  const Tally same = repeat(kRunsAgainstItself, *kernel, {chain_of(length), chain_of(length)}, workload);
  fmt::print("bench of a {:.0f} ns program against itself: no measurable change in {} of {} runs (target: 19 of 20)\n",
             median(same.times), kRunsAgainstItself - same.measurable, kRunsAgainstItself);
  const Tally gap = repeat(kRunsWithGap, *kernel, {chain_of(length), chain_of(length + length / 10)}, workload);
  fmt::print("bench against 10% more work: found in {} of {} runs, as {:+.1f} ns of {:.0f} ns (target: found)\n",
             gap.slower, kRunsWithGap, median(gap.changes), median(gap.times));
}

}  // namespace bpftrim
