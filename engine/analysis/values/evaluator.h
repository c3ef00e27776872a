#pragma once

#include <optional>
#include <vector>

#include "analysis/values/knowledge.h"
#include "analysis/values/state.h"
#include "bpf/typed_code.h"

namespace bpftrim {

/// A verifier knows much that one function does not show: the constants of one path, what a caller passed or stored, a
/// global's value. To see what it would make of that, numbers are given samples.
enum class Sampling : std::uint8_t { None, Ranges, Constants };

/// `sample`, or the part of `number` that lies a little above it.
Number sample_from(const Number& number, std::uint64_t sample, Sampling sampling);

/// The transfer function: runs straight-line code on an abstract state.
class Evaluator {
 public:
  /// New values are named from `salt`.
  Evaluator(State state, const TypeState& types, const Environment& environment, const Knowledge& knowledge,
            std::uint64_t salt)
      : state_(std::move(state)), types_(types), environment_(&environment), knowledge_(knowledge), salt_(salt) {}

  /// Names loaded values and computed pointers by where they come from, so that two versions of some code give them
  /// the same names. The names then no longer show that two values are equal.
  void name_by_source() { names_by_source_ = true; }
  /// Gives samples to the numbers that come from outside, where a verifier may know them.
  void sample_inputs(Sampling sampling) { sampling_ = sampling; }

  /// Runs anything. A jump changes nothing.
  void run(const Insn& insn) { run(insn, footprint_of(insn, types_, *environment_)); }
  void run(const Insn& insn, const Footprint& footprint);
  /// Learns from one edge of a conditional jump. If that edge is never taken, learns nothing and returns false.
  bool follow(const Insn& insn, bool taken);

  [[nodiscard]] const State& state() const { return state_; }
  [[nodiscard]] State release_state() && { return std::move(state_); }
  [[nodiscard]] const TypeState& types() const { return types_; }
  /// The second operand of an instruction that is about to run.
  [[nodiscard]] Value operand(const Insn& insn) const;

 private:
  std::uint64_t new_name() { return salt_ + ++names_ * 0x9e3779b97f4a7c15U; }
  Value arithmetic(const Insn& insn);
  Value pointer_arithmetic(const Insn& insn, const Value& dst, const Value& other);
  [[nodiscard]] Scalar result_of(const Insn& insn, const Scalar& dst, const Scalar& other, Nature nature) const;
  Value linked_copy(Reg reg);
  [[nodiscard]] bool keeps_value(const Insn& insn, const Value& dst, const Value& other) const;
  void forget_stack(int begin, int size);
  Value load_from_stack(const Insn& insn, Place place);
  void store_to_stack(const Insn& insn, Place place);
  Value produced(const Insn& insn, Reg reg, const Value& base);
  bool follow_pointer(const Insn& insn, bool taken);
  bool follow_as_verifier(const Insn& insn, bool taken);
  [[nodiscard]] bool reads_what_depends_on_path(const Insn& insn) const;
  void follow_speculatively(const Insn& insn, bool taken);
  void note_nullness(const Value& checked, Nullness found);
  void learn(const Value& old, const Number& number);
  void take_sample(Value& value, std::uint64_t sample = 1) const;

  State state_;
  TypeState types_;
  const Environment* environment_;
  Knowledge knowledge_;
  std::uint64_t salt_;
  std::uint64_t names_ = 0;
  std::uint64_t calls_ = 0;
  bool names_by_source_ = false;
  Sampling sampling_ = Sampling::None;
  /// The stack bytes that this evaluator has stored to.
  StackSet written_;
};

}  // namespace bpftrim
