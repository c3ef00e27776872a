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

std::string version2_with(std::string_view old, std::string_view replacement) {
  return "bpftrim-rewrites 2" + with(old, replacement).substr(kVersion1.find('\n'));
}

TEST(RewriteFile, ReadsVersion1AndWritesItAsVersion2) {
  const RewriteFile file = RewriteFile::parse(kVersion1, "f");
  EXPECT_EQ(file.text(), with("rewrites 1", "rewrites 2"));
  const GroupRecord& group = file.groups.at(0);
  EXPECT_EQ(group.object, "my filter.bpf.o");
  EXPECT_EQ(group.settings, (Settings{{3, true, true}, {5, 10}, {"flows"}, Goal::Latency}));
  const LandedStep landed = group.steps.at(0).resolve({.references = {{RefKind::Core, "core:task.pid"}}});
  EXPECT_EQ(landed.step.edits.at(0).replacement.at(0).ref, 1U);
  EXPECT_EQ(landed.step.edits.at(1), (Edit{7, 8, {}}));
  const Cut& cut = landed.step.certificate.at(9);
  EXPECT_EQ(cut.facts.at(1), (Fact{Fact::Kind::Range, Place::on_stack(504, 4), {}, ~std::uint64_t{1}, 9}));
  EXPECT_EQ(cut.registers.at(0), (Agreement{0, 6, 0xffff}));
  EXPECT_EQ(cut.stack, stack_bytes(488, 16));
}

TEST(RewriteFile, HoldsMovesAndTheClaimsOfVersion2) {
  const std::string text = version2_with("\nend",
                                         "    cut 11: r6 from 2; same r3 as r3 + r1; same fp-8:4 as fp-24:4\n\n"
                                         "  step move-blocks in parse\n    move 12..20 to 4\n\nend");
  const RewriteFile file = RewriteFile::parse(text, "f");
  EXPECT_EQ(file.text(), text);
  const Cut& cut = file.groups.at(0).steps.at(0).certificate.at(11);
  EXPECT_EQ(cut.addresses.at(0), (HeldAddress{6, 2}));
  EXPECT_EQ(cut.registers.at(0).addend, 1);
  EXPECT_EQ(cut.transfers.at(0), (StackTransfer{Place::on_stack(504, 4), Place::on_stack(488, 4)}));
  EXPECT_EQ(file.groups.at(0).steps.at(1).resolve({}).step.move, (BlockMove{12, 20, 4}));
}

TEST(RewriteFile, AFunctionMayHaveHadMoreEffortThanItsGroup) {
  const std::string text = version2_with("  loaded-on", "  searched parse 9000 ms converged\n  loaded-on");
  RewriteFile file = RewriteFile::parse(text, "f");
  GroupRecord& group = file.groups.at(0);
  EXPECT_EQ(group.effort_on("parse"), (SearchEffort{9000, true}));
  EXPECT_EQ(group.effort_on("filter"), (SearchEffort{2500, true}));
  group.set_efforts({{"filter", {2500, true}}, {"parse", {9000, true}}});
  EXPECT_EQ(file.text(), text);
}

TEST(RewriteFile, Version4KeepsWhatItKnowsOfEachGroup) {
  RewriteFile file = RewriteFile::parse(kVersion1, "f");
  file.groups.push_back(file.groups.front());
  file.groups.back().path = "my build/filter.bpf.o";
  file.groups.back().checker = kCheckerRevision;
  file.groups.back().is_spare = true;
  EXPECT_THAT(file.text(), StartsWith("bpftrim-rewrites 4\n"));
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
      {with("rewrites 1", "rewrites 5"), "f:1:", "version 5"},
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
    std::string text(kVersion1);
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
