// Proposals that the checker of specializations must refuse.

#include <gmock/gmock.h>
#include <linux/bpf.h>

#include "bpf/assembly.h"
#include "elf/file/byte_access.h"
#include "passes/specialize/fragments.h"
#include "passes/specialize/object_plan.h"
#include "passes/specialize/planner.h"
#include "proof/checking.h"
#include "proof/specialize/fragment_checker.h"
#include "support/random.h"

namespace bpftrim {
namespace {

using testing::HasSubstr;

Bytes two_words(std::uint32_t first, std::uint32_t second) {
  Bytes bytes;
  append_value(bytes, std::array{first, second});
  return bytes;
}

template <class Check>
std::string verdict_of(Check check) {
  try {
    check();
  } catch (const Refused& refusal) {
    return refusal.what();
  }
  return "proved";
}

/// A map with keys and values of two words, and the probe that the planner makes for it.
struct PlannedProbe {
  PlannedProbe(std::uint32_t type, const std::map<Bytes, Bytes>& entries, const KeyCounts& traffic = {},
               const std::vector<AccessSite>& sites = {})
      : use{.definition = {"table", {type, 8, 8}, 4096}, .sites = sites}, model(use, {.entries = entries}) {
    probe = plan_probe({model, {{{0, 4}, {4, 4}}, KeyClass::any(8)}, traffic, 3}, data, report).value();
  }

  std::string verdict(const Probe& proposed, const SnapshotModel& under) {
    return verdict_of([&] { FragmentChecker(solver, data).check_probe(proposed, under); });
  }
  std::string verdict(const Probe& proposed) { return verdict(proposed, model); }

  /// Whether a probe gives a key the snapshot's answer, or none.
  [[nodiscard]] bool is_right(const Probe& proposed, const Bytes& key) const {
    StageOutcome outcome;
    for (const ProbeStage& stage : proposed.stages) {
      if (outcome.exit == leave::kNext) outcome = run_stage(stage.code, key, data, 1);
    }
    const Label exit = outcome.exit == leave::kNext ? proposed.last : outcome.exit;
    if (exit == leave::kReal) return true;
    const Bytes* expected = model.lookups(std::min(read_at<std::uint32_t>(key, 0), 32U)).find(key);
    if (exit == leave::kNull || expected == nullptr) return exit == leave::kNull && expected == nullptr;
    const std::uint32_t offset = exit == leave::kFound ? outcome.found : proposed.entries.at(exit - leave::kFirstEntry);
    return std::equal(expected->begin(), expected->end(), &data.tables().at(offset));
  }

  MapUse use;
  SnapshotModel model;
  PrivateData data{64, 8};
  SpecializationReport::Site report;
  Probe probe;
  VerdictCache cache;
  Solver solver{cache, kReplayEffort};
};

std::map<Bytes, Bytes> hash_entries(std::uint32_t count) {
  std::map<Bytes, Bytes> entries;
  for (std::uint32_t i = 0; i < count; ++i) entries[two_words(i * 7, i % 3)] = two_words(i, 9);
  return entries;
}

/// 10.0.0.0/8, 10.1.0.0/16 and on inside it, and 10.1.1.0/24 and on inside the first of those.
std::map<Bytes, Bytes> nested_prefixes(std::uint32_t count) {
  std::map<Bytes, Bytes> entries{{two_words(8, 10), two_words(8, 0)}};
  for (std::uint32_t i = 1; i <= count; ++i) {
    entries[two_words(16, 10 | i << 8)] = two_words(16, i);
    entries[two_words(24, 10 | 1 << 8 | i << 16)] = two_words(24, i);
  }
  return entries;
}

/// Changes one field of one instruction, or drops it.
Probe mutant_of(Probe probe, Random& random) {
  Code& code = probe.stages[random.below(probe.stages.size())].code;
  const auto place = code.begin() + static_cast<std::ptrdiff_t>(random.below(code.size()));
  Insn& insn = *place;
  if (random.one_in(4)) {
    code.erase(place);
  } else if (insn.op == Op::Branch && random.one_in(2)) {
    insn.cond = random.pick(std::array{Cond::Eq, Cond::Gt, Cond::Lt, Cond::Set});
  } else if (insn.has_target()) {
    insn.label = leave::kNext + random.below(6);
  } else if (insn.op == Op::Load) {
    if (random.one_in(2)) insn.size = std::max(insn.size / 2, 1);
    if (random.one_in(2)) insn.off ^= 4;
  } else {
    insn.imm ^= 1 << random.below(8);
  }
  return probe;
}

/// The keys of the table, and those that differ from one in a bit.
std::vector<Bytes> keys_near(const SnapshotModel& model) {
  std::vector<Bytes> keys;
  for (const auto& [entry, value] : model.entries) {
    Bytes key = entry;
    if (model.is_lpm()) key[0] = 32;
    keys.push_back(key);
    for (int bit = 0; bit < 64; bit += 3) keys.emplace_back(key)[bit / 8] ^= 1 << bit % 8;
  }
  return keys;
}

void expect_no_wrong_mutant(PlannedProbe& planned, SitePass pass) {
  ASSERT_THAT(planned.report.passes, testing::Contains(pass));
  ASSERT_EQ(planned.verdict(planned.probe), "proved");
  const std::vector<Bytes> keys = keys_near(planned.model);
  Random random(7);
  int refused = 0;
  for (int round = 0; round < 80; ++round) {
    const Probe mutant = mutant_of(planned.probe, random);
    if (planned.verdict(mutant) != "proved") {
      ++refused;
      continue;
    }
    for (const Bytes& key : keys) ASSERT_TRUE(planned.is_right(mutant, key)) << "mutant " << round;
  }
  EXPECT_GT(refused, 40);
}

TEST(ProbeChecker, PassesNoWrongMutantOfCompares) {
  PlannedProbe planned(BPF_MAP_TYPE_HASH, hash_entries(3));
  expect_no_wrong_mutant(planned, SitePass::Compares);
}

TEST(ProbeChecker, PassesNoWrongMutantOfHashes) {
  PlannedProbe direct(BPF_MAP_TYPE_HASH, hash_entries(12));
  expect_no_wrong_mutant(direct, SitePass::Hashed);
  PlannedProbe prefixes(BPF_MAP_TYPE_LPM_TRIE, nested_prefixes(5));
  expect_no_wrong_mutant(prefixes, SitePass::Hashed);
}

TEST(ProbeChecker, RefusesTheProbeOfAnotherSnapshot) {
  PlannedProbe planned(BPF_MAP_TYPE_HASH, hash_entries(300));
  const auto verdict_for = [&](const std::map<Bytes, Bytes>& entries) {
    return planned.verdict(planned.probe, SnapshotModel(planned.use, {.entries = entries}));
  };
  EXPECT_EQ(verdict_for(hash_entries(300)), "proved");
  EXPECT_THAT(verdict_for(hash_entries(301)), HasSubstr("overlooks entries"));
  EXPECT_THAT(verdict_for(hash_entries(299)), HasSubstr("that the snapshot lacks"));
  std::map<Bytes, Bytes> changed = hash_entries(300);
  changed.begin()->second.back() ^= 1;
  EXPECT_THAT(verdict_for(changed), HasSubstr("differs from the snapshot"));
}

TEST(ProbeChecker, TakesNoCopyFromTheRoomOfTheManifest) {
  PlannedProbe planned(BPF_MAP_TYPE_HASH, {{two_words(1, 2), two_words(0, 0)}});
  EXPECT_EQ(planned.verdict(planned.probe), "proved");
  planned.probe.entries = {0};
  EXPECT_THAT(planned.verdict(planned.probe), HasSubstr("misplaced"));
}

TEST(ProbeChecker, KnowsThatTheLongestPrefixWins) {
  PlannedProbe planned(BPF_MAP_TYPE_LPM_TRIE, nested_prefixes(5));
  Probe shortest_first = planned.probe;
  std::swap(shortest_first.stages.at(1), shortest_first.stages.at(2));
  EXPECT_THAT(planned.verdict(shortest_first), HasSubstr("overlooks entries"));
  Probe of_any_length = planned.probe;
  of_any_length.stages.erase(of_any_length.stages.begin());
  EXPECT_THAT(planned.verdict(of_any_length), HasSubstr("prefix length"));
  Probe of_fewer_bits = planned.probe;
  of_fewer_bits.stages.at(1).mask.at(6) = 0xf0;
  EXPECT_NE(planned.verdict(of_fewer_bits), "proved");
}

TEST(ProbeChecker, WantsAShortPrefixUnderAllOfItsLongerKeys) {
  std::map<Bytes, Bytes> halves = nested_prefixes(5);
  halves[two_words(24, 11)] = two_words(23, 0);
  PlannedProbe planned(BPF_MAP_TYPE_LPM_TRIE, halves);
  halves.erase(two_words(24, 11));
  halves[two_words(23, 11)] = two_words(23, 0);
  EXPECT_THAT(planned.verdict(planned.probe, SnapshotModel(planned.use, {.entries = halves})),
              HasSubstr("overlooks entries"));
  PlannedProbe expanded(BPF_MAP_TYPE_LPM_TRIE, halves);
  EXPECT_EQ(expanded.probe.stages.size(), planned.probe.stages.size());
  EXPECT_EQ(expanded.verdict(expanded.probe), "proved");
}

TEST(ProbeChecker, HoldsEachKindOfMapToItsRules) {
  PlannedProbe planned(BPF_MAP_TYPE_HASH, hash_entries(12));
  const auto verdict_for = [&](std::uint32_t type, MapAccess access, Snapshot snapshot = {}) {
    const MapUse use{.definition = {"table", {type, 8, 8}}, .sites = {{.access = access}}};
    snapshot.entries = hash_entries(12);
    return planned.verdict(planned.probe, SnapshotModel(use, snapshot));
  };
  EXPECT_THAT(verdict_for(BPF_MAP_TYPE_LRU_HASH, MapAccess::Lookup), HasSubstr("protects its entry"));
  EXPECT_EQ(verdict_for(BPF_MAP_TYPE_LRU_HASH, MapAccess::Lookup, {.is_frozen = true}), "proved");
  EXPECT_THAT(verdict_for(BPF_MAP_TYPE_HASH, MapAccess::Update), HasSubstr("no such answer"));
  EXPECT_THAT(verdict_for(BPF_MAP_TYPE_HASH, MapAccess::ValueWrite), HasSubstr("no such answer"));
  EXPECT_THAT(verdict_for(BPF_MAP_TYPE_PERCPU_HASH, MapAccess::Lookup, {.differs_by_cpu = true}),
              HasSubstr("no such answer"));
}

TEST(ProbeChecker, GivesEachLruEntryAMarkOfItsOwn) {
  PlannedProbe planned(BPF_MAP_TYPE_LRU_HASH, hash_entries(12));
  ASSERT_EQ(planned.verdict(planned.probe), "proved");
  Probe one_mark = planned.probe;
  ASSERT_EQ(std::erase(one_mark.stages.back().code, parse_insn("r3 += r5")), 1);
  EXPECT_THAT(planned.verdict(one_mark), HasSubstr("not one entry's own"));
}

class GuardChecker : public testing::Test {
 protected:
  static Code with(Code code, std::string_view old_text, std::string_view new_text) {
    const auto found = std::ranges::find(code, parse_insn(old_text));
    EXPECT_NE(found, code.end()) << old_text;
    if (found != code.end()) *found = parse_insn(new_text);
    return code;
  }

  VerdictCache cache;
  Solver solver{cache, kReplayEffort};
  PrivateData data{0, 8};
  FragmentChecker checker{solver, data};
};

TEST_F(GuardChecker, AGuardGoesOnOnlyWhileItHolds) {
  const auto verdict = [&](const Code& code, std::uint32_t version) {
    return verdict_of([&] { checker.check_guard(code, version); });
  };
  EXPECT_EQ(verdict(guard_test(5), 5), "proved");
  EXPECT_THAT(verdict(guard_test(5), 7), HasSubstr("does not hold"));
  EXPECT_THAT(verdict(guard_test(0), 0), HasSubstr("while it is off"));
  EXPECT_THAT(verdict(with(guard_test(5), "r3 = *(u32 *)(r3 + 0)", "r3 = *(u16 *)(r3 + 0)"), 5),
              HasSubstr("does not hold"));
  EXPECT_THAT(verdict(site_guard_test(0), kSiteGuardHolds), HasSubstr("does not hold"));
  EXPECT_EQ(verdict_of([&] { checker.check_site_guard(site_guard_test(2), 2); }), "proved");
  EXPECT_THAT(verdict_of([&] { checker.check_site_guard(site_guard_test(2), 4); }), HasSubstr("does not hold"));
}

TEST_F(GuardChecker, AnUpdateClearsItsSiteGuardAndKeepsItsArguments) {
  const auto verdict = [&](const Code& code) { return verdict_of([&] { checker.check_clearing(code, 2); }); };
  const Code clearing = site_guard_clearing(2);
  EXPECT_EQ(verdict(clearing), "proved");
  EXPECT_THAT(verdict(site_guard_clearing(4)), HasSubstr("other than its site guard"));
  EXPECT_THAT(verdict(with(clearing, "r5 = *(u8 *)(r0 + 2)", "r5 = *(u8 *)(r0 + 3)")),
              HasSubstr("leaves its site guard on"));
  Code clobbering = clearing;
  clobbering.insert(clobbering.begin(), parse_insn("r4 = 0"));
  EXPECT_THAT(verdict(clobbering), HasSubstr("changes a register"));
}

TEST_F(GuardChecker, ASamplerLeavesNoTrace) {
  const LookupArguments in_packet{.map = 1, .key_size = 4, .spare_slot = -24};
  const Code sampler = sampler_code({.ring_size = 4}, in_packet, {{{0, 4}}}, data);
  const auto verdict = [&](const Code& code, const LookupArguments& arguments) {
    return verdict_of([&] { checker.check_sampler(code, arguments); });
  };
  EXPECT_EQ(verdict(sampler, in_packet), "proved");
  EXPECT_THAT(verdict(sampler, {.map = 2, .key_size = 4, .spare_slot = -24}), HasSubstr("changes a register"));
  EXPECT_THAT(verdict(sampler, {.map = 1, .key_size = 4, .spare_slot = -32}), HasSubstr("stores a pointer"));
  EXPECT_THAT(verdict(with(sampler, "*(u32 *)(r0 + 12) = r3", "*(u32 *)(r2 + 0) = r3"), in_packet),
              HasSubstr("not its own"));
}

TEST(UnfoldingChecker, RefusesAbstractStatesThatAreNotEstablished) {
  REQUIRE_TOOL(kClang);
  const ObjectSurvey survey(from_tables_c(R"(
    const volatile __u8 limit;
    __attribute__((naked)) XDP(p) {
      asm volatile("r0 = 1; if r1 == 0 goto +3; r2 = %[limit] ll; r0 = *(u8 *)(r2 + 0); r0 += 1; exit" :: [limit] "i"(&limit));
    })"));
  const GivenBytes given = given_bytes(survey.object, {{"limit", {40}}});
  const FunctionPlan plan{&survey, index_of(survey.object, "p"), &given};
  PrivateData data(0, 0);
  const auto verdict = [&](const Unfolding& unfolding) {
    return verdict_of([&] { check_unfolding(unfolding, plan, data); });
  };

  const Unfolding apart = unfold(plan, data, Splitting::ByValues, {}, 100).value();
  EXPECT_THAT(to_text(check_unfolding(apart, plan, data).code, plan.code().environment()), HasSubstr("r0 = 41"));
  const Unfolding joined = unfold(plan, data, Splitting::Never, {}, 100).value();
  ASSERT_EQ(joined.nodes.size(), 3);
  EXPECT_EQ(verdict(joined), "proved");

  Unfolding wrong = joined;
  wrong.nodes[2].point.state.known[{0}] = {Known::Kind::Folded, 40};
  EXPECT_THAT(verdict(wrong), HasSubstr("not established"));
  wrong = joined;
  wrong.nodes[1].point.state.is_guarded = true;
  EXPECT_THAT(verdict(wrong), HasSubstr("not established"));
  wrong = joined;
  wrong.nodes[0].point.state.is_guarded = true;
  EXPECT_THAT(verdict(wrong), HasSubstr("the entry assumes"));
  wrong = joined;
  std::swap(wrong.nodes[0].next[0], wrong.nodes[0].next[1]);
  EXPECT_THAT(verdict(wrong), HasSubstr("another place"));
}

}  // namespace
}  // namespace bpftrim
