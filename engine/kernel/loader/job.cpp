#include "kernel/loader/job.h"

#include <algorithm>
#include <type_traits>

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
    if (auto problem =
            link_programs(job_, [this](std::size_t index, const Submission& linked) { load(index, linked); })) {
      return {.link_problem = std::move(*problem)};
    }
    JobResult result{.verdicts = verdicts_, .walks = walks_};
    if (trial_ && std::ranges::all_of(verdicts_, &LoadResult::loaded)) {
      submit_as(job_.programs.front(), types_.front(), {.license = job_.license, .insns = kReturnZero},
                [&](const Submission& empty) { trial_->run(maps_, empty, result); });
    }
    return result;
  }

 private:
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
        LoadResult attempt = submit_as(program, type, linked, ask);
        if (best == nullptr || gets_further(attempt, verdict)) {
          best = &type;
          verdict = std::move(attempt);
        }
        if (verdict.is_undecided) return;
        if (!verdict.loaded) continue;
        types_.at(index) = type;
        return;
      }
      if (best == nullptr || verdict.log.empty() || job_.notes_walks || trial_) return;
      const VerifierTimeLimit limit = begin(index);
      submit_as(program, *best, linked, [&](const Submission& submission) { trace_refusal(submission, verdict); });
    } catch (const Refusal& refusal) {
      verdict = {.reason = refusal.what(), .type = program_type_name(types.front().type)};
    }
  }

  [[nodiscard]] bool is_stand_in() const { return job_.trial && job_.trial->arguments; }

  [[nodiscard]] std::vector<ProgramType> types_to_try(std::size_t index) const {
    if (is_stand_in()) return {{BPF_PROG_TYPE_RAW_TRACEPOINT}};
    // A tail call keeps the type of its caller.
    if (trial_ && job_.roots.at(index) != index) return {types_.at(job_.roots[index])};
    return job_.programs.at(index).types;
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
      return (job_.notes_walks ? verify_and_note_walk(submission, walks_.at(index)) : verify(submission)).result;
    }();
    if (probe_) result.work = probe_->take(submission.insns);
    if (job_.counts_work && !result.is_undecided && total_visits(result.work) < result.verified_instructions) {
      const VerifierTimeLimit limit = begin(index);
      result.work = count_by_log(submission);
    }
    return result;
  }

  template <class Submit>
  std::invoke_result_t<Submit, Submission> submit_as(const ProgramSpec& program, const ProgramType& type,
                                                     Submission submission, Submit submit) {
    if (!trial_ || !trial_->has_loaded(0)) maps_.forget_owners();
    const Target target = find_target(is_stand_in() ? ProgramSpec{} : program, type);
    const std::vector<bpf_insn> insns = maps_.bind(submission.insns);
    submission.type = static_cast<bpf_prog_type>(type.type);
    submission.insns = insns;
    submission.without_perfmon = job_.without_perfmon;
    submission.options.prog_flags |= type.flags;
    submission.options.expected_attach_type = static_cast<bpf_attach_type>(target.attach_type);
    submission.options.attach_btf_id = target.btf_id;
    submission.options.attach_btf_obj_fd = std::max(target.module.get(), 0);
    return submit(submission);
  }

  const Job& job_;
  const JobProgress& progress_;
  std::optional<WorkProbe> probe_;
  MapSet maps_;
  std::vector<LoadResult> verdicts_;
  std::vector<Walk> walks_;
  /// What each program has loaded as.
  std::vector<ProgramType> types_;
  std::optional<TrialRunner> trial_;
};

}  // namespace

JobResult run_job(const Job& job, JobSite site, const JobProgress& progress) {
  return JobRunner(job, site, progress).run();
}

}  // namespace bpftrim
