#include <gmock/gmock.h>

#include "elf/toolchain.h"
#include "formats/config/config.h"
#include "support/error.h"

namespace bpftrim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<DeclaredFusion> declared(const std::string& list) {
  write_file(scratch_file("bpftrim.yml"), "version: 1\nfuse:\n" + list);
  return read_config(scratch_file("bpftrim.yml")).fusions;
}

TEST(DeclaredFusions, HaveTheOptionsOfTheCommands) {
  const std::vector<DeclaredFusion> fusions = declared(R"(
  - output: one.o
    tail-calls: stages.o
    slots: [jumps:3=parse]
    replaceable: jumps:4-7
    entries: entry
    assume-depth: true
    count-empty-slots: Yes
    assume-empty-slots: true
    maps: {jumps: jumps.json}
    programs: programs.json
  - {output: two.o, chain: [a.o, b.o:second], hook: tcx, same: [flows], apart: seen,
     name: both, license: GPL, as-attached: TRUE}
  - {output: three.bpf, seccomp: [a.bpf, b.bpf], frequencies: calls.txt, arch: aarch64}
)");
  ASSERT_EQ(fusions.size(), 3U);
  EXPECT_EQ(fusions[0].fusion, (Fusion{.slots = {{"jumps", 3, "parse"}},
                                       .replaceable = {{"jumps", 4, 7}},
                                       .assumes_empty_slots = true,
                                       .counts_empty_slots = true,
                                       .entries = {"entry"},
                                       .assumes_depth = true}));
  EXPECT_THAT(fusions[0].maps, ElementsAre("jumps=" + std::string(scratch_file("jumps.json"))));
  EXPECT_EQ(fusions[0].programs, scratch_file("programs.json"));
  EXPECT_EQ(fusions[1].fusion, (Fusion{.kind = FusionKind::Chain,
                                       .hook = ChainHook::Tcx,
                                       .as_attached = true,
                                       .name = "both",
                                       .same = {"flows"},
                                       .apart = {"seen"},
                                       .license = "GPL"}));
  EXPECT_THAT(fusions[1].inputs, ElementsAre(scratch_file("a.o"), scratch_file("b.o:second")));
  EXPECT_EQ(fusions[2].fusion, std::nullopt);
  EXPECT_EQ(fusions[2].frequencies, scratch_file("calls.txt"));
  EXPECT_EQ(fusions[2].arch, "aarch64");
  EXPECT_THAT(declared(""), testing::IsEmpty());
}

TEST(DeclaredFusions, MistakesNameTheirLine) {
  const std::string start = "  - output: x.o\n    tail-calls: a.o\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"  - output: x.o\n", ":3: a fusion needs its inputs"},
      {"  - seccomp: a.bpf\n", R"(:3: a fusion needs an "output")"},
      {"  - seccomp: a.bpf\n    output: ../x\n", ":4: expected a file name without a folder"},
      {"  - output: x.o\n    seccomp: []\n", R"(:4: "seccomp" names no input)"},
      {"  - output: x.o\n    tail-calls: [a.o, b.o]\n", ":4: tail calls are fused within one object"},
      {"  - output: x.o\n    chain: [a.o, b.o]\n", R"(:3: a chain needs its "hook")"},
      {"  - output: x.o\n    chain: [a.o, b.o]\n    hook: kprobe\n", ":5: expected one of xdp"},
      {start + "    slot: jumps:1=a\n", R"(:5: unknown key "slot"; did you mean "slots"?)"},
      {start + "    slots: jumps=a\n", ":5: expected MAP:INDEX=PROGRAM"},
      {start + "    slots:\n      - jumps: 1=a\n", ":6: expected a value without a blank"},
      {start + "    hook: xdp\n", R"(:5: "hook" does not go with "tail-calls")"},
      {start + "    assume-depth: 33\n", ":5: expected true or false"},
      {start + start, ":5: x.o is also the output of the fusion at"},
  };
  for (const auto& each : cases)
    EXPECT_THAT([&] { declared(each.first); }, testing::ThrowsMessage<InputError>(HasSubstr(each.second)));
}

std::vector<DeclaredSpecialization> specializations(const std::string& list) {
  write_file(scratch_file("bpftrim.yml"),
             "version: 1\nfuse: {output: fused.o, tail-calls: stages.o}\nspecialize:\n" + list);
  return read_config(scratch_file("bpftrim.yml")).specializations;
}

TEST(DeclaredSpecializations, HaveTheOptionsOfTheCommand) {
  const std::vector<DeclaredSpecialization> all = specializations(R"(
  - output: fast.o
    object: a.o
    maps: {routes: routes.json, hops: hops.json}
    frozen: hops
    vouch: [routes, hops]
    set: {rate: 1_000, mac: {hex: "0a 0b"}}
    packets: traffic.pcap
    program: "xdp*"
    no-sampling: routes
)");
  ASSERT_EQ(all.size(), 1U);
  const DeclaredSpecialization& one = all.front();
  EXPECT_EQ(one.output, "fast.o");
  EXPECT_EQ(one.object, scratch_file("a.o"));
  EXPECT_THAT(one.maps, ElementsAre("routes=" + std::string(scratch_file("routes.json")),
                                    "hops=" + std::string(scratch_file("hops.json"))));
  EXPECT_THAT(one.frozen, ElementsAre("hops"));
  EXPECT_THAT(one.vouched, ElementsAre("routes", "hops"));
  EXPECT_EQ(one.constants, (std::map<std::string, GlobalValue>{{"mac", Bytes{10, 11}}, {"rate", std::uint64_t{1000}}}));
  EXPECT_EQ(one.constants, parse_globals({"rate=0x3e8", "mac={hex: 0a0b}"}, "--set"));
  EXPECT_EQ(one.packets, scratch_file("traffic.pcap"));
  EXPECT_EQ(one.program, "xdp*");
  EXPECT_THAT(one.unsampled, ElementsAre("routes"));
}

TEST(DeclaredSpecializations, MistakesNameTheirLine) {
  const auto entry = [](const std::string& output) {
    return "  - object: a.o\n    output: " + output + "\n    maps: {m: m.json}\n";
  };
  const std::vector<std::pair<std::string, std::string>> cases{
      {"  - output: x.o\n", R"(:4: a specialization needs its input under "object")"},
      {"  - object: a.o\n", R"(:4: a specialization needs an "output")"},
      {"  - {object: a.o, output: x.o}\n", R"(:4: a specialization needs dumps under "maps")"},
      {"  - {object: a.o, output: x.o, maps: m=m.json}\n", R"(:4: expected keys with values under "maps")"},
      {entry("out/x.o"), ":5: expected a file name without a folder"},
      {entry("a.o"), ":5: the output has the name of the input"},
      {entry("stages.o"), ":5: the output has the name of the input"},
      {entry("fused.o"), ":5: fused.o is also the output of the fusion at"},
      {entry("x.o") + entry("x.o"), ":8: x.o is also the output of the specialization at"},
      {entry("x.o") + "    vouched: m\n", R"(:7: unknown key "vouched"; did you mean "vouch"?)"},
      {entry("x.o") + "    frozen: m, n\n", ":7: several maps need brackets"},
      {entry("x.o") + "    set: {rate: fast}\n", ":7: rate: expected a whole number"},
  };
  for (const auto& each : cases)
    EXPECT_THAT([&] { specializations(each.first); }, testing::ThrowsMessage<InputError>(HasSubstr(each.second)));
}

}  // namespace
}  // namespace bpftrim
