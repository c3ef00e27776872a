#include <fmt/format.h>

#include <algorithm>

#include "driver/check/load_progress.h"
#include "driver/check/measure/outcome.h"
#include "driver/explain/explain.h"
#include "driver/init/steps.h"
#include "driver/kernel_choice.h"
#include "kernel/images/store.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

/// The versions that Debian serves beyond the stock kernels, the oldest first.
std::vector<std::string> later_versions(const Frontend& frontend) {
  std::vector<std::string> problems;
  std::vector<std::string> versions;
  try {
    for (const ServedKernel& kernel : served_kernels(host_machine(), problems)) {
      const std::string version = series_of(kernel.release);
      if (leading_numbers(version) > leading_numbers(kStockKernels.back()) &&
          std::ranges::count(versions, version) == 0)
        versions.push_back(version);
    }
  } catch (const EnvironmentError& error) {
    problems.emplace_back(error.what());
  }
  if (versions.empty() && !problems.empty()) frontend.warn("going on without later kernels: " + problems.front());
  return versions;
}

/// As a configuration in `folder` must name it.
std::string spelling_in(const fs::path& folder, const KernelSource& source) {
  std::vector<std::string> parts = source.parts;
  for (std::string& part : parts) {
    if (source.has_siblings() || is_url(part) || fs::path(part).is_absolute()) continue;
    part = fs::proximate(part, fs::absolute(folder / ".")).string();
    if (part.find('/') == std::string::npos) part.insert(0, "./");
  }
  if (parts.empty()) return source.name;
  const std::string text =
      fmt::format("{}{}{}{}", source.kind == KernelSource::Kind::Registry ? "oci://" : "", fmt::join(parts, " + "),
                  source.machine == nullptr ? "" : "/", source.machine == nullptr ? "" : source.machine->name);
  // An image is called by its path, which depends on the current folder.
  const bool has_own_name = source.name != parse_kernel(text).name && source.name != source.parts.front();
  return has_own_name ? fmt::format("{}={}", source.name, text) : text;
}

class Initializer {
 public:
  Initializer(Survey& survey, const Frontend& frontend) : survey_(survey), frontend_(frontend) {
    for (const Input& input : survey_.inputs()) {
      for (const std::string& function : undefined_functions(input.object))
        draft_.stubs.insert(literal_pattern(function));
    }
    values_ = most_code_values(survey_.inputs());
  }

  [[nodiscard]] const std::vector<Input>& inputs() const { return survey_.inputs(); }

  void try_kernels(const std::vector<KernelSource>& sources) {
    start(sources);
    find_setups();
  }

  void try_default_kernels() {
    for (const std::string_view version : kStockKernels) offer(version);
    if (sources_.empty()) throw EnvironmentError("no kernel has started; name one with --kernel");
    find_setups();
    if (const ProgramPlaces failing = failing_programs(survey_.programs()); !failing.empty())
      try_later_kernels(failing);
    drop_idle_kernels();
  }

  /// `folder` is that of the configuration.
  std::pair<ProjectDraft, Measurement> finish(const fs::path& folder) {
    Measurement measurement = measure_all();
    look_behind_switches(measurement);
    explain_loads(measurement, {inputs(), nullptr, survey_.kernels(), draft_.setups()},
                  [](const MeasuredProgram& /*program*/, const Load& /*load*/) { return false; });
    std::ranges::stable_sort(sources_, {}, [&](const KernelSource& source) {
      return std::ranges::find_if(measurement.kernels,
                                  [&](const KernelName& kernel) { return source.gives(kernel.name); });
    });
    for (const KernelSource& source : sources_) {
      std::vector<std::string> releases;
      for (const KernelName& kernel : measurement.kernels) {
        if (source.gives(kernel.name)) releases.push_back(kernel.release);
      }
      draft_.kernels.push_back({spelling_in(folder, source), fmt::format("{}", fmt::join(releases, ", "))});
    }
    allow_todays_figures(measurement, draft_);
    return {draft_, std::move(measurement)};
  }

 private:
  void start(const std::vector<KernelSource>& sources) {
    survey_.add_kernels(open_kernels({.config = {.kernels = sources}}, frontend_, machines_of(inputs())));
    sources_.insert(sources_.end(), sources.begin(), sources.end());
  }

  /// Starts a kernel that the user has not asked for, if it can.
  bool offer(std::string_view version) {
    try {
      start({parse_kernel(version)});
      return true;
    } catch (const EnvironmentError& error) {
      frontend_.warn(fmt::format("going on without {}: {}", version, error.what()));
      return false;
    }
  }

  /// If Debian's newest loads some of the programs, it stays, and so does the oldest that loads as many.
  void try_later_kernels(ProgramPlaces failing) {
    std::vector<std::string> versions = later_versions(frontend_);
    if (versions.empty() || !offer(versions.back())) return;
    const ProjectDraft with_stock = draft_;
    guess_program_types(survey_, draft_);
    const ProgramPlaces hopeless = failing_programs(failing_programs(failing), values_);
    for (const ProgramPlace& place : hopeless) failing.erase(place);
    if (failing.empty()) {
      drop(sources_.back());
      draft_ = with_stock;
      return;
    }
    find_setups();
    for (const ProgramPlace& place : failing_programs(failing)) failing.erase(place);
    // Builds differ in their options, so a later one may load less.
    versions.pop_back();
    for (const std::string& version : versions) {
      if (!offer(version) || survey_.all_load_on(sources_.back(), failing, draft_.setups().front().setup)) break;
      drop(sources_.back());
    }
  }

  void drop(const KernelSource& source) {
    survey_.drop_kernels(source);
    sources_.erase(std::ranges::find(sources_, source));
  }

  /// A kernel that loads nothing would gate nothing.
  void drop_idle_kernels() {
    std::set<std::string> useful;
    for (const MeasuredObject& object : measure_all().objects) {
      for (const MeasuredProgram& program : object.programs) {
        for (const Load& load : program.figures.loads) {
          if (load.result.loaded) useful.insert(load.kernel);
        }
      }
    }
    for (const KernelSource& source : std::vector(sources_)) {
      if (!useful.empty() && std::ranges::none_of(useful, [&](const std::string& name) { return source.gives(name); }))
        drop(source);
    }
  }

  void find_setups() {
    const LoadProgress progress(inputs(), survey_.kernels(), frontend_);
    guess_program_types(survey_, draft_);
    confirm_values(survey_, values_, draft_);
  }

  /// Those that no kernel loads under the default configuration, or with these values.
  ProgramPlaces failing_programs(const ProgramPlaces& programs, const std::optional<SwitchSettings>& values = {}) {
    ProgramPlaces failing;
    const LoadSetup setup = values ? draft_.setup_with(*values) : draft_.setups().front().setup;
    for (const auto& [place, verdict] : survey_.best_verdicts(programs, setup)) {
      if (!is_sound(verdict)) failing.insert(place);
    }
    return failing;
  }

  Measurement measure_all() {
    const LoadProgress progress(inputs(), survey_.kernels(), frontend_);
    return measure(inputs(), survey_.kernels(), draft_.setups(), {.switch_loads = SwitchLoads::None});
  }

  /// That takes another load on each kernel, so it is only done where it may raise a budget.
  void look_behind_switches(Measurement& measurement) {
    const LoadProgress progress(inputs(), survey_.kernels(), frontend_);
    for (std::size_t index = 0; index < inputs().size(); ++index) {
      std::vector<MeasuredProgram>& programs = measurement.objects[index].programs;
      std::set<std::string> hiding;
      for (const MeasuredProgram& program : programs) {
        if (least_coverage(program) < kUsualCoverage) hiding.insert(program.name);
      }
      if (hiding.empty()) continue;
      const auto selects = [&](const ProgramName& program) { return hiding.contains(program.name); };
      MeasuredObject again = measure(inputs()[index], survey_.kernels(), draft_.setups(),
                                     {.selects = selects, .switch_loads = SwitchLoads::Unknown});
      for (std::size_t at = 0; at < programs.size(); ++at) {
        if (hiding.contains(programs[at].name)) programs[at] = std::move(again.programs[at]);
      }
    }
  }

  Survey& survey_;
  const Frontend& frontend_;
  SwitchSettings values_;
  ProjectDraft draft_;
  std::vector<KernelSource> sources_;
};

}  // namespace

std::pair<ProjectDraft, Measurement> draft_project(Survey& survey, const std::vector<KernelSource>& named,
                                                   const fs::path& folder, const Frontend& frontend) {
  Initializer initializer(survey, frontend);
  if (named.empty()) {
    initializer.try_default_kernels();
  } else {
    initializer.try_kernels(named);
  }
  return initializer.finish(folder);
}

}  // namespace bpftrim
