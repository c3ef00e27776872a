#include "passes/function_history.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/values/knowledge.h"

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

}  // namespace

int LandedStep::slots_saved() const {
  int saved = 0;
  for (const Code& lines : removed) saved += slot_count(lines);
  for (const Edit& edit : step.edits) saved -= slot_count(edit.replacement);
  return saved;
}

FunctionHistory::FunctionHistory(Proved compiled, const SearchOptions& options)
    : options_(&options),
      proved_(std::move(compiled)),
      view_(std::make_shared<View>(proved_.code(), options.oldest_kernel, Objective(options).costs())) {}

FunctionHistory::FunctionHistory(Proved start, const SearchOptions& options, std::shared_ptr<const View> view)
    : options_(&options), proved_(std::move(start)), view_(std::move(view)) {}

FunctionHistory FunctionHistory::scratch_copy() const {
  FunctionHistory copy(Proved(proved_.code()), *options_, view_);
  copy.banned = banned;
  return copy;
}

std::optional<Failure> FunctionHistory::take(Step step, Solver& solver) {
  Verdict verdict = Checker(options_->rules, solver).check(proved_, step);
  if (auto* failure = std::get_if<Failure>(&verdict)) return std::move(*failure);
  std::vector<Code> removed;
  for (const Edit& edit : step.edits) {
    removed.push_back(view_->lines(edit.begin, edit.end));
    if (auto refused = objection_to_level(removed.back(), edit.replacement, *options_)) return std::move(*refused);
  }
  steps_.push_back({std::move(step), std::move(removed), time_gained()});
  proved_ = std::get<Proved>(std::move(verdict));
  view_ = std::make_shared<View>(proved_.code(), *view_);
  return std::nullopt;
}

void FunctionHistory::truncate(std::size_t count) {
  if (count >= steps_.size()) return;
  proved_ = proved_.after(count);
  view_ = std::make_shared<View>(proved_.code(), options_->oldest_kernel, Objective(*options_).costs());
  steps_.resize(count);
  settled_at.reset();
}

}  // namespace bpftrim
