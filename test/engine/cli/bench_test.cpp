#include <nlohmann/json.hpp>

#include "cli/in_folder.h"
#include "kernel/kernel.h"

namespace bpftrim {
namespace {

class BenchCommand : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    if (IsSkipped()) return;
    clang(R"(
      #define SEC(name) __attribute__((section(name), used))
      struct { int (*type)[3]; int (*max_entries)[2]; int* key; int* value; } jumps SEC(".maps");
      const volatile int draws = 0;
      SEC("xdp") int entry(void* ctx) { ((long (*)(void*, void*, int))12)(ctx, &jumps, 1); return 1; }
      SEC("xdp") int target(void* ctx) { for (int i = 0; i < draws; i++) ((long (*)(void))7)(); return 2; })",
          "in.o");
    write_file("bpftrim.yml",
               std::string("version: 1\nglobals: {draws: 1}\nconfigurations: {busy: {globals: {draws: 3}}}"));
  }
};

TEST_F(BenchCommand, CountsTheCallsOfEntriesUnderAConfiguration) {
  if (const auto problem = host_kernel_problem()) GTEST_SKIP() << *problem;
  const nlohmann::json programs = nlohmann::json::parse(
      engine("bench in.o in.o --kernel host --json --slot jumps:1=target --configuration busy").out)["programs"];
  ASSERT_EQ(programs.size(), 1U);
  EXPECT_EQ(programs[0]["name"], "entry");
  EXPECT_EQ(programs[0]["measured"], true);
  EXPECT_EQ(programs[0]["calls_after"],
            nlohmann::json::parse(R"({"total": 4, "helpers": {"bpf_get_prandom_u32": 3, "bpf_tail_call": 1}})"));
}

TEST_F(BenchCommand, NamesWhatIsWrongWithAWorkload) {
  const std::map<std::string, std::string> causes{
      {"--slot jumps:2=target", "--slot jumps:2: jumps has only 2 slots"},
      {"--slot jumps:1=target --slot jumps:1=entry", "is given both target and entry"},
      {"--slot jumps:1=absent", "no program is named absent"},
      {"--warm-up absent=syn.pcap", "--warm-up: no program is named absent"},
      {"--warm-up entry=", "expected PCAP or PROGRAM=PCAP"},
      {"--argument 13=task", "expected a position from 1 to 12"},
      {"--argument 1=page", "expected task, file, socket or a number"},
      {"--configuration idle", "only: default, busy"},
      {"--set rate=1", "--set rate: in.o has no such variable"},
      {"--program absent", "no program or section matches"}};
  for (const char* command :
       {"bench in.o in.o --kernel none ", "optimize in.o -o out.o --goal latency --kernel none "}) {
    for (const auto& [flags, cause] : causes) EXPECT_THAT(engine(command + flags, 2).err, testing::HasSubstr(cause));
  }
  EXPECT_THAT(engine("optimize in.o -o out.o --slot jumps:1=target", 2).err, testing::HasSubstr("need --goal latency"));
}

}  // namespace
}  // namespace bpftrim
