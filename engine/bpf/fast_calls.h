#pragma once

#include <optional>

#include "bpf/typed_code.h"

// From Linux 6.12 on, the verifier inlines some calls and then deletes the spills around them:
//
//   *(u64 *)(r10 - 8) = r1
//   call 8
//   r1 = *(u64 *)(r10 - 8)
//
// It goes by the form alone, which ordinary code may have by chance. It keeps the spills if another load or store uses
// their slots or deeper ones. But released kernels overlook a helper that reads such a slot, a jump into the form, and
// a load beside forms of different lengths. The reader then gets whatever the kernel's stack held.

namespace bpftrim {

/// A call between spills and fills of r0 to r5 that a kernel may inline.
struct FastCall {
  Position first_spill = 0;
  Position last_fill = 0;
  int spills = 0;
  /// Whether a label lies between its lines.
  bool is_entered = false;
};

std::optional<FastCall> fast_call_at(CodeView code, Position at, const Environment& environment);

/// The kernel then wants the slots of the spills for nothing else.
bool has_fast_call(const TypedCode& code);

/// Whether something besides their fills is seen to need the spills.
bool reads_fast_spills(const TypedCode& code);

/// Whether a kernel might delete spills that `after` needs, where it kept those of `before`.
bool endangers_spills(const TypedCode& before, const TypedCode& after);

/// Puts a jump and its label behind a call, so that no kernel takes it for a fast one.
void part_from_fills(Code& code, Position call);

}  // namespace bpftrim
