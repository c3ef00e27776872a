#include "driver/init/init.h"

#include <fmt/format.h>
#include <fnmatch.h>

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

void require_good_action(const std::string& action) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 ||
           std::string_view("._-/@").find(c) != std::string_view::npos;
  };
  if (::fnmatch("?*/?*@?*", action.c_str(), 0) != 0 || !std::ranges::all_of(action, is_plain))
    throw InputError(fmt::format(R"(--action: expected OWNER/REPOSITORY@REF, not "{}")", action));
}

void require_room(const FilePaths& files, bool overwrites) {
  for (const fs::path& file : files) {
    if (file.empty()) continue;
    require_writable(file);
    std::error_code ignored;
    if (!overwrites && fs::exists(fs::symlink_status(file, ignored)))
      throw InputError(fmt::format("{} exists; give --force to replace it, or name another file", file.string()));
  }
}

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
  Initializer(std::vector<Input> inputs, const Frontend& frontend) : survey_(std::move(inputs)), frontend_(frontend) {
    if (survey_.programs().empty()) throw InputError("the objects hold no program");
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

  void drop(const KernelSource source) {
    survey_.drop_kernels(source);
    std::erase(sources_, source);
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

  Survey survey_;
  const Frontend& frontend_;
  SwitchSettings values_;
  ProjectDraft draft_;
  std::vector<KernelSource> sources_;
};

/// The folder that a workflow's paths start from.
fs::path repository_root() {
  for (fs::path folder = fs::current_path(); folder.has_relative_path(); folder = folder.parent_path()) {
    if (fs::exists(folder / ".git")) return folder;
  }
  return fs::current_path();
}

WorkflowParts workflow_parts(const InitRequest& request, const FilePaths& objects, const fs::path& config) {
  const fs::path root = repository_root();
  const auto from_root = [&](const fs::path& path) {
    return fs::absolute(path).lexically_normal().lexically_relative(root);
  };
  WorkflowParts parts{
      .action = request.action, .build_command = request.build_command, .root = root, .config = from_root(config)};
  std::ranges::transform(objects, std::back_inserter(parts.objects), from_root);
  return parts;
}

}  // namespace

InitReport init_project(const InitRequest& request, const Frontend& frontend) {
  const fs::path config = request.config.empty() ? find_config({}).value_or("bpftrim.yml") : request.config;
  fs::path workflow = request.workflow == "none" ? "" : request.workflow;
  if (request.workflow.empty()) workflow = fs::proximate(repository_root()) / ".github/workflows/bpftrim.yml";
  workflow = workflow.lexically_normal();
  require_good_action(request.action);
  const Project project{.kernels = request.kernels};
  const std::vector<KernelSource> named = project.kernel_sources();
  if (std::ranges::count(named, KernelSource::Kind::None, &KernelSource::kind) > 0)
    throw InputError("init asks a kernel's verifier, so --kernel cannot be none");
  const FilePaths objects = frontend.bpf_objects(request.objects);
  Initializer initializer(read_inputs(objects), frontend);
  frontend.check_files(objects, {}, project.beside({{config, "the configuration"}, {workflow, "the workflow"}}));
  require_room({config, workflow}, request.overwrites);

  if (named.empty()) {
    initializer.try_default_kernels();
  } else {
    initializer.try_kernels(named);
  }
  auto [draft, measurement] = initializer.finish(config.parent_path());
  const std::string text = config_text(draft, request.action);
  const Config written = parse_config(text, config);
  CheckReport check{.checks_budgets = true,
                    .config = config,
                    .measurement = std::move(measurement),
                    .findings = check_setups(written, initializer.inputs())};
  std::ranges::move(judge(check.measurement, written, false), std::back_inserter(check.findings));

  // The kernels may have taken minutes.
  require_room({config, workflow}, request.overwrites);
  write_file(config, text);
  if (!workflow.empty()) write_file(workflow, workflow_text(workflow_parts(request, objects, config)));
  return {std::move(draft), workflow, std::move(check)};
}

}  // namespace bpftrim
