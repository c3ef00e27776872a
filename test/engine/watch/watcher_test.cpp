// Cycles one by one, with test runs for traffic. As in drill_test.cpp, every watch here has a pinned guard and trusts
// every map.

#include "driver/watch/watcher.h"

#include <gmock/gmock.h>

#include <csignal>

#include "include/bpftrim/manifest.h"
#include "support/command.h"
#include "watch/oracle.h"

namespace bpftrim {
namespace {

using testing::Contains;
using testing::HasSubstr;

constexpr std::uint32_t kFlowCount = 8192;
constexpr double kPeriod = 0.1;

/// `oracle.c` with many flows, attached.
class WatchedOracle {
 public:
  explicit WatchedOracle(const std::string& flags = "-DWITH_FLOWS")
      : file_(oracle_file(flags)), object_(read_file(file_)) {
    object_.attach("oracle", "xdp");
    original_ = attached_program();
    if (!flags.starts_with("-DWITH_FLOWS")) return;
    for (std::uint32_t key = 0; key < kFlowCount; ++key) store_unseen(map("flows"), key, key + 1);
  }

  void watch(MapClaims claims) {
    watcher_.emplace(read_inputs({file_}), WatchOptions{.target = {kFarEnd},
                                                        .claims = std::move(claims),
                                                        .guard = kGuardPin,
                                                        .period = kPeriod,
                                                        .optimizer_seconds = 0});
  }

  /// Traffic and cycles in turn, until a cycle is as wanted. Returns the notes up to there.
  std::vector<std::string> run_until(const std::function<void(int program, std::uint32_t number)>& packet,
                                     const std::function<bool(const CycleReport&)>& is_wanted) {
    std::vector<std::string> notes;
    for (int cycles = 0; cycles < 500; ++cycles) {
      const CycleReport report = watcher_->cycle();
      notes.insert(notes.end(), report.notes.begin(), report.notes.end());
      if (is_wanted(report)) return notes;
      const LiveProgram program = LiveProgram::with_id(attached_program()).value();
      for (std::uint32_t i = 0; i < 5000; ++i) packet(program.fd.get(), ++packets_);
    }
    ADD_FAILURE() << "no such cycle: " << testing::PrintToString(notes);
    return notes;
  }

  [[nodiscard]] Question ask(std::uint32_t key) const {
    return ask_oracle(LiveProgram::with_id(attached_program())->fd.get(), key);
  }
  [[nodiscard]] int map(const std::string& name) const { return object_.map(name); }
  [[nodiscard]] bool has_original() const { return attached_program() == original_; }
  std::optional<Watcher>& watcher() { return watcher_; }

 private:
  std::filesystem::path file_;
  StagedObject object_;
  std::uint32_t original_ = 0;
  std::uint32_t packets_ = 0;
  std::optional<Watcher> watcher_;
};

const MapClaims kTrustAll{.vouched = {"small", "routes", "slots", "flows"}};

bool has_hot_keys(const CycleReport& report) {
  return report.is_armed && std::ranges::any_of(report.sites, [](const auto& site) {
           return site.map == "flows" && site.passes.front() == SitePass::HotKeys;
         });
}

std::vector<std::string> watch_command(const std::string& file, std::vector<std::string> flags) {
  flags.insert(flags.begin(), {"watch", file, "--guard", kGuardPin, "--time", "0"});
  for (const char* map : {"small", "routes", "slots"}) flags.insert(flags.end(), {"--vouch", map});
  return flags;
}

std::string outcome_of(const std::string& file, const std::vector<std::string>& flags) {
  const Finished finished = EngineProcess(watch_command(file, flags)).wait();
  return fmt::format("{} {}{}", finished.code, finished.out, finished.err);
}

TEST(Watcher, LearnsHotKeysAndThenStopsSampling) {
  REQUIRE_STAGE();
  on_stage([] {
    WatchedOracle oracle;
    oracle.watch(kTrustAll);
    const auto packet = [](int program, std::uint32_t number) {
      ASSERT_EQ(+ask_oracle(program, number % 20).answers[3], number % 20 + 1);
    };
    oracle.run_until(packet, [](const CycleReport& cycle) { return has_hot_keys(cycle) && cycle.open_samplers == 0; });
    store_unseen(oracle.map("flows"), 3, 99);
    EXPECT_EQ(+oracle.ask(3).answers[3], 4) << "the copy answers";
    oracle.watcher().reset();
    EXPECT_TRUE(oracle.has_original());
  });
}

TEST(Watcher, KeepsHotKeysWhileOtherFlowsCome) {
  REQUIRE_STAGE();
  on_stage([] {
    WatchedOracle oracle;
    oracle.watch(kTrustAll);
    const auto packet = [](int program, std::uint32_t number) {
      const std::uint32_t lesson = number % 100 == 0 ? number : 0;
      ask_oracle(program, lesson != 0 ? kFlowCount + number / 100 % 1000 : 1 + number % 20, lesson);
    };
    oracle.run_until(packet, has_hot_keys);
    EXPECT_THAT(oracle.run_until(packet, [](const CycleReport& cycle) { return cycle.open_samplers == 0; }),
                testing::IsEmpty());
    EXPECT_EQ(+oracle.ask(3).answers[3], 4);
    store_unseen(oracle.map("flows"), 3, 99);
    EXPECT_EQ(+oracle.ask(3).answers[3], 4) << "the copy answers";
  });
}

TEST(Watcher, BacksOffFromAMapWhoseHotEntriesTheProgramKeepsWriting) {
  REQUIRE_STAGE();
  on_stage([] {
    WatchedOracle oracle;
    oracle.watch(kTrustAll);
    const auto packet = [](int program, std::uint32_t number) {
      ask_oracle(program, number % 20, number % 101 == 0 ? number : 0);
    };
    oracle.run_until(packet, has_hot_keys);
    EXPECT_THAT(oracle.run_until(packet, [](const CycleReport& cycle) { return !cycle.notes.empty(); }),
                Contains("flows rests for 0.2 s: the program writes its hot entries at once"));
  });
}

TEST(Watcher, RunsTheOriginalWhenNothingPays) {
  REQUIRE_STAGE();
  on_stage([] {
    WatchedOracle oracle("-DWITH_FLOWS -DONLY_FLOWS");
    oracle.watch({.vouched = {"flows"}});
    const auto packet = [](int program, std::uint32_t number) { ask_oracle(program, number * 2654435761U >> 12); };
    const auto is_restored = [](const CycleReport& cycle) { return cycle.action == CycleReport::Action::Restored; };
    EXPECT_THAT(oracle.run_until(packet, is_restored), Contains(HasSubstr("the lookup in flows at oracle+")));
    EXPECT_TRUE(oracle.has_original());
    oracle.run_until(packet, [](const CycleReport& cycle) { return cycle.open_samplers == 1; });
  });
}

TEST(Watcher, LeavesAloneWhatMayBeWrittenUnseen) {
  REQUIRE_STAGE();
  on_stage([] {
    WatchedOracle oracle("-DWITH_FLOWS -DSLOT_FLAGS=BPF_F_MMAPABLE");
    oracle.watch({.frozen = {"small"}, .vouched = {"routes"}});
    EXPECT_THAT(oracle.watcher()->cycle().notes,
                testing::ElementsAre(HasSubstr("flows is left alone: the program updates it"),
                                     HasSubstr("slots is left alone: it can be mapped into memory")));
    EXPECT_EQ(oracle.watcher()->cycle().action, CycleReport::Action::Kept);
    store_unseen(oracle.map("small"), 1, 2);
    EXPECT_THAT([&] { oracle.watcher()->cycle(); }, testing::ThrowsMessage<InputError>(HasSubstr("--frozen small")));
  });
}

TEST(Watcher, SamplesNoMapThatIsNotToBeSampled) {
  REQUIRE_STAGE();
  on_stage([] {
    WatchedOracle oracle;
    oracle.watch({.vouched = kTrustAll.vouched, .unsampled = {"flows"}});
    EXPECT_EQ(oracle.watcher()->cycle().open_samplers, 0);
    oracle.watch(kTrustAll);
    EXPECT_EQ(oracle.watcher()->cycle().open_samplers, 1);
  });
}

TEST(Watcher, TellsSectionsApartWhoseNamesAreCutAlike) {
  REQUIRE_STAGE();
  on_stage([] {
    WatchedOracle oracle("-DWITH_ODD_GLOBALS");
    oracle.watch({.vouched = {"small", "routes", "slots"}});
    EXPECT_EQ(oracle.watcher()->cycle().action, CycleReport::Action::Swapped);
    EXPECT_EQ(+oracle.ask(1).answers[3], 21);
  });
}

/// With a guard that programs may not read, the kernel takes only the code for frozen maps.
TEST(Generator, KeepsTheSitesThatTheKernelTakes) {
  REQUIRE_STAGE();
  const Bytes file = read_file(oracle_file());
  const StagedObject loaded(file);
  Specializer specializer(Object::parse(file, "oracle.o"));
  Generator generator{specializer, "oracle", {BPF_PROG_TYPE_XDP}};
  for (const char* map : {"small", "routes", "slots", ".rodata", ".bss"})
    generator.maps.emplace(map, Descriptor(::dup(loaded.map(map))));
  bpf_map_create_opts options;
  reset_options(options);
  options.map_flags = BPF_F_WRONLY_PROG;
  generator.maps.emplace(BPFTRIM_GUARD, Descriptor(bpf_map_create(BPF_MAP_TYPE_ARRAY, "", 4, 4, 1, &options)));

  const Specialization wanted{.snapshots = {{.map = "routes"}, {.map = "small", .is_frozen = true}}};
  WatchPolicy policy(1);
  SpecializedObject result = specializer.specialize(wanted);
  policy.adopt(wanted, result.report);
  const std::optional<Generation> generation = generator.make(wanted, std::move(result), policy);
  ASSERT_TRUE(generation);
  EXPECT_THAT(generation->covered_maps(), testing::IsEmpty());
  EXPECT_THAT(
      policy.take_notes(),
      testing::ElementsAre(testing::ContainsRegex("in routes at .*the kernel refuses its code: read from map")));
  EXPECT_TRUE(policy.admits("small"));
}

TEST(WatchCommand, NamesWhatIsWrong) {
  REQUIRE_STAGE();
  on_stage([] {
    const std::string file = oracle_file("-DWITH_FLOWS");
    EXPECT_THAT(outcome_of(file, {"--interface", "eth9"}), HasSubstr("2 bpftrim: there is no interface eth9"));
    EXPECT_THAT(outcome_of(file, {"--interface", kFarEnd}), HasSubstr("is attached to veth1, which has none"));
    WatchedOracle oracle;
    const auto with = [&](const std::string& flag, const std::string& value) {
      return outcome_of(file, {"--interface", kFarEnd, "--cycles", "1", flag, value});
    };
    EXPECT_THAT(with("--frozen", "flows"), testing::ContainsRegex("^2 bpftrim: .*flows.*oracle"));
    EXPECT_THAT(with("--no-sampling", "flow"), HasSubstr("2 bpftrim: the object has no map flow"));
    EXPECT_THAT(with("--program", "sage"), HasSubstr("has no program sage"));
    EXPECT_THAT(with("--hook", "tc-egress"), HasSubstr("2 bpftrim: no program of"));
    EXPECT_THAT(with("--pins", scratch_file("pins")), testing::ContainsRegex("^3 .* is not in a BPF file system"));
    EXPECT_THAT(outcome_of(oracle_file(), {"--interface", kFarEnd}),
                testing::ContainsRegex("^2 .*the attached program oracle is not that of .*instructions differ"));
    EXPECT_THAT(
        with("--period", "1"),
        testing::ContainsRegex("\ncycle 1: swapped in generation 1 in [0-9]+ ms; estimated ns a lookup: small"));
    EXPECT_TRUE(oracle.has_original());
    oracle.watch(kTrustAll);
    EXPECT_THAT(with("--period", "1"), HasSubstr("3 bpftrim: another watch runs on this program"));
  });
}

TEST(WatchCommand, DetachesWhatAKilledOneHasLeft) {
  REQUIRE_STAGE();
  on_stage([] {
    const WatchedOracle oracle("");
    const EngineProcess watch(watch_command(oracle_file(), {"--interface", kFarEnd}));
    for (int i = 0; i < 6000 && oracle.has_original(); ++i) ::usleep(10'000);
    ::kill(watch.pid(), SIGKILL);
    EXPECT_EQ(watch.wait().code, 128 + SIGKILL);
    EXPECT_FALSE(oracle.has_original());
    EXPECT_EQ(outcome_of(oracle_file(), {"--interface", kFarEnd, "--detach"}), "0 put the original back\n");
    EXPECT_TRUE(oracle.has_original());
    EXPECT_TRUE(std::filesystem::is_empty("/sys/fs/bpf/bpftrim"));
  });
}

}  // namespace
}  // namespace bpftrim
