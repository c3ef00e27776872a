#include "driver/bench.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/declared_workloads.h"
#include "driver/kernel_choice.h"
#include "driver/traffic.h"
#include "formats/cost_file.h"
#include "include/bpftrim/manifest.h"
#include "passes/specialize/manifest.h"
#include "support/error.h"
#include "support/input_limits.h"
#include "workload/cost_measurement.h"

namespace bpftrim {
namespace {

/// Where maps are slow to create, this takes longer than its time. Fewer rounds would let one outlier widen the
/// interval.
constexpr TimeLimit kBenchLimit{.fewest_rounds = 20};

Object read_object(const std::filesystem::path& path) {
  return Object::parse(read_file(path, input_limit::kObjectFile), path.string());
}

/// Both versions start from the same entries, so the dumps must fit both.
void require_same_entries(const BenchRequest& request, const TrafficFiles& traffic, const Object& after,
                          const Workload& workload) {
  at_origin(request.after.string(), [&] {
    if (read_map_entries(traffic.maps, after) != workload.entries)
      throw InputError("its maps' types are laid out differently from the old object's");
  });
}

/// A specialized object runs as its control plane would have it: armed if the maps hold what it was made for.
Object as_deployed(const Object& object, const std::filesystem::path& path, Workload& workload) {
  const std::optional<Manifest> manifest = read_manifest(object);
  if (!manifest) return object;
  const std::optional<std::string> map = mismatched_map(object, workload.entries);
  if (!map) {
    workload.notes.push_back(fmt::format("{} is specialized for these maps, and runs armed", path.string()));
    return armed(object);
  }
  const bool is_frozen = std::ranges::any_of(manifest->maps, [&](const Manifest::Map& each) {
    return each.name == *map && (each.flags & BPFTRIM_FROZEN) != 0;
  });
  workload.notes.push_back(
      fmt::format("{} is specialized for other contents of {} than --map gives, so {}", path.string(), *map,
                  is_frozen ? "it is not armed, and answers wrongly for that frozen map" : "its fallback is timed"));
  return object;
}

BenchReport::Session run_session(const Pairing& pairing, const Workload& workload, Kernel* kernel,
                                 const CostProfile& costs, const Frontend& frontend) {
  BenchReport::Session session;
  if (kernel != nullptr) session.kernel = name_of(*kernel);
  for (const ProgramPair& pair : pairing.pairs) {
    const BenchResult& result = session.results.emplace_back(bench(pair, workload, kernel, costs, kBenchLimit));
    if (result.disagreement)
      frontend.warn(fmt::format("warning: the two versions of {} give different results: in the new one, {}", pair.name,
                                *result.disagreement));
  }
  return session;
}

/// One workload, with the programs to run on it.
struct BenchPlan {
  std::string capture;
  Workload workload;
  Pairing pairing;
};

BenchPlan plan_bench(const BenchRequest& request, const TrafficFiles& traffic, const Object& before,
                     const Object& after) {
  const std::vector<NamedObject> named{{request.before.string(), before}};
  Workload workload = read_traffic(traffic, before);
  workload.entries = read_map_entries(traffic.maps, before);
  require_same_entries(request, traffic, after, workload);
  const Object old_version = as_deployed(before, request.before, workload);
  const Object new_version = as_deployed(after, request.after, workload);
  const LoadSetup setup = setup_to_run_under(traffic, request.project.config, named);
  Pairing pairing = pair_programs(old_version, new_version, traffic.program, setup);
  check_traffic(traffic, {named.front(), {request.after.string(), after}});
  return {traffic.packets.string(), std::move(workload), std::move(pairing)};
}

/// A workload may know the object by either of its paths.
std::vector<BenchPlan> plan_declared(const BenchRequest& request, const Object& before, const Object& after) {
  std::vector<BenchPlan> plans;
  for (const DeclaredWorkload& declared : request.project.config.workloads) {
    std::set<std::string> names;
    for (const auto& path : {request.before, request.after}) {
      for (const std::size_t program : programs_under(declared, path, after))
        names.insert(after.function(program).name);
    }
    if (names.empty()) continue;
    const TrafficFiles traffic = traffic_of(declared, request.traffic);
    BenchPlan plan = at_origin(origin_of(declared), [&] { return plan_bench(request, traffic, before, after); });
    plan.workload.name = declared.name;
    std::erase_if(plan.pairing.pairs, [&](const ProgramPair& pair) { return !names.contains(pair.name); });
    if (!plan.pairing.pairs.empty()) plans.push_back(std::move(plan));
  }
  return plans;
}

}  // namespace

BenchReport bench_files(const BenchRequest& request, const Frontend& frontend) {
  const Object before = read_object(request.before);
  const Object after = read_object(request.after);
  std::vector<BenchPlan> plans;
  if (!request.traffic.names_files()) plans = plan_declared(request, before, after);
  if (plans.empty()) {
    BenchPlan& plan = plans.emplace_back(plan_bench(request, request.traffic, before, after));
    if (request.traffic.program.empty()) keep_entries(plan.pairing, plan.workload);
  }
  const CostProfile costs = request.costs.empty() ? default_cost_profile() : read_cost_profile(request.costs);
  frontend.check_files({request.before, request.after}, {},
                       request.traffic.beside(request.project.beside({{request.costs, "the cost profile"}})));

  BenchReport report{.before = request.before.string(),
                     .after = request.after.string(),
                     .only_before = plans.front().pairing.only_before,
                     .only_after = plans.front().pairing.only_after,
                     .cost_machine = costs.machine};
  const Kernels kernels = open_kernels(request.project, frontend, {compiled_for(before.btf())});
  for (const BenchPlan& plan : plans) {
    const Workload& workload = plan.workload;
    const auto run_on = [&](Kernel* kernel) {
      report.sessions.emplace_back(run_session(plan.pairing, workload, kernel, costs, frontend)).workload =
          report.workloads.size();
    };
    if (kernels.empty()) run_on(nullptr);
    for (const auto& kernel : kernels) {
      if (request.on_newest ? kernel.get() == kernel_to_time_on(kernels, before) : kernel->takes(before))
        run_on(kernel.get());
    }
    report.workloads.push_back(
        {workload.name, plan.capture, workload.packets.size(), workload.entries.size(), workload.notes});
  }
  return report;
}

CostProfile write_cost_profile(const std::filesystem::path& output) {
  require_writable(output);
  CostProfile profile = measure_cost_profile();
  write_file(output, to_json(profile));
  return profile;
}

}  // namespace bpftrim
