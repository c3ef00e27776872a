// The guard is pinned and every map is vouched for, so that this attaches no hook and looks at no other program.

#include "watch_figures.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "driver/watch/live/calls.h"
#include "driver/watch/watcher.h"
#include "fuse/sources.h"
#include "fusion_figures.h"
#include "watch/rig/stage.h"
#include "workload/comparison.h"
#include "workload/deployments.h"
#include "workload/examples.h"

namespace bpftrim {
namespace {

constexpr int kTimedCycles = 15;
constexpr int kTimedRounds = 15, kRunsInARound = 20;
constexpr int kMostLearningCycles = 100;

void store(const StagedObject& object, const MapEntry& entry) {
  succeeded(bpf_map_update_elem(object.map(entry.map), entry.key.data(), entry.value.data(), BPF_ANY),
            "store an entry");
}

bool has_hot_routes(const CycleReport& report) {
  return std::ranges::any_of(report.sites, [](const auto& site) {
    return site.map == "routes4" && std::ranges::count(site.passes, SitePass::HotKeys) > 0;
  });
}

void learn_traffic(Watcher& watcher, const std::vector<Bytes>& trace) {
  for (int cycles = 0; !has_hot_routes(watcher.cycle()); ++cycles) {
    if (cycles == kMostLearningCycles) throw std::runtime_error("watch finds no hot routes");
    const LiveProgram program = LiveProgram::with_id(attached_program()).value();
    for (const Bytes& packet : trace) execute(program.fd, {packet});
  }
}

/// In milliseconds. Before each, a route is withdrawn.
std::vector<double> time_cycles(double optimizer_seconds) {
  const Deployment router = deployed_router();
  const Object object = compiled_example(router.example);
  StagedObject loaded(object.bytes());
  for (const MapEntry& entry : router.entries) store(loaded, entry);
  WatchOptions options{.target = {loaded.attach("router", "xdp-generic")},
                       .guard = kGuardPin,
                       .period = 0.1,
                       .optimizer_seconds = optimizer_seconds};
  for (const MapDefinition& map : object.maps()) options.claims.vouched.insert(map.name);
  Watcher watcher({Input::of("router.bpf.o", "router.bpf.o", object)}, options);
  learn_traffic(watcher, skewed_trace(router, 20'000, 1));

  const SharedGuard guard = SharedGuard::open(kGuardPin);
  std::vector<double> times;
  for (auto route = router.entries.begin(); times.size() < kTimedCycles; ++route) {
    if (route->map != "routes4") continue;
    ::usleep(100'000);  // Or it would back off.
    guard.clear();
    succeeded(bpf_map_delete_elem(loaded.map(route->map), route->key.data()), "withdraw a route");
    const CycleReport report = watcher.cycle();
    if (report.action != CycleReport::Action::Swapped || !report.is_armed || !has_hot_routes(report))
      throw std::runtime_error("a cycle of watch has not specialized the router");
    times.push_back(report.seconds * 1e3);
    store(loaded, *route);
  }
  return times;
}

/// The kernel cuts its mean off to whole nanoseconds, so this is the mean of the middle half of several.
std::vector<double> interleaved_times(const std::vector<int>& programs) {
  std::vector<std::vector<double>> runs(programs.size());
  for (int run = 0; run < kRunsInARound; ++run) {
    for (std::size_t i = 0; i < programs.size(); ++i) runs[i].push_back(test_run_nanoseconds(programs[i]));
  }
  std::vector<double> means;
  for (std::vector<double>& times : runs) {
    std::ranges::sort(times);
    const std::span middle = std::span(times).subspan(kRunsInARound / 4, kRunsInARound / 2);
    means.push_back(std::accumulate(middle.begin(), middle.end(), 0.0) / static_cast<double>(middle.size()));
  }
  return means;
}

/// The stages are loaded and attached as they are compiled, and the time is that of what is attached after one cycle.
void compare_fusions(const std::string& title, StageWork work, Scorecard& card) {
  const NamedObject stages = sixteen_tail_calls(work);
  const StagedObject offline(fused_by_command(stages).bytes());
  const StagedObject empty(from_c("XDP(p0) { return 0; }").object.bytes());
  StagedObject loaded(stages.object.bytes());
  Watcher watcher(
      {Input::of(stages.name, stages.name, stages.object)},
      {.target = {loaded.attach("p0", "xdp-generic")}, .claims = {.vouched = {"jumps"}}, .guard = kGuardPin});
  const CycleReport report = watcher.cycle();
  if (report.fused.size() != 16 || !report.is_armed) throw std::runtime_error("watch has not fused the 16 calls");
  const LiveProgram generation = LiveProgram::with_id(attached_program()).value();

  const CpuPin pin;
  std::vector<double> nothing;
  std::vector<double> compiled;
  std::vector<double> by_fuse;
  std::vector<double> by_watch;
  std::vector<double> excess;
  for (int round = 0; round < kTimedRounds; ++round) {
    const std::vector<double> times =
        interleaved_times({empty.program("p0"), loaded.program("p0"), offline.program("p0"), generation.fd.get()});
    nothing.push_back(times[0]);
    compiled.push_back(times[1] - times[0]);
    by_fuse.push_back(times[2] - times[0]);
    by_watch.push_back(times[3] - times[0]);
    excess.push_back(by_watch.back() - by_fuse.back());
  }
  const Interval interval = median_interval(excess);
  fmt::print(
      "{}: {:.1f} ns as compiled, {:.1f} by fuse tail-calls, {:.1f} by watch, which is {:.1f} more ({:.1f} to {:.1f}). "
      "An empty program takes {:.1f} ns, and the cycle {:.0f} ms\n",
      title, median(compiled), median(by_fuse), median(by_watch), median(excess), interval.low, interval.high,
      median(nothing), report.seconds * 1e3);
  fmt::print("A whole test run takes {:.1f}% longer than by fuse tail-calls\n",
             100 * median(excess) / (median(nothing) + median(by_fuse)));
  card.add(title + ", fused by watch", fmt::format("{:.1f} ns against {:.1f}", median(by_watch), median(by_fuse)),
           "within 15% of fuse tail-calls", median(excess) <= 0.15 * std::max(median(by_fuse), 0.0));
}

}  // namespace

void report_watch(Scorecard& card) {
  if (const auto problem = stage_problem()) return fmt::print("\nSkipping watch: {}\n", *problem);
  fmt::print("\nTail calls under watch, less an empty program: medians of {} rounds, with 99% intervals\n",
             kTimedRounds);
  on_stage([&] { compare_fusions("16 tail calls between empty stages", StageWork::None, card); });
  on_stage([&] { compare_fusions("16 tail calls between stages that parse and count", StageWork::Count, card); });
  on_stage([&] { compare_fusions("16 tail calls between stages that also read a setting", StageWork::Decide, card); });

  fmt::print("\nCycles of watch on the router with 1,000 prefixes, each after an update: {} of each kind\n",
             kTimedCycles);
  const auto measure = [](std::string_view title, double optimizer_seconds) {
    std::vector<double> times;
    on_stage([&] { times = time_cycles(optimizer_seconds); });
    fmt::print("{}: a median of {:.0f} ms, from {:.0f} to {:.0f}\n", title, median(times), std::ranges::min(times),
               std::ranges::max(times));
    return median(times);
  };
  measure("Without the optimizer", 0);
  const double whole = measure("As by default", WatchOptions().optimizer_seconds);
  card.add("One cycle of watch on the router, proof included", fmt::format("{:.0f} ms", whole), "under 500 ms",
           whole < 500);
}

}  // namespace bpftrim
