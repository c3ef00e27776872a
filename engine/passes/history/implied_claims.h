#pragma once

#include "passes/view.h"
#include "proof/step/step.h"

namespace bpftrim {

/// Puts the claims of each cut in one order, and drops the entries that say nothing.
void normalize(const View& view, Certificate& certificate);

/// The whole certificate, of a step that has only the cuts at which it is not the implied one. `renames` says whether
/// the step gives values other registers.
Certificate with_implied_claims(const View& view, const Step& step, bool renames);

/// The inverse, for a step whose certificate is normalized.
Certificate without_implied_claims(const View& view, const Step& step, bool renames);

/// New code for a run of lines without labels, with the same calls and jumps.
struct Change {
  Position begin = 0;
  Position end = 0;
  Code replacement;
};

/// The lines from the first edit to the last, if the edits are such a change.
std::optional<Change> as_change(const View& view, const std::vector<Edit>& edits);

}  // namespace bpftrim
