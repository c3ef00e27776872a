#include "formats/rewrites/rewrite_file.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include "formats/rewrites/step_text.h"
#include "support/error.h"
#include "support/files.h"
#include "support/random.h"

namespace bpftrim {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::StartsWith;
using testing::ThrowsMessage;

// Every kind of line of format version 1. Later releases have to read it as it stands.
constexpr std::string_view kVersion1 = R"(bpftrim-rewrites 1

group filter
  object my filter.bpf.o
  input 0123456789abcdef0123456789abcdef
  result fedcba9876543210fedcba9876543210
  options isa=v3 min-kernel=5.10 goal=latency allow=atomic-add allow=merge-shared resizable-map=flows
  effort 2500 ms converged
  loaded-on 6.1.0-cloud-amd64
  banned parse 4 5

  step commute in parse
    # filter.bpf.c:12: pid = task->pid;
    at 3
    - r1 = 8 @core:task.pid
    + r3 = 8 @core:task.pid
    at 7
    - r3 = r6
    cut 3
    cut 5: skip
    cut 9: r1 & 0xff00 == 0x100; fp-8:4 in -2..9; r3 == r9 +14; same r0 as r6 & 0xffff; same r2; same fp-24:16

end
)";

std::string with(std::string_view old, std::string_view replacement) {
  std::string text(kVersion1);
  return text.replace(text.find(old), old.size(), replacement);
}

// The same for version 5, apart from the lines of groups that it shares with the others.
constexpr std::string_view kVersion5 = R"(bpftrim-rewrites 5

group filter
  object filter.bpf.o
  input 0123456789abcdef0123456789abcdef
  result fedcba9876543210fedcba9876543210
  options isa=v3 min-kernel=5.10
  checker 2
  effort stage 2 at 77
  searched parse converged
# 3 filter.bpf.c:12 (commute): pid = task->pid;

function parse
numbers 10=500 13=10

step commute
# filter.bpf.c:12
rename r1 to r3 at 3 4.1 500
at 20
- if r1 > 7 goto L30.2
+ if r3 > 7 goto N0
at L30.2
+ N0:
cut 3 4: r1 is -7; r2 & ~0xff == 0; r6 from 11
cut 21: skip
then move-blocks
move L40 .. end to 22

end
)";

std::string version2_with(std::string_view old, std::string_view replacement) {
  return "bpftrim-rewrites 2" + with(old, replacement).substr(kVersion1.find('\n'));
}

// As it is after it has been written in today's version.
RewriteFile migrated(std::string_view text) { return RewriteFile::parse(RewriteFile::parse(text, "f").text(), "f"); }

TEST(RewriteFile, KeepsTheStepsOfVersion1) {
  const RewriteFile file = migrated(kVersion1);
  const GroupRecord& group = file.groups.at(0);
  EXPECT_EQ(group.object, "my filter.bpf.o");
  EXPECT_EQ(group.settings, (Settings{{3, true, true}, {5, 10}, {"flows"}, Goal::Latency}));
  EXPECT_TRUE(group.is_from_older_checker());
  EXPECT_THAT(group.kernels, testing::ElementsAre("6.1.0-cloud-amd64"));
  EXPECT_THAT(group.banned.at("parse"), testing::ElementsAre(4, 5));
  EXPECT_THAT(group.steps.at(0).notes, testing::ElementsAre("filter.bpf.c:12: pid = task->pid;"));
  const Patch patch = group.steps.at(0).resolve({.references = {{RefKind::Core, "core:task.pid"}}});
  EXPECT_TRUE(patch.is_positional);
  EXPECT_EQ(patch.hunks.at(0).added.at(0).ref, 1U);
  EXPECT_EQ(patch.hunks.at(1), (Patch::Hunk{7, {make_copy(3, 6)}}));
  EXPECT_EQ(patch.cuts.at(3), Cut{});
  EXPECT_TRUE(patch.cuts.at(5).skipped);
  const Cut& cut = patch.cuts.at(9);
  EXPECT_EQ(cut.facts.at(1), (Fact{Fact::Kind::Range, Place::on_stack(504, 4), {}, ~std::uint64_t{1}, 9}));
  EXPECT_EQ(cut.registers.at(0), (Agreement{0, 6, 0xffff}));
  EXPECT_EQ(cut.stack, stack_bytes(488, 16));
}

TEST(RewriteFile, HoldsMovesAndTheClaimsOfVersion2) {
  const RewriteFile file =
      migrated(version2_with("\nend",
                             "    cut 11: r6 from 2; same r3 as r3 + r1; same fp-8:4 as fp-24:4\n\n"
                             "  step move-blocks in parse\n    move 12..20 to 4\n\nend"));
  const Cut& cut = file.groups.at(0).steps.at(0).cuts.at(11);
  EXPECT_EQ(cut.addresses.at(0), (HeldAddress{6, 2}));
  EXPECT_EQ(cut.registers.at(0).addend, 1);
  EXPECT_EQ(cut.transfers.at(0), (StackTransfer{Place::on_stack(504, 4), Place::on_stack(488, 4)}));
  EXPECT_EQ(file.groups.at(0).steps.at(1).move, (BlockMove{12, 20, 4}));
}

TEST(RewriteFile, AnOlderSearchHasVisitedItsFunctionsButHasNotConverged) {
  const GroupRecord group = migrated(version2_with("  loaded-on", "  searched parse 0 ms\n  loaded-on")).groups.at(0);
  EXPECT_EQ(group.effort_on("parse"), SearchEffort{});
  EXPECT_EQ(group.effort_on("filter"), SearchEffort{SearchEffort::kSecondSweep});
}

TEST(RewriteFile, Version5NamesLinesByTheirSlots) {
  RewriteFile file = RewriteFile::parse(kVersion5, "f");
  GroupRecord& group = file.groups.at(0);
  EXPECT_TRUE(group.effort_on("parse").has_converged());
  group.set_efforts({{"filter", {2, 77}}, {"parse", {SearchEffort::kConverged}}});
  EXPECT_EQ(file.text(), kVersion5);

  const auto name = [](std::uint32_t slot, std::uint32_t nth = 0, bool is_label = false) {
    return LineName{slot, nth, is_label}.packed();
  };
  const Patch patch = group.steps.at(0).resolve({});
  EXPECT_TRUE(patch.is_preparation);
  EXPECT_EQ(patch.renamings.at(0), (Renaming{1, 3, {name(3), name(4, 1), name(10)}}));
  EXPECT_EQ(patch.hunks.at(0).at, name(23));
  EXPECT_EQ(patch.hunks.at(0).removed.at(0).label, name(33, 2, true));
  EXPECT_EQ(patch.hunks.at(1).added.at(0), make_label(name(LineName::kNoSlot, 0, true)));
  EXPECT_EQ(patch.cuts.at(name(4)).facts.at(1), (Fact{Fact::Kind::Bits, {2}, {}, ~std::uint64_t{0xff}, 0}));
  EXPECT_EQ(patch.cuts.at(name(4)).addresses.at(0), (HeldAddress{6, name(14)}));
  EXPECT_EQ(group.steps.at(1).move, (BlockMove{name(43, 0, true), name(LineName::kNoSlot), name(25)}));
}

TEST(Numbering, InstructionsKeepTheirNumbersThroughEdits) {
  const Numbering first = Numbering().after([](std::uint32_t slot) { return slot + (slot < 10 ? 0 : 3); }, 53);
  EXPECT_EQ(first.text(), "10=50 13=10");
  const Numbering second = first.after([](std::uint32_t slot) { return slot - (slot < 30 ? 0 : 2); }, 51);
  EXPECT_EQ(second.number_of(11), 51U);
  EXPECT_EQ(second.number_of(40), 39U);
  for (std::uint32_t slot = 0; slot < 51; ++slot) EXPECT_EQ(second.slot_of(second.number_of(slot)), slot);
}

TEST(RewriteFile, KeepsWhatItKnowsOfEachGroup) {
  RewriteFile file = RewriteFile::parse(kVersion1, "f");
  file.groups.push_back(file.groups.front());
  file.groups.back().path = "my build/filter.bpf.o";
  file.groups.back().checker = kCheckerRevision;
  file.groups.back().is_spare = true;
  EXPECT_THAT(file.text(), StartsWith("bpftrim-rewrites 5\n"));
  const RewriteFile again = RewriteFile::parse(file.text(), "f");
  EXPECT_EQ(again.text(), file.text());
  EXPECT_TRUE(again.groups.at(0).is_from_older_checker());
  EXPECT_FALSE(again.groups.at(1).is_from_older_checker());
  EXPECT_TRUE(again.groups.at(1).is_spare);
  EXPECT_EQ(again.groups.at(1).path, "my build/filter.bpf.o");
}

TEST(RewriteFile, TellsObjectsApartThatReachItThroughLinks) {
  namespace fs = std::filesystem;
  const fs::path folder = fs::canonical(testing::TempDir()) / ("bpftrim-links-" + std::to_string(getpid()));
  for (const char* name : {"a", "b", "out"}) fs::create_directories(folder / name);
  write_file(folder / "out/steps", "");
  fs::create_symlink("../out/steps", folder / "a/steps");
  fs::create_directory_symlink("../out", folder / "b/out");
  EXPECT_EQ(RewriteFile{folder / "a/steps"}.path_to(folder / "a/p.o"), "../a/p.o");
  EXPECT_EQ(RewriteFile{folder / "b/out/steps"}.path_to(folder / "b/p.o"), "../b/p.o");
  fs::remove_all(folder);
}

TEST(RewriteFile, NamesTheLineAndTheCauseOfDamage) {
  const std::vector<std::tuple<std::string, std::string, std::string>> cases{
      {"{}", "f:1:", "not a rewrite file"},
      {with("rewrites 1", "rewrites 6"), "f:1:", "version 6"},
      {with("\nend\n", ""), "f:21:", "cut short"},
      {with("0123456789abcdef0123456789abcdef", "0123"), "f:5:", "32 hex digits"},
      {with("isa=v3", "isa=v9"), "f:7:", "v1, v2, v3 or v4"},
      {with("r3 = r6", "r3 = r66"), "f:18:", "register"},
      {with("cut 5", "cut 3"), "f:20:", "each cut once"},
      {with("fp-24:16", "fp-8:16"), "f:21:", "from 1 to 8"},
      {with("  result fedcba9876543210fedcba9876543210\n", ""), "f:22:", "lacks"},
  };
  for (const auto& each : cases) {
    EXPECT_THAT([&] { RewriteFile::parse(std::get<0>(each), "f"); },
                ThrowsMessage<InputError>(AllOf(StartsWith(std::get<1>(each)), HasSubstr(std::get<2>(each)))));
  }
}

TEST(RewriteFile, ADamagedByteIsRefusedOrReadsAsSomeFile) {
  Random random(1);
  int refused = 0;
  for (int trial = 0; trial < 3000; ++trial) {
    std::string text(trial % 2 == 0 ? kVersion1 : kVersion5);
    text[random.below(text.size())] = static_cast<char>(random.word());
    try {
      const std::string written = RewriteFile::parse(text, "f").text();
      EXPECT_EQ(RewriteFile::parse(written, "f").text(), written);
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 1500);
}

TEST(RewriteFile, SourceTextStaysOnItsLine) {
  RewriteFile file = RewriteFile::parse(kVersion1, "f");
  file.groups[0].steps[0].notes = {"x.c:1: a\nend\n"};
  file.groups[0].object = "a\ngroup b";
  const RewriteFile again = RewriteFile::parse(file.text(), "f");
  EXPECT_EQ(again.groups.size(), 1U);
  EXPECT_EQ(again.groups[0].steps.at(0).hunks.size(), 2U);
}

TEST(RewriteFile, FindsAGroupByItsInputAndThenByItsObject) {
  RewriteFile file;
  file.groups = {{.object = "a.o", .input = "1"}, {.object = "b.o", .input = "1"}};
  EXPECT_EQ(RecordIndex(file).find({"1"}, "b.o"), &file.groups[1]);
  EXPECT_EQ(RecordIndex(file).find({"1"}, "renamed.o"), file.groups.data());
  EXPECT_EQ(RecordIndex(file).find({"2"}, "a.o"), nullptr);
}

}  // namespace
}  // namespace bpftrim
