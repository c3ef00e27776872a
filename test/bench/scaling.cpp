// The code is generated together with its rewrite file, so that ten times the code has exactly ten times the steps and
// no search has to find them. A segment has 16 slots and one step, which is as dense as the steps in Cilium's objects.

#include "scaling.h"

#include <fmt/core.h>

#include <algorithm>

#include "bpf/assembly.h"
#include "driver/group_work.h"
#include "elf/toolchain.h"
#include "engine.h"
#include "support/random.h"
#include "synthetic.h"

namespace bpftrim {
namespace {

constexpr double kTarget = 12;
constexpr int kScalingRuns = 3;

struct Shape {
  int functions = 0;
  int segments = 0;
};

/// Two lines that one can stand for.
struct Waste {
  std::string name;
  std::vector<std::string> before;
  std::string after;
};

Waste waste_of(int segment) {
  if (segment % 2 == 0) return {"zero-extension", {"r7 <<= 32", "r7 >>= 32"}, "w7 = w7"};
  return {"immediate-store",
          {fmt::format("r1 = {}", segment), "*(u32 *)(r10 - 4) = r1"},
          fmt::format("*(u32 *)(r10 - 4) = {}", segment)};
}

/// Adds to `steps` those that take the waste out, last first as a sweep finds them.
Code body_of(int function, int segments, bool is_trimmed, std::vector<StepRecord>& steps) {
  Code code = parse_code(fmt::format("r6 = *(u32 *)(r1 + 16); r7 = {}; r8 = 0; *(u32 *)(r10 - 4) = r7", function));
  const auto add = [&](const std::string& text) { std::ranges::copy(parse_code(text), std::back_inserter(code)); };
  for (int segment = 0; segment < segments; ++segment) {
    add("r7 ^= r6; r7 *= 31; r7 += r8");
    const Waste waste = waste_of(segment);
    const Position at = LineName{static_cast<std::uint32_t>(slot_count(code))}.packed();
    steps.insert(
        steps.begin(),
        {.name = waste.name, .function = fmt::format("p{}", function), .hunks = {{at, waste.before, {waste.after}}}});
    add(is_trimmed ? waste.after : waste.before.front() + ';' + waste.before.back());
    add(
        fmt::format("r1 = *(u32 *)(r10 - 4); r8 += r1; r2 = r7; r2 >>= 7; r2 &= 255; if r2 > 100 goto L{0}; r8 ^= r2;"
                    "r8 *= 33; r6 += r8; L{0}:; r6 ^= r2; r8 += r6",
                    segment));
  }
  add("r0 = r8; r0 &= 3; exit");
  return code;
}

/// Writes the object and its rewrite file.
void generate(Shape shape, const std::string& object, const std::string& rewrites) {
  std::vector<Code> compiled;
  std::vector<Code> trimmed;
  std::vector<std::vector<StepRecord>> steps(shape.functions);
  for (int function = 0; function < shape.functions; ++function) {
    std::vector<StepRecord> unused;
    compiled.push_back(body_of(function, shape.segments, false, steps[function]));
    trimmed.push_back(body_of(function, shape.segments, true, unused));
  }
  write_file(object, xdp_object(compiled));
  const Input before = read_inputs({object}).front();
  const Input after = Input::of(object, before.name, Object::parse(xdp_object(trimmed), object));
  RewriteFile file;
  for (std::size_t i = 0; i < before.groups.size(); ++i) {
    file.groups.push_back({.name = before.groups[i].name,
                           .object = before.name,
                           .input = before.groups[i].fingerprint,
                           .result = result_digest(after, after.groups[i]),
                           .settings = {.rules = {.isa = 3}},
                           .effort = {SearchEffort::kConverged},
                           .steps = steps[i]});
  }
  write_file(rewrites, file.text());
}

/// The least time and the least memory of several runs, since noise only adds.
EngineRun least_of(const std::string& object, const std::string& flags, const std::vector<std::string>& more) {
  EngineRun least = run_engine("optimize", {object}, flags, more);
  for (int i = 1; i < kScalingRuns; ++i) {
    const EngineRun run = run_engine("optimize", {object}, flags, more);
    least.seconds = std::min(least.seconds, run.seconds);
    least.peak_mebibytes = std::min(least.peak_mebibytes, run.peak_mebibytes);
  }
  return least;
}

/// `optimize --time 0`, which reads, proves the steps that it is given, and writes the object, the steps and a report.
EngineRun measure(const std::string& title, Shape shape, Table& rows) {
  const std::string object = scratch_file("scaled.o");
  const std::string rewrites = scratch_file("scaled.rewrites");
  generate(shape, object, rewrites);
  const std::string flags = "--time 0 --kernel none --isa v3";
  const EngineRun bare = least_of(object, flags, {"-o", scratch_file("scaled-out.o")});
  EngineRun run = least_of(object, flags, {"-o", scratch_file("scaled-out.o"), "--rewrites", rewrites});
  const int steps = shape.functions * shape.segments;
  if (run.slots_before - run.slots_after != steps) throw std::runtime_error("the generated steps were not replayed");
  rows.add({title, std::to_string(shape.functions), std::to_string(run.slots_before), std::to_string(steps),
            fmt::format("{:.3f}", bare.seconds), fmt::format("{:.3f}", run.seconds),
            fmt::format("{:.0f}", run.peak_mebibytes)});
  return run;
}

}  // namespace

void report_long_block(Scorecard& card) {
  constexpr int kStatements = 4000;
  constexpr int kSlots = 8;
  constexpr double kMostMebibytes = 300;
  constexpr double kLeastCut = 15;
  Random random(1);
  std::string text = "r6 = 0";
  for (int slot = 1; slot <= kSlots; ++slot) text += fmt::format("; call 7; *(u64 *)(r10 - {}) = r0", 8 * slot);
  for (int i = 0; i < kStatements; ++i) {
    const std::array<std::size_t, 3> drawn{8 + 8 * random.below(kSlots), random.below(99),
                                           8 + 8 * random.below(kSlots)};
    text += fmt::format("; r1 = *(u64 *)(r10 - {}); r1 <<= 32; r1 >>= 32; r1 += {}; r6 ^= r1; *(u64 *)(r10 - {}) = r6",
                        drawn[0], drawn[1], drawn[2]);
  }
  const std::string object = scratch_file("long-block.o");
  write_file(object, xdp_object({parse_code(text + "; r0 = r6; r0 >>= 31; r0 &= 1; exit")}));
  const EngineRun run =
      run_engine("optimize", {object}, "--time 20 --kernel none", {"-o", scratch_file("scaled-out.o")});
  const double cut = cut_of(run.slots_before, run.slots_after);
  fmt::print("\n");
  card.add(fmt::format("{} slots without a branch, --time 20", run.slots_before),
           fmt::format("{:.0f} MiB, {:.1f}%", run.peak_mebibytes, cut),
           fmt::format("{} MiB, {}%", kMostMebibytes, kLeastCut),
           run.peak_mebibytes <= kMostMebibytes && cut >= kLeastCut);
}

void report_scaling(Scorecard& card) {
  fmt::print("\nTen times the code, search aside: `optimize --time 0` on generated code, with and without its steps\n");
  Table rows({"code", ">functions", ">slots", ">steps", ">seconds without", ">with", ">MiB"});
  measure("next to none", {1, 1}, rows);
  std::vector<std::tuple<std::string, EngineRun, EngineRun>> pairs;
  for (const auto& [title, small, large] : {std::tuple("more functions", Shape{50, 32}, Shape{500, 32}),
                                            std::tuple("a longer function", Shape{1, 64}, Shape{1, 640})}) {
    const EngineRun base = measure(title, small, rows);
    pairs.emplace_back(title, base, measure(title, large, rows));
  }
  fmt::print("{}", rows.text());
  for (const auto& [title, small, large] : pairs) {
    const double time = large.seconds / small.seconds;
    const double memory = large.peak_mebibytes / small.peak_mebibytes;
    card.add("Ten times the code, as " + title, fmt::format("{:.1f} times the time, {:.1f} the memory", time, memory),
             fmt::format("at most {} times", kTarget), std::max(time, memory) <= kTarget);
  }
}

}  // namespace bpftrim
