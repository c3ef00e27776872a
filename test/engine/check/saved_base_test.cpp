#include "check/on_host.h"
#include "support/files.h"

namespace bpftrim {
namespace {

using testing::HasSubstr;
using testing::Not;

/// A program that has grown, and the report of its base.
class SavedBase : public CheckOnHost {
 protected:
  void SetUp() override {
    CheckOnHost::SetUp();
    if (IsSkipped()) return;
    build("old/p.o", R"(SEC("xdp") int grows(unsigned* ctx) { return 2; })");
    build("new/p.o", R"(SEC("xdp") int grows(unsigned* ctx) { return ctx[3] * ctx[4] == 7 ? 1 : 2; })");
    ASSERT_EQ(bpftrim("stats old/p.o --kernel host --json"), 0) << err;
    saved_ = nlohmann::json::parse(out);
  }

  /// With one field of the report changed.
  int check(const std::string& field, const std::string& options) {
    nlohmann::json report = saved_;
    report[nlohmann::json::json_pointer(field)] = "other";
    write_file(scratch_file("base.json"), report.dump());
    return bpftrim("check new/p.o --kernel host --base base.json " + options);
  }

 private:
  nlohmann::json saved_;
};

TEST_F(SavedBase, OnlyFiguresThatWereMeasuredAlikeAreCompared) {
  const std::map<std::string, std::set<std::string>> spoiled{
      {"/config", {}},
      {"/kernels/0/processor", {"jit-bytes"}},
      {"/kernels/0/release", {"jit-bytes", "verified-instructions"}},
      {"/engine", {"jit-bytes", "verified-instructions"}}};
  for (const auto& [field, metrics] : spoiled) {
    for (const std::string metric : {"instructions", "verified-instructions", "jit-bytes"}) {
      const bool is_spoiled = metrics.contains(metric);
      EXPECT_EQ(check(field, "--json --budget " + metric + "=+0"), is_spoiled ? 0 : 1) << field << ' ' << metric;
      EXPECT_EQ(nlohmann::json::parse(out)["gaps"]["unjudged"], is_spoiled ? 1 : 0);
      EXPECT_EQ(out.find("against figures from another") != std::string::npos, is_spoiled);
    }
    const nlohmann::json base = reported("grows")["base"]["kernels"][0];
    EXPECT_EQ(base["jit_bytes"].is_null(), metrics.contains("jit-bytes"));
    EXPECT_EQ(base["verified_instructions"].is_null(), metrics.contains("verified-instructions"));
  }
}

TEST_F(SavedBase, AFixedLimitHoldsWhateverMeasuredTheBase) {
  EXPECT_EQ(check("/engine", "--budget verified-instructions=1"), 1);
  EXPECT_THAT(out, Not(HasSubstr("was over it too")));
}

TEST_F(SavedBase, AcceptedGrowthIsSaidAndLeavesFixedLimits) {
  EXPECT_EQ(check("/config", "--accept-growth --budget instructions=+0"), 0);
  EXPECT_THAT(out, HasSubstr("Passed: growth accepted over 1 budget."));
  EXPECT_EQ(check("/config", "--accept-growth --json --budget instructions=+0 --budget instructions=2"), 1);
  const nlohmann::json budgets = reported("grows")["budgets"];
  EXPECT_TRUE(budgets[0].value("accepted", false));
  EXPECT_FALSE(budgets[1].value("accepted", false));
}

}  // namespace
}  // namespace bpftrim
