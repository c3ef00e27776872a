#include <gtest/gtest.h>

#include "bpf/encoding.h"
#include "formats/cost_file.h"
#include "passes/view.h"
#include "proof/step/step.h"
#include "support/random_program.h"

namespace bpftrim {
namespace {

// Edits that need not be right, on functions with loops, long blocks and code that cannot be reached.
class EditedFunctions : public RandomPrograms {
 protected:
  Code any_function() {
    Code code = any_program();
    for (std::size_t count = random.one_in(3) ? 90 : 0, at = kBody + random.below(4); count-- > 0;)
      code.insert(code.begin() + at, any_straight_line());
    return with_tidy_labels(code);
  }

  Insn any_line(CodeView code) {
    const Insn& other = code[random.below(code.size())];
    if (other.op == Op::Label) return random.one_in(3) ? make_jump(other.label) : any_branch(kUsed, other.label);
    return random.one_in(8) ? make_copy(any_register(kUsed), kFramePointer) : any_straight_line();
  }

  std::shared_ptr<const View> any_successor(const View& view) {
    for (;;) {
      const Position at = random.below(view.code().size());
      Step step{.edits = {{at, std::min(at + random.below(3), view.code().size())}}};
      for (std::size_t count = random.below(3); count-- > 0;)
        step.edits[0].replacement.push_back(any_line(view.code()));
      Revision revision(view.code(), step);
      if (encoding_problem(revision.code)) continue;
      revision.tidy_labels();
      return std::make_shared<View>(std::make_shared<TypedCode>(revision.code, view.typed(), revision.sources), view);
    }
  }

  std::shared_ptr<const View> fresh(const Code& code) {
    return std::make_shared<View>(std::make_shared<TypedCode>(code, environment), KernelVersion{}, costs);
  }

  CostProfile costs = default_cost_profile();
};

// What a state says, whatever it calls its unknowns.
std::vector<std::tuple<Number, Nature, Reg, std::uint64_t>> meaning_of(const State& state) {
  std::vector<std::tuple<Number, Nature, Reg, std::uint64_t>> meaning;
  for (const Value& value : state.regs) {
    const Value* first = std::ranges::find(state.regs, value.id, &Value::id);
    meaning.emplace_back(value.number, value.nature, first - state.regs.data(), value.delta - first->delta);
  }
  return meaning;
}

TEST_F(EditedFunctions, HaveTheAnalysesThatAFreshStartGives) {
  std::size_t kept = 0;
  for (int round = 0; round < 150; ++round) {
    std::shared_ptr<const View> view = fresh(any_function());
    bool had_loop = view->graph().has_loop();
    for (int edit = 0; edit < 8; ++edit) {
      view = any_successor(*view);
      had_loop |= view->graph().has_loop();
      const std::shared_ptr<const View> expected = fresh(view->code());
      SCOPED_TRACE(to_text(view->code()));
      EXPECT_EQ(view->typed().stack_depth(), expected->typed().stack_depth());
      EXPECT_EQ(view->typed().unset_stack_reads(), expected->typed().unset_stack_reads());
      EXPECT_EQ(view->cost().total, expected->cost().total);
      // The values are left half solved, so that the next version inherits some that are out of date.
      const Position last_asked = random.below(view->code().size());
      for (Position at = 0; at < view->code().size(); ++at) {
        if (!view->typed().is_reachable(at)) continue;
        kept += view->typed().segments()[view->typed().segments().at(at)].earlier != kNoSegment ? 1 : 0;
        ASSERT_TRUE(view->typed().types_at(at) == expected->typed().types_at(at)) << at;
        ASSERT_TRUE(view->typed().footprint(at) == expected->typed().footprint(at)) << at;
        ASSERT_TRUE(view->liveness().before(at) == expected->liveness().before(at)) << at;
        if (at > last_asked || had_loop) continue;
        ASSERT_TRUE(meaning_of(view->truth().at(at).state()) == meaning_of(expected->truth().at(at).state())) << at;
      }
    }
  }
  EXPECT_GT(kept, 10'000U);
}

TEST_F(EditedFunctions, KeepOnlyThoseInvariantsOfLoopsThatStillHold) {
  int checked = 0;
  for (int round = 0; round < 400; ++round) {
    std::shared_ptr<const View> view = fresh(with_tidy_labels(any_program()));
    for (int edit = 0; edit < 6; ++edit, view = any_successor(*view)) {
      FunctionRun run = any_start();
      run.finish(view->code(), [&](Position at) {
        const State state = view->truth().at(at).state();
        for (Reg reg = 0; reg < kUsed && view->graph().has_loop() && !HasFailure(); ++reg, ++checked) {
          if (state.regs[reg].nature != Nature::Number) continue;
          EXPECT_TRUE(state.regs[reg].number.contains(run.get(reg))) << at << " of\n" << to_text(view->code());
        }
      });
    }
  }
  EXPECT_GT(checked, 100'000);
}

TEST_F(EditedFunctions, ShareWhatAnEditDoesNotReach) {
  Code code = parse_code("r0 = 0");
  for (int i = 0; i < 1000; ++i) code.push_back(make_alu(Alu::Mov, 8, 1 + i % 3, imm_operand(i)));
  code.push_back(make_exit());
  const std::shared_ptr<const View> before = fresh(code);
  ASSERT_TRUE(before->truth().at(1001).state().regs[0].is_constant());

  Revision revision(code, {.edits = {{500, 501}}});
  const View after(std::make_shared<TypedCode>(revision.code, before->typed(), revision.sources), *before);
  int redone = 0;
  for (SegmentId id = 0; id < after.typed().segments().size(); ++id) {
    const SegmentId old = after.typed().segments()[id].earlier;
    const bool is_shared = old != kNoSegment && after.typed().types_of(id) == before->typed().types_of(old) &&
                           after.liveness().last_change_of(id) == 0 &&
                           &after.truth().head_of(id) == &before->truth().head_of(old);
    redone += is_shared ? 0 : 1;
  }
  EXPECT_GT(after.typed().segments().size(), 30U);
  EXPECT_LE(redone, 3) << "the entry, the edited segment and the one after it";
}

}  // namespace
}  // namespace bpftrim
