// The part of `KernelCheck` that concerns repairs. A repair may cost the verifier of a kernel that loaded the original
// far more work, so the steps after it are held to the repaired code. It is the only code that they can fall back to.

#include <algorithm>

#include "driver/kernel_check.h"
#include "driver/repair/complaints.h"
#include "driver/repair/repair_rounds.h"
#include "passes/repair/repair.h"

namespace bpftrim {

void KernelCheck::start_from_repairs(GroupWork& work) {
  Version repaired;
  for (const auto& [index, history] : work.functions) {
    if (const std::size_t count = repair_count(history); count > 0) repaired[index] = count;
  }
  if (repaired.empty()) return;
  std::vector<std::size_t> programs = work.group().programs;
  std::erase_if(programs, [&](std::size_t program) {
    return std::ranges::none_of(programs_.at(program).functions,
                                [&](std::size_t each) { return repaired.contains(each); });
  });
  const Object object = build(repaired);
  std::map<std::size_t, Record> records;
  for (const LoadTarget& target : targets_) {
    std::vector<LoadResult> results;
    if (!in_time([&] { results = target.load(object, indices_in(object, programs)); })) return;
    for (std::size_t i = 0; i < programs.size(); ++i) records[programs[i]].push_back(std::move(results.at(i)));
  }
  // Repairs from a rewrite file may have been made for other kernels. `settle` then judges them as it does any step.
  for (const auto& [index, record] : records) {
    for (std::size_t target = 0; target < record.size(); ++target) {
      if (objection_to(record[target], programs_.at(index).compiled.at(target), VerifierWork::MayGrow)) return;
    }
  }
  for (auto& [index, record] : records) programs_.at(index).after = programs_.at(index).before = std::move(record);
  for (const auto& [index, count] : repaired) accepted_[index] = count;
}

void KernelCheck::repair(const std::function<bool()>& must_stop) {
  for (GroupWork* work : groups_) {
    RepairTask task{input_, work->functions, targets_, {}, [&] { return is_late_() || must_stop(); }};
    for (const std::size_t index : work->group().programs) task.verdicts[index] = programs_.at(index).before;
    if (!repair_programs(task)) continue;
    for (auto& [index, history] : work->functions) ban_repaired_lines(history);
    start_from_repairs(*work);
  }
  for (auto& [index, program] : programs_) {
    if (loads_anywhere(program.after)) continue;
    const std::span<const LoadResult> by_default =
        std::span(program.compiled).first(std::min(program.compiled.size(), kernels_.size()));
    if (!is_late_() && !must_stop())
      program.unsafe_run = unsafe_run_behind(input_.object, index, setups_.front().setup, by_default);
    // Other steps assume that the program is safe, and could make it load by dropping an access that is not.
    bool has_stored_steps = false;
    for (const std::size_t function : program.functions) {
      if (!owners_.at(function)->functions.contains(function)) continue;
      FunctionHistory& history = history_of(function);
      has_stored_steps |= history.steps().size() > repair_count(history);
      // A verifier adds up frames only after it has accepted every access.
      if (std::ranges::none_of(program.after, has_too_deep_stack)) ban_unverified_accesses(history);
    }
    if (program.unsafe_run || (!has_stored_steps && std::ranges::any_of(program.after, doubts_an_access)))
      freeze(index);
  }
}

}  // namespace bpftrim
