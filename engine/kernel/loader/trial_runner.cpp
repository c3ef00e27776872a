#include "kernel/loader/trial_runner.h"

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <future>
#include <numeric>

#include "support/error.h"

namespace bpftrim {
namespace {

constexpr auto kSampleTime = std::chrono::milliseconds(30);
constexpr int kFewestRounds = 3;
/// An interrupt takes longer than this, and a cache miss or a rare path through the program less.
constexpr std::uint64_t kInterruptNanoseconds = 1000;
/// A count takes whole rounds, until it has at least so many runs.
constexpr std::size_t kFewestCountedRuns = 64;
constexpr const char* kUntimedType = "the kernel does not time runs of this program type";

double undisturbed_mean(std::vector<std::uint32_t>& readings) {
  std::ranges::sort(readings);
  const std::uint64_t median = readings[readings.size() / 2];
  const auto end = std::ranges::upper_bound(readings, 2 * median + kInterruptNanoseconds, std::less{});
  return std::accumulate(readings.begin(), end, 0.0) / static_cast<double>(end - readings.begin());
}

}  // namespace

TrialRunner::TrialRunner(const Job& job) : job_(job), trial_(job.trial.value()), programs_(job.programs.size()) {}

LoadResult TrialRunner::load(std::size_t index, const Submission& program) {
  return load(programs_.at(index), program, index == 0);
}

LoadResult TrialRunner::load(Program& program, Submission submission, bool is_entry) {
  if (trial_.arguments) {
    if (!hook_) hook_.emplace(job_);
    submission = program.stand_in.emplace(submission, hook_->insertions(submission, is_entry)).submission();
  }
  if (job_.purpose == TrialPurpose::Count) submission = program.counters.emplace(submission).submission();
  Verified verified = verify(submission);
  program.loaded = std::move(verified.program);
  return std::move(verified.result);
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
  for (const WarmUp& warm_up : trial_.warm_ups) {
    for (const TestInput& input : warm_up.inputs) time_once(programs_.at(warm_up.program).loaded, input);
  }
  // To a measurement, this is the round that fills the caches, and the maps of a program that learns from its traffic.
  TestRun run;
  for (const TestInput& input : trial_.inputs) run.outputs.push_back(execute(programs_.front().loaded, input).output);
  switch (job_.purpose) {
    case TrialPurpose::Time: result.timing = time(empty); break;
    case TrialPurpose::Count: result.counts = count(); break;
    case TrialPurpose::Results:
      run.maps = dump_maps(maps, pin.cpu());
      result.run = std::move(run);
      break;
  }
}

std::uint32_t TrialRunner::nanoseconds(const Program& program, const TestInput& input) const {
  return hook_ ? execute(program.loaded, input).output.result : time_once(program.loaded, input);
}

// The measurement that `Kernel::time` describes.
Timing TrialRunner::time(const Program& empty) const {
  const std::vector<TestInput>& inputs = trial_.inputs;
  std::vector<std::vector<std::uint32_t>> readings(inputs.size());
  std::vector<std::uint32_t> idle;
  const auto end = std::chrono::steady_clock::now() + kSampleTime;
  for (int round = 0; round < kFewestRounds || std::chrono::steady_clock::now() < end; ++round) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      idle.push_back(nanoseconds(empty, inputs[i]));
      readings[i].push_back(nanoseconds(programs_.front(), inputs[i]));
    }
  }

  double total = 0;
  for (std::vector<std::uint32_t>& each : readings) total += undisturbed_mean(each);
  if (total == 0) throw InputError(kUntimedType);
  const double overhead = undisturbed_mean(idle);
  return {.nanoseconds = std::max(total / static_cast<double>(inputs.size()) - overhead, 0.0),
          .overhead = overhead,
          .runs = idle.size()};
}

std::vector<RunCounts> TrialRunner::count() {
  std::vector<bool> ran_earlier;
  for (Program& program : programs_) ran_earlier.push_back(program.counters.value().take().front() > 0);
  std::size_t runs = 0;
  for (; runs < kFewestCountedRuns; runs += trial_.inputs.size()) {
    for (const TestInput& input : trial_.inputs) time_once(programs_.front().loaded, input);
  }

  std::vector<RunCounts> counts(programs_.size());
  for (std::size_t index = 0; index < programs_.size(); ++index) {
    Program& program = programs_[index];
    const RunCounts totals = program.counters.value().take();
    if (!ran_earlier[index] && totals.front() == 0) continue;
    const auto add = [&](double total) { counts[index].push_back(total / static_cast<double>(runs)); };
    if (program.stand_in) {
      for (const std::size_t position : program.stand_in->positions()) add(totals[position]);
    } else {
      std::ranges::for_each(totals, add);
    }
  }
  return counts;
}

}  // namespace bpftrim
