#include <fmt/core.h>

#include <algorithm>

#include "cli/bench_output.h"
#include "cli/common.h"
#include "formats/cost_file.h"
#include "include/bpftrim/manifest.h"
#include "passes/specialize/manifest.h"
#include "support/error.h"
#include "support/input_limits.h"

namespace bpftrim {
namespace {

/// Where maps are slow to create, this takes longer than its time. Fewer rounds would let one outlier widen the
/// interval.
constexpr TimeLimit kLimit{.fewest_rounds = 20};

Object read_object(const std::filesystem::path& path) {
  return Object::parse(read_file(path, input_limit::kObjectFile), path.string());
}

/// Both versions start from the same entries, so the dumps must fit both.
void require_same_entries(const Arguments& arguments, const Object& after, const Workload& workload) {
  try {
    if (read_map_entries(arguments.maps, after) != workload.entries)
      throw InputError("its maps' types are laid out differently from the old object's");
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", arguments.objects[1].string(), error.what()));
  }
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

LoadSetup setup_for(const Arguments& arguments, const Object& before) {
  LoadSetup setup{.globals = parse_globals(arguments.constants, "--set")};
  if (setup.globals.empty()) return setup;
  const SetupMatches matches = match_setup(before, setup);
  for (const auto& [name, value] : setup.globals) {
    if (!matches.globals.contains(name))
      throw InputError(fmt::format("--set {}: {} has no such variable", name, arguments.objects[0].string()));
  }
  return setup;
}

BenchReport::Session run_session(const Pairing& pairing, const Workload& workload, Kernel* kernel,
                                 const CostProfile& costs) {
  BenchReport::Session session;
  if (kernel != nullptr) session.kernel = {kernel->name(), kernel->release()};
  for (const ProgramPair& pair : pairing.pairs) {
    const BenchResult& result = session.results.emplace_back(bench(pair, workload, kernel, costs, kLimit));
    if (result.disagreement)
      warn(fmt::format("warning: the two versions of {} give different results: in the new one, {}", pair.name,
                       *result.disagreement));
  }
  return session;
}

}  // namespace

ExitCode run_bench(const Arguments& arguments) {
  if (arguments.objects.size() != 2) throw InputError("bench takes two objects, the old and the new; see --help");
  const Object before = read_object(arguments.objects[0]);
  const Object after = read_object(arguments.objects[1]);
  Workload workload = read_workload(arguments.packets, arguments.maps, before);
  require_same_entries(arguments, after, workload);
  const Object old_version = as_deployed(before, arguments.objects[0], workload);
  const Object new_version = as_deployed(after, arguments.objects[1], workload);
  const Pairing pairing = pair_programs(old_version, new_version, arguments.program, setup_for(arguments, before));
  const CostProfile costs = arguments.costs.empty() ? default_cost_profile() : read_cost_profile(arguments.costs);
  check_outputs(arguments, {});

  BenchReport report{.before = arguments.objects[0].string(),
                     .after = arguments.objects[1].string(),
                     .capture = arguments.packets.string(),
                     .packets = workload.packets.size(),
                     .map_entries = workload.entries.size(),
                     .notes = workload.notes,
                     .only_before = pairing.only_before,
                     .only_after = pairing.only_after,
                     .cost_machine = costs.machine};
  const Kernels kernels = open_kernels(arguments.kernels);
  if (kernels.empty()) report.sessions.push_back(run_session(pairing, workload, nullptr, costs));
  for (const auto& kernel : kernels) report.sessions.push_back(run_session(pairing, workload, kernel.get(), costs));
  publish(arguments, to_json(report), to_table(report));
  return kDone;
}

}  // namespace bpftrim
