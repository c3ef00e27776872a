#include "smt/solver.h"

#include <gmock/gmock.h>

#include "bpf/assembly.h"
#include "proof/checking.h"
#include "proof/step/checker.h"
#include "support/random_program.h"

namespace bpftrim {
namespace {

using testing::HasSubstr;

/// A term with the value that it should have, worked out without `Terms`.
struct Sample {
  Term term;
  std::uint64_t value;
};

class RandomTerms : public Seeded {
 protected:
  static constexpr std::uint64_t kVariables = 3;

  void start_over() {
    terms = {};
    assignment = {};
    samples.clear();
    for (std::uint64_t name = 0; name < kVariables; ++name) {
      samples.push_back({terms.variable(name), assignment.variables[name] = edge_word()});
    }
  }

  Sample operand() {
    if (!random.one_in(3)) return random.one_in(2) ? samples.back() : random.pick(samples);
    const std::uint64_t value = edge_word();
    return {terms.constant(value), value};
  }

  /// Repeats the last operation often, since that is what folds.
  void grow() {
    if (!random.one_in(3)) prim_ = any_prim();
    const Sample a = operand();
    const Sample b = operand();
    if (random.one_in(10)) {
      const Sample condition = operand();
      samples.push_back({terms.select(condition.term, a.term, b.term), condition.value != 0 ? a.value : b.value});
    } else {
      samples.push_back({terms.apply(prim_, a.term, b.term), evaluate(prim_, a.value, b.value)});
    }
  }

  Terms terms;
  Assignment assignment;
  std::vector<Sample> samples;

 private:
  Prim prim_ = Prim::Add;
};

TEST_F(RandomTerms, FoldingKeepsEveryValue) {
  for (int round = 0; round < 4000; ++round) {
    start_over();
    for (int i = 0; i < 12; ++i) {
      grow();
      const auto [term, value] = samples.back();
      ASSERT_EQ(Formula(terms, {term}).evaluate(assignment).back(), value) << "round " << round;
      ASSERT_TRUE(!terms[term].is_truth || value <= 1) << "round " << round;
    }
  }
}

TEST_F(RandomTerms, Z3ComputesTheSameValues) {
  for (int round = 0; round < 300; ++round) {
    start_over();
    for (int i = 0; i < 6; ++i) grow();
    std::vector<Term> constraints;
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const Term pin = i < kVariables ? terms.constant(samples[i].value) : terms.variable(i);
      constraints.push_back(terms.equal(samples[i].term, pin));
    }
    const Formula formula(terms, constraints);
    const Z3Answer answer = Z3Solver(kReplayEffort).solve(formula);
    ASSERT_EQ(answer.satisfiable, Satisfiable::Yes) << "round " << round;
    const Assignment found = formula.assignment_from(answer.values);
    for (std::size_t i = 0; i < samples.size(); ++i)
      ASSERT_EQ(found.variables.at(i), samples[i].value) << "round " << round;
  }
}

class Solving : public testing::Test {
 protected:
  Term x() { return terms.variable(1); }
  Term y() { return terms.variable(2); }
  Term unequal(Term a, Term b) { return terms.negate(terms.equal(a, b)); }
  /// Has no solution, and takes Z3 to see that.
  Term sum_differs(Term a, Term b) {
    return unequal(terms.apply(Prim::Add, a, b),
                   terms.apply(Prim::Add, terms.apply(Prim::Or, a, b), terms.apply(Prim::And, a, b)));
  }
  Term triple_is(Term a, std::uint64_t product) {
    return terms.equal(terms.apply(Prim::Mul, a, terms.constant(3)), terms.constant(product));
  }

  Terms terms;
  VerdictCache cache;
  Solver solver{cache, kReplayEffort};
};

TEST_F(Solving, BytesAreEqualOnlyAtOneAddressOfOneMemory) {
  const auto can_differ = [&](Term same_place, std::uint64_t other_memory) {
    const Term goal = terms.both(same_place, unequal(terms.byte(0, x()), terms.byte(other_memory, y())));
    return Z3Solver(kReplayEffort).solve(Formula(terms, {goal})).satisfiable;
  };
  EXPECT_EQ(can_differ(terms.equal(x(), y()), 0), Satisfiable::No);
  EXPECT_EQ(can_differ(terms.equal(x(), y()), 1), Satisfiable::Yes);
  EXPECT_EQ(can_differ(Terms::kTrue, 0), Satisfiable::Yes);
}

TEST_F(Solving, CacheAnswersTheSameQuestionAboutOtherVariables) {
  EXPECT_EQ(solver.satisfy(terms, triple_is(x(), 3 * 1234567)).witness.variables.at(1), 1234567U);
  EXPECT_EQ(solver.satisfy(terms, triple_is(y(), 3 * 1234567)).witness.variables.at(2), 1234567U);
  EXPECT_EQ(cache.misses(), 1U);
  EXPECT_EQ(cache.hits(), 1U);
}

TEST_F(Solving, CacheTellsConstantsApart) {
  EXPECT_EQ(solver.satisfy(terms, triple_is(x(), 3 * 1234567)).witness.variables.at(1), 1234567U);
  EXPECT_EQ(solver.satisfy(terms, triple_is(x(), 3 * 7654321)).witness.variables.at(1), 7654321U);
  EXPECT_EQ(cache.hits(), 0U);
}

TEST_F(Solving, CacheTellsOneVariableFromTwo) {
  const auto both_triples = [&](Term a, Term b) { return terms.both(triple_is(a, 3333), triple_is(b, 6666)); };
  EXPECT_EQ(solver.satisfy(terms, both_triples(x(), x())).satisfiable, Satisfiable::No);
  EXPECT_EQ(solver.satisfy(terms, both_triples(x(), y())).satisfiable, Satisfiable::Yes);
}

TEST_F(Solving, CachedTimeoutDoesNotStopAGreaterEffort) {
  const Term goal = sum_differs(x(), y());
  EXPECT_EQ(Solver(cache, 1).satisfy(terms, goal).satisfiable, Satisfiable::Unknown);
  EXPECT_EQ(solver.satisfy(terms, goal).satisfiable, Satisfiable::No);
  EXPECT_EQ(Solver(cache, 1).satisfy(terms, goal).satisfiable, Satisfiable::No);
}

TEST_F(Solving, ProveNeverTellsATimeoutFromARefusal) {
  const Term goal = sum_differs(x(), y());
  Solver hasty(cache, 1);
  EXPECT_THROW(prove_never(hasty, terms, goal, "it differs"), TimedOut);
  EXPECT_NO_THROW(prove_never(solver, terms, goal, "it differs"));
  EXPECT_THROW(prove_never(solver, terms, terms.equal(x(), y()), "it differs"), Refused);
}

/// A right step whose proof takes Z3.
class Checking : public Solving {
 protected:
  Verdict check(Solver& with) {
    return Checker({.isa = 4}, with)
        .check(Proved(std::make_shared<TypedCode>(before.code(), before.shared_environment())), step);
  }

  static bool timed_out(const Verdict& verdict) {
    const auto* failure = std::get_if<Failure>(&verdict);
    return failure != nullptr && std::holds_alternative<TimedOut>(*failure);
  }

  std::string refusal() {
    const Verdict verdict = check(solver);
    return std::holds_alternative<Proved>(verdict) ? "proved" : describe(std::get<Failure>(verdict));
  }

  TypedCode before{
      parse_code("r0 = *(u64 *)(r1 + 0); r2 = *(u64 *)(r1 + 8); r3 = r0; r3 &= r2; r0 |= r2; r0 += r3; exit"),
      std::make_shared<Environment>(Environment{.hook = Hook::Numbers})};
  Step step{"sum", {{2, 6, parse_code("r0 += r2")}}};
};

TEST_F(Checking, ProofCarriesTheNewCode) {
  EXPECT_EQ(std::get<Proved>(check(solver)).code()->code(),
            parse_code("r0 = *(u64 *)(r1 + 0); r2 = *(u64 *)(r1 + 8); r0 += r2; exit"));
}

TEST_F(Checking, ExhaustedEffortIsNoProof) {
  Solver weak(cache, 1);
  EXPECT_TRUE(timed_out(check(weak)));
}

TEST_F(Checking, StopRequestIsNoProofAndLeavesNoTrace) {
  const std::stop_source stop;
  Solver stopped(cache, kReplayEffort, stop.get_token());
  stop.request_stop();
  EXPECT_TRUE(timed_out(check(stopped)));
  EXPECT_EQ(refusal(), "proved");
}

TEST_F(Checking, CounterexampleShowsTheValuesThatPartThem) {
  step.edits[0].replacement = parse_code("r0 |= r2");
  const auto found = std::get<Counterexample>(std::get<Failure>(check(solver)));
  ASSERT_EQ(found.trace.size(), before.code().size());
  EXPECT_NE(found.trace[0].result & found.trace[1].result, 0U);
}

TEST_F(Checking, RefusesEditsOutOfPlace) {
  for (const std::vector<Edit>& edits :
       {std::vector<Edit>{{3, 2}}, {{6, 8}}, {{~Position{0}, ~Position{0}}}, {{2, 4}, {3, 5}}, {{4, 5}, {2, 3}}}) {
    step.edits = edits;
    EXPECT_THAT(refusal(), HasSubstr("overlap or lie outside"));
  }
}

TEST_F(Checking, RefusesCodeThatIsNoFunction) {
  const std::vector<std::pair<Edit, std::string>> edits{{{0, 7}, "runs past"},
                                                        {{6, 7}, "runs past"},
                                                        {{7, 7, {make_label(1)}}, "runs past"},
                                                        {{2, 2, {make_jump(1)}}, "does not jump to an instruction"},
                                                        {{2, 2, {make_label(1), make_label(1)}}, "twice"}};
  for (const auto& [edit, reason] : edits) {
    step.edits = {edit};
    EXPECT_THAT(refusal(), HasSubstr(reason));
  }
}

TEST_F(Checking, RefusesInvalidInstructions) {
  const Code invalid{make_copy(kFramePointer, 1),
                     make_copy(11, 1),
                     make_alu(Alu::Div, 8, 5, imm_operand(0)),
                     make_alu(Alu::Lsh, 4, 5, imm_operand(32)),
                     make_load(3, 5, kFramePointer, -8),
                     {.op = Op::LoadImm, .dst = 5, .ref = 1},
                     // The kernel reads a source of 1 as "imm is a map's descriptor".
                     {.op = Op::LoadImm, .dst = 5, .src = 1},
                     {.op = Op::Label, .dst = 12},
                     {.op = Op::Alu, .alu = static_cast<Alu>(99), .dst = 5, .src = 1},
                     {.op = static_cast<Op>(99)}};
  for (std::size_t i = 0; i < invalid.size(); ++i) {
    step.edits = {{2, 2, {invalid[i]}}};
    EXPECT_THAT(refusal(), HasSubstr("invalid instruction")) << "instruction " << i;
  }
}

TEST_F(Checking, RefusesMalformedCuts) {
  using enum Fact::Kind;
  const std::vector<Certificate> certificates{{{7, {}}},
                                              {{2, {.facts = {{Bits, {11}}}}}},
                                              {{2, {.facts = {{Bits, Place::on_stack(508, 8)}}}}},
                                              {{2, {.facts = {{Range, Place::on_stack(-1, 1)}}}}},
                                              {{2, {.facts = {{Range, Place::on_stack(0, 9)}}}}},
                                              {{2, {.facts = {{Offset, {1}, {12}}}}}},
                                              {{2, {.facts = {{static_cast<Fact::Kind>(9), {1}, {12}}}}}},
                                              {{2, {.registers = {{kFramePointer, 1, 1}}}}},
                                              {{2, {.registers = {{1, 11, 1}}}}},
                                              {{2, {.registers = {{1, 1, 1}, {1, 2, 2}}}}}};
  for (std::size_t i = 0; i < certificates.size(); ++i) {
    step.certificate = certificates[i];
    EXPECT_THAT(refusal(), HasSubstr("is malformed")) << "certificate " << i;
  }
}

class RandomSteps : public RandomPrograms {
 protected:
  Fact any_fact() {
    const auto place = [&] {
      return random.one_in(4) ? Place::on_stack(kStackSize - 8 - random.below(9), any_size())
                              : Place{any_register(kUsed)};
    };
    return {static_cast<Fact::Kind>(random.below(3)), place(), place(), random.one_in(2) ? 0 : edge_word(),
            edge_word()};
  }

  Cut any_cut() {
    Cut cut{.skipped = random.one_in(4)};
    if (random.one_in(4)) cut.facts.push_back(any_fact());
    const Reg reg = any_register(kUsed);
    if (random.one_in(2)) cut.registers.push_back({reg, random.one_in(4) ? any_register(kUsed) : reg, edge_word()});
    if (random.one_in(2)) cut.stack = stack_bytes(kStackSize - 8 - random.below(9), any_size());
    return cut;
  }

  Step any_step(const Code& code) {
    const auto position = [&] { return kBody + random.below(code.size() - kBody); };
    const Position at = position();
    Step step{"random", {{at, std::min(at + random.below(3), code.size() - 1)}}};
    Code& added = step.edits[0].replacement;
    if (random.one_in(2)) added.push_back(random.one_in(5) ? any_branch(kUsed, random.below(3)) : any_straight_line());
    for (const Insn& removed : CodeView(code).subspan(at, step.edits[0].end - at)) {
      if (removed.op == Op::Label) added.insert(random.one_in(2) ? added.begin() : added.end(), removed);
    }
    for (std::size_t count = random.below(3); count-- > 0;) step.certificate[position()] = any_cut();
    return step;
  }
};

TEST_F(RandomSteps, WhatIsProvedRunsTheSame) {
  VerdictCache cache;
  Solver solver(cache, kSearchEffort / 20);
  int compared = 0;
  for (int round = 0; round < 2000; ++round) {
    const TypedCode before(any_program(), environment);
    const Verdict verdict = Checker({.isa = 4}, solver)
                                .check(Proved(std::make_shared<TypedCode>(before.code(), before.shared_environment())),
                                       any_step(before.code()));
    if (!std::holds_alternative<Proved>(verdict)) continue;
    const Code& after = std::get<Proved>(verdict).code()->code();
    for (int input = 0; input < 8; ++input) {
      const FunctionRun start = any_start();
      const auto old_result = FunctionRun(start).finish(before.code(), [](Position) {});
      const auto new_result = FunctionRun(start).finish(after, [](Position) {});
      if (!old_result || !new_result) continue;
      ++compared;
      ASSERT_EQ(new_result, old_result) << to_text(before.code()) << "became\n" << to_text(after);
    }
  }
  EXPECT_GT(compared, 1000);
}

}  // namespace
}  // namespace bpftrim
