// Who answers, the snapshot or the map, is seen by giving the map other values than the snapshot has.

#include "specialize/tables.h"

namespace bpftrim {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

constexpr std::uint8_t kStore = 1, kDelete = 2;
constexpr const char* kObeyingLookup = "KEY(); OBEY(); LOOK_UP();";

class Guards : public RunsTables {
 protected:
  /// The answers to `packets` while the map holds `live`.
  [[nodiscard]] std::vector<Bytes> answers(const Object& object, const std::vector<TestInput>& packets) const {
    return answers_in(run_on(object, live, packets));
  }

  const Keys keys = random_keys(40, 4);
  const Keys hot = first_of(keys, 8);
  const Snapshot snapshot = table_of(keys);
  const Snapshot live = table_of(keys, 1);
  const TestInput ask = packet_with(keys[0]);
  const Bytes copied = snapshot.entries.at(keys[0]);
  const Bytes real = live.entries.at(keys[0]);
};

TEST_F(Guards, OnlyTheVersionTurnsTheGuardOn) {
  const Object result = specialized(TableProgram{}.compiled(), snapshot).object;
  EXPECT_THAT(answers(result, {ask}), ElementsAre(real));
  EXPECT_THAT(answers(armed(result), {ask}), ElementsAre(copied));

  const std::uint32_t version = read_manifest(result).value().version;
  for (const std::uint32_t guard : {version, 0U, version + 1, version | 1U << 31}) {
    std::vector<MapEntry> entries = entries_of(live);
    entries.push_back(entry(BPFTRIM_GUARD, 0, guard));
    EXPECT_THAT(answers_in(host().test_run(armed(result), 0, entries, {ask})),
                ElementsAre(guard == version ? copied : real));
  }
  EXPECT_NE(read_manifest(specialized(TableProgram{}.compiled(), live).object).value().version, version);
}

TEST_F(Guards, WithTheGuardOffNothingOfTheSnapshotShows) {
  Snapshot uniform = snapshot;
  for (auto& [key, value] : uniform.entries) value = table_value(1, 1);
  const std::string twice =
      "KEY(); struct value* v = bpf_map_lookup_elem(&table, &key); if (v) STEP(v->kind);"
      "key.bytes[0] ^= packet[1]; LOOK_UP();";
  const std::string constant = fmt::format("PACKET(0); __u8 key[] = {{{}, {}, {}, {}}}; LOOK_UP();", keys[0][0],
                                           keys[0][1], keys[0][2], keys[0][3]);
  for (const TableProgram& program : {TableProgram{.body = twice}, TableProgram{.body = constant},
                                      TableProgram{"LRU_HASH"}, TableProgram{.body = kObeyingLookup}}) {
    const Object original = program.compiled();
    const TestRun expected = run_on(original, live, packets_with(keys));
    for (const Snapshot& stale : {Snapshot{"table"}, table_of(first_of(keys, 2)), snapshot, uniform}) {
      EXPECT_TRUE(visible(run_on(specialized(original, stale, hot).object, live, packets_with(keys))) == expected)
          << program.type << ' ' << program.body << ' ' << stale.entries.size();
    }
  }
}

TEST_F(Guards, AFrozenMapHasNone) {
  Snapshot frozen = snapshot;
  frozen.is_frozen = true;
  const SpecializedObject result = specialized(TableProgram{}.compiled(), frozen);
  EXPECT_EQ(result.report.maps.at(0).cover, Cover::Frozen);
  EXPECT_EQ(read_manifest(result.object).value().version, 0);
  EXPECT_EQ(calls_in(result.object, BPF_FUNC_map_lookup_elem), 0);
  const TestRun run = run_on(result.object, live, {ask});
  EXPECT_THAT(answers_in(run), ElementsAre(copied));
  EXPECT_EQ(std::ranges::count(run_on(armed(result.object), live, {ask}).maps, BPFTRIM_GUARD, &MapEntry::map), 0);
}

TEST_F(Guards, TheManifestTellsWhetherTheMapsFit) {
  const Object result = specialized(TableProgram{}.compiled(), snapshot).object;
  std::vector<MapEntry> entries = entries_of(snapshot);
  EXPECT_EQ(mismatched_map(result, entries), std::nullopt);
  std::swap(entries[0].value, entries[1].value);
  EXPECT_EQ(mismatched_map(result, entries), "table");
  EXPECT_EQ(mismatched_map(result, entries_of(table_of(first_of(keys, 39)))), "table");
  EXPECT_EQ(mismatched_map(result, entries_of(table_of(random_keys(41, 4)))), "table");

  // Of a map that programs write, only the copied entries count.
  const Object cached = specialized(TableProgram{.body = kObeyingLookup}.compiled(), snapshot, hot).object;
  EXPECT_EQ(mismatched_map(cached, entries_of(table_of(hot))), std::nullopt);
  EXPECT_EQ(mismatched_map(cached, entries_of(table_of(first_of(keys, 7)))), "table");
}

TEST_F(Guards, AProgramsOwnUpdateIsSeenAtOnce) {
  const Bytes stored = table_value(7, 7);
  const Bytes fresh = random_keys(1, 4, 9).front();
  for (const TableProgram& program :
       {TableProgram{.body = kObeyingLookup}, TableProgram{"LRU_HASH", 4, kObeyingLookup},
        TableProgram{.body = "KEY(); obey(packet, *(__u32*)&key); LOOK_UP();",
                     .declarations = "STATIC void obey(__u8* packet, __u32 key) { OBEY(); }"},
        TableProgram{.body = "KEY(); if (bpf_map_lookup_elem(&table, &key)) trace++; OBEY(); LOOK_UP();"}}) {
    SCOPED_TRACE(program.type + ' ' + program.body);
    const SpecializedObject result = specialized(program.compiled(), snapshot, hot);
    EXPECT_EQ(result.report.maps.at(0).cover, Cover::EntryGuards);
    const Object object = armed(result.object);
    EXPECT_THAT(answers(object, {ask, ask, packet_with(keys[0], kStore, stored), ask}),
                ElementsAre(testing::_, copied, stored, stored));
    EXPECT_THAT(answers(object, {ask, ask, packet_with(keys[0], kDelete), ask}),
                ElementsAre(testing::_, copied, IsEmpty(), IsEmpty()));
    EXPECT_THAT(answers(object, {packet_with(fresh), packet_with(fresh, kStore, stored), packet_with(fresh)}),
                ElementsAre(IsEmpty(), stored, stored));
  }
}

TEST_F(Guards, AnUpdateByAnotherProgramOfTheObjectIsSeen) {
  const Object original = from_tables_c(R"(
    TABLE(table, HASH, 64);
    XDP(writer);
    JUMPS(1, [0] = writer);
    XDP(p) { KEY(); if (packet[0]) CALL(0); LOOK_UP(); }
    XDP(writer) { KEY(); OBEY(); return MISS; })");
  EXPECT_THAT(answers(armed(specialized(original, snapshot, hot).object), {ask, packet_with(keys[0], kDelete), ask}),
              ElementsAre(copied, IsEmpty(), IsEmpty()));
}

TEST_F(Guards, TheFirstHitOfAnLruEntryReachesTheMap) {
  const TestInput other = packet_with(keys[1]);
  for (const char* type : {"LRU_HASH", "LRU_PERCPU_HASH"}) {
    EXPECT_THAT(
        answers(armed(specialized(TableProgram{type}.compiled(), snapshot, hot).object), {ask, ask, other, ask}),
        ElementsAre(real, copied, live.entries.at(keys[1]), copied));
  }
}

TEST_F(Guards, AnLruMapEvictsWhatItWouldHave) {
  const Object original =
      TableProgram{.type = "LRU_HASH", .body = "KEY(); OBEY(); if (packet[0]) return 0; LOOK_UP();", .capacity = 1024}
          .compiled();
  std::vector<TestInput> flood;
  for (const Bytes& key : random_keys(1200, 4, 2)) flood.push_back(packet_with(key, kStore));
  std::vector<TestInput> hits_then_flood = packets_with(hot);
  for (const std::vector<TestInput>& more : {packets_with(hot), flood})
    hits_then_flood.insert(hits_then_flood.end(), more.begin(), more.end());

  const auto hot_keys_after = [&](const std::vector<TestInput>& packets) {
    return std::ranges::count_if(run_on(original, snapshot, packets).maps,
                                 [&](const MapEntry& entry) { return std::ranges::count(hot, entry.key) > 0; });
  };
  ASSERT_GT(hot_keys_after(hits_then_flood), hot_keys_after(flood)) << "the hits must matter";
  const SpecializedObject result = specialized(original, snapshot, hot);
  ASSERT_THAT(result.report.sites.at(0).passes, ElementsAre(SitePass::HotKeys));
  expect_same(original, result.object, snapshot, hits_then_flood);
}

class Samplers : public Guards {
 protected:
  struct Samples {
    SampleHeader header;
    std::multiset<Bytes> keys;
  };

  /// What the one lookup of a program samples of `asked`. Checks that its answers stay the same.
  static Samples samples_of(const TableProgram& program, const Keys& asked, std::uint32_t rate) {
    Specializer specializer(program.compiled());
    const Snapshot table = table_of(first_of(asked, 20));
    const SpecializedObject result = specializer.specialize(
        {.snapshots = {table}, .sampled = {use_of(specializer, "table").sites.at(0).id}, .ring_size = 64});
    const Sampler& sampler = result.samplers.at(0);
    EXPECT_EQ(libbpf_problem(result.object), "");
    EXPECT_LE(isa_level(function_named(result.object, "p").code),
              isa_level(function_named(specializer.object(), "p").code));
    const TestRun run = run_on(armed(result.object, {{sampler.rate_offset, rate}}), table, packets_with(asked));
    EXPECT_TRUE(visible(run) == run_on(specializer.object(), table, packets_with(asked)));

    Samples samples;
    for (const MapEntry& entry : run.maps) {
      if (entry.map != BPFTRIM_SAMPLES) continue;
      if (entry.key == bytes_of(sampler.header)) {
        std::memcpy(static_cast<void*>(&samples.header), entry.value.data(), sizeof samples.header);
      } else {
        samples.keys.insert(sampler.key_in(entry.value).value());
      }
    }
    return samples;
  }
};

TEST_F(Samplers, AnOpenGateKeepsTheLatestKeys) {
  for (const TableProgram& program :
       {TableProgram{}, TableProgram{.key_size = 13}, TableProgram{.flags = "-mcpu=v1"},
        TableProgram{"HASH", 6, "PACKET(0); return answer(packet, bpf_map_lookup_elem(&table, packet + KEY_AT));"}}) {
    const Keys asked = random_keys(100, program.key_size);
    const Samples samples = samples_of(program, asked, kSampleAll);
    EXPECT_EQ(samples.header.seen, 100);
    EXPECT_EQ(samples.header.taken, 100);
    EXPECT_EQ(samples.keys, std::multiset(asked.end() - 64, asked.end()));
  }
}

TEST_F(Samplers, TheGateSetsTheShare) {
  const Samples closed = samples_of({}, keys, 0);
  EXPECT_EQ(closed.header.seen, 0);
  EXPECT_THAT(closed.keys, IsEmpty());

  // A sampler that took every 64th packet would see one key of this traffic.
  Keys periodic;
  for (std::size_t i = 0; i < 3200; ++i) periodic.push_back(keys[i % 8]);
  const Samples some = samples_of({}, periodic, kSampleAll / 64);
  EXPECT_NEAR(some.header.taken, 50, 5);
  EXPECT_EQ(std::set(some.keys.begin(), some.keys.end()).size(), 8);
}

TEST_F(Samplers, AProfileCountsEachSitesKeys) {
  Specializer specializer(TableProgram{.body = "KEY(); if (bpf_map_lookup_elem(&table, &key)) return 0;"
                                               "key.bytes[0] ^= 1; OBEY(); LOOK_UP();"}
                              .compiled());
  const Bytes stranger{1, 2, 3, 4};
  const Workload workload{packets_with({keys[0], stranger, keys[0], keys[1]}), entries_of(snapshot)};
  std::vector<AccessSite> sites = use_of(specializer, "table").sites;
  std::erase_if(sites, [](const AccessSite& site) { return site.access != MapAccess::Lookup; });
  const std::map<SiteId, KeyCounts> expected{{sites.at(0).id, {{keys[0], 2}, {keys[1], 1}, {stranger, 1}}},
                                             {sites.at(1).id, {{{0, 2, 3, 4}, 1}}}};
  EXPECT_TRUE(profile_traffic(specializer, {{snapshot}}, {0}, workload, host()) == expected);
  EXPECT_TRUE(profile_traffic(specializer, {{snapshot}}, {0}, workload, host(), {"table"}).empty());
}

TEST_F(Samplers, SmallMapsGetNone) {
  const Specializer specializer(TableProgram{"LPM_TRIE", 8}.compiled());
  Keys prefixes;
  for (std::uint8_t length = 1; length <= 32; ++length) prefixes.push_back({length, 0, 0, 0, 10, 1, 2, 3});
  EXPECT_EQ(specializer.sites_to_sample({{table_of(prefixes)}}).size(), 1);
  EXPECT_EQ(specializer.sites_to_sample({{table_of(first_of(prefixes, 3))}}).size(), 0);
}

}  // namespace
}  // namespace bpftrim
