#include "explain_figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "elf/toolchain.h"
#include "kernel/scoped_variable.h"

namespace bpftrim {
namespace {

/// The first loop takes 96% of the limit, and the count runs out in the second.
constexpr std::string_view kTwoLoops = R"(static unsigned (*draw)(void) = (void*)7;
__attribute__((section("xdp"))) int two_loops(void* ctx) {
  unsigned sum = 0;
  _Pragma("nounroll") for (int i = 0; i < 137000; i++) sum += draw() >> 31;
  _Pragma("nounroll") for (int i = 0; i < 20000; i++) sum ^= draw();
  return sum & 3;
}
)";
constexpr int kLineOfCostliestLoop = 4;

struct ExplainedCounts {
  int programs = 0;
  std::int64_t verified = 0;
  std::int64_t in_lines = 0;
  /// Of one program, in percent.
  double worst_gap = 0;

  void add(const EngineRun& run) {
    for (const std::vector<ProgramFigures>& object : run.objects) {
      for (const ProgramFigures& program : object) {
        const ProgramFigures::Verdict& verdict = program.verdicts.at(0);
        if (verdict.verified == 0) continue;
        ++programs;
        verified += verdict.verified;
        in_lines += verdict.in_lines;
        worst_gap = std::max(worst_gap, std::abs(cut_of(verdict.verified, verdict.in_lines)));
      }
    }
  }
};

}  // namespace

void report_explained_work(const std::vector<ObjectSet>& sets, Scorecard& card) {
  fmt::print("\nThe lines of explain, summed, against the kernel's own count\n");
  Table rows({"set", "kernel", ">programs", ">verified", ">in lines", ">gap of the worst program", ">seconds", ">MiB"});
  double worst = 0;
  for (const ObjectSet& set : sets) {
    std::vector<std::string> more;
    if (const auto& config = set.orders.front().config; !config.empty()) more = {"--config", config};
    for (const std::string kernel : {"5.10", "6.1", "6.12", "host"}) {
      const EngineRun run = run_engine("explain", set.objects(), "--kernel " + kernel, more);
      ExplainedCounts counts;
      counts.add(run);
      if (counts.verified > 0) worst = std::max(worst, std::abs(cut_of(counts.verified, counts.in_lines)));
      rows.add({set.title, kernel, std::to_string(counts.programs), std::to_string(counts.verified),
                std::to_string(counts.in_lines), fmt::format("{:.2f}%", counts.worst_gap),
                fmt::format("{:.1f}", run.seconds), fmt::format("{:.0f}", run.peak_mebibytes)});
    }
  }
  fmt::print("{}", rows.text());
  card.add("explain's lines against the kernel's count, worst set", fmt::format("{:.2f}%", worst), "2%", worst <= 2);
}

void report_past_the_limit(Scorecard& card) {
  fmt::print("\nA program past the limit, under emulation, with the boot\n");
  const ScopedVariable emulation("BPFTRIM_ACCEL", "tcg");
  const std::filesystem::path object = scratch_file("two_loops.o");
  write_file(scratch_file("two_loops.c"), kTwoLoops);
  run(fmt::format("{} -target bpf -mcpu=v3 -O2 -g -c '{}' -o '{}'", kClang, scratch_file("two_loops.c").string(),
                  object.string()));
  for (const std::string kernel : {"5.10", "6.1", "6.12"}) {
    const EngineRun check = run_engine("check", {object}, "--kernel " + kernel);
    const ProgramFigures::Verdict& verdict = check.objects.at(0).at(0).verdicts.at(0);
    const bool is_named = !verdict.loaded && verdict.costliest_loop == kLineOfCostliestLoop;
    card.add(fmt::format("A verdict past the limit on {}, and its costliest loop", kernel),
             fmt::format("{:.0f} s{}", check.seconds, is_named ? "" : ", without that loop"), "60 s",
             is_named && check.seconds <= 60);
  }
}

}  // namespace bpftrim
