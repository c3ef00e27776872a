#pragma once

#include "passes/calls/site.h"

// What the rules for `--allow direct-reads` share.

namespace bpftrim {

/// A call of `probe_read_kernel` that those rules may replace.
struct KernelRead {
  Position at = 0;
  int size = 0;
  /// Where its buffer starts in the frame, if it lies there.
  std::optional<int> buffer;

  [[nodiscard]] StackSet bytes() const { return stack_bytes(buffer.value(), size); }
  /// Whether the buffer lies in the frame, and one store can take each word.
  [[nodiscard]] bool has_aligned_buffer() const;
};

/// `types` are those before the line.
std::optional<KernelRead> kernel_read_at(const CallSite& site, Position at, const TypeState& types);
inline std::optional<KernelRead> kernel_read_of(const CallSite& site) {
  return kernel_read_at(site, site.at, site.types);
}

/// The time of the call less that of so many simple instructions. Of the rules for one call, those that give fewer are
/// tried first.
double gain_over_read(const CallSite& site, int instructions);

/// Whether every kernel from the oldest on has the cast.
bool needs_no_cast_test(const CallSite& site);

/// Puts `lines` in the place of the call at `at`, and erases those before it that only set arguments other than the
/// `needed` ones. Returns the first line that changes.
Position replace_read(Draft& draft, const CallSite& site, Position at, RegSet needed, Code lines);

/// The lines that leave in r0 the cast of r1.
Code cast_lines(const Environment& environment);
/// Those that fill the buffer through the cast's `pointer`. r1 points to a buffer outside the frame.
Code copying_lines(const KernelRead& read, Reg pointer);
/// Those that make the call of a read into the frame, once r3 is set.
Code calling_lines(const CallSite& site);

/// Lets the proof run on through these lines, so that it sees what the earlier ones leave to the later.
void prove_in_one_piece(Draft& draft, const View& view, Position first, const std::set<Position>& lines);

/// Whether a line ends the time in which two reads of one address count as equal.
bool may_change_kernel_memory(const View& view, Position at);

}  // namespace bpftrim
