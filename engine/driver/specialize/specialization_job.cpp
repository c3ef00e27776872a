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
#include "formats/cost_file.h"
#include "passes/specialize/manifest.h"
#include "workload/map_dump.h"

namespace bpftrim {
namespace {

/// With fewer rounds, one outlier would widen the interval.
constexpr TimeLimit kGainLimit{.time = std::chrono::seconds(2), .fewest_rounds = 12};

/// The object does not say what sizes the keys and values of such a map have.
void leave_out_resizable_maps(SpecializationJob& job, const std::set<std::string>& names) {
  DeclaredSpecialization& declared = job.declared;
  for (const std::string& name : names) {
    if (std::erase_if(declared.maps, [&](const std::string& dump) { return split_dump_argument(dump).map == name; }) ==
        0)
      continue;
    std::erase(declared.frozen, name);
    std::erase(declared.vouched, name);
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
    for (const std::string& name : job.unread_maps) {
      std::erase(declared.frozen, name);
      std::erase(declared.vouched, name);
    }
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

void read_traffic(SpecializationJob& job, std::vector<MapEntry> entries) {
  const DeclaredSpecialization& declared = job.declared;
  for (const std::string& name : declared.unsampled) {
    if (!has_map(job.input, name)) throw InputError(fmt::format("--no-sampling {}: the object has no such map", name));
  }
  if (!declared.program.empty()) {
    if (declared.packets.empty()) throw InputError("--program chooses what runs on --packets, and there are none");
    pair_programs(job.input.object, job.input.object, declared.program);
  }
  job.workload = read_workload(declared.packets, {}, job.input.object, kMostProfiledPackets);
  job.workload.entries = std::move(entries);
  if (!declared.packets.empty()) std::ranges::copy(job.workload.notes, std::back_inserter(job.warnings));
}

/// No kernel could check what became of them.
void exclude_unloadable(SpecializationJob& job, const LoadBaseline& loads) {
  for (const std::size_t program : loads.unloadable()) {
    for (const std::size_t index : job.input.reach(program))
      job.record.specialization.excluded.insert(job.input.function(index).name);
    job.warnings.push_back(
        fmt::format("{} is not specialized, since no kernel loads it", job.input.function(program).name));
  }
}

void find_hot_keys(SpecializationJob& job, const Kernels& kernels) {
  const DeclaredSpecialization& declared = job.declared;
  if (declared.packets.empty() || job.input.programs().empty()) return;
  if (kernels.empty()) {
    job.warnings.emplace_back("without a kernel the packets are not run, so there is no fast path for hot keys");
    return;
  }
  std::vector<std::size_t> programs;
  for (const ProgramPair& pair : pair_programs(job.input.object, job.input.object, declared.program).pairs)
    programs.push_back(pair.before.program);
  Specialization& specialization = job.record.specialization;
  specialization.traffic = profile_traffic(*job.specializer, specialization, programs, job.workload, *kernels.front(),
                                           {declared.unsampled.begin(), declared.unsampled.end()}, job.deadline);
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
  const Input& input = job.input;
  job.deadline.check();
  const LoadBaseline loads(input.object, input.programs(), plan_targets(input.object, kernels, setups));
  const KernelLimits limits = limits_of(to_text(oldest));
  exclude_unloadable(job, loads);
  find_hot_keys(job, kernels);
  const auto obstacle = [&](const Object& changed) { return obstacle_in(changed, input, limits, loads); };
  return fit_specialization(*job.specializer, job.record.specialization, obstacle, job.deadline);
}

/// What needs no kernel's word: every function as compiled. The application relies on the constants, so they are set.
FittedSpecialization with_compiled_code(SpecializationJob& job) {
  Specialization plain = std::move(job.record.specialization);
  const std::vector<Snapshot> snapshots = std::exchange(plain.snapshots, {});
  plain.traffic.clear();
  for (const Function& function : job.input.object.functions()) plain.excluded.insert(function.name);
  SpecializedObject result = job.specializer->specialize(plain);
  constexpr auto kUnused = SpecializationReport::Cover::Unused;
  for (const Snapshot& snapshot : snapshots)
    result.report.maps.push_back({snapshot.map, snapshot.entries.size(), kUnused, "the deadline came first"});
  for (const std::string& map : job.unread_maps)
    result.report.maps.push_back({map, 0, kUnused, "the deadline came before its dump was read"});
  return {std::move(plain), std::move(result)};
}

FittedSpecialization fit_in_time(SpecializationJob& job, const Kernels& kernels, KernelVersion oldest,
                                 const std::vector<NamedSetup>& setups) {
  try {
    return fit_to_kernels(job, kernels, oldest, setups);
  } catch (const DeadlinePassed&) {
    job.is_late = true;
    job.warnings.emplace_back("the deadline came before it was specialized, so the result has the compiled code");
    return with_compiled_code(job);
  }
}

/// A record lacks the dumps that are of no use, and excludes what no kernel loaded as well.
bool keeps_to(const SpecializationRecord& record, const SpecializationRecord& asked) {
  const Specialization& made = record.specialization;
  const Specialization& allowed = asked.specialization;
  const auto is_allowed = [&](const Snapshot& snapshot) { return std::ranges::count(allowed.snapshots, snapshot) > 0; };
  return record.source.path == asked.source.path && made.constants == allowed.constants &&
         std::ranges::all_of(made.snapshots, is_allowed) && std::ranges::includes(made.excluded, allowed.excluded);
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
    leave_out_resizable_maps(*this, resizable);
    std::vector<MapDump> dumps = read_dumps_in_time(*this);
    std::vector<MapEntry> entries = entries_to_run_on(dumps);
    record = {.name = output.filename().string(),
              .is_declared = !declared.origin.empty(),
              .source = {recorded_path(input.path), source_digest(input)},
              .specialization = read_specialization(*specializer, declared, std::move(dumps))};
    record.specialization.resizable_maps = std::move(resizable);
    for (const std::size_t index : search.opaque_functions(input))
      record.specialization.excluded.insert(input.function(index).name);
    warn_of_other_values(*this, search.project.config);
    read_traffic(*this, std::move(entries));
  });
  setup = search.project.config.setups.front().setup;
  for (const auto& [variable, bytes] : record.specialization.constants) set_global(setup.globals, variable, bytes);
}

Input SpecializationJob::specialize(const Kernels& kernels, KernelVersion oldest, std::vector<NamedSetup> setups) {
  setups.push_back({"the given constants", setup});
  FittedSpecialization fitted = fit_in_time(*this, kernels, oldest, setups);
  Input specialized = Input::of(output, record.object_name(), std::move(fitted.result.object));
  record.specialization = std::move(fitted.specialization);
  record.result = specialized_digest(specialized);
  report = std::move(fitted.result.report);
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
  for (const ProgramPair& pair : pair_programs(input.object, armed(result), declared.program, setup).pairs) {
    BenchResult& gain = gains.emplace_back(bench(pair, workload, kernel, default_cost_profile(), kGainLimit));
    if (gain.disagreement) return fmt::format("in the specialized {}, {}", pair.name, *gain.disagreement);
    // An estimate does not know which way a guard goes, and so cannot show what specializing saves.
    if (!gain.difference) gain.before = gain.after = std::nullopt;
  }
  return std::nullopt;
}

std::optional<std::string> undeclared_specialization(const Config& config, const RewriteFile& file) {
  for (const SpecializationRecord& record : file.specializations) {
    const auto declared = std::ranges::find(config.specializations, record.name, &DeclaredSpecialization::output);
    if (declared == config.specializations.end())
      return fmt::format("{}: the specialization {} is not declared", file.name, record.name);
    // The capture decides only which keys are fast, and need not be at hand.
    DeclaredSpecialization asked = *declared;
    asked.packets.clear();
    asked.program.clear();
    if (!keeps_to(record, SpecializationJob(asked, record.name, {.project = {config}}).record)) {
      return fmt::format("{}: the specialization {} has another input, other dumps or other options than {} declares",
                         file.name, record.name, declared->origin);
    }
  }
  return std::nullopt;
}

}  // namespace bpftrim
