#pragma once

#include <string>

#include "passes/draft.h"

namespace bpftrim {

/// Where new lines go: before a line, or on one of its ways out.
struct Spot {
  enum class Side : std::uint8_t { Before, After, Taken };
  Position at = 0;
  Side side = Side::Before;

  bool operator==(const Spot&) const = default;
  static Spot on(const View& view, Edge edge);
  /// The line that runs after the new ones.
  [[nodiscard]] Position next(const View& view) const;
  /// What an analysis knows there.
  [[nodiscard]] Evaluator known_by(const ValueAnalysis& analysis, const View& view) const;
};

/// A repair in the making, which adds lines at one spot.
class Insertion {
 public:
  /// `kind` is the step's name without the prefix of repairs.
  Insertion(const View& view, std::string_view kind, Spot spot, int isa)
      : view_(view), name_(std::string(kRepairPrefix).append(kind)), spot_(spot), isa_(isa), draft_(view, name_) {}
  Insertion(const Insertion&) = delete;
  Insertion& operator=(const Insertion&) = delete;

  void add(const Insn& insn) { lines_.push_back(insn); }
  void add(CodeView lines) { lines_.insert(lines_.end(), lines.begin(), lines.end()); }
  /// Adds lines that run only where `branch` would jump.
  void add_if(Insn branch, CodeView body);
  /// Adds lines that run only where it would not.
  void add_unless(Insn branch, CodeView body);
  /// The new lines take the place of the one that they stand before.
  void drop_line() { keeps_line_ = false; }
  [[nodiscard]] Draft& draft() { return draft_; }

  /// The step, which claims that all is as before once the new lines have run.
  Step step();
  /// The same, where registers may differ until the line `last` has run.
  Step step_until(Position last);
  /// The same, where they may differ from there on.
  Step step_without_claims();

 private:
  const View& view_;
  std::string name_;
  Spot spot_;
  int isa_;
  Draft draft_;
  Code lines_;
  bool keeps_line_ = true;
};

/// A register that new lines before `at` may overwrite, other than those in `taken`.
std::optional<Reg> spare_register(const View& view, Position at, RegSet taken = 0);

/// Where a test that never fails leads.
Code leaving();

/// Whether a register holds what may be a pointer before a line.
bool may_be_pointer(const View& view, Position at, Reg reg);

constexpr Insn make_addition(Reg reg, std::int64_t amount) { return make_alu(Alu::Add, 8, reg, imm_operand(amount)); }
constexpr Insn make_low_half(Reg dst, Reg src) { return make_alu(Alu::Mov, 4, dst, reg_operand(src)); }

}  // namespace bpftrim
