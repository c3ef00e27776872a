#include "bpf/helpers.h"

#include <gtest/gtest.h>
#include <linux/bpf.h>

#include "bpf/assembly.h"
#include "bpf/flow.h"

namespace bpftrim {
namespace {

const Helper& row_of(std::int32_t id) { return helper_of(make_helper_call(id)); }

TEST(HelperTable, PromisesNothingOfACallWithoutARow) {
  Insn relocated = make_helper_call(BPF_FUNC_ktime_get_ns);
  relocated.ref = 1;
  for (const Insn& call : {make_helper_call(BPF_FUNC_loop), make_helper_call(-1), make_helper_call(5000), relocated,
                           parse_insn("call kfunc 5"), parse_insn("r1 = 5")}) {
    SCOPED_TRACE(call.imm);
    EXPECT_EQ(prototype_of(call), nullptr);
    EXPECT_EQ(helper_of(call).effect, Helper::Effect::Acts);
    EXPECT_EQ(helper_of(call).reentry, Helper::Reentry::Any);
    EXPECT_FALSE(helper_of(call).has(Helper::kKeepsInputs | Helper::kKeepsMap | Helper::kUpdatesMap));
  }
}

TEST(HelperTable, HasNoRowAtOddsWithItself) {
  for (std::int32_t id = 0; id < 256; ++id) {
    SCOPED_TRACE(helper_name(id));
    const Helper& helper = row_of(id);
    const Prototype& prototype = helper.prototype;
    ASSERT_LE(prototype.last_register(), kLastArgument);
    EXPECT_EQ(prototype.letters.find_first_not_of(".cmkvrfusazwiol"), std::string_view::npos);
    EXPECT_FALSE(prototype.returns == Returns::Length && (prototype.narrow & reg_bit(prototype.size_register())) == 0);
    for (Reg reg = 1; reg <= prototype.last_register(); ++reg) {
      const bool has_size = reg < prototype.last_register() && prototype.argument(reg + 1) == Argument::Size;
      EXPECT_EQ(is_sized_buffer(prototype.argument(reg)), has_size);
    }
    EXPECT_FALSE(helper.effect == Helper::Effect::Fixed && prototype.last_register() > 0);
    EXPECT_FALSE(helper.has(Helper::kKeepsInputs) && helper.has(Helper::kChangesPacket));
    EXPECT_FALSE(helper.has(Helper::kKeepsMap) && helper.has(Helper::kUpdatesMap));
  }
}

TEST(HelperTable, SpellsNarrowNullableAndOutputArguments) {
  constexpr Prototype kPrototype("zwosi", Returns::Word);
  EXPECT_EQ(kPrototype.nullable, reg_bit(1));
  EXPECT_EQ(kPrototype.narrow, reg_bit(2) | reg_bit(4) | reg_bit(5));
  EXPECT_EQ(kPrototype.outputs, reg_bit(3));
  EXPECT_EQ(kPrototype.argument(2), Argument::Plain);
  EXPECT_EQ(kPrototype.argument(3), Argument::Updates);
  EXPECT_EQ(kPrototype.argument(5), Argument::Checked);
}

TEST(HelperTable, KnowsWhatMaySleep) {
  EXPECT_TRUE(row_of(BPF_FUNC_sys_close).has(Helper::kMaySleep));
  EXPECT_TRUE(row_of(BPF_FUNC_btf_find_by_name_kind).has(Helper::kMaySleep));
  EXPECT_TRUE(row_of(5000).has(Helper::kMaySleep));
  EXPECT_FALSE(row_of(BPF_FUNC_loop).has(Helper::kMaySleep));
}

TEST(LiveRegisters, FollowLoopsCallsAndAReturnedPair) {
  const Code code = parse_code("r2 = r3; L1:; r0 = r6; r6 = r7; if r0 > 0 goto L1; exit");
  EXPECT_EQ(live_registers(code, 3, {}), reg_bit(0) | reg_bit(7));
  EXPECT_EQ(live_registers(code, 1, {}), reg_bit(6) | reg_bit(7));
  EXPECT_EQ(live_registers(code, 1, {.returns_pair = true}), reg_bit(2) | reg_bit(6) | reg_bit(7));
  EXPECT_EQ(arguments_read_by(parse_code("r1 = 0; call 1; exit"), {}), reg_bit(2));
}

}  // namespace
}  // namespace bpftrim
