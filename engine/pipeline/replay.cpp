#include "pipeline/replay.h"

#include <fmt/core.h>

#include <algorithm>

#include "pipeline/record_lookup.h"
#include "pipeline/selection.h"
#include "support/error.h"
#include "support/parallel.h"

namespace bpftrim {
namespace {

void take(Progress& progress, const StepRecord& record, Solver& solver) {
  LandedStep landed = record.resolve(progress.view().typed().environment());
  for (std::size_t i = 0; i < landed.removed.size(); ++i) {
    const Edit& edit = landed.step.edits[i];
    if (edit.end > progress.view().code().size() || progress.view().lines(edit.begin, edit.end) != landed.removed[i]) {
      throw InputError(fmt::format("the lines that it removes are not those at {}", edit.begin));
    }
  }
  const std::optional<Failure> failure = progress.take(std::move(landed.step), solver);
  if (failure && std::holds_alternative<TimedOut>(*failure)) throw EnvironmentError(describe(*failure));
  if (failure) throw UnprovedStep(describe(*failure));
}

/// A function is often the same under two ISA levels, and the steps for the higher one may not load where it must.
bool suits_its_kernels(const GroupRecord& record, const Input& input) {
  return record.steps.empty() || may_use_isa(record.settings, input);
}

std::string not_proved(const std::string& file, const StepRecord& step, std::string_view cause) {
  return fmt::format("{}:{}: the step {} in {} is not proved: {}", file, step.line, step.name, step.function, cause);
}

}  // namespace

ReplaySolvers::ReplaySolvers(std::size_t threads) {
  while (solvers_.size() < threads) solvers_.emplace_back(cache_, kReplayEffort);
}

void ReplaySolvers::for_each(std::size_t count, const std::function<void(std::size_t, Solver&)>& task) {
  for_each_in_parallel(count, solvers_.size(),
                       [&](std::size_t index, std::size_t thread) { task(index, solvers_[thread]); });
}

void take_steps(Progress& progress, std::span<const StepRecord* const> steps, const std::string& file, Solver& solver) {
  for (const StepRecord* step : steps) {
    try {
      take(progress, *step, solver);
    } catch (const InputError& error) {
      throw InputError(not_proved(file, *step, error.what()));
    } catch (const UnprovedStep& error) {
      throw UnprovedStep(not_proved(file, *step, error.what()));
    } catch (const EnvironmentError& error) {
      throw EnvironmentError(not_proved(file, *step, error.what()));
    }
  }
}

void replay_records(const std::vector<Resumption>& resumptions, const std::string& file, ReplaySolvers& solvers) {
  std::vector<std::pair<Progress*, StepList>> tasks;
  for (const auto& [work, record] : resumptions) {
    std::map<std::string, StepList> lists = record->steps_by_function();
    for (auto& [index, progress] : work->functions) {
      if (auto list = lists.extract(work->input().function(index).name))
        tasks.emplace_back(&progress, std::move(list.mapped()));
    }
    if (!lists.empty()) {
      throw InputError(
          not_proved(file, *lists.begin()->second.front(), "its group has no such function that may be changed"));
    }
  }
  std::ranges::stable_sort(tasks, std::greater{},
                           [](const auto& task) { return task.first->view().code().size() * task.second.size(); });
  solvers.for_each(tasks.size(),
                   [&](std::size_t i, Solver& solver) { take_steps(*tasks[i].first, tasks[i].second, file, solver); });
  for (const auto& [work, record] : resumptions) {
    if (work->result_digest() != record->result) {
      throw InputError(
          fmt::format("{}: the steps of the group {} do not give the result that it records", file, record->name));
    }
  }
}

std::vector<Replayed> replay(const std::vector<Input>& inputs, const RewriteFile& file, std::size_t threads) {
  std::vector<Replayed> results(inputs.size());
  std::deque<GroupWork> works;
  std::vector<Resumption> resumptions;
  const RecordIndex records(file);
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    for (const Group& group : inputs[i].groups) {
      const GroupRecord* record = record_for(records, inputs[i], group);
      if (record == nullptr || !suits_its_kernels(*record, inputs[i])) {
        results[i].stale_groups.push_back(group.name);
        continue;
      }
      resumptions.push_back({&works.emplace_back(inputs[i], group, record->settings, CostProfile{}, 0), record});
      results[i].steps += record->steps.size();
      if (!record->steps.empty()) results[i].settings.push_back(record->settings);
    }
  }

  ReplaySolvers solvers(threads);
  replay_records(resumptions, file.name, solvers);

  for (std::size_t i = 0; i < inputs.size(); ++i) {
    std::map<std::size_t, Code> bodies;
    for (const GroupWork& work : works) {
      if (&work.input() == &inputs[i]) work.add_bodies(bodies);
    }
    results[i].bytes = inputs[i].object.with_code(bodies);
    results[i].slots = inputs[i].slots();
    for (const auto& [index, code] : bodies) results[i].slots -= inputs[i].function(index).slots - slot_count(code);
  }
  return results;
}

std::vector<std::string> assumptions_of(const std::vector<Settings>& settings) {
  std::vector<std::string> sentences{
      "The original is memory-safe, as a verifier that accepts it has shown.",
      "Each program runs as the type that its section names.",
      "Helpers keep to their prototypes, and maps to their declared key and value sizes, unless named as resizable."};
  if (std::ranges::any_of(settings, [](const Settings& each) { return each.rules.merge_shared; })) {
    sentences.emplace_back(
        "merge-shared: nothing else reads or writes a map value or a global between two calls of the program.");
  }
  if (std::ranges::any_of(settings, [](const Settings& each) { return each.rules.atomic_add; })) {
    sentences.emplace_back(
        "atomic-add: an atomic add may stand for a load, an add and a store, although it is slower.");
  }
  return sentences;
}

}  // namespace bpftrim
