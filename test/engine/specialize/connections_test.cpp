// Maps that the programs write, with a guard for each copied entry. As in guards_test.cpp, the map has other values
// than the snapshot, which shows who answers.

#include "elf/file/byte_access.h"
#include "passes/specialize/fragments.h"
#include "specialize/proposed.h"

namespace bpftrim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Orders that only write, and the one that counts in place if the key's last byte is 17.
constexpr std::uint8_t kInsert = 1, kRemove = 2, kOverwrite = 3;
constexpr const char* kConnectionTable = "KEY(); OBEY(); if (packet[0]) return 0; LOOK_UP();";
constexpr const char* kStampedTable = R"(
  KEY(); OBEY();
  if (packet[0] == 3) {
    struct value* old = bpf_map_lookup_elem(&table, &key);
    if (old) old->number = 3;
  }
  if (packet[0]) return 0;
  struct value* value = bpf_map_lookup_elem(&table, &key);
  if (value && key.bytes[3] == 17) value->wide++;
  return answer(packet, value);)";

class Connections : public RunsTables {
 protected:
  static Keys with_protocol(Keys keys, std::uint8_t protocol) {
    for (Bytes& key : keys) key[3] = protocol;
    return keys;
  }

  [[nodiscard]] std::vector<Bytes> answers(const Object& object, const std::vector<TestInput>& packets) const {
    std::vector<Bytes> all = answers_in(run_on(armed(object), live, packets));
    std::vector<Bytes> asked;
    for (std::size_t i = 0; i < packets.size(); ++i) {
      if (packets[i].packet[0] == 0) asked.push_back(all[i]);
    }
    return asked;
  }

  /// Mostly lookups of hot keys, among writes of every kind to any key.
  [[nodiscard]] std::vector<TestInput> churn(std::uint64_t seed, std::size_t strangers) const {
    Random random(seed);
    Keys all = random_keys(strangers, 4, 5);
    all.insert(all.end(), keys.begin(), keys.end());
    std::vector<TestInput> packets;
    for (std::uint32_t i = 0; i < 4000; ++i) {
      const bool is_write = random.below(3) == 0;
      const Bytes& key =
          !is_write && random.below(4) != 0 ? hot[random.below(hot.size())] : all[random.below(all.size())];
      const std::array<std::uint8_t, 6> orders{kInsert, kInsert, kInsert, kInsert, kRemove, kOverwrite};
      packets.push_back(packet_with(key, is_write ? orders.at(random.below(orders.size())) : 0, table_value(i, i)));
    }
    return packets;
  }

  const Keys keys = with_protocol(random_keys(40, 4), 6);
  const Keys hot = first_of(keys, 8);
  const Snapshot snapshot = table_of(keys);
  const Snapshot live = table_of(keys, 1);
  const Bytes stored = table_value(7, 7);
  const TestInput ask = packet_with(keys[0]);
  const TestInput newcomer = packet_with({1, 2, 3, 6}, kInsert, stored);
  const Bytes copied = snapshot.entries.at(keys[0]);
  const Bytes real = live.entries.at(keys[0]);
};

TEST_F(Connections, AWriteClearsOnlyTheGuardOfItsOwnKey) {
  const Object result = specialized(TableProgram{.body = kConnectionTable}.compiled(), snapshot, hot).object;
  EXPECT_THAT(answers(result, {newcomer, ask, packet_with(keys[1], kInsert, stored), packet_with(keys[2], kRemove), ask,
                               packet_with(keys[1]), packet_with(keys[2])}),
              ElementsAre(copied, copied, stored, IsEmpty()));
}

TEST_F(Connections, AnInsertionIntoAnLruMapCostsEachEntryOneRealLookup) {
  const Object original = TableProgram{"LRU_HASH", 4, kConnectionTable}.compiled();
  EXPECT_THAT(answers(specialized(original, snapshot, hot).object,
                      {ask, ask, packet_with(keys[30], kRemove), ask, newcomer, ask, ask}),
              ElementsAre(real, copied, copied, real, copied));

  Snapshot loose = snapshot;
  loose.slack = 2;
  const SpecializedObject result = specialized(original, loose, hot);
  EXPECT_THAT(result.report.assumptions, testing::Contains(HasSubstr("outlasts so many insertions: table (2)")));
  EXPECT_THAT(
      answers(result.object, {ask, newcomer, newcomer, ask, newcomer, ask, ask, packet_with(keys[0], kRemove), ask}),
      ElementsAre(real, copied, real, copied, IsEmpty()));
}

TEST_F(Connections, AnEvictedEntryIsNotAnswered) {
  const Object original = TableProgram{.type = "LRU_HASH", .body = kConnectionTable, .capacity = 512}.compiled();
  std::vector<TestInput> packets{ask, ask};
  for (const Bytes& key : random_keys(3000, 4, 2))
    packets.insert(packets.end(), {packet_with(key, kInsert), packet_with(key)});
  packets.insert(packets.end(), {ask, ask});
  std::vector<Bytes> asked = answers(specialized(original, snapshot, hot).object, packets);
  asked.erase(asked.begin() + 2, asked.end() - 2);
  EXPECT_THAT(asked, ElementsAre(real, copied, IsEmpty(), IsEmpty()));
}

TEST_F(Connections, ACopyStandsInOnlyForKeysWhoseValuesAreOnlyRead) {
  const Bytes stamped{9, 9, 9, 17};
  Snapshot both = snapshot;
  both.entries[stamped] = stored;
  Keys asked = hot;
  asked.push_back(stamped);
  const Object original = TableProgram{.body = kStampedTable}.compiled();
  const SpecializedObject result = specialized(original, both, asked);
  EXPECT_EQ(read_manifest(result.object).value().maps.at(0).listed_keys.size(), hot.size());
  EXPECT_THAT(result.report.sites, testing::Contains(testing::Field(&SpecializationReport::Site::reason,
                                                                    HasSubstr("its result may be written"))));
  Bytes overwritten = real;
  write_at(overwritten, 0, 3U);
  EXPECT_THAT(answers(result.object, {packet_with(keys[1], kOverwrite), ask, packet_with(keys[0], kOverwrite), ask}),
              ElementsAre(copied, overwritten));
  expect_same(original, result.object, both, {packet_with(stamped), ask, packet_with(stamped)});
}

TEST_F(Connections, NoCopyIsReadAfterAWriteOfTheSameRun) {
  const Object original = TableProgram{.body = R"(
    KEY();
    if (packet[0] == 2) bpf_map_delete_elem(&table, &key);
    const struct value* first = bpf_map_lookup_elem(&table, &key);
    struct value* second = bpf_map_lookup_elem(&table, &key);
    if (second) second->number++;
    return answer(packet, first);)"}
                              .compiled();
  EXPECT_EQ(specialized(original, snapshot, hot).report.maps.at(0).cover, Cover::Unused);
}

TEST_F(Connections, ChurnEndsAsItDoesWithoutCopies) {
  for (const char* body : {kConnectionTable, kStampedTable}) {
    for (const auto& [type, strangers] : {std::pair("HASH", 300), std::pair("LRU_HASH", 3000)}) {
      SCOPED_TRACE(fmt::format("{} {}", type, body));
      const Object original = TableProgram{.type = type, .body = body, .capacity = 512}.compiled();
      const SpecializedObject result = specialized(original, snapshot, hot);
      ASSERT_EQ(result.report.maps.at(0).cover, Cover::EntryGuards);
      expect_same(original, result.object, snapshot, churn(1, strangers));
    }
  }
}

TEST_F(Connections, AnUpdateWhoseKeyMayChangeClearsTheSiteGuard) {
  const Object original = TableProgram{.body = R"(
    KEY(); OBEY();
    if (packet[0] == 3) bpf_map_delete_elem(&table, &shared);
    if (packet[0]) return 0;
    LOOK_UP();)",
                                       .declarations = "struct key shared;"}
                              .compiled();
  EXPECT_THAT(answers(specialized(original, snapshot, hot).object, {newcomer, ask, packet_with({}, 3), ask}),
              ElementsAre(copied, real));
}

TEST_F(Connections, AReleasedRecordKeepsItsSiteGuard) {
  Specializer specializer(TableProgram{.body = kConnectionTable}.compiled());
  const SpecializedObject result = specializer.specialize(
      {.snapshots = {snapshot}, .traffic = traffic_of(specializer, hot), .is_first_edition = true});
  EXPECT_EQ(result.report.maps.at(0).cover, Cover::SiteGuard);
  EXPECT_THAT(answers(result.object, {ask, newcomer, ask}), ElementsAre(copied, real));
}

TEST_F(Connections, TheCheckerWantsEachWriteToClearItsKeysGuard) {
  ProposedProgram p({"LRU_HASH", 4, kConnectionTable}, table_of(hot));
  const auto guards = [&]() -> EntryGuards& { return p.proposal.data.entry_guards.begin()->second; };
  const auto write = [&]() -> WritePlan& { return p.plan().writes.begin()->second; };
  p.plan().writes.erase(p.plan().writes.begin());
  EXPECT_THAT(p.refusal(), HasSubstr("does not clear"));
  write().finder = {make_jump(leave::kNext)};
  EXPECT_THAT(p.refusal(), HasSubstr("its own guard"));
  write().finder.insert(write().finder.begin(), make_constant(2, 0));
  EXPECT_THAT(p.refusal(), testing::Ne("proved"));
  write().read_only_keys = KeyClass::any(4);
  EXPECT_THAT(p.refusal(), HasSubstr("does not fit"));
  write().clearing = site_guard_clearing(2);
  EXPECT_THAT(p.refusal(), HasSubstr("other than its site guard"));
  std::swap(guards().numbers.at(hot[0]), guards().numbers.at(hot[1]));
  EXPECT_THAT(p.refusal(), HasSubstr("its own guard"));
  guards().numbers.at(hot[0]) = guards().numbers.at(hot[1]);
  EXPECT_THAT(p.refusal(), HasSubstr("one entry's own"));
  guards().offset = guards().counters;
  EXPECT_THAT(p.refusal(), HasSubstr("misplaced"));
  guards().counters += 8;
  EXPECT_THAT(p.refusal(), HasSubstr("cannot have such"));
}

TEST_F(Connections, TheCheckerDecidesWhichKeysAreOnlyRead) {
  const Snapshot few = table_of(hot);
  const ObjectSurvey survey(TableProgram{.body = kStampedTable}.compiled());
  const MapUse& use = *survey.use_of("table");
  Specialization given{{few}};
  for (const AccessSite& site : use.sites) given.traffic[site.id] = {{hot[0], 100}, {hot[1], 100}};
  const SpecializationGoal goal(survey, given);
  SpecializationProposal honest = ObjectPlan(goal).proposal;
  ASSERT_EQ(add_residual_functions(goal, honest), std::nullopt);
  VerdictCache cache;
  Solver solver(cache, kReplayEffort);
  EXPECT_EQ(check_specialization(goal, honest, solver).relied_on().size(), 1);
  const auto spoiled = [&](const std::optional<KeyClass>& keys, bool is_write) {
    SpecializationProposal proposal = honest;
    FunctionPlan& plan = proposal.plans.at(index_of(survey.object, "p"));
    for (auto& [at, lookup] : plan.lookups) {
      if (lookup.probe && !is_write) lookup.read_only_keys = keys;
    }
    for (auto& [at, write] : plan.writes) {
      if (is_write && plan.lookups.contains(at)) write.read_only_keys = keys;
    }
    return [&, proposal] { check_specialization(goal, proposal, solver); };
  };
  const auto refused = [](const char* why) { return testing::ThrowsMessage<Refused>(HasSubstr(why)); };
  EXPECT_THAT(spoiled(std::nullopt, false), refused("a copy may be written"));
  EXPECT_THAT(spoiled(KeyClass::any(4), false), refused("a copy may be written"));
  EXPECT_THAT(spoiled(KeyClass{{0, 0, 0, 255}, {0, 0, 0, 1}}, false), refused("a copy may be written"));
  EXPECT_THAT(spoiled(KeyClass::any(4), true), refused("written under its guard"));
}

}  // namespace
}  // namespace bpftrim
