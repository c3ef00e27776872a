#include "bpf/encoding.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "bpf/labels.h"

namespace bpftrim {
namespace {

static_assert(std::endian::native == std::endian::little, "slots are copied to and from little-endian files");

struct Slot {
  std::uint8_t opcode = 0;
  std::uint8_t regs = 0;  // src in the high nibble
  std::int16_t off = 0;
  std::int32_t imm = 0;
  bool operator==(const Slot&) const = default;
};
static_assert(sizeof(Slot) == kSlotSize);

enum Class : std::uint8_t { kLd, kLdx, kSt, kStx, kAlu32, kJmp, kJmp32, kAlu64 };
constexpr int kFromRegister = 0x08;
constexpr int kModeAbs = 0x20, kModeInd = 0x40, kModeMem = 0x60, kModeMemSx = 0x80, kModeAtomic = 0xc0;
constexpr int kLoadImm = 0x18, kCall = 0x85, kExit = 0x95, kMayGoto = 0xe5, kCast = 0xbf, kSwap = 0xd0;

// Each table is in the order of its enumeration. An ALU operation is told by its code and its offset.
constexpr std::array kAluCodes{0x00, 0x10, 0x20, 0x30, 0x40, 0x50, 0x60, 0x70, 0x80,
                               0x90, 0xa0, 0xb0, 0xc0, 0x30, 0x90, 0xb0, 0xb0, 0xb0};
constexpr std::array kAluOffsets{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 8, 16, 32};
constexpr std::array kCondCodes{0x10, 0x50, 0x20, 0x30, 0xa0, 0xb0, 0x60, 0x70, 0xc0, 0xd0, 0x40};
constexpr std::array kSwapOpcodes{kSwap | kAlu32, kSwap | kAlu32 | kFromRegister, kSwap | kAlu64};
constexpr std::array<std::uint8_t, 4> kAccessSizes{4, 2, 1, 8};

Slot slot(int opcode, Reg dst, Reg src, std::int64_t off, std::int64_t imm) {
  const auto nibble = [](Reg reg) { return reg == kNoReg ? 0 : reg; };
  return {static_cast<std::uint8_t>(opcode), static_cast<std::uint8_t>(nibble(dst) | nibble(src) << 4),
          static_cast<std::int16_t>(off), static_cast<std::int32_t>(imm)};
}

/// The first slot of an instruction whose target, if it has one, is `distance` slots after the next.
Slot encode_slot(const Insn& insn, std::int64_t distance) {
  const bool from_register = insn.src != kNoReg;
  const int source = from_register ? kFromRegister : 0;
  const int size = static_cast<int>(std::ranges::find(kAccessSizes, insn.size) - kAccessSizes.begin()) << 3;
  const auto plain = [&](int opcode) { return slot(opcode, insn.dst, insn.src, insn.off, insn.imm); };
  switch (insn.op) {
    case Op::Alu: {
      const auto form = static_cast<std::size_t>(insn.alu);
      return slot(kAluCodes.at(form) | source | (insn.size == 8 ? kAlu64 : kAlu32), insn.dst, insn.src,
                  kAluOffsets.at(form), insn.imm);
    }
    case Op::Swap: return slot(kSwapOpcodes.at(static_cast<std::size_t>(insn.order)), insn.dst, 0, 0, insn.size * 8L);
    case Op::LoadImm: return plain(kLoadImm);
    case Op::Load: return plain(kLdx | size | (insn.sign_extends ? kModeMemSx : kModeMem));
    case Op::Store: return plain((from_register ? kStx : kSt) | size | kModeMem);
    case Op::Atomic: return plain(kStx | size | kModeAtomic);
    case Op::LoadPacket: return plain(kLd | size | (from_register ? kModeInd : kModeAbs));
    case Op::Cast: return slot(kCast, insn.dst, insn.src, 1, insn.imm);
    case Op::Jump: return insn.size == 4 ? slot(kJmp32, 0, 0, 0, distance) : slot(kJmp, 0, 0, distance, 0);
    case Op::Branch:
      return slot(kCondCodes.at(static_cast<std::size_t>(insn.cond)) | source | (insn.size == 8 ? kJmp : kJmp32),
                  insn.dst, insn.src, distance, insn.imm);
    case Op::MayGoto: return slot(kMayGoto, 0, 0, distance, 0);
    case Op::Call:
      if (insn.callee == Callee::Register) return plain(kCall | kFromRegister);
      return slot(kCall, 0, static_cast<Reg>(insn.callee), 0, insn.imm);
    default: return slot(kExit, 0, 0, 0, 0);
  }
}

Operand operand_of(Slot raw, bool from_register) {
  return from_register ? reg_operand(raw.regs >> 4) : imm_operand(raw.imm);
}

std::optional<Insn> read_alu(Slot raw) {
  const Reg dst = raw.regs & 15;
  if (raw.opcode == kCast && raw.off == 1) {
    return Insn{.op = Op::Cast, .dst = dst, .src = static_cast<Reg>(raw.regs >> 4), .imm = raw.imm};
  }
  if (const auto* swap = std::ranges::find(kSwapOpcodes, raw.opcode); swap != kSwapOpcodes.end()) {
    return make_swap(static_cast<ByteOrder>(swap - kSwapOpcodes.begin()), raw.imm / 8, dst);
  }
  for (std::size_t form = 0; form < kAluCodes.size(); ++form) {
    if (kAluCodes[form] != (raw.opcode & 0xf0) || kAluOffsets[form] != raw.off) continue;
    return make_alu(static_cast<Alu>(form), (raw.opcode & 7) == kAlu64 ? 8 : 4, dst,
                    operand_of(raw, (raw.opcode & kFromRegister) != 0));
  }
  return std::nullopt;
}

std::optional<Insn> read_jump(Slot raw) {
  const std::uint8_t size = (raw.opcode & 7) == kJmp ? 8 : 4;
  if (raw.opcode == kExit) return make_exit();
  if (raw.opcode == kMayGoto) return Insn{.op = Op::MayGoto};
  if (raw.opcode == kJmp || raw.opcode == kJmp32) return Insn{.op = Op::Jump, .size = size};
  if (raw.opcode == kCall) return Insn{.op = Op::Call, .callee = static_cast<Callee>(raw.regs >> 4), .imm = raw.imm};
  if (raw.opcode == (kCall | kFromRegister)) {
    return Insn{.op = Op::Call, .callee = Callee::Register, .dst = static_cast<Reg>(raw.regs & 15)};
  }
  const auto* cond = std::ranges::find(kCondCodes, raw.opcode & 0xf0);
  if (cond == kCondCodes.end()) return std::nullopt;
  return make_branch(static_cast<Cond>(cond - kCondCodes.begin()), size, raw.regs & 15,
                     operand_of(raw, (raw.opcode & kFromRegister) != 0), 0);
}

/// A guess from the fields that should matter. The caller confirms it by encoding it again.
std::optional<Insn> read_slot(Slot raw) {
  const Reg dst = raw.regs & 15;
  const Reg src = raw.regs >> 4;
  const std::uint8_t size = kAccessSizes.at(raw.opcode >> 3 & 3);
  const int mode = raw.opcode & 0xe0;
  switch (raw.opcode & 7) {
    case kLd:
      if (raw.opcode == kLoadImm) return make_load_imm(dst, raw.imm);
      return Insn{.op = Op::LoadPacket, .size = size, .src = mode == kModeInd ? src : kNoReg, .imm = raw.imm};
    case kLdx: {
      Insn load = make_load(size, dst, src, raw.off);
      load.sign_extends = mode == kModeMemSx;
      return load;
    }
    case kSt: return make_store(size, dst, raw.off, imm_operand(raw.imm));
    case kStx:
      if (mode == kModeAtomic) return make_atomic(raw.imm, size, dst, raw.off, src);
      return make_store(size, dst, raw.off, reg_operand(src));
    case kAlu32:
    case kAlu64: return read_alu(raw);
    default: return read_jump(raw);
  }
}

bool is_valid_alu(const Insn& insn) {
  if (insn.size != 4 && insn.size != 8) return false;
  if (insn.alu == Alu::Neg) return insn.src == kNoReg && insn.imm == 0;
  if (insn.alu >= Alu::MovSx8) return insn.src != kNoReg && (insn.size == 8 || insn.alu != Alu::MovSx32);
  if (insn.src != kNoReg) return true;
  if (is_shift(insn.alu)) return insn.imm >= 0 && insn.imm < insn.size * 8L;
  return !is_division(insn.alu) || insn.imm != 0;
}

bool is_valid_atomic(std::int64_t operation) {
  using namespace atomic_op;
  const std::int64_t plain = operation & ~kFetch;
  return plain == kAdd || plain == kOr || plain == kAnd || plain == kXor || operation == kExchange ||
         operation == kCompareExchange;
}

/// The slot at which each line starts.
std::vector<std::int64_t> slots_of_lines(CodeView code) {
  std::vector<std::int64_t> slots;
  slots.reserve(code.size());
  std::int64_t at = 0;
  for (const Insn& insn : code) slots.push_back(std::exchange(at, at + insn.slots()));
  return slots;
}

}  // namespace

bool is_valid(const Insn& insn) {
  const bool has_dst = insn.dst < kRegisterCount;
  const bool has_src = insn.src < kRegisterCount;
  const bool has_operand = has_src ? insn.imm == 0 : insn.src == kNoReg;
  const bool access = std::has_single_bit(insn.size) && insn.size <= 8;
  if ((writes(insn) & reg_bit(kFramePointer)) != 0) return false;
  if (insn.op != Op::LoadImm && !std::in_range<std::int32_t>(insn.imm)) return false;
  switch (insn.op) {
    case Op::Alu: return has_dst && has_operand && is_valid_alu(insn);
    case Op::Swap: return has_dst && access && insn.size > 1;
    case Op::LoadImm: return has_dst;
    case Op::Load: return has_dst && has_src && access && (!insn.sign_extends || insn.size < 8);
    case Op::Store: return has_dst && has_operand && access;
    case Op::Atomic: return has_dst && has_src && access && insn.size >= 4 && is_valid_atomic(insn.imm);
    case Op::LoadPacket: return (has_src || insn.src == kNoReg) && access && insn.size < 8;
    case Op::Cast: return has_dst && has_src;
    case Op::Branch: return has_dst && has_operand && access && insn.size >= 4;
    case Op::Call: return insn.callee == Callee::Register ? has_dst : insn.callee < Callee::Register;
    default: return true;
  }
}

bool is_canonical(const Insn& insn) {
  if (insn.op == Op::Label) return insn == make_label(insn.label);
  if (insn.alu > Alu::MovSx32 || insn.cond > Cond::Set || insn.order > ByteOrder::Reversed) return false;
  std::optional<Insn> decoded = is_valid(insn) ? read_slot(encode_slot(insn, 0)) : std::nullopt;
  if (!decoded) return false;
  decoded->ref = insn.ref;
  if (insn.has_target()) decoded->label = insn.label;
  if (insn.op == Op::LoadImm) decoded->imm = insn.imm;
  return decoded == insn;
}

std::variant<Code, Undecodable> decode(ByteView bytes) {
  if (bytes.empty() || bytes.size() % kSlotSize != 0) return Undecodable{"its size is not a number of instructions"};
  std::vector<Slot> slots(bytes.size() / kSlotSize);
  std::memcpy(slots.data(), bytes.data(), bytes.size());

  Code flat;
  std::vector<bool> is_target(slots.size());
  for (std::size_t at = 0; at < slots.size(); at += flat.back().slots()) {
    const Slot raw = slots[at];
    std::optional<Insn> insn = read_slot(raw);
    const std::int64_t distance = raw.opcode == kJmp32 ? raw.imm : raw.off;
    bool known = insn && is_valid(*insn) && encode_slot(*insn, distance) == raw;
    if (known && insn->op == Op::LoadImm) {
      known = at + 1 < slots.size() && slots[at + 1] == Slot{.imm = slots[at + 1].imm};
      if (known) insn->imm = std::int64_t{slots[at + 1].imm} << 32 | static_cast<std::uint32_t>(raw.imm);
    }
    if (!insn || !known) return Undecodable{fmt::format("unknown instruction {:#04x} at slot {}", raw.opcode, at)};
    if (insn->has_target()) {
      const std::int64_t target = static_cast<std::int64_t>(at) + 1 + distance;
      if (target < 0 || target >= std::ssize(slots)) return Undecodable{fmt::format("slot {} jumps out of it", at)};
      insn->label = target;
      is_target[target] = true;
    }
    insn->origin = at;
    flat.push_back(*insn);
  }

  Code code;
  for (const Insn& insn : flat) {
    if (is_target[insn.origin]) code.push_back({.label = insn.origin, .origin = insn.origin});
    code.push_back(insn);
  }
  if (auto problem = encoding_problem(code)) return Undecodable{std::move(*problem)};
  return code;
}

std::optional<std::string> layout_problem(CodeView code) {
  if (code.empty() || code.back().falls_through()) return "control runs past its last instruction";
  const LabelTable labels(code);
  if (labels.has_doubles()) return "a label stands twice";
  const auto problem = [&](Position at, std::string_view what) {
    return fmt::format("slot {} {}", slot_count(code.first(at)), what);
  };
  const bool is_long = !std::in_range<std::int16_t>(2 * code.size());
  const std::vector<std::int64_t> slots = is_long ? slots_of_lines(code) : std::vector<std::int64_t>();
  for (Position at = 0; at < code.size(); ++at) {
    const Insn& insn = code[at];
    if (!insn.has_target()) continue;
    const std::optional<Position> target = labels.find(insn.label);
    if (!target) return problem(at, "does not jump to an instruction");
    const bool reaches_far = insn.op == Op::Jump && insn.size == 4;
    if (is_long && !reaches_far && !std::in_range<std::int16_t>(slots[*target] - slots[at] - 1))
      return problem(at, "jumps too far");
  }
  return std::nullopt;
}

std::optional<std::string> encoding_problem(CodeView code) {
  const auto invalid = std::ranges::find_if_not(code, is_valid);
  if (invalid == code.end()) return layout_problem(code);
  return fmt::format("slot {} is not a valid instruction", slot_count({code.begin(), invalid}));
}

Bytes encode(CodeView code) {
  const LabelTable labels(code);
  const std::vector<std::int64_t> starts = slots_of_lines(code);
  std::vector<Slot> slots;
  for (const Insn& insn : code) {
    if (insn.op == Op::Label) continue;
    const std::int64_t offset = insn.has_target() ? starts[labels.find(insn.label).value()] - std::ssize(slots) - 1 : 0;
    slots.push_back(encode_slot(insn, offset));
    if (insn.op == Op::LoadImm) slots.push_back({.imm = static_cast<std::int32_t>(insn.imm >> 32)});
  }
  const auto* first = reinterpret_cast<const std::uint8_t*>(slots.data());
  return {first, first + slots.size() * kSlotSize};
}

}  // namespace bpftrim
