#include "driver/group_work.h"

#include <fmt/core.h>

#include <algorithm>

#include "elf/environments.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

constexpr std::size_t kMaxNotes = 3;

std::vector<std::string> source_notes(const Input& input, std::size_t function, const LandedStep& landed) {
  std::vector<std::string> notes;
  for (const Code& lines : landed.removed) {
    for (const Insn& insn : lines) {
      const auto source = input.object.source_line(function, insn.origin);
      if (!source || source->line == 0) continue;
      // The folder differs from one checkout to the next.
      const std::string file = std::filesystem::path(source->file).filename().string();
      std::string note(trim(fmt::format("{}:{}: {}", file, source->line, trim(source->text))));
      if (notes.size() < kMaxNotes && std::ranges::count(notes, note) == 0) notes.push_back(std::move(note));
    }
  }
  return notes;
}

}  // namespace

GroupWork::GroupWork(const Input& input, const Group& group, const Settings& settings, const CostProfile& costs,
                     std::uint64_t seed)
    : input_(input),
      group_(group),
      settings_(settings),
      options_{settings.rules, settings.oldest_kernel, costs, seed, settings.goal} {
  Environments environments(input.object, {.resizable_maps = settings.resizable_maps, .narrows_static_calls = true});
  for (const std::size_t index : group.functions) {
    const Function& function = input.function(index);
    if (!function.untouchable) functions.try_emplace(index, Proved(environments, index), options_);
  }
}

void GroupWork::distrust_callees(Solver& solver) {
  Environments environments(input_.object, {.resizable_maps = settings_.resizable_maps});
  for (auto& [index, history] : functions) {
    const Function& function = input_.function(index);
    if (function.callees.empty()) continue;
    FunctionHistory wary(Proved(environments, index), options_);
    wary.banned = history.banned;
    for (const LandedStep& landed : history.steps()) {
      if (wary.take(landed.step, solver)) break;
    }
    history = std::move(wary);
  }
}

void GroupWork::add_bodies(ProvedBodies& bodies) const {
  for (const auto& [index, history] : functions) {
    if (!history.steps().empty()) bodies.emplace(index, history.proved());
  }
}

std::set<std::string> GroupWork::result_digests() const {
  ProvedBodies bodies;
  add_bodies(bodies);
  return bpftrim::result_digests(input_, group_, bodies);
}

GroupRecord GroupWork::record() const {
  ProvedBodies bodies;
  add_bodies(bodies);
  GroupRecord record{.name = group_.name,
                     .object = input_.name,
                     .input = input_digest(input_, group_, settings_.rules),
                     .result = result_digest(input_, group_, bodies),
                     .settings = settings_};
  for (const auto& [index, history] : functions) {
    const Function& function = input_.function(index);
    if (!history.banned.empty()) record.banned[function.name] = history.banned;
    for (const LandedStep& landed : history.steps()) {
      record.steps.push_back(StepRecord::of(landed, function.name, function.environment));
      record.steps.back().notes = source_notes(input_, index, landed);
    }
  }
  return record;
}

}  // namespace bpftrim
