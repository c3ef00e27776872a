#include "passes/stochastic/alphabet.h"

#include <algorithm>
#include <utility>

namespace bpftrim {
namespace {

constexpr std::size_t kMaxConstants = 24;
constexpr std::size_t kMaxAddresses = 24;

template <class T>
void add_once(std::vector<T>& list, T item, std::size_t limit = 64) {
  if (list.size() < limit && std::ranges::find(list, item) == list.end()) list.push_back(item);
}

}  // namespace

Alphabet::Alphabet(const TestOracle& oracle, const Rules& rules) {
  const Window& window = oracle.window();
  Evaluator evaluator = window.start;
  std::vector<Value> values;
  for (std::size_t i = 0; i < window.body.size(); ++i) {
    const Insn& insn = window.body[i];
    const Footprint& footprint = window.view->typed().footprint(window.members[i]);
    for (const Reg reg : {insn.dst, insn.src}) {
      if ((reads(insn) & reg_bit(reg)) != 0) values.push_back(evaluator.state().regs[reg]);
    }
    if (insn.accesses_memory()) add_addresses(window.start.state(), insn, evaluator.state().regs[insn.base()]);
    has_atomic_add |= rules.atomic_add && insn.op == Op::Store && footprint.space == Space::Shared;
    evaluator.run(insn, footprint);
    if (writes(insn) != 0) values.push_back(evaluator.state().regs[insn.dst]);
  }
  add_registers(window, values);
  add_constants(oracle, values);
  add_operations(window, rules);
}

void Alphabet::add_registers(const Window& window, const std::vector<Value>& values) {
  RegSet written = 0;
  RegSet read = 0;
  for (const Insn& insn : window.body) {
    read |= reads(insn) & ~written;
    written |= writes(insn);
  }
  bool has_spare = false;
  for (Reg reg = 0; reg < kRegisterCount; ++reg) {
    const Value& held = window.start.state().regs[reg];
    const bool is_set = !window.start.types().regs[reg].may_be(kind::kUnset) || (read & reg_bit(reg)) != 0;
    const bool is_useful =
        std::ranges::any_of(values, [&](const Value& value) { return value.id == held.id || value.equals(held); });
    if (is_set) initialized |= reg_bit(reg);
    if (is_set && held.nature == Nature::Pointer) pointers |= reg_bit(reg);
    if (is_set && is_useful) inputs.push_back(reg);
    const bool is_free = reg != kFramePointer && !window.live_out.has(reg);
    const bool is_spare = is_free && !has_spare && !is_useful && (written & reg_bit(reg)) == 0;
    has_spare |= is_spare;
    if ((written & reg_bit(reg)) != 0 || is_spare || (is_free && (read & reg_bit(reg)) != 0)) outputs.push_back(reg);
  }
  registers = inputs;
  for (const Reg reg : outputs) add_once(registers, reg);
}

void Alphabet::add_constant(std::uint64_t word) {
  const auto value = static_cast<std::int64_t>(word);
  if (std::in_range<std::int32_t>(value) || std::in_range<std::uint32_t>(value)) {
    add_once(constants, static_cast<std::int32_t>(value), kMaxConstants);
  } else {
    add_once(wide_constants, value);
  }
}

void Alphabet::add_constants(const TestOracle& oracle, const std::vector<Value>& values) {
  const Window& window = oracle.window();
  const std::vector<TestCase>& tests = oracle.tests();
  // A constant shows in the tests: as an output, as its distance from an input, or as the bits that it ever has.
  const auto add_if_fixed = [&](auto word_in) {
    if (std::ranges::all_of(tests, [&](const TestCase& test) { return word_in(test) == word_in(tests[0]); }))
      add_constant(word_in(tests[0]));
  };
  for (Reg out = 0; out < kFramePointer; ++out) {
    if ((oracle.effects().registers & reg_bit(out)) == 0) continue;
    const std::uint64_t live = window.live_out.bits[out];
    add_if_fixed([&](const TestCase& test) { return test.after.registers[out] & live; });
    for (const Reg in : inputs) {
      add_if_fixed(
          [&](const TestCase& test) { return (test.after.registers[out] - test.before.registers[in]) & live; });
      add_if_fixed(
          [&](const TestCase& test) { return (test.after.registers[out] ^ test.before.registers[in]) & live; });
    }
  }
  for (std::size_t i = 0; oracle.effects().memory && i < tests[0].ranges.size(); ++i) {
    add_if_fixed([&](const TestCase& test) {
      const TestCase::Range& range = test.ranges[std::min(i, test.ranges.size() - 1)];
      std::uint64_t word = 0;
      std::memcpy(&word, &test.after.memory[range.index], std::min<std::size_t>(range.size, 8));
      return word;
    });
  }
  for (const Value& value : values) {
    if (value.is_constant()) add_constant(value.number.umin);
  }
  for (const Insn& insn : window.body) {
    if (insn.src == kNoReg && insn.op != Op::Swap) add_constant(insn.imm);
    const bool may_be_shift = insn.op == Op::Alu && (insn.alu == Alu::Mul || is_division(insn.alu));
    if (may_be_shift && std::has_single_bit<std::uint64_t>(insn.imm)) {
      add_constant(std::countr_zero<std::uint64_t>(insn.imm));
      add_constant(insn.imm - 1);
    }
  }
  if (!values.empty() && values.back().nature != Nature::Pointer) add_constant(values.back().number.bits.unknown);

  const std::vector<std::int32_t> plain = constants;
  for (const Insn& insn : window.body) {
    for (const std::int64_t other : plain) {
      if (insn.op == Op::Branch) {
        add_constant(other + 1);
        add_constant(other - 1);
      } else if (insn.op == Op::Alu && insn.src == kNoReg && is_shift(insn.alu) && other != insn.imm) {
        if (other > 0 && other < 64) add_constant(std::abs(other - insn.imm));
        if (other > 0 && other + insn.imm < 64) add_constant(other + insn.imm);
        add_constant(evaluate(insn.alu == Alu::Lsh ? Prim::LShr : Prim::Shl, other, insn.imm));
      }
    }
  }
  add_constant(0);
}

void Alphabet::add_addresses(const State& start, const Insn& access, const Value& base) {
  std::vector<Address>& list = access.op == Op::Load ? load_addresses : store_addresses;
  const auto add = [&](Reg reg, std::int64_t off) {
    // A narrower load may do in place of a shift.
    for (int part = 0; part < (access.op == Op::Load ? access.size : 1); part += std::max(1, access.size / 4)) {
      if (std::in_range<std::int16_t>(off + part))
        add_once(list, {reg, static_cast<std::int16_t>(off + part)}, kMaxAddresses);
    }
  };
  add(access.base(), access.off);
  if (start.regs[access.base()].is_identical(base)) return;
  for (Reg reg = 0; reg < kRegisterCount; ++reg) {
    if (start.regs[reg].id == base.id)
      add(reg, static_cast<std::int64_t>(base.delta - start.regs[reg].delta) + access.off);
  }
}

void Alphabet::add_operations(const Window& window, const Rules& rules) {
  using enum Alu;
  operations = {Mov, Add, Sub, And, Or, Xor, Lsh, Rsh, Arsh, Neg, Mul};
  for (const Insn& insn : window.body) {
    if (insn.op == Op::Alu) add_once(operations, insn.alu);
    if (insn.is(Alu::Div)) add_once(operations, Mod);
  }
  conditions = {Cond::Eq, Cond::Ne, Cond::Gt, Cond::Ge, Cond::Sgt, Cond::Sge, Cond::Set};
  compare_sizes = {8};
  if (rules.isa >= 2) conditions.insert(conditions.end(), {Cond::Lt, Cond::Le, Cond::Slt, Cond::Sle});
  if (rules.isa >= 3) compare_sizes.push_back(4);
  if (rules.isa >= 4) {
    for (const Alu alu : {MovSx8, MovSx16, MovSx32}) add_once(operations, alu);
    has_signed_loads = true;
  }
}

}  // namespace bpftrim
