#include <algorithm>

#include "bpf/encoding.h"
#include "passes/stochastic/alphabet.h"
#include "passes/stochastic/test_oracle.h"

// Enumerative superoptimization: the exhaustive search for peephole replacements of one or two instructions.

namespace bpftrim {
namespace {

constexpr std::array<std::uint8_t, 4> kAccessSizes{8, 4, 2, 1};
/// After this many candidates that pass the tests and not the acceptor, the window is one that tests cannot tell apart.
constexpr int kMaxSubmissions = 12;

/// Lists single instructions, the plainest first.
class Catalog {
 public:
  Catalog(const Alphabet& alphabet, std::vector<Reg> readable) : alphabet_(alphabet), readable_(std::move(readable)) {}

  [[nodiscard]] Code writing(Reg dst) const {
    Code list;
    const bool holds_value = std::ranges::count(readable_, dst) > 0;
    for (const Alu alu : alphabet_.operations) {
      if (!holds_value && !is_move(alu)) continue;
      for (const std::uint8_t size : {8, 4}) {
        for_each_operand([&](Operand operand) { add(list, make_alu(alu, size, dst, operand)); });
      }
    }
    for_each_access(alphabet_.load_addresses, [&](std::uint8_t size, Alphabet::Address address) {
      Insn load = make_load(size, dst, address.base, address.off);
      add(list, load);
      load.sign_extends = true;
      if (alphabet_.has_signed_loads) add(list, load);
    });
    for (const std::uint8_t size : kAccessSizes) {
      if (holds_value) add(list, make_swap(ByteOrder::Big, size, dst));
    }
    for (const std::int64_t constant : alphabet_.wide_constants) add(list, make_load_imm(dst, constant));
    return list;
  }

  [[nodiscard]] Code storing() const {
    Code list;
    for_each_access(alphabet_.store_addresses, [&](std::uint8_t size, Alphabet::Address address) {
      for_each_operand([&](Operand operand) {
        add(list, make_store(size, address.base, address.off, operand));
        if (alphabet_.has_atomic_add)
          add(list, make_atomic(atomic_op::kAdd, size, address.base, address.off, operand.reg));
      });
    });
    return list;
  }

  [[nodiscard]] Code branching(Label label) const {
    Code list;
    for (const std::uint8_t size : alphabet_.compare_sizes) {
      for (const Cond cond : alphabet_.conditions) {
        for (const Reg reg : readable_)
          for_each_operand([&](Operand operand) { add(list, make_branch(cond, size, reg, operand, label)); });
      }
    }
    return list;
  }

 private:
  static void add(Code& list, const Insn& insn) {
    if (is_valid(insn)) list.push_back(insn);
  }

  template <class Visit>
  void for_each_operand(Visit visit) const {
    for (const std::int32_t constant : alphabet_.constants) visit(imm_operand(constant));
    for (const Reg reg : readable_) visit(reg_operand(reg));
  }

  template <class Visit>
  void for_each_access(const std::vector<Alphabet::Address>& addresses, Visit visit) const {
    for (const std::uint8_t size : kAccessSizes) {
      for (const Alphabet::Address address : addresses) {
        if (std::ranges::count(readable_, address.base) > 0) visit(size, address);
      }
    }
  }

  const Alphabet& alphabet_;
  std::vector<Reg> readable_;
};

/// What a reviewer would call the rewrite.
std::string_view name_for(CodeView before, CodeView after) {
  const auto count = [](CodeView code, Op op) { return std::ranges::count(code, op, &Insn::op); };
  if (after.empty()) return "redundant";
  if (count(after, Op::Atomic) > 0) return "atomic-add";
  if (count(after, Op::Swap) > count(before, Op::Swap)) return "swap-bytes";
  if (count(after, Op::Store) < count(before, Op::Store)) return "merge-stores";
  if (count(after, Op::Load) > 0 && count(after, Op::Load) < count(before, Op::Load)) return "merge-loads";
  const Insn& last = after.back();
  if (last.src == kNoReg && before.back().src != kNoReg && last.op != Op::Swap)
    return last.op == Op::Store ? "immediate-store" : "constant";
  const bool narrows = after.size() == 1 && after[0].op == Op::Alu && after[0].size == 4 && after[0].src != kNoReg;
  if (narrows) return "zero-extend";
  return slot_count(after) < slot_count(before) ? "shorter" : "faster";
}

class Enumeration {
 public:
  Enumeration(StepAcceptor& acceptor, TestOracle& oracle)
      : acceptor_(acceptor),
        oracle_(oracle),
        window_(oracle.window()),
        price_(acceptor.objective().price_of(window_.body)) {}

  bool offer(CodeView candidate) {
    if (submissions_ >= kMaxSubmissions || !oracle_.passes(candidate)) return false;
    if (!acceptor_.objective().prefers(acceptor_.objective().price_of(candidate), price_)) return false;
    ++submissions_;
    return oracle_.submit(acceptor_, name_for(window_.body, candidate), candidate) == TestOracle::Verdict::Landed;
  }

  bool singles(const Alphabet& alphabet) {
    return std::ranges::any_of(finishing(Catalog(alphabet, alphabet.inputs), oracle_.effects()),
                               [&](const Insn& insn) { return offer({&insn, 1}); });
  }

  /// The first instruction has one of two effects, or else prepares a register for the second.
  bool pairs(const Alphabet& alphabet) {
    const Effects& effects = oracle_.effects();
    const Catalog first(alphabet, alphabet.inputs);
    for (const Reg reg : alphabet.outputs) {
      const bool is_effect = (effects.registers & reg_bit(reg)) != 0;
      if (effects.count() == 2 ? !is_effect : !is_effect && window_.live_out.has(reg)) continue;
      std::vector<Reg> readable = alphabet.inputs;
      if (std::ranges::count(readable, reg) == 0) readable.push_back(reg);
      Effects rest = effects;
      if (effects.count() == 2) rest.registers &= ~reg_bit(reg);
      Code seconds = finishing(Catalog(alphabet, readable), rest);
      if (effects.count() == 1)
        std::erase_if(seconds, [&](const Insn& insn) { return (reads(insn) & reg_bit(reg)) == 0; });
      if (combine(distinct(first.writing(reg), reg, effects.count() == 2), seconds)) return true;
    }
    return effects.memory && effects.count() == 1 && combine(plausible(first.storing()), plausible(first.storing()));
  }

 private:
  [[nodiscard]] Code finishing(const Catalog& catalog, const Effects& effects) const {
    if (effects.branch) return catalog.branching(window_.body.back().label);
    if (effects.memory) return catalog.storing();
    if (effects.registers != 0) return catalog.writing(std::countr_zero(effects.registers));
    // What does nothing in truth may still tell a verifier something.
    const Insn& last = window_.body.back();
    return defines_destination(last) ? catalog.writing(last.dst) : Code{};
  }

  /// One instruction for each result that the list has on the tests. With `is_final`, only for the right result.
  [[nodiscard]] Code distinct(Code list, Reg reg, bool is_final) const {
    std::set<std::uint64_t> seen;
    TestCase::Outcome outcome;
    std::erase_if(list, [&](const Insn& insn) {
      std::uint64_t results = 0;
      for (const TestCase& test : oracle_.tests()) {
        Interpreter(test, outcome).run({&insn, 1});
        const bool is_wrong = ((outcome.registers[reg] ^ test.after.registers[reg]) & window_.live_out.bits[reg]) != 0;
        if (outcome.faulted || (is_final && is_wrong)) return true;
        results = results * 0x9e3779b97f4a7c15U + outcome.registers[reg] + outcome.trace;
      }
      return !seen.insert(results).second;
    });
    return list;
  }

  /// The stores that leave no byte wrong that they change.
  [[nodiscard]] Code plausible(Code stores) const {
    const TestCase& test = oracle_.tests().front();
    TestCase::Outcome outcome;
    std::erase_if(stores, [&](const Insn& insn) {
      Interpreter(test, outcome).run({&insn, 1});
      for (std::size_t at = 0; at < test.used; ++at) {
        if (outcome.memory[at] != test.before.memory[at] && outcome.memory[at] != test.after.memory[at]) return true;
      }
      return outcome.faulted;
    });
    return stores;
  }

  bool combine(const Code& firsts, const Code& seconds) {
    for (const Insn& first : firsts) {
      for (const Insn& second : seconds) {
        if (offer(std::array{first, second})) return true;
      }
    }
    return false;
  }

  StepAcceptor& acceptor_;
  TestOracle& oracle_;
  const Window& window_;
  Price price_;
  int submissions_ = 0;
};

}  // namespace

bool enumerate(StepAcceptor& acceptor, TestOracle& oracle, int length) {
  const Effects& effects = oracle.effects();
  Enumeration enumeration(acceptor, oracle);
  if (effects.count() == 0 && length == 1 && enumeration.offer({})) return true;
  const int longest = slot_count(oracle.window().body) - (acceptor.objective().goal() == Goal::Size ? 1 : 0);
  if (effects.count() > length || length > longest || (effects.count() == 0 && length > 1)) return false;
  const Alphabet alphabet(oracle, acceptor.options().rules);
  return length == 1 ? enumeration.singles(alphabet) : enumeration.pairs(alphabet);
}

}  // namespace bpftrim
