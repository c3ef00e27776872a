#pragma once

#include <compare>

namespace bpftrim {

struct KernelVersion {
  int major = 5;
  int minor = 10;
  auto operator<=>(const KernelVersion&) const = default;
};

/// What an analysis may conclude. A mask that is redundant in truth may be a verifier's only bound, so the same
/// analysis runs once for what is true and once for what a verifier derives.
struct Knowledge {
  /// Bounds after division, modulo, byte swaps and variable shifts, every bit on the stack, and masks that do nothing.
  bool everything = true;
  /// What is learnt of a value holds of its copies too.
  bool copies = true;
  /// It holds also of a copy plus a constant, and of a 32-bit copy.
  bool near_copies = true;
  bool exclusive_or = true;
  bool compares32 = true;
  /// A compare of two unknown values bounds both, and `!=` trims a range.
  bool loose_compares = true;
  bool immediate_stores = true;
  /// A spill of fewer than 8 bytes keeps its bounds, if it starts a slot.
  bool narrow_spills = true;
  /// A lookup of a constant key in an array is not null.
  bool constant_keys = true;

  static constexpr Knowledge truth() { return {}; }
  /// Where releases differ by backports, this errs towards knowing less.
  static constexpr Knowledge of_verifier(KernelVersion version) {
    return {.everything = false,
            .copies = version >= KernelVersion{5, 10},
            .near_copies = version >= KernelVersion{6, 11},
            .exclusive_or = version >= KernelVersion{5, 10},
            .compares32 = version >= KernelVersion{5, 7},
            .loose_compares = version >= KernelVersion{6, 8},
            .immediate_stores = version >= KernelVersion{6, 3},
            .narrow_spills = version >= KernelVersion{6, 9},
            .constant_keys = version >= KernelVersion{6, 14}};
  }
  static constexpr Knowledge of_newest_verifier() { return of_verifier({7, 0}); }
};

}  // namespace bpftrim
