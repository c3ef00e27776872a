// What stays in a specialized object, although the snapshot shows that no run needs it.

#include "bpf/encoding.h"
#include "bpf/loader_shapes.h"
#include "elf/replaceable_calls.h"
#include "kernel/each_kernel.h"
#include "specialize/tables.h"

namespace bpftrim {
namespace {

using KeptCode = NeedsClang;

constexpr const char* kExtensible = R"(
  const volatile int wanted = 1;
  __attribute__((noinline)) int hook(struct xdp_md* ctx) { STEP(ctx->rx_queue_index); return trace; }
  STATIC int flag(void) { struct key key = {}; struct value* v = bpf_map_lookup_elem(&table, &key); return v ? v->kind : 0; }
  __attribute__((noinline)) int resize(struct xdp_md* ctx) { return flag() ? bpf_xdp_adjust_tail(ctx, -1) : 0; }
  __attribute__((noinline)) int maybe(struct xdp_md* ctx) { return wanted ? bpf_xdp_adjust_tail(ctx, -1) : 0; }
)";

Snapshot frozen_zero() { return {.map = "table", .entries = {{Bytes(4), Bytes(16)}}, .is_frozen = true}; }

CallAnchors anchors_of(const Object& object, const std::string& function) {
  return ReplaceableCalls(object).from(index_of(object, function), function_named(object, function).code);
}

TEST_F(KeptCode, GivenConstantsLeaveTheCallsThatExtensionsDependOn) {
  const Object object =
      TableProgram{.body = "maybe(ctx); return wanted ? hook(ctx) : 2;", .declarations = kExtensible}.compiled();
  const Object result = Specializer(object).specialize({.constants = {{"wanted", Bytes(4)}}}).object;
  EXPECT_TRUE(anchors_of(result, "p").functions.contains(index_of(result, "hook")));
  EXPECT_THAT(anchors_of(result, "maybe").helpers, testing::ElementsAre(BPF_FUNC_xdp_adjust_tail));
}

TEST_P(EachKernel, AVerifierStillReachesTheGlobalFunctionsBehindAFrozenMap) {
  REQUIRE_TOOL(kClang);
  // In the second and the third, only a verifier can tell that the call is dead.
  const std::string lookup = "struct key key = {}; struct value* v = bpf_map_lookup_elem(&table, &key);";
  for (const std::string& body :
       {lookup + "return v && v->kind ? hook(ctx) : 2;", lookup + "return v && (v->kind & trace) ? hook(ctx) : 2;",
        std::string("return flag() ? hook(ctx) : 2;")}) {
    SCOPED_TRACE(body);
    const SpecializedObject result =
        specialized(TableProgram{.body = body, .declarations = kExtensible}.compiled(), frozen_zero());
    const Object& object = result.object;
    const std::size_t program = index_of(object, "p");
    const Code& code = object.functions()[program].code;
    const auto call = std::ranges::find_if(code, [&](const Insn& insn) {
      return insn.op == Op::Call && object.callee_at(program, insn.origin) == index_of(object, "hook");
    });
    ASSERT_NE(call, code.end());
    EXPECT_TRUE(
        std::ranges::any_of(kernel().note_walks(object, {program}, {}).front().walked, [&](const SlotRange& range) {
          return range.function == program && range.begin <= call->origin && call->origin < range.end;
        }));
    EXPECT_EQ(result.report.maps.at(0).cover, Cover::Frozen);
    EXPECT_EQ(kernel().test_run(object, program, {}, {packet_with({})}).outputs.at(0).result, 2U);
  }
}

TEST_F(KeptCode, APlaceholderIsNeitherFoldedNorRepeated) {
  const Object object = TableProgram{.body = R"(
    KEY();
    struct value* v = bpf_map_lookup_elem(&table, &key);
    if (!v) return 0;
    __u64 port;
    asm volatile("%0 = 0x54524f50" : "=r"(port) :: "memory");
    return v->number == port ? 77 : 2;)"}
                            .compiled();
  Snapshot snapshot = table_of(random_keys(1, 4));
  snapshot.is_frozen = true;
  for (const Snapshot& each : {snapshot, table_of(random_keys(3, 4))}) {
    const Object result = specialized(object, each).object;
    const Code& code = function_named(result, "p").code;
    EXPECT_EQ(std::ranges::count_if(code, is_placeholder), 1);
    EXPECT_GE(std::ranges::count(code, 77, &Insn::imm), 1);
  }
}

TEST_F(KeptCode, APlaceholderInATestOrAStoredKeyIsNotFolded) {
  for (const char* body : {"KEY(); struct value* v = bpf_map_lookup_elem(&table, &key);"
                           "return v && v->number == 0x54524f50 ? 77 : 2;",
                           "struct key key; *(volatile __u32*)&key = 0x54524f50;"
                           "return bpf_map_lookup_elem(&table, &key) ? 77 : 2;"}) {
    SCOPED_TRACE(body);
    Snapshot snapshot = table_of(random_keys(3, 4));
    snapshot.is_frozen = true;
    const Object result = specialized(TableProgram{.body = body, .flags = "-mcpu=v4"}.compiled(), snapshot).object;
    const Code& code = function_named(result, "p").code;
    EXPECT_EQ(std::ranges::count(code, 0x54524f50, &Insn::imm), 1);
    EXPECT_GE(std::ranges::count(code, 77, &Insn::imm), 1);
  }
}

TEST_F(KeptCode, NewCodeHasTheIsaLevelOfItsOwnGroup) {
  const Object object =
      TableProgram{
          .declarations = R"(__attribute__((naked)) XDP(newer) { asm volatile("r0 = 1; if w0 == 1 goto +0; exit"); })",
          .flags = "-mcpu=v2"}
          .compiled();
  const auto level = [&](bool is_first_edition) {
    const Specialization specialization{.snapshots = {table_of(random_keys(3, 4))},
                                        .is_first_edition = is_first_edition};
    const Object result = Specializer(object).specialize(specialization).object;
    return isa_level(function_named(result, "p").code);
  };
  EXPECT_LE(level(false), 2);
  EXPECT_EQ(level(true), 3);
}

TEST_F(KeptCode, NoDumpOfAResizableMapIsUsed) {
  const Object object = TableProgram{}.compiled();
  EXPECT_EQ(Specializer(object).obstacle({.map = "table"}), std::nullopt);
  EXPECT_NE(Specializer(object, {"table"}).obstacle({.map = "table"}), std::nullopt);
}

TEST_F(KeptCode, AHelperShowsThatAProgramMaySleep) {
  const Object object = TableProgram{.declarations = R"(
    SEC("uprobe") int reader(void* ctx) { return bpf_copy_from_user(&trace, 8, 0); })"}
                            .compiled();
  EXPECT_THAT(Specializer(object).obstacle({.map = "table"}), testing::Optional(testing::HasSubstr("may sleep")));
}

}  // namespace
}  // namespace bpftrim
