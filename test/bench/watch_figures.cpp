// The guard is pinned and every map is vouched for, so that this attaches no hook and looks at no other program.

#include "watch_figures.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/watch/live/calls.h"
#include "driver/watch/watcher.h"
#include "watch/rig/stage.h"
#include "workload/comparison.h"
#include "workload/deployments.h"
#include "workload/examples.h"

namespace bpftrim {
namespace {

constexpr int kTimedCycles = 15;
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
  Watcher watcher(Input::of("router.bpf.o", "router.bpf.o", object), options);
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

}  // namespace

void report_watch(Scorecard& card) {
  if (const auto problem = stage_problem()) return fmt::print("\nSkipping watch: {}\n", *problem);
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
