#pragma once

#include <optional>

#include "bpf/typed_code.h"
#include "proof/step/step.h"

namespace bpftrim {

/// A step of this name replaces one call by what `inlined_call` gives, and has no certificate.
constexpr std::string_view kInliningStep = "repair-inline";

/// How many bytes of its caller's frame the call at `at` needs to be inlined. Nothing if it cannot be.
std::optional<int> room_to_inline(const TypedCode& caller, Position at);

/// The callee's code in the place of that call, with labels from `first_label` on. Its frame lies in the slots that the
/// lines right after the call overwrite, which must do so from the top down. Nothing if those are too few.
std::optional<Code> inlined_call(const TypedCode& caller, Position at, Label first_label);

bool is_valid_inlining(const TypedCode& before, const Step& step);

}  // namespace bpftrim
