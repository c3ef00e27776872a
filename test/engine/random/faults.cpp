#include "random/faults.h"

#include "isa/assembly.h"
#include "object/toolchain.h"
#include "support/error.h"

namespace bpftrim {

std::optional<RandomFault> fault_of(const RandomTrial& trial, Kernel& kernel, const Object& result) {
  try {
    for (const Expectation& expectation : trial.expectations) {
      if (auto difference = trial.difference(kernel, result, expectation)) return RandomFault{*difference};
    }
  } catch (const InputError& refusal) {
    return RandomFault{refusal.what(), false};
  }
  return std::nullopt;
}

std::string reduced(const RandomTrial& trial, Kernel& kernel, const RewriteFile& file) {
  if (fault_of(trial, kernel, trial.start)) return "The fault is there before the first step.\n";
  std::size_t taken = 0;
  for (const GroupRecord& group : file.groups) {
    for (const StepRecord& step : group.steps) {
      if (!fault_of(trial, kernel, after_steps(trial.start, file, ++taken))) continue;
      const Object before = after_steps(trial.start, file, taken - 1);
      const Function& function = function_named(before, step.function);
      RewriteFile alone{.groups = {group}};
      alone.groups.front().steps = {step};
      return to_text(function.code, function.environment) + '\n' + alone.text();
    }
  }
  return "The fault did not show again.\n";
}

}  // namespace bpftrim
