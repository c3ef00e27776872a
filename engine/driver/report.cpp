#include "driver/report.h"

namespace bpftrim {
namespace {

void judge(OptimizeReport::Program& program, const Function& function, bool was_checked, bool is_excluded) {
  program.reason = function.untouchable.value_or("");
  program.status = program.steps > 0 ? Status::Optimized : Status::Unchanged;
  bool loads = false;
  for (const auto& [before, after] : program.setups) {
    for (std::size_t kernel = 0; kernel < after.size(); ++kernel) {
      loads |= after[kernel].loaded;
      if (after[kernel].loaded && !before[kernel].loaded) program.status = Status::Rescued;
    }
  }
  if (is_excluded) {
    program.status = Status::Excluded;
  } else if (was_checked && !loads) {
    program.status = Status::Unchecked;
    program.is_late = program.after.empty();
    program.reason = program.is_late ? "the deadline came before a kernel could load it"
                                     : with_setup_hint(first_answer(program.after).reason);
  }
}

/// Neighbouring steps of one kind at one line count as one.
void note_repairs(const Input& input, std::size_t function, const FunctionHistory& history,
                  OptimizeReport::Program& program) {
  std::set<std::uint32_t> banned = history.banned;
  std::optional<std::pair<std::string, std::uint32_t>> last;
  for (const LandedStep& landed : history.steps()) {
    // The lines of these steps are kept on purpose.
    if (!is_repair(landed.step) && !is_call_step(landed.step.name)) continue;
    for (const std::uint32_t origin : landed.written) banned.erase(origin);
    if (!is_repair(landed.step) || landed.written.empty()) continue;
    const std::pair place{landed.step.name.substr(kRepairPrefix.size()), landed.written.back()};
    if (std::exchange(last, place) != place)
      program.repairs.push_back(
          {place.first, input.function(function).name, input.object.source_line(function, place.second)});
    program.repairs.back().slots -= landed.slots_saved();
  }
  program.banned_slots += banned.size();
}

/// `programs` are those of the input, in its order.
void note_held_back(const Input& input, std::vector<OptimizeReport::Program>& programs) {
  const auto stays = [](const OptimizeReport::Program& program) {
    return program.status == Status::Unchecked || program.status == Status::Excluded;
  };
  const std::vector<std::size_t> indices = input.programs();
  std::map<std::size_t, std::size_t> holders;
  for (std::size_t at = 0; at < programs.size(); ++at) {
    if (!stays(programs[at]) || programs[at].is_late) continue;
    for (const std::size_t function : input.reach(indices[at])) holders.emplace(function, at);
  }
  for (std::size_t at = 0; at < programs.size() && !holders.empty(); ++at) {
    if (stays(programs[at])) continue;
    std::map<std::size_t, std::vector<std::string>> shared;
    for (const std::size_t function : input.reach(indices[at])) {
      if (holders.contains(function)) shared[holders[function]].push_back(input.function(function).name);
    }
    for (auto& [holder, functions] : shared)
      programs[at].held_back.push_back({programs[holder].name, programs[holder].status, std::move(functions)});
  }
}

}  // namespace

void OptimizeReport::Effort::mark(double seconds, int slots) {
  constexpr double kSpacing = 1.1;
  if (course.empty() || (slots != course.back().slots && seconds >= course.back().seconds * kSpacing))
    course.push_back({seconds, slots});
}

UnsafeNote UnsafeNote::of(const Object& object, UnsafeRun run) {
  return {object.functions().at(run.function).name, object.source_line(run.function, run.slot), std::move(run)};
}

std::string_view name_of(Status status) {
  constexpr std::array<std::string_view, 5> kNames{"optimized", "unchanged", "rescued", "unchecked", "excluded"};
  return kNames.at(static_cast<std::size_t>(status));
}

std::vector<KernelName> names_of(const Kernels& kernels) {
  std::vector<KernelName> names;
  for (const auto& kernel : kernels) {
    if (!kernel->is_absent()) names.push_back(name_of(*kernel));
  }
  return names;
}

std::vector<SkippedFunction> skipped_functions(const Input& input) {
  std::vector<SkippedFunction> skipped;
  for (const Function& function : input.object.functions()) {
    if (function.untouchable) skipped.push_back({function.name, *function.untouchable});
  }
  return skipped;
}

OptimizeReport::File report_on(const Input& input, const std::vector<GroupWork*>& groups, const KernelCheck* check,
                               const std::set<std::size_t>& excluded, const std::set<std::size_t>& restored) {
  Histories changed;
  for (const GroupWork* work : groups) {
    for (const auto& [index, history] : work->functions) changed[index] = &history;
  }
  const auto slots_of = [&](std::size_t index) {
    return changed.contains(index) ? slot_count(changed[index]->view().code()) : input.function(index).slots;
  };

  OptimizeReport::File file{
      .input = input.path.string(), .slots_before = input.slots(), .skipped = skipped_functions(input)};
  if (check != nullptr) {
    file.setups = check->setups();
    if (restored.empty()) file.unwalked = check->unwalked();
  }
  for (std::size_t index = 0; index < input.object.functions().size(); ++index) file.slots_after += slots_of(index);
  file.gains = gains_of(input.object, changed);
  for (const std::size_t index : input.programs()) {
    Histories own;
    OptimizeReport::Program program{input.function(index).name, input.function(index).section};
    for (const std::size_t function : input.reach(index)) {
      program.slots_before += input.function(function).slots;
      program.slots_after += slots_of(function);
      if (!changed.contains(function)) continue;
      program.steps += changed[function]->steps().size();
      note_repairs(input, function, *changed[function], program);
      own[function] = changed[function];
    }
    program.gains = gains_of(input.object, own);
    const bool was_checked = check != nullptr && !restored.contains(index);
    if (was_checked) {
      if (const auto& run = check->unsafe_run(index)) program.unsafe = UnsafeNote::of(input.object, *run);
      program.before = check->before(index);
      program.after = check->after(index);
      for (std::size_t setup = 0; setup < file.setups.size() && !program.after.empty(); ++setup)
        program.setups.push_back({check->before(index, setup), check->after(index, setup)});
    }
    judge(program, input.function(index), was_checked, excluded.contains(index));
    file.programs.push_back(std::move(program));
  }
  note_held_back(input, file.programs);
  return file;
}

}  // namespace bpftrim
