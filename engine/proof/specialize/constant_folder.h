#pragma once

#include "proof/specialize/rules.h"

namespace bpftrim {

/// The rules for single instructions: what each does to an abstract state, and what it may be replaced with.
class ConstantFolder {
 public:
  ConstantFolder(const FunctionPlan& plan, const Bytes& tables, AbstractState& state, Reliance& reliance)
      : plan_(plan), tables_(tables), state_(state), reliance_(reliance) {}

  /// Steps over an instruction, and returns it or the constant that it sets.
  Insn step(Position at);
  /// Whether a branch is taken, if that follows from a snapshot or a given constant.
  [[nodiscard]] std::optional<bool> decide(const Insn& branch) const;
  /// Some bytes of the frame, from an offset to r10 on, if all are known.
  [[nodiscard]] std::optional<Bytes> frame_bytes(int offset, std::size_t size) const;

 private:
  [[nodiscard]] std::optional<Known> in(Reg reg) const;
  [[nodiscard]] std::optional<Known> operand(const Insn& insn) const;
  [[nodiscard]] std::optional<Known> computed(const Insn& insn) const;
  [[nodiscard]] std::optional<Known> address(const Insn& insn) const;
  [[nodiscard]] std::optional<Known> on_stack(Place place) const;
  std::optional<std::uint64_t> read_through(const Known& pointer, const Insn& load);
  std::optional<Known> loaded(Position at);

  const FunctionPlan& plan_;
  const Bytes& tables_;
  AbstractState& state_;
  Reliance& reliance_;
};

}  // namespace bpftrim
