#include "kernel/loader/job.h"

#include <fcntl.h>
#include <sys/syscall.h>

#include <algorithm>
#include <cerrno>
#include <type_traits>

#include "kernel/loader/extension.h"
#include "kernel/loader/kernel_types.h"
#include "kernel/loader/kfuncs.h"
#include "kernel/loader/linker.h"
#include "kernel/loader/map_set.h"
#include "kernel/loader/syscalls.h"
#include "kernel/loader/time_limit.h"
#include "kernel/loader/trial_runner.h"
#include "kernel/loader/work_count.h"

namespace bpftrim {
namespace {

class JobRunner {
 public:
  JobRunner(const Job& job, JobSite site, const JobProgress& progress)
      : job_(job),
        site_(site),
        progress_(progress),
        maps_(job.trial ? with_globals(job.maps, job.trial->entries) : job.maps),
        verdicts_(job.programs.size()),
        walks_(job.programs.size()),
        types_(job.programs.size()) {
    if (job.trial) trial_.emplace(job);
    try {
      if (job.counts_work && site == JobSite::Guest) probe_.emplace();
    } catch (const Refusal&) {  // The log tells the same, more slowly.
      probe_.reset();
    }
  }

  JobResult run() {
    for (const Job& extended : job_.extended) named_.push_back(load_extended(extended));
    const auto take = [this](std::size_t index, const Submission& linked, const btf* types) {
      own_types_ = types;
      load(index, linked);
    };
    if (auto problem = link_programs(job_, take)) return {.link_problem = std::move(*problem)};
    JobResult result{.verdicts = verdicts_, .walks = walks_};
    if (trial_ && std::ranges::all_of(verdicts_, &LoadResult::loaded)) {
      submit_as(0, types_.front(), {.license = job_.license, .insns = kReturnZero},
                [&](const Submission& empty) { trial_->run(maps_, empty, result); });
    }
    return result;
  }

 private:
  [[nodiscard]] ExtendedProgram load_extended(const Job& job) const {
    if (job.programs.empty()) return {};
    const JobProgress silence;
    JobRunner runner(job, site_, silence);
    const JobResult result = runner.run();
    if (!runner.last_.program)
      runner.last_.problem = result.link_problem.empty() ? result.verdicts.at(0).reason : result.link_problem;
    return std::move(runner.last_);
  }

  void load(std::size_t index, const Submission& linked) {
    if (std::ranges::count(job_.given_up, index) > 0) {
      verdicts_.at(index).is_undecided = true;
      return;
    }
    maps_.use_btf(static_cast<int>(linked.options.prog_btf_fd));
    const ProgramSpec& program = job_.programs.at(index);
    const std::vector<ProgramType> types = types_to_try(index);
    LoadResult& verdict = verdicts_.at(index);
    walks_.at(index).calls = calls_in(linked.insns);
    const auto ask = [&](const Submission& submission) { return judge(index, submission); };
    try {
      const ProgramType* best = nullptr;
      for (const ProgramType& type : types) {
        LoadResult attempt = submit_as(index, type, linked, ask);
        // A result must load as an extension of the same type as its original.
        if (program.is_extension() && !is_named(index)) attempt.type += " of " + program_type_name(type.type);
        if (best == nullptr || gets_further(attempt, verdict)) {
          best = &type;
          verdict = std::move(attempt);
        }
        if (verdict.is_undecided) return;
        if (!verdict.loaded) continue;
        types_.at(index) = type;
        return;
      }
      if (best == nullptr || verdict.log.empty() || trial_) return;
      const VerifierTimeLimit limit = begin(index);
      submit_as(index, *best, linked, [&](const Submission& submission) { trace_refusal(submission, verdict); });
    } catch (const Refusal& refusal) {
      verdict = {.reason = refusal.what(), .type = program_type_name(program.types.front().type)};
    }
  }

  [[nodiscard]] bool is_stand_in() const { return job_.trial && job_.trial->arguments; }

  [[nodiscard]] std::vector<ProgramType> types_to_try(std::size_t index) const {
    if (is_stand_in()) return {{BPF_PROG_TYPE_RAW_TRACEPOINT}};
    // A tail call keeps the type of its caller.
    if (trial_ && job_.roots.at(index) != index) return {types_.at(job_.roots[index])};
    const ProgramSpec& program = job_.programs.at(index);
    return program.is_extension() && !is_named(index) ? program.extended_types : program.types;
  }

  [[nodiscard]] bool is_named(std::size_t index) const {
    return index < job_.extended.size() && !job_.extended[index].programs.empty();
  }

  Target target_for(std::size_t index, const ProgramType& type, const Submission& submission) {
    const ProgramSpec& program = job_.programs.at(index);
    if (is_stand_in() || !program.is_extension())
      return kernel_types_.target(is_stand_in() ? ProgramSpec{} : program, type);
    return is_named(index) ? function_of(named_.at(index), program.target) : made_up_target(program, type, submission);
  }

  [[nodiscard]] VerifierTimeLimit begin(std::size_t index) const {
    if (progress_) progress_(index);
    return VerifierTimeLimit(job_.time_limit);
  }

  LoadResult judge(std::size_t index, const Submission& submission) {
    if (probe_) probe_->forget();
    LoadResult result = [&] {
      const VerifierTimeLimit limit = begin(index);
      if (trial_) return trial_->load(index, submission);
      Verified verified = job_.notes_walks ? verify_and_note_walk(submission, walks_.at(index)) : verify(submission);
      const int types = static_cast<int>(submission.options.prog_btf_fd);
      last_ = {std::move(verified.program), Descriptor(types > 0 ? ::fcntl(types, F_DUPFD_CLOEXEC, 1) : -1)};
      return std::move(verified.result);
    }();
    if (probe_) result.work = probe_->take(submission.insns);
    if (job_.counts_work && !result.is_undecided && total_visits(result.work) < result.verified_instructions) {
      const VerifierTimeLimit limit = begin(index);
      result.work = count_by_log(submission);
    }
    return result;
  }

  template <class Submit>
  std::invoke_result_t<Submit, Submission> submit_as(std::size_t index, const ProgramType& type, Submission submission,
                                                     Submit submit) {
    if (!trial_ || !trial_->has_loaded(0)) maps_.forget_owners();
    const Target target = target_for(index, type, submission);
    std::vector<bpf_insn> insns = maps_.bind(submission.insns);
    kfuncs_.bind(insns, own_types_, submission.options);
    submission.type = target.program ? BPF_PROG_TYPE_EXT : static_cast<bpf_prog_type>(type.type);
    submission.insns = insns;
    submission.without_perfmon = job_.without_perfmon;
    submission.options.prog_flags |= type.flags;
    submission.options.expected_attach_type = static_cast<bpf_attach_type>(target.attach_type);
    submission.options.attach_btf_id = target.btf_id;
    submission.options.attach_btf_obj_fd = target.module;
    submission.options.attach_prog_fd = std::max(target.program.get(), 0);
    return submit(submission);
  }

  const Job& job_;
  JobSite site_;
  const JobProgress& progress_;
  KernelTypes kernel_types_;
  KfuncBinder kfuncs_{job_.kfuncs, kernel_types_};
  /// While a linked program is in hand.
  const btf* own_types_ = nullptr;
  /// For each of `Job::extended`.
  std::vector<ExtendedProgram> named_;
  /// The program that was verified last.
  ExtendedProgram last_;
  std::optional<WorkProbe> probe_;
  MapSet maps_;
  std::vector<LoadResult> verdicts_;
  std::vector<Walk> walks_;
  /// What each program has loaded as.
  std::vector<ProgramType> types_;
  std::optional<TrialRunner> trial_;
};

/// Returns the first problem.
std::string insert_modules(const std::vector<KernelModule>& modules) {
  std::string problem;
  for (const auto& [name, file] : modules) {
    if (::syscall(SYS_init_module, file.data(), file.size(), "") != 0 && errno != EEXIST && problem.empty())
      problem = name + " (" + error_text(errno) + ")";
  }
  return problem;
}

}  // namespace

JobResult run_job(const Job& job, JobSite site, const JobProgress& progress) {
  const std::string problem = site == JobSite::Guest ? insert_modules(job.modules) : "";
  JobResult result = JobRunner(job, site, progress).run();
  result.module_problem = problem;
  return result;
}

}  // namespace bpftrim
