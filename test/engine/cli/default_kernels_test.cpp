// The guest that checks a result although nobody named it.

#include <nlohmann/json.hpp>

#include "cli/in_folder.h"
#include "kernel/kernel.h"
#include "kernel/scoped_variable.h"

namespace bpftrim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class DefaultKernels : public InFolder {
 protected:
  void SetUp() override {
    InFolder::SetUp();
    if (IsSkipped()) return;
    if (const auto problem = host_kernel_problem()) GTEST_SKIP() << *problem;
    clang(program_source("int key = 0, *value = lookup(&table, &key); return value ? *value : 1;"), "in.o");
    std::filesystem::create_directory("tools");
  }

  /// A PATH on which QEMU is this script, or absent.
  static ScopedVariable path_with_qemu(const std::string& script) {
    if (!script.empty()) {
      write_file("tools/qemu-system-x86_64", "#!/bin/sh\n" + script + '\n');
      std::filesystem::permissions("tools/qemu-system-x86_64", std::filesystem::perms::owner_all);
    }
    return {"PATH", std::filesystem::absolute("tools")};
  }

  static std::vector<std::string> kernels_in(const Finished& finished) {
    const nlohmann::json report = nlohmann::json::parse(finished.out);
    std::vector<std::string> names;
    for (const nlohmann::json& kernel : report.at("kernels")) names.push_back(kernel.at("name"));
    return names;
  }

  static void expect_one_note(const std::string& line, const std::string& note) {
    const Finished finished = engine(line + " -o out.o --time 0 --json");
    EXPECT_THAT(kernels_in(finished), ElementsAre("host")) << line;
    EXPECT_THAT(finished.err, HasSubstr("not checked on Linux " + note)) << line;
    EXPECT_EQ(std::ranges::count(finished.err, '\n'), 1) << finished.err;
  }
};

TEST_F(DefaultKernels, TheOldGuestHasASayAndWhatItRefusesIsStillOptimized) {
  REQUIRE_TOOL("qemu-system-x86_64");
  // Linux 5.10 has no helper 160, bpf_ktime_get_coarse_ns.
  clang(program_source("volatile int two = 2; ((long (*)(void))160)(); return two;"), "new.o");
  const Finished finished = engine("optimize in.o new.o -o out --time 2 --json");
  EXPECT_THAT(kernels_in(finished), ElementsAre("host", "5.10"));
  const nlohmann::json objects = nlohmann::json::parse(finished.out).at("objects");
  EXPECT_EQ(objects[0]["programs"][0]["kernels"][1]["after"]["loaded"], true);
  EXPECT_EQ(objects[1]["programs"][0]["kernels"][1]["before"]["loaded"], false);
  EXPECT_EQ(objects[1]["programs"][0]["status"], "optimized");
}

TEST_F(DefaultKernels, WithoutQemuEachCommandGoesOnWithOneNote) {
  const ScopedVariable path = path_with_qemu("");
  write_file("table.json", R"([{"key": 0, "value": 2}])");
  for (const char* line :
       {"optimize in.o", "specialize in.o --map table=table.json", "fuse chain --hook xdp in.o in.o"})
    expect_one_note(line, "5.10: kernel 5.10 needs qemu");
  expect_one_note("optimize in.o --min-kernel 5.15", "6.1:");
  EXPECT_THAT(engine("optimize in.o -o out.o --kernel 5.10", 3).err, HasSubstr("needs qemu"));
}

TEST_F(DefaultKernels, NoGuestIsTriedWithoutNeed) {
  clang("int counter;", "data.o");
  const ScopedVariable path = path_with_qemu("");
  for (const std::string flags : {"data.o", "in.o --kernel host", "in.o --min-kernel 6.13"}) {
    const Finished finished = engine("optimize -o out.o --time 0 --json " + flags);
    EXPECT_THAT(kernels_in(finished), ElementsAre("host"));
    EXPECT_EQ(finished.err, "");
  }
}

TEST_F(DefaultKernels, AGuestThatCrashesIsLeftOut) {
  const ScopedVariable accelerator("BPFTRIM_ACCEL", "tcg");
  const ScopedVariable path = path_with_qemu("echo one; echo two; exit 1");
  expect_one_note("optimize in.o", "5.10:");
}

TEST_F(DefaultKernels, AGuestThatHangsDoesNotOutlastTheDeadline) {
  const ScopedVariable path = path_with_qemu("exec /bin/sleep 60");
  const auto start = std::chrono::steady_clock::now();
  expect_one_note("optimize in.o --deadline 4", "5.10:");
  EXPECT_LT(std::chrono::steady_clock::now() - start, std::chrono::seconds(4));
}

TEST_F(DefaultKernels, TheEnvironmentReplacesTheHost) {
  const ScopedVariable chosen("BPFTRIM_DEFAULT_KERNEL", "6.12");
  const ScopedVariable path = path_with_qemu("");
  EXPECT_THAT(engine("stats in.o", 3).out, HasSubstr("nothing was loaded on 6.12"));
  engine("stats in.o --kernel host");
}

}  // namespace
}  // namespace bpftrim
