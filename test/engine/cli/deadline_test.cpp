// What each command does when its deadline leaves it no time.

#include <nlohmann/json.hpp>

#include "cli/in_folder.h"
#include "kernel/kernel.h"
#include "kernel/scoped_variable.h"

namespace bpftrim {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

class PastTheDeadline : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    if (IsSkipped()) return;
    clang("volatile const int bias = 0;" +
              program_source("int key = 0, *value = lookup(&table, &key); return value ? *value : bias;"),
          "in.o");
    write_file("table.json", R"([{"key": 0, "value": 2}])");
  }
};

TEST_F(PastTheDeadline, SpecializeKeepsTheCompiledCodeAndSetsTheConstants) {
  const std::string line =
      "specialize in.o -o out.o --map table=table.json --frozen table --set bias=3 --rewrites steps --kernel none "
      "--deadline 0";
  const nlohmann::json report = nlohmann::json::parse(engine(line + " --json").out);
  EXPECT_EQ(report["deadline_reached"], true);
  EXPECT_EQ(report["specializations"][0]["left_as_compiled"], "the deadline came first");
  EXPECT_EQ(report["specializations"][0]["maps"][0]["reason"], "the deadline came before its dump was read");

  const Object result = Object::parse(read_file("out.o"), "out.o");
  EXPECT_EQ(result.function(0).code, Object::parse(read_file("in.o"), "in.o").function(0).code);
  EXPECT_EQ(result.image().sections.at(result.image().find_section(".rodata").value()).data, (Bytes{3, 0, 0, 0}));
  engine("verify in.o out.o --rewrites steps");
}

TEST_F(PastTheDeadline, NoReportBlamesTheKernel) {
  if (const auto problem = host_kernel_problem()) GTEST_SKIP() << *problem;
  for (const std::string command :
       {"optimize", "optimize --goal latency --map table=table.json", "specialize --map table=table.json"}) {
    EXPECT_THAT(engine(command + " -o out.o in.o --kernel host --deadline 0").out,
                AllOf(HasSubstr("The deadline came"), Not(HasSubstr("no kernel loads")), Not(HasSubstr("Checked on"))));
    EXPECT_EQ(read_file("out.o"), read_file("in.o"));
  }
}

TEST_F(PastTheDeadline, FuseWritesNothing) {
  // One instruction, which allows every call.
  write_file("allow.bpf", Bytes{0x06, 0, 0, 0, 0, 0, 0xff, 0x7f});
  for (const char* line : {"fuse chain --hook xdp in.o in.o -o out --kernel none --deadline 0",
                           "fuse --deadline 0 seccomp allow.bpf allow.bpf -o out"}) {
    EXPECT_THAT(engine(line, 3).err, HasSubstr("the deadline came"));
    EXPECT_FALSE(std::filesystem::exists("out"));
  }
}

TEST_F(PastTheDeadline, ANamedGuestThatHangsIsGivenUp) {
  REQUIRE_TOOL("qemu-system-x86_64");
  write_file("tools/qemu-system-x86_64", "#!/bin/sh\nexec /bin/sleep 60\n");
  std::filesystem::permissions("tools/qemu-system-x86_64", std::filesystem::perms::owner_all);
  const ScopedVariable path("PATH", std::filesystem::absolute("tools"));
  EXPECT_THAT(engine("optimize in.o -o out.o --kernel 5.10 --deadline 0.5").out,
              HasSubstr("The deadline came, and only what Linux 5.10"));
  EXPECT_EQ(read_file("out.o"), read_file("in.o"));
}

}  // namespace
}  // namespace bpftrim
