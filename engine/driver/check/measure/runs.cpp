// A gate must not go red by chance. So each figure comes with what its noise leaves possible, and a budget is broken
// only if all of that is over it. Calls vary only where a program acts on random numbers or on the clock. Times always
// do, and drift as well, so the base's is never taken from another run.

#include "driver/check/measure/runs.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "driver/selection.h"
#include "driver/traffic.h"
#include "proof/splice/program_arrays.h"
#include "support/hash.h"
#include "workload/map_dump.h"

namespace bpftrim {
namespace {

constexpr TimeLimit kRunLimit{.fewest_rounds = 20};
constexpr std::size_t kCountsIfVarying = 8;

/// One version of a program, with the workload as that version takes it.
struct Runner {
  Contestant contestant;
  const Workload* workload = nullptr;
};

std::string digest_of_workload(const Workload& workload, std::string text) {
  const auto add = [&](const Bytes& bytes) {
    text += fmt::format("{}:", bytes.size()).append(bytes.begin(), bytes.end());
  };
  for (const TestInput& input : workload.packets) add(input.packet);
  for (const MapEntry& entry : workload.entries) {
    text += entry.map;
    add(entry.key);
    add(entry.value);
  }
  for (const FilledSlot& slot : workload.slots) text += fmt::format("{}:{}={}\n", slot.map, slot.index, slot.program);
  for (const Workload::WarmUp& warm_up : workload.warm_ups) {
    text += warm_up.program + '=';
    for (const TestInput& input : warm_up.packets) add(input.packet);
  }
  for (const TraceArgument& each : workload.arguments)
    text += fmt::format("{}={} {}\n", each.position, static_cast<int>(each.kind), each.number);
  return digest(text);
}

/// Why a program with this verdict cannot be run. Empty if it can.
std::string obstacle_of(const Load* load, const Contestant& contestant) {
  if (load == nullptr) return "it was not loaded";
  if (!load->result.loaded) return "it does not load";
  if (runs_on_packets(load->result.type) || is_tracer(contestant)) return "";
  return fmt::format("the kernel runs no programs of type {}", load->result.type);
}

RunFigure count_calls(Kernel& kernel, Runner& runner) try {
  std::vector<double> counts;
  std::set<std::size_t> reached;
  for (std::size_t wanted = 2; counts.size() < wanted;) {
    const CountedRuns counted = count_runs(kernel, runner.contestant, *runner.workload);
    if (!counted.profile) return {.obstacle = counted.obstacle};
    const HelperCalls& calls = counted.profile->calls;
    counts.push_back(total_calls(calls));
    reached.insert(counted.profile->reached.begin(), counted.profile->reached.end());
    const bool is_random =
        std::ranges::any_of(calls, [](const auto& each) { return each.first.ends_with("get_prandom_u32"); });
    if (is_random || counts.back() != counts.front()) wanted = kCountsIfVarying;
  }
  runner.contestant.reached = std::move(reached);
  return {.value = median(counts), .interval = {std::ranges::min(counts), std::ranges::max(counts)}};
} catch (const InputError& error) {
  return {.obstacle = error.what()};
}

void compare_calls(RunFigure& calls, const RunFigure& base) {
  calls.base = base.value;
  calls.growth = *calls.value - *base.value;
  calls.least_growth = calls.interval.low - base.interval.high;
  // Means that differ in fewer than one call in a million runs differ by rounding.
  calls.has_changed = std::max(calls.least_growth, base.interval.low - calls.interval.high) > 1e-6;
}

/// `base` may be null.
RunFigure time_once_beside(Kernel& kernel, const Runner& head, const Runner* base) {
  std::vector<Contestant> contestants;
  std::vector<Trial> trials;
  for (const Runner* each : {base, &head}) {
    if (each == nullptr) continue;
    contestants.push_back(each->contestant);
    trials.push_back(trial_for(each->contestant, *each->workload));
  }
  const std::vector<Comparison::Version> versions = compare_trials(kernel, contestants, trials, kRunLimit).versions;
  RunFigure time{.value = versions.back().nanoseconds, .interval = versions.back().interval};
  if (base == nullptr) return time;
  const Difference& difference = versions.back().difference;
  time.base = versions.front().nanoseconds;
  time.growth = difference.nanoseconds;
  time.has_changed = difference.is_measurable;
  time.least_growth = time.has_changed ? difference.interval.low : std::min(difference.interval.low, 0.0);
  return time;
}

/// One comparison in two hundred finds a slowdown that is not there, so a second must bear it out.
RunFigure time_beside(Kernel& kernel, const Runner& head, const Runner* base) try {
  if (kernel.is_emulated()) return {.obstacle = "the kernel is emulated, so times mean nothing"};
  RunFigure first = time_once_beside(kernel, head, base);
  if (first.least_growth <= 0) return first;
  return std::ranges::min(first, time_once_beside(kernel, head, base), {}, &RunFigure::least_growth);
} catch (const InputError& error) {
  return {.obstacle = error.what()};
}

/// The dumps are read by the base's own types, less those of the maps that it lacks. Programs get their former names.
Workload workload_of_base(const DeclaredRun& declared, const MeasuredObject& head, const Input& base) {
  TrafficFiles traffic = traffic_of(*declared.declared);
  std::erase_if(traffic.maps, [&](const std::string& dump) { return !has_map(base, split_dump_argument(dump).map); });
  const auto rename = [&](std::string& name) {
    const auto program = std::ranges::find(head.programs, name, &MeasuredProgram::name);
    if (program != head.programs.end() && program->former) name = program->former->name;
  };
  for (FilledSlot& slot : traffic.slots) rename(slot.program);
  for (WarmUpFile& warm_up : traffic.warm_ups) rename(warm_up.program);
  Workload workload = read_traffic(traffic, base.object);
  workload.entries = read_map_entries(traffic.maps, base.object);
  return workload;
}

/// One program on one workload and one kernel.
class ProgramRun {
 public:
  ProgramRun(const MeasuredObject& object, const MeasuredProgram& program, const DeclaredRun& declared, Kernel& kernel,
             std::string digest)
      : object_(object),
        program_(program),
        declared_(declared),
        kernel_(kernel),
        place_{.kernel = kernel.name(), .configuration = declared.configuration.name},
        run_{declared.workload.name, place_.kernel, place_.configuration, std::move(digest), kernel.is_emulated()} {}

  WorkloadRun measure(const Input& input, std::size_t index, const Base* base) && {
    Runner head{{input.object, index, declared_.configuration.setup}, &declared_.workload};
    const std::string obstacle = obstacle_of(program_.figures.counterpart(place_), head.contestant);
    run_.calls = run_.time = {.obstacle = obstacle};
    if (!obstacle.empty()) return std::move(run_);
    run_.calls = count_calls(kernel_, head);

    const Input* earlier = program_.base ? base->object(program_.base_object) : nullptr;
    const bool is_same = earlier != nullptr && earlier->object.bytes() == input.object.bytes();
    std::optional<Runner> before;
    if (earlier != nullptr && !is_same) before = count_base(*earlier);
    run_.time = time_beside(kernel_, head, before ? &*before : nullptr);
    if (!run_.time.value && before && !kernel_.is_emulated()) {
      base_obstacle_ = "the base cannot be timed: " + run_.time.obstacle;
      run_.time = time_beside(kernel_, head, nullptr);
    }
    if (program_.base && earlier == nullptr) compare_with_saved();
    for (RunFigure* figure : {&run_.calls, &run_.time}) {
      if (is_same) figure->base = figure->value;
      if (figure->value && !figure->base && figure->obstacle.empty()) figure->obstacle = base_obstacle_;
    }
    return std::move(run_);
  }

 private:
  /// Nothing if the base cannot be run.
  std::optional<Runner> count_base(const Input& earlier) try {
    const std::size_t index = program_named(earlier.object, program_.former ? program_.former->name : program_.name);
    Runner runner{{earlier.object, index, declared_.configuration.setup}, &base_workload_};
    const std::string obstacle = obstacle_of(program_.base->counterpart(place_), runner.contestant);
    if (!obstacle.empty()) throw InputError(obstacle);
    base_workload_ = workload_of_base(declared_, object_, earlier);
    const RunFigure calls = count_calls(kernel_, runner);
    if (!calls.value) base_obstacle_ = "the base cannot be counted: " + calls.obstacle;
    if (calls.value && run_.calls.value) compare_calls(run_.calls, calls);
    return runner;
  } catch (const InputError& error) {
    base_obstacle_ = fmt::format("the base cannot be run: {}", error.what());
    return std::nullopt;
  }

  void compare_with_saved() {
    base_obstacle_ = "the base is a saved report, and only times of one run can be compared; give its objects";
    if (!run_.calls.value) return;
    const auto saved = std::ranges::find_if(program_.base->runs, [&](const WorkloadRun& each) {
      return each.digest == run_.digest && each.kernel == run_.kernel && each.calls.value;
    });
    if (saved != program_.base->runs.end()) {
      compare_calls(run_.calls, saved->calls);
    } else {
      run_.calls.obstacle = "the base is a saved report without calls for this workload as it is now; give its objects";
    }
  }

  const MeasuredObject& object_;
  const MeasuredProgram& program_;
  const DeclaredRun& declared_;
  Kernel& kernel_;
  Load place_;
  WorkloadRun run_;
  Workload base_workload_;
  std::string base_obstacle_;
};

}  // namespace

std::string calls_text(double calls) { return fmt::format("{:.12g}", std::round(calls * 1000) / 1000); }

std::string nanoseconds_text(double nanoseconds) { return fmt::format("{:.1f}", nanoseconds); }

WorkloadRunner::WorkloadRunner(const Config& config, const std::vector<Input>& inputs) : inputs_(inputs) {
  for (const Input& input : inputs) runs_.push_back(read_declared_runs(config, input));
}

void WorkloadRunner::run(Measurement& measurement, const Kernels& kernels, const Base* base) const {
  for (std::size_t i = 0; i < inputs_.size(); ++i) {
    MeasuredObject& object = measurement.objects[i];
    const std::vector<std::size_t> indices = inputs_[i].programs();
    for (const DeclaredRun& declared : runs_[i]) {
      const std::string& configuration = declared.configuration.name;
      const std::string contents =
          digest_of_workload(declared.workload, measurement.configuration_digests.at(configuration));
      for (const std::size_t index : declared.programs) {
        MeasuredProgram& program = object.programs.at(std::ranges::find(indices, index) - indices.begin());
        program.workloads.emplace(declared.workload.name, configuration);
        if (program.figures.loads.empty()) continue;
        for (const auto& kernel : kernels) {
          if (program.figures.counterpart({.kernel = kernel->name(), .configuration = configuration}) == nullptr)
            continue;
          program.figures.runs.push_back(
              ProgramRun(object, program, declared, *kernel, contents).measure(inputs_[i], index, base));
        }
        if (program.base && base->object(program.base_object) == nullptr) measurement.base->lacks_loads = true;
      }
    }
  }
}

}  // namespace bpftrim
