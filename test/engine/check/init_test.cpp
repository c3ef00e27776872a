#include "check/on_host.h"
#include "formats/config/config.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kWorkflow = ".github/workflows/bpftrim.yml";
constexpr const char* kPlainProgram = "SEC(\"xdp\") int plain(void* ctx) { return 2; }\n";

class Init : public CheckOnHost {
 protected:
  void SetUp() override {
    CheckOnHost::SetUp();
    TearDown();
    fs::create_directories(scratch_file(".git"));
  }
  void TearDown() override {
    for (const char* name : {".git", ".github", "bpftrim.yml", "p"}) fs::remove_all(scratch_file(name));
  }

  /// Returns the configuration, after `check` has passed with it.
  Config init(const std::string& kernels = "--kernel host") {
    EXPECT_EQ(bpftrim("init p/*.o " + kernels), 0) << err;
    const std::string summary = out;
    EXPECT_EQ(bpftrim("check p/*.o"), 0) << out << err;
    out = summary;
    return read_config(scratch_file("bpftrim.yml"));
  }
};

TEST_F(Init, FindsTypesStubsAndTheValuesThatTurnOnTheMostCode) {
  build("p/a.o", R"(
    const volatile struct { unsigned char mode, quiet; } cfg = {.quiet = 1};
    const volatile _Bool broken = 0;
    extern int appended(int);
    SEC("xdp") int switched(unsigned* ctx) {
      volatile int sum = 0;
      if (cfg.mode == 7) sum += ctx[3] * 5;
      if (!cfg.quiet) sum += ctx[4] * 9;
      if (broken) sum += *(char*)(long)ctx[0];
      return 2;
    }
    SEC("from-netdev") int unknown_section(unsigned* skb) { return skb[2] = 1; }
    SEC("xdp") int calls_out(void* ctx) { return appended(1) & 1; })");
  const Config config = init();
  EXPECT_THAT(out, HasSubstr("3 of 3 programs load on some kernel."));
  EXPECT_THAT(config.setups.at(0).setup.stubs, ElementsAre("appended"));
  ASSERT_EQ(config.setups.at(0).setup.types.size(), 1U);
  EXPECT_EQ(config.setups[0].setup.types[0].pattern, "from-netdev");
  const GlobalValues& values = config.setups.at(1).setup.globals;
  EXPECT_THAT(values, ElementsAre(testing::Key("cfg.mode"), testing::Key("cfg.quiet")));
  EXPECT_THAT(
      read_text_file(scratch_file("bpftrim.yml")),
      testing::AllOf(HasSubstr(R"("cfg.mode": 7)"), HasSubstr("#   broken = 1, with which switched does not load")));
}

TEST_F(Init, ValuesThatAProgramNeedsGoIntoTheDefault) {
  build("p/a.o", R"(
    const volatile _Bool safe = 0;
    SEC("xdp") int needy(unsigned* ctx) {
      volatile int sum = 0;
      if (!safe) return *(char*)(long)ctx[0];
      sum += ctx[3] * 5, sum += ctx[4] * 9;
      return 2;
    })");
  const Config config = init();
  EXPECT_EQ(config.setups.size(), 1U);
  EXPECT_THAT(config.setups[0].setup.globals, ElementsAre(testing::Key("safe")));
  EXPECT_THAT(config.expected_failures, testing::IsEmpty());
}

TEST_F(Init, ExcusesOnlyWhatFailsTodayAndItsBudgetsBite) {
  const std::string faulty = "SEC(\"xdp\") int twin(unsigned* ctx) { return *(char*)(long)ctx[0]; }\n";
  build("p/a[1].o", kPlainProgram + faulty);
  build("p/b.o", "SEC(\"xdp\") int twin(void* ctx) { return 2; }");
  init();
  EXPECT_THAT(out, HasSubstr("p/a[1].o: twin: loads nowhere; on host: invalid access to packet"));
  build("p/b.o", faulty);
  EXPECT_EQ(bpftrim("check p/*.o"), 1);
  build("p/b.o",
        "SEC(\"xdp\") int twin(void* ctx) { volatile int n = 0;\n#pragma unroll\n"
        "for (int i = 0; i < 60; ++i) n += i; return 2; }");
  EXPECT_EQ(bpftrim("check p/*.o"), 1);
  EXPECT_THAT(out, HasSubstr("over the budget of 100"));
}

TEST_F(Init, ExcusesNoLaterProgramNoNamesakeAndNothingThatNoVerifierSaw) {
  const auto faulty = [](const std::string& name) {
    return fmt::format("SEC(\"xdp\") int {}(unsigned* ctx) {{ return *(char*)(long)ctx[0]; }}\n", name);
  };
  build("p/é.o", faulty("plain") + faulty("second") + faulty("third"));
  build("p/ü.o", std::string(kPlainProgram) + "SEC(\"fentry/absent:function\") int unseen(void* ctx) { return 0; }");
  const Config config = init();
  ASSERT_EQ(config.expected_failures.size(), 1U);
  EXPECT_THAT(config.expected_failures[0].scope.programs, ElementsAre("é.o:plain", "second", "third"));
  EXPECT_THAT(config.expected_failures[0].scope.kernels, ElementsAre("host"));
}

TEST_F(Init, FindsTargetsAndTheKernelsThatEachProgramNeeds) {
  REQUIRE_TOOL("qemu-system-x86_64");
  build("p/a.o", R"(
    SEC("fentry/placeholder") int traced(unsigned long* ctx) { return ctx[1] & 0; }
    SEC("xdp") int coarse(void* ctx) { return ((long (*)(void))160)() & 1; })");
  const Config config = init("--kernel 6.12 --kernel 5.10");
  EXPECT_THAT(out, HasSubstr("2 of 2 programs load on some kernel."));
  EXPECT_THAT(out, HasSubstr("guessed: fentry/placeholder is loaded as fentry/"));
  EXPECT_THAT(config.setups.at(0).setup.types.at(0).type, testing::StartsWith("fentry/"));
  ASSERT_EQ(config.expected_failures.size(), 1U);
  EXPECT_THAT(config.expected_failures[0].scope.programs, ElementsAre("coarse"));
  EXPECT_THAT(config.expected_failures[0].scope.kernels, ElementsAre("5.10"));
  EXPECT_THAT(config.expected_failures[0].reason, HasSubstr("bpf_ktime_get_coarse_ns"));
}

TEST_F(Init, OverwritesNothingUnlessTold) {
  build("p/a.o", kPlainProgram);
  for (const char* file : {"bpftrim.yml", kWorkflow}) {
    write_file(scratch_file(file), "mine");
    EXPECT_EQ(bpftrim("init p/a.o --kernel host"), 2);
    EXPECT_THAT(err, HasSubstr(std::string(file) + " exists; give --force"));
    EXPECT_EQ(read_text_file(scratch_file(file)), "mine");
    fs::remove(scratch_file(file));
    EXPECT_FALSE(fs::exists(scratch_file("bpftrim.yml")) || fs::exists(scratch_file(kWorkflow)));
  }
  write_file(scratch_file("bpftrim.yml"), "mine");
  EXPECT_EQ(bpftrim("init p/a.o --kernel host --force --workflow none"), 0);
  EXPECT_THAT(read_text_file(scratch_file("bpftrim.yml")), HasSubstr("version: 1"));
  EXPECT_FALSE(fs::exists(scratch_file(kWorkflow)));
  EXPECT_EQ(bpftrim("init p/a.o --kernel host --force -o p/a.o"), 2);
  EXPECT_THAT(err, HasSubstr("cannot be both an input and the configuration"));
}

TEST_F(Init, TheWorkflowGoesToTheRootOfTheRepository) {
  build("p/a.o", kPlainProgram);
  build("p/b.o", kPlainProgram);
  run(fmt::format("cd '{}' && '{}/bpftrim' init a.o b.o --kernel host --action acme/bpftrim@v1",
                  scratch_file("p").string(), BPFTRIM_BINARY_DIR));
  EXPECT_THAT(read_text_file(scratch_file(kWorkflow)),
              testing::AllOf(HasSubstr(R"(objects: "p/*.o")"), HasSubstr(R"(config: "p/bpftrim.yml")"),
                             HasSubstr("uses: acme/bpftrim@v1\n"), Not(HasSubstr("OWNER"))));
}

TEST_F(Init, RefusesBadInputBeforeItWrites) {
  build("p/a.o", kPlainProgram);
  build("p/empty.o", "int unused;");
  for (const auto& [arguments, problem] :
       std::map<std::string, std::string>{{"p/a.o --kernel none", "--kernel cannot be none"},
                                          {"p/a.o --action 'a/b@c # d'", "expected OWNER/REPOSITORY@REF"},
                                          {"p/empty.o", "the objects hold no program"},
                                          {"p/a.o --workflow bpftrim.yml", "cannot be both"}}) {
    EXPECT_EQ(bpftrim("init " + arguments), 2) << arguments;
    EXPECT_THAT(err, HasSubstr(problem));
    EXPECT_FALSE(fs::exists(scratch_file("bpftrim.yml")));
  }
}

}  // namespace
}  // namespace bpftrim
