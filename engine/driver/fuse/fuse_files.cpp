#include <fmt/format.h>

#include <algorithm>

#include "driver/declarations.h"
#include "driver/fuse/fusion_job.h"
#include "formats/rewrites/updates.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

constexpr DeclarationKind kFusions{"fusion", "fuse", "tail-calls, chain or seccomp"};

/// Results lie in one folder with those of `optimize` and `apply`, which keep the names of their inputs.
void refuse_names_of_inputs(const std::vector<FusionJob>& jobs) {
  for (const FusionJob& job : jobs) {
    for (const FusionJob& other : jobs) {
      for (const fs::path& input : other.inputs) {
        if (input.filename() != job.record.name) continue;
        throw InputError(fmt::format("{}: the output has the name of the input {}; give it another",
                                     job.declared.origin, input.string()));
      }
    }
  }
}

void require_distinct_outputs(const std::vector<FusionJob>& jobs) {
  for (const FusionJob& job : jobs) {
    for (const FusionJob& other : jobs) {
      if (&job != &other && std::ranges::count(other.filter_paths, job.output) > 0)
        throw InputError(
            fmt::format("{}: {} is also a part of {}", job.declared.origin, job.record.name, other.record.name));
    }
  }
}

class FuseRun {
 public:
  FuseRun(const FuseRequest& request, const Frontend& frontend)
      : request_(request), search_(request.search), frontend_(frontend), traffic_(request.traffic) {}

  FuseResult finish() && {
    read_jobs();
    for_each_job([&](FusionJob& job) {
      if (!job.record.programs) fuse_filters(job);
    });
    require_distinct_outputs(jobs_);
    // This needs no kernel, and finds whatever is wrong with the inputs before one is started.
    for_each_fusion([&](FusionJob& job) {
      check_files(job, {job.output});
      job.fit(search_);
    });
    OptimizeResult result = split_and_optimize();
    write(result);
    return {std::move(jobs_), std::move(result.report)};
  }

 private:
  void for_each_job(const std::function<void(FusionJob&)>& work) {
    for (FusionJob& job : jobs_) at_origin(job.declared.origin, [&] { work(job); });
  }

  /// For the jobs that are of programs.
  void for_each_fusion(const std::function<void(FusionJob&)>& work) {
    for_each_job([&](FusionJob& job) {
      if (job.record.programs) work(job);
    });
  }

  void read_jobs() {
    if (std::optional<DeclaredFusion> only = request_.fusion) {
      if (only->fusion && only->fusion->kind == FusionKind::Chain) only->inputs = frontend_.bpf_objects(only->inputs);
      const FusionJob& job = jobs_.emplace_back(*only, request_.output, search_);
      std::ranges::copy(job.timing_dumps, std::back_inserter(traffic_.maps));
      return;
    }
    const std::vector<DeclaredFusion>& all = search_.project.config.fusions;
    dropped_ = kFusions.dropped(search_.own_rewrites().fusions, all, search_.project, request_.output);
    frontend_.check_files({}, {}, traffic_.beside(search_.files()));
    for (const DeclaredFusion& declared : all) jobs_.emplace_back(declared, request_.output / declared.output, search_);
    refuse_names_of_inputs(jobs_);
  }

  /// A fused object may replace its first input. Of policies, only a raw filter that is optimized alone may go.
  void check_files(const FusionJob& job, const FilePaths& outputs) const {
    const bool may_replace = job.record.programs || (job.inputs.size() == 1 && !job.policies.front().profile);
    std::vector<ResultPath> results;
    for (const fs::path& output : outputs) {
      if (!may_replace && is_among(output, job.inputs))
        throw InputError(fmt::format("{}: cannot be both an input and the result", output.string()));
      results.push_back({output, job.inputs.front()});
    }
    FileUses others = TrafficFiles{traffic_.packets, job.declared.maps}.beside(search_.files());
    others.push_back({job.declared.programs, "the list of programs"});
    FilePaths inputs = job.inputs;
    inputs.push_back(job.declared.frequencies);
    frontend_.check_files(inputs, results, others);
  }

  void fuse_filters(FusionJob& job) const {
    check_files(job, {job.output});
    const CompiledPolicies compiled = compile_policies(job.policies, job.declared.arch, job.declared.target);
    job.seccomp = fuse_seccomp(compiled.filters, {job.declared.frequencies, compiled.arch, search_.deadline()});
    std::ranges::copy(compiled.warnings, std::back_inserter(job.seccomp.warnings));
    job.filter_assumptions = compiled.assumptions;
    job.record.build = compiled.build;
    job.record.arch = job.seccomp.arch;
    const std::vector<SeccompFusion::Output>& parts = job.seccomp.outputs;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      job.filter_paths.push_back(parts.size() == 1 ? job.output : part_path(job.output, i));
      job.record.filters.push_back(parts[i].code.bytes());
    }
    check_files(job, job.filter_paths);
  }

  [[nodiscard]] std::vector<Input> fused_objects() const {
    std::vector<Input> inputs;
    for (const FusionJob& job : jobs_) {
      if (job.fused) inputs.push_back(Input::of(job.output, job.record.object_name(), job.fused->object));
    }
    return inputs;
  }

  OptimizeResult split_and_optimize() {
    const std::vector<Input> whole = fused_objects();
    if (whole.empty()) return {.rewrites = search_.own_rewrites()};
    SearchJob search(search_, frontend_, whole);
    search.read_workloads(traffic_, whole);
    const Kernels kernels = search.start_kernels();
    for_each_fusion([&](FusionJob& job) {
      job.fit_to_kernels(search_, search.options.settings.oldest_kernel, kernels, search.options.setups);
    });
    return search.run(fused_objects(), kernels);
  }

  void write(const OptimizeResult& result) const {
    ResultFiles files(search_.rewrites, [&](RewriteFile& file) {
      result.changes.apply_to(file);
      for (const std::string& name : dropped_) file.drop_result(name);
      for (const FusionJob& job : jobs_) file.put_fusion(job.record, job.output);
    });
    auto object = result.objects.begin();
    for (const FusionJob& job : jobs_) {
      if (job.fused) files.add(job.output, *object++);
      for (std::size_t i = 0; i < job.filter_paths.size(); ++i) files.add(job.filter_paths[i], job.record.filters[i]);
    }
    files.commit();
    for (const FusionJob& job : jobs_) {
      if (!job.fused) clear_earlier_filters(job.inputs, job.output, job.filter_paths, frontend_);
      std::ranges::for_each(job.seccomp.warnings, frontend_.warn);
    }
    for (const std::string& name : dropped_) frontend_.warn(kFusions.drop_note(search_.rewrites, name));
  }

  const FuseRequest& request_;
  const SearchRequest& search_;
  const Frontend& frontend_;
  TrafficFiles traffic_;
  std::vector<FusionJob> jobs_;
  /// The recorded fusions that are no longer declared.
  std::vector<std::string> dropped_;
};

}  // namespace

FuseResult fuse_files(const FuseRequest& request, const Frontend& frontend) try {
  return FuseRun(request, frontend).finish();
} catch (const DeadlinePassed&) {
  // No compiled code could stand in for the result, and an earlier result is better than none.
  throw EnvironmentError("the deadline came before the fusion was proved and checked; nothing is written");
}

void clear_earlier_filters(const FilePaths& inputs, const fs::path& whole, const FilePaths& written,
                           const Frontend& frontend) {
  const bool is_split = written.size() > 1;
  std::error_code ignored;
  if (is_split) {
    frontend.warn(fmt::format("the result is {} filters, not {}; install them in this order: {}", written.size(),
                              whole.string(),
                              fmt::join(std::vector<std::string>(written.begin(), written.end()), " ")));
    if (fs::is_regular_file(whole, ignored) && !fs::remove(whole, ignored))
      frontend.warn(fmt::format("{}: is out of date, and cannot be removed", whole.string()));
  }
  const fs::path next = part_path(whole, is_split ? written.size() : 0);
  if (fs::exists(next, ignored) && !is_among(next, inputs))
    frontend.warn(fmt::format("{}: is not part of this result; remove it if an earlier run left it", next.string()));
}

}  // namespace bpftrim
