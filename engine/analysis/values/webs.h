#pragma once

#include <deque>
#include <optional>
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
  /// The lines that define it, or before which it is live. In no order, and a line that does both stands twice.
  std::vector<Position> lines;
};

/// The webs of a function, each traced when it is first asked for. One thread may use it at a time.
class Webs {
 public:
  /// Both must outlive it.
  Webs(const TypedCode& code, const Liveness& liveness);

  [[nodiscard]] const Web& operator[](WebId id) const { return webs_[id].web; }
  /// A web's neighbours in the interference graph: the webs that hold other values at the same time.
  [[nodiscard]] const std::vector<WebId>& rivals_of(WebId id) const;
  /// The web that is live in a register before a line, if any. The frame pointer has none.
  [[nodiscard]] WebId before(Position at, Reg reg) const {
    return reg < kFramePointer && liveness_.before(at).has(reg) ? web_of(at, reg) : kNoWeb;
  }
  /// The web of a line's destination, if the line could as well write another register.
  [[nodiscard]] WebId written(Position at) const;
  /// The registers that some line writes.
  [[nodiscard]] RegSet written_registers() const { return written_registers_; }

 private:
  struct Traced {
    Web web;
    std::optional<std::vector<WebId>> rivals;
  };

  /// The frame pointer stands for the line's destination.
  [[nodiscard]] WebId web_of(Position at, Reg reg) const;
  [[nodiscard]] bool may_share(Position at, Reg reg) const;

  const TypedCode& code_;
  const Liveness& liveness_;
  RegSet written_registers_ = 0;
  /// By register and line. Each is made when a web in that register is first traced.
  mutable std::array<std::vector<WebId>, kRegisterCount> ids_;
  mutable std::deque<Traced> webs_;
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
