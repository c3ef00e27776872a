#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "bpf/insn.h"

namespace bpftrim {

/// Instructions that take about the same time, in the order of `kCostClassNames`.
enum class CostClass : std::uint8_t {
  Move,
  MoveWide,
  Simple,
  ShiftByRegister,
  Multiply,
  Divide,
  Swap,
  Load,
  Store,
  StoreImmediate,
  Atomic,
  Jump,
  Branch,
  /// Any call that has no class below.
  Call,
  /// Not an instruction: the extra time of a load that overlaps a recent store and does not lie within it.
  ForwardingStall,
  // Calls of helpers, with what they do to a few bytes.
  PacketRead,
  PacketWrite,
  KernelRead,
  /// In a hash map.
  MapLookup,
  MapUpdate,
  /// Not an instruction: the extra time of a call that several maps reach, which the kernel cannot make a direct one.
  MapDispatch,
};

constexpr auto kCostClassNames = std::to_array<std::string_view>({"move",
                                                                  "move_wide",
                                                                  "simple",
                                                                  "shift_by_register",
                                                                  "multiply",
                                                                  "divide",
                                                                  "swap",
                                                                  "load",
                                                                  "store",
                                                                  "store_immediate",
                                                                  "atomic",
                                                                  "jump",
                                                                  "branch",
                                                                  "call",
                                                                  "forwarding_stall",
                                                                  "packet_read",
                                                                  "packet_write",
                                                                  "kernel_read",
                                                                  "map_lookup",
                                                                  "map_update",
                                                                  "map_dispatch"});

CostClass cost_class_of_call(const Insn& call);

/// Measured times on one kind of machine.
struct CostProfile {
  /// Where it was measured: architecture, processor and kernel.
  std::string machine;
  std::array<std::int64_t, kCostClassNames.size()> picoseconds{};

  [[nodiscard]] std::int64_t of(CostClass kind) const { return picoseconds.at(static_cast<std::size_t>(kind)); }
  [[nodiscard]] std::int64_t of(const Insn& insn) const { return insn.op == Op::Label ? 0 : of(cost_class(insn)); }

  static CostClass cost_class(const Insn& insn) {
    switch (insn.op) {
      case Op::Alu:
        if (insn.alu == Alu::Mov) return CostClass::Move;
        if (insn.alu == Alu::Mul) return CostClass::Multiply;
        if (is_division(insn.alu)) return CostClass::Divide;
        return is_shift(insn.alu) && insn.src != kNoReg ? CostClass::ShiftByRegister : CostClass::Simple;
      case Op::Cast: return CostClass::Simple;
      case Op::Swap: return CostClass::Swap;
      case Op::LoadImm: return CostClass::MoveWide;
      case Op::Load: return CostClass::Load;
      case Op::Store: return insn.src == kNoReg ? CostClass::StoreImmediate : CostClass::Store;
      case Op::Atomic: return CostClass::Atomic;
      case Op::Branch:
      case Op::MayGoto: return CostClass::Branch;
      case Op::Call: return cost_class_of_call(insn);
      case Op::LoadPacket: return CostClass::Call;
      default: return CostClass::Jump;
    }
  }
};

}  // namespace bpftrim
