// Programs that share a tc hook, cycle by cycle, with real packets.

#include <linux/if_packet.h>
#include <linux/pkt_cls.h>
#include <net/if.h>

#include <csignal>

#include "support/command.h"
#include "watch/watched_sources.h"

namespace bpftrim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::uint16_t kProbeProtocol = 0x88b6;

/// The member with the number N returns what byte 20 + N of a probe says, and counts its runs in byte 30 + N.
NamedObject scripted_member(int number, const std::string& extra = "") {
  return from_c(fmt::format(R"({1} SKB("tc", m{0}) {{
    PACKET(-1);
    if (packet[13] != 0xb6) return -1;
    packet[30 + {0}] += 1;
    packet[40] = ctx->tc_index;
    ctx->tc_index = 70 + {0};
    ctx->tc_classid = 90 + {0};
    int result = (signed char)packet[20 + {0}];
    EXTRA;
    return result; }})",
                            number, extra.empty() ? "#define EXTRA\n" : extra));
}

/// What arrives at the far end, from byte 30 on.
std::string probe(const std::vector<int>& results) {
  // Each stage has a thread of its own, and closing a packet socket is slow.
  static thread_local const Descriptor socket(::socket(AF_PACKET, SOCK_RAW, 0));
  sockaddr_ll place{AF_PACKET, htons(kProbeProtocol), static_cast<int>(::if_nametoindex(kFarEnd))};
  succeeded(or_errno(::bind(socket.get(), reinterpret_cast<sockaddr*>(&place), sizeof place)), "bind a socket");
  Bytes packet(64);
  write_at(packet, 12, place.sll_protocol);
  std::ranges::copy(results, packet.begin() + 20);
  place.sll_ifindex = static_cast<int>(::if_nametoindex(kNearEnd));
  // A veth pair has delivered a packet when this returns.
  ::sendto(socket.get(), packet.data(), packet.size(), 0, reinterpret_cast<sockaddr*>(&place), sizeof place);
  if (::recv(socket.get(), packet.data(), packet.size(), MSG_DONTWAIT) < 0) return "dropped";
  return fmt::format("{}", fmt::join(std::span(packet).subspan(30, 11), " "));
}

/// For each pair of results of the first two members.
std::vector<std::string> all_outcomes() {
  constexpr std::array kResults{-2,          TC_ACT_UNSPEC, TC_ACT_OK,     TC_ACT_RECLASSIFY,
                                TC_ACT_SHOT, TC_ACT_PIPE,   TC_ACT_STOLEN, 99};
  std::vector<std::string> all;
  for (const int first : kResults) {
    for (const int second : kResults) all.push_back(probe({first, second, -1}));
  }
  return all;
}

/// Members 0, 1 and so on, at the near end's egress. Member 9 runs after them at the far end, and shows `tc_index`.
class SharedHook {
 public:
  SharedHook(bool is_tcx, std::vector<NamedObject> files) : is_tcx_(is_tcx), files_(std::move(files)) {
    add_filter(kFarEnd, 1, witness_.program("m9"));
    for (const NamedObject& file : files_) attach(file);
  }

  void attach(const NamedObject& file) {
    const int program = loaded_.emplace_back(file.object.bytes()).program(fmt::format("m{}", count_++));
    if (!is_tcx_) return add_filter(kNearEnd, count_, program);
    succeeded(bpf_prog_attach(program, static_cast<int>(::if_nametoindex(kNearEnd)), kTcxEgress, 0), "attach to tcx");
  }

  [[nodiscard]] Watcher watch(MapClaims claims = {}) const {
    return watch_sources(files_, {.interface = kNearEnd, .merges = true}, std::move(claims));
  }

 private:
  bool is_tcx_;
  std::vector<NamedObject> files_;
  StagedObject witness_{scripted_member(9).object.bytes()};
  std::deque<StagedObject> loaded_;
  int count_ = 0;
};

class MergedHook : public testing::TestWithParam<bool> {
 protected:
  void SetUp() override {
    REQUIRE_STAGE();
    try {
      on_stage([] { SharedHook(GetParam(), {scripted_member(0)}); });
    } catch (const EnvironmentError& error) {
      GTEST_SKIP() << error.what();
    }
  }
};

INSTANTIATE_TEST_SUITE_P(Watch, MergedHook, testing::Bool(),
                         [](const auto& each) { return each.param ? "Tcx" : "Filters"; });

TEST_P(MergedHook, TreatsEveryPacketAsTheOriginalsDo) {
  on_stage([] {
    const SharedHook hook(GetParam(), {scripted_member(0), scripted_member(1)});
    const std::vector<std::string> expected = all_outcomes();
    ASSERT_EQ(probe({-1, -1}), "1 1 0 0 0 0 0 0 0 1 71");
    Watcher watcher = hook.watch();
    const CycleReport report = watcher.cycle();
    EXPECT_THAT(report.merged, ElementsAre("m0", "m1"));
    EXPECT_TRUE(report.is_armed);
    EXPECT_EQ(all_outcomes(), expected);
    SharedGuard::open(kGuardPin).clear();
    EXPECT_EQ(all_outcomes(), expected);
  });
}

TEST_P(MergedHook, LeavesAForeignProgramWithThoseBeforeIt) {
  on_stage([] {
    SharedHook hook(GetParam(), {scripted_member(0), scripted_member(1)});
    Watcher watcher = watch_sources({scripted_member(0), scripted_member(1), scripted_member(3), scripted_member(4)},
                                    {.interface = kNearEnd, .merges = true}, {});
    watcher.cycle();
    hook.attach(scripted_member(2));
    EXPECT_EQ(probe({-1, -1, -1}), "1 1 0 0 0 0 0 0 0 1 71") << "unannounced, so the merged program ends the chain";
    CycleReport report = watcher.cycle();
    EXPECT_EQ(report.action, CycleReport::Action::Restored);
    EXPECT_THAT(report.notes, has_note("program m2 .* at tc-egress is left alone: none of the objects holds it"));
    EXPECT_THAT(report.notes, has_note("program m0 .* is left alone: it runs before m2"));

    hook.attach(scripted_member(3));
    hook.attach(scripted_member(4));
    ::usleep(500'000);  // Or it would back off.
    report = watcher.cycle();
    EXPECT_THAT(report.merged, ElementsAre("m3", "m4"));
    EXPECT_EQ(probe({-1, -1, -1, -1, -1}), "1 1 1 1 1 0 0 0 0 1 74");
  });
}

/// Each member's result comes from the target of its call, unless its byte is 0.
TEST_P(MergedHook, GoesOnAfterAMembersTailCallWhetherThatIsFusedOrNot) {
  on_stage([] {
    const auto caller = [](int number) {
      return scripted_member(number, fmt::format(R"(
        SKB("tc", target) {{ PACKET(-1); ++packet[35]; return (signed char)packet[20 + {}]; }}
        JUMPS(1, target);
        #define EXTRA if (result) CALL(0); result = 0
        )",
                                                 number));
    };
    const SharedHook hook(GetParam(), {caller(0), caller(1), scripted_member(2)});
    const std::vector<std::string> expected = all_outcomes();
    ASSERT_EQ(probe({-1, -1, -1}), "1 1 1 0 0 2 0 0 0 1 72");
    Watcher watcher = hook.watch({.vouched = {"jumps"}});
    const CycleReport report = watcher.cycle();
    EXPECT_THAT(report.merged, ElementsAre("m0", "m1", "m2")) << testing::PrintToString(report.notes);
    EXPECT_EQ(report.fused.size(), 2);
    EXPECT_EQ(all_outcomes(), expected);
  });
}

/// Their calls would count towards one limit.
TEST_P(MergedHook, TakesOnlyOneMemberWhoseCallsMayReachTheLimit) {
  on_stage([] {
    const auto cycle = [](int number) {
      return scripted_member(number, R"(
        SKB("tc", again); JUMPS(1, again);
        SKB("tc", again) { PACKET(-1); ++packet[35]; CALL(0); return -1; }
        #define EXTRA CALL(0)
        )");
    };
    const SharedHook hook(GetParam(), {cycle(0), cycle(1), scripted_member(2)});
    const std::string expected = probe({-1, -1, -1});
    Watcher watcher = hook.watch({.vouched = {"jumps"}});
    const CycleReport report = watcher.cycle();
    EXPECT_THAT(report.merged, ElementsAre("m1", "m2"));
    EXPECT_THAT(report.notes, has_note("program m0 .* is left alone: .*would share the limit of 33"));
    EXPECT_TRUE(report.is_armed);
    EXPECT_EQ(probe({-1, -1, -1}), expected);
  });
}

TEST_P(MergedHook, IsAsBeforeAfterAKill) {
  on_stage([] {
    const SharedHook hook(GetParam(), {scripted_member(0), scripted_member(1)});
    const std::size_t before = staged_attachments().size();
    std::vector<std::string> command{
        "watch",  scripted_member(0).name, scripted_member(1).name, "--interface", kNearEnd, "--merge", "--guard",
        kGuardPin};
    const EngineProcess watch(command);
    for (int i = 0; i < 6000 && staged_attachments().size() == before; ++i) ::usleep(10'000);
    EXPECT_THAT(EngineProcess(command).wait().err, HasSubstr("another watch runs on this hook"));
    ::kill(watch.pid(), SIGKILL);
    EXPECT_EQ(watch.wait().code, 128 + SIGKILL);
    EXPECT_EQ(probe({-1, -1}), "1 1 0 0 0 0 0 0 0 1 71");
    EXPECT_EQ(staged_attachments().size(), before + (GetParam() ? 0 : 1)) << "only a filter outlasts its process";
    command.emplace_back("--detach");
    EXPECT_EQ(EngineProcess(command).wait().code, 0);
    EXPECT_EQ(staged_attachments().size(), before);
    EXPECT_TRUE(std::filesystem::is_empty("/sys/fs/bpf/bpftrim"));
  });
}

TEST(WatchCommand, UndoesWhatAKilledWatchOfTheOtherKindHasLeft) {
  REQUIRE_STAGE();
  on_stage([] {
    const NamedObject looks_up = scripted_member(0,
                                                 "ARRAY(codes, int);\n#define EXTRA int zero = 0, *code = "
                                                 "bpf_map_lookup_elem(&codes, &zero); if (code) result += *code\n");
    const SharedHook hook(false, {looks_up, scripted_member(1)});
    const auto attached = [] {
      std::vector<std::uint32_t> ids;
      for (const Attachment& each : staged_attachments()) ids.push_back(each.program_id);
      return ids;
    };
    const std::vector<std::uint32_t> before = attached();
    const auto command = [&](std::vector<std::string> flags) {
      flags.insert(flags.begin(), {"watch", looks_up.name, scripted_member(1).name, "--interface", kNearEnd, "--guard",
                                   kGuardPin, "--vouch", "codes", "--time", "0"});
      return flags;
    };
    using Flags = std::vector<std::string>;
    for (const auto& [killed, next] : {std::pair<Flags, Flags>{{"--program", "m0"}, {"--merge", "--cycles", "1"}},
                                       {{"--program", "m0"}, {"--detach"}},
                                       {{"--merge"}, {"--program", "m0", "--cycles", "1"}}}) {
      const EngineProcess watch(command(killed));
      for (int i = 0; i < 6000 && attached() == before; ++i) ::usleep(10'000);
      ::kill(watch.pid(), SIGKILL);
      EXPECT_EQ(watch.wait().code, 128 + SIGKILL);
      ASSERT_NE(attached(), before);
      EXPECT_EQ(EngineProcess(command(next)).wait().code, 0);
      EXPECT_EQ(attached(), before) << next.front();
    }
  });
}

TEST(WatchCommand, NamesWhatCannotBeMerged) {
  REQUIRE_STAGE();
  on_stage([] {
    const auto complaint = [](std::vector<std::string> flags) {
      flags.insert(flags.begin(), {"watch", scripted_member(0).name, "--guard", kGuardPin});
      const Finished finished = EngineProcess(flags).wait();
      return fmt::format("{} {}", finished.code, finished.err);
    };
    EXPECT_THAT(complaint({"--hook", "cgroup"}), HasSubstr("2 bpftrim: the programs of a cgroup cannot be merged"));
    EXPECT_THAT(complaint({}), HasSubstr("2 bpftrim: --interface is required"));
    EXPECT_THAT(complaint({"--interface", kFarEnd, "--merge"}), HasSubstr("2 bpftrim: --merge: choose tc-ingress"));
    EXPECT_THAT(complaint({"--interface", kFarEnd, "--merge", "--hook", "xdp"}),
                HasSubstr("2 bpftrim: --merge is for"));
  });
}

}  // namespace
}  // namespace bpftrim
