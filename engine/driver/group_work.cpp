#include "driver/group_work.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "driver/gains.h"
#include "elf/environments.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

/// A source line that has saved fewer slots is named, but not quoted.
constexpr int kLeastQuotedGain = 3;

/// The folder differs from one checkout to the next.
std::string place_of(const SourceLine& source) {
  return fmt::format("{}:{}", std::filesystem::path(source.file).filename().string(), source.line);
}

/// That of the last instruction which the step removes.
std::optional<std::string> place_of(const Input& input, std::size_t function, const LandedStep& landed) {
  for (const Code& lines : std::views::reverse(landed.removed)) {
    for (const Insn& insn : std::views::reverse(lines)) {
      const auto source = insn.op == Op::Label ? std::nullopt : input.object.source_line(function, insn.origin);
      if (source && source->line != 0) return place_of(*source);
    }
  }
  return std::nullopt;
}

/// "4 drop.h:94 (immediate-store 3, dead-code 1): msg = (typeof(msg)) {"
std::vector<std::string> notes_on(const std::vector<Gain>& gains) {
  std::vector<std::string> notes;
  for (const LineGain& line : dearest_lines(gains, gains.size())) {
    std::vector<std::string> causes;
    for (const auto& [cause, slots] : line.causes)
      causes.push_back(line.causes.size() == 1 ? cause : fmt::format("{} {}", cause, slots));
    std::string& note =
        notes.emplace_back(fmt::format("{} {} ({})", line.slots, place_of(line.source), fmt::join(causes, ", ")));
    if (line.slots >= kLeastQuotedGain && !line.source.text.empty()) note += ": " + line.source.text;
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
  options_.rules.merge_entries = settings.rules.merge_shared && settings.goal == Goal::Latency;
  Environments environments(
      input.object, {.resizable_maps = settings.resizable_maps, .narrows_static_calls = true, .allows_inlining = true});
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
    const bool keeps_all = !wary.take_all(history.patches_from(0), solver);
    wary.take_over_search(history);
    if (!keeps_all) wary.effort = {};
    wary.is_settled &= keeps_all;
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
  Histories histories;
  for (const auto& [index, history] : functions) {
    const Function& function = input_.function(index);
    histories[index] = &history;
    if (!history.banned.empty()) record.banned[function.name] = history.banned;
    std::optional<std::string> last_place;
    for (const LandedStep& landed : history.steps()) {
      StepRecord& step =
          record.steps.emplace_back(StepRecord::of(landed.patch, function.name, history.compiled().environment()));
      // An attempt names its source line, unless that is the one of the attempt before it.
      const bool opens = &landed == &history.steps().front() || !std::prev(&landed)->patch.is_preparation;
      const std::optional<std::string> place = opens ? place_of(input_, index, landed) : std::nullopt;
      if (place && std::exchange(last_place, place) != place) step.notes = {*place};
    }
  }
  record.notes = notes_on(gains_of(input_.object, histories));
  return record;
}

}  // namespace bpftrim
