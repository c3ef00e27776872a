// Credits the slots that steps save to source lines and causes.
//
// A step often saves nothing itself. It moves or renames something, and a later one deletes what that has made dead. So
// steps are summed in attempts, and an attempt is named after its first step that does more than tidy up. Within an
// attempt, each removed instruction counts for its place in the compiled code, and each added one against the place
// whose line it takes over. Where code has only moved, what one place has lost is taken off what the others have won.

#include "driver/gains.h"

#include <algorithm>
#include <ranges>
#include <set>
#include <span>

#include "support/scanner.h"

namespace bpftrim {
namespace {

using Attempt = std::span<const LandedStep>;

bool only_tidies(const LandedStep& landed) {
  return landed.step.name == "dead-code" || landed.step.name == "idle-jump";
}

/// Older rewrite files do not mark preparations, so steps that have not paid yet count as such too.
std::vector<Attempt> attempts_in(const std::vector<LandedStep>& steps) {
  std::vector<Attempt> attempts;
  std::size_t first = 0;
  int saved = 0;
  for (std::size_t next = 1; next <= steps.size(); ++next) {
    const LandedStep& last = steps[next - 1];
    saved += last.slots_saved();
    if (next < steps.size() && (last.patch.is_preparation || saved < 0 || (saved == 0 && only_tidies(steps[next]))))
      continue;
    attempts.push_back(Attempt(steps).subspan(first, next - first));
    first = next;
    saved = 0;
  }
  return attempts;
}

const std::string& cause_of(Attempt attempt) {
  const auto opening = std::ranges::find_if_not(attempt, only_tidies);
  return (opening == attempt.end() ? attempt.front() : *opening).step.name;
}

/// The runs of a compiled function's instructions that have one source line, by their first slots.
class SourceRuns {
 public:
  /// For instructions that replace none.
  static constexpr std::uint32_t kNowhere = UINT32_MAX;

  SourceRuns(const Object& object, std::size_t function) {
    for (const Insn& insn : object.function(function).code) {
      SourceLine source = object.source_line(function, insn.origin).value_or(SourceLine{});
      if (source.line == 0) source = {};
      source.text = std::string(trim(source.text));
      const SourceLine* last = runs_.empty() ? nullptr : &runs_.rbegin()->second;
      if (last == nullptr || last->line != source.line || last->file != source.file)
        runs_.emplace(insn.origin, std::move(source));
    }
    runs_.try_emplace(0);
    runs_.try_emplace(kNowhere);
  }

  [[nodiscard]] std::uint32_t run_of(const Insn& insn) const {
    return std::prev(runs_.upper_bound(insn.origin))->first;
  }
  [[nodiscard]] const SourceLine& source_of(std::uint32_t run) const { return runs_.at(run); }

 private:
  std::map<std::uint32_t, SourceLine> runs_;
};

std::map<std::uint32_t, int> slots_by_run(Attempt attempt, const SourceRuns& runs) {
  std::map<std::uint32_t, int> saved;
  for (const LandedStep& landed : attempt) {
    for (std::size_t edit = 0; edit < landed.removed.size(); ++edit) {
      const Code& removed = landed.removed[edit];
      const Code& added = landed.step.edits[edit].replacement;
      for (const Insn& insn : removed) saved[runs.run_of(insn)] += insn.slots();
      // As in `edited`, the two are matched from their ends.
      for (std::size_t i = 0; i < added.size(); ++i) {
        const std::size_t replaced = removed.size() - std::min(added.size() - i, removed.size());
        saved[removed.empty() ? SourceRuns::kNowhere : runs.run_of(removed[replaced])] -= added[i].slots();
      }
    }
  }
  return saved;
}

/// Leaves only gains, or only losses, with the same sum.
void offset_losses(std::map<std::uint32_t, int>& saved) {
  int won = 0;
  int lost = 0;
  for (const auto& [run, slots] : saved) (slots > 0 ? won : lost) += std::abs(slots);
  won = lost = std::min(won, lost);
  for (auto& [run, slots] : std::views::reverse(saved)) {
    int& left = slots > 0 ? won : lost;
    const int part = std::min(left, std::abs(slots));
    left -= part;
    slots += slots > 0 ? -part : part;
  }
}

}  // namespace

std::vector<Gain> gains_of(const Object& object, const Histories& histories) {
  std::map<std::tuple<std::string, std::uint32_t, std::string>, Gain> sums;
  for (const auto& [function, history] : histories) {
    if (history->steps().empty()) continue;
    const SourceRuns runs(object, function);
    std::set<std::pair<const Gain*, std::uint32_t>> counted;
    for (const Attempt attempt : attempts_in(history->steps())) {
      std::map<std::uint32_t, int> saved = slots_by_run(attempt, runs);
      offset_losses(saved);
      for (const auto& [run, slots] : saved) {
        if (slots == 0) continue;
        const SourceLine& source = runs.source_of(run);
        const std::string cause = source.line == 0 ? "" : cause_of(attempt);
        Gain& gain = sums.try_emplace({source.file, source.line, cause}, Gain{source, cause}).first->second;
        gain.slots += slots;
        gain.places += counted.emplace(&gain, run).second ? 1 : 0;
      }
    }
  }
  std::vector<Gain> gains;
  for (auto& [key, gain] : sums) {
    if (gain.slots != 0) gains.push_back(std::move(gain));
  }
  std::ranges::stable_sort(gains, std::greater{}, &Gain::slots);
  return gains;
}

std::vector<LineGain> dearest_lines(const std::vector<Gain>& gains, std::size_t count) {
  std::map<std::pair<std::string, std::uint32_t>, LineGain> by_line;
  for (const Gain& gain : gains) {
    if (gain.source.line == 0) continue;
    LineGain& line = by_line.try_emplace({gain.source.file, gain.source.line}, LineGain{gain.source}).first->second;
    line.slots += gain.slots;
    const auto known = std::ranges::find(line.causes, gain.cause, &std::pair<std::string, int>::first);
    (known == line.causes.end() ? line.causes.emplace_back(gain.cause, 0) : *known).second += gain.slots;
  }
  std::vector<LineGain> lines;
  for (auto& [place, line] : by_line) {
    std::ranges::stable_sort(line.causes, std::greater{}, &std::pair<std::string, int>::second);
    if (line.slots > 0) lines.push_back(std::move(line));
  }
  std::ranges::stable_sort(lines, std::greater{}, &LineGain::slots);
  lines.resize(std::min(count, lines.size()));
  return lines;
}

}  // namespace bpftrim
