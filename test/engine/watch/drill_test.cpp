// `bpftrim watch` under traffic and updates: see rig/drill.cpp. On this machine's kernel it gets a pinned guard and is
// told to trust every map, so that it attaches no hook and looks at no other program. The rest is tested in a guest.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <sstream>

#include "hooks/hook_guest.h"
#include "support/scanner.h"
#include "watch/oracle.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

constexpr const char* kEngine = BPFTRIM_BINARY_DIR "/bpftrim";
constexpr const char* kDrill = BPFTRIM_BINARY_DIR "/bpftrim_watch_drill";

struct DrillCounts {
  explicit DrillCounts(std::string text) : output(std::move(text)) {
    std::istringstream(std::string(split(output, '\n').back())) >> packets >> lost >> stale >> updates >> swaps >>
        armed_changes;
  }

  void expect_flawless(int least_swaps) const {
    EXPECT_GT(packets, updates) << output;
    EXPECT_GE(swaps, least_swaps) << output;
    EXPECT_EQ(lost, 0) << output;
    EXPECT_EQ(stale, 0) << output;
  }

  std::string output;
  long packets = 0, lost = 0, stale = 0, updates = 0, swaps = 0, armed_changes = 0;
};

fs::path oracle_for(std::string_view place) {
  return oracle_file(place.starts_with("tc") ? "-DFOR_TC" : "-DWITH_SIBLING");
}

DrillCounts drill_here(const std::string& place, const std::string& rest) {
  return DrillCounts(run(fmt::format("'{}' '{}' '{}' {} {} --period 0.03 --vouch small --vouch routes --vouch slots",
                                     kDrill, kEngine, oracle_for(place).string(), place, rest)));
}

TEST(WatchDrill, SwapsOnEveryKindOfAttachment) {
  REQUIRE_STAGE();
  std::string missing;
  for (const std::string place : {"xdp", "xdp-generic", "tc-ingress", "tc-egress", "tcx"}) {
    SCOPED_TRACE(place);
    try {
      on_stage([&] { StagedObject(read_file(oracle_for(place))).attach("oracle", place); });
    } catch (const EnvironmentError& error) {
      missing += std::string(error.what()) + "; ";
      continue;
    }
    drill_here(place, "guard k 3 7 --time 0.02").expect_flawless(4);
  }
  if (!missing.empty()) GTEST_SKIP() << missing << "the other kinds were tested";
}

TEST(WatchDrill, FindsStaleAnswersWhenNobodyClearsTheGuard) {
  REQUIRE_STAGE();
  const DrillCounts counts = drill_here("xdp", "nobody - 6 3 --time 0");
  EXPECT_GT(counts.stale, 0) << counts.output;
  EXPECT_EQ(counts.lost, 0);
}

fs::path relay_for(std::string_view place, const std::string& flags = "") {
  return watch_fixture("relay", (place.starts_with("tc") ? "-DFOR_TC " : "") + flags);
}

DrillCounts chain_drill_here(const std::string& what, const std::string& place, const std::string& rest) {
  return DrillCounts(run(fmt::format("'{}' {} '{}' '{}' '{}' {} {} --period 0.02 --time 0", kDrill, what, kEngine,
                                     relay_for(place).string(), relay_for(place, "-DSTRANGER").string(), place, rest)));
}

TEST(WatchDrill, FollowsChangingSlots) {
  REQUIRE_STAGE();
  chain_drill_here("slots", "xdp", "guard 12 1").expect_flawless(12);
  chain_drill_here("slots", "tcx-merged", "guard 6 1").expect_flawless(6);
}

TEST(WatchDrill, FollowsChangingFilters) {
  REQUIRE_STAGE();
  chain_drill_here("attachments", "tc-ingress", "guard 12 1").expect_flawless(8);
}

TEST(WatchDrill, FindsWrongChainsWhenAttachmentsGoUnannounced) {
  REQUIRE_STAGE();
  const DrillCounts counts = chain_drill_here("attachments", "tc-ingress", "nobody 4 1");
  EXPECT_GT(counts.stale, 0) << counts.output;
}

TEST(WatchDrill, FindsStaleChainsWhenNobodyClearsTheGuard) {
  REQUIRE_STAGE();
  const DrillCounts counts = chain_drill_here("slots", "xdp", "nobody 4 1");
  EXPECT_GT(counts.stale, 0) << counts.output;
  EXPECT_EQ(counts.lost, 0);
}

class WatchInGuest : public testing::Test {
 protected:
  static void TearDownTestSuite() { guest.reset(); }

  void SetUp() override {
    REQUIRE_TOOL(kClang);
    REQUIRE_TOOL("qemu-system-x86_64");
    if (!fs::exists(kHookRig)) GTEST_SKIP() << "libxdp-dev is not installed";
    try {
      if (!guest) boot();
    } catch (const EnvironmentError& error) {
      GTEST_SKIP() << error.what();
    }
  }

  static DrillCounts drill(const std::string& place, const std::string& rest) {
    return drill(oracle_for(place), place, rest);
  }

  static DrillCounts drill(const fs::path& object, const std::string& place, const std::string& rest) {
    guest->copy_in(object);
    return DrillCounts(
        ask(fmt::format("run bpftrim_watch_drill bpftrim {} {} {}", object.filename().string(), place, rest)));
  }

  static DrillCounts chain_drill(const std::string& what, const std::string& place, const std::string& rest) {
    std::string files;
    for (const fs::path& object : {relay_for(place), relay_for(place, "-DSTRANGER")}) {
      guest->copy_in(object);
      files += ' ' + object.filename().string();
    }
    return DrillCounts(
        ask(fmt::format("run bpftrim_watch_drill {} bpftrim{} {} {} --period 0.1 --time 0", what, files, place, rest)));
  }

  static void copy_in_as(const fs::path& file, const std::string& name) {
    guest->ask("write " + name, {}, read_file(file));
  }

  static std::string ask(const std::string& request) { return guest->ask(request, {}); }

 private:
  static void boot() {
    guest = std::make_unique<HookGuest>();
    std::set<fs::path> files{kEngine, kDrill};
    std::istringstream libraries(run(fmt::format("ldd '{}' '{}'", kEngine, kDrill)));
    for (std::string word; libraries >> word;) {
      if (word.starts_with('/') && !word.ends_with(':')) files.insert(word);
    }
    for (const fs::path& file : files) guest->copy_in(file);
  }

  inline static std::unique_ptr<HookGuest> guest;  // NOLINT(readability-identifier-naming)
};

TEST_F(WatchInGuest, TheHookClearsTheGuardWhenACoveredMapMayChange) {
  EXPECT_THAT(
      split(ask("run bpftrim_watch_drill probe"), '\n'),
      testing::ElementsAre("no hook: on", "update: off", "delete: off", "lookup and delete: off", "update batch: off",
                           "delete batch: off", "lookup and delete batch: off", "lookup: on",
                           "update of another map: on", "update of a counted map: on", "counted: 1", "own load: on",
                           "other's load: off", "other's end: on", "owner's end: off"));
}

TEST_F(WatchInGuest, TheHookSeesEveryChangeOfSlotsAndAttachments) {
  EXPECT_THAT(split(ask("run bpftrim_watch_drill probe rewiring"), '\n'),
              testing::ElementsAre("list; close a link; add a filter; remove a filter;", "list;"));
}

/// The object's own second program uses that map from the start, and is no obstacle.
TEST_F(WatchInGuest, LeavesAMapAloneOnceAnotherProgramWritesIt) {
  drill("xdp-link", "hook s 1 3 --period 0.1 --time 0").expect_flawless(3);
}

TEST_F(WatchInGuest, StaysRightAcrossAKill) {
  drill("tc-ingress", "hook k 1 12 --period 0.1 --time 0").expect_flawless(3);
}

TEST_F(WatchInGuest, SeesTheUpdatesOfAnInnerMap) {
  const DrillCounts counts =
      drill(oracle_file("-DWITH_HOLDER"), "xdp", "hook - 2 3 --period 0.1 --time 0 --vouch small_holder");
  EXPECT_THAT(counts.output, testing::HasSubstr(R"("map":"small_holder[]")"));
  counts.expect_flawless(2);
}

TEST_F(WatchInGuest, SwapsInATcxLink) { drill("tcx-link", "guard - 1 1 --period 0.1 --time 0").expect_flawless(1); }

TEST_F(WatchInGuest, GivesWayToAnExtension) {
  const DrillCounts counts = drill(oracle_file("-DWITH_POLICY"), "xdp", "guard x 1 1 --period 0.1 --time 0");
  EXPECT_THAT(counts.output, testing::HasSubstr("same_policy replaces a function of the program"));
  counts.expect_flawless(1);
}

TEST_F(WatchInGuest, SharesTheDispatcherWithLibxdp) {
  copy_in_as(relay_for("xdp"), "neighbour.o");
  drill(oracle_file(), "libxdp", "hook d 1 1 --period 0.1 --time 0").expect_flawless(3);
}

TEST_F(WatchInGuest, FusesUnderTheDispatcher) { chain_drill("slots", "libxdp", "hook 2 1").expect_flawless(3); }

TEST_F(WatchInGuest, MergesProgramsAsTheyComeAndGo) {
  chain_drill("attachments", "tcx", "hook 4 1").expect_flawless(4);
}

TEST_F(WatchInGuest, RefusesToStartWithoutAHook) {
  try {
    drill("xdp", "hook b 1 1");
    ADD_FAILURE() << "it has started";
  } catch (const EnvironmentError& error) {
    EXPECT_THAT(error.what(), testing::HasSubstr("updates of routes, slots, small would go unseen"));
    EXPECT_THAT(error.what(), testing::HasSubstr("watch has ended with 3"));
  }
}

/// BPFTRIM_DRILL holds the drill's arguments from the place on, after "slots" or "attachments" if it is to change
/// those.
TEST_F(WatchInGuest, DISABLED_RunsAsAsked) {
  const char* asked = std::getenv("BPFTRIM_DRILL");
  std::istringstream words(asked != nullptr ? asked : "xdp hook ks 100 100 --period 0.1 --time 0");
  std::string first;
  words >> first;
  const bool changes_chain = first == "slots" || first == "attachments";
  std::string place = first;
  if (changes_chain) words >> place;
  std::string rest;
  std::getline(words >> std::ws, rest);
  const DrillCounts counts = changes_chain ? chain_drill(first, place, rest) : drill(place, rest);
  fmt::print("{} updates, {} swaps, {} packets, {} lost, {} stale\n", counts.updates, counts.swaps, counts.packets,
             counts.lost, counts.stale);
  if (changes_chain) fmt::print("{} of the updates waited for a fused and armed generation\n", counts.armed_changes);
  counts.expect_flawless(1);
}

}  // namespace
}  // namespace bpftrim
