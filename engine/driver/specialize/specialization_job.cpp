#include "driver/specialize/specialization_job.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "driver/declarations.h"
#include "driver/kernel_choice.h"
#include "driver/limits.h"
#include "driver/replay/derivation.h"
#include "driver/selection.h"
#include "driver/specialize/inputs.h"
#include "driver/specialize/lookup_shares.h"
#include "driver/specialize/tail_calls.h"
#include "driver/traffic.h"
#include "formats/cost_file.h"
#include "passes/specialize/manifest.h"
#include "proof/splice/program_arrays.h"
#include "workload/map_dump.h"

namespace bpftrim {
namespace {

/// With fewer rounds, one outlier would widen the interval.
constexpr TimeLimit kGainLimit{.time = std::chrono::seconds(2), .fewest_rounds = 12};

void drop_claims(DeclaredSpecialization& declared, const std::string& map) {
  std::erase(declared.frozen, map);
  std::erase(declared.vouched, map);
  std::erase_if(declared.slack, [&](const std::string& text) { return text.starts_with(map + '='); });
}

/// The object does not say what sizes the keys and values of such a map have.
void leave_out_resizable_maps(SpecializationJob& job, const std::set<std::string>& names) {
  DeclaredSpecialization& declared = job.declared;
  for (const std::string& name : names) {
    if (std::erase_if(declared.maps, [&](const std::string& dump) { return split_dump_argument(dump).map == name; }) ==
        0)
      continue;
    drop_claims(declared, name);
    job.warnings.push_back(fmt::format("the dump of {} is left out, since that map is resizable", name));
  }
}

/// A configuration says what the application sets, and the specialized code would ignore that.
void warn_of_other_values(SpecializationJob& job, const Config& config) {
  for (const auto& [variable, bytes] : job.record.specialization.constants) {
    for (const NamedSetup& named : config.setups) {
      const GlobalValues values = whole_variables(job.input.object, named.setup.globals);
      const auto value = values.find(variable);
      if (value == values.end()) continue;
      if (read_specialization(*job.specializer, {.constants = {*value}}).constants.at(variable) == bytes) continue;
      job.warnings.push_back(fmt::format("the configuration {} gives {} another value, under which the result is wrong",
                                         named.name, variable));
    }
  }
}

/// The dumps of global variables are read even after the deadline. They are small, and may give constants.
std::vector<MapDump> read_dumps_in_time(SpecializationJob& job) {
  DeclaredSpecialization& declared = job.declared;
  try {
    return read_map_dumps(declared.maps, job.input.object, job.deadline);
  } catch (const DeadlinePassed&) {
    std::erase_if(declared.maps, [&](const std::string& dump) {
      const MapDefinition& map = job.input.object.map_named(split_dump_argument(dump).map);
      if (!map.is_section) job.unread_maps.push_back(map.name);
      return !map.is_section;
    });
    for (const std::string& name : job.unread_maps) drop_claims(declared, name);
    return read_map_dumps(declared.maps, job.input.object);
  }
}

/// Constants come with the setup, since `--set` wins over a dump.
std::vector<MapEntry> entries_to_run_on(const std::vector<MapDump>& dumps) {
  std::vector<MapEntry> entries;
  for (const MapDump& dump : dumps) {
    if (!dump.map.starts_with(".rodata")) entries.insert(entries.end(), dump.entries.begin(), dump.entries.end());
  }
  return entries;
}

void read_traffic(SpecializationJob& job, std::vector<MapEntry> entries, const std::vector<FilledSlot>& slots) {
  const DeclaredSpecialization& declared = job.declared;
  const Object& object = job.input.object;
  for (const std::string& name : declared.unsampled) {
    if (!has_map(job.input, name)) throw InputError(fmt::format("--no-sampling {}: the object has no such map", name));
  }
  if (declared.packets.empty() && !declared.program.empty())
    throw InputError("--program chooses what runs on --packets, and there are none");
  if (declared.packets.empty() && !declared.warm_ups.empty())
    throw InputError("--warm-up prepares for --packets, and there are none");
  const TrafficFiles traffic{.packets = declared.packets, .slots = slots, .warm_ups = declared.warm_ups};
  check_traffic(traffic, {{job.input.path.string(), object}});
  job.workload = read_traffic(traffic, object, kMostProfiledPackets);
  job.workload.entries = std::move(entries);
  job.entries = programs_to_run(declared, object, job.workload);
  if (!declared.packets.empty()) std::ranges::copy(job.workload.notes, std::back_inserter(job.warnings));
}

/// From here on, the job specializes the fused object.
void fuse_tail_calls(SpecializationJob& job, FusionJob& fusion, const SearchRequest& search, const Kernels& kernels,
                     KernelVersion oldest, const std::vector<NamedSetup>& setups) {
  fusion.fit_to_kernels(search, oldest, kernels, setups, lack_of_room);
  const FusedObject& fused = fusion.fused.value();
  Specialization& specialization = job.record.specialization;
  for (const FusionReport::Run& run : fused.report.runs) {
    const auto is_excluded = [&](const std::string& member) { return specialization.excluded.contains(member); };
    if (std::ranges::any_of(run.members, is_excluded)) specialization.excluded.insert(run.name);
  }
  job.record.fusion = fusion.fused_as;
  job.specializer = std::make_unique<Specializer>(fused.object, specialization.resizable_maps);
}

/// Runs a step of fusing, and gives fusing up if that finds no call to fuse.
template <class Work>
void while_fusing(SpecializationJob& job, Work work) {
  try {
    if (job.fusion) work(*job.fusion);
  } catch (const NothingToFuse& refusal) {
    const std::string_view cause = refusal.what();
    job.warnings.emplace_back(cause.substr(std::min(cause.size(), job.input.path.string().size() + 2)));
    job.fusion.reset();
  }
}

/// No kernel could check what became of them.
void exclude_unloadable(SpecializationJob& job, const Input& input, const LoadBaseline& loads) {
  for (const std::size_t program : loads.unloadable()) {
    for (const std::size_t index : input.reach(program))
      job.record.specialization.excluded.insert(input.function(index).name);
    job.warnings.push_back(
        fmt::format("{} is not specialized, since no kernel loads it", input.function(program).name));
  }
}

void find_hot_keys(SpecializationJob& job, const Kernels& kernels) {
  const DeclaredSpecialization& declared = job.declared;
  if (declared.packets.empty() || job.input.programs().empty()) return;
  if (kernels.empty()) {
    job.warnings.emplace_back("without a kernel the packets are not run, so there is no fast path for hot keys");
    return;
  }
  Specialization& specialization = job.record.specialization;
  try {
    specialization.traffic = profile_traffic(
        *job.specializer, specialization, job.entries_in(job.specializer->object()), job.workload, *kernels.front(),
        {declared.unsampled.begin(), declared.unsampled.end()}, job.deadline, job.setup);
  } catch (const CannotRun& obstacle) {
    job.warnings.push_back(fmt::format("there is no fast path for hot keys, since {}", obstacle.what()));
  }
}

/// A limit that a program passes only in `changed`, or a kernel's objection to it.
std::optional<std::string> obstacle_in(const Object& changed, const Input& input, const KernelLimits& limits,
                                       const LoadBaseline& loads) {
  const Input result = Input::of({}, {}, changed);
  std::vector<std::size_t> twins;
  for (const std::size_t program : input.programs()) {
    twins.push_back(input.index_in(changed, program));
    const auto excess = excess_of(result, {twins.back()}, limits);
    if (excess && !excess_of(input, {program}, limits))
      return fmt::format("{}: {}", input.function(program).name, *excess);
  }
  return loads.objection_to_twins(changed, twins);
}

FittedSpecialization fit_to_kernels(SpecializationJob& job, const Kernels& kernels, KernelVersion oldest,
                                    const std::vector<NamedSetup>& setups) {
  const Input input = Input::of({}, {}, job.specializer->object());
  job.deadline.check();
  const LoadBaseline loads(input.object, input.programs(), plan_targets(input.object, kernels, setups));
  const KernelLimits limits = limits_of(to_text(oldest));
  exclude_unloadable(job, input, loads);
  find_hot_keys(job, kernels);
  const auto obstacle = [&](const Object& changed) { return obstacle_in(changed, input, limits, loads); };
  const SiteTimer timer = [&](SpecializationReport& report) {
    if (job.declared.packets.empty() || kernels.empty()) return;
    std::vector<Contestant> entries;
    for (const std::size_t program : job.entries_in(input.object))
      entries.push_back({input.object, program, job.setup});
    add_time_shares(*job.specializer, entries, job.workload, *kernels.front(), report);
  };
  FittedSpecialization fitted =
      fit_specialization(*job.specializer, job.record.specialization, obstacle, job.deadline, timer);
  add_other_lookups(*job.specializer, fitted.result.report);
  timer(fitted.result.report);
  return fitted;
}

/// What needs no kernel's word: every function as compiled. The application relies on the constants, so they are set.
FittedSpecialization with_compiled_code(SpecializationJob& job) {
  Specialization plain = std::move(job.record.specialization);
  const std::vector<Snapshot> snapshots = std::exchange(plain.snapshots, {});
  plain.traffic.clear();
  job.fusion.reset();
  job.record.fusion.reset();
  job.specializer = std::make_unique<Specializer>(job.input.object, plain.resizable_maps);
  for (const Function& function : job.input.object.functions()) plain.excluded.insert(function.name);
  SpecializedObject result = job.specializer->specialize(plain);
  constexpr auto kUnused = SpecializationReport::Cover::Unused;
  for (const Snapshot& snapshot : snapshots)
    result.report.maps.push_back({snapshot.map, snapshot.entries.size(), kUnused, "the deadline came first"});
  for (const std::string& map : job.unread_maps)
    result.report.maps.push_back({map, 0, kUnused, "the deadline came before its dump was read"});
  return {std::move(plain), std::move(result)};
}

FittedSpecialization fit_in_time(SpecializationJob& job, const SearchRequest& search, const Kernels& kernels,
                                 KernelVersion oldest, const std::vector<NamedSetup>& setups) {
  try {
    while_fusing(job, [&](FusionJob& fusion) { fuse_tail_calls(job, fusion, search, kernels, oldest, setups); });
    return fit_to_kernels(job, kernels, oldest, setups);
  } catch (const DeadlinePassed&) {
    job.is_late = true;
    job.warnings.emplace_back("the deadline came before it was specialized, so the result has the compiled code");
    return with_compiled_code(job);
  }
}

}  // namespace

SpecializationJob::SpecializationJob(DeclaredSpecialization what, std::filesystem::path result,
                                     const SearchRequest& search)
    : declared(std::move(what)),
      output(std::move(result)),
      input(at_origin(declared.origin, [&] { return read_inputs({declared.object}).front(); })),
      deadline(search.deadline()) {
  at_origin(declared.origin, [&] {
    std::set<std::string> resizable = search.resizable_maps();
    std::erase_if(resizable, [&](const std::string& name) { return !has_map(input, name); });
    specializer = std::make_unique<Specializer>(input.object, resizable);
    DeclaredTailCalls calls = take_tail_calls(declared, input, output, search);
    fusion = std::move(calls.fusion);
    leave_out_resizable_maps(*this, resizable);
    std::vector<MapDump> dumps = read_dumps_in_time(*this);
    std::vector<MapEntry> contents = entries_to_run_on(dumps);
    record = {.name = output.filename().string(),
              .is_declared = !declared.origin.empty(),
              .source = {recorded_path(input.path), source_digest(input)},
              .specialization = read_specialization(*specializer, declared, std::move(dumps))};
    record.specialization.resizable_maps = std::move(resizable);
    for (const std::size_t index : search.opaque_functions(input))
      record.specialization.excluded.insert(input.function(index).name);
    warn_of_other_values(*this, search.project.config);
    read_traffic(*this, std::move(contents), calls.slots);
  });
  setup = search.project.config.setups.front().setup;
  for (const auto& [variable, bytes] : record.specialization.constants) set_global(setup.globals, variable, bytes);
}

void SpecializationJob::try_fusing(const SearchRequest& search) try {
  while_fusing(*this, [&](FusionJob& job) { job.fit(search); });
} catch (const DeadlinePassed&) {  // NOLINT(bugprone-empty-catch): `specialize` comes to the same deadline.
}

std::vector<std::size_t> SpecializationJob::entries_in(const Object& object) const {
  std::vector<std::size_t> programs;
  programs.reserve(entries.size());
  for (const std::string& name : entries) programs.push_back(program_named(object, name));
  return programs;
}

Input SpecializationJob::specialize(const SearchRequest& search, const Kernels& kernels, KernelVersion oldest,
                                    std::vector<NamedSetup> setups) {
  setups.push_back({"the given constants", setup});
  FittedSpecialization fitted = fit_in_time(*this, search, kernels, oldest, setups);
  Input specialized = Input::of(output, record.object_name(), std::move(fitted.result.object));
  record.specialization = std::move(fitted.specialization);
  record.result = specialized_digest(specialized);
  report = std::move(fitted.result.report);
  if (const FusionReport* fused = fusion_report())
    std::ranges::copy(fused->assumptions, std::back_inserter(report.assumptions));
  table_bytes = tables_of(specialized.object).size();
  return specialized;
}

std::optional<std::string> SpecializationJob::compare(const Object& result, const Kernels& kernels) {
  if (is_late || deadline.has_passed()) unmeasured = "the deadline came first";
  if (declared.packets.empty()) unmeasured = "no packets were given";
  Kernel* kernel = kernel_to_time_on(kernels, input.object);
  if (kernel == nullptr) unmeasured = "no kernel was asked";
  if (input.programs().empty()) unmeasured = "the object has no program";
  if (!unmeasured.empty()) return std::nullopt;

  ran_on = name_of(*kernel);
  for (const ProgramPair& pair : pair_programs(input.object, armed(result), "", setup).pairs) {
    if (std::ranges::count(entries, pair.name) == 0) continue;
    BenchResult& gain = gains.emplace_back(bench(pair, workload, kernel, default_cost_profile(), kGainLimit));
    if (gain.disagreement) return fmt::format("in the specialized {}, {}", pair.name, *gain.disagreement);
    // An estimate does not know which way a guard goes, and so cannot show what specializing saves.
    if (!gain.difference) gain.before = gain.after = std::nullopt;
  }
  return std::nullopt;
}

}  // namespace bpftrim
