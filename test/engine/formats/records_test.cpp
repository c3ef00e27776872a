#include <gmock/gmock.h>

#include "formats/rewrites/rewrite_file.h"
#include "support/error.h"

namespace bpftrim {
namespace {

const std::string kSourceDigest(32, 'a');

TEST(FusionRecord, EveryFieldComesBack) {
  const Fusion chain{.kind = FusionKind::Chain,
                     .slots = {{"jumps", 3, "parse"}},
                     .replaceable = {{"jumps", 4, 7}, {"later"}},
                     .assumes_empty_slots = true,
                     .counts_empty_slots = true,
                     .keeps_empty_calls = true,
                     .resizable_maps = {"flows"},
                     .keeps_checks = true,
                     .clears_spills = false,
                     .hook = ChainHook::LsmVoid,
                     .members = {{1, "second"}, {0, ""}},
                     .as_attached = true,
                     .name = "both",
                     .same = {"flows", "seen"},
                     .apart = {"count"},
                     .license = "Dual BSD/GPL",
                     .cuts = {{"both", 1, "it would need 600 bytes of stack"}},
                     .plain_runs = {"both_2"}};
  const std::vector<RecordedSource> sources{{"my build/a.o", kSourceDigest}, {"b.o", kSourceDigest}};
  RewriteFile file;
  file.put_fusion({.name = "a chain.o", .is_declared = true, .sources = sources, .programs = chain});
  file.put_fusion(
      {.name = "t.o", .sources = {sources[0]}, .programs = Fusion{.entries = {"e"}, .assumes_depth = true}});
  file.put_fusion({.name = "p.bpf",
                   .sources = sources,
                   .arch = "arm",
                   .filters = {{0x15, 0, 1, 255, 1, 2, 3, 0xf4}, {6, 0, 0, 0, 0, 0, 0xff, 0x7f}}});
  EXPECT_THAT(file.text(), testing::HasSubstr("insn 0x15 1 255 0xf4030201\n"));
  EXPECT_EQ(RewriteFile::parse(file.text(), "f").fusions, file.fusions);
}

TEST(FusionRecord, GoesWithTheStepsOnItsResult) {
  RewriteFile file{.groups = {{.object = "x.o (fused)"}, {.object = "x.o"}}, .fusions = {{.name = "x.o"}}};
  file.drop_result("x.o");
  EXPECT_THAT(file.fusions, testing::IsEmpty());
  EXPECT_THAT(file.groups, testing::ElementsAre(testing::Field(&GroupRecord::object, "x.o")));
}

TEST(FusionRecord, RefusesAValueThatWouldNotComeBack) {
  const FusionRecord record{.name = "x.o", .programs = Fusion{.same = {"a\n  assume-depth"}}};
  EXPECT_THROW((void)record.text(), InputError);
}

TEST(FusionRecord, DamageNamesItsLine) {
  const std::string from = "from " + kSourceDigest + " a.o\n";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"fusion loop x.o\n", "f:2: expected tail-calls, chain or seccomp"},
      {"fusion chain ../x.o\n", "f:2: expected a file name without a folder"},
      {"fusion chain x.o\n", "f:3: the fusion x.o before this line has no input"},
      {"fusion chain x.o\n" + from + "member 2\n", "has a member of an input that it lacks"},
      {"fusion chain x.o\n" + from + "fusion chain x.o\n", "f:4: expected each fusion once"},
      {"fusion tail-calls x.o\n" + from + "hook xdp\n", "f:4: expected an option of this kind"},
      {"fusion seccomp x\n" + from, "has no filter"},
      {"fusion seccomp x\n" + from + "filter\ninsn 6 256 0 0\n", "f:5: expected a number from 0 to 255"},
  };
  for (const auto& each : cases) {
    EXPECT_THAT([&] { RewriteFile::parse("bpftrim-rewrites 2\n" + each.first + "end\n", "f"); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(each.second)));
  }
}

// Every kind of line that format version 3 adds. Later releases have to read it as it stands.
constexpr std::string_view kVersion3 = R"(bpftrim-rewrites 3

specialization fast router.o
  declared
  from aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa build/router.o
  result bbbbbbbbbbbbbbbbbbbbbbbbbbbbbbbb
  set rate = e803
  exclude patched
  plain router 40
  map routes
    vouched
    entry 18000000 0a = 01
    entry 18000000 0b = ff
  map hops
    frozen
    differs-by-cpu
  traffic router 9
  traffic router 12
    seen 20000000 0a = 700

end
)";

TEST(SpecializationRecord, EveryFieldComesBack) {
  const RewriteFile file = RewriteFile::parse(kVersion3, "f");
  const Specialization expected{.snapshots = {{.map = "routes",
                                               .entries = {{{24, 0, 0, 0, 10}, {1}}, {{24, 0, 0, 0, 11}, {255}}},
                                               .is_vouched = true},
                                              {.map = "hops", .differs_by_cpu = true, .is_frozen = true}},
                                .constants = {{"rate", {0xe8, 3}}},
                                .traffic = {{{"router", 9}, {}}, {{"router", 12}, {{{32, 0, 0, 0, 10}, 700}}}},
                                .plain_sites = {{"router", 40}},
                                .excluded = {"patched"},
                                .is_first_edition = true};
  EXPECT_THAT(file.specializations,
              testing::ElementsAre(SpecializationRecord{
                  "fast router.o", true, {"build/router.o", kSourceDigest}, std::string(32, 'b'), expected}));
  EXPECT_EQ(file.text(), kVersion3);
}

TEST(SpecializationRecord, KeepsResizableMapsAndTheIsaLevelOfGroups) {
  RewriteFile file = RewriteFile::parse(kVersion3, "f");
  file.specializations.at(0).specialization = {.resizable_maps = {"flows"}};
  EXPECT_EQ(RewriteFile::parse(file.text(), "f").specializations, file.specializations);
}

TEST(SpecializationRecord, KeepsTheFusionThatComesFirst) {
  RewriteFile file = RewriteFile::parse(kVersion3, "f");
  file.specializations.at(0).fusion = {.slots = {{"jumps", 1, "track"}},
                                       .replaceable = {{"plugins"}},
                                       .assumes_depth = true,
                                       .cuts = {{"admit", 2, "it is too large"}}};
  EXPECT_THAT(file.text(), testing::StartsWith("bpftrim-rewrites " + std::to_string(RewriteFile::kVersion)));
  EXPECT_EQ(RewriteFile::parse(file.text(), "f").specializations, file.specializations);
}

TEST(SpecializationRecord, TakesItsStepsAndVersion3WithIt) {
  RewriteFile file = RewriteFile::parse(kVersion3, "f");
  file.groups.push_back({.object = "fast router.o (specialized)"});
  RewriteFile replaced = file;
  file.drop_result("fast router.o");
  EXPECT_EQ(file.text(), "bpftrim-rewrites 2\n\nend\n");
  replaced.put_fusion({.name = "fast router.o"});
  EXPECT_THAT(replaced.specializations, testing::IsEmpty());
  EXPECT_THAT(replaced.groups, testing::IsEmpty());
}

TEST(SpecializationRecord, DamageNamesItsLine) {
  const std::string start = "specialization x.o\nfrom " + kSourceDigest + " a.o\nresult " + kSourceDigest + '\n';
  const std::vector<std::pair<std::string, std::string>> cases{
      {"specialization ../x.o\n", "f:2: expected a file name without a folder"},
      {"specialization x.o\n", "f:3: the specialization x.o before this line lacks its input"},
      {start + start, "f:5: expected each result once"},
      {start + "fusion chain x.o\n", "f:5: expected each fusion once"},
      {start + "entry 00 = 00\n", "f:5: expected declared, from"},
      {start + "fuse hook xdp\n", "f:5: expected an option of this kind of fusion"},
      {start + "seen 00 = 1\n", "f:5: expected declared, from"},
      {start + "map m\nentry 000 = 00\n", "f:6: expected pairs of hex digits"},
      {start + "map m\nentry -1 = 00\n", "f:6: expected pairs of hex digits"},
      {start + "map m\nentry 00 =\n", "f:6: expected pairs of hex digits"},
      {start + "map m\nentry 00 = 01\nentry 00 = 02\n", "f:7: expected each key once"},
      {start + "traffic p 2\ntraffic p 1\n", "f:6: expected each site once, and in order"},
  };
  for (const auto& each : cases) {
    EXPECT_THAT([&] { RewriteFile::parse("bpftrim-rewrites 3\n" + each.first + "end\n", "f"); },
                testing::ThrowsMessage<InputError>(testing::HasSubstr(each.second)));
  }
}

}  // namespace
}  // namespace bpftrim
