#include "driver/check/budget_check.h"

#include <gmock/gmock.h>

#include "check/builds.h"
#include "driver/check/measure/base.h"
#include "driver/check/measure/measurement.h"
#include "driver/kernel_choice.h"
#include "driver/limits.h"
#include "support/error.h"

namespace bpftrim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::StartsWith;
using Refuses = std::function<bool(const Object&, const std::string& program, const LoadSetup&)>;

/// Verifies 100 instructions for each slot of a program's own function.
class FakeKernel : public Kernel {
 public:
  FakeKernel(std::string name, Refuses refuses) : name_(std::move(name)), refuses_(std::move(refuses)) {}

  /// Changes the verdicts on programs of the new build.
  std::function<void(const std::string& program, const LoadSetup&, LoadResult&)> amend;

  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] std::string release() const override { return name_ + ".0-1-amd64"; }
  [[nodiscard]] bool is_emulated() const override { return name_.ends_with("/arm64"); }

 private:
  std::vector<LoadResult> do_load(const Object& object, const std::vector<std::size_t>& programs,
                                  const LoadSetup& setup) override {
    std::vector<LoadResult> results;
    for (const std::size_t index : programs) {
      const Function& program = object.functions()[index];
      results.push_back(
          {.loaded = true, .verified_instructions = 100U * program.slots, .jit_bytes = 64, .type = "xdp"});
      if (refuses_ && refuses_(object, program.name, setup))
        results.back() = {.reason = "R1 is bad", .log = "0: <r1>\n"};
      if (amend && object.bytes() == read_file(gated_object("new"))) amend(program.name, setup, results.back());
    }
    return results;
  }
  TestRun do_test_run(const Object&, std::size_t, const Trial&, const LoadSetup&) override {
    throw std::logic_error("the budget check only loads");
  }
  Timing do_time(const Object&, std::size_t, const Trial&, const LoadSetup&) override {
    throw std::logic_error("the budget check only loads");
  }

  std::string name_;
  Refuses refuses_;
};

Refuses refusing(const std::string& name) {
  return [name](const Object&, const std::string& program, const LoadSetup&) { return program == name; };
}

class BudgetCheck : public testing::Test {
 protected:
  void SetUp() override { REQUIRE_TOOL(kClang); }

  FakeKernel& add_kernel(const std::string& name, const Refuses& refuses = {}) {
    return static_cast<FakeKernel&>(*kernels.emplace_back(std::make_unique<FakeKernel>(name, refuses)));
  }
  void use_base() { base = gated_object("old").parent_path(); }

  /// Checks the new build. Each finding comes back as "LEVEL KIND PROGRAM KERNEL inherited", without what it lacks.
  std::vector<std::string> check(const std::string& yaml = "") {
    write_file(scratch_file("budgets.yml"), "version: 1\n" + yaml);
    const Config config = read_config(scratch_file("budgets.yml"));
    const std::vector<Input> inputs = read_inputs({gated_object("new")});
    measurement = measure(inputs, kernels, config.setups);
    if (!base.empty()) Base(base, inputs).compare(measurement, kernels, config.setups);
    findings = check_setups(config, inputs);
    std::ranges::copy(judge(measurement, config, base_is_waived), std::back_inserter(findings));
    std::vector<std::string> summaries;
    for (const Finding& finding : findings) {
      std::string& text = summaries.emplace_back(fmt::format("{} {}", name_of(finding.level), name_of(finding.kind)));
      for (const std::string& part : {finding.program, setting_text(finding.kernel, finding.configuration)})
        text += part.empty() ? "" : " " + part;
      if (finding.inherited) text += " inherited";
    }
    return summaries;
  }
  std::vector<std::string> budget(const std::string& entry) { return check("budgets: {" + entry + "}"); }

  MeasuredProgram& program(const std::string& name) {
    return *std::ranges::find(measurement.objects.at(0).programs, name, &MeasuredProgram::name);
  }

  Kernels kernels;
  std::filesystem::path base;
  bool base_is_waived = false;
  Measurement measurement;
  Findings findings;
};

TEST_F(BudgetCheck, AProgramWithoutAVerdictIsUndecided) {
  std::string slow;
  add_kernel("6.1").amend = [&](const std::string& program, const LoadSetup&, LoadResult& verdict) {
    if (slow.empty()) slow = program;
    if (program == slow) verdict = {.reason = "out of time", .is_undecided = true};
  };
  const std::vector<std::string> found = check("budgets: [{verified-instructions: 50%}]");
  EXPECT_THAT(found, testing::ElementsAre("undecided unverified " + slow + " 6.1"));
  EXPECT_EQ(findings.at(0).message, "undecided on 6.1: out of time");
}

TEST_F(BudgetCheck, AnAbsoluteBudgetHoldsUpToItsLimit) {
  EXPECT_THAT(budget("programs: steady, instructions: 2"), IsEmpty());
  EXPECT_THAT(budget("programs: socket, instructions: 1"), ElementsAre("failure over-budget steady"));
  EXPECT_THAT(budget("programs: 'gated.o:s*', instructions: {warn: 1, fail: 2}"),
              ElementsAre("warning over-budget steady"));
  EXPECT_THAT(budget("except: filter, instructions: 2"), IsEmpty());
}

TEST_F(BudgetCheck, TheStackIsThatOfTheDeepestChainAndItsShareIsRoundedAsEachKernelDoes) {
  add_kernel("6.1");
  add_kernel("6.12");
  EXPECT_THAT(budget("stack: 48"), IsEmpty());
  EXPECT_THAT(program("filter").frames, ElementsAre(StackFrame{"filter", 8}, StackFrame{"inner", 40}));
  EXPECT_THAT(budget("stack: 12.5%"), ElementsAre("failure over-budget filter 6.1"));
  EXPECT_THAT(findings.at(0).message, StartsWith("stack is 96 on 6.1, over the budget of 64"));
}

TEST_F(BudgetCheck, AShareIsOfEachKernelsOwnLimit) {
  add_kernel("4.19");
  add_kernel("5.10");
  EXPECT_THAT(budget("programs: steady, verified-instructions: 0.1%"), ElementsAre("failure over-budget steady 4.19"));
  EXPECT_THAT(budget("programs: steady, kernels: 5.10, verified-instructions: 0.1%"), IsEmpty());
  EXPECT_EQ(program("steady").judgements.at(0).allowed, 1000);
  EXPECT_EQ(limits_of("unknown").instructions, 1'000'000);
}

TEST_F(BudgetCheck, TheBaseTellsWhatChangedAndWhichLinesGrew) {
  use_base();
  EXPECT_THAT(check(), IsEmpty());
  EXPECT_EQ(program("filter").change, SinceBase::Changed);
  EXPECT_EQ(program("steady").change, SinceBase::Unchanged);
  EXPECT_EQ(program("added").change, SinceBase::New);
  EXPECT_THAT(measurement.base->removed, ElementsAre(testing::Field(&RemovedProgram::name, "retired")));
  EXPECT_EQ(program("filter").growth.at(0).source.text, "kept = kept * 7 + (kept >> 3);");
}

TEST_F(BudgetCheck, GrowthIsMeasuredFromTheBase) {
  use_base();
  add_kernel("6.1");
  EXPECT_THAT(budget("instructions: +0"), ElementsAre("failure over-budget filter", "warning no-base added"));
  const int growth = program("filter").figures.slots - program("filter").base->slots;
  EXPECT_THAT(budget(fmt::format("programs: filter, instructions: +{}", growth)), IsEmpty());
  EXPECT_THAT(budget(fmt::format("programs: filter, instructions: +{}", growth - 1)), Not(IsEmpty()));
  EXPECT_THAT(budget("programs: filter, verified-instructions: {warn: +1%, fail: +100%}"),
              ElementsAre("warning over-budget filter 6.1"));
}

TEST_F(BudgetCheck, ABudgetThatTheBaseBrokeTooFailsAndSaysSo) {
  use_base();
  EXPECT_THAT(budget("except: filter, instructions: 1"),
              ElementsAre("failure over-budget added", "failure over-budget steady inherited"));
}

TEST_F(BudgetCheck, OnlyANewRefusalFails) {
  add_kernel("5.10", refusing("steady"));
  add_kernel("6.1", [](const Object& object, const std::string& name, const LoadSetup&) {
    return name == "filter" && object.bytes() == read_file(gated_object("new"));
  });
  EXPECT_THAT(check(), ElementsAre("failure refused filter 6.1", "failure refused steady 5.10"));
  use_base();
  EXPECT_THAT(check(), ElementsAre("failure refused filter 6.1", "warning refused steady 5.10 inherited"));
}

TEST_F(BudgetCheck, MoreWorkThanOtherKernelsAllowFailsOnALenientOne) {
  std::uint32_t work = 1'000'000;
  add_kernel("7.3").amend = [&](const std::string& name, const LoadSetup&, LoadResult& verdict) {
    if (name == "filter") verdict.verified_instructions = work;
  };
  EXPECT_THAT(check(), IsEmpty());
  ++work;
  EXPECT_THAT(check(), ElementsAre("failure over-limit filter 7.3"));
  EXPECT_THAT(check("expected-failures: {programs: filter}"), ElementsAre("note expected-failure filter 7.3"));
  use_base();
  EXPECT_THAT(check(), ElementsAre("failure over-limit filter 7.3"));
}

TEST_F(BudgetCheck, OnlyALimitOrAMissingFeatureExcusesANewRefusalBehindASwitch) {
  std::string reason;
  std::string type = "sched_cls";
  add_kernel("5.10").amend = [&](const std::string&, const LoadSetup& setup, LoadResult& verdict) {
    if (setup != LoadSetup{}) verdict = {.reason = reason, .log = reason, .type = type};
  };
  use_base();
  for (const char* excuse :
       {"BPF program is too large. Processed 1000001 insn", "The sequence of 8193 jumps is too complex.",
        "combined stack size of 2 calls is 640. Too large", "unknown func bpf_probe_read_user#112",
        "unknown func bpf_skb_set_tstamp#192", "invalid bpf_context access off=184 size=8",
        "calling kernel function is not supported without CONFIG_DEBUG_INFO_BTF"}) {
    reason = excuse;
    EXPECT_THAT(check(), ElementsAre("warning refused filter 5.10")) << reason;
  }
  for (const char* fault : {"invalid bpf_context access off=400 size=8", "unknown func bpf_xdp_adjust_head#44",
                            "program of this type cannot use helper bpf_msg_pull_data#63",
                            "func bpf_get_func_ip#173 not supported for program type 3",
                            "kernel function f args#0 pointer type STRUCT s is not supported"}) {
    reason = fault;
    EXPECT_THAT(check(), ElementsAre("failure refused filter 5.10")) << reason;
  }
  type = "tracing";
  reason = "unknown func bpf_xdp_get_buff_len#188";
  EXPECT_THAT(check(), ElementsAre("warning refused filter 5.10"));
}

TEST_F(BudgetCheck, WhatMustBeConstantIsNoFaultOfAnUnknownValue) {
  for (const char* reason : {"infinite loop detected at insn 7", "R2 is not a known constant'", "R1 is not a const",
                             "R3 must be a known constant", "R3 does not point to a readonly map'",
                             "R1 doesn't have constant offset. bpf_spin_lock has to be at the constant offset"}) {
    const LoadResult verdict{.reason = reason, .log = reason};
    EXPECT_TRUE(is_inconclusive({.rodata = "unknown", .result = verdict})) << reason;
    EXPECT_FALSE(is_inconclusive({.rodata = "debug=1", .result = verdict})) << reason;
  }
}

TEST_F(BudgetCheck, NoPermissionIsNoRefusal) {
  add_kernel("host").amend = [](const std::string& name, const LoadSetup&, LoadResult& verdict) {
    if (name == "steady") verdict = {.reason = "no permission to load socket_filter programs"};
  };
  EXPECT_THAT(budget("jit-bytes: 64"), ElementsAre("warning unverified steady host", "warning unjudged steady host"));
  EXPECT_EQ(gaps_of(measurement).unverified, 1);
  EXPECT_EQ(gaps_of(measurement).unjudged, 1);
  use_base();
  EXPECT_THAT(budget("jit-bytes: 64"), ElementsAre("warning unverified steady host", "undecided unjudged steady host"));
  EXPECT_THAT(budget("jit-bytes: {warn: 64}"), ElementsAre("warning unverified steady host"));
}

TEST_F(BudgetCheck, EachProgramThatABudgetMissesIsCounted) {
  const auto unjudged = [&](const std::string& entry) {
    budget(entry);
    return gaps_of(measurement).unjudged;
  };
  add_kernel("6.1", refusing("steady"));
  EXPECT_EQ(unjudged("instructions: 99"), 0);
  EXPECT_EQ(unjudged("jit-bytes: 99"), 1);
  EXPECT_EQ(unjudged("programs: filter, kernels: [5.10, 6.1], jit-bytes: 99"), 1);
  EXPECT_EQ(unjudged("instructions: +99"), 3);
  use_base();
  EXPECT_EQ(unjudged("instructions: +99"), 1);
  EXPECT_THAT(to_junit(measurement, findings),
              HasSubstr(R"(name="added"><skipped message="instructions=+99 was not judged"/>)"));
}

TEST_F(BudgetCheck, AnExpectedFailureCoversOnlyItsKernels) {
  add_kernel("5.10", refusing("steady"));
  add_kernel("6.1", refusing("steady"));
  add_kernel("6.12");
  EXPECT_THAT(
      check("expected-failures: [{programs: steady, kernels: 6.1}, {programs: steady, kernels: 6.12}]"),
      ElementsAre("failure refused steady 5.10", "note expected-failure steady 6.1", "warning unexpected-success"));
}

TEST_F(BudgetCheck, EachConfigurationIsLoadedAndJudged) {
  add_kernel("6.1", [](const Object&, const std::string& name, const LoadSetup& setup) {
    return name == "filter" && setup.globals.contains("reckless");
  });
  const std::string yaml = "configurations:\n  idle: {}\n  bold:\n    globals: {reckless: true}\n";
  EXPECT_THAT(check(yaml), ElementsAre("failure refused filter 6.1 with bold"));
  EXPECT_THAT(check(yaml + "    expected-failures: {programs: filter}"),
              ElementsAre("note expected-failure filter 6.1 with bold"));
  EXPECT_THAT(check(yaml + "budgets: {programs: steady, configurations: idle, jit-bytes: 1}"),
              testing::Contains("failure over-budget steady 6.1 with idle"));
  EXPECT_THROW(check("globals: {reckless: 256}"), InputError);
}

TEST_F(BudgetCheck, WhatMatchesNothingIsNoSilentPass) {
  add_kernel("6.1");
  for (const char* entry : {"programs: [steady, fitler]", "except: fitler", "except: '*'", "kernels: 6.2"})
    EXPECT_THAT(budget(fmt::format("{}, maps: 9, stack: 99", entry)), ElementsAre("failure unmatched")) << entry;
  EXPECT_THAT(budget("kernels: 5.10, instructions: 1"), ElementsAre("warning no-kernel"));
  EXPECT_THAT(check("expected-failures: {programs: fitler}"), ElementsAre("failure unmatched"));
  EXPECT_THAT(check("program-types: {fitler: xdp}"), ElementsAre("failure unmatched"));
  EXPECT_THAT(check("globals: {recless: 1}"), ElementsAre("failure unmatched"));
  EXPECT_THAT(findings.at(0).message, HasSubstr(R"(the nearest is "reckless")"));
}

TEST_F(BudgetCheck, WhatCannotBeJudgedIsNoSilentPass) {
  EXPECT_THAT(budget("jit-bytes: 1"), ElementsAre("undecided no-kernel"));
  EXPECT_THAT(budget("instructions: +1"), ElementsAre("undecided no-base"));
  base = scratch_file("unrelated");
  write_file(base / "other.o", assembled(".section kprobe/x,\"ax\"\nfunction probe\nr0 = 0\nexit\nend probe").bytes());
  EXPECT_THAT(budget("instructions: +1"), ElementsAre("warning no-base", "undecided no-base"));
  base = scratch_file("absent");
  EXPECT_THROW(check(), InputError);
  std::filesystem::create_directory(base);
  EXPECT_THROW(check(), InputError);
  base.clear();
  base_is_waived = true;
  EXPECT_THAT(budget("instructions: +1"), ElementsAre("warning no-base"));
}

TEST_F(BudgetCheck, TheBaseObjectIsTheOneWhosePathEndsAlike) {
  base = scratch_file("tree");
  write_file(base / "a/gated.o", read_file(gated_object("new")));
  write_file(base / "b/gated.o", read_file(gated_object("new")));
  EXPECT_THROW(check(), InputError);
  write_file(base / "deep/new/gated.o", read_file(gated_object("old")));
  check();
  EXPECT_EQ(program("filter").change, SinceBase::Changed);
}

TEST_F(BudgetCheck, CsvHasVeristatsColumnsAndKeepsNamesAsText) {
  add_kernel("6.1");
  check();
  program("added").name = "=cmd(\"a\",\n1)";
  EXPECT_THAT(to_csv(measurement),
              StartsWith("file_name,prog_name,verdict,total_insns,prog_size,prog_size_jited,prog_type,stack_depth\n"));
  EXPECT_THAT(to_csv(measurement), HasSubstr("\ngated.o,\"'=cmd(\"\"a\"\", 1)\",success,200,2,64,xdp,0\n"));
  add_kernel("5.10", refusing("steady"));
  check();
  EXPECT_THAT(to_csv(measurement), HasSubstr("\ngated.o,steady,failure,0,2,0,,0,5.10,default\n"));
}

TEST_F(BudgetCheck, JunitCountsCasesAndKeepsNamesAsText) {
  add_kernel("5.10", refusing("steady"));
  add_kernel("6.1", refusing("filter"));
  check("expected-failures: {programs: filter}\nbudgets: {instructions: +1}");
  program("added").name = "<a b=\"&\x01\xff\xed\xa0\x80\u00e9";
  const std::string xml = to_junit(measurement, findings);
  EXPECT_THAT(xml, HasSubstr(R"(name="bpftrim" tests="1" failures="0" errors="1" skipped="0")"));
  EXPECT_THAT(xml, HasSubstr(R"(gated.o" tests="10" failures="1" errors="0" skipped="4")"));
  EXPECT_THAT(xml, HasSubstr("0: &lt;r1&gt;\n</failure>"));
  EXPECT_THAT(xml, HasSubstr("name=\"&lt;a b=&quot;&amp;\ufffd\ufffd\ufffd\ufffd\ufffd\u00e9\""));
}

TEST(KernelChoice, ProgramsAreTimedOnTheNewestKernelThatIsNotEmulated) {
  const Object object = Object::parse(read_file(gated_object("new")), "new");
  Kernels kernels;
  EXPECT_EQ(kernel_to_time_on(kernels, object), nullptr);
  for (const auto& [added, chosen] : {std::pair("6.18/arm64", "6.18/arm64"), std::pair("6.9", "6.9"),
                                      std::pair("6.12", "6.12"), std::pair("5.10", "6.12")}) {
    kernels.push_back(std::make_unique<FakeKernel>(added, nullptr));
    EXPECT_EQ(kernel_to_time_on(kernels, object)->name(), chosen);
  }
}

}  // namespace
}  // namespace bpftrim
