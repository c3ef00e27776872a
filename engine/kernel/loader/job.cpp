#include "kernel/loader/job.h"

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <numeric>
#include <type_traits>

#include "kernel/loader/linker.h"
#include "kernel/loader/map_set.h"
#include "kernel/loader/syscalls.h"
#include "kernel/loader/time_limit.h"
#include "kernel/loader/work_count.h"
#include "support/error.h"

namespace bpftrim {
namespace {

constexpr auto kSampleTime = std::chrono::milliseconds(30);
constexpr int kFewestRounds = 3;
/// An interrupt takes longer than this, and a cache miss or a rare path through the program less.
constexpr std::uint64_t kInterruptNanoseconds = 1000;

double undisturbed_mean(std::vector<std::uint32_t>& readings) {
  std::ranges::sort(readings);
  const std::uint64_t median = readings[readings.size() / 2];
  const auto end = std::ranges::upper_bound(readings, 2 * median + kInterruptNanoseconds, std::less{});
  return std::accumulate(readings.begin(), end, 0.0) / static_cast<double>(end - readings.begin());
}

/// The measurement that `Kernel::time` describes. `empty` is a program of the same type that only returns.
Timing time_runs(const Descriptor& program, const Descriptor& empty, const std::vector<TestInput>& inputs) {
  // The first round fills the caches, and the maps of a program that learns from its traffic.
  for (const TestInput& input : inputs) time_once(program, input);

  std::vector<std::vector<std::uint32_t>> readings(inputs.size());
  std::vector<std::uint32_t> idle;
  const auto end = std::chrono::steady_clock::now() + kSampleTime;
  for (int round = 0; round < kFewestRounds || std::chrono::steady_clock::now() < end; ++round) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      idle.push_back(time_once(empty, inputs[i]));
      readings[i].push_back(time_once(program, inputs[i]));
    }
  }

  double total = 0;
  for (std::vector<std::uint32_t>& each : readings) total += undisturbed_mean(each);
  if (total == 0) throw InputError("the kernel does not time runs of this program type");
  const double overhead = undisturbed_mean(idle);
  return {.nanoseconds = std::max(total / static_cast<double>(inputs.size()) - overhead, 0.0),
          .overhead = overhead,
          .runs = idle.size()};
}

class JobRunner {
 public:
  JobRunner(const Job& job, JobSite site, const JobProgress& progress)
      : job_(job),
        progress_(progress),
        maps_(job.trial ? with_globals(job.maps, job.trial->entries) : job.maps),
        verdicts_(job.programs.size()),
        walks_(job.programs.size()),
        programs_(job.programs.size()) {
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
    if (!job_.trial || !std::ranges::all_of(verdicts_, &LoadResult::loaded))
      return {.verdicts = verdicts_, .walks = walks_};
    // On a thread of its own, since it changes the thread's namespace and affinity.
    return std::async(std::launch::async, &JobRunner::try_out, this, *job_.trial).get();
  }

 private:
  void load(std::size_t index, const Submission& linked) {
    if (std::ranges::count(job_.given_up, index) > 0) {
      verdicts_.at(index).is_undecided = true;
      return;
    }
    maps_.use_btf(static_cast<int>(linked.options.prog_btf_fd));
    const ProgramSpec& program = job_.programs.at(index);
    // A tail call keeps the type of its caller.
    const std::vector<ProgramType> types = job_.trial && index > 0 ? std::vector{first_type_} : program.types;
    LoadResult& verdict = verdicts_.at(index);
    walks_.at(index).calls = calls_in(linked.insns);
    const auto ask = [&](const Submission& submission) { return judge(index, submission); };
    try {
      const ProgramType* best = nullptr;
      for (const ProgramType& type : types) {
        Verified attempt = submit_as(program, type, linked, ask);
        if (best == nullptr || gets_further(attempt.result, verdict)) {
          best = &type;
          verdict = std::move(attempt.result);
        }
        if (verdict.is_undecided) return;
        if (!verdict.loaded) continue;
        if (index == 0) first_type_ = type;
        if (job_.trial) programs_.at(index) = std::move(attempt.program);
        return;
      }
      if (best == nullptr || verdict.log.empty() || job_.notes_walks) return;
      const VerifierTimeLimit limit = begin(index);
      submit_as(program, *best, linked, [&](const Submission& submission) { trace_refusal(submission, verdict); });
    } catch (const Refusal& refusal) {
      verdict = {.reason = refusal.what(), .type = program_type_name(types.front().type)};
    }
  }

  [[nodiscard]] VerifierTimeLimit begin(std::size_t index) const {
    if (progress_) progress_(index);
    return VerifierTimeLimit(job_.time_limit);
  }

  Verified judge(std::size_t index, const Submission& submission) {
    if (probe_) probe_->forget();
    Verified verified = [&] {
      const VerifierTimeLimit limit = begin(index);
      return job_.notes_walks ? verify_and_note_walk(submission, walks_.at(index)) : verify(submission);
    }();
    LoadResult& result = verified.result;
    if (probe_) result.work = probe_->take(submission.insns);
    if (job_.counts_work && !result.is_undecided && total_visits(result.work) < result.verified_instructions) {
      const VerifierTimeLimit limit = begin(index);
      result.work = count_by_log(submission);
    }
    return verified;
  }

  template <class Submit>
  std::invoke_result_t<Submit, Submission> submit_as(const ProgramSpec& program, const ProgramType& type,
                                                     Submission submission, Submit submit) {
    if (!job_.trial || !programs_.front()) maps_.forget_owners();
    const Target target = find_target(program, type);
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

  Descriptor load_empty_program() {
    Verified empty =
        submit_as(job_.programs.front(), first_type_, {.license = job_.license, .insns = kReturnZero}, verify);
    if (!empty.result.loaded) throw InputError("the kernel does not time runs of this program type");
    return std::move(empty.program);
  }

  JobResult try_out(const Trial& trial) {
    // In an empty network namespace a program sees none of the machine's routes and sockets, and what it clones and
    // redirects goes nowhere. That takes CAP_SYS_ADMIN, which loading does not, so failure is no error.
    ::unshare(CLONE_NEWNET);
    const CpuPin pin;
    try {
      fill_maps(maps_, trial.entries, programs_);
    } catch (const Refusal& refusal) {
      throw InputError(refusal.what());
    }
    if (trial.is_timed) {
      return {.verdicts = verdicts_, .timing = time_runs(programs_.front(), load_empty_program(), trial.inputs)};
    }
    TestRun run;
    for (const TestInput& input : trial.inputs) run.outputs.push_back(execute(programs_.front(), input).output);
    run.maps = dump_maps(maps_, pin.cpu());
    return {.verdicts = verdicts_, .run = std::move(run)};
  }

  const Job& job_;
  const JobProgress& progress_;
  std::optional<WorkProbe> probe_;
  MapSet maps_;
  std::vector<LoadResult> verdicts_;
  std::vector<Walk> walks_;
  /// Kept only for a trial.
  std::vector<Descriptor> programs_;
  ProgramType first_type_;
};

}  // namespace

JobResult run_job(const Job& job, JobSite site, const JobProgress& progress) {
  return JobRunner(job, site, progress).run();
}

}  // namespace bpftrim
