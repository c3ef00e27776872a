#include <fmt/core.h>

#include <algorithm>

#include "driver/declarations.h"
#include "driver/replay/derivation.h"
#include "driver/specialize/specialization_job.h"
#include "formats/rewrites/updates.h"

namespace bpftrim {
namespace {

constexpr DeclarationKind kSpecializations{"specialization", "specialize", "an object"};

/// The tables and the guards are global data. A program that has none of its own may load on kernels without that.
void require_global_data(const SpecializationJob& job, KernelVersion oldest) {
  if (oldest >= KernelVersion{5, 2} || job.record.specialization.snapshots.empty()) return;
  for (const std::size_t program : job.input.programs()) {
    const auto uses_globals = [&](std::size_t index) {
      return std::ranges::count(job.input.function(index).environment.references, RefKind::Global, &Reference::kind) >
             0;
    };
    if (std::ranges::any_of(job.input.reach(program), uses_globals)) continue;
    throw InputError(
        fmt::format("{}: specialized code keeps its tables in global data, which needs --min-kernel 5.2, "
                    "and {} loads without",
                    job.input.path.string(), job.input.function(program).name));
  }
}

/// Whatever the search times runs armed.
Workload armed_workload(Workload workload, const Object& specialized) {
  std::ranges::move(arming_entries(specialized), std::back_inserter(workload.entries));
  return workload;
}

class SpecializeRun {
 public:
  SpecializeRun(const SpecializeRequest& request, const Frontend& frontend)
      : request_(request), search_(request.search), frontend_(frontend) {}

  SpecializeResult finish() && {
    read_jobs();
    OptimizeResult result;
    if (!jobs_.empty()) {
      SearchJob search = plan_search();
      for (SpecializationJob& job : jobs_) at_origin(job.declared.origin, [&] { job.try_fusing(search_); });
      const Kernels kernels = search.start_kernels();
      const std::vector<Input> specialized = specialize(search.options, kernels);
      result = search.run(specialized, kernels);
      if (auto disagreement = compare(result, kernels)) return {.disagreement = std::move(disagreement)};
      result.report.deadline_reached = search_.deadline().has_passed();
    }
    write(result);
    return {std::move(jobs_), std::move(result.report)};
  }

 private:
  void add_job(const DeclaredSpecialization& declared, const std::filesystem::path& output) {
    jobs_.emplace_back(declared, output, search_);
    at_origin(declared.origin, [&] {
      const TrafficFiles traffic{.packets = declared.packets, .maps = declared.maps, .warm_ups = declared.warm_ups};
      FileUses others = traffic.beside(search_.files());
      others.push_back({declared.programs, "the list of programs"});
      frontend_.check_files({declared.object}, {{output, declared.object}}, others);
    });
  }

  void read_jobs() {
    if (request_.specialization) {
      add_job(*request_.specialization, request_.output);
      return;
    }
    const std::vector<DeclaredSpecialization>& all = search_.project.config.specializations;
    dropped_ = kSpecializations.dropped(search_.own_rewrites().specializations, all, search_.project, request_.output);
    frontend_.check_files({}, {}, search_.files());
    for (const DeclaredSpecialization& declared : all) add_job(declared, request_.output / declared.output);
  }

  /// Finds whatever is still wrong with the request, before a kernel is started.
  [[nodiscard]] SearchJob plan_search() const {
    std::vector<Input> compiled;
    compiled.reserve(jobs_.size());
    for (const SpecializationJob& job : jobs_) compiled.push_back(job.input);
    SearchJob search(search_, frontend_, compiled);
    for (const SpecializationJob& job : jobs_) require_global_data(job, search.options.settings.oldest_kernel);
    return search;
  }

  /// Also gives the search a workload for each result.
  std::vector<Input> specialize(OptimizeOptions& options, const Kernels& kernels) {
    std::vector<Input> specialized;
    for (SpecializationJob& job : jobs_) {
      at_origin(job.declared.origin, [&] {
        specialized.push_back(job.specialize(search_, kernels, options.settings.oldest_kernel, options.setups));
      });
      const Object& object = specialized.back().object;
      options.declared_runs[specialized.size() - 1] = {
          {armed_workload(job.workload, object), {.setup = job.setup}, job.entries_in(object)}};
      for (const std::string& line : job.warnings) frontend_.warn(fmt::format("{}: {}", job.input.path.string(), line));
    }
    return specialized;
  }

  std::optional<std::string> compare(const OptimizeResult& result, const Kernels& kernels) {
    for (std::size_t i = 0; i < jobs_.size(); ++i) {
      SpecializationJob& job = jobs_[i];
      if (const auto difference = job.compare(Object::parse(result.objects[i], job.output.string()), kernels))
        return fmt::format("{}: on {}, {}", job.input.path.string(), job.declared.packets.string(), *difference);
    }
    return std::nullopt;
  }

  void write(const OptimizeResult& result) const {
    ResultFiles files(search_.rewrites, [&](RewriteFile& file) {
      result.changes.apply_to(file);
      for (const std::string& name : dropped_) file.drop_result(name);
      for (const SpecializationJob& job : jobs_) file.put_specialization(job.record, job.output);
    });
    for (std::size_t i = 0; i < jobs_.size(); ++i) files.add(jobs_[i].output, result.objects[i]);
    files.commit();
    for (const std::string& name : dropped_) frontend_.warn(kSpecializations.drop_note(search_.rewrites, name));
  }

  const SpecializeRequest& request_;
  const SearchRequest& search_;
  const Frontend& frontend_;
  std::vector<SpecializationJob> jobs_;
  /// The recorded specializations that are no longer declared.
  std::vector<std::string> dropped_;
};

}  // namespace

SpecializeResult specialize_files(const SpecializeRequest& request, const Frontend& frontend) {
  return SpecializeRun(request, frontend).finish();
}

SiteListing list_sites(const std::filesystem::path& object, const SearchRequest& search, const Frontend& frontend) {
  const Input input = read_inputs({object}).front();
  frontend.check_files({object}, {}, search.files());
  return {object.string(), std::make_unique<Specializer>(input.object, search.resizable_maps())};
}

}  // namespace bpftrim
