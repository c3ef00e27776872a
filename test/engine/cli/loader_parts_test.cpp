// Objects that are complete only once their loader has appended a function or set a target.

#include <nlohmann/json.hpp>

#include "cli/in_folder.h"
#include "kernel/kernel.h"

namespace bpftrim {
namespace {

class LoaderParts : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    if (const auto problem = host_kernel_problem()) GTEST_SKIP() << *problem;
  }

  /// `mix` has instructions to spare, and so has `filter` around its calls.
  static void compile(const std::string& body, const std::string& more = "") {
    clang(program_source(body).insert(0, R"(
      int user_filter(int);
      const volatile int level = 0;
      static __attribute__((noinline)) int mix(unsigned q) { q *= 0x9e3779b1u; return q << 7 | q >> 25; })") +
              more,
          "p.o");
  }

  static void configure(const std::string& text) { write_file("bpftrim.yml", "version: 1\n" + text + '\n'); }

  static nlohmann::json first_program() {
    return nlohmann::json::parse(read_text_file("report.json"))["objects"][0]["programs"][0];
  }

  static std::string optimize() {
    return engine("optimize p.o -o out.o --time 1 --kernel host --report report.json --rewrites steps").out;
  }
};

TEST_F(LoaderParts, AStubLetsAProgramBeMeasuredAlsoBehindItsSwitches) {
  compile("return user_filter(level) ? 2 : 1;");
  EXPECT_THAT(engine("check p.o --kernel host", 1).out, testing::HasSubstr(R"(name it under "stubs")"));

  configure("stubs: user_filter");
  engine("check p.o --kernel host --report report.json --budget verified-instructions=100");
  EXPECT_EQ(first_program()["kernels"][0]["loaded"], true);
  EXPECT_EQ(first_program()["rodata_loads"][0]["loaded"], true);

  configure("stubs: [user_*, user_fitler]");
  EXPECT_THAT(
      engine("check p.o --kernel host", 1).out,
      testing::HasSubstr(R"(no object has the undefined function "user_fitler"; the nearest is "user_filter")"));
}

TEST_F(LoaderParts, OptimizingKeepsEachCallOfAnAppendedFunction) {
  compile("user_filter(level); user_filter(level); return mix(user_filter(1)) & 3;");
  configure("stubs: user_filter");
  EXPECT_THAT(optimize(), testing::HasSubstr("under default, .rodata unknown: host loads 1 of 1"));
  EXPECT_EQ(first_program()["status"], "optimized");
  engine("verify p.o out.o --rewrites steps");

  const Object result = Object::parse(read_file("out.o"), "out.o");
  const Function& filter = function_named(result, "filter");
  const auto is_kept_call = [&](const Insn& insn) {
    return insn.op == Op::Call && insn.ref != kNoRef && filter.environment.reference(insn.ref).name == "user_filter";
  };
  EXPECT_EQ(std::ranges::count_if(filter.code, is_kept_call), 3);
}

TEST_F(LoaderParts, APlaceholderGetsAHintAndIsNamedWhereItHoldsBackAnother) {
  compile("return mix(*(int*)ctx_field(ctx)) & 3;",
          R"(SEC("fentry/placeholder") int traced(long* ctx) { volatile int kept = mix(*ctx); return 0; })");
  const std::string table = optimize();
  EXPECT_THAT(table, testing::HasSubstr("no function placeholder to load it for; if the loader sets the target"));
  EXPECT_THAT(table, testing::HasSubstr("filter: held back, since it shares mix with traced, which no kernel loads"));
  EXPECT_EQ(first_program()["held_back"],
            nlohmann::json::parse(R"([{"program": "traced", "status": "unchecked", "functions": ["mix"]}])"));
}

TEST_F(LoaderParts, AnExcludedProgramHoldsBackAnotherToo) {
  compile("return mix(*(int*)ctx_field(ctx)) & 3;", R"(SEC("kprobe/f") int probed(long* ctx) { return mix(*ctx); })");
  EXPECT_THAT(optimize(), testing::Not(testing::HasSubstr("held back")));
  configure("exclude: probed");
  EXPECT_THAT(optimize(), testing::HasSubstr("filter: held back, since it shares mix with probed, which is excluded"));
}

}  // namespace
}  // namespace bpftrim
