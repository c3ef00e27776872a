#include "support/command.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "fuse/sources.h"
#include "kernel/each_kernel.h"

namespace bpftrim {
namespace {

using testing::HasSubstr;

class FuseCommand : public NeedsClang {
 protected:
  Finished fuse_with(std::vector<std::string> arguments, const std::string& kernel = "none") {
    std::filesystem::remove(output);
    arguments.insert(arguments.begin(), "fuse");
    arguments.insert(arguments.end(), {"-o", output, "--time", "0.2", "--kernel", kernel, "--config", "none"});
    return EngineProcess(arguments).wait();
  }

  nlohmann::json fusion_of(std::vector<std::string> arguments, const std::string& kernel = "none") {
    arguments.emplace_back("--json");
    const Finished finished = fuse_with(arguments, kernel);
    if (finished.code != 0) throw std::runtime_error(finished.err);
    return nlohmann::json::parse(finished.out).at("fusion");
  }

  void expect_refusal(const std::vector<std::string>& arguments, const std::string& cause) {
    const Finished finished = fuse_with(arguments);
    EXPECT_EQ(finished.code, 2);
    EXPECT_THAT(finished.err, HasSubstr(cause));
    EXPECT_FALSE(std::filesystem::exists(output));
  }

  [[nodiscard]] Object result() const { return Object::parse(read_file(output), output); }

  std::string output = scratch_file("fused.o");
};

const std::string kUnfilled = R"(
  JUMPS(4);
  XDP(a_name_that_the_kernel_cuts) { return 1; }
  XDP(entry) { CALL(ctx->rx_queue_index); return 2; })";

TEST_F(FuseCommand, NamesTheSlotsThatItFixes) {
  const Finished finished = fuse_with({"tail-calls", from_c(kUnfilled).name, "--slot",
                                       "jumps:0x2=a_name_that_the_kernel_cuts", "--assume-empty-slots"});
  EXPECT_EQ(finished.code, 0) << finished.err;
  EXPECT_THAT(finished.out, testing::ContainsRegex("jumps:0-1 +.empty.\njumps:2 +a_name"));
  EXPECT_EQ(tail_calls_in(result(), "entry"), 0);
}

TEST_F(FuseCommand, CountsCallsOfEmptySlotsAsTheKernelsDo) {
  const std::string cycle = from_c("XDP(a); JUMPS(2, a); XDP(a) { STEP(1); CALL(1); CALL(0); return 2; }").name;
  expect_refusal({"tail-calls", cycle}, "--assume-empty-slots");
  expect_refusal({"tail-calls", cycle, "--assume-empty-slots"}, "kernels disagree");
  const nlohmann::json free = fusion_of({"tail-calls", cycle, "--assume-empty-slots", "--min-kernel", "6.12"});
  const nlohmann::json counted = fusion_of({"tail-calls", cycle, "--count-empty-slots"});
  EXPECT_EQ(tail_calls_in(result(), "a"), 0);
  EXPECT_LT(free["runs"][0]["slots_after"], counted["runs"][0]["slots_after"]);
}

TEST_F(FuseCommand, MakesNoLoopForAKernelWithout) {
  const std::string cycle = from_c("XDP(a); JUMPS(1, a); XDP(a) { STEP(1); CALL(0); return 2; }").name;
  EXPECT_THAT(fusion_of({"tail-calls", cycle, "--min-kernel", "5.2"})["cuts"][0]["reason"].get<std::string>(),
              HasSubstr("5.3"));
  EXPECT_EQ(tail_calls_in(result(), "a"), 1);
}

TEST_F(FuseCommand, KeepsTheChecksOfAnExcludedMember) {
  const std::string both = from_c("XDP(a) { PACKET(1); return 2; } XDP(b) { PACKET(1); return 2; }").name;
  std::vector<std::string> arguments{"chain", "--hook", "xdp", both + ":a", both + ":b"};
  EXPECT_EQ(fusion_of(arguments)["runs"][0]["checks_removed"], 1);
  arguments.insert(arguments.end(), {"--exclude", "xdp"});
  EXPECT_EQ(fusion_of(arguments)["runs"][0]["checks_removed"], 0);
}

TEST_F(FuseCommand, KeepsAStoreThatOnlyAResizedKeyHolds) {
  // The gap keeps the store from adjoining the declared key, and the decided branch puts it on a shortcut.
  const std::string input = from_c(R"(
    struct { __uint(type, BPF_MAP_TYPE_HASH); __uint(max_entries, 4); __type(key, int); __type(value, int); } wide SEC(".maps");
    XDP(a); JUMPS(1, a);
    __attribute__((naked)) XDP(a) {
      asm volatile("r6 = r1; r3 = 0; *(u64 *)(r10 - 32) = r3; r2 = *(u32 *)(r6 + 12); if r2 == 1 goto 1f; call 7;"
                   "1: r3 = 77; *(u32 *)(r10 - 4) = r3; r2 = *(u32 *)(r6 + 12); if r2 != 1 goto 2f;"
                   "r1 = %0 ll; r2 = r10; r2 += -32; call 1; 2: r0 = 2; exit" ::"i"(&wide));
    }
    XDP(entry) { CALL(0); return 2; })")
                                .name;
  const auto has_store = [&] {
    const Object object = result();
    return std::ranges::count(function_named(object, "entry").code, 77, &Insn::imm) > 0;
  };
  fusion_of({"tail-calls", input});
  EXPECT_FALSE(has_store());
  const std::string steps = scratch_file("resized.rewrites");
  fusion_of({"tail-calls", input, "--resizable-map", "wide", "--rewrites", steps});
  EXPECT_TRUE(has_store());
  EXPECT_EQ(EngineProcess({"verify", input, output, "--rewrites", steps}).wait().code, 0);
}

TEST_F(FuseCommand, ReadsSlotsFromADump) {
  const std::string dump = scratch_file("jumps.json");
  const std::string programs = scratch_file("programs.json");
  write_file(dump,
             "\xef\xbb\xbf"
             R"([{"key":["0x01","0x00","0x00","0x00"],"value":["0x2a","0x00","0x00","0x00"]},)"
             "\r\n"
             R"({"key":["0x02","0x00","0x00","0x00"],"value":{"error":"No such file or directory"}}])");
  const std::vector<std::string> arguments{"tail-calls",    from_c(kUnfilled).name, "--map",
                                           "jumps=" + dump, "--programs",           programs};
  write_file(programs, R"([{"id":7},{"id":42,"name":"a_name_that_the"}])");
  EXPECT_EQ(fusion_of(arguments)["fixed_slots"][0],
            (nlohmann::json{{"map", "jumps"}, {"first", 1}, {"last", 1}, {"program", "a_name_that_the_kernel_cuts"}}));
  expect_refusal({arguments.begin(), arguments.end() - 2}, "add --programs");
  write_file(programs, R"([{"id":42,"name":"foreign"}])");
  expect_refusal(arguments, "slot 1: the object has no program foreign");
  write_file(programs, "{}");
  expect_refusal(arguments, "is not a list of programs");
}

TEST_F(FuseCommand, TakesSeveralMembersFromOneObject) {
  const std::string both = from_c("XDP(a) { STEP(1); return 2; } XDP(b) { STEP(2); return 2; }").name;
  EXPECT_EQ(fusion_of({"chain", "--hook", "xdp", both + ":b", both + ":a", "--name", "all"})["runs"][0]["members"],
            nlohmann::json({"b", "a"}));
  EXPECT_THAT(result().functions(), testing::ElementsAre(testing::Field(&Function::name, "all")));
}

TEST_F(FuseCommand, RefusesBadInputAndWritesNothing) {
  const std::string object = from_c(kUnfilled).name;
  expect_refusal({"tail-calls", object, "--slot", "jumps:1=absent"}, "no program is named absent");
  expect_refusal({"tail-calls", object, "--slot", "jumps=entry"}, "--slot: expected MAP:INDEX=PROGRAM");
  expect_refusal({"tail-calls", object, "--replaceable", "jumps:3-1"}, "--replaceable: expected");
  expect_refusal({"chain", "--hook", "kprobe", object, object}, "--hook: expected one of");
  expect_refusal({"chain", "--hook", "xdp", object + ":entry"}, "at least two");
  expect_refusal({"chain", "--hook", "tc", object + ":entry", object + ":entry"}, "not a program for the hook tc");
  expect_refusal({"chain", "--hook", "xdp", object + ":entry", "absent.o:entry"}, "absent.o");
}

TEST_F(FuseCommand, CutsWhereSubprogramsWouldOverflowTheStack) {
  const std::string wide = from_c("XDP(wide) { FRAME(300); return 2; }").name;
  const std::string deep = from_c(R"(
    static __noinline int below(struct xdp_md* ctx) { FRAME(300); return frame[3]; }
    XDP(deep) { return below(ctx); })")
                               .name;
  const nlohmann::json cuts = fusion_of({"chain", "--hook", "xdp", wide, deep, "--same", "trace"})["cuts"];
  ASSERT_EQ(cuts.size(), 1U);
  EXPECT_EQ(cuts[0]["before"], "deep");
  EXPECT_THAT(cuts[0]["reason"].get<std::string>(), HasSubstr("512 bytes of stack"));
}

TEST_F(FuseCommand, CutsWhereTheVerifiersBudgetEnds) {
  REQUIRE_TOOL(kQemu);
  // Each stage leaves the verifier 3,000 branches to come back to, and it takes 8,192. Newer ones sum the loop up.
  const std::string source = stages_source(3, R"(_Pragma("nounroll") for (int i = 0; i < 3000; i++) asm volatile goto(
                            "r0 = *(u64 *)(%0 + 0); if r0 == 5 goto %l1" :: "r"(&trace) : "r0" : out);
                          if (0) { out: return 0; })");
  const std::string input = from_c(source).name;
  const std::string steps = scratch_file("cut.rewrites");
  const nlohmann::json fusion = fusion_of({"tail-calls", input, "--rewrites", steps}, "6.1");
  ASSERT_EQ(fusion["runs"][0]["members"], nlohmann::json({"p0", "p1"}));
  EXPECT_THAT(fusion["cuts"][0]["reason"].get<std::string>(), HasSubstr("too complex"));
  // The record has the cut, so no kernel is needed to make it again.
  EXPECT_EQ(EngineProcess({"verify", input, output, "--rewrites", steps}).wait().code, 0);
}

}  // namespace
}  // namespace bpftrim
