#pragma once

#include <string_view>

#include "kernel/kernel.h"

// What a load says about a program. It is read from the verdict's words, since those are all that a saved report has.

namespace bpftrim {

enum class LoadOutcome : std::uint8_t {
  Loaded,
  /// The verifier rejected the code.
  Refused,
  /// The kernel or the linker turned the program down before the verifier, as for a map type that the kernel lacks.
  Unloadable,
  /// bpftrim cannot put such a program before this kernel, or its verifier ran out of time. That says nothing about the
  /// program.
  Unverified,
};

LoadOutcome outcome_of(const LoadResult& verdict);
std::string_view name_of(LoadOutcome outcome);

/// Whether the verifier stopped at a helper, kfunc, instruction or field that its kernel does not have, and that a
/// later one may have.
bool lacks_feature(const LoadResult& verdict);

/// Whether the verifier stopped at one of its limits on work or on stack, or ran out of time.
bool hits_limit(const LoadResult& verdict);

/// Some kernels load a program that takes more work than all the others allow.
bool is_over_limit(const LoadResult& verdict);

inline bool is_sound(const LoadResult& verdict) { return verdict.loaded && !is_over_limit(verdict); }

/// The cause, in words for the user.
std::string why_unsound(const LoadResult& verdict);

/// Whether the verifier stopped at a size, an offset, a string or a loop's bound that it must know.
bool needs_constant(const LoadResult& verdict);

/// Whether two refusals have the same words, but for registers, offsets and other numbers.
bool same_words(const LoadResult& a, const LoadResult& b);

/// The same, and they are about source lines of the same text, if both logs tell.
bool same_complaint(const LoadResult& a, const LoadResult& b);

}  // namespace bpftrim
