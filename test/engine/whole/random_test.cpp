#include "proof/whole/equivalence.h"
#include "proof/whole/words/diagrams.h"
#include "smt/solver.h"
#include "support/random_program.h"

namespace bpftrim {
namespace {

class NormalForms : public Seeded {
 protected:
  static constexpr std::size_t kVariables = 3, kSamples = 12;
  using Samples = std::array<std::uint64_t, kSamples>;
  struct Value {
    Term term;
    Samples samples;
  };

  Value constant(Diagrams& d) {
    const std::uint64_t word = random.one_in(2) ? edge_word() : random.below(65);
    Value value{d.constant(word)};
    value.samples.fill(word);
    return value;
  }

  Value combined(Diagrams& d, const std::vector<Value>& pool) {
    const Prim prim = any_prim();
    const Value& a = random.pick(pool);
    const Value b = random.one_in(2) ? constant(d) : random.pick(pool);
    const Value& c = random.pick(pool);
    const bool selects = random.one_in(6);
    const Term term = selects ? d.select(c.term, a.term, b.term) : d.apply(prim, a.term, b.term);
    Value value{d.bounded(Terms::kTrue, term, random.one_in(8) ? 1 : Diagrams::kMostLeaves)};
    for (std::size_t i = 0; i < kSamples; ++i) {
      value.samples[i] = selects ? ConcreteDomain::select(c.samples[i], a.samples[i], b.samples[i])
                                 : evaluate(prim, a.samples[i], b.samples[i]);
    }
    return value;
  }
};

TEST_F(NormalForms, KeepEveryValue) {
  for (int round = 0; round < 300; ++round) {
    Diagrams d;
    std::vector<Value> pool;
    std::array<Assignment, kSamples> assignments;
    for (std::uint64_t name = 0; name < kVariables; ++name) {
      const int size = any_size();
      Value& value = pool.emplace_back(Value{zero_extend(d, d.terms().variable(name), size)});
      for (std::size_t i = 0; i < kSamples; ++i)
        value.samples[i] = (assignments[i].variables[name] = edge_word()) & size_mask(size);
    }
    for (int step = 0; step < 30; ++step) {
      const Value value = combined(d, pool);
      const Formula formula(d.terms(), {value.term});
      for (std::size_t i = 0; i < kSamples; ++i) {
        ASSERT_EQ(formula.evaluate(assignments[i])[formula.roots()[0]], value.samples[i]) << round << ' ' << step;
      }
      pool.push_back(value);
    }
  }
}

class Mutants : public RandomPrograms {
 protected:
  /// Without loops, which mostly never end, and without what is hard for a solver.
  Code easy_program() {
    Code code = any_program();
    for (Position at = 0; at < code.size(); ++at) {
      const auto target = std::ranges::find(code, make_label(code[at].label)) - code.begin();
      while (is_hard(code[at]) || (code[at].has_target() && std::cmp_less(target, at))) code[at] = any_straight_line();
    }
    return code;
  }

  static bool is_hard(const Insn& insn) {
    return insn.op == Op::Alu && (is_division(insn.alu) || insn.alu == Alu::Mul);
  }

  Code mutated(Code code) {
    for (;;) {
      Insn& insn = code[kBody + random.below(code.size() - kBody - 1)];
      const Insn other = insn.op == Op::Branch ? any_branch(kUsed, insn.label) : any_straight_line();
      if (insn.op == Op::Label || is_hard(other) || other == insn) continue;
      insn = other;
      return code;
    }
  }

  [[nodiscard]] Build build_of(const Code& code) const {
    return {{{.name = "run", .is_program = true, .environment = *environment, .code = code}}, {.functions = {{}}}};
  }

  static bool differ_on(const FunctionRun& start, const Code& a, const Code& b) {
    const auto result = [&](const Code& code) {
      return static_cast<std::uint32_t>(FunctionRun(start).finish(code, [](Position) {}).value_or(0));
    };
    return result(a) != result(b);
  }

  /// From the lines that a user would read.
  static FunctionRun start_from(const std::vector<InputPart>& input) {
    FunctionRun run;
    for (const InputPart& part : input) {
      const std::size_t at = part.name.find(" at ");
      std::uint64_t address =
          FunctionRun::kContext + (at == std::string::npos ? 0 : std::stoi(part.name.substr(at + 4)));
      for (std::size_t i = 0; i < part.value.size(); i += 3)
        run.store(address++, 1, std::stoi(part.value.substr(i, 2), nullptr, 16));
    }
    return run;
  }
};

TEST_F(Mutants, GetTheVerdictThatTheInterpreterBearsOut) {
  std::map<Outcome, int> counts;
  for (int round = 0; round < 300; ++round) {
    const Code code = easy_program();
    const Code mutant = mutated(code);
    SCOPED_TRACE(to_text(code) + "against\n" + to_text(mutant));
    const Build before = build_of(code);
    const Build after = build_of(mutant);
    const ProgramVerdict verdict = compare_programs({&before, &after});
    ++counts[verdict.verdict];
    ASSERT_NE(verdict.verdict, Outcome::Undecided) << verdict.reason;
    if (verdict.verdict == Outcome::Differs) {
      ASSERT_TRUE(differ_on(start_from(verdict.input), code, mutant)) << verdict.reason;
      continue;
    }
    for (int sample = 0; sample < 50; ++sample) ASSERT_FALSE(differ_on(any_start(), code, mutant));
  }
  EXPECT_GT(counts[Outcome::Proved], 20);
  EXPECT_GT(counts[Outcome::Differs], 20);
}

}  // namespace
}  // namespace bpftrim
