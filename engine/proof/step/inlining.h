#pragma once

#include <optional>

#include "bpf/typed_code.h"
#include "proof/step/step.h"

namespace bpftrim {

/// The bytes of a function's frame, if it uses only known ones that it has written, in a way that can be moved, and has
/// no line that acts on the function which runs it.
std::optional<int> frame_size_of(const Code& body, const Environment& environment);

/// A function whose lines may take the place of one call. Its frame then ends `top` bytes from the caller's frame
/// pointer, with the saved registers below it.
struct Inlinee {
  const Code* body = nullptr;
  int frame = 0;
  /// How many accesses and buffers of its lines lie in its frame.
  int frame_uses = 0;
  /// The registers that it writes and that the call would keep.
  RegSet saved = 0;

  /// A callback gets two arguments, and its result is always read. `body` must outlive it.
  static std::optional<Inlinee> of(const TypedCode& caller, Position at, const Code& body, bool is_callback);

  /// How many bytes of the caller's frame it needs.
  [[nodiscard]] int room() const;
  /// A copy that ends by falling through, with labels from `next_label` on.
  [[nodiscard]] Code lines(int top, Label& next_label) const;
  [[nodiscard]] Code between_saves(CodeView copies, int top) const;
};

/// The layout of a step is refused if two of its labels have one name.
bool differ_only_in_labels(CodeView expected, CodeView given);

/// A step of this name replaces one call by what `inlined_call` gives, and has no certificate.
constexpr std::string_view kInliningStep = "repair-inline";

/// How many bytes of its caller's frame the call at `at` needs to be inlined. Nothing if it cannot be.
std::optional<int> room_to_inline(const TypedCode& caller, Position at);

/// The callee's code in the place of that call, with labels from `first_label` on. Its frame lies in the slots that the
/// lines right after the call overwrite, which must do so from the top down. Nothing if those are too few.
std::optional<Code> inlined_call(const TypedCode& caller, Position at, Label first_label);

bool is_valid_inlining(const TypedCode& before, const Step& step);

}  // namespace bpftrim
