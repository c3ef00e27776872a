#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <algorithm>

#include "elf/toolchain.h"
#include "kernel/host.h"
#include "workload/examples.h"
#include "workload/frames.h"
#include "workload/sample_files.h"
#include "workload/workload.h"

namespace bpftrim {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

/// What bpftool prints for `kRecord` without -j.
constexpr std::string_view kPrintedRecord = R"([{"key": 1, "value": {"small": 200, "name": "a\"0x1", "flag": true,
    "negative": -2, "colour": "GREEN", "low": 0x5, "middle": 0x101, "high": 0x1f, "": {"word": 67305985,
    "bytes": [1,2,3,4]}, "": {"big": 18446744073709551615}, "pointer": (nil), "huge": 0x10000000000000000000000000000002}}])";
const Bytes kRecord{200, 'a', '"', '0', 'x', '1', 0,   1,   254, 255, 255, 255, 5, 0, 0, 0, 0x0d, 0xf8, 1, 0,   1, 2,
                    3,   4,   255, 255, 255, 255, 255, 255, 255, 255, 0,   0,   0, 0, 0, 0, 0,    0,    0, 0,   0, 0,
                    0,   0,   0,   0,   2,   0,   0,   0,   0,   0,   0,   0,   0, 0, 0, 0, 0,    0,    0, 0x10};

const Object& object() {
  static const Object built =
      compiled("../../workload/fixtures/dumped.c", kClang, "-idirafter /usr/include/" BPFTRIM_MULTIARCH);
  return built;
}

std::vector<MapEntry> read(const std::string& map, std::string_view dump) {
  return read_map_entries({map + '=' + saved("dump.json", std::string(dump))}, object());
}

void expect_refused(const std::string& map, std::string_view dump, const std::string& cause) {
  EXPECT_THAT(refusal_of([&] { read(map, dump); }), AllOf(HasSubstr("dump.json: "), HasSubstr(cause)));
}

std::string record_with(const std::string& part, const std::string& replacement) {
  std::string text(kPrintedRecord);
  return text.replace(text.find(part), part.size(), replacement);
}

class MapDump : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_TOOL(kClang); }
};

TEST_F(MapDump, ReadsTheFirewallsWorkload) {
  const Scenario scenario = scenario_for("firewall");
  const std::vector<MapEntry>& entries = scenario.configurations.back();
  std::vector<std::string> maps;
  for (const std::string map : {"rules", "blocklist", "settings"})
    maps.push_back(map + '=' + saved(map, dump_of(map, entries)));
  const Workload workload =
      read_workload(saved("in.pcap", pcap_of(scenario.packets)), maps, compiled_example("firewall"));
  EXPECT_EQ(workload.entries, entries);
  EXPECT_TRUE(std::ranges::equal(workload.packets, scenario.packets, {}, &TestInput::packet));
  EXPECT_THAT(workload.notes, ElementsAre());
}

TEST_F(MapDump, SaysWhenThePacketIsBuiltIn) {
  const Workload workload = read_workload({}, {}, object());
  ASSERT_EQ(workload.packets.size(), 1U);
  EXPECT_EQ(workload.packets.front().packet, plain_udp_packet());
  EXPECT_THAT(workload.notes, ElementsAre(HasSubstr("built-in")));
}

TEST_F(MapDump, EncodesStructuredEntriesByTheirTypes) {
  EXPECT_THAT(read("records", kPrintedRecord), ElementsAre(MapEntry{"records", bytes_of(1), kRecord}));
  EXPECT_EQ(read("records", record_with("(nil)", "\"(nil)\"")), read("records", kPrintedRecord));
  EXPECT_THAT(read("counters", R"([{"formatted": {"key": 1, "values": [{"cpu": 0, "value": 9}]}}])"),
              ElementsAre(entry("counters", 1, std::uint16_t{9})));
  EXPECT_THAT(read(".data", R"([{"value": {".data": [{"first": 3}, {"second": -1}]}}])"),
              ElementsAre(MapEntry{".data", bytes_of(0), {3, 0, 0, 0, 255, 255}}));
}

TEST_F(MapDump, TakesTheFirstCpuWithAValue) {
  EXPECT_THAT(read("counters", R"([{"key": 0, "values": [{"cpu": 0, "value": 0}]}, {"key": 1, "values": [
                  {"cpu": 0, "value": ["0x00", "0x00"]}, {"cpu": 1, "value": ["0x07", "0x00"]}, {"cpu": 2, "value": 8}]}])"),
              ElementsAre(entry("counters", 1, std::uint16_t{7})));
}

TEST_F(MapDump, ReadsTextAsWindowsSavesIt) {
  std::string marked = "\xef\xbb\xbf";
  std::string wide = "\xff\xfe";
  std::string big_endian = "\xfe\xff";
  for (const char c : kPrintedRecord) {
    big_endian += {'\0', c};
    marked += c == '\n' ? "\r\n" : std::string{c};
    wide += {c, '\0'};
  }
  EXPECT_EQ(read("records", marked), read("records", kPrintedRecord));
  EXPECT_EQ(read("records", wide), read("records", kPrintedRecord));
  EXPECT_EQ(read("records", big_endian), read("records", kPrintedRecord));
  EXPECT_EQ(read("records", wide + '\n'), read("records", kPrintedRecord));
  expect_refused("records", wide + "\xdc\xdc", "is not valid UTF-16");
}

TEST_F(MapDump, RefusesWhatDoesNotFitTheMap) {
  expect_refused("ports", dump_of("m", {entry("m", 0, 1), entry("m", std::uint16_t{1}, 1)}),
                 "entry 2 does not fit map ports: its key has 2 bytes, and the map's have 4");
  expect_refused("ports", dump_of("m", {entry("m", 0, std::uint64_t{1})}),
                 "its value has 8 bytes, and the map's have 4");
  expect_refused("ports", dump_of("m", {entry("m", 0, 1), entry("m", 1, 1), entry("m", 2, 1)}),
                 "3 entries, and map ports takes 2");
  expect_refused("ports", R"([{"key": 0, "value": 1}])", "no BTF type");
  expect_refused("counters", R"([{"key": 2, "value": 1}])", "its index is 2");
  expect_refused("counters", R"([{"value": 1}])", "no key");
  expect_refused("counters", R"([{"key": 1}])", "no value");
  expect_refused("jumps", "[]", "a dump cannot restore");
  expect_refused("records", record_with("200", "256"), "value.small does not fit in 8 bits");
  expect_refused("records", record_with("200", "1.5"), "value.small is not a whole number");
  expect_refused("records", record_with("200", "\"200\""), "without quotes");
  expect_refused("records", record_with("GREEN", "BLUE"), "value.colour cannot be \"BLUE\"");
  expect_refused("records", record_with("\"flag\": true,", ""), "value.flag is missing");
  expect_refused("records", record_with("\"flag\"", "\"extra\": 1, \"flag\""), "has no field extra");
  expect_refused("records", record_with("1,2,3,4", "1,2,3"), "bytes is not a list of 4");
}

std::string overlay_dump(const std::string& members) { return R"([{"key": 1, "value": {)" + members + "}}]"; }

TEST_F(MapDump, MembersOfAUnionThatAgreeFillEachOthersGaps) {
  const auto value = [](const std::string& members) { return read("unions", overlay_dump(members)).at(0).value; };
  EXPECT_EQ(value(R"("flag": true, "text": "b", "word": 16777314, "bits": {"low": 0x2, "rest": 0x100006})"),
            (Bytes{'b', 0, 0, 1}));
  EXPECT_EQ(value(R"("flag": true)"), (Bytes{1, 0, 0, 0}));
}

TEST_F(MapDump, RefusesMembersOfAUnionThatDisagree) {
  expect_refused("records", record_with("1,2,3,4", "1,2,3,0"), "bytes[3] and another member of its union disagree");
  for (const std::string members : {R"("word": 1, "bits": {"low": 0x2, "rest": 0x0})", R"("flag": true, "word": 256)",
                                    R"("flag": false, "word": 2)", R"("text": "a", "word": 25185)"})
    expect_refused("unions", overlay_dump(members), "another member of its union disagree");
  expect_refused("unions", overlay_dump(R"("word": 1, "word": 2)"), R"(gives "word" twice)");
  expect_refused("unions", overlay_dump(""), "is missing");
}

TEST_F(MapDump, RefusesAFormattedEntryThatIsNotItsRawBytes) {
  const auto dump = [](const std::string& second_cpu) {
    const std::string raw = R"({"value": ["0x00", "0x61", "0x00", "0x00"]})";
    return R"([{"key": ["0x01"], "values": [)" + raw + ',' + raw +
           R"(], "formatted": {"key": 1, "values": [{"value": {"word": 24832}}, {"value": {)" + second_cpu + "}}]}}]";
  };
  EXPECT_EQ(read("unions", dump(R"("renamed": 1, "flag": false, "text": "", "word": 24832)")).size(), 1U);
  for (const std::string edited : {R"("word": 7)", R"("flag": true)", R"("renamed": 1, "word": 7)",
                                   R"("word": 4294967296)", R"("text": "a")", R"("bits": {"low": "?", "rest": 0x1})"})
    expect_refused("unions", dump(edited), "its two forms disagree");
}

TEST_F(MapDump, RefusesWhatIsNoDump) {
  expect_refused("ports", " \n", "is empty");
  expect_refused("ports", "key: 00 00 00 00  value: 01 00 00 00\n", "dump with -j");
  expect_refused("ports", R"({"error": "no map"})", "bpftool's error");
  expect_refused("ports", "```json\n[]\n```", "Markdown");
  expect_refused("ports", "{}", "is not a list of entries");
  expect_refused("ports", R"([{"id": 1, "elements": []}, {"id": 2, "elements": []}])", "2 maps of one name");
  for (std::size_t size = 1; size < kPrintedRecord.size(); size += 7)
    expect_refused("records", kPrintedRecord.substr(0, size), "is not JSON");
}

TEST_F(MapDump, RefusesAWrongArgument) {
  const auto refusal = [](const std::vector<std::string>& maps) {
    return refusal_of([&] { read_map_entries(maps, object()); });
  };
  const std::string dump = saved("dump.json", std::string("[]"));
  EXPECT_THAT(refusal({"record=" + dump}), HasSubstr("no map record; it has .data, counters, jumps, ports, records"));
  EXPECT_THAT(refusal({dump}), HasSubstr("expected NAME=DUMP.json"));
  EXPECT_THAT(refusal({"ports=" + dump, "ports=" + dump}), HasSubstr("ports: is given twice"));
  EXPECT_THAT(refusal({"ports=" + dump + ".lost"}), HasSubstr("cannot be read"));
}

using RealDump = NeedsHostKernel;

TEST_F(RealDump, GivesBackWhatWasStored) {
  REQUIRE_TOOL(kClang);
  REQUIRE_TOOL("bpftool");
  const std::unique_ptr<bpf_object, decltype(&bpf_object__close)> loaded(
      bpf_object__open_mem(object().bytes().data(), object().bytes().size(), nullptr), bpf_object__close);
  ASSERT_EQ(bpf_object__load(loaded.get()), 0);
  const std::vector<MapEntry> entries{{"records", bytes_of(1), kRecord},
                                      entry("counters", 1, std::uint16_t{7}),
                                      entry("ports", 1, 1),
                                      {".data", bytes_of(0), {3, 0, 0, 0, 255, 255}}};
  for (const MapEntry& stored : entries) {
    const int map = bpf_object__find_map_fd_by_name(loaded.get(), stored.map.c_str());
    Bytes value = stored.value;
    value.resize(value.size() + std::size_t{8} * libbpf_num_possible_cpus());
    ASSERT_EQ(bpf_map_update_elem(map, stored.key.data(), value.data(), BPF_ANY), 0) << stored.map;
    bpf_map_info info{};
    std::uint32_t size = sizeof info;
    ASSERT_EQ(bpf_obj_get_info_by_fd(map, &info, &size), 0);
    for (const std::string_view flag : {"-j", "-p", ""}) {
      if (flag.empty() && info.btf_value_type_id == 0) continue;
      const std::string dump = run(fmt::format("bpftool {} map dump id {}", flag, info.id));
      EXPECT_THAT(read(stored.map, dump), ElementsAre(stored)) << dump;
    }
  }
}

}  // namespace
}  // namespace bpftrim
