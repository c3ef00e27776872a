#include "passes/function_history.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/values/knowledge.h"
#include "passes/history/batch.h"
#include "passes/history/implied_claims.h"

namespace bpftrim {
namespace {

/// The checker lets a function have more instructions of a level that it uses already. But the oldest kernel may load
/// it only because those are dead there, behind a switch in `.rodata` for one. So such a line may only replace its
/// like.
std::optional<Refused> objection_to_level(CodeView removed, CodeView added, const SearchOptions& options) {
  const int level = std::max(options.rules.isa, isa_of_kernel(options.oldest_kernel));
  const auto is_above = [&](const Insn& insn) { return isa_level(insn) > level; };
  if (std::ranges::count_if(added, is_above) <= std::ranges::count_if(removed, is_above)) return std::nullopt;
  return Refused{fmt::format("it adds an instruction that needs ISA v{}", isa_level(added))};
}

bool is_instruction(const Insn& insn) { return insn.op != Op::Label; }

/// An instruction that runs whenever the deleted ones did: the one before if it is in their block, or else the next.
Position witness_of_deletion(const Code& code, const Edit& edit) {
  if (edit.begin > 0 && is_instruction(code[edit.begin])) {
    const Insn& before = code[edit.begin - 1];
    if (is_instruction(before) && !before.has_target() && before.falls_through()) return edit.begin - 1;
  }
  return std::find_if(code.begin() + edit.end, code.end(), is_instruction) - code.begin();
}

LandedStep landed_on(const Code& code, Step step, Patch patch) {
  LandedStep landed{.patch = std::move(patch)};
  for (const Edit& edit : step.edits) {
    const Code& removed = landed.removed.emplace_back(code.begin() + edit.begin, code.begin() + edit.end);
    // As in `edited`, the two are matched from their ends.
    for (std::size_t i = 0; i < edit.replacement.size(); ++i) {
      const Position replaced = edit.end - std::min(edit.replacement.size() - i, removed.size());
      if (is_instruction(edit.replacement[i]))
        landed.written.push_back(code[std::min(replaced, code.size() - 1)].origin);
    }
    if (std::ranges::any_of(edit.replacement, is_instruction) || std::ranges::none_of(removed, is_instruction))
      continue;
    if (const Position at = witness_of_deletion(code, edit); at < code.size())
      landed.witnesses.push_back(code[at].origin);
  }
  step.certificate.clear();
  landed.step = std::move(step);
  return landed;
}

}  // namespace

int LandedStep::slots_saved() const {
  int saved = 0;
  for (const Code& lines : removed) saved += slot_count(lines);
  for (const Edit& edit : step.edits) saved -= slot_count(edit.replacement);
  return saved;
}

FunctionHistory::FunctionHistory(Proved compiled, const SearchOptions& options)
    : options_(&options), proved_(std::move(compiled)), view_(new_view()) {}

std::shared_ptr<const View> FunctionHistory::new_view() const {
  return std::make_shared<View>(proved_.code(), options_->oldest_kernel, Objective(*options_).costs(), weights);
}

void FunctionHistory::weigh(const RunCounts& counts) {
  weights = std::make_shared<MeasuredWeights>(counts);
  view_ = new_view();
}

FunctionHistory::FunctionHistory(Proved start, const SearchOptions& options, std::shared_ptr<const View> view)
    : options_(&options), proved_(std::move(start)), view_(std::move(view)) {}

FunctionHistory FunctionHistory::scratch_copy() const {
  FunctionHistory copy(Proved(proved_.code()), *options_, view_);
  copy.banned = banned;
  copy.weights = weights;
  return copy;
}

FunctionHistory FunctionHistory::fork() const {
  FunctionHistory copy = *this;
  copy.view_ = new_view();
  return copy;
}

void FunctionHistory::take_over_search(const FunctionHistory& other) {
  static_cast<SearchState&>(*this) = other;
  if (!steps_.empty()) steps_.back().time_gained = other.time_gained();
}

std::vector<Patch> FunctionHistory::patches_from(std::size_t first) const {
  std::vector<Patch> patches;
  for (const LandedStep& landed : std::span(steps_).subspan(first)) patches.push_back(landed.patch);
  return patches;
}

std::optional<Failure> FunctionHistory::take(const Step& whole, std::vector<Step> parts, std::span<const Patch> patches,
                                             Solver& solver) {
  Verdict verdict = Checker(options_->rules, solver).check(proved_, whole);
  if (auto* failure = std::get_if<Failure>(&verdict)) return std::move(*failure);
  for (const Edit& edit : whole.edits) {
    if (auto refused = objection_to_level(view_->lines(edit.begin, edit.end), edit.replacement, *options_))
      return std::move(*refused);
  }
  std::optional<Patch> made;
  if (patches.empty()) {
    made = Patch::of(*view_, whole);
    if (!made) return Refused{"a rewrite file could not name its lines"};
    patches = {&*made, 1};
  }
  for (std::size_t i = 0; i < parts.size(); ++i) {
    LandedStep landed = landed_on(view_->code(), std::move(parts[i]), patches[i]);
    landed.time_gained = time_gained();
    landed.proof = proved_.step_count();
    steps_.push_back(std::move(landed));
  }
  proved_ = std::get<Proved>(std::move(verdict));
  view_ = std::make_shared<View>(proved_.code(), *view_);
  is_settled = false;
  return std::nullopt;
}

std::optional<Failure> FunctionHistory::take(Step step, Solver& solver) {
  normalize(*view_, step.certificate);
  return take(step, {{step.name, step.edits, {}, step.move}}, {}, solver);
}

std::optional<FunctionHistory::Setback> FunctionHistory::take_all(std::span<const Patch> patches, Solver& solver) {
  // After a batch has failed, its patches are proved one by one.
  for (std::size_t first = 0, singles_end = 0; first < patches.size();) {
    const std::shared_ptr<const View> view = view_;
    const LineIndex index(view->code());
    Batch batch(*view);
    for (std::size_t next = first;
         next < patches.size() && (next == first || (first >= singles_end && batch.is_open())); ++next) {
      std::optional<Step> step = patches[next].step_for(*view, index);
      if (!step || !batch.add(patches[next], std::move(*step))) break;
    }
    const std::size_t count = batch.parts().size();
    if (count == 0) return Setback{first};
    std::optional<Failure> failure = patches[first].is_positional
                                         ? take(batch.whole(), solver)
                                         : take(batch.whole(), batch.parts(), patches.subspan(first, count), solver);
    if (failure && count == 1) return Setback{first, std::move(failure)};
    (failure ? singles_end : first) = first + count;
  }
  return std::nullopt;
}

Proved FunctionHistory::proved_after(std::size_t count) const {
  if (count >= steps_.size()) return proved_;
  if (count == 0 || steps_[count - 1].proof != steps_[count].proof) return proved_.after(steps_[count].proof);
  FunctionHistory shorter = *this;
  shorter.truncate(count);
  return shorter.proved_;
}

void FunctionHistory::truncate(std::size_t count) {
  if (count >= steps_.size()) return;
  const std::size_t proof = steps_[count].proof;
  steps_.resize(count);
  // Those that were proved together with the first to go need a proof of their own.
  const std::size_t first = std::ranges::lower_bound(steps_, proof, {}, &LandedStep::proof) - steps_.begin();
  const std::vector<Patch> unproved = patches_from(first);
  steps_.resize(first);
  proved_ = proved_.after(proof);
  view_ = new_view();
  VerdictCache cache;
  Solver solver(cache, kReplayEffort);
  take_all(unproved, solver);
  if (!steps_.empty()) mark_preparation(steps_.size() - 1, false);
  effort = {};
  versions.clear();
  is_settled = false;
}

}  // namespace bpftrim
