#pragma once

#include <optional>
#include <vector>

#include "proof/step/inlining.h"

namespace bpftrim {

/// A step of this name makes the `edits` of a `CallInlining` that `fits`, and has no certificate.
constexpr std::string_view kCallInliningStep = "call-inline";

/// A call of a static function, or a `bpf_loop` over one, that nothing could tell from the function's lines.
struct InlinableCall {
  const Code* body = nullptr;
  /// For a loop: the line that loads the callback's address.
  std::optional<Position> address;
  int rounds = 1;
};

/// It is quick, and does not look into the body.
std::optional<InlinableCall> inlinable_call(const TypedCode& caller, Position at, const Rules& rules);

/// The ways to inline one call. They differ in `top`, the offset from the frame pointer at which the callee's frame
/// ends. It points into the caller.
class CallInlining {
 public:
  static std::optional<CallInlining> of(const TypedCode& caller, Position at, const Rules& rules);

  /// The values for `top`, from the highest down.
  [[nodiscard]] std::vector<int> tops() const;
  /// Whether the callee's frame may lie there.
  [[nodiscard]] bool fits(int top) const;
  /// Each replaces one line.
  [[nodiscard]] std::vector<Edit> edits(int top) const;

 private:
  CallInlining(const TypedCode& caller, Position at, InlinableCall call, Inlinee callee)
      : caller_(&caller), at_(at), call_(call), callee_(callee) {}

  [[nodiscard]] Code unrolled(int top, Label& next_label) const;
  [[nodiscard]] int deepest_frame_in(const TypedCode& after) const;

  const TypedCode* caller_;
  Position at_;
  InlinableCall call_;
  Inlinee callee_;
};

bool is_valid_call_inlining(const TypedCode& before, const Step& step, const Rules& rules);

}  // namespace bpftrim
