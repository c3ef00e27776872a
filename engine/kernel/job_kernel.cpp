#include "kernel/job_kernel.h"

#include <fmt/core.h>

#include <algorithm>

#include "kernel/adapt/adapter.h"
#include "object/names.h"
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
      return fmt::format("{} does not load: {}", object.functions()[programs[i]].name, printable(verdict.reason));
  }
  return std::nullopt;
}

}  // namespace

std::vector<LoadResult> JobKernel::load(const Object& object, const std::vector<std::size_t>& programs) {
  std::vector<LoadResult> verdicts;
  try {
    Adapter adapter(object);
    verdicts = load_adapted(adapter, programs);
  } catch (const InputError& damage) {  // In a part of the object that matters only to a loader.
    verdicts.assign(programs.size(), {.reason = damage.what()});
  }
  for (LoadResult& verdict : verdicts) verdict.reason = printable(verdict.reason);
  return verdicts;
}

TestRun JobKernel::test_run(const Object& object, std::size_t program, const std::vector<MapEntry>& entries,
                            const std::vector<TestInput>& inputs) {
  Adapter adapter(object);
  std::optional<std::string> first_problem;
  for (std::size_t guess = 0;; ++guess) {
    std::vector<std::size_t> programs;
    JobResult result = run(adapter.trial_job(program, {entries, inputs}, guess, programs));
    const std::optional<std::string> problem = trial_problem(object, programs, result);
    if (!problem) return std::move(result.run);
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
