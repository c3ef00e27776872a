// Lookups whose map or key the code does not name on the spot, and arrays that are too large to copy.

#include "driver/limits.h"
#include "elf/inner_maps.h"
#include "specialize/proposed.h"

namespace bpftrim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr const char* kSecondTable = R"(
  TABLE(second, HASH, 64);
  STATIC int find(__u8* packet, void* map, struct key* key) { return answer(packet, bpf_map_lookup_elem(map, key)); }
  STATIC int relay(void* map, __u8* packet, struct key* key) { return find(packet, map, key) + trace; })";

class Reach : public RunsTables {
 protected:
  static TestInput asking(std::uint8_t map, const Bytes& key, std::uint8_t order = 0, const Bytes& value = {}) {
    TestInput input = packet_with(key, order, value);
    input.packet[1] = map;
    return input;
  }

  static Snapshot named(Snapshot snapshot, const std::string& map) {
    snapshot.map = map;
    return snapshot;
  }

  /// The same keys in the inner maps 1 and 5, each with other values.
  static Snapshot inner_tables(const Keys& own, std::uint32_t generation) {
    Keys whole;
    for (const std::uint8_t outer : {1, 5}) {
      for (const Bytes& key : own) whole.push_back(inner_key(outer, key));
    }
    Snapshot snapshot = named(table_of(whole, generation), inner_name("tables"));
    snapshot.is_vouched = true;
    return snapshot;
  }

  static Bytes inner_key(std::uint8_t outer, Bytes key) {
    key.insert(key.begin(), {outer, 0, 0, 0});
    return key;
  }

  static std::vector<Bytes> answers(const Object& object, const std::vector<Snapshot>& live,
                                    const std::vector<TestInput>& packets) {
    std::vector<MapEntry> entries;
    for (const Snapshot& map : live) std::ranges::copy(entries_of(map), std::back_inserter(entries));
    return answers_in(host().test_run(armed(object), index_of(object, "p"), entries, packets));
  }

  const Keys keys = random_keys(20, 4);
  const Bytes stranger{1, 2, 3, 4};
};

TEST_F(Reach, EachMapThatReachesACallGetsItsOwnAnswers) {
  const Snapshot first = table_of(keys, 1);
  const Snapshot second = named(table_of(keys, 2), "second");
  const std::vector live{table_of(keys, 3), named(table_of(keys, 4), "second")};
  const std::vector packets{asking(0, keys[0]), asking(1, keys[0]), asking(1, stranger)};
  for (const char* body :
       {"KEY(); return answer(packet, bpf_map_lookup_elem(packet[1] ? (void*)&second : &table, &key));",
        "KEY(); if (packet[1]) return find(packet, &second, &key) + trace; return find(packet, &table, &key);",
        "KEY(); if (packet[1]) return relay(&second, packet, &key); return find(packet, &table, &key);"}) {
    SCOPED_TRACE(body);
    Specializer specializer(TableProgram{.body = body, .declarations = kSecondTable}.compiled());
    const Object both = specializer.specialize({{second, first}}).object;
    EXPECT_EQ(libbpf_problem(both), "");
    EXPECT_THAT(answers(both, live, packets),
                ElementsAre(first.entries.at(keys[0]), second.entries.at(keys[0]), IsEmpty()));
    EXPECT_THAT(answers(specializer.specialize({{second}}).object, live, packets),
                ElementsAre(live[0].entries.at(keys[0]), second.entries.at(keys[0]), IsEmpty()));
  }
}

TEST_F(Reach, ALaterChoiceEndsWhatTheSelectorSaidOfAnEarlierOne) {
  const Object original = TableProgram{.body = R"(
    KEY();
    void* one = packet[1] ? (void*)&second : &table;
    asm volatile("" : "+r"(one));
    void* other = packet[2] ? (void*)&second : &table;
    asm volatile("" : "+r"(other));
    const struct value* value = bpf_map_lookup_elem(other, &key);
    if (value) STEP(value->number);
    return answer(packet, bpf_map_lookup_elem(one, &key));)",
                                       .declarations = kSecondTable}
                              .compiled();
  const Snapshot first = table_of(keys, 1);
  const Snapshot second = named(table_of(keys, 2), "second");
  const SpecializedObject result = Specializer(original).specialize({{second, first}});
  EXPECT_THAT(result.report.sites,
              testing::Contains(testing::Field(&SpecializationReport::Site::reason, HasSubstr("nothing can tell"))));
  EXPECT_THAT(answers(result.object, {first, second}, {asking(0, keys[0]), asking(1, keys[0])}),
              ElementsAre(first.entries.at(keys[0]), second.entries.at(keys[0])));
}

TEST_F(Reach, TheCheckerWantsASelectorFromEveryCaller) {
  ProposedProgram p(
      {.body = "KEY(); if (packet[1]) return find(packet, &second, &key) + trace; return find(packet, &table, &key);",
       .declarations = kSecondTable},
      table_of(keys));
  p.plan().selector.passed.erase(p.plan().selector.passed.begin());
  EXPECT_THAT(p.refusal(), HasSubstr("passes no selector"));
  p.plan().selector.passed.begin()->second = 3;
  EXPECT_THAT(p.refusal(), HasSubstr("passes no selector"));
  p.plan().selector.passed[0] = 1;
  EXPECT_THAT(p.refusal(), HasSubstr("is in use"));
  p.plan().selector.choices.insert(0);
  EXPECT_THAT(p.refusal(), HasSubstr("has no slot"));
  FunctionPlan& callee = p.proposal.plans.at(index_of(p.survey.object, "find"));
  callee.selector.choices.insert(callee.code().code().size() - 1);
  EXPECT_THAT(p.refusal(), HasSubstr("no known map"));
}

TEST_F(Reach, AFunctionThatUsesAllItsArgumentsGetsNoSelector) {
  const Object original =
      TableProgram{
          .body = "KEY(); return five(packet, packet[1] ? (void*)&second : &table, &key, packet[2], packet[3]);",
          .declarations = std::string(kSecondTable) + R"(
    STATIC int five(__u8* packet, void* map, struct key* key, int a, int b) {
      STEP(a * b);
      return answer(packet, bpf_map_lookup_elem(map, key));
    })"}
          .compiled();
  EXPECT_THAT(specialized(original, table_of(keys)).report.sites.at(0).reason, HasSubstr("nothing can tell"));
}

TEST_F(Reach, InnerMapsAreAnsweredByBothKeys) {
  Keys prefixes;
  for (const std::uint8_t length : {8, 16, 24, 32}) {
    for (const std::uint8_t net : {10, 11, 12}) prefixes.push_back({length, 0, 0, 0, net, 0, 0, 0});
  }
  for (const auto& [kinds, own] :
       {std::pair("ARRAY_OF_MAPS, HASH", keys), std::pair("HASH_OF_MAPS, HASH", first_of(keys, 2)),
        std::pair("HASH_OF_MAPS, LPM_TRIE", prefixes)}) {
    SCOPED_TRACE(kinds);
    const Object original = TableProgram{.key_size = own[0].size(),
                                         .body =
                                             "KEY(); void* map = INNER_OF(tables); if (!map) return 0;"
                                             "return answer(packet, bpf_map_lookup_elem(map, &key));",
                                         .declarations = fmt::format("TABLES(tables, {});", kinds)}
                                .compiled();
    const Snapshot snapshot = inner_tables(own, 0);
    const Object result = specialized(original, snapshot).object;
    EXPECT_THAT(
        answers(result, {inner_tables(own, 1)}, {asking(1, own.back()), asking(5, own.back()), asking(2, own.back())}),
        ElementsAre(snapshot.entries.at(inner_key(1, own.back())), snapshot.entries.at(inner_key(5, own.back())),
                    IsEmpty()));
    std::vector<TestInput> packets;
    for (const std::uint8_t outer : {0, 1, 5, 200}) {
      for (const Bytes& key : own) packets.push_back(asking(outer, key));
      for (const std::uint8_t byte : {0, 7}) packets.push_back(asking(outer, {32, 0, 0, 0, 10, 0, byte, 9}));
    }
    expect_same(original, result, snapshot, packets);
    EXPECT_EQ(mismatched_map(result, entries_of(snapshot)), std::nullopt);
    EXPECT_EQ(mismatched_map(result, entries_of(inner_tables(own, 1))), "tables[]");
    EXPECT_THAT(Specializer(original).obstacle({.map = snapshot.map}), testing::Optional(HasSubstr("vouch")));
  }
}

TEST_F(Reach, AnOuterKeyNeedNotBeAligned) {
  const Object original = TableProgram{.body = R"(
    KEY();
    __u8 bytes[8] __attribute__((aligned(8))) = {0, packet[1], packet[2], 0, 0};
    void* map = bpf_map_lookup_elem(&tables, &bytes[1]);
    return map ? answer(packet, bpf_map_lookup_elem(map, &key)) : 0;)",
                                       .declarations = "TABLES(tables, HASH_OF_MAPS, HASH);"}
                              .compiled();
  const Snapshot snapshot = inner_tables(keys, 0);
  EXPECT_THAT(answers(specialized(original, snapshot).object, {inner_tables(keys, 1)}, {asking(5, keys[0])}),
              ElementsAre(snapshot.entries.at(inner_key(5, keys[0]))));
}

TEST_F(Reach, SpareSlotsCountTowardsTheStackAboveATailCall) {
  const Object original = TableProgram{.body = R"(
    KEY();
    volatile __u64 large[26];
    asm volatile("" :: "r"(large));
    large[0] = large[25] = packet[2];
    answer(packet, bpf_map_lookup_elem(packet[1] ? (void*)&second : &table, &key));
    return leave(ctx) & 3;)",
                                       .declarations = R"(
    TABLE(second, HASH, 64);
    JUMPS(1);
    STATIC int leave(struct xdp_md* ctx) { CALL(0); return trace; })"}
                              .compiled();
  const auto excess = [](const Object& object) {
    return excess_of(Input::of({}, {}, object), {index_of(object, "p")}, limits_of("6.1"));
  };
  EXPECT_EQ(excess(original), std::nullopt);
  EXPECT_THAT(excess(specialized(original, table_of(keys)).object), testing::Optional(HasSubstr("below 256")));
}

TEST_F(Reach, AMissInAMapOfMapsIsAnswered) {
  const Object original = TableProgram{.body =
                                           "KEY(); void* map = INNER_OF(tables); if (!map) return 0;"
                                           "return answer(packet, bpf_map_lookup_elem(map, &key));",
                                       .declarations = "TABLES(tables, HASH_OF_MAPS, HASH);"}
                              .compiled();
  const Snapshot live = inner_tables(keys, 0);
  const Object result = Specializer(original).specialize({{{"tables", {{{1, 0, 0, 0}, Bytes(4)}}}}}).object;
  EXPECT_THAT(answers(result, {live}, {asking(1, keys[0]), asking(5, keys[0])}),
              ElementsAre(live.entries.at(inner_key(1, keys[0])), IsEmpty()));
}

TEST_F(Reach, ATableForEachCpuKeepsItsEntriesAndItsInsertionsApart) {
  const Object original = TableProgram{.type = "LRU_HASH",
                                       .body =
                                           "KEY(); void* map = INNER_OF(tables); if (!map) map = &table;"
                                           "OBEY_IN(map); if (packet[0]) return 0;"
                                           "return answer(packet, bpf_map_lookup_elem(map, &key));",
                                       .declarations = "TABLES(tables, ARRAY_OF_MAPS, LRU_HASH);"}
                              .compiled();
  const Snapshot snapshot = inner_tables(keys, 0);
  const Snapshot live = inner_tables(keys, 1);
  const auto [result, report, samplers] =
      specialized(original, snapshot, {inner_key(1, keys[0]), inner_key(1, keys[1])});
  EXPECT_THAT(report.assumptions,
              testing::Contains("No map is both tables[] and one of these, which the programs write: table"));
  const TestInput ask = asking(5, keys[0]);
  const Bytes copied = snapshot.entries.at(inner_key(5, keys[0]));
  const Bytes real = live.entries.at(inner_key(5, keys[0]));
  using testing::_;
  EXPECT_THAT(answers(result, {live},
                      {ask, asking(1, keys[0], 2), asking(1, stranger, 1), asking(0, keys[0], 1), ask,
                       asking(1, keys[0]), asking(5, stranger, 1), ask, ask, asking(5, keys[0], 2), ask}),
              ElementsAre(real, _, _, _, copied, IsEmpty(), _, real, copied, _, IsEmpty()));
}

TEST_F(Reach, ASamplerTellsTheMapsOfOneCallApart) {
  Specializer specializer(TableProgram{.body =
                                           "KEY(); void* map = INNER_OF(tables); if (!map) map = &table; OBEY_IN(map);"
                                           "return answer(packet, bpf_map_lookup_elem(map, &key));",
                                       .declarations = "TABLES(tables, ARRAY_OF_MAPS, HASH);"}
                              .compiled());
  const Snapshot inner = inner_tables(keys, 0);
  Snapshot own = table_of(keys);
  own.is_vouched = true;
  const Workload workload{{asking(5, keys[0]), asking(0, keys[1]), asking(5, keys[0])}, entries_of(inner)};
  std::map<std::string, KeyCounts> seen;
  for (const auto& [site, counts] : profile_traffic(specializer, {{own, inner}}, {0}, workload, host()))
    seen[site.map] = counts;
  const std::map<std::string, KeyCounts> expected{{"table", {{keys[1], 1}}},
                                                  {"tables[]", {{inner_key(5, keys[0]), 2}}}};
  EXPECT_EQ(seen, expected);
}

TEST_F(Reach, AKeyMayLieAtAComputedPlaceOnTheStack) {
  for (const char* place : {"packet[1] ? &pair[1] : &pair[0]", "&pair[packet[1] & 1]"}) {
    SCOPED_TRACE(place);
    const Object original = TableProgram{.body = fmt::format("KEY(); struct key pair[2] = {{key, {{{{1, 2, 3, 4}}}}}};"
                                                             "return answer(packet, bpf_map_lookup_elem(&table, {}));",
                                                             place)}
                                .compiled();
    const Snapshot snapshot = table_of(keys);
    EXPECT_THAT(
        answers(specialized(original, snapshot).object, {table_of(keys, 1)}, {asking(0, keys[3]), asking(1, keys[3])}),
        ElementsAre(snapshot.entries.at(keys[3]), IsEmpty()));
  }
}

TEST_F(Reach, AFunctionThatOnlyReadsTheFrameLetsNoValueEscape) {
  const auto is_read_only = [](const std::string& callee, const std::string& address = "frame.words") {
    const Specializer specializer(TableProgram{.body = R"(
      KEY();
      struct { __u32 below[2]; const struct value* volatile spilled; __u32 words[2]; } frame = {{}, 0, {packet[2], packet[3]}};
      frame.spilled = bpf_map_lookup_elem(&table, &key);
      STEP(hash()" + address + R"());
      return answer(packet, frame.spilled);)",
                                               .declarations =
                                                   "STATIC __u32 hash(volatile __u32* words) {" + callee + "}"}
                                      .compiled());
    return use_of(specializer, "table").is_read_only();
  };
  EXPECT_TRUE(is_read_only("return words[0] ^ words[1];"));
  EXPECT_FALSE(is_read_only("return words[0] ^ words[1];", "frame.below"));
  EXPECT_FALSE(is_read_only("return words[0]++;"));
  EXPECT_FALSE(is_read_only("return words[-2];"));
  EXPECT_FALSE(is_read_only("return words[trace & 1];"));
}

TEST_F(Reach, ALargeArrayIsAnsweredByItsHotElements) {
  const Object original = TableProgram{.type = "ARRAY", .capacity = 1 << 18}.compiled();
  Keys indices;
  for (std::uint32_t i = 0; i < 400; ++i) indices.push_back(bytes_of(i * 601));
  const Snapshot snapshot = table_of(indices);
  const Snapshot live = table_of(indices, 1);
  EXPECT_THAT(specialized(original, snapshot, first_of(indices, 50)).report.sites.at(0).reason,
              HasSubstr("so few hot"));
  Specializer specializer(original);
  const FittedSpecialization fitted = fit_specialization(
      specializer, {.snapshots = {snapshot}, .traffic = traffic_of(specializer, first_of(indices, 200))},
      [](const Object&) { return std::nullopt; });
  EXPECT_EQ(fitted.specialization.snapshots.at(0).entries.size(), 200) << "a rewrite file holds no others";
  EXPECT_THAT(
      answers(fitted.result.object, {live}, packets_with({indices[1], indices[300], bytes_of(1), bytes_of(1 << 18)})),
      ElementsAre(snapshot.entries.at(indices[1]), live.entries.at(indices[300]), Bytes(16), IsEmpty()));
  EXPECT_EQ(mismatched_map(fitted.result.object, entries_of(table_of(first_of(indices, 200)))), std::nullopt);
}

}  // namespace
}  // namespace bpftrim
