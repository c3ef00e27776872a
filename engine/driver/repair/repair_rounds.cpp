// A verifier names only the first thing that it refuses, and only a load shows whether a proposal has helped. So this
// is a depth-first search: a proposal stays while the rest is tried if it leads to a refusal that has not been seen
// yet, and is taken back if that rest fails.

#include "driver/repair/repair_rounds.h"

#include <algorithm>

#include "driver/repair/complaints.h"

namespace bpftrim {
namespace {

/// For one program on one target.
constexpr int kMostProposals = 200;
/// Replay must be able to prove each step again, with a wide margin.
constexpr unsigned kRepairEffort = 10 * kSearchEffort;

/// The line at each slot.
std::map<std::uint32_t, Position> lines_by_slot(const Code& code) {
  std::map<std::uint32_t, Position> lines;
  std::uint32_t slot = 0;
  for (Position at = 0; at < code.size(); ++at) {
    lines[slot] = at;
    slot += code[at].slots();
  }
  return lines;
}

class RepairSearch {
 public:
  explicit RepairSearch(const RepairTask& task) : task_(task), solver_(cache_, kRepairEffort) {
    for (const auto& [program, verdicts] : task.verdicts) {
      for (std::size_t target = 0; target < verdicts.size(); ++target) {
        if (verdicts[target].loaded) kept_[target].push_back(program);
      }
    }
  }

  bool run() {
    for (const auto& [program, verdicts] : task_.verdicts) {
      bool is_refused = false;
      for (std::size_t target = 0; target < verdicts.size(); ++target) {
        const LoadResult& verdict = verdicts[target];
        // No application loads a program with `.rodata` unknown. But one that needs a repair for one setting is likely
        // to need more for others.
        const bool is_real = !task_.targets[target].named.setup.unknown_rodata;
        if (verdict.loaded || !(is_real || is_refused)) continue;
        if (!complaint_in(verdict) && !has_too_deep_stack(verdict) && !(is_real && has_not_finished(verdict))) continue;
        is_refused = true;
        repair(program, target, verdict);
      }
    }
    return has_repaired_;
  }

 private:
  /// A refusal of the present code. Its path has the functions of the input.
  struct Setback {
    std::size_t program = 0;
    std::size_t target = 0;
    LoadResult verdict;
  };
  /// A program, a target, and a function with the compiled slot that its refused line descends from.
  using Where = std::tuple<std::size_t, std::size_t, std::optional<CodePlace>>;

  void repair(std::size_t program, std::size_t target, const LoadResult& known) {
    const std::vector<std::size_t> reach = task_.input.reach(program);
    wanted_ = {program, target};
    seen_.clear();
    proposals_ = 0;
    const bool is_as_compiled = std::ranges::none_of(reach, [&](std::size_t each) { return is_changed(each); });
    const std::optional<Setback> setback = is_as_compiled ? Setback{program, target, known} : first_setback();
    if (setback && !overcome(*setback)) return;
    has_repaired_ |= setback.has_value();
    kept_[target].push_back(program);
  }

  [[nodiscard]] bool is_changed(std::size_t function) const {
    return task_.functions.contains(function) && !task_.functions.at(function).steps().empty();
  }

  std::optional<Setback> refusal_among(const Object& object, const std::vector<std::size_t>& programs,
                                       std::size_t target) const {
    const Input& input = task_.input;
    std::vector<std::size_t> indices;
    indices.reserve(programs.size());
    for (const std::size_t program : programs) indices.push_back(input.index_in(object, program));
    std::vector<LoadResult> results;
    try {
      results = task_.targets[target].load(object, indices);
    } catch (const DeadlinePassed&) {
      return Setback{programs.front(), target, {.is_unanswered = true}};
    }
    for (std::size_t i = 0; i < programs.size(); ++i) {
      const LoadResult& original = task_.verdicts.at(programs[i]).at(target);
      if (results[i].loaded && !objection_to(results[i], original, VerifierWork::MayGrow)) continue;
      std::map<std::size_t, std::size_t> in_input;
      for (const std::size_t function : input.reach(programs[i])) {
        if (const auto index = input.find_in(object, function)) in_input[*index] = function;
      }
      std::erase_if(results[i].path, [&](const PathStep& step) { return !in_input.contains(step.place.function); });
      for (PathStep& step : results[i].path) step.place.function = in_input.at(step.place.function);
      return Setback{programs[i], target, std::move(results[i])};
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<Setback> first_setback() const {
    ProvedBodies bodies;
    for (const auto& [index, history] : task_.functions) {
      if (is_changed(index)) bodies.emplace(index, history.proved());
    }
    const Object object = task_.input.with_bodies(bodies);
    if (auto setback = refusal_among(object, {wanted_.first}, wanted_.second)) return setback;
    for (const auto& [target, programs] : kept_) {
      if (auto setback = refusal_among(object, programs, target)) return setback;
    }
    return std::nullopt;
  }

  [[nodiscard]] Where where(const Setback& setback) const {
    std::optional<CodePlace> place = setback.verdict.refused_at();
    if (place && task_.functions.contains(place->function)) {
      const Code& code = task_.functions.at(place->function).view().code();
      place->slot = code[lines_by_slot(code).at(place->slot)].origin;
    }
    return {setback.program, setback.target, place};
  }

  /// With `is_prepared`, the refusal may be one that has been seen.
  bool overcome(const Setback& setback, bool is_prepared = false) {
    const Where here = where(setback);
    if (setback.verdict.is_unanswered || (!seen_.emplace(here, setback.verdict.reason).second && !is_prepared))
      return false;
    const std::tuple obstacle{setback.target, std::get<2>(here), setback.verdict.reason};
    if (!is_prepared && impassable_.contains(obstacle)) return false;
    bool has_moved = false;
    const RepairJudge judge = [&](Advance advance) {
      if (is_spent()) return false;
      ++proposals_;
      const std::optional<Setback> next = first_setback();
      if (!next) return true;
      const bool is_past = where(*next) != here;
      has_moved |= is_past || next->verdict.reason != setback.verdict.reason;
      return (is_past || advance != Advance::PastTheLine) && overcome(*next, advance == Advance::None);
    };
    const std::vector<std::size_t> reach = task_.input.reach(setback.program);
    if (has_not_finished(setback.verdict))
      return bound_loops_of(reach, true, false, judge) || bound_loops_of(reach, false, false, judge);
    if (has_too_deep_stack(setback.verdict)) {
      return std::ranges::any_of(reach, [&](std::size_t function) {
        return task_.functions.contains(function) &&
               propose_shared_frames(task_.functions.at(function), solver_, judge);
      });
    }
    const std::optional<RefusedLine> refused = complaint_in(setback.verdict);
    if (refused && mend_line(*refused, setback.verdict.path, judge)) return true;
    if (!has_moved && !is_spent()) impassable_.insert(obstacle);
    return false;
  }

  [[nodiscard]] bool is_spent() const { return proposals_ >= kMostProposals || task_.must_stop(); }

  /// The verdict does not say which loop is at fault, so all are bounded at once.
  bool bound_loops_of(std::span<const std::size_t> functions, bool splits, bool has_landed, const RepairJudge& judge) {
    if (functions.empty()) return has_landed && judge(Advance::AnyOtherRefusal);
    const auto found = task_.functions.find(functions.front());
    if (found == task_.functions.end()) return bound_loops_of(functions.subspan(1), splits, has_landed, judge);
    return !is_spent() && lands_if(found->second, [&] {
      has_landed |= bound_loops(found->second, solver_, splits);
      return bound_loops_of(functions.subspan(1), splits, has_landed, judge);
    });
  }

  /// Tries the refused line, and then the calls that are under way, since only a caller may know why it is safe.
  bool mend_line(RefusedLine refused, std::span<const PathStep> path, const RepairJudge& judge) {
    for (std::set<std::size_t> tried; !path.empty() && !is_spent(); path = path.first(path.size() - 1)) {
      const std::size_t function = path.back().place.function;
      const bool is_caller = !tried.empty();
      if (!tried.insert(function).second || !task_.functions.contains(function)) continue;
      FunctionHistory& history = task_.functions.at(function);
      const std::map<std::uint32_t, Position> lines = lines_by_slot(history.view().code());
      refused.path.clear();
      for (const PathStep& step : path) {
        if (step.place.function == function) refused.path.push_back(lines.at(step.place.slot));
      }
      refused.at = refused.path.back();
      refused.path.pop_back();
      if (is_caller && history.view()[refused.at].callee != Callee::Function) continue;
      if (propose_repairs(history, refused, solver_, judge)) return true;
    }
    return false;
  }

  const RepairTask& task_;
  VerdictCache cache_;
  Solver solver_;
  /// By target, the programs that load there.
  std::map<std::size_t, std::vector<std::size_t>> kept_;
  /// The program and the target that are being worked on.
  std::pair<std::size_t, std::size_t> wanted_;
  std::set<std::pair<Where, std::string>> seen_;
  /// The refusals that no proposal has changed, by target. Other programs may share their functions.
  std::set<std::tuple<std::size_t, std::optional<CodePlace>, std::string>> impassable_;
  int proposals_ = 0;
  bool has_repaired_ = false;
};

}  // namespace

bool repair_programs(const RepairTask& task) { return RepairSearch(task).run(); }

}  // namespace bpftrim
