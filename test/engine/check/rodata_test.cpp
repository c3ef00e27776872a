#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "check/on_host.h"

namespace bpftrim {
namespace {

constexpr const char* kUncheckedRead = "\n  if (first) sum += *(char*)(long)ctx[0];\n";
constexpr const char* kUnknownHelper = "if (second) sum += ((int (*)(void))9999)();";
constexpr const char* kUnknownString =
    "((long (*)(void*, int, const volatile void*, void*, int))165)(0, 0, text, 0, 0);";
constexpr const char* kConstantString =
    "static const char form[] = \"x\"; ((long (*)(void*, int, const void*, void*, int))165)(0, 0, form, 0, 0);";

/// A read that every verifier refuses, on a line of its own.
std::string fault_if(const std::string& condition) {
  return fmt::format("\n  if ({}) sum += *(char*)(long)ctx[0];\n", condition);
}

class Switches : public CheckOnHost {
 protected:
  static void put(const std::string& folder, const std::string& statements, const std::string& name = "switched") {
    build(folder + "/s.o",
          fmt::format("const volatile unsigned first = 0, second = 0, rounds = 2;\n"
                      "const volatile _Bool one = 0, other = 0;\n"
                      "const volatile char text[4] = \"x\";\n"
                      "const volatile struct {{ unsigned a, b, on, low : 1, high : 1; }} cfg = {{}};\n"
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
    EXPECT_THAT(out, testing::HasSubstr("with .rodata first=1, unlike the base: invalid access to packet"));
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
  for (const std::string harmless : {kUnknownHelper, kUnknownString}) {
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

TEST_F(Switches, AnExcusedRefusalUnderAConfigurationHidesNoOther) {
  const std::string configuration = "configurations:\n  old:\n    globals: {one: true}\n";
  put("off", fault_if("one"));
  for (const char* excuse : {"", "    expected-failures: {programs: switched}"}) {
    configure(configuration + excuse);
    put("on", fault_if("one") + "if (other) ++sum;");
    EXPECT_EQ(check_against("off"), 0) << out << err;
    // No trial finds the second of these.
    for (const char* condition : {"other", "rounds * rounds == 49"}) {
      put("on", fault_if(condition) + fault_if("one"));
      EXPECT_EQ(check_against("off"), 1) << out;
    }
  }
  put("off", "");
  put("on", fault_if("one") + "if (other) ++sum;");
  EXPECT_EQ(check_against("off"), 0) << out;
}

TEST_F(Switches, TrueConstantsStayKnown) {
  put("off", "");
  put("on", std::string(kConstantString) + fault_if("rounds * rounds == 49"));
  EXPECT_EQ(check_against("off"), 1) << out;
  const std::string table = R"(static const unsigned order[] = {2, 0, 1}; static volatile int cells[3];
                               _Pragma("nounroll") for (int i = 0; i < 3; ++i) sum += cells[order[i]];)";
  for (const std::string statements : {"", "if (first) ++sum;"}) {
    put("on", table + kConstantString + statements);
    EXPECT_EQ(bpftrim("check on/s.o --kernel host --base off --json"), 0) << out;
    const nlohmann::json report = nlohmann::json::parse(out);
    EXPECT_TRUE(report["findings"].empty()) << out;
    EXPECT_EQ(report["objects"][0]["programs"][0]["rodata_loads"].size(), statements.empty() ? 0 : 1);
  }
}

TEST_F(Switches, MembersCombinationsAndComparedConstantsAreTried) {
  put("off", "");
  for (const auto& [condition, values] : {std::pair("first == 2", "first=2"),
                                          {"rounds > 40", "rounds=41"},
                                          {"first & 8", "first=8"},
                                          {"cfg.on", "cfg.on=1"},
                                          {"cfg.high", "cfg.high=1"},
                                          {"one && other", "one=1,other=1"},
                                          {"first && second", "first=1,second=1"}}) {
    put("on", kUnknownString + fault_if(condition));
    EXPECT_EQ(check_against("off"), 1) << out;
    EXPECT_THAT(out, testing::HasSubstr(fmt::format("with .rodata {}, unlike the base", values)));
  }
}

TEST_F(Switches, WhatIsRightForEveryValuePasses) {
  const std::string twice = R"(char *at = (char*)(long)ctx[0], *end = (char*)(long)ctx[1];
                               if (one && at + 1 > end) return 0;
                               ++sum;
                               if (one) sum += *at;)";
  put("off", "");
  for (const char* more : {"", "sum += rounds;"}) {
    put("on", twice + more);
    EXPECT_EQ(check_against("off"), 0) << out;
    EXPECT_THAT(out, testing::HasSubstr("Passed.\n"));
  }
  put("on", twice + fault_if("!one && rounds * rounds == 49"));
  EXPECT_EQ(check_against("off"), 1) << out;

  put("on", R"(static struct { int (*type)[27]; int (*max_entries)[4096]; } ring SEC(".maps");
               void* record = ((void* (*)(void*, long, long))131)(&ring, rounds, 0);
               if (record) ((void (*)(void*, long))132)(record, 0);)");
  EXPECT_EQ(check_against("off"), 0) << out;
  EXPECT_THAT(out, testing::HasSubstr("so code behind its switches may be unverified"));
}

TEST_F(Switches, AConfiguredNumberIsKnownAndHidesNoFault) {
  const std::string lookup = "static volatile int table[4]; sum = table[rounds] + second;";
  configure("globals: {rounds: 3, first: 0}");
  put("off", "");
  put("on", lookup);
  EXPECT_EQ(check_against("off"), 0) << out << err;
  put("on", lookup + kUncheckedRead);
  EXPECT_EQ(check_against("off"), 1) << out;
}

TEST_F(Switches, AReportSaysWhenItLacksALoadOfThisRun) {
  const auto lacks_loads = [&](const std::string& base) {
    bpftrim("check on/s.o --kernel host --json --base " + base);
    return nlohmann::json::parse(out)["base"]["lacks_loads"].get<bool>();
  };
  put("off", "sum = first;");
  put("on", "sum = first;");
  configure("configurations: {a: {globals: {first: 1}}}");
  save_report();
  EXPECT_FALSE(lacks_loads("off.json"));
  const nlohmann::json saved = nlohmann::json::parse(read_text_file(scratch_file("off.json")));
  for (const char* change : {R"({"op": "remove", "path": "/kernels/0"})",
                             R"({"op": "replace", "path": "/kernels/0/release", "value": "1.0"})",
                             R"({"op": "remove", "path": "/objects/0/programs/0/rodata_loads"})"}) {
    write_file(scratch_file("less.json"), saved.patch(nlohmann::json::array({nlohmann::json::parse(change)})).dump());
    EXPECT_TRUE(lacks_loads("less.json")) << change;
  }
  for (const char* other : {"{a: {globals: {first: 2}}}", "{b: {globals: {first: 1}}}"}) {
    configure(fmt::format("configurations: {}", other));
    EXPECT_TRUE(lacks_loads("off.json")) << other;
    EXPECT_FALSE(lacks_loads("off"));
  }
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
