#pragma once

#include <optional>
#include <string>

#include "bpf/typed_code.h"
#include "proof/step/step.h"

namespace bpftrim {

/// Why a step cannot even be applied to the code: positions out of order, or claims about no register or stack byte.
std::optional<std::string> form_problem(const TypedCode& before, const Step& step, const Rules& rules);

/// How many bytes a call step may let the frame have: all where no other frame counts with it, and else as many as the
/// kernel reserves already.
int deepest_frame_for_calls(const TypedCode& code);
/// The same for any step.
int deepest_frame(const TypedCode& before, const Step& step);

/// Why the new code, however equivalent, is less safe than the old: unreachable instructions, a deeper stack, reads of
/// what was never written, or a spill that a kernel may delete. Bounds and the stack's alignment are the
/// simulation's concern, since an access that is out of the frame or misaligned is an event that the old code lacks.
std::optional<std::string> safety_problem(const TypedCode& before, const TypedCode& after, int deepest);

}  // namespace bpftrim
