#pragma once

#include "analysis/knowledge.h"
#include "analysis/state.h"

namespace bpftrim {

/// Runs straight-line code on what is known.
class Evaluator {
 public:
  /// New values are named from `salt`.
  Evaluator(State state, const TypeState& types, const Environment& environment, const Knowledge& knowledge,
            std::uint64_t salt)
      : state_(std::move(state)), types_(types), environment_(&environment), knowledge_(knowledge), salt_(salt) {}

  /// Names loaded values and computed pointers by where they come from, so that two versions of some code give them
  /// the same names. The names then no longer show that two values are equal.
  void name_by_source() { names_by_source_ = true; }
  /// Takes globals and CO-RE values for constants, as a verifier may.
  void assume_constant_globals() { has_constant_globals_ = true; }

  /// Runs anything. A jump changes nothing.
  void run(const Insn& insn) { run(insn, footprint_of(insn, types_, *environment_)); }
  void run(const Insn& insn, const Footprint& footprint);
  /// Learns from one edge of a conditional jump. If that edge is never taken, learns nothing and returns false.
  bool follow(const Insn& insn, bool taken);

  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] const TypeState& types() const { return types_; }
  /// The second operand of an instruction that is about to run.
  [[nodiscard]] Value operand(const Insn& insn) const;

 private:
  std::uint64_t new_name() { return salt_ + ++names_ * 0x9e3779b97f4a7c15U; }
  Value arithmetic(const Insn& insn);
  Value pointer_arithmetic(const Insn& insn, const Value& dst, const Value& other);
  [[nodiscard]] bool is_tracked(const Insn& insn, const Value& other) const;
  [[nodiscard]] bool keeps_value(const Insn& insn, const Value& dst, const Value& other) const;
  Value load_from_stack(const Insn& insn, Place place);
  void store_to_stack(const Insn& insn, Place place);
  Value produced(const Insn& insn, Reg reg, const Value& base);
  bool follow_pointer(const Insn& insn, bool taken);
  void learn(Value old, const Number& number, bool bounds_low_half);

  State state_;
  TypeState types_;
  const Environment* environment_;
  Knowledge knowledge_;
  std::uint64_t salt_;
  std::uint64_t names_ = 0;
  std::uint64_t calls_ = 0;
  bool names_by_source_ = false;
  bool has_constant_globals_ = false;
};

}  // namespace bpftrim
