#pragma once

#include "analysis/values/values.h"

namespace bpftrim {

/// Whether a function has a line that loads only if a verifier can bound a number there: a variable offset that is
/// added to a pointer, or a helper's variable size.
bool has_bounded_uses(const TypedCode& code);

/// Whether such a number is less tightly bounded in `after` than it was on the same compiled line of `before`. This
/// sees what no walk of the changed lines does, such as a spill that is no longer linked to a register that is checked
/// far away.
bool loosens_bounded_use(const TypedCode& before, const ValueAnalysis& known_before, const TypedCode& after,
                         const ValueAnalysis& known_after);

}  // namespace bpftrim
