#pragma once

#include <cstdint>
#include <span>
#include <tuple>
#include <vector>

namespace bpftrim {

using Reg = std::uint8_t;
constexpr Reg kLastArgument = 5;
constexpr Reg kFramePointer = 10;
constexpr Reg kRegisterCount = 11;
/// In `Insn::src`: the operand is `Insn::imm`.
constexpr Reg kNoReg = 15;
/// Bit n stands for register n.
using RegSet = std::uint16_t;
constexpr RegSet reg_bit(Reg reg) { return reg == kNoReg ? 0 : 1U << reg; }
constexpr RegSet kArgumentRegs = 0b111110;

constexpr int kStackSize = 512;

/// Names a block within its function.
using Label = std::uint32_t;
/// One more than an index into `Environment::references`.
using RefId = std::uint32_t;
constexpr RefId kNoRef = 0;

enum class Op : std::uint8_t {
  Label,       ///< Opens the block `label`. Takes no slot.
  Alu,         ///< dst = dst `alu` operand, on `size` bytes.
  Swap,        ///< dst = its low `size` bytes in the byte order `order`.
  LoadImm,     ///< dst = the 64 bits of imm. Takes two slots.
  Load,        ///< dst = `size` bytes at src + off, sign-extended if `sign_extends`.
  Store,       ///< `size` bytes at dst + off = operand.
  Atomic,      ///< Operation imm on `size` bytes at dst + off, with src.
  LoadPacket,  ///< LD_ABS and LD_IND: r0 = `size` bytes at imm (+ src) of the socket buffer in r6.
  Cast,        ///< dst = src in another address space.
  Jump,        ///< To `label`. With `size` 4 it has the long encoding.
  Branch,      ///< To `label` if dst `cond` operand, on `size` bytes.
  MayGoto,     ///< To `label` when the kernel's hidden loop counter runs out.
  Call,        ///< Of the kind `callee`, and named by `ref`, numbered by imm or held in dst.
  Exit,
};

enum class Alu : std::uint8_t {
  Add,
  Sub,
  Mul,
  Div,
  Or,
  And,
  Lsh,
  Rsh,
  Neg,
  Mod,
  Xor,
  Mov,
  Arsh,
  SDiv,
  SMod,
  MovSx8,
  MovSx16,
  MovSx32,
};
enum class Cond : std::uint8_t { Eq, Ne, Gt, Ge, Lt, Le, Sgt, Sge, Slt, Sle, Set };
enum class ByteOrder : std::uint8_t { Little, Big, Reversed };
enum class Callee : std::uint8_t { Helper, Function, Kfunc, Register };

/// Values of `Insn::imm` in an atomic instruction.
namespace atomic_op {
constexpr std::int64_t kAdd = 0x00, kOr = 0x40, kAnd = 0x50, kXor = 0xa0;
constexpr std::int64_t kFetch = 0x01, kExchange = 0xe1, kCompareExchange = 0xf1;
}  // namespace atomic_op

/// A decoded instruction. Fields that its `op` does not use keep their defaults, so equal instructions compare equal.
struct Insn {
  Op op = Op::Label;
  Alu alu = Alu::Add;
  Cond cond = Cond::Eq;
  ByteOrder order = ByteOrder::Little;
  Callee callee = Callee::Helper;
  bool sign_extends = false;
  std::uint8_t size = 8;
  Reg dst = kNoReg;
  Reg src = kNoReg;
  std::int16_t off = 0;
  Label label = 0;
  /// What a loader patches into this instruction: a relocation, a CO-RE record or a function's address.
  RefId ref = kNoRef;
  /// The slot of the compiled function that this instruction descends from. It carries the source line.
  std::uint32_t origin = 0;
  std::int64_t imm = 0;

  /// Everything but `origin`.
  [[nodiscard]] auto meaning() const {
    return std::tie(op, alu, cond, order, callee, sign_extends, size, dst, src, off, label, ref, imm);
  }
  friend bool operator==(const Insn& a, const Insn& b) { return a.meaning() == b.meaning(); }

  [[nodiscard]] bool is(Alu operation) const { return op == Op::Alu && alu == operation; }
  [[nodiscard]] bool is_copy() const { return is(Alu::Mov) && size == 8 && src != kNoReg; }
  [[nodiscard]] bool is_conditional() const { return op == Op::Branch || op == Op::MayGoto; }
  [[nodiscard]] bool has_target() const { return op == Op::Jump || is_conditional(); }
  [[nodiscard]] bool falls_through() const { return op != Op::Jump && op != Op::Exit; }
  [[nodiscard]] bool accesses_memory() const { return op == Op::Load || op == Op::Store || op == Op::Atomic; }
  /// The register that holds the address of a memory access.
  [[nodiscard]] Reg base() const { return op == Op::Load ? src : dst; }
  [[nodiscard]] int slots() const {
    if (op == Op::Label) return 0;
    return op == Op::LoadImm ? 2 : 1;
  }
};

/// A function's body: its blocks in layout order, each jump target opened by an `Op::Label`.
using Code = std::vector<Insn>;
using CodeView = std::span<const Insn>;

/// A register or a 32-bit immediate.
struct Operand {
  Reg reg = kNoReg;
  std::int32_t imm = 0;
};
constexpr Operand reg_operand(Reg reg) { return {.reg = reg}; }
constexpr Operand imm_operand(std::int64_t imm) { return {.imm = static_cast<std::int32_t>(imm)}; }

constexpr Insn make_label(Label label) { return {.label = label}; }
constexpr Insn make_alu(Alu alu, std::uint8_t size, Reg dst, Operand operand) {
  return {.op = Op::Alu, .alu = alu, .size = size, .dst = dst, .src = operand.reg, .imm = operand.imm};
}
constexpr Insn make_copy(Reg dst, Reg src) { return make_alu(Alu::Mov, 8, dst, reg_operand(src)); }
constexpr Insn make_swap(ByteOrder order, std::uint8_t size, Reg dst) {
  return {.op = Op::Swap, .order = order, .size = size, .dst = dst};
}
constexpr Insn make_load_imm(Reg dst, std::int64_t imm) { return {.op = Op::LoadImm, .dst = dst, .imm = imm}; }
constexpr Insn make_load(std::uint8_t size, Reg dst, Reg base, std::int16_t off) {
  return {.op = Op::Load, .size = size, .dst = dst, .src = base, .off = off};
}
constexpr Insn make_store(std::uint8_t size, Reg base, std::int16_t off, Operand value) {
  return {.op = Op::Store, .size = size, .dst = base, .src = value.reg, .off = off, .imm = value.imm};
}
constexpr Insn make_atomic(std::int64_t operation, std::uint8_t size, Reg base, std::int16_t off, Reg src) {
  return {.op = Op::Atomic, .size = size, .dst = base, .src = src, .off = off, .imm = operation};
}
constexpr Insn make_jump(Label label) { return {.op = Op::Jump, .label = label}; }
constexpr Insn make_branch(Cond cond, std::uint8_t size, Reg dst, Operand operand, Label label) {
  return {
      .op = Op::Branch, .cond = cond, .size = size, .dst = dst, .src = operand.reg, .label = label, .imm = operand.imm};
}
constexpr Insn make_helper_call(std::int32_t id) { return {.op = Op::Call, .imm = id}; }
constexpr Insn make_exit() { return {.op = Op::Exit}; }

constexpr bool is_move(Alu alu) { return alu == Alu::Mov || alu >= Alu::MovSx8; }
constexpr bool is_shift(Alu alu) { return alu == Alu::Lsh || alu == Alu::Rsh || alu == Alu::Arsh; }
constexpr bool is_division(Alu alu) {
  return alu == Alu::Div || alu == Alu::Mod || alu == Alu::SDiv || alu == Alu::SMod;
}
constexpr bool is_commutative(Alu alu) {
  return alu == Alu::Add || alu == Alu::Mul || alu == Alu::Or || alu == Alu::And || alu == Alu::Xor;
}
/// All ones in the low `size` bytes.
constexpr std::uint64_t size_mask(int size) {
  return size >= 8 ? ~std::uint64_t{0} : (std::uint64_t{1} << (8 * size)) - 1;
}

/// The condition that holds with the operands exchanged.
Cond mirrored(Cond cond);
/// The opposite condition. `Cond::Set` has none.
Cond negated(Cond cond);

/// The registers that the instruction itself names or implies. A call's arguments are not among them.
RegSet reads(const Insn& insn);
/// The registers that the instruction sets or clobbers.
RegSet writes(const Insn& insn);

/// The lowest ISA level, 1 to 4, that has the instruction.
int isa_level(const Insn& insn);
int isa_level(CodeView code);
int slot_count(CodeView code);
std::uint64_t hash_of(const Insn& insn);

}  // namespace bpftrim
