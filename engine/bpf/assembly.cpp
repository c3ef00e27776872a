#include "bpf/assembly.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "bpf/encoding.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

using Name = std::string_view;
// Each table is in the order of its enumeration.
constexpr std::array<Name, 18> kAluNames{"+=", "-=", "*=", "/=",   "|=",  "&=",  "<<=",    ">>=",     "= -",
                                         "%=", "^=", "=",  "s>>=", "s/=", "s%=", "= (s8)", "= (s16)", "= (s32)"};
constexpr std::array<Name, 11> kCondNames{"==", "!=", ">", ">=", "<", "<=", "s>", "s>=", "s<", "s<=", "&"};
constexpr std::array<Name, 3> kOrderNames{"le", "be", "bswap"};
constexpr std::array<Name, 3> kCalleeNames{"", "function ", "kfunc "};
constexpr std::array<std::pair<Name, std::int64_t>, 10> kAtomicNames{{{"add", 0x00},
                                                                      {"or", 0x40},
                                                                      {"and", 0x50},
                                                                      {"xor", 0xa0},
                                                                      {"fetch_add", 0x01},
                                                                      {"fetch_or", 0x41},
                                                                      {"fetch_and", 0x51},
                                                                      {"fetch_xor", 0xa1},
                                                                      {"xchg", atomic_op::kExchange},
                                                                      {"cmpxchg", atomic_op::kCompareExchange}}};

template <class Enum, std::size_t N>
Name name_of(const std::array<Name, N>& names, Enum value) {
  return names.at(static_cast<std::size_t>(value));
}

std::string number_text(std::int64_t value) {
  if (value > -1024 && value < 1024) return fmt::format("{}", value);
  return fmt::format("{:#x}", value);
}

std::string reg_text(Reg reg, int size = 8) { return fmt::format("{}{}", size == 4 ? 'w' : 'r', reg); }

std::string operand_text(const Insn& insn, int size) {
  return insn.src == kNoReg ? number_text(insn.imm) : reg_text(insn.src, size);
}

std::string memory_text(const Insn& insn) {
  return fmt::format("*({}{} *)(r{} {} {})", insn.sign_extends ? 's' : 'u', insn.size * 8, insn.base(),
                     insn.off < 0 ? '-' : '+', std::abs(insn.off));
}

std::string alu_text(const Insn& insn) {
  const bool tight = insn.alu == Alu::Neg || insn.alu >= Alu::MovSx8;
  return fmt::format("{} {}{}{}", reg_text(insn.dst, insn.size), name_of(kAluNames, insn.alu), tight ? "" : " ",
                     insn.alu == Alu::Neg ? reg_text(insn.dst, insn.size) : operand_text(insn, insn.size));
}

std::string plain_text(const Insn& insn) {
  switch (insn.op) {
    case Op::Label: return fmt::format("L{}:", insn.label);
    case Op::Alu: return alu_text(insn);
    case Op::Swap: return fmt::format("r{0} = {1}{2} r{0}", insn.dst, name_of(kOrderNames, insn.order), insn.size * 8);
    case Op::LoadImm: return fmt::format("r{} = {} ll", insn.dst, number_text(insn.imm));
    case Op::Load: return fmt::format("r{} = {}", insn.dst, memory_text(insn));
    case Op::Store: return fmt::format("{} = {}", memory_text(insn), operand_text(insn, 8));
    case Op::Atomic: {
      const auto* name = std::ranges::find(kAtomicNames, insn.imm, &std::pair<Name, std::int64_t>::second);
      return fmt::format("lock {} {}, r{}", name == kAtomicNames.end() ? "?" : name->first, memory_text(insn),
                         insn.src);
    }
    case Op::LoadPacket:
      return fmt::format("r0 = skb{}[{}{}]", insn.size * 8, insn.src == kNoReg ? "" : reg_text(insn.src) + ", ",
                         insn.imm);
    case Op::Cast: return fmt::format("r{} = addr_space_cast r{}, {}", insn.dst, insn.src, number_text(insn.imm));
    case Op::Jump: return fmt::format("{} L{}", insn.size == 4 ? "gotol" : "goto", insn.label);
    case Op::Branch:
      return fmt::format("if {} {} {} goto L{}", reg_text(insn.dst, insn.size), name_of(kCondNames, insn.cond),
                         operand_text(insn, insn.size), insn.label);
    case Op::MayGoto: return fmt::format("may_goto L{}", insn.label);
    case Op::Call:
      if (insn.callee == Callee::Register) return "callx " + reg_text(insn.dst);
      return fmt::format("call {}{}", name_of(kCalleeNames, insn.callee), insn.imm);
    default: return "exit";
  }
}

class InsnParser {
 public:
  explicit InsnParser(Scanner& in) : in_(in) {}

  Insn parse() {
    if (const auto label = in_.accept_numbered("L")) {
      in_.expect(":");
      return make_label(*label);
    }
    if (in_.accept("exit")) return make_exit();
    if (in_.accept("gotol")) return {.op = Op::Jump, .size = 4, .label = in_.numbered("L")};
    if (in_.accept("goto")) return make_jump(in_.numbered("L"));
    if (in_.accept("may_goto")) return {.op = Op::MayGoto, .label = in_.numbered("L")};
    if (in_.accept("callx")) return {.op = Op::Call, .callee = Callee::Register, .dst = reg(8)};
    if (in_.accept("call")) return call();
    if (in_.accept("if")) return branch();
    if (in_.accept("lock")) return atomic();
    if (in_.accept("*")) {
      const Insn place = memory();
      in_.expect("=");
      return make_store(place.size, place.src, place.off, operand(8));
    }
    return assignment();
  }

 private:
  /// The longest name that comes next.
  template <class Enum, std::size_t N>
  Enum one_of(const std::array<Name, N>& names, std::string_view what) {
    std::optional<std::size_t> best;
    for (std::size_t i = 0; i < N; ++i) {
      Scanner probe = in_;
      if (probe.accept(names[i]) && (!best || names[i].size() > names[*best].size())) best = i;
    }
    if (!best) in_.fail(what);
    in_.expect(names[*best]);
    return static_cast<Enum>(*best);
  }

  std::optional<Reg> accept_reg(int size) {
    const auto number = in_.accept_numbered(size == 4 ? "w" : "r");
    if (number && *number >= kRegisterCount) in_.fail("a register from 0 to 10");
    return number;
  }

  Reg reg(int size) {
    const auto found = accept_reg(size);
    if (!found) in_.fail("a register");
    return *found;
  }

  std::pair<Reg, std::uint8_t> sized_reg() {
    if (const auto narrow = accept_reg(4)) return {*narrow, 4};
    return {reg(8), 8};
  }

  template <class Int>
  Int number() {
    return static_cast<Int>(in_.number_between(std::numeric_limits<Int>::min(), std::numeric_limits<Int>::max()));
  }

  Operand operand(int size) {
    const auto found = accept_reg(size);
    return found ? reg_operand(*found) : imm_operand(number<std::int32_t>());
  }

  std::uint8_t bytes_of(std::uint32_t bits) {
    if (bits % 8 != 0 || bits > 64) in_.fail("8, 16, 32 or 64 bits");
    return bits / 8;
  }

  /// What follows the first `*` of an access, as a load without a destination.
  Insn memory() {
    in_.expect("(");
    const auto signed_bits = in_.accept_numbered("s");
    const std::uint8_t size = bytes_of(signed_bits ? *signed_bits : in_.numbered("u"));
    for (const Name token : {"*", ")", "("}) in_.expect(token);
    const Reg base = reg(8);
    Insn load = make_load(size, kNoReg, base, number<std::int16_t>());
    load.sign_extends = signed_bits.has_value();
    in_.expect(")");
    return load;
  }

  Insn call() {
    const auto callee = one_of<Callee>(kCalleeNames, "a callee");
    return {.op = Op::Call, .callee = callee, .imm = number<std::int32_t>()};
  }

  Insn branch() {
    const auto [dst, size] = sized_reg();
    const auto cond = one_of<Cond>(kCondNames, "a comparison");
    const Operand right = operand(size);
    in_.expect("goto");
    return make_branch(cond, size, dst, right, in_.numbered("L"));
  }

  Insn atomic() {
    const auto* name = std::ranges::find(kAtomicNames, in_.word(), &std::pair<Name, std::int64_t>::first);
    if (name == kAtomicNames.end()) in_.fail("an atomic operation");
    in_.expect("*");
    const Insn place = memory();
    in_.expect(",");
    return make_atomic(name->second, place.size, place.src, place.off, reg(8));
  }

  Insn assignment() {
    const auto [dst, size] = sized_reg();
    const Scanner start = in_;
    if (size == 8 && in_.accept("=")) {
      if (const auto insn = special_source(dst)) return *insn;
    }
    in_ = start;
    auto alu = one_of<Alu>(kAluNames, "an operator");
    if (alu == Alu::Neg) {
      if (accept_reg(size) == dst) return make_alu(alu, size, dst, {});
      in_ = start;  // A move of a negative number.
      in_.expect("=");
      alu = Alu::Mov;
    }
    return make_alu(alu, size, dst, operand(size));
  }

  std::optional<Insn> special_source(Reg dst) {
    if (in_.accept("*")) {
      Insn load = memory();
      load.dst = dst;
      return load;
    }
    for (const ByteOrder order : {ByteOrder::Little, ByteOrder::Big, ByteOrder::Reversed}) {
      if (const auto bits = in_.accept_numbered(name_of(kOrderNames, order))) {
        if (reg(8) != dst) in_.fail("the same register on both sides");
        return make_swap(order, bytes_of(*bits), dst);
      }
    }
    if (const auto bits = dst == 0 ? in_.accept_numbered("skb") : std::nullopt) {
      in_.expect("[");
      const Reg index = accept_reg(8).value_or(kNoReg);
      if (index != kNoReg) in_.expect(",");
      const Insn load{.op = Op::LoadPacket, .size = bytes_of(*bits), .src = index, .imm = number<std::int32_t>()};
      in_.expect("]");
      return load;
    }
    if (in_.accept("addr_space_cast")) {
      const Reg src = reg(8);
      in_.expect(",");
      return Insn{.op = Op::Cast, .dst = dst, .src = src, .imm = number<std::int32_t>()};
    }
    Scanner probe = in_;
    probe.word();
    if (!probe.accept("ll")) return std::nullopt;
    const std::int64_t value = in_.number();
    in_.expect("ll");
    return make_load_imm(dst, value);
  }

  Scanner& in_;
};

/// Says whether the environment has the name.
bool refer_to(std::string_view name, const Environment& environment, Insn& insn) {
  for (insn.ref = 1; insn.ref <= environment.references.size(); ++insn.ref) {
    const Reference& reference = environment.reference(insn.ref);
    if (reference.name == name) return true;
    const auto target = std::ranges::find(reference.targets, name, &MovableTarget::name);
    if (target == reference.targets.end()) continue;
    insn.imm = static_cast<std::int64_t>(static_cast<std::uint64_t>(insn.imm) + target->begin);
    return true;
  }
  return false;
}

}  // namespace

std::string to_text(const Insn& insn, const Environment& environment) {
  if (insn.ref == kNoRef) return plain_text(insn);
  const Reference& reference = environment.reference(insn.ref);
  const MovableTarget* target = reference.target_at(insn.imm);
  if (target == nullptr) return fmt::format("{} @{}", plain_text(insn), reference.name);
  Insn relative = insn;
  relative.imm -= target->begin;
  return fmt::format("{} @{}", plain_text(relative), target->name);
}

std::string to_text(CodeView code, const Environment& environment) {
  std::string text;
  for (const Insn& insn : code) text += to_text(insn, environment) + '\n';
  return text;
}

Insn parse_insn(std::string_view text, const Environment& environment) {
  Scanner in(text);
  Insn insn = InsnParser(in).parse();
  if (in.accept("@") && !refer_to(in.word(), environment, insn))
    in.fail("a symbol or CO-RE record that the function uses");
  in.expect_end();
  if (!is_valid(insn)) in.fail("a valid instruction");
  return insn;
}

Code parse_code(std::string_view text, const Environment& environment) {
  Code code;
  for (const std::string_view line : split(text, '\n')) {
    for (const std::string_view part : split(line.substr(0, line.find('#')), ';')) {
      code.push_back(parse_insn(part, environment));
      code.back().origin = code.size() - 1;
    }
  }
  return code;
}

}  // namespace bpftrim
