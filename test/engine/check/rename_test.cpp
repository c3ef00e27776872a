#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "check/command.h"

namespace bpftrim {
namespace {

/// A program with one line for each of `rounds`.
std::string mixer(const std::string& name, int rounds, const std::string& section = "xdp") {
  std::string text = fmt::format("SEC(\"{}\") int {}(void* ctx) {{\n  volatile int sum = 0;\n", section, name);
  for (int round = 0; round < rounds; ++round) text += fmt::format("  sum += {};\n", round + 1);
  return text + "  return sum & 1;\n}\n";
}

constexpr const char* kBystander = "SEC(\"socket\") int bystander(void* ctx) { return 0; }\n";

/// Each test runs with and without source lines, against the base's objects and against its report.
class Renames : public CheckCommand, public testing::WithParamInterface<const char*> {
 protected:
  void SetUp() override {
    CheckCommand::SetUp();
    for (const char* folder : {"was", "now"}) std::filesystem::remove_all(scratch_file(folder));
  }

  static void put(const std::string& path, const std::string& text) { build(path, text, GetParam()); }

  /// Each finding as "KIND PROGRAM".
  std::vector<std::string> findings(const std::string& budget = "instructions=+5%",
                                    const std::string& inputs = "now/*.o") {
    const auto against = [&](const std::string& base) {
      bpftrim(fmt::format("check {} --kernel none --json --base {} --budget '{}'", inputs, base, budget));
      report = nlohmann::json::parse(out);
      std::vector<std::string> found;
      for (const nlohmann::json& finding : report["findings"])
        found.push_back(fmt::format("{} {}", finding.value("kind", ""), finding.value("program", "-")));
      return found;
    };
    EXPECT_EQ(bpftrim("stats was/*.o --kernel none --report was.json"), 0) << err;
    std::vector<std::string> found = against("was");
    EXPECT_EQ(against("was.json"), found);
    return found;
  }

  nlohmann::json report;
};

INSTANTIATE_TEST_SUITE_P(Lines, Renames, testing::Values("-g", "-g0"));

TEST_P(Renames, AProgramAndItsObjectKeepTheirBudgets) {
  put("was/a.o", mixer("filter", 2));
  put("was/b.o", kBystander);
  put("now/b.o", kBystander);
  for (const auto& [object, name] : {std::pair("a.o", "guard"), {"z.o", "filter"}, {"z.o", "guard"}}) {
    const std::string path = fmt::format("now/{}", object);
    put(path, mixer(name, 9));
    EXPECT_THAT(findings(), testing::ElementsAre(fmt::format("over-budget {}", name))) << path;
    EXPECT_TRUE(report["base"]["removed"].empty());
    EXPECT_THAT(findings("was/a.o:filter:instructions=20"),
                testing::ElementsAre("unmatched -", fmt::format("over-budget {}", name)));
    std::filesystem::remove(scratch_file(path));
  }
}

TEST_P(Renames, AProgramMayMoveToAnotherObject) {
  put("was/a.o", mixer("filter", 2) + kBystander);
  put("was/b.o", mixer("probe", 1, "kprobe/x"));
  put("now/a.o", kBystander);
  for (const std::string name : {"filter", "guard"}) {
    put("now/b.o", mixer("probe", 1, "kprobe/x") + mixer(name, 9));
    EXPECT_THAT(findings(), testing::ElementsAre("over-budget " + name));
    EXPECT_EQ(report["objects"][1]["programs"][1]["former"]["object"], "a.o");
  }
}

TEST_P(Renames, AnObjectThatTheRunLeavesOutIsNotGone) {
  put("was/a.o", kBystander);
  put("was/b.o", mixer("filter", 2));
  put("now/a.o", kBystander + mixer("filter", 9));
  put("now/b.o", mixer("filter", 2));
  put("now/c.o", mixer("filter", 9));
  EXPECT_THAT(findings("instructions=+5%", "now/a.o"), testing::ElementsAre("no-base filter"));
  EXPECT_TRUE(report["base"]["removed"].empty());
  EXPECT_THAT(findings("instructions=+5%", "now/c.o"), testing::Each(testing::StartsWith("no-base")));
  put("now/b.o", mixer("probe", 1, "kprobe/x"));
  EXPECT_THAT(findings("instructions=+5%", "now/a.o"), testing::ElementsAre("over-budget filter"));
}

TEST_P(Renames, ANameAloneDoesNotPairProgramsOfTwoObjects) {
  put("was/a.o", mixer("handler", 2, "kprobe/x"));
  put("now/z.o", mixer("handler", 9));
  EXPECT_THAT(findings(), testing::Each(testing::StartsWith("no-base")));
  if (GetParam() != std::string("-g")) return;
  put("now/z.o",
      "SEC(\"kprobe/x\") int handler(void* ctx) {\n  volatile long n = 1;\n  n *= n;\n  n *= n + 3;\n  n ^= 9;\n  "
      "return n * n;\n}");
  EXPECT_THAT(findings(), testing::Each(testing::StartsWith("no-base")));
}

TEST_P(Renames, SeveralAtOnceFindTheirOwnBase) {
  put("was/a.o", mixer("ingress", 2) + mixer("egress", 20));
  put("now/z.o", mixer("do_egress", 20) + mixer("do_ingress", 9));
  EXPECT_THAT(findings(), testing::ElementsAre("over-budget do_ingress"));
}

TEST_P(Renames, AProgramOfAnotherKindIsNew) {
  put("was/a.o", mixer("filter", 2) + kBystander);
  put("now/a.o", mixer("probe", 9, "kprobe/x") + kBystander);
  EXPECT_THAT(findings(), testing::ElementsAre("no-base probe"));
  EXPECT_EQ(report["base"]["removed"][0]["name"], "filter");
}

}  // namespace
}  // namespace bpftrim
