#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "check/command.h"
#include "kernel/kernel.h"

namespace bpftrim {
namespace {

class CheckOfMovedData : public CheckCommand {
 protected:
  static void build_moved(const std::string& folder, const std::string& flags) {
    write_file(scratch_file(folder + "/moved.o"), compile("../../driver/fixtures/moved.S", kClang, "-g0 " + flags));
  }

  nlohmann::json program_with(const std::string& flags, const std::string& base = "before") {
    build_moved("before", "");
    build_moved("after", flags);
    EXPECT_EQ(bpftrim("check after/moved.o --kernel none --json --base " + base), 0) << err;
    return nlohmann::json::parse(out).at("objects").at(0).at("programs").at(0);
  }
};

TEST_F(CheckOfMovedData, OnlyAMoveIsNoChange) {
  for (const char* flags : {"-DPADDING=13", "-DFORMAT=reader.____fmt.7", "-DSWAPPED"})
    EXPECT_EQ(program_with(flags).at("change"), "unchanged") << flags;
  for (const char* flags : {"-DCOUNTER=misses -DPADDING=4", "-DAGAIN=.Lcopy", "'-DTEXT=\"other\"'"})
    EXPECT_EQ(program_with(flags).at("change"), "changed") << flags;
}

TEST_F(CheckOfMovedData, ALocalOfTheSameNameAndSwappedStringsAreChanges) {
  const std::string source = R"(
    static volatile int count;
    static __attribute__((noinline)) int first(int at) { return FIRST[at & 3] + count; }
    static __attribute__((noinline)) int second(int at) { return SECOND[at & 3] + count; }
    SEC("xdp") int both(int* context) {
      OWN;
      count = context[3];
      return first(context[4]) - second(context[3]);
    })";
  const auto change_with = [&](const std::string& first, const std::string& second, const std::string& own) {
    build("new/names.o", source, "-g '-DFIRST=\"" + first + "\"' '-DSECOND=\"" + second + "\"' '-DOWN=" + own + "'");
    EXPECT_EQ(bpftrim("check new/names.o --base old --kernel none --json"), 0) << err;
    return nlohmann::json::parse(out)["objects"][0]["programs"][0]["change"];
  };
  build("old/names.o", source, R"(-g '-DFIRST="one"' '-DSECOND="two"' -DOWN=)");
  EXPECT_EQ(change_with("one", "two", ""), "unchanged");
  EXPECT_EQ(change_with("two", "one", ""), "changed");
  EXPECT_EQ(change_with("one", "two", "static volatile int count"), "changed");
}

TEST_F(CheckOfMovedData, AnOlderReportFitsItsOwnBuild) {
  build_moved("before", "");
  ASSERT_EQ(bpftrim("stats before/moved.o --kernel none --report saved.json"), 0) << err;
  EXPECT_EQ(program_with("-DPADDING=13", "saved.json").at("change"), "unchanged");

  nlohmann::json report = nlohmann::json::parse(read_text_file(scratch_file("saved.json")));
  nlohmann::json& program = report["objects"][0]["programs"][0];
  program.erase("movable_fingerprint");
  program["fingerprint"] = "2280dfd1b06b83b8bf917aadf10e4881";
  write_file(scratch_file("saved.json"), report.dump());
  EXPECT_EQ(program_with("", "saved.json").at("change"), "unchanged");
  EXPECT_EQ(program_with("-DCOUNTER=misses", "saved.json").at("change"), "changed");
}

TEST_F(CheckOfMovedData, AMoveThatCostsALoadIsAChange) {
  if (const auto problem = host_kernel_problem()) GTEST_SKIP() << *problem;
  const std::string source = R"(
    static volatile char padding[PADDING] __attribute__((used)) = {1};
    SEC("xdp") int pad(void* context) { return padding[0] & 1; }
    static char bytes[4] = {1};
    SEC("xdp") int add(void* context) {
      char* place = bytes;
      asm volatile("r2 = 1; lock *(u32 *)(%0 + 0) += r2" ::"r"(place) : "r2", "memory");
      return 2;
    })";
  build("aligned/atomic.o", source, "-g -DPADDING=4");
  build("misaligned/atomic.o", source, "-g -DPADDING=5");
  EXPECT_EQ(bpftrim("check misaligned/atomic.o --base aligned --kernel host --json"), 1) << err;
  EXPECT_EQ(nlohmann::json::parse(out)["objects"][0]["programs"][1]["change"], "changed");
}

}  // namespace
}  // namespace bpftrim
