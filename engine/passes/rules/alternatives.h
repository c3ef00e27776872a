#pragma once

#include <optional>
#include <utility>

#include "passes/view.h"

namespace bpftrim {

/// The instructions that read what `definition` left in `place`. None if there are too many.
std::optional<std::vector<Position>> users_of(const View& view, Position definition, Place place);

/// Finds ways for one instruction to do without one register.
class Alternatives {
 public:
  Alternatives(const View& view, Position at, Reg avoided, int isa);

  /// With `own_offset`, the register itself is still there as a base, but without that offset.
  [[nodiscard]] std::optional<Insn> without_register(std::optional<std::int64_t> own_offset) const;
  /// A move in place of a reload.
  [[nodiscard]] std::optional<Insn> without_stack() const;
  /// Another register, and what must be added to it to give the avoided one.
  [[nodiscard]] std::optional<std::pair<Reg, std::int64_t>> find_relative() const;

 private:
  template <class Suits>
  [[nodiscard]] std::optional<Reg> find_register(Suits suits) const;
  [[nodiscard]] std::optional<Reg> find_copy() const;
  bool replace_operand(Insn& insn) const;
  bool replace_base(Insn& insn, std::optional<std::int64_t> own_offset) const;
  bool finish_branch(Insn& insn) const;

  const Insn& insn_;
  const Footprint& footprint_;
  const Live& live_;
  State state_;
  Reg avoided_;
  int isa_;
};

}  // namespace bpftrim
