#pragma once

#include <vector>

#include "analysis/verifier/walk/walk.h"
#include "passes/draft.h"

// Changes that may help a verifier's states to merge. Whether one does turns on all the rest of the program, so a
// proposer only lists what is possible at a line, and the model of the walk decides.

namespace bpftrim {

/// A version of a function, with what a walk has seen at each of its positions.
struct SurveyedView {
  const View& view;
  const std::vector<LineSurvey>& lines;
  int isa = 1;
};

using Drafts = std::vector<Draft>;
/// `at` is an instruction that the walk has visited.
using WorkProposer = Drafts (*)(const SurveyedView& code, Position at);

/// It changes nothing, and a verifier knows nothing of its result.
constexpr Insn unchanged_swap(Reg reg) { return make_swap(ByteOrder::Little, 8, reg); }

/// The verifier forgets an exact offset that the line adds to a pointer, or that a pointer has, and keeps a bound.
Drafts forget_offset(const SurveyedView& code, Position at);
/// It forgets a number that the line tests or spills, or that keeps states apart there.
Drafts forget_number(const SurveyedView& code, Position at);
/// It no longer compares what a stack slot held before a store to a part of it.
Drafts end_slot_life(const SurveyedView& code, Position at);

/// A branch around a few lines becomes arithmetic.
Drafts select_without_branch(const SurveyedView& code, Position at);
/// An edge that decides a later branch gets its own copy of the lines up to that, and joins the others after it.
Drafts copy_decided_path(const SurveyedView& code, Position at);

/// The other way of a branch is walked first.
Drafts walk_other_way_first(const SurveyedView& code, Position at);
/// A jump to the next line, which a kernel deletes after its walk, makes states be compared there.
Drafts add_checkpoint(const SurveyedView& code, Position at);

}  // namespace bpftrim
