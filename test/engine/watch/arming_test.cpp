// Arming for maps of maps, for guards of single entries and for large arrays. A write that tells no guard shows which
// code answers.

#include "driver/watch/watcher.h"
#include "elf/inner_maps.h"
#include "include/bpftrim/guard.h"
#include "specialize/tables.h"
#include "support/command.h"
#include "watch/oracle.h"

namespace bpftrim {
namespace {

constexpr const char* kInnerLookup =
    "KEY(); void* map = INNER_OF(tables); if (!map) return 0; if (WRITES) { OBEY_IN(map); }"
    "return answer(packet, bpf_map_lookup_elem(map, &key));";

class Arming : public RunsTables {
 protected:
  void load_inner_lookup(const std::string& outer_kind, bool writes, const std::vector<Snapshot>& snapshots) {
    Specializer specializer(TableProgram{.body = kInnerLookup,
                                         .declarations = fmt::format("TABLES(tables, {}, HASH);", outer_kind),
                                         .flags = writes ? "-DWRITES=1" : "-DWRITES=0"}
                                .compiled());
    loaded.emplace(specializer.specialize({snapshots}).object.bytes());
  }

  static Descriptor table_with(const Snapshot& snapshot) {
    Descriptor map(bpf_map_create(BPF_MAP_TYPE_HASH, nullptr, 4, 16, 1024, nullptr));
    for (const auto& [key, value] : snapshot.entries) store(map.get(), key, value);
    return map;
  }

  static void store(int map, const Bytes& key, const Bytes& value) {
    ASSERT_EQ(bpf_map_update_elem(map, key.data(), value.data(), BPF_ANY), 0);
  }

  void put(std::uint32_t slot, const Descriptor& inner) {
    store(loaded->map("tables"), bytes_of(slot), bytes_of(inner.get()));
  }

  /// `own` as the inner map 1.
  [[nodiscard]] Snapshot inner_snapshot() const {
    Snapshot snapshot{.map = inner_name("tables"), .is_vouched = true};
    for (const auto& [key, value] : own.entries) snapshot.entries[{1, 0, 0, 0, key[0], key[1], key[2], key[3]}] = value;
    return snapshot;
  }

  int arm_loaded() { return bpftrim_arm(loaded->get(), &outcome); }

  Bytes answer_to(const Bytes& key) { return answer_of(loaded->program("p"), key); }

  static Bytes answer_of(int program, const Bytes& key) {
    Bytes packet = packet_with(key).packet;
    packet[1] = 1;
    bpf_test_run_opts run{
        .sz = sizeof run, .data_in = packet.data(), .data_out = packet.data(), .data_size_in = 64, .data_size_out = 64};
    EXPECT_EQ(bpf_prog_test_run_opts(program, &run), 0);
    return {packet.begin() + kAnswerAt, packet.end()};
  }

  /// Attaches `loaded`, and watches it under traffic for the keys until a cycle has armed a fast path in that map.
  void watch_until_fast(std::optional<Watcher>& watcher, const Object& object, const std::string& map,
                        const Keys& asked) {
    write_file(scratch_file("watched.o"), object.bytes());
    loaded->attach("p", "xdp");
    watcher.emplace(read_inputs({scratch_file("watched.o")}), WatchOptions{.target = {kFarEnd},
                                                                           .claims = {.vouched = {"table", "tables"}},
                                                                           .guard = kGuardPin,
                                                                           .period = 0.1,
                                                                           .optimizer_seconds = 0});
    for (int cycles = 0; cycles < 500; ++cycles) {
      const CycleReport report = watcher->cycle();
      if (report.is_armed && std::ranges::count(report.sites, map, &SpecializationReport::Site::map) > 0) return;
      const LiveProgram program = LiveProgram::with_id(attached_program()).value();
      for (std::size_t i = 0; i < 20'000; ++i) answer_of(program.fd.get(), asked[i % asked.size()]);
    }
    ADD_FAILURE() << "no cycle has a fast path in " << map;
  }

  static Bytes attached_answer_to(const Bytes& key) {
    return answer_of(LiveProgram::with_id(attached_program()).value().fd.get(), key);
  }

  /// The second is there twice, and so is the hottest.
  static Keys spread_indices() {
    Keys indices;
    for (std::uint32_t i = 0; i < 110; ++i) indices.push_back(bytes_of(i * 1000));
    indices.push_back(indices[1]);
    return indices;
  }

  const Keys keys = random_keys(6, 4);
  const Snapshot own = table_of(keys);
  const Bytes other = table_value(7, 7);
  std::optional<StagedObject> loaded;
  bpftrim_outcome outcome{};
};

TEST_F(Arming, ComparesEveryInnerMap) {
  for (const char* kind : {"ARRAY_OF_MAPS", "HASH_OF_MAPS"}) {
    load_inner_lookup(kind, false, {inner_snapshot()});
    EXPECT_EQ(arm_loaded(), BPFTRIM_DIFFERS) << "there is none";
    const Descriptor inner = table_with(own);
    put(1, inner);
    put(3, table_with({}));
    ASSERT_EQ(arm_loaded(), 0);
    store(inner.get(), keys[0], other);
    EXPECT_EQ(answer_to(keys[0]), own.entries.at(keys[0]));
    EXPECT_EQ(arm_loaded(), BPFTRIM_DIFFERS);
    EXPECT_STREQ(outcome.map, "tables");
    EXPECT_EQ(answer_to(keys[0]), other);
    put(1, table_with(own));
    put(3, table_with(table_of(first_of(keys, 1))));
    EXPECT_EQ(arm_loaded(), BPFTRIM_DIFFERS) << "another one has an entry";
  }
}

TEST_F(Arming, ComparesTheKeysOfAMapOfMaps) {
  for (const char* kind : {"ARRAY_OF_MAPS", "HASH_OF_MAPS"}) {
    load_inner_lookup(kind, false, {{"tables"}});
    EXPECT_EQ(arm_loaded(), 0);
    put(5, table_with({}));
    EXPECT_EQ(arm_loaded(), BPFTRIM_DIFFERS);
  }
}

TEST_F(Arming, LeavesOnlyChangedEntriesOff) {
  load_inner_lookup("ARRAY_OF_MAPS", true, {inner_snapshot()});
  const Descriptor inner = table_with(own);
  put(1, inner);
  store(inner.get(), keys[0], other);
  ASSERT_EQ(bpf_map_delete_elem(inner.get(), keys[1].data()), 0);
  ASSERT_EQ(arm_loaded(), 0);
  EXPECT_EQ(outcome.entry_guards_off, 2);
  store(inner.get(), keys[2], other);
  EXPECT_EQ(answer_to(keys[0]), other);
  EXPECT_EQ(answer_to(keys[1]), Bytes(16));
  EXPECT_EQ(answer_to(keys[2]), own.entries.at(keys[2]));

  put(2, inner);
  store(inner.get(), keys[2], own.entries.at(keys[2]));
  ASSERT_EQ(arm_loaded(), 0);
  EXPECT_EQ(outcome.site_guards_off, 1) << "a program could write it under its other key";
  store(inner.get(), keys[2], other);
  EXPECT_EQ(answer_to(keys[2]), other);
}

TEST_F(Arming, ComparesOnlyTheCopiedElementsOfALargeArray) {
  const Keys indices = spread_indices();
  const Snapshot snapshot = table_of(indices);
  loaded.emplace(
      specialized(TableProgram{.type = "ARRAY", .capacity = 1 << 17}.compiled(), snapshot, indices).object.bytes());
  EXPECT_EQ(arm_loaded(), BPFTRIM_DIFFERS);
  for (const auto& [key, value] : snapshot.entries) store(loaded->map("table"), key, value);
  store(loaded->map("table"), bytes_of(6), other);
  ASSERT_EQ(arm_loaded(), 0);
  store(loaded->map("table"), indices[1], other);
  EXPECT_EQ(answer_to(indices[1]), snapshot.entries.at(indices[1]));
  EXPECT_EQ(answer_to(bytes_of(6)), other);
}

TEST_F(Arming, WatchFollowsInnerMaps) {
  REQUIRE_STAGE();
  on_stage([&] {
    const Object object =
        TableProgram{
            .body = kInnerLookup, .declarations = "TABLES(tables, ARRAY_OF_MAPS, HASH);", .flags = "-DWRITES=1"}
            .compiled();
    loaded.emplace(object.bytes());
    const Descriptor inner = table_with(own);
    put(1, inner);
    std::optional<Watcher> watcher;
    watch_until_fast(watcher, object, "tables[]", {keys[0]});
    store(inner.get(), keys[0], other);
    EXPECT_EQ(attached_answer_to(keys[0]), own.entries.at(keys[0]));
    put(1, table_with(table_of(keys, 1)));
    watcher->cycle();
    EXPECT_EQ(attached_answer_to(keys[0]), table_of(keys, 1).entries.at(keys[0]));
  });
}

TEST_F(Arming, WatchReadsTheSampledElementsOfALargeArray) {
  REQUIRE_STAGE();
  on_stage([&] {
    const Object object =
        TableProgram{.type = "ARRAY", .declarations = "TABLE(tables, HASH, 1);", .capacity = 1 << 20}.compiled();
    loaded.emplace(object.bytes());
    const Keys indices = spread_indices();
    const Bytes& index = indices[1];
    for (const Bytes& each : indices) store(loaded->map("table"), each, other);
    std::optional<Watcher> watcher;
    watch_until_fast(watcher, object, "table", indices);
    store(loaded->map("table"), index, table_value(8, 8));
    EXPECT_EQ(attached_answer_to(index), other);
    EXPECT_TRUE(watcher->cycle().updated.contains("table"));
    EXPECT_EQ(attached_answer_to(index), table_value(8, 8));
  });
}

}  // namespace
}  // namespace bpftrim
