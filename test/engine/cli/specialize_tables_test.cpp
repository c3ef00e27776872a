// `specialize` on a map of maps and a large array.

#include <nlohmann/json.hpp>

#include "cli/in_folder.h"
#include "workload/frames.h"
#include "workload/sample_files.h"

namespace bpftrim {
namespace {

using testing::HasSubstr;

class SpecializeFlows : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    if (IsSkipped()) return;
    write_file("in.o",
               compile("../../cli/fixtures/per_cpu_flows.bpf.c", kClang, "-idirafter /usr/include/" BPFTRIM_MULTIARCH));
    std::vector<MapEntry> entries{entry("flows", 0U, 41U), entry("flows", 1U, 42U)};
    for (std::uint32_t key = 0; key < 250; ++key) entries.push_back(entry(key < 100 ? "inner" : "ring", key, 10 + key));
    for (const std::string map : {"flows", "inner", "ring"}) write_file(map + ".json", dump_of(map, entries));
    std::vector<Bytes> packets(4800, Bytes(64));
    for (std::size_t i = 0; i < packets.size(); ++i) packets[i][16] = i % 4 == 0 ? 100 + i / 4 % 100 : i % 5;
    write_file("traffic.pcap", pcap_of(packets));
  }
};

TEST_F(SpecializeFlows, TheReportHasEachLookupsShareAndTheRecordGivesTheSameBytes) {
  if (const auto problem = host_kernel_problem()) GTEST_SKIP() << *problem;
  write_file("declared.yml", std::string(R"(version: 1
specialize:
  - object: in.o
    output: fast.o
    maps: { "flows[0]": inner.json, "flows[hex 01 00 00 00]": inner.json, ring: ring.json }
    vouch: [flows]
    lru-slack: [flows=8]
    packets: traffic.pcap
)"));
  const nlohmann::json report =
      nlohmann::json::parse(
          engine("specialize -o out --config declared.yml --rewrites steps --kernel host --time 0 --json").out)
          .at("specializations")
          .at(0);
  std::map<std::string, nlohmann::json> lookups;
  for (const nlohmann::json& lookup : report.at("lookups")) lookups[lookup["map"]] = lookup;
  EXPECT_EQ(lookups.at("flows[]")["passes"], nlohmann::json({"hot-keys"}));
  EXPECT_EQ(lookups.at("flows[]")["keys"], 10) << "five in each inner map";
  EXPECT_EQ(lookups.at("ring")["passes"], nlohmann::json({"hot-keys"}));
  EXPECT_EQ(lookups.at("flows")["reason"], "its map has no dump");
  EXPECT_EQ(lookups.at("flows")["runs"], 1);
  EXPECT_EQ(lookups.at("ring")["runs"], 0.25);
  EXPECT_GT(lookups.at("flows[]")["time_share"], 0.5);
  EXPECT_LT(lookups.at("flows")["time_share"], 0.1);
  EXPECT_THAT(report["assumptions"].dump(), HasSubstr("insertions: flows[] (8)"));

  engine("apply in.o --rewrites steps -o again.o");
  EXPECT_EQ(read_file("again.o"), read_file("out/fast.o"));
  engine("verify in.o out --rewrites steps --declared-in declared.yml");
  write_file("ring.json", dump_of("ring", {entry("ring", 100U, 7U), entry("ring", 104U, 114U)}));
  EXPECT_THAT(engine("verify in.o out --rewrites steps --declared-in declared.yml", 1).out, HasSubstr("other dumps"));
}

TEST_F(SpecializeFlows, BadInputIsNamed) {
  for (const auto& [flags, message] : std::vector<std::pair<std::string, std::string>>{
           {"--map flows[one]=inner.json", "its key must be a number that fits 4 bytes"},
           {"--map flows[4294967296]=inner.json", "its key must be a number that fits 4 bytes"},
           {"--map flows[2]=inner.json", "flows[2]: lies beyond the 2 elements"},
           {"--map ring[0]=inner.json", "ring is no map of maps"},
           {"--map flows[0]=inner.json --map flows[hex00000000]=inner.json", "is given twice"},
           {"--map flows[0]=inner.json --map flows=flows.json",
            "flows[hex 01 00 00 00]: is in the dump of the outer map"},
           {"--map flows[0]=inner.json --frozen flows", "there is no dump of map flows"},
           {"--map flows[0]=inner.json --map flows[1]=inner.json --map flows=flows.json --frozen flows",
            "flows[] cannot be frozen: it is updated"},
           {"--map flows[0]=inner.json --lru-slack flows", "expected NAME=INSERTIONS"},
           {"--map ring=ring.json --lru-slack ring=8", "that is no LRU map"},
           {"--map ring=ring.json --lru-slack flows=8", "there is no dump of map flows[]"}}) {
    EXPECT_THAT(engine("specialize in.o -o out.o --kernel none --time 0 " + flags, 2).err, HasSubstr(message));
  }
  EXPECT_FALSE(std::filesystem::exists("out.o"));
}

}  // namespace
}  // namespace bpftrim
