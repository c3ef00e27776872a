#include "kernel/job_kernel.h"

#include <fmt/core.h>

#include <algorithm>

#include "elf/names.h"
#include "kernel/adapt/adapter.h"
#include "support/error.h"

namespace bpftrim {
namespace {

/// Why the trial did not take place, if so.
std::optional<std::string> trial_problem(const Object& object, const std::vector<std::size_t>& programs,
                                         const JobResult& result) {
  for (std::size_t i = 0; i < programs.size(); ++i) {
    const LoadResult verdict =
        result.link_problem.empty() ? result.verdicts.at(i) : LoadResult{.reason = result.link_problem};
    if (!verdict.loaded)
      return fmt::format("{} does not load: {}", object.functions()[programs[i]].name, in_ascii(verdict.reason));
  }
  return std::nullopt;
}

void require_fit(const Object& object, const LoadSetup& setup) {
  if (!setup.globals.empty() || !setup.types.empty()) match_setup(object, setup);
}

}  // namespace

std::vector<LoadResult> JobKernel::do_load(const Object& object, const std::vector<std::size_t>& programs,
                                           const LoadSetup& setup) {
  require_fit(object, setup);
  std::vector<LoadResult> verdicts;
  try {
    Adapter adapter(object, setup);
    verdicts = load_adapted(adapter, programs);
    // Newer verifiers need no check for null after a lookup with a constant key, unless the cut has taken that key.
    for (std::size_t i = 0; i < programs.size(); ++i) {
      if (verdicts[i].reason.find("map_value_or_null") == std::string::npos || !adapter.lengthen_arrays()) continue;
      if (LoadResult again = load_adapted(adapter, {programs[i]}).at(0); again.loaded) verdicts[i] = std::move(again);
    }
  } catch (const InputError& damage) {  // In a part of the object that matters only to a loader.
    verdicts.assign(programs.size(), {.reason = damage.what()});
  }
  for (LoadResult& verdict : verdicts) verdict.reason = in_ascii(verdict.reason);
  return verdicts;
}

std::vector<SlotRange> JobKernel::walked(const Object& object, const std::vector<std::size_t>& programs,
                                         const LoadSetup& setup) {
  require_fit(object, setup);
  Adapter adapter(object, setup);
  std::vector<std::size_t> askable = programs;
  std::erase_if(askable, [&](std::size_t program) { return adapter.obstacle(program).has_value(); });
  std::vector<SlotRange> ranges;
  if (!askable.empty()) add_walks(adapter, askable, 0, ranges);
  return ranges;
}

void JobKernel::add_walks(Adapter& adapter, const std::vector<std::size_t>& programs, std::size_t guess,
                          std::vector<SlotRange>& ranges) {
  Job job = adapter.load_job(programs, guess);
  job.notes_walks = true;
  const JobResult result = run(job);
  for (std::size_t i = 0; i < programs.size(); ++i) {
    if (!result.link_problem.empty()) {
      if (programs.size() > 1) add_walks(adapter, {programs[i]}, guess, ranges);
    } else if (result.verdicts.at(i).loaded) {
      adapter.add_ranges(programs[i], result.walks.at(i), ranges);
    } else if (adapter.guesses(programs[i]).size() > guess + 1) {
      add_walks(adapter, {programs[i]}, guess + 1, ranges);
    }
  }
}

TestRun JobKernel::do_test_run(const Object& object, std::size_t program, const std::vector<MapEntry>& entries,
                               const std::vector<TestInput>& inputs, const LoadSetup& setup) {
  return try_out(object, program, {entries, inputs}, setup).run;
}

Timing JobKernel::do_time(const Object& object, std::size_t program, const std::vector<MapEntry>& entries,
                          const std::vector<TestInput>& inputs, const LoadSetup& setup) {
  if (inputs.empty()) throw InputError("there are no packets to time a program on");
  return try_out(object, program, {.entries = entries, .inputs = inputs, .is_timed = true}, setup).timing;
}

JobResult JobKernel::try_out(const Object& object, std::size_t program, const Trial& trial, const LoadSetup& setup) {
  require_fit(object, setup);
  Adapter adapter(object, setup);
  std::optional<std::string> first_problem;
  for (std::size_t guess = 0;; ++guess) {
    std::vector<std::size_t> programs;
    JobResult result = run(adapter.trial_job(program, trial, guess, programs));
    const std::optional<std::string> problem = trial_problem(object, programs, result);
    if (!problem) return result;
    if (!first_problem) first_problem = problem;
    if (std::ranges::none_of(programs, [&](std::size_t each) { return adapter.guesses(each).size() > guess + 1; })) {
      throw InputError(*first_problem);
    }
  }
}

std::vector<LoadResult> JobKernel::load_adapted(Adapter& adapter, const std::vector<std::size_t>& programs) {
  std::vector<LoadResult> verdicts(programs.size());
  std::vector<std::size_t> askable;
  std::vector<std::size_t> places;
  for (std::size_t i = 0; i < programs.size(); ++i) {
    if (auto reason = adapter.obstacle(programs[i])) {
      verdicts[i].reason = std::move(*reason);
    } else {
      askable.push_back(programs[i]);
      places.push_back(i);
    }
  }
  std::vector<LoadResult> first = load_apart(adapter, askable, 0);
  for (std::size_t i = 0; i < askable.size(); ++i) {
    verdicts[places[i]] = try_other_guesses(adapter, askable[i], std::move(first.at(i)));
  }
  return verdicts;
}

/// All in one job if that links. One program's missing kfunc or bad CO-RE record must not count against the others.
std::vector<LoadResult> JobKernel::load_apart(Adapter& adapter, const std::vector<std::size_t>& programs,
                                              std::size_t guess) {
  if (programs.empty()) return {};
  JobResult together = run(adapter.load_job(programs, guess));
  if (together.link_problem.empty()) return std::move(together.verdicts);
  if (programs.size() == 1) return {{.reason = together.link_problem}};
  std::vector<LoadResult> verdicts;
  verdicts.reserve(programs.size());
  for (const std::size_t program : programs) verdicts.push_back(load_apart(adapter, {program}, guess).at(0));
  return verdicts;
}

LoadResult JobKernel::try_other_guesses(Adapter& adapter, std::size_t program, LoadResult first) {
  const std::vector<std::string> guesses = adapter.guesses(program);
  LoadResult best = std::move(first);
  if (!guesses.empty()) best.inner_map = guesses.front();
  for (std::size_t guess = 1; guess < guesses.size() && !best.loaded; ++guess) {
    LoadResult verdict = load_apart(adapter, {program}, guess).at(0);
    verdict.inner_map = guesses[guess];
    if (gets_further(verdict, best)) best = std::move(verdict);
  }
  return best;
}

}  // namespace bpftrim
