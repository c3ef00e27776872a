#include "kernel/loader/trial_runner.h"

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <numeric>

#include "support/error.h"
#include "support/random.h"

namespace bpftrim {
namespace {

constexpr auto kSampleTime = std::chrono::milliseconds(10);
constexpr int kFewestRounds = 3;
/// An interrupt takes longer than this, and a cache miss less.
constexpr std::uint64_t kInterruptNanoseconds = 1000;
/// Interrupts are no more frequent than one in so much time, but for a few.
constexpr double kNanosecondsBetweenInterrupts = 100'000;
constexpr std::size_t kSpareInterrupts = 4;
/// A count takes whole rounds, until it has at least so many runs.
constexpr std::size_t kFewestCountedRuns = 1024;
constexpr const char* kUntimedType = "the kernel does not time runs of this program type";

}  // namespace

double undisturbed_mean(std::vector<std::vector<std::uint32_t>> readings) {
  double usual_time = 0;
  std::vector<std::pair<std::uint32_t, std::size_t>> long_runs;
  for (std::size_t input = 0; input < readings.size(); ++input) {
    std::vector<std::uint32_t>& each = readings[input];
    std::ranges::sort(each);
    const std::uint64_t median = each[each.size() / 2];
    usual_time += static_cast<double>(median * each.size());
    for (const std::uint32_t reading : each) {
      if (reading > 2 * median + kInterruptNanoseconds) long_runs.emplace_back(reading, input);
    }
  }
  std::ranges::sort(long_runs, std::greater());
  const auto interrupts = kSpareInterrupts + static_cast<std::size_t>(usual_time / kNanosecondsBetweenInterrupts);
  long_runs.resize(std::min(long_runs.size(), interrupts));
  for (const auto& [reading, input] : long_runs) readings[input].pop_back();
  double total = 0;
  for (const std::vector<std::uint32_t>& each : readings)
    total += std::accumulate(each.begin(), each.end(), 0.0) / static_cast<double>(each.size());
  return total / static_cast<double>(readings.size());
}

TrialRunner::TrialRunner(const Job& job) : job_(job), trial_(job.trial.value()), programs_(job.programs.size()) {}

LoadResult TrialRunner::load(std::size_t index, const Submission& program) {
  takes_from_queues_ |= std::ranges::any_of(program.insns, [](const bpf_insn& insn) {
    return is_helper_call(insn) && (insn.imm == BPF_FUNC_map_pop_elem || insn.imm == BPF_FUNC_map_peek_elem);
  });
  return load(programs_.at(index), program, index == 0);
}

LoadResult TrialRunner::load(Program& program, Submission submission, bool is_entry) {
  if (trial_.arguments) {
    if (!hook_) hook_.emplace(job_);
    submission = program.stand_in.emplace(submission, hook_->insertions(submission, is_entry)).submission();
  }
  if (job_.purpose == TrialPurpose::Count) submission = program.counters.emplace(submission).submission();
  if (job_.purpose == TrialPurpose::Time && is_entry) add_spacers();
  Verified verified = verify(submission);
  program.loaded = std::move(verified.program);
  return std::move(verified.result);
}

// The address of a program's machine code is worth several nanoseconds. The kernel takes the first gap that fits, so
// two versions that take turns would each keep an address of their own, and the luck that goes with it.
void TrialRunner::add_spacers() {
  constexpr int kSpacers = 4;
  constexpr std::size_t kLongestSpacer = 512;
  Random random(std::chrono::steady_clock::now().time_since_epoch().count());
  for (int count = 0; count < kSpacers; ++count) {
    RawCode code;
    Emitter emitter(code);
    for (std::size_t length = 1 + random.below(kLongestSpacer); length > 0; --length) emitter.set(0, 1);
    emitter.exit();
    spacers_.push_back(verify({.type = BPF_PROG_TYPE_SOCKET_FILTER, .license = "GPL", .insns = code}).program);
  }
}

void TrialRunner::run(MapSet& maps, const Submission& empty, JobResult& result) {
  Program idle;
  if (job_.purpose == TrialPurpose::Time && !load(idle, empty, true).loaded) throw InputError(kUntimedType);
  // A tracing program sees its thread, which must be the same in trials whose results are compared.
  if (hook_) return run_here(maps, idle, result);
  // In an empty network namespace a program sees none of the machine's routes and sockets, and what it clones and
  // redirects goes nowhere. That takes CAP_SYS_ADMIN, which loading does not, so failure is no error.
  std::async(std::launch::async, [&] {
    ::unshare(CLONE_NEWNET);
    run_here(maps, idle, result);
  }).get();
}

void TrialRunner::run_here(MapSet& maps, const Program& empty, JobResult& result) {
  const CpuPin pin;
  std::vector<int> descriptors;
  descriptors.reserve(programs_.size());
  for (const Program& program : programs_) descriptors.push_back(program.loaded.get());
  try {
    fill_maps(maps, trial_.entries, descriptors);
  } catch (const Refusal& refusal) {
    throw InputError(refusal.what());
  }
  if (job_.purpose != TrialPurpose::Results) reader_.emplace(maps, takes_from_queues_);
  for (const WarmUp& warm_up : trial_.warm_ups) {
    for (const TestInput& input : warm_up.inputs) run_once(programs_.at(warm_up.program), input);
  }
  switch (job_.purpose) {
    case TrialPurpose::Time: result.timing = time(empty); break;
    case TrialPurpose::Count: count(result); break;
    case TrialPurpose::Results:
      for (const TestInput& input : trial_.inputs)
        result.run.outputs.push_back(execute(programs_.front().loaded, input).output);
      result.run.maps = dump_maps(maps, pin.cpu());
      break;
  }
}

std::uint32_t TrialRunner::run_once(const Program& program, const TestInput& input) const {
  const std::uint32_t nanoseconds = time_once(program.loaded, input);
  if (reader_) reader_->catch_up();
  return hook_ && job_.purpose == TrialPurpose::Time ? hook_->nanoseconds() : nanoseconds;
}

void TrialRunner::run_round() const {
  for (const TestInput& input : trial_.inputs) run_once(programs_.front(), input);
}

// The measurement that `Kernel::time` describes.
Timing TrialRunner::time(const Program& empty) const {
  const std::vector<TestInput>& inputs = trial_.inputs;
  std::vector<std::vector<std::uint32_t>> readings(inputs.size());
  std::vector<std::uint32_t> idle;
  // This fills the caches, and the maps of a program that learns from its traffic.
  run_round();
  const auto end = std::chrono::steady_clock::now() + kSampleTime;
  for (int round = 0; round < kFewestRounds || std::chrono::steady_clock::now() < end; ++round) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      idle.push_back(run_once(empty, inputs[i]));
      readings[i].push_back(run_once(programs_.front(), inputs[i]));
    }
  }

  const double mean = undisturbed_mean(std::move(readings));
  if (mean == 0) throw InputError(kUntimedType);
  const double overhead = undisturbed_mean({idle});
  return {.nanoseconds = std::max(mean - overhead, 0.0), .overhead = overhead, .runs = idle.size()};
}

RunCounts TrialRunner::Program::take_counts(std::size_t runs) {
  const RunCounts totals = counters.value().take();
  RunCounts means;
  const auto add = [&](double total) { means.push_back(total / static_cast<double>(runs)); };
  if (stand_in) {
    for (const std::size_t position : stand_in->positions()) add(totals[position]);
  } else {
    std::ranges::for_each(totals, add);
  }
  return means;
}

void TrialRunner::count(JobResult& result) {
  result.counts.resize(programs_.size());
  for (std::size_t index = 0; index < programs_.size(); ++index)
    result.counts[index].is_warmed_up = programs_[index].take_counts(1).front() > 0;
  run_round();
  for (std::size_t index = 0; index < programs_.size(); ++index)
    result.counts[index].first = programs_[index].take_counts(trial_.inputs.size());
  std::size_t runs = 0;
  for (; runs < kFewestCountedRuns; runs += trial_.inputs.size()) run_round();
  for (std::size_t index = 0; index < programs_.size(); ++index)
    result.counts[index].steady = programs_[index].take_counts(runs);
}

}  // namespace bpftrim
