#include "driver/replay/replay.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/selection.h"
#include "support/error.h"
#include "support/threads.h"

namespace bpftrim {
namespace {

class UndecidedStep : public EnvironmentError {
 public:
  using EnvironmentError::EnvironmentError;
};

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

void take_steps(FunctionHistory& history, std::span<const StepRecord* const> steps, const std::string& file,
                Solver& solver) {
  std::vector<Patch> patches;
  for (const StepRecord* step : steps) {
    try {
      patches.push_back(step->resolve(history.compiled().environment()));
    } catch (const InputError& error) {
      throw InputError(not_proved(file, *step, error.what()));
    }
  }
  const std::optional<FunctionHistory::Setback> setback = history.take_all(patches, solver);
  if (!setback) return;
  const StepRecord& step = *steps[setback->index];
  if (!setback->failure)
    throw InputError(not_proved(file, step, "the lines that it removes are not those at its place"));
  const std::string message = not_proved(file, step, describe(*setback->failure));
  if (std::holds_alternative<TimedOut>(*setback->failure)) throw UndecidedStep(message);
  throw UnprovedStep(message);
}

std::optional<std::string> take_older_steps(FunctionHistory& history, std::span<const StepRecord* const> steps,
                                            const std::string& file, Solver& solver) {
  try {
    take_steps(history, steps, file, solver);
    return std::nullopt;
  } catch (const UnprovedStep& error) {
    return error.what();
  } catch (const UndecidedStep& error) {
    return error.what();
  }
}

void replay_records(std::vector<Resumption>& resumptions, const std::string& file, ReplaySolvers& solvers) {
  struct Task {
    Resumption* resumption = nullptr;
    FunctionHistory* history = nullptr;
    StepList steps;
    std::optional<std::string> refusal;
  };
  std::vector<Task> tasks;
  for (Resumption& each : resumptions) {
    std::map<std::string, StepList> lists = each.record->steps_by_function();
    for (auto& [index, history] : each.work->functions) {
      if (auto list = lists.extract(each.work->input().function(index).name))
        tasks.push_back({&each, &history, std::move(list.mapped())});
    }
    if (lists.empty()) continue;
    each.refusal =
        not_proved(file, *lists.begin()->second.front(), "its group has no such function that may be changed");
    if (!each.record->is_from_older_checker()) throw InputError(*each.refusal);
  }
  std::ranges::stable_sort(tasks, std::greater{},
                           [](const Task& task) { return task.history->view().code().size() * task.steps.size(); });
  solvers.for_each(tasks.size(), [&](std::size_t i, Solver& solver) {
    Task& task = tasks[i];
    if (task.resumption->record->is_from_older_checker()) {
      task.refusal = take_older_steps(*task.history, task.steps, file, solver);
    } else {
      take_steps(*task.history, task.steps, file, solver);
    }
  });
  for (const Task& task : tasks) {
    if (!task.resumption->refusal) task.resumption->refusal = task.refusal;
  }
  for (const auto& [work, record, refusal] : resumptions) {
    if (refusal) {
      // The steps before the refused one are proved, but no kernel has seen the code that they leave.
      work->functions.clear();
    } else if (!work->result_digests().contains(record->result)) {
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
      if (record == nullptr) {
        results[i].stale_groups.push_back(group.name);
        continue;
      }
      // Older releases gave every group the level of its object. The checker refuses the steps that made use of that.
      Settings settings = record->settings;
      settings.rules.isa = std::min(settings.rules.isa, highest_safe_isa(inputs[i], group, settings.oldest_kernel));
      resumptions.push_back({&works.emplace_back(inputs[i], group, settings, CostProfile{}, 0), record});
    }
  }

  ReplaySolvers solvers(threads);
  replay_records(resumptions, file.name, solvers);

  for (std::size_t i = 0; i < inputs.size(); ++i) {
    ProvedBodies bodies;
    for (const auto& [work, record, refusal] : resumptions) {
      if (&work->input() != &inputs[i]) continue;
      work->add_bodies(bodies);
      if (refusal) {
        results[i].refused_groups.push_back({work->group().name, *refusal});
      } else if (!record->steps.empty()) {
        results[i].steps += record->steps.size();
        results[i].premises.push_back(premises_of(*record));
      }
    }
    results[i].bytes = with_proved_code(inputs[i].object, bodies);
    results[i].slots = inputs[i].slots();
    for (const auto& [index, body] : bodies)
      results[i].slots -= inputs[i].function(index).slots - slot_count(body.code()->code());
  }
  return results;
}

}  // namespace bpftrim
