#pragma once

#include <vector>

#include "proof/step/step.h"

namespace bpftrim {

/// The smallest edits that turn `before`, whose first line is at `first`, into `after`.
std::vector<Edit> edits_between(CodeView before, CodeView after, Position first);

/// Adds an edit after the others, joining it to the last if they touch.
void append_edit(std::vector<Edit>& edits, const Edit& edit);

/// For each line of `before`, and for its end, the place in `after`, which the step has made of it.
std::vector<Position> positions_after(CodeView before, const Step& step, CodeView after);

}  // namespace bpftrim
