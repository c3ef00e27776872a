// `specialize`, and what `apply`, `verify` and `bench` make of its results.

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "elf/toolchain.h"
#include "support/command.h"
#include "workload/frames.h"
#include "workload/sample_files.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::AllOf;
using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;
using Words = std::vector<std::string>;

constexpr std::string_view kDeclaration = R"(version: 1
kernels: none
specialize:
  - output: fast.o
    object: in.o
    maps: {ports: ports.json, counts: counts.json}
    set: {bias: 5}
)";

Words operator+(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

json named(const json& list, const std::string& field, const std::string& name) {
  const auto found = std::ranges::find_if(list, [&](const json& each) { return each.at(field) == name; });
  return found == list.end() ? json() : *found;
}

class SpecializeCommand : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(kClang);
    fs::create_directories(folder_);
    fs::current_path(folder_);
    build("");
    for (const char* map : {"rules", "flows"}) dump(map, 100);
    for (const char* map : {"ports", "counts", "mapped"}) dump(map, 4);
    std::vector<Bytes> packets(200, Bytes(64));
    for (std::size_t i = 0; i < packets.size(); ++i) packets[i][16] = i % 20 == 0 ? i : 1 + i % 3;
    write_file("traffic.pcap", pcap_of(packets));
  }
  void TearDown() override {
    fs::current_path(home_);
    fs::remove_all(folder_);
  }

  static void build(const std::string& flags) {
    write_file("in.o", compile("../../cli/fixtures/tables.bpf.c", kClang, flags));
  }

  static void dump(const std::string& map, std::uint32_t count, std::uint32_t first = 10) {
    std::vector<MapEntry> entries;
    entries.reserve(count);
    for (std::uint32_t key = 0; key < count; ++key) entries.push_back(entry(map, key, first + key));
    write_file(map + ".json", dump_of(map, entries));
  }

  static Finished expect(int code, const Words& words) {
    Finished finished = EngineProcess(words).wait();
    EXPECT_EQ(finished.code, code) << finished.out << finished.err;
    return finished;
  }

  /// Into out.o and steps.
  static Finished specialize(const Words& flags, const std::string& kernel = "none", int code = 0) {
    const Words time = std::ranges::count(flags, "--time") > 0 ? Words{} : Words{"--time", "0"};
    return expect(code,
                  Words{"specialize", "in.o", "-o", "out.o", "--rewrites", "steps", "--kernel", kernel} + time + flags);
  }

  static json report_of(const Finished& finished) { return json::parse(finished.out).at("specializations").at(0); }
  static Finished apply(int code = 0) {
    return expect(code, {"apply", "in.o", "--rewrites", "steps", "-o", "again.o"});
  }
  static Finished verify(int code) { return expect(code, {"verify", "in.o", "out.o", "--rewrites", "steps"}); }

  static void edit(const fs::path& path, const std::string& old_text, const std::string& new_text) {
    std::string text = read_text_file(path);
    ASSERT_THAT(text, HasSubstr(old_text));
    write_file(path, text.replace(text.find(old_text), old_text.size(), new_text));
  }

 private:
  fs::path home_ = fs::current_path();
  fs::path folder_ = scratch_file("specialize");
};

class SpecializeOnHost : public SpecializeCommand {
 protected:
  void SetUp() override {
    if (const auto problem = host_kernel_problem()) GTEST_SKIP() << *problem;
    SpecializeCommand::SetUp();
  }
};

TEST_F(SpecializeCommand, SitesSayWhoWritesEachMap) {
  EXPECT_THAT(
      expect(0, {"specialize", "in.o", "--sites"}).out,
      AllOf(ContainsRegex("rules +1 lookup +only read it +can be used"),
            ContainsRegex("counts .* write it at tables.bpf.c:[0-9]+"), ContainsRegex("mapped .* is of no use")));
  const json maps = json::parse(expect(0, {"specialize", "in.o", "--sites", "--json"}).out).at("maps");
  EXPECT_EQ(named(maps, "name", "counts")["read_only"], false);
  EXPECT_EQ(named(maps, "name", "ports")["accesses"][0]["function"], "classify");
}

TEST_F(SpecializeCommand, ReportsEachMapAndWhatTheControlPlaneMustDo) {
  const Words maps{"--map", "ports=ports.json", "--map", "mapped=mapped.json"};
  const json report = report_of(specialize(maps + Words{"--json"}));
  EXPECT_EQ(report["guarded_maps"], json({"ports"}));
  EXPECT_EQ(named(report["maps"], "name", "mapped")["cover"], "unused");
  EXPECT_EQ(named(report["maps"], "name", "rules")["cover"], nullptr);
  EXPECT_FALSE(named(report["lookups"], "map", "ports")["passes"].empty());
  EXPECT_THAT(specialize(maps + Words{"--vouch", "mapped"}).out,
              AllOf(HasSubstr("before each write to mapped, ports"), HasSubstr("vouches"), HasSubstr("not measured")));
  EXPECT_THAT(specialize(maps + Words{"--frozen", "ports"}).out,
              AllOf(HasSubstr("nothing to arm"), HasSubstr("never change: ports")));
}

TEST_F(SpecializeCommand, LeavesAloneWhatIsExcludedOrResizable) {
  const Words ports{"--map", "ports=ports.json"};
  specialize(ports + Words{"--exclude", "class*"});
  EXPECT_EQ(read_file("out.o"), read_file("in.o"));
  EXPECT_THAT(specialize(ports + Words{"--resizable-map", "ports", "--frozen", "ports"}).err,
              HasSubstr("the dump of ports is left out"));
  EXPECT_EQ(read_file("out.o"), read_file("in.o"));
}

TEST_F(SpecializeCommand, BadInputNamesItsCauseBeforeAKernelStartsAndWritesNothing) {
  write_file("short-key.json", dump_of("m", {{"m", Bytes(2), Bytes(4, 1)}}));
  write_file("long-value.json", dump_of("m", {{"m", Bytes(4), Bytes(8, 1)}}));
  write_file("nothing.json", "[]");
  write_file("edited.json", R"([{"key": ["0x00", "0x00", "0x00", "0x00"], "value": ["0x07", "0x00", "0x00", "0x00"],
                                 "formatted": {"key": 0, "value": 8}}])");
  const Words ports{"--map", "ports=ports.json"};
  const std::vector<std::pair<Words, std::string>> cases{
      {{"--map", "rules=short-key.json"}, "short-key.json.* map rules: its key has 2 bytes, and the map's have 4"},
      {{"--map", "rules=long-value.json"}, "long-value.json.* map rules: its value has 8 bytes, and the map's have 4"},
      {{"--map", "absent=ports.json"}, "no map.* absent.*rules"},
      {{"--map", "ports=rules.json"}, "rules.json.* ports"},
      {{"--map", "ports=nothing.json", "--frozen", "ports"}, "ports has 0 elements, and the object declares 4"},
      {{"--map", "ports=edited.json"}, "edited.json.* map ports: .*prints another value than the object finds"},
      {{"--map", "ports=absent.json"}, "absent.json"},
      {{"--map", "counts=counts.json", "--frozen", "counts"}, "counts cannot be frozen.*tables.bpf.c:[0-9]+"},
      {{"--map", "flows=flows.json", "--frozen", "flows"}, "flows cannot be frozen: it is updated"},
      {ports + Words{"--frozen", "rules"}, "--frozen rules: there is no dump"},
      {ports + Words{"--vouch", "absent"}, "--vouch absent"},
      {ports + Words{"--no-sampling", "absent"}, "--no-sampling absent"},
      {ports + Words{"--exclude", "absent"}, "--exclude absent"},
      {ports + Words{"--packets", "ports.json"}, "ports.json"},
      {ports + Words{"--packets", "traffic.pcap", "--program", "absent"}, "--program absent"},
      {ports + Words{"--program", "classify"}, "--program .*--packets"},
      {ports + Words{"--report", "ports.json"}, "cannot be both a map dump and the report"},
      {ports + Words{"--reuse", "traffic.pcap", "--report", "traffic.pcap"},
       "cannot be both the rewrite file and the report"},
      {ports + Words{"--kernel", "traffic.pcap", "--report", "traffic.pcap"},
       "cannot be both a kernel image and the report"},
      {{"--set", "absent=1"}, "no variable absent.*bias"},
      {{"--set", "bias"}, "--set: expected VARIABLE=VALUE"},
      {{"--set", "bias=many"}, "--set: bias: expected a whole number"},
      {{"--set", "bias=0x100000000"}, "bias"},
      {{}, "nothing to specialize to"},
  };
  for (const auto& [flags, cause] : cases) {
    const Finished finished = specialize(flags, "./no-such-kernel", 2);
    EXPECT_THAT(finished.err, ContainsRegex("^bpftrim: [^\n]*" + cause + "[^\n]*\n$"));
    EXPECT_EQ(finished.out, "");
    EXPECT_FALSE(fs::exists("out.o") || fs::exists("steps")) << cause;
  }
  specialize(ports);
  EXPECT_THAT(expect(2, Words{"specialize", "out.o", "-o", "twice.o"} + ports).err, HasSubstr("already specialized"));
}

TEST_F(SpecializeCommand, ApplyGivesTheSameBytesAndVerifyProvesThem) {
  specialize({"--map", "ports=ports.json", "--set", "bias=5", "--time", "1"});
  fs::remove("ports.json");
  EXPECT_EQ(apply().err, "");
  EXPECT_EQ(read_file("again.o"), read_file("out.o"));
  EXPECT_THAT(verify(0).out, AllOf(HasSubstr("ports holds 4 entries"), HasSubstr("bias has the bytes 05000000"),
                                   HasSubstr("The guard is armed only while")));
  EXPECT_THAT(expect(3, {"verify", "in.o", "out.o"}).out,
              AllOf(testing::StartsWith("undecided"), HasSubstr("--rewrites")));

  expect(0, {"optimize", "in.o", "-o", "plain.o", "--rewrites", "steps", "--kernel", "none", "--time", "0"});
  verify(0);
  edit("steps", "entry 01000000 = 0b000000", "entry 01000000 = 0c000000");
  EXPECT_THAT(verify(1).out, HasSubstr("no longer gives the recorded result"));
  edit("steps", "= 0c000000", "= 0c");
  EXPECT_THAT(verify(2).err, HasSubstr("steps: the specialization out.o: "));
}

TEST_F(SpecializeCommand, AChangedInputStaysAsCompiled) {
  specialize({"--map", "ports=ports.json", "--set", "bias=5"});
  build("-DOFFSET=20");
  EXPECT_THAT(apply().err, HasSubstr("left as compiled, with its constants not set, since in.o changed"));
  EXPECT_EQ(read_file("again.o"), read_file("in.o"));
  EXPECT_THAT(verify(1).out, HasSubstr("in.o changed after the specialization was recorded"));
}

TEST_F(SpecializeCommand, TheCompilersConstantsFollowTheSourceAndNotADump) {
  build("-DWEIGHT=1");
  write_file("rodata.json", R"([{"value": {".rodata": [{"bias": 5}, {"weights": [1, 2, 3, 4, 5]}]}}])");
  specialize({"--map", ".rodata=rodata.json"});
  EXPECT_THAT(read_text_file("steps"), AllOf(HasSubstr("set bias"), Not(HasSubstr("set weights"))));
  build("-DWEIGHT=9");
  EXPECT_THAT(specialize({"--map", ".rodata=rodata.json"}, "none", 2).err,
              HasSubstr("another build: the constant weights differs"));
}

TEST_F(SpecializeCommand, DeclaredOnesAreMadeCheckedAndDropped) {
  write_file("bpftrim.yml", kDeclaration);
  const Words make{"specialize", "-o", "out", "--rewrites", "steps", "--time", "0"};
  EXPECT_THAT(expect(0, make).out, HasSubstr("== out/fast.o"));
  const Words check{"verify", "in.o", "out", "--rewrites", "steps", "--declared-in", "bpftrim.yml"};
  expect(0, check);

  const Words changes{"set: {bias: 6}", "set: {bias: 5}\n    frozen: ports", "set: {bias: 5}\nexclude: classify"};
  for (const std::string& change : changes) {
    edit("bpftrim.yml", "set: {bias: 5}", change);
    EXPECT_THAT(expect(1, check).out, HasSubstr("other options than bpftrim.yml:4 declares")) << change;
    write_file("bpftrim.yml", kDeclaration);
  }
  dump("ports", 4, 20);
  expect(1, check);

  edit("bpftrim.yml", "set: {bias: 5}", "frozen: counts");
  EXPECT_THAT(expect(2, make).err, HasSubstr("bpftrim.yml:4: --frozen counts"));
  EXPECT_THAT(expect(2, make + Words{"--frozen", "ports"}).err, HasSubstr("name the object"));
  write_file("bpftrim.yml", "version: 1\n");
  EXPECT_THAT(expect(1, check).out, HasSubstr("the specialization fast.o is not declared"));
  EXPECT_THAT(expect(0, make).err, HasSubstr("no longer declared"));
  EXPECT_EQ(read_text_file("steps"), "bpftrim-rewrites 2\n\nend\n");
}

TEST_F(SpecializeCommand, WarnsOfAConfigurationThatSetsAConstantOtherwise) {
  write_file("bpftrim.yml", "version: 1\nglobals: {bias: 5}\nconfigurations:\n  other: {globals: {bias: 6}}\n");
  EXPECT_THAT(specialize({"--set", "bias=5"}).err,
              AllOf(HasSubstr("configuration other gives bias another value"), Not(HasSubstr("default"))));
}

TEST_F(SpecializeCommand, BenchSaysWhetherItArms) {
  specialize({"--map", "ports=ports.json"});
  const auto notes = [] {
    const Words words{"bench", "in.o", "out.o", "--map", "ports=ports.json", "--kernel", "none", "--json"};
    return json::parse(expect(0, words).out)["workload"]["notes"].dump();
  };
  EXPECT_THAT(notes(), HasSubstr("out.o is specialized for these maps, and runs armed"));
  dump("ports", 4, 20);
  EXPECT_THAT(notes(), HasSubstr("other contents of ports than --map gives, so its fallback is timed"));
}

TEST_F(SpecializeOnHost, TrafficIsSampledAndRunThroughBothVersions) {
  const Words flags{"--map", "flows=flows.json", "--set", "bias=5", "--packets", "traffic.pcap", "--json"};
  const json report = report_of(specialize(flags, "host"));
  EXPECT_THAT(read_text_file("steps"), HasSubstr("seen 01000000 = 63\n"));
  EXPECT_THAT(named(report["lookups"], "map", "flows")["passes"].dump(), HasSubstr("hot-keys"));
  EXPECT_EQ(named(report["maps"], "name", "flows")["cover"], "entry-guards");
  EXPECT_EQ(report["gain"]["packets"], 200);
  EXPECT_EQ(report["gain"]["programs"][0]["same_results"], true);
  EXPECT_EQ(report["gain"]["programs"][0]["measured"], true);
  apply();
  EXPECT_EQ(read_file("again.o"), read_file("out.o"));

  EXPECT_THAT(specialize(flags).err, HasSubstr("no fast path"));
  EXPECT_THAT(read_text_file("steps"), Not(HasSubstr("seen")));
  specialize(flags + Words{"--no-sampling", "flows"}, "host");
  EXPECT_THAT(read_text_file("steps"), Not(HasSubstr("seen")));
}

TEST_F(SpecializeOnHost, RandomVerdictsAreNoDifference) {
  build("-DLOSSY");
  const Words flags{"--map", "ports=ports.json", "--packets", "traffic.pcap", "--program", "lose", "--json"};
  EXPECT_EQ(report_of(specialize(flags, "host"))["gain"]["programs"][0]["same_results"], true);
}

TEST_F(SpecializeOnHost, AProgramThatNoKernelLoadsStaysAsCompiled) {
  build("-DUNSAFE");
  EXPECT_THAT(specialize({"--map", "ports=ports.json"}, "host").err, HasSubstr("unsafe is not specialized"));
  const Object before = Object::parse(read_file("in.o"), "in.o");
  const Object after = Object::parse(read_file("out.o"), "out.o");
  EXPECT_EQ(function_named(after, "unsafe").fingerprint, function_named(before, "unsafe").fingerprint);
  EXPECT_NE(function_named(after, "classify").fingerprint, function_named(before, "classify").fingerprint);
}

}  // namespace
}  // namespace bpftrim
