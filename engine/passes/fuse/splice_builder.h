#pragma once

#include "proof/splice/splice.h"

namespace bpftrim {

/// Appends lines to a splice.
class SpliceBuilder {
 public:
  /// Glue compares 32 bits at once only where the members do.
  SpliceBuilder(Splice& splice, bool has_short_branches) : splice_(splice), has_short_branches_(has_short_branches) {}

  /// The first of `count` labels that are not yet in use.
  Label new_labels(Label count = 1) { return (next_label_ += count) - count; }
  void add(const Insn& insn, std::optional<PiecePoint> point = std::nullopt);

  /// place = place `alu` operand. It may use r0, or r5 if r0 is the operand.
  void update(Place place, Alu alu, Operand operand);

  /// Makes `branch_on_low_half` right for the register, which keeps those bits.
  void prepare_low_half(Reg reg, bool for_negative_values = false);
  void branch_on_low_half(Cond cond, Reg reg, std::int64_t value, Label label);

  /// Removes the lines that cannot be reached, and with `drops_idle_jumps` glue that jumps to the next line.
  void tidy(bool drops_idle_jumps);

 private:
  void keep_only(const std::vector<bool>& kept);

  Splice& splice_;
  bool has_short_branches_;
  Label next_label_ = 0;
};

}  // namespace bpftrim
