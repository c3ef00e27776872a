// Fused and unfused programs are run in each kernel on the same packets.

#include <fmt/format.h>

#include "elf/file/byte_access.h"
#include "fuse/sources.h"
#include "kernel/each_kernel.h"
#include "support/seeded.h"
#include "workload/comparison.h"

namespace bpftrim {
namespace {

class Generator : private Seeded {
 public:
  using Seeded::random;

  std::vector<TestInput> packets(int count, std::size_t values) {
    std::vector<TestInput> inputs{{Bytes(40)}};
    while (std::ssize(inputs) < count) {
      Bytes& packet = inputs.emplace_back(TestInput{Bytes(64)}).packet;
      for (std::uint8_t& byte : packet) byte = random.below(values);
    }
    return inputs;
  }

  /// Programs that call each other in every way. Slots from `count` on are empty or out of range.
  std::string call_graph() {
    count_ = 2 + random.below(5);
    has_cycles_ = random.one_in(2);
    std::string source;
    std::string slots;
    for (std::size_t i = 0; i < count_; ++i) {
      source += fmt::format("XDP(p{});\n", i);
      if (i > 0 || has_cycles_) slots += fmt::format("[{0}] = p{0}, ", i);
    }
    source += fmt::format("JUMPS({}, {});\nARRAY(visits, __u64);\n", count_ + 2, slots);
    for (std::size_t i = 0; i < count_; ++i) source += program(i);
    return source;
  }

 private:
  void TestBody() override {}

  std::size_t slot_after(std::size_t program) {
    const std::size_t first = has_cycles_ ? 0 : program + 1;
    return first + random.below(count_ - first + (first == count_ || random.one_in(3) ? 4 : 0));
  }

  std::string call(std::size_t program) {
    const std::string byte = fmt::format("bytes[{}]", random.below(4));
    switch (program == 0 && !has_cycles_ ? 2 : random.below(has_cycles_ ? 5 : 2)) {
      case 0: return fmt::format("CALL({});", slot_after(program));
      case 1: return fmt::format("if ({} & 1) CALL({});", byte, slot_after(program));
      case 2: return fmt::format("CALL({});", byte);
      case 3: return fmt::format("CALL(trace % {});", count_ + 3);
      default: return fmt::format("((void (*)(void*, void*, __u64))12)(ctx, &jumps, trace << 32 | {});", byte);
    }
  }

  std::string program(std::size_t i) {
    std::string subprogram;
    std::string body = fmt::format(
        "PACKET(9); packet[40] += {0}; volatile __u8 bytes[4] = {{packet[{0}], packet[{0} + 8], packet[{0} + 16], 1}};"
        "STEP({0} + 1); __u32 key = {0} % 4; __u64* seen = bpf_map_lookup_elem(&visits, &key); if (seen) ++*seen;",
        i);
    if (random.one_in(4)) body += "CROWD();";
    if (random.one_in(6)) body += "bpf_xdp_adjust_tail(ctx, -1); bpf_xdp_adjust_tail(ctx, 1);";
    if (!has_cycles_ && i < 2 && random.one_in(2)) {
      subprogram = fmt::format("static __noinline int s{}(struct xdp_md* ctx) {{ CALL({}); return trace & 3; }}\n", i,
                               slot_after(i + 1 < count_ ? i + 1 : i));
      body += fmt::format("int result = s{}(ctx); STEP(result);", i);
    }
    for (std::size_t calls = (i == 0 ? 1 : 0) + random.below(3); calls > 0; --calls) body += call(i) + "STEP(50);";
    return fmt::format("{}XDP(p{}) {{ {} return {}; }}\n", subprogram, i, body, random.below(5));
  }

  std::size_t count_ = 0;
  bool has_cycles_ = false;
};

void expect_alike(Kernel& kernel, const std::string& source, Fusion fusion, const std::vector<TestInput>& packets) {
  SCOPED_TRACE(source);
  fusion.assumes_empty_slots = true;
  fusion.counts_empty_slots = kernel.name() == "5.10" || kernel.name() == "6.1";
  const FusedObject fused = fuse({from_c(source)}, fusion);
  const auto run = [&](const Object& object) { return kernel.test_run(object, index_of(object, "p0"), {}, packets); };
  EXPECT_EQ(run_difference(run(fused.unfused), run(fused.object)), std::nullopt);
  if (kernel.name() == "host") {
    EXPECT_EQ(libbpf_problem(fused.object), libbpf_problem(fused.unfused));
  }
}

TEST_P(EachKernel, RandomCallGraphsRunAsBefore) {
  Generator generator;
  for (int graph = 0; graph < (GetParam() == "host" ? 40 : 6); ++graph) {
    const std::string source = generator.call_graph();
    expect_alike(kernel(), source, {.entries = {"p0"}}, generator.packets(24, 10));
  }
}

TEST_P(EachKernel, CallsStopAtTheLimit) {
  const std::vector<TestInput> packets{{Bytes(64)}};
  expect_alike(kernel(), stages_source(36), {}, packets);
  const std::string cycle = "XDP(p0); JUMPS(2, p0); XDP(p0) {{ STEP(1); {}; CALL(0); return 2; }}";
  for (const char* extra : {"", "CROWD(); FRAME(64)", "CALL(1)", "CALL(2)"})
    expect_alike(kernel(), fmt::format(fmt::runtime(cycle), extra), {}, packets);
}

TEST_P(EachKernel, PartlyFusedCallsRunAsBefore) {
  const std::vector<TestInput> packets{{Bytes(64)}};
  expect_alike(kernel(), stages_source(12), {.cuts = {{"p0", 4}, {"p4", 1}}}, packets);
  expect_alike(kernel(), stages_source(12), {.replaceable = {{"jumps", 5, 6}}, .assumes_depth = true}, packets);
}

struct HookCase {
  ChainHook hook;
  std::string program;
  std::vector<std::int64_t> results;
  /// What the hook makes of the members' results: how many run, and the outcome.
  std::function<std::pair<std::size_t, std::uint32_t>(const std::vector<std::uint32_t>&)> rule;
};

auto stops_unless(std::function<bool(std::size_t, std::uint32_t)> goes_on, std::optional<std::uint32_t> at_end) {
  return [goes_on = std::move(goes_on), at_end](const std::vector<std::uint32_t>& results) {
    for (std::size_t i = 0; i < results.size(); ++i) {
      if (!goes_on(i, results[i])) return std::pair(i + 1, results[i]);
    }
    return std::pair(results.size(), at_end.value_or(results.back()));
  };
}

std::vector<HookCase> hook_cases() {
  const auto xdp = [](std::size_t member, std::uint32_t result) {
    return result == 31 || result == (member == 1 ? 1 : 2) || (member == 2 && result == 3);
  };
  const auto tc = [](std::size_t, std::uint32_t result) {
    return !std::set<std::uint32_t>{0, 2, 4, 7, 8}.contains(result);
  };
  const auto all_run = [](const std::vector<std::uint32_t>& results) {
    return std::pair(results.size(),
                     (results[0] & results[1] & results[2] & 1) | ((results[0] | results[1] | results[2]) & 2));
  };
  return {
      {ChainHook::Xdp, "XDP(member)", {2, 2, 1, 1, 3, 31, 0, 34}, stops_unless(xdp, 2)},
      {ChainHook::Tc, R"(SKB("tc", member))", {-1, 3, 1, 9, 0, 2, 7, 8}, stops_unless(tc, {})},
      {ChainHook::Tcx,
       R"(SKB("tc", member))",
       {-1, -1, -1, 0xffffffff, 0, 2, 3, -2},
       stops_unless([](std::size_t, std::uint32_t result) { return result == UINT32_MAX; }, {})},
      {ChainHook::Cgroup, R"(SKB("cgroup_skb/egress", member))", {1, 1, 1, 3, 3, 2, 0, 1}, all_run},
  };
}

/// Member `i` returns one of the case's results, by the length of the packet.
NamedObject member_for(const HookCase& each, std::size_t i) {
  constexpr std::array kRunConfigs{"", "__uint(XDP_PASS, 0); __uint(XDP_DROP, 1);", "__uint(XDP_TX, 1);"};
  std::string source =
      fmt::format(R"(struct {{ __uint(priority, 50); {} }} _member SEC(".xdp_run_config");)", kRunConfigs.at(i));
  source += fmt::format("{} {{ STEP({}); FRAME(32); {}; __u64 length = {}; switch (length >> {} & 7) {{", each.program,
                        i + 1, i == 1 ? "CROWD()" : "",
                        each.hook == ChainHook::Xdp ? "ctx->data_end - (__u64)ctx->data" : "ctx->len", 3 * i);
  for (std::size_t k = 0; k < each.results.size(); ++k)
    source += fmt::format("case {}: return {};", k, each.results[k]);
  return from_c(source + "} return 0; }", each.hook == ChainHook::Tcx && i == 0 ? "-mcpu=v1" : "-mcpu=v2");
}

TEST_P(EachKernel, ChainsRunAsTheirHooksWould) {
  std::vector<TestInput> packets;
  for (std::size_t length = 512; length < 1024; ++length) packets.push_back({Bytes(length)});
  for (const HookCase& each : hook_cases()) {
    SCOPED_TRACE(each.program);
    std::vector<NamedObject> inputs;
    std::vector<TestRun> alone;
    for (std::size_t i = 0; i < 3; ++i) {
      const Object& object = inputs.emplace_back(member_for(each, i)).object;
      alone.push_back(kernel().test_run(object, index_of(object, "member"), {}, packets));
    }
    const Object fused = fuse(inputs, chain_of(each.hook, 3)).object;
    const TestRun together = kernel().test_run(fused, index_of(fused, "fused"), {}, packets);
    std::uint64_t trace = 0;
    for (std::size_t p = 0; p < packets.size(); ++p) {
      const auto [count, result] =
          each.rule({alone[0].outputs[p].result, alone[1].outputs[p].result, alone[2].outputs[p].result});
      ASSERT_EQ(together.outputs[p].result, result) << "packet " << p;
      for (std::size_t i = 1; i <= count; ++i) trace = trace * 31 + i;
    }
    ASSERT_EQ(together.maps.size(), 1U);
    EXPECT_EQ(read_at<std::uint64_t>(together.maps[0].value, 0), trace);
  }
}

TEST_P(EachKernel, AMembersTailCallsDoNotSkipTheChain) {
  const std::vector inputs{
      from_c("XDP(first); JUMPS(1, first); XDP(first) { trace += 1; CALL(0); return XDP_PASS; }"),
      from_c("XDP(second); JUMPS(1, second); XDP(second) { trace += 256; CALL(0); return XDP_TX; }", "-Djumps=others")};
  const Object fused = fuse(inputs, chain_of(ChainHook::Xdp, 2)).object;
  const TestRun run = kernel().test_run(fused, index_of(fused, "fused"), {}, {{Bytes(64)}});
  EXPECT_EQ(run.outputs.at(0).result, 3U);
  EXPECT_EQ(read_at<std::uint64_t>(run.maps.at(0).value, 0), 34U * 257);
}

TEST_P(EachKernel, LoadsChainsForHooksThatCannotBeRun) {
  const std::vector<std::pair<ChainHook, std::string>> cases{
      {ChainHook::Tracepoint, R"(SEC("tp/sched/sched_switch") int member(void* ctx) { STEP(1); return trace; })"},
      {ChainHook::Tracepoint, R"(SEC("tp_btf/sched_switch") int member(void* ctx) { STEP(1); return 0; })"},
      {ChainHook::Cgroup, R"(SEC("cgroup/recvmsg4") int member(void* ctx) { STEP(1); CROWD(); return 1; })"},
      {ChainHook::Cgroup, R"(SEC("cgroup/connect4") int member(void* ctx) { STEP(1); return trace & 1; })"},
      {ChainHook::Lsm, R"(SEC("lsm/file_open") int member(void* ctx) { STEP(1); return trace == 5 ? -1 : 0; })"},
      {ChainHook::Lsm, R"(SEC("lsm/task_free") void member(void* ctx) { STEP(1); asm volatile("r0 = 0":::"r0"); })"},
  };
  for (const auto& [hook, source] : cases) {
    const std::vector inputs{from_c(source), from_c(source, "-DOTHER")};
    const LoadResult verdict = load_all(fuse(inputs, chain_of(hook, 2)).object).at("fused");
    EXPECT_EQ(verdict.loaded, load_all(inputs[0].object).at("member").loaded) << source << verdict.reason;
  }
}

}  // namespace
}  // namespace bpftrim
