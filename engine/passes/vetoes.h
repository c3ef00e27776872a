#pragma once

#include "passes/certificates/certify.h"

namespace bpftrim {

/// Whether its type of program may be loaded without CAP_PERFMON.
bool may_load_without_perfmon(const TypedCode& code);

/// Some kernels refuse a few instructions, or run them otherwise than the ISA says, and programs may be written around
/// that. This objects if `after` has more such lines than `before`. It also holds the bounds of offsets and
/// sizes throughout the function against those before.
Objection objection_to_quirks(const View& before, const Step& step, const View& after, KernelVersion oldest,
                              bool has_perfmon = false);

/// What the verifier model has against the paths that a step leaves from `cut` to the next cut points.
Objection objection_to_routes(const View& view, const Step& step, Position cut);

/// Whether both are straight-line code with the same jumps and exits, in the same order.
bool is_substitution(CodeView before, CodeView after);

/// Whether steps with this name substitute one run of lines for another, and leave the control flow alone.
bool is_substitution_kind(std::string_view name);

/// What the verifier model has against a proved step that was made under an older one, or for other code. `before` and
/// `after` are the code on either side of it.
Objection review_step(const View& before, const Step& step, const View& after, KernelVersion oldest_kernel);

}  // namespace bpftrim
