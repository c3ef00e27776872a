// Tail calls under `watch`, cycle by cycle. A write that nobody announces shows whether a call is fused.

#include "include/bpftrim/guard.h"
#include "support/command.h"
#include "watch/watched_sources.h"

namespace bpftrim {
namespace {

using testing::IsEmpty;

const MapClaims kVouchedJumps{.vouched = {"jumps"}};
const std::string kThreeStages = R"(
  XDP(b); XDP(c); JUMPS(4, [1] = b, [2] = c);
  XDP(a) { CALL(1); return 10; }
  XDP(b) { STEP(1); CALL(2); return 11; }
  XDP(c) { return 12; }
  XDP(d) { return 13; })";

std::uint32_t attached_result() {
  return execute(LiveProgram::with_id(attached_program())->fd, {Bytes(64)}).output.result;
}

void fill_slot(const StagedObject& object, std::uint32_t slot, int program) {
  store_unseen(object.map("jumps"), slot, program);
}

std::string slots_of(const CycleReport& report) {
  std::vector<std::string> slots;
  for (const FusedSlot& slot : report.fused)
    slots.push_back(fmt::format("{}:{}={}", slot.map, slot.index, slot.program));
  return fmt::format("{}", fmt::join(slots, " "));
}

class WatchedCalls : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_STAGE(); }

  /// With the source's program `a` attached.
  static void with_attached(const std::string& source,
                            const std::function<void(const NamedObject&, StagedObject&)>& work) {
    const NamedObject file = from_c(source);
    on_stage([&] {
      StagedObject loaded(file.object.bytes());
      loaded.attach("a", "xdp");
      work(file, loaded);
    });
  }
};

TEST_F(WatchedCalls, AreFusedAsTheSlotsAreAndNotAsTheyAreDeclared) {
  with_attached(kThreeStages, [](const NamedObject& file, const StagedObject& loaded) {
    fill_slot(loaded, 2, loaded.program("d"));
    Watcher watcher = watch_sources({file}, {kFarEnd}, kVouchedJumps);
    EXPECT_EQ(slots_of(watcher.cycle()), "jumps:1=b jumps:2=d");
    fill_slot(loaded, 2, loaded.program("c"));
    EXPECT_EQ(attached_result(), 13) << "the copy runs";
    SharedGuard::open(kGuardPin).clear();
    EXPECT_EQ(attached_result(), 12);
    const CycleReport next = watcher.cycle();
    EXPECT_EQ(slots_of(next), "jumps:1=b jumps:2=c");
    EXPECT_THAT(next.updated, testing::ElementsAre("jumps"));
    EXPECT_TRUE(next.is_armed);

    SharedGuard::open(kGuardPin).clear();
    fill_slot(loaded, 3, loaded.program("d"));
    EXPECT_EQ(watcher.cycle().action, CycleReport::Action::Rearmed) << "no call names that slot";
  });
}

/// The second stage plays the hook.
TEST_F(WatchedCalls, BecomeRealWhenTheGuardGoesOffDuringARun) {
  const NamedObject file = from_c(R"(
    XDP(b); XDP(c); JUMPS(4, [1] = b, [2] = c); ARRAY(guard, __u32);
    XDP(a) { CALL(1); return 10; }
    XDP(b) {
      __u32 key = 0;
      volatile __u32* on = bpf_map_lookup_elem(&guard, &key);
      if (on) *on = 0;
      if (on && !*on) CALL(2);
      return 11;
    }
    XDP(c) { return 12; }
    XDP(d) { return 13; })");
  on_stage([&] {
    const SharedGuard guard = SharedGuard::open(kGuardPin);
    StagedObject loaded(file.object.bytes(), sharing({{"guard", guard.map().fd()}}));
    loaded.attach("a", "xdp");
    Watcher watcher = watch_sources({file}, {kFarEnd}, kVouchedJumps);
    ASSERT_TRUE(watcher.cycle().is_armed);
    fill_slot(loaded, 1, loaded.program("c"));
    fill_slot(loaded, 2, loaded.program("d"));
    EXPECT_EQ(attached_result(), 13) << "the old slot 1, and then the new slot 2";
  });
}

TEST_F(WatchedCalls, StayRealWhereARunMayReachTheLimit) {
  with_attached(
      "XDP(b); JUMPS(2, b); XDP(a) { trace = 0; CALL(0); return 0; } XDP(b) { ++trace; CALL(0); return trace; }",
      [](const NamedObject& file, const StagedObject& /*loaded*/) {
        const std::uint32_t calls = attached_result();
        {
          Watcher watcher = watch_sources({file}, {kFarEnd}, kVouchedJumps);
          const CycleReport report = watcher.cycle();
          EXPECT_EQ(report.generation, 0);
          EXPECT_THAT(report.notes, has_note("may reach the limit of 33"));
        }
        Watcher watcher = watch_sources({file}, {kFarEnd}, {.frozen = {"jumps"}});
        EXPECT_EQ(slots_of(watcher.cycle()), "jumps:0=b");
        EXPECT_EQ(attached_result(), calls) << "with no way back, it keeps the count itself";
      });
}

TEST_F(WatchedCalls, InSubprogramsAndWithComputedIndicesAreFused) {
  with_attached(R"(
    XDP(b); XDP(c); JUMPS(4, [1] = b, [2] = c);
    static __noinline int choose(struct xdp_md* ctx) { CALL(trace++); return trace * 100; }
    XDP(a) { return 1000 + choose(ctx); }
    XDP(b) { return 11; }
    XDP(c) { return 12; })",
                [](const NamedObject& file, const StagedObject& /*loaded*/) {
                  Watcher watcher = watch_sources({file}, {kFarEnd}, kVouchedJumps);
                  EXPECT_EQ(slots_of(watcher.cycle()), "jumps:1=b jumps:2=c");
                  for (const int expected : {1100, 1011, 1012, 1400, 1500}) EXPECT_EQ(attached_result(), expected);
                });
}

TEST_F(WatchedCalls, ToAForeignProgramStayWithThoseOnTheWayThere) {
  with_attached(R"(
    XDP(b); XDP(c); JUMPS(4, [1] = b, [3] = c);
    XDP(a) { if (trace++ & 1) CALL(3); else { STEP(0); CALL(1); } return 10; }
    XDP(b) { CALL(2); return 11; }
    XDP(c) { return 12; })",
                [](const NamedObject& file, const StagedObject& loaded) {
                  const StagedObject other(from_c("XDP(other) { return 99; }").object.bytes());
                  fill_slot(loaded, 2, other.program("other"));
                  Watcher watcher = watch_sources({file}, {kFarEnd}, kVouchedJumps);
                  const CycleReport report = watcher.cycle();
                  EXPECT_EQ(slots_of(report), "jumps:3=c");
                  EXPECT_THAT(report.notes,
                              has_note("program other .id [0-9]+. at jumps:2 is left alone: none of the objects"));
                  ASSERT_EQ(report.foreign.size(), 1);
                  EXPECT_EQ(report.foreign[0].place, "jumps:2");
                  EXPECT_EQ(attached_result(), 99);
                  EXPECT_EQ(attached_result(), 12);
                  EXPECT_THAT(watcher.cycle().notes, IsEmpty());
                });
}

/// The kernel keeps 15 characters of a name, and its tag leaves out which variable an instruction uses.
TEST_F(WatchedCalls, AreToldApartByTheVariablesThatTheyUse) {
  const std::string start = "const volatile int v4 = 4, v6 = 6; JUMPS(1); XDP(a) { CALL(0); return 10; }";
  const std::string v6 = "XDP(tail_handle_ipv6) { return v6; }";
  with_attached(start + "XDP(tail_handle_ipv4) { return v4; }" + v6, [&](const NamedObject& file,
                                                                         const StagedObject& loaded) {
    fill_slot(loaded, 0, loaded.program("tail_handle_ipv6"));
    {
      Watcher watcher = watch_sources({file}, {kFarEnd}, kVouchedJumps);
      EXPECT_EQ(slots_of(watcher.cycle()), "jumps:0=tail_handle_ipv6");
      EXPECT_EQ(attached_result(), 6);
    }
    Watcher watcher = watch_sources({from_c(start + "XDP(tail_handle_ipv6) { return v4; }")}, {kFarEnd}, kVouchedJumps);
    EXPECT_THAT(watcher.cycle().notes, has_note("use other maps or variables"));
    EXPECT_EQ(attached_result(), 6);
  });
}

TEST_F(WatchedCalls, IntoAnotherObjectKeepItsMapsAndSpecializeThem) {
  const std::string maps =
      "ARRAY(own, __u32); ARRAY(common, __u32); const volatile __u32 base = 0;"
      "static __u32 get(void* map) { __u32 key = 0, *value = bpf_map_lookup_elem(map, &key);"
      "return value ? *value : 0; }";
  const NamedObject second = from_c(maps + R"(XDP(a) {
    __u32 key = 1;
    bpf_map_update_elem(&common, &key, &key, 0);
    return base + get(&own) + ++trace; })");
  with_attached(maps + "JUMPS(1); XDP(a) { trace = get(&own) + get(&common) + 50; CALL(0); return base; }",
                [&](const NamedObject& file, const StagedObject& loaded) {
                  const StagedObject target(second.object.bytes(), [&](bpf_object* object) {
                    const std::uint32_t base = 7000;
                    bpf_map__set_initial_value(bpf_object__find_map_by_name(object, ".rodata"), &base, sizeof base);
                    sharing({{"common", loaded.map("common")}})(object);
                  });
                  store_unseen(loaded.map("own"), 0, 100);
                  store_unseen(target.map("own"), 0, 200);
                  fill_slot(loaded, 0, target.program("a"));
                  EXPECT_EQ(attached_result(), 7201);
                  Watcher watcher = watch_sources({file, second}, {kFarEnd}, {.vouched = {"jumps", "own", "common"}});
                  const CycleReport report = watcher.cycle();
                  EXPECT_EQ(slots_of(report), "jumps:0=a_2");
                  EXPECT_THAT(report.notes, has_note("common is left alone: another of the objects shares it"));
                  store_unseen(target.map("own"), 0, 300);
                  EXPECT_EQ(attached_result(), 7202) << "the copy answers";
                  watcher.finish();
                  EXPECT_EQ(attached_result(), 7303);
                });
}

/// A control plane that was written for maps alone may not announce the writes of slots.
TEST_F(WatchedCalls, UnderAPinnedGuardNeedAPromise) {
  with_attached(kThreeStages, [](const NamedObject& file, const StagedObject& loaded) {
    const CycleReport report = watch_sources({file}, {kFarEnd}, {}).cycle();
    EXPECT_THAT(report.fused, IsEmpty());
    EXPECT_THAT(report.notes, has_note("jumps is left alone: its writes may be unannounced"));

    Watcher watcher = watch_sources({file}, {kFarEnd}, {.frozen = {"jumps"}});
    EXPECT_EQ(slots_of(watcher.cycle()), "jumps:1=b jumps:2=c");
    fill_slot(loaded, 2, loaded.program("d"));
    EXPECT_THAT([&] { watcher.cycle(); }, is_refused_with("--frozen jumps: the map has changed"));
  });
}

TEST_F(WatchedCalls, AreLeftForAWhileIfTheirSlotsChangeAllTheTime) {
  with_attached(kThreeStages, [](const NamedObject& file, const StagedObject& loaded) {
    Watcher watcher = watch_sources({file}, {kFarEnd}, kVouchedJumps);
    CycleReport report = watcher.cycle();
    for (int change = 0; change < 50 && report.generation != 0; ++change) {
      fill_slot(loaded, 2, loaded.program(change % 2 == 0 ? "d" : "c"));
      report = watcher.cycle();
    }
    EXPECT_EQ(report.action, CycleReport::Action::Restored);
    EXPECT_THAT(report.notes, has_note("jumps rests for 2 s"));
  });
}

}  // namespace
}  // namespace bpftrim
