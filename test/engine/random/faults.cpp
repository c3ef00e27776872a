#include "random/faults.h"

#include <fmt/core.h>

#include "bpf/assembly.h"
#include "elf/toolchain.h"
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

std::string step_at_fault(const Object& start, const RewriteFile& file,
                          const std::function<bool(const Object&)>& is_faulty) {
  std::vector<std::pair<const GroupRecord*, const StepRecord*>> steps;
  for (const GroupRecord& group : file.groups) {
    for (const StepRecord& step : group.steps) steps.emplace_back(&group, &step);
  }
  if (steps.empty() || is_faulty(start)) return "The fault is there before the first step.\n";
  std::size_t sound = 0;
  for (std::size_t faulty = steps.size(); faulty - sound > 1;) {
    const std::size_t middle = (sound + faulty) / 2;
    (is_faulty(after_steps(start, file, middle)) ? faulty : sound) = middle;
  }
  const auto [group, step] = steps[sound];
  const Object before = after_steps(start, file, sound);
  const Function& function = function_named(before, step->function);
  RewriteFile alone{.groups = {*group}};
  alone.groups.front().steps = {*step};
  return to_text(function.code, function.environment) + '\n' + alone.text();
}

std::filesystem::path keep_files(const std::string& name, const RandomTrial& trial, const OptimizedObject& result) {
  std::filesystem::path folder = std::filesystem::path(BPFTRIM_BINARY_DIR) / "random" / name;
  create_directories(folder);
  write_file(folder / "source.txt", trial.text);
  for (std::size_t index = 0; index < trial.originals.size(); ++index)
    write_file(folder / fmt::format("original-{}.o", index + 1), trial.originals[index].bytes());
  write_file(folder / "random.o", trial.start.bytes());
  write_file(folder / "result.o", result.object.bytes());
  write_file(folder / "rewrites.txt", result.rewrites.text());
  return folder;
}

}  // namespace bpftrim
