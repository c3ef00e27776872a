#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "check/command.h"
#include "kernel/kernel.h"

namespace bpftrim {
namespace {

constexpr const char* kUncheckedRead = "if (first) sum += *(char*)(long)ctx[0];";
constexpr const char* kUnknownHelper = "if (second) sum += ((int (*)(void))9999)();";
constexpr const char* kConstantString =
    "static const char text[] = \"x\"; ((long (*)(void*, int, const void*, void*, int))165)(0, 0, text, 0, 0);";

class Switches : public CheckCommand {
 protected:
  void SetUp() override {
    CheckCommand::SetUp();
    if (const auto problem = host_kernel_problem()) GTEST_SKIP() << *problem;
  }

  static void put(const std::string& folder, const std::string& statements, const std::string& name = "switched") {
    build(folder + "/s.o",
          fmt::format("const volatile unsigned first = 0, second = 0, rounds = 2;\n"
                      "SEC(\"xdp\") int {}(unsigned* ctx) {{\n  volatile int sum = 0;\n  {}\n  return 2;\n}}\n",
                      name, statements));
  }

  int check_against(const std::string& base) { return bpftrim("check on/s.o --kernel host --base " + base); }

  void save_report() { ASSERT_EQ(bpftrim("stats off/s.o --kernel host --report off.json"), 0) << err; }
};

TEST_F(Switches, ARefusalBehindOneFailsIfTheBaseDidNotHaveIt) {
  put("off", "if (first) sum += ctx[3];");
  put("on", kUncheckedRead);
  save_report();
  for (const char* base : {"off", "off.json"}) {
    EXPECT_EQ(check_against(base), 1) << out;
    EXPECT_THAT(out, testing::HasSubstr("with .rodata unknown, unlike the base: invalid access to packet"));
  }
  EXPECT_EQ(check_against("none"), 0);
  EXPECT_THAT(out, testing::HasSubstr("Passed: 1 warning. Code behind .rodata switches did not pass in 1 program."));
}

TEST_F(Switches, OneThatTheBaseHadWarnsAndHidesNoOther) {
  put("off", kUncheckedRead);
  save_report();
  for (const char* base : {"off", "off.json"}) {
    put("on", std::string("sum = 3;") + kUncheckedRead, "renamed");
    EXPECT_EQ(check_against(base), 0) << out;
    EXPECT_THAT(out, testing::HasSubstr("as the base is"));
    put("on", std::string(kUncheckedRead) + "if (second) sum += *(char*)(long)ctx[0];");
    EXPECT_EQ(check_against(base), 1) << out;
    EXPECT_THAT(out, testing::HasSubstr("with .rodata second=1, unlike the base"));
  }
}

TEST_F(Switches, AMissingFeatureOrAnUnknownStringWarnsAndHidesNoFault) {
  put("off", "");
  for (const std::string harmless : {kUnknownHelper, kConstantString}) {
    put("on", harmless);
    EXPECT_EQ(check_against("off"), 0) << out;
    EXPECT_THAT(out, testing::HasSubstr("so code behind its switches may be unverified"));
    put("on", harmless + kUncheckedRead);
    EXPECT_EQ(check_against("off"), 1) << out;
    put("on", kUncheckedRead + harmless);
    EXPECT_EQ(check_against("off"), 1) << out;
  }
}

TEST_F(Switches, AnExpectedFailureCanBeForUnknownValuesAlone) {
  const std::string lookup = "static volatile int table[4]; sum = table[rounds];";
  put("off", "");
  put("on", lookup);
  EXPECT_EQ(check_against("off"), 1) << out;
  configure("expected-failures: {programs: switched, configurations: .rodata unknown}");
  EXPECT_EQ(check_against("off"), 0) << out << err;
  put("on", lookup + kUncheckedRead);
  EXPECT_EQ(check_against("off"), 1) << out;
}

TEST_F(Switches, AReportWithoutSuchLoadsTellsOnlyOfNewAndUnchangedPrograms) {
  put("off", kUncheckedRead);
  save_report();
  nlohmann::json report = nlohmann::json::parse(read_text_file(scratch_file("off.json")));
  report["objects"][0]["programs"][0].erase("rodata_loads");
  write_file(scratch_file("off.json"), report.dump());
  put("on", kUncheckedRead);
  EXPECT_EQ(check_against("off.json"), 0);
  EXPECT_THAT(out, testing::HasSubstr("as the base is"));
  put("on", std::string("sum = 3;") + kUncheckedRead);
  EXPECT_EQ(check_against("off.json"), 0);
  EXPECT_THAT(out, testing::HasSubstr("the base was not loaded that way"));
  report["objects"][0]["programs"].clear();
  write_file(scratch_file("off.json"), report.dump());
  EXPECT_EQ(check_against("off.json"), 1);
}

}  // namespace
}  // namespace bpftrim
