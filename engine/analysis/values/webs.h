#pragma once

#include <vector>

#include "analysis/values/liveness.h"

namespace bpftrim {

using WebId = std::uint32_t;
constexpr WebId kNoWeb = ~WebId{0};

/// A live range of a register: definitions, and the uses that they reach, which can only be renamed together.
struct Web {
  Reg reg = 0;
  /// A call, the entry or the exit wants it in this register.
  bool is_fixed = false;
  /// The registers that calls clobber while it lives.
  RegSet clobbered = 0;
  /// Its neighbours in the interference graph: the webs that hold other values at the same time.
  std::vector<WebId> rivals;
};

class Webs {
 public:
  Webs(const TypedCode& code, const Liveness& liveness);

  [[nodiscard]] const Web& operator[](WebId id) const { return webs_[id]; }
  [[nodiscard]] std::size_t size() const { return webs_.size(); }
  /// The web that is live in a register before a line, if any. The frame pointer has none.
  [[nodiscard]] WebId before(Position at, Reg reg) const {
    return reg < kFramePointer ? ids_[at * kRegisterCount + reg] : kNoWeb;
  }
  /// The web of a line's destination, if the line could as well write another register.
  [[nodiscard]] WebId written(Position at) const { return ids_[at * kRegisterCount + kFramePointer]; }

 private:
  void add_constraints(const TypedCode& code, Position at);

  /// For each line: the webs before it, and in the frame pointer's place the one that it writes.
  std::vector<WebId> ids_;
  std::vector<Web> webs_;
};

/// Whether the destination is read and written through the same field.
constexpr bool works_in_place(const Insn& insn) {
  return insn.op == Op::Swap || (insn.op == Op::Alu && !is_move(insn.alu));
}

/// Whether it writes the register that `dst` names, and no other.
constexpr bool defines_destination(const Insn& insn) {
  return insn.op == Op::Alu || insn.op == Op::Swap || insn.op == Op::LoadImm || insn.op == Op::Load ||
         insn.op == Op::Cast;
}

}  // namespace bpftrim
