#include "check/command.h"

#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "kernel/kernel.h"

namespace bpftrim {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::StartsWith;

TEST_F(CheckCommand, TheExitCodeIsTheVerdict) {
  const std::string check = "check new/gated.o --kernel none ";
  EXPECT_EQ(bpftrim(check + "--budget instructions=400 --warn instructions=3"), 0);
  EXPECT_THAT(out, HasSubstr("Passed: 1 warning."));
  EXPECT_EQ(bpftrim(check + "--budget instructions=3"), 1);
  EXPECT_THAT(out, HasSubstr("failure: new/gated.o: filter: instructions is"));
  EXPECT_EQ(bpftrim(check + "--budget instructions=many"), 2);
  EXPECT_EQ(bpftrim(check + "--base absent"), 2);
  EXPECT_EQ(bpftrim(check + "--base ''"), 2);
  EXPECT_EQ(bpftrim(check + "--csv new/gated.o"), 2);
  EXPECT_EQ(bpftrim(check + "--budget instructions=+3"), 3);
  EXPECT_EQ(bpftrim(check + "--budget instructions=+3 --base none"), 0);
}

TEST_F(CheckCommand, TheFileInTheFolderAppliesUnlessAnotherIsNamed) {
  configure("kernels: none\nbudgets: {instructions: 3}");
  EXPECT_EQ(bpftrim("check new/gated.o --csv -"), 1);
  EXPECT_THAT(out, StartsWith("file_name,"));
  EXPECT_THAT(err, HasSubstr("(bpftrim.yml:3)"));
  EXPECT_EQ(bpftrim("stats new/gated.o"), 0);
  EXPECT_THAT(out, HasSubstr("filter: stack: filter 8 + inner 40"));
  EXPECT_EQ(bpftrim("check new/gated.o --config none --kernel none"), 0);
  EXPECT_EQ(bpftrim("check new/gated.o --config absent.yml"), 2);
}

TEST_F(CheckCommand, OptimizeTakesItsSettingsFromTheFileAndFlagsWin) {
  configure("kernels: none\nmin-kernel: 6.1\nallow: merge-shared\nexclude: [steady, elsewhere]");
  const std::string optimize = "optimize new/gated.o -o trimmed.o --time 0 --json --rewrites steps ";
  ASSERT_EQ(bpftrim(optimize + "--min-kernel 5.15"), 0) << err;
  EXPECT_EQ(json::parse(out)["objects"][0]["programs"][2]["status"], "excluded");
  EXPECT_THAT(read_text_file(scratch_file("steps")), HasSubstr("min-kernel=5.15 allow=merge-shared"));
  EXPECT_THAT(err, HasSubstr(R"(bpftrim.yml:5: no function or section matches "elsewhere")"));
  configure("allow: everything");
  EXPECT_EQ(bpftrim(optimize), 2);
  EXPECT_THAT(err, HasSubstr("bpftrim.yml:2: "));
  EXPECT_EQ(bpftrim(optimize + "--allow atomic-add --kernel none"), 0) << err;
}

TEST_F(CheckCommand, ASavedReportIsAsGoodABaseAsTheObjects) {
  const std::string kernel = host_kernel_problem() ? " --kernel none" : " --kernel host";
  ASSERT_EQ(bpftrim("stats old/gated.o --report base.json" + kernel), 0) << err;
  const auto programs_against = [&](const std::string& base) {
    EXPECT_EQ(bpftrim("check new/gated.o --json --budget instructions=+1 --base " + base + kernel), 1) << err;
    json report = json::parse(out);
    EXPECT_EQ(report["verdict"], "fail");
    EXPECT_EQ(report["base"]["removed"][0]["name"], "retired");
    // Only the objects tell which lines the base's work went to.
    for (json& program : report["objects"][0]["programs"]) {
      for (json& load : program["kernels"]) load.erase("explanation");
    }
    // A verifier's log holds the addresses of that load's maps.
    json flat = report["objects"][0]["programs"].flatten();
    for (const auto& [path, value] : flat.items()) {
      if (path.ends_with("/log")) value = "";
    }
    return flat.unflatten();
  };
  const json programs = programs_against("old");
  EXPECT_EQ(programs[0]["growth"][0]["line"], 20);
  EXPECT_EQ(programs_against("base.json"), programs);
  EXPECT_EQ(programs_against("old/gated.o"), programs);
}

TEST_F(CheckCommand, ADamagedReportIsRefusedByName) {
  ASSERT_EQ(bpftrim("stats old/gated.o --kernel none --json"), 0);
  json negative = json::parse(out);
  negative["objects"][0]["programs"][0]["slots"] = -1;
  json other = json::parse(out);
  other["command"] = "optimize";
  json hollow = json::parse(out);
  hollow.erase("objects");
  for (const std::string& text :
       {out.substr(0, 200), negative.dump(), other.dump(), hollow.dump(), std::string("[]")}) {
    write_file(scratch_file("bad.json"), text);
    EXPECT_EQ(bpftrim("check new/gated.o --kernel none --base bad.json"), 2);
    EXPECT_THAT(err, HasSubstr("bad.json: cannot be the base: "));
  }
}

TEST_F(CheckCommand, AConfigurationShowsTheKernelCodeThatTheDefaultsHide) {
  if (const auto problem = host_kernel_problem()) GTEST_SKIP() << *problem;
  EXPECT_EQ(bpftrim("check new/gated.o --kernel host"), 0) << out;
  configure("configurations: {bold: {globals: {reckless: true}}}");
  EXPECT_EQ(bpftrim("check new/gated.o --kernel host --junit junit.xml"), 1);
  EXPECT_THAT(out, HasSubstr("filter: refused on host with bold: invalid access to packet"));
  EXPECT_THAT(read_text_file(scratch_file("junit.xml")), HasSubstr(R"(name="filter on host with bold"><failure)"));
  EXPECT_EQ(bpftrim("check new/gated.o --kernel host --base old"), 0);
  EXPECT_THAT(out, HasSubstr("as the base is"));
}

TEST_F(CheckCommand, ABaseThatIsOrHoldsAnInputIsAnError) {
  std::filesystem::create_directory_symlink("new", scratch_file("alias"));
  for (const std::string base : {".", "new", "./new/gated.o", "alias"}) {
    EXPECT_EQ(bpftrim("check new/gated.o --kernel none --base " + base), 2) << base;
    EXPECT_THAT(err, HasSubstr("the input new/gated.o itself"));
  }
  write_file(scratch_file("copy/gated.o"), read_file(gated_object("new")));
  EXPECT_EQ(bpftrim("check new/gated.o --kernel none --base copy"), 0);
}

TEST_F(CheckCommand, TwoLinksToOneFileOfAStoreAreTwoBuilds) {
  for (const std::string side : {"main", "topic"}) {
    std::filesystem::create_directories(scratch_file(side));
    std::filesystem::create_directory_symlink("../new", scratch_file(side + "/result"));
  }
  const std::string check = "check topic/result/gated.o --kernel none --base ";
  for (const char* base : {"main/result", "main/result/gated.o", "new"}) EXPECT_EQ(bpftrim(check + base), 0) << err;
  for (const char* base : {"topic/result", "./topic/result/gated.o", "."}) EXPECT_EQ(bpftrim(check + base), 2) << base;
}

TEST_F(CheckCommand, AFileOfTheBaseThatCannotBeReadCostsOnlyItsNamesakesGrowth) {
  const std::string pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:0\nsize 1\n";
  const std::string check = "check new/gated.o --kernel none --base spotty ";
  write_file(scratch_file("spotty/gated.o"), read_file(gated_object("new")));
  write_file(scratch_file("spotty/pointer.o"), pointer);
  write_file(scratch_file("spotty/cut.o"), std::string("\177ELF"));
  EXPECT_EQ(bpftrim(check + "--budget instructions=+0"), 0) << err;
  EXPECT_THAT(err, testing::AllOf(HasSubstr("skipped in the base: spotty/pointer.o"), HasSubstr("spotty/cut.o")));
  write_file(scratch_file("spotty/gated.o"), pointer);
  EXPECT_EQ(bpftrim(check + "--budget instructions=400"), 0) << err;
  EXPECT_EQ(bpftrim(check + "--budget instructions=+0"), 3) << err;
  EXPECT_THAT(out, testing::ContainsRegex("since the base cannot be read: spotty/gated.o: .*LFS"));
}

TEST_F(CheckCommand, BitcodeIsSkippedUnlessItIsForBpf) {
  const std::string text = "int bpf_helper(void) { return 0; }";
  build("lto/host.o", text, "-flto -target x86_64-pc-linux-gnu");
  build("lto/bpf.o", text, "-flto");
  EXPECT_EQ(bpftrim("check new/gated.o lto/host.o --kernel none"), 0) << err;
  EXPECT_THAT(err, HasSubstr("lto/host.o: skipped, since it is not a BPF object (it is LLVM bitcode for x86_64-pc-"));
  EXPECT_EQ(bpftrim("check lto/host.o --kernel none"), 2);
  EXPECT_EQ(bpftrim("check new/gated.o lto/bpf.o --kernel none"), 2);
}

TEST_F(CheckCommand, AShareOfTheLimitOnSizeMayBeMeantAsGrowth) {
  EXPECT_EQ(bpftrim("check new/gated.o --kernel none --budget instructions=5% --budget stack=80%"), 0);
  EXPECT_THAT(out, HasSubstr("instructions=5% allows 50000 slots"));
  EXPECT_THAT(out, HasSubstr("write +5%"));
  EXPECT_THAT(out, HasSubstr("Passed: 1 warning."));
}

TEST_F(CheckCommand, WhatNoVerifierSawIsNeitherRefusedNorWithinBudget) {
  if (const auto problem = host_kernel_problem()) GTEST_SKIP() << *problem;
  build("unseen/a.o", R"(SEC("fentry/absent:function") int in_module(void* ctx) { return 0; }
                         SEC("fentry") int untargeted(void* ctx) { return 0; }
                         SEC(".jumptables") long cases[2] = {1, 2};
                         SEC("xdp") int jumping(void* ctx) { return *(volatile long*)cases; })");
  EXPECT_EQ(bpftrim("check unseen/a.o --kernel host --budget verified-instructions=99 --report r --csv c --junit j"),
            0);
  EXPECT_THAT(out, HasSubstr("No verifier saw 3 programs. A budget was not judged for 3 programs."));
  const std::string csv = read_text_file(scratch_file("c"));
  const std::string junit = read_text_file(scratch_file("j"));
  const std::string report = read_text_file(scratch_file("r"));
  EXPECT_THAT(out + csv + junit + report, testing::Not(HasSubstr("refused")));
  EXPECT_THAT(csv, HasSubstr("\na.o,in_module,,,2,,,0\n"));
  EXPECT_THAT(junit, HasSubstr(R"(tests="6" failures="0" errors="0" skipped="3")"));
  const json program = json::parse(report)["objects"][0]["programs"][0];
  EXPECT_EQ(program["kernels"][0]["outcome"], "unverified");
  EXPECT_EQ(program["unjudged_budgets"][0]["metric"], "verified-instructions");
  EXPECT_TRUE(program["budgets"].empty());
}

TEST_F(CheckCommand, AProgramThatTheKernelTurnsDownBeforeItsVerifierStillFails) {
  if (const auto problem = host_kernel_problem()) GTEST_SKIP() << *problem;
  build("mapless/a.o", R"(struct { int (*type)[999]; int (*max_entries)[1]; int *key, *value; } odd SEC(".maps");
                          SEC("xdp") int reader(void* ctx) { return !((void* (*)(void*, void*))1)(&odd, &ctx); })");
  EXPECT_EQ(bpftrim("check mapless/a.o --kernel host"), 1);
  EXPECT_THAT(out, HasSubstr("reader: does not load on host: the kernel does not create the map odd"));
}

TEST_F(CheckCommand, AKernelThatCannotStartLeavesTheGateUndecided) {
  // The cache cannot be made, so the image is never fetched, and an installed one finds no QEMU.
  EXPECT_EQ(bpftrim("check new/gated.o --kernel 6.1 --json", "PATH=/nonexistent BPFTRIM_CACHE_DIR=/dev/null/cache"), 3);
  EXPECT_THAT(err, StartsWith("bpftrim: starting Linux 6.1"));
  json report = json::parse(out);
  EXPECT_EQ(report["verdict"], "undecided");
  EXPECT_EQ(report["findings"][0]["kind"], "no-kernel");
}

}  // namespace
}  // namespace bpftrim
