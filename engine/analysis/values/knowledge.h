#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <vector>

namespace bpftrim {

struct KernelVersion {
  int major = 5;
  int minor = 10;

  auto operator<=>(const KernelVersion&) const = default;
};

/// What an analysis may conclude. A mask that is redundant in truth may be a verifier's only bound, so the same
/// analysis runs once for what is true and once for what a verifier derives.
struct Knowledge {
  /// Whatever bpftrim's own arithmetic shows. The other fields then do not matter.
  bool everything = false;

  /// What is learnt of a value holds of its copies too.
  bool copies = false;
  /// It holds also of a copy plus a constant, and of a 32-bit copy.
  bool near_copies = false;
  bool exclusive_or = false;
  /// A product, an OR or an XOR has bounds even if its second operand is no constant.
  bool variable_operands = false;
  /// So do negations, divisions and byte swaps, and a sign extension keeps known bits.
  bool all_operations = false;
  /// The lower half of a word has bounds of its own.
  bool low_bounds = false;
  /// The range of the word tells of the bits of its lower half.
  bool low_bits_from_range = false;
  /// Those bounds and the word's sharpen each other. Before, a compare of the one discarded the other.
  bool joint_bounds = false;
  /// A compare of two unknown values bounds both, `!=` trims a range, and ranges decide `==`.
  bool loose_compares = false;
  bool immediate_stores = false;
  /// A spill of fewer than 8 bytes keeps its bounds, if it starts a slot.
  bool narrow_spills = false;
  /// Any number can be spilled, stays linked to its register, and can be read in part. Zeros beside it last.
  bool linked_spills = false;
  /// Zeros on the stack outlast a store to another part of their slot. Only older verifiers have this.
  bool lasting_zeros = false;
  /// The lower half of a spilled number outlasts a store to the upper half of its slot.
  bool lasting_lower_spills = false;
  /// What is known of the stack outlasts a helper that only reads it.
  bool lasting_arguments = false;
  /// A lookup of a constant key in an array is not null.
  bool constant_keys = false;
  /// Where a path decides a branch, the other side is walked too, with nothing known of what was compared. A verifier
  /// does that without CAP_PERFMON, against Spectre.
  bool speculates = false;

  bool operator==(const Knowledge&) const = default;

  static constexpr Knowledge truth() { return {.everything = true}; }

  /// What every verifier from `version` on derives. Backports do not count.
  static constexpr Knowledge of_verifier(KernelVersion version) {
    return {.copies = version >= KernelVersion{5, 10},
            .near_copies = version >= KernelVersion{6, 11},
            .exclusive_or = version >= KernelVersion{5, 10},
            .variable_operands = version >= KernelVersion{6, 10},
            .low_bounds = version >= KernelVersion{5, 7},
            .low_bits_from_range = version >= KernelVersion{6, 3},
            .joint_bounds = version >= KernelVersion{6, 8},
            .loose_compares = version >= KernelVersion{6, 8},
            .immediate_stores = version >= KernelVersion{6, 3},
            .narrow_spills = version >= KernelVersion{5, 16},
            .linked_spills = version >= KernelVersion{6, 9},
            .constant_keys = version >= KernelVersion{6, 14}};
  }

  static constexpr Knowledge of_speculating_verifier(KernelVersion version) {
    Knowledge knowledge = of_verifier(version);
    knowledge.speculates = true;
    return knowledge;
  }

  /// The most that any verifier derives.
  static constexpr Knowledge of_newest_verifier() {
    Knowledge newest = of_verifier({7, 0});
    newest.all_operations = newest.lasting_lower_spills = newest.lasting_arguments = true;
    return newest;
  }

  /// The generations of verifiers from `oldest` on. A program may load on one of them only by what that one added, so a
  /// step must take nothing away from any.
  static std::vector<Knowledge> of_generations(KernelVersion oldest) {
    std::vector<Knowledge> generations{of_verifier(oldest)};
    if (oldest < KernelVersion{6, 8}) {
      generations.push_back(of_verifier(std::max(oldest, {6, 1})));
      generations.back().lasting_zeros = true;
    }
    if (oldest < KernelVersion{6, 14}) generations.push_back(of_verifier({6, 14}));
    generations.push_back(of_newest_verifier());
    return generations;
  }
};

constexpr KernelVersion first_kernel_with(int isa) {
  constexpr std::array<KernelVersion, 4> kFirst{{{3, 18}, {4, 14}, {5, 1}, {6, 6}}};
  return kFirst.at(isa - 1);
}

/// The highest ISA level that a kernel has.
constexpr int isa_of_kernel(KernelVersion version) {
  int level = 4;
  while (level > 1 && version < first_kernel_with(level)) --level;
  return level;
}

}  // namespace bpftrim
