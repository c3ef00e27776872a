// guard.h and `bpftrim arm`, by loads and test runs. A write that tells no guard shows which code answers.

#include "include/bpftrim/guard.h"

#include <gmock/gmock.h>

#include <thread>

#include "driver/watch/live/live_map.h"
#include "passes/specialize/specializer.h"
#include "support/command.h"
#include "watch/oracle.h"

namespace bpftrim {
namespace {

using testing::HasSubstr;

Snapshot one_entry(const std::string& map, bool is_frozen = false) {
  return {.map = map, .entries = {{{1, 0, 0, 0}, {10, 0, 0, 0}}}, .is_frozen = is_frozen};
}

Object specialized_oracle(const std::vector<Snapshot>& snapshots) {
  Specializer specializer(Object::parse(read_file(oracle_file("-DWITH_FLOWS")), "oracle.o"));
  return specializer.specialize({.snapshots = snapshots}).object;
}

class GuardTest : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(kClang);
    if (const auto problem = host_kernel_problem()) GTEST_SKIP() << *problem;
  }
  void TearDown() override { bpftrim_guard_close(&guard); }

  void load(const Object& object) {
    loaded.emplace(object.bytes());
    ASSERT_EQ(bpftrim_guard_open(&guard, loaded->get()), 0);
  }
  int update(const std::string& map, std::uint32_t value, std::uint32_t key = 1) {
    return bpftrim_update_elem(&guard, loaded->map(map), &key, &value, BPF_ANY);
  }
  int arm_loaded() { return bpftrim_arm(loaded->get(), &outcome); }
  Question ask(std::uint32_t key = 1, std::uint32_t lesson = 0) {
    return ask_oracle(loaded->program("oracle"), key, lesson);
  }

  std::optional<StagedObject> loaded;
  bpftrim_guard guard{};
  bpftrim_outcome outcome{};
};

TEST_F(GuardTest, CompilesAsC) {
  write_file(scratch_file("plane.c"), std::string("#include <bpftrim/guard.h>\n"));
  EXPECT_EQ(run(fmt::format("{} -std=c99 -pedantic -Wall -Wextra -Werror -fsyntax-only -I'{}/engine/include' '{}'",
                            kClang, BPFTRIM_SOURCE_DIR, scratch_file("plane.c").string())),
            "");
}

TEST_F(GuardTest, IsPlainOnAnObjectThatIsNotSpecialized) {
  load(Object::parse(read_file(oracle_file()), "oracle.o"));
  EXPECT_EQ(update("small", 5), 0);
  EXPECT_EQ(arm_loaded(), 0);
  EXPECT_EQ(+ask().answers[0], 5);
  const std::uint32_t absent = 9;
  EXPECT_EQ(bpftrim_delete_elem(&guard, loaded->map("small"), &absent), -ENOENT);
  EXPECT_EQ(errno, ENOENT);
}

TEST_F(GuardTest, ArmsOnlyWhileTheMapsMatch) {
  load(specialized_oracle({one_entry("small"), one_entry("slots")}));
  update("slots", 10);
  for (const std::uint32_t wrong : {0, 11}) {
    if (wrong != 0) update("small", wrong);
    EXPECT_EQ(arm_loaded(), BPFTRIM_DIFFERS);
    EXPECT_STREQ(outcome.map, "small");
    EXPECT_EQ(+ask().answers[0], wrong);
  }
  update("small", 10);
  ASSERT_EQ(arm_loaded(), 0);
  store_unseen(loaded->map("small"), 1, 12);
  EXPECT_EQ(+ask().answers[0], 10);
  update("small", 10);
  update("small", 13, 2);
  EXPECT_EQ(+ask(2).answers[0], 13);
  EXPECT_EQ(arm_loaded(), BPFTRIM_DIFFERS) << "an entry too many";
  const std::uint32_t extra = 2;
  EXPECT_EQ(bpftrim_delete_elem(&guard, loaded->map("small"), &extra), 0);
  EXPECT_EQ(arm_loaded(), 0);
}

TEST_F(GuardTest, TellsOfAFrozenMapThatDiffers) {
  load(specialized_oracle({one_entry("small", true)}));
  EXPECT_EQ(arm_loaded(), BPFTRIM_FROZEN_DIFFERS);
  EXPECT_STREQ(outcome.map, "small");
  update("small", 10);
  EXPECT_EQ(arm_loaded(), 0);
}

TEST_F(GuardTest, ArmsASiteGuardWhoseEntriesAreStillThere) {
  load(specialized_oracle({one_entry("flows")}));
  update("flows", 10);
  ASSERT_EQ(arm_loaded(), 0);
  EXPECT_EQ(outcome.site_guards_off, 0);
  ask();  // The first hit is a real lookup.
  store_unseen(loaded->map("flows"), 1, 12);
  EXPECT_EQ(+ask().answers[3], 10);
  EXPECT_EQ(+ask(1, 13).answers[3], 13);
  EXPECT_EQ(arm_loaded(), 0);
  EXPECT_EQ(outcome.site_guards_off, 1);
  EXPECT_STREQ(outcome.map, "flows");
  for (int i = 0; i < 2; ++i) EXPECT_EQ(+ask().answers[3], 13);
}

TEST_F(GuardTest, LosesToAnUpdateThatComesWhileItCompares) {
  load(specialized_oracle({one_entry("small")}));
  update("small", 10);
  const std::uint32_t token = bpftrim_begin_arming(&guard);
  update("small", 10);
  const bpftrim_maps maps{bpftrim_find_in_object, loaded->get()};
  EXPECT_EQ(bpftrim_arm_maps(&maps, token, nullptr), BPFTRIM_OVERTAKEN);
  EXPECT_EQ(*guard.word, 0);
}

TEST_F(GuardTest, NeverAnswersStaleUnderConstantArming) {
  load(specialized_oracle({one_entry("small")}));
  const std::jthread armer([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) bpftrim_arm(loaded->get(), nullptr);
  });
  for (std::uint32_t i = 0; i < 60; ++i) {
    const std::uint32_t value = 10 + i % 2;
    update("small", value);
    ASSERT_EQ(+ask().answers[0], value);
  }
}

TEST_F(GuardTest, TheCommandArmsPinnedMaps) {
  REQUIRE_STAGE();
  const Object object = specialized_oracle({one_entry("small")});
  write_file(scratch_file("fast.o"), object.bytes());
  write_file(scratch_file("other.o"), specialized_oracle({one_entry("slots")}).bytes());
  const auto command = [](const std::string& file, const std::string& flag = "--json") {
    const Finished finished = EngineProcess({"arm", scratch_file(file), "--pins", "/sys/fs/bpf/maps", flag}).wait();
    return fmt::format("{} {}{}", finished.code, finished.out, finished.err);
  };
  on_stage([&] {
    load(object);
    EXPECT_THAT(command("fast.o"), HasSubstr("2 bpftrim: /sys/fs/bpf/maps: No such file"));
    ASSERT_EQ(bpf_object__pin_maps(loaded->get(), "/sys/fs/bpf/maps"), 0);
    EXPECT_EQ(command("fast.o"), "1 {\"version\":1,\"state\":\"differs\",\"map\":\"small\"}\n");
    update("small", 10);
    EXPECT_THAT(command("other.o"), HasSubstr("2 bpftrim: the maps in /sys/fs/bpf/maps are those of another object"));
    EXPECT_THAT(command(oracle_file().filename()), HasSubstr("0 {\"version\":1,\"state\":\"not-specialized\""));
    EXPECT_THAT(command("fast.o"), HasSubstr("0 {\"version\":1,\"state\":\"armed\""));
    store_unseen(loaded->map("small"), 1, 12);
    EXPECT_EQ(+ask().answers[0], 10);
    EXPECT_EQ(command("fast.o", "--off"), "0 off\n");
    EXPECT_EQ(+ask().answers[0], 12);

    update("small", 10);
    EXPECT_THAT(command("fast.o"), HasSubstr("armed"));
    store_unseen(loaded->map("small"), 1, 12);
    EXPECT_EQ(command(oracle_file().filename(), "--off"), "0 off\n");
    EXPECT_EQ(+ask().answers[0], 12);
  });
}

TEST_F(GuardTest, CanWaitWithoutMembarrier) { EXPECT_EQ(bpftrim_wait_in_update(), 0); }

TEST_F(GuardTest, LiveMapsWithoutBatchesAreWalked) {
  loaded.emplace(read_file(oracle_file()));
  const LiveMap map(Descriptor(bpf_map_create(BPF_MAP_TYPE_PROG_ARRAY, "", 4, 4, 8, nullptr)));
  for (const std::uint32_t key : {2, 7}) store_unseen(map.fd(), key, loaded->program("oracle"));
  EXPECT_THAT(map.read(), testing::ElementsAre(testing::Key(Bytes{2, 0, 0, 0}), testing::Key(Bytes{7, 0, 0, 0})));
}

TEST_F(GuardTest, LiveMapsAreReadWhole) {
  constexpr std::uint32_t kCount = 40'000;  // Several batches.
  for (const bpf_map_type type : {BPF_MAP_TYPE_HASH, BPF_MAP_TYPE_ARRAY, BPF_MAP_TYPE_PERCPU_HASH}) {
    const LiveMap map(Descriptor(bpf_map_create(type, "", 4, 4, kCount, nullptr)));
    std::vector<std::uint64_t> values(libbpf_num_possible_cpus());
    for (std::uint32_t key = 0; key < kCount; ++key) {
      std::ranges::fill(values, key + 1);
      bpf_map_update_elem(map.fd(), &key, values.data(), BPF_ANY);
    }
    Snapshot snapshot;
    map.read_into(snapshot);
    EXPECT_FALSE(snapshot.differs_by_cpu);
    const auto is_right = [](const auto& entry) {
      return read_at<std::uint32_t>(entry.second, 0) == read_at<std::uint32_t>(entry.first, 0) + 1;
    };
    EXPECT_EQ(std::ranges::count_if(snapshot.entries, is_right), kCount);
  }
}

}  // namespace
}  // namespace bpftrim
