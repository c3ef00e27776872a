#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "check/builds.h"
#include "kernel/kernel.h"

namespace bpftrim {
namespace {

using nlohmann::json;
using testing::HasSubstr;
using testing::StartsWith;

class CheckCommand : public testing::Test {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(kClang);
    gated_object("old");
    gated_object("new");
    std::filesystem::remove(scratch_file("bpftrim.yml"));
  }

  /// Runs the binary in the scratch folder, and returns its exit code.
  int bpftrim(const std::string& arguments, const std::string& environment = "") {
    const std::string code = run(fmt::format("cd '{}' && {} '{}/bpftrim' {} >out 2>err; echo $?",
                                             scratch_file("").string(), environment, BPFTRIM_BINARY_DIR, arguments));
    out = read_text_file(scratch_file("out"));
    err = read_text_file(scratch_file("err"));
    return std::stoi(code);
  }

  static void configure(const std::string& yaml) { write_file(scratch_file("bpftrim.yml"), "version: 1\n" + yaml); }

  std::string out;
  std::string err;
};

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
    return report["objects"][0]["programs"];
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
  EXPECT_EQ(bpftrim("check new/gated.o"), 0) << out;
  configure("configurations: {bold: {globals: {reckless: true}}}");
  EXPECT_EQ(bpftrim("check new/gated.o --junit junit.xml"), 1);
  EXPECT_THAT(out, HasSubstr("filter: refused on host with bold: invalid access to packet"));
  EXPECT_THAT(read_text_file(scratch_file("junit.xml")), HasSubstr(R"(name="filter on host with bold"><failure)"));
  EXPECT_EQ(bpftrim("check new/gated.o --base old"), 0);
  EXPECT_THAT(out, HasSubstr("as the base is"));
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
