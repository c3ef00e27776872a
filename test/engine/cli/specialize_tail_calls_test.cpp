// `specialize` on programs that tail-call each other.

#include <nlohmann/json.hpp>

#include "cli/in_folder.h"
#include "workload/frames.h"
#include "workload/runs.h"
#include "workload/sample_files.h"

namespace bpftrim {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class SpecializeStages : public InFolder {
 protected:
  enum Order : std::uint8_t { kNone, kOpen, kLearn, kExtend };

  void SetUp() override {
    InFolder::SetUp();
    if (IsSkipped()) return;
    build("");
    for (const char* map : {"rules", "flows"}) {
      for (std::uint32_t key = 0; key < 100; ++key) entries_.push_back(entry(map, key, 10 + key));
      write_file(std::string(map) + ".json", dump_of(map, entries_));
    }
    std::vector<Bytes> packets;
    packets.reserve(200);
    for (int i = 0; i < 200; ++i) packets.push_back(packet(i % 20 == 0 ? i : 1 + i % 3));
    write_file("traffic.pcap", pcap_of(packets));
    write_file("open.pcap", pcap_of({packet(50, kOpen), packet(50), packet(50)}));
  }

  static void build(const std::string& flags) {
    write_file("in.o", compile("../../cli/fixtures/stages.bpf.c", kClang, flags));
  }

  static Bytes packet(int key, Order order = kNone) {
    Bytes bytes(64);
    bytes[16] = key;
    bytes[20] = order;
    return bytes;
  }

  /// Into out.o and steps, with the rules frozen.
  static Finished specialize(const std::string& flags, int code = 0) {
    const std::string kernel = flags.find("--kernel") == std::string::npos ? " --kernel none" : "";
    const std::string time = flags.find("--time") == std::string::npos ? " --time 0" : "";
    return engine(
        "specialize in.o -o out.o --rewrites steps --map rules=rules.json --frozen rules " + flags + kernel + time,
        code);
  }

  static nlohmann::json report_on(const std::string& flags) {
    return nlohmann::json::parse(specialize(flags + " --json").out).at("specializations").at(0);
  }

  /// The passes of the lookup in `map` that lies in `function`.
  static std::string passes_in(const nlohmann::json& report, const std::string& function, const std::string& map) {
    for (const nlohmann::json& lookup : report.at("lookups")) {
      if (lookup.at("function") == function && lookup.at("map") == map) return lookup.at("passes").dump();
    }
    return "no lookup";
  }

  /// What `admit` returns for one packet of each kind, with these slots filled.
  [[nodiscard]] std::vector<std::uint32_t> results_of(const std::string& file, std::vector<FilledSlot> slots) const {
    Workload workload{.entries = entries_, .slots = std::move(slots)};
    for (const Bytes& each : {packet(1), packet(1, kOpen), packet(200), packet(200, kLearn), packet(2, kExtend)})
      workload.packets.push_back({each});
    const Object object = Object::parse(read_file(file), file);
    const Contestant version{object, index_of(object, "admit")};
    std::vector<std::uint32_t> results;
    for (const TestOutput& output :
         open_kernel("host")->run_trial(object, version.program, trial_for(version, workload)).outputs)
      results.push_back(output.result);
    return results;
  }

 private:
  std::vector<MapEntry> entries_;
};

class SpecializeStagesOnHost : public SpecializeStages {
 protected:
  void SetUp() override {
    if (const auto problem = host_kernel_problem()) GTEST_SKIP() << *problem;
    SpecializeStages::SetUp();
  }
};

TEST_F(SpecializeStages, OnlyAFrozenArrayIsFusedAndThenTheEntrysConstantIsTheKey) {
  const nlohmann::json apart = report_on("--slot jumps:1=track");
  EXPECT_EQ(apart["fusion"], nullptr);
  EXPECT_THAT(apart["assumptions"].dump(), Not(HasSubstr("slots")));
  EXPECT_THAT(passes_in(apart, "police", "rules"), HasSubstr("hashed"));

  const nlohmann::json fused = report_on("--slot jumps:1=track --frozen jumps");
  EXPECT_EQ(fused["fusion"]["runs"][0]["members"], nlohmann::json({"admit", "police", "track"}));
  EXPECT_EQ(fused["fusion"]["fixed_slots"][1]["program"], "track");
  EXPECT_THAT(fused["assumptions"].dump(), AllOf(HasSubstr("never change: rules"), HasSubstr("The fixed slots hold")));
  EXPECT_THAT(passes_in(fused, "admit", "rules"), HasSubstr("known-key"));
  EXPECT_THAT(specialize("--slot jumps:1=track --frozen jumps").out,
              AllOf(HasSubstr("admit now holds admit, police, track"), HasSubstr("jumps:1  track"),
                    testing::ContainsRegex("jumps +[0-9] read +only read it +fixed slots")));
}

TEST_F(SpecializeStages, AnArrayThatIsNotFrozenStaysReplaceable) {
  build("-DPLUGINS");
  const std::string flags = "--slot jumps:1=track --slot plugins:0=plugin --frozen jumps";
  EXPECT_THAT(specialize(flags).err, HasSubstr("in.o: no tail call can be fused: admit calls jumps:0, but"));
  EXPECT_THAT(read_text_file("steps"), Not(HasSubstr("fuse")));
  const nlohmann::json report = report_on(flags + " --assume-depth");
  EXPECT_EQ(report["fusion"]["kept_calls"][0]["slot"], "plugins:0");
  EXPECT_THAT(report["assumptions"].dump(), HasSubstr("--assume-depth"));
  EXPECT_EQ(report_on(flags + " --frozen plugins")["fusion"]["kept_calls"].size(), 0);
}

TEST_F(SpecializeStages, SlotsComeFromADump) {
  write_file("jumps.json", dump_of("jumps", {entry("jumps", 1U, 42U)}));
  write_file("programs.json", R"([{"id": 42, "name": "track"}])");
  EXPECT_EQ(report_on("--map jumps=jumps.json --programs programs.json --frozen jumps")["fusion"]["runs"][0]["members"]
                .size(),
            3);
  EXPECT_EQ(report_on("--map jumps=jumps.json --programs programs.json")["fusion"], nullptr);
  EXPECT_THAT(specialize("--map jumps=jumps.json --frozen jumps", 2).err, HasSubstr("add --programs"));
}

TEST_F(SpecializeStages, BadInputIsNamedAndNothingIsWritten) {
  for (const auto& [flags, message] : std::vector<std::pair<std::string, std::string>>{
           {"--assume-depth", "--assume-depth is for fusing, which needs a program array that --frozen names"},
           {"--slot jumps:9=track", "jumps has only 4 slots"},
           {"--slot rules:0=track", "rules is no program array"},
           {"--frozen jumps --entry nobody", "--entry: no program is named nobody"},
           {"--warm-up open.pcap", "--warm-up prepares for --packets"},
           {"--packets traffic.pcap --warm-up nobody=open.pcap", "--warm-up: no program is named nobody"},
           {"--programs rules.json", "--programs is for a --map of a program array"},
           {"--frozen jumps --slot jumps:1=track --exclude track", "track is excluded"}}) {
    EXPECT_THAT(specialize(flags, 2).err, HasSubstr(message));
  }
  EXPECT_FALSE(std::filesystem::exists("out.o"));
}

TEST_F(SpecializeStages, ApplyAndVerifyFuseAgain) {
  specialize("--slot jumps:1=track --frozen jumps --time 1");
  engine("apply in.o --rewrites steps -o again.o");
  EXPECT_EQ(read_file("again.o"), read_file("out.o"));
  EXPECT_THAT(engine("verify in.o out.o --rewrites steps").out,
              AllOf(HasSubstr("jumps:1 is fixed as track"), HasSubstr("The fixed slots hold")));

  std::string steps = read_text_file("steps");
  write_file("steps", steps.replace(steps.find("=track"), 6, "=plugin"));
  EXPECT_THAT(engine("verify in.o out.o --rewrites steps", 1).err, HasSubstr("no longer gives the recorded result"));
}

TEST_F(SpecializeStages, ADeclarationBoundsWhatARecordMayFuse) {
  const auto declare = [](const std::string& keys) {
    write_file("project.yml",
               "version: 1\nkernels: none\nspecialize:\n"
               "  - {output: out.o, object: in.o, maps: {rules: rules.json}, " +
                   keys + "}\n");
  };
  const std::string verify = "verify in.o fast/out.o --rewrites steps --declared-in project.yml";
  const std::string fusing = "frozen: [rules, jumps], slots: ['jumps:1=track'], entries: admit";
  declare(fusing + ", packets: traffic.pcap, warm-up: [admit=open.pcap]");
  EXPECT_THAT(engine("specialize -o fast --config project.yml --rewrites steps --time 0").out, HasSubstr("now holds"));
  std::filesystem::remove("open.pcap");
  engine(verify);
  for (const std::string& keys : {std::string("frozen: rules, slots: ['jumps:1=track'], entries: admit"),
                                  fusing + ", replaceable: ['jumps:1']"}) {
    declare(keys);
    const Finished refused = engine(verify, 1);
    EXPECT_THAT(refused.out + refused.err, HasSubstr("other options than"));
  }
}

TEST_F(SpecializeStagesOnHost, TheResultAnswersAsTheChainDoesAndFollowsAReplaceableSlot) {
  build("-DPLUGINS");
  specialize("--slot jumps:1=track --frozen jumps --assume-depth --kernel host --goal latency --time 1");
  for (const std::string file : {"in.o", "out.o"}) {
    EXPECT_THAT(results_of(file, {{"jumps", 1, "track"}}), ElementsAre(2, 13011, 13004, 13077, 13012)) << file;
    EXPECT_EQ(results_of(file, {{"jumps", 1, "track"}, {"plugins", 0, "plugin"}}).back(), 18) << file;
  }
}

TEST_F(SpecializeStagesOnHost, AMemberThatNoKernelLoadsDoesNotCostTheEntryItsLoad) {
  build("-DUNSAFE");
  const nlohmann::json report = report_on("--slot jumps:1=track --frozen jumps --assume-depth --kernel host");
  EXPECT_EQ(report["fusion"]["runs"][0]["members"], nlohmann::json({"admit", "police"}));
  EXPECT_THAT(report["fusion"].dump(), HasSubstr("no kernel loads track, and admit would be refused with it"));
}

TEST_F(SpecializeStagesOnHost, HotKeysAreFoundBehindTailCallsAfterTheWarmUp) {
  const std::string flags = "--map flows=flows.json --packets traffic.pcap --slot jumps:1=track --kernel host";
  EXPECT_THAT(passes_in(report_on(flags), "track", "flows"), Not(HasSubstr("hot-keys")));
  for (const auto& [more, function] : {std::pair("", "track"), {" --frozen jumps", "admit"}}) {
    const nlohmann::json report = report_on(flags + " --warm-up admit=open.pcap --entry admit" + more);
    EXPECT_THAT(passes_in(report, function, "flows"), HasSubstr("hot-keys"));
    EXPECT_THAT(read_text_file("steps"), AllOf(HasSubstr("seen 01000000"), Not(HasSubstr("seen 32000000"))));
    ASSERT_EQ(report["gain"]["programs"].size(), 1);
    EXPECT_EQ(report["gain"]["programs"][0]["same_results"], true);
  }
}

}  // namespace
}  // namespace bpftrim
