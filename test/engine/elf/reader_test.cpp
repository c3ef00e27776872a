#include <fmt/core.h>
#include <gmock/gmock.h>

#include <set>

#include "bpf/assembly.h"
#include "elf/file/section_names.h"
#include "elf/toolchain.h"

namespace bpftrim {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

class Reader : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_TOOL(kClang); }
};

std::vector<std::string> references(const Object& object, std::string_view function, RefKind kind) {
  std::vector<std::string> names;
  for (const Reference& reference : function_named(object, function).environment.references) {
    if (reference.kind == kind) names.push_back(reference.name);
  }
  return names;
}

std::vector<std::string> callees(const Object& object, std::string_view function) {
  std::vector<std::string> names;
  for (const std::size_t callee : function_named(object, function).callees) {
    names.push_back(object.functions()[callee].name);
  }
  return names;
}

std::vector<std::string> programs(const Object& object) {
  std::vector<std::string> names;
  for (const Function& function : object.functions()) {
    if (function.is_program) names.push_back(function.name);
  }
  return names;
}

std::vector<std::string> maps(const Object& object) {
  std::vector<std::string> lines;
  for (const MapDefinition& map : object.maps()) {
    const MapShape& shape = map.shape;
    lines.push_back(fmt::format("{} type {}, {} -> {}, {}", map.name, shape.type, shape.key_size, shape.value_size,
                                map.max_entries));
  }
  return lines;
}

TEST_F(Reader, TellsProgramsFromSubprograms) {
  const Object object = compiled("calls.c");
  EXPECT_EQ(object.functions().size(), 8);
  EXPECT_THAT(programs(object), ElementsAre("with_callback", "with_globals", "elsewhere"));
  EXPECT_EQ(function_named(object, "with_globals").environment.hook, Hook::Xdp);
  EXPECT_EQ(function_named(object, "elsewhere").environment.hook, Hook::SocketBuffer);
  EXPECT_EQ(function_named(object, "triple").environment.hook, Hook::Unknown);
}

TEST_F(Reader, FollowsCallsAndCallbacks) {
  const Object object = compiled("calls.c");
  EXPECT_THAT(callees(object, "with_callback"), UnorderedElementsAre("add_index", "triple"));
  EXPECT_THAT(callees(object, "global_caller"), UnorderedElementsAre("global_leaf", "add_square"));
  EXPECT_THAT(callees(object, "triple"), IsEmpty());
  const auto text = [&](std::string_view name) {
    return to_text(function_named(object, name).code, function_named(object, name).environment);
  };
  EXPECT_THAT(text("with_callback"), HasSubstr("r2 = 0 ll @add_index\n"));
  EXPECT_THAT(text("add_index"), HasSubstr(" 0 @triple\n"));
  EXPECT_THAT(text("with_globals"), HasSubstr(" 0 @global_caller\n"));
}

TEST_F(Reader, KeepsTheOffsetsOfStaticGlobals) {
  const Object object = compiled("plain.c");
  const Function& second = function_named(object, "second");
  std::set<std::int64_t> offsets;
  for (const Insn& insn : second.code) {
    if (insn.op == Op::LoadImm && insn.ref != kNoRef) offsets.insert(insn.imm);
  }
  EXPECT_THAT(offsets, ElementsAre(0, 4));
  EXPECT_THAT(references(object, "second", RefKind::Global), ElementsAre(".bss"));
  EXPECT_THAT(references(object, "scramble", RefKind::Global), ElementsAre("step"));
}

TEST_F(Reader, KnowsWhichGlobalsAreFrozen) {
  const Object object = compiled("frozen.c");
  std::map<std::string, std::uint32_t> sizes;
  for (const Reference& reference : function_named(object, "sum").environment.references)
    sizes[reference.name] = reference.frozen_bytes;
  const std::map<std::string, std::uint32_t> expected{{"setting", 4}, {"configured", 2}, {"replaceable", 0},
                                                      {"counter", 0}, {"elsewhere", 0},  {"from_the_kernel", 0}};
  EXPECT_EQ(sizes, expected);
  const Object thawed = compiled("frozen.c", kClang, "'-DSETTING=setting __attribute__((weak))'");
  EXPECT_NE(function_named(thawed, "sum").movable.fingerprint, function_named(object, "sum").movable.fingerprint);
}

TEST_F(Reader, ReadsBtfMaps) {
  const Object object = compiled("maps.c");
  EXPECT_THAT(maps(object), UnorderedElementsAre("flows type 1, 12 -> 40, 100", "inner type 2, 4 -> 16, 2",
                                                 "outer type 12, 4 -> 4, 1", "stages type 3, 4 -> 4, 2"));
  EXPECT_THAT(references(object, "dispatch", RefKind::Map), ElementsAre("flows", "stages"));
  EXPECT_EQ(function_named(object, "dispatch").environment.references[0].map.key_size, 12);
}

TEST_F(Reader, KnowsNoShapeOfABtfMapWithoutBtf) {
  EXPECT_THAT(maps(compiled("maps.c", kClang, "-g0")), Contains("flows type 0, 0 -> 0, 0"));
}

TEST_F(Reader, ReadsLegacyMapsAndStaticPrograms) {
  const Object object = compiled("legacy.c");
  EXPECT_THAT(maps(object),
              UnorderedElementsAre("ports type 1, 2 -> 8, 64", "totals type 2, 4 -> 24, 1", "apart type 1, 6 -> 1, 9"));
  EXPECT_THAT(programs(object), ElementsAre("tail"));
  EXPECT_THAT(references(object, "tail", RefKind::Map), ElementsAre("totals", "apart"));
}

TEST_F(Reader, NamesCoreRecords) {
  const Object object = compiled("core.c");
  EXPECT_THAT(references(object, "process_id", RefKind::Core),
              UnorderedElementsAre("core:task_struct.pid", "core:task_struct.comm.2"));
  EXPECT_THAT(references(object, "questions", RefKind::Core),
              UnorderedElementsAre("core:task_struct.absent:exists", "core:task_struct.comm:size",
                                   "core:task_struct:size", "core:bpf_map_type.BPF_MAP_TYPE_ARRAY:value"));
}

TEST_F(Reader, TreatsWhatALoaderResolvesAsExtern) {
  const Object object = compiled("kernel_side.c");
  EXPECT_THAT(references(object, "threshold", RefKind::Extern), UnorderedElementsAre("some_kfunc", "some_ksym"));
  EXPECT_THAT(references(object, "undo", RefKind::Extern), ElementsAre("in_arena"));
  EXPECT_THAT(references(compiled("core.c"), "questions", RefKind::Extern), ElementsAre("LINUX_KERNEL_VERSION"));
}

TEST_F(Reader, CountsAnExceptionCallbackAsCalled) {
  EXPECT_THAT(callees(compiled("kernel_side.c"), "throwing"), ElementsAre("on_exception"));
}

TEST_F(Reader, RulesOutASecondReturnRegisterOnlyByBtf) {
  EXPECT_FALSE(function_named(compiled("calls.c"), "triple").environment.returns_pair);
  const Object bare = compiled("calls.c", kClang, "-g0");
  EXPECT_TRUE(function_named(bare, "triple").environment.returns_pair);
  EXPECT_FALSE(function_named(bare, "elsewhere").environment.returns_pair);
}

TEST_F(Reader, GivesSourceLines) {
  const Object object = compiled("calls.c");
  const std::size_t index = index_of(object, "with_callback");
  const auto line = object.source_line(index, object.functions()[index].slots - 1);
  ASSERT_TRUE(line);
  EXPECT_THAT(line->file, EndsWith("calls.c"));
  EXPECT_THAT(line->text, HasSubstr("the last line of with_callback"));
  EXPECT_EQ(line->line, object.source_line(index, 0)->line + 2);
  EXPECT_FALSE(compiled("calls.c", kClang, "-g0").source_line(index, 0));
}

TEST_F(Reader, FingerprintsWhatStepsDependOn) {
  const auto fingerprint = [](const char* fixture, const char* function, const std::string& flags) {
    return function_named(compiled(fixture, kClang, flags), function).fingerprint;
  };
  // Another file in front shifts the type numbers and the functions in `.text`.
  const std::string prelude = scratch_file("prelude.h");
  write_file(prelude, std::string_view("struct s { short a; }; int early(struct s* p) { return p->a; }\n"));
  EXPECT_EQ(fingerprint("core.c", "fields", ""), fingerprint("core.c", "fields", "-include " + prelude));
  EXPECT_NE(fingerprint("core.c", "process_id", ""), fingerprint("core.c", "process_id", "-Dcomm=name"));
  EXPECT_NE(fingerprint("maps.c", "dispatch", ""), fingerprint("maps.c", "dispatch", "'-Dwords=words[2]'"));
  EXPECT_EQ(fingerprint("maps.c", "stage_one", ""), fingerprint("maps.c", "stage_one", "'-Dwords=words[2]'"));
}

TEST_F(Reader, FindsFunctionsThatHaveNoTypeOrSize) {
  const Object object = assembled(R"(
    .text
    r0 = 1
    exit
  helper:
    if r1 == 0 goto inner
    call .Lnameless
  inner:
    exit
  .Lnameless:
    r0 = 2
    exit
    .section socket1,"ax"
    .globl one, two
  one:
    call helper
    exit
  two:
    r0 = 0
    exit)");
  std::vector<std::pair<std::string, int>> found;
  for (const Function& function : object.functions()) found.emplace_back(function.name, function.slots);
  using testing::Pair;
  EXPECT_THAT(found,
              ElementsAre(Pair(".text", 2), Pair("helper", 3), Pair(".text:5", 2), Pair("one", 2), Pair("two", 2)));
  EXPECT_THAT(programs(object), ElementsAre("one", "two"));
}

TEST_F(Reader, TakesTheOnlyRootInTextForAProgram) {
  const std::string code = "function leaf; exit; end leaf\n function root; call leaf; exit; end root\n";
  EXPECT_THAT(programs(assembled(code)), ElementsAre("root"));
  EXPECT_THAT(programs(assembled(code + "function other; exit; end other")), IsEmpty());
}

TEST_F(Reader, AssumesNoContextInAProgramThatIsAlsoCalled) {
  const Object object = assembled(R"(
    .section xdp,"ax"
    function both; exit; end both
    function caller; call both; exit; end caller)");
  EXPECT_THAT(programs(object), ElementsAre("both", "caller"));
  EXPECT_EQ(function_named(object, "both").environment.hook, Hook::Unknown);
  EXPECT_TRUE(function_named(object, "both").environment.returns_pair);
}

TEST_F(Reader, AssumesNoContextWhereItsTypeContradictsTheSection) {
  const Object object = compiled("retyped.c");
  EXPECT_EQ(function_named(object, "retyped").environment.hook, Hook::Unknown);
  EXPECT_EQ(function_named(object, "plain").environment.hook, Hook::Xdp);
  EXPECT_EQ(function_named(object, "untyped").environment.hook, Hook::Xdp);
}

TEST_F(Reader, MakesNamesDistinctAndPlain) {
  const Object object = assembled(R"(
    function f
    r1 = "a b" ll
    r2 = "a-b" ll
    r3 = "a b" ll
    exit
    end f)");
  EXPECT_THAT(references(object, "f", RefKind::Extern), ElementsAre("a_b", "a_b$2"));
}

TEST(SectionNames, GiveTheHook) {
  const std::map<Hook, std::vector<std::string_view>> expected{
      {Hook::Xdp, {"xdp", "xdp.frags/devmap", "xdp_fwd", "?xdp"}},
      {Hook::SocketBuffer, {"tc", "tcx/ingress", "classifier/x", "socket1", "cgroup/skb", "lwt_in", "netkit/peer"}},
      {Hook::Numbers, {"kprobe/f", "uretprobe.s/x", "tp/a/b", "raw_tp/x", "usdt", "perf_event", "lirc_mode2"}},
      {Hook::Other, {"tp_btf/x", "raw_tp.w/x", "fentry/f", "sockops", "cgroup/sock", "struct_ops/x", "sk_msg"}},
      {Hook::Unknown, {".text", "freplace/f", "syscall", "tcp_things", "2/7", ""}}};
  for (const auto& [hook, names] : expected) {
    for (const std::string_view name : names) EXPECT_EQ(hook_of_section(name), hook) << name;
  }
}

}  // namespace
}  // namespace bpftrim
