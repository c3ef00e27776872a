#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "check/command.h"
#include "driver/kernel_choice.h"

namespace bpftrim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class SetupCommands : public CheckCommand {
 protected:
  /// What a shell prints, with this build first on its PATH.
  static std::string in_shell(const std::string& shell, const std::string& script) {
    write_file(scratch_file("script"), script);
    return run(fmt::format("cd '{}' && HOME=$PWD PATH='{}':$PATH {} script", scratch_file("").string(),
                           BPFTRIM_BINARY_DIR, shell));
  }

  static void build_for(const std::string& path, const std::string& registers) {
    build(
        path,
        fmt::format(
            "struct {};\nstruct {}* volatile seen;\nSEC(\"kprobe/x\") int probe(void* ctx) {{ seen = ctx; return 0; }}",
            registers, registers.substr(0, registers.find(' '))));
  }
};

std::vector<std::string> planned(const std::vector<std::string>& names, const Machines& machines) {
  std::vector<std::string> releases;
  for (const auto& [source, is_sibling] : plan_kernels(Project{.kernels = names}.kernel_sources(), machines))
    releases.push_back(fmt::format("{} {}", source.parts.front(), source.wanted_machine().name));
  return releases;
}

TEST(KernelPlan, AVersionStandsForEachMachineThatTheObjectsNeed) {
  using testing::UnorderedElementsAre;
  EXPECT_THAT(planned({"6.12"}, {&kArm64}), ElementsAre("6.12 arm64"));
  EXPECT_THAT(planned({"6.12"}, {&kAmd64, &kArm64}), UnorderedElementsAre("6.12 amd64", "6.12 arm64"));
  EXPECT_THAT(planned({"6.1/amd64", "6.12/arm64"}, {&kAmd64, &kArm64}), ElementsAre("6.1 amd64", "6.12 arm64"));
  EXPECT_THAT(planned({"6.12/arm64"}, {nullptr}), ElementsAre("6.12 arm64"));
}

TEST_F(SetupCommands, OneGlobMayHoldTheObjectsOfBothMachines) {
  REQUIRE_TOOL("qemu-system-x86_64");
  REQUIRE_TOOL("qemu-system-aarch64");
  build_for("m/amd.o",
            "pt_regs { unsigned long r15, r14, r13, r12, bp, bx, r11, r10, r9, r8, ax, cx, dx, si, di, orig_ax, ip; }");
  build_for("m/arm.o", "user_pt_regs { unsigned long regs[31], sp, pc, pstate; }");
  configure("configurations: {old: {kernels: '<6.2'}}");
  ASSERT_EQ(bpftrim("check m/*.o --kernel 6.1/amd64 --kernel 6.12/arm64 --json"), 0) << err;
  const nlohmann::json report = nlohmann::json::parse(out);
  for (const nlohmann::json& object : report.at("objects")) {
    const nlohmann::json& loads = object.at("programs").at(0).at("kernels");
    for (const nlohmann::json& load : loads) {
      EXPECT_THAT(load.at("kernel").get<std::string>(), testing::EndsWith(object.at("machine").get<std::string>()));
      EXPECT_EQ(load.at("loaded"), true);
    }
    EXPECT_EQ(loads.size(), object.at("machine") == "amd64" ? 2U : 1U);
  }
  ASSERT_EQ(report.at("findings").size(), 1U);
  EXPECT_EQ(report["findings"][0].at("object"), "m/arm.o");
  EXPECT_THAT(report["findings"][0].at("message").get<std::string>(), HasSubstr("not judged on <6.2"));
}

TEST(KernelPlan, APatternCanNameTheMachine) {
  EXPECT_TRUE(matches_kernel("6.12/amd64", {"6.12", "6.12.9+deb13-cloud-amd64"}));
  EXPECT_FALSE(matches_kernel("6.12/amd64", {"6.12/arm64", "6.12.9+deb13-cloud-arm64"}));
  EXPECT_FALSE(matches_kernel("6.1/amd64", {"6.12", "6.12.9+deb13-cloud-amd64"}));
}

TEST_F(SetupCommands, KernelsListsWhatWasFetchedAndSaysWhenDebianDoesNotAnswer) {
  REQUIRE_TOOL("qemu-system-x86_64");
  configure("kernels: [host, 6.12]");
  ASSERT_EQ(bpftrim("kernels fetch --json"), 0) << err;
  const nlohmann::json fetched = nlohmann::json::parse(out).at("kernels");
  ASSERT_EQ(fetched.size(), 1U);
  EXPECT_THAT(fetched[0].at("release").get<std::string>(), testing::StartsWith("6.12."));
  EXPECT_TRUE(std::filesystem::exists(fetched[0].at("folder").get<std::string>() + "/vmlinuz"));
  EXPECT_EQ(bpftrim("kernels --cached"), 0);
  EXPECT_THAT(out, testing::ContainsRegex("\n6\\.12 +6\\.12\\.[^\n]* yes\n"));

  const std::string nowhere =
      "BPFTRIM_CACHE_DIR=empty BPFTRIM_DEBIAN_MIRROR=file:///nonexistent BPFTRIM_DEBIAN_ARCHIVE=";
  EXPECT_EQ(bpftrim("kernels", nowhere), 3) << out;
  EXPECT_THAT(err, HasSubstr("the mirror has no suite with a kernel"));
  EXPECT_EQ(bpftrim("kernels fetch --kernel 6.18", nowhere), 2) << err;
  EXPECT_THAT(err, HasSubstr("Debian serves no such kernel"));
}

TEST_F(SetupCommands, PrintsThePublishedSchema) {
  EXPECT_EQ(bpftrim("schema"), 0);
  EXPECT_EQ(out, read_text_file(BPFTRIM_SOURCE_DIR "/share/bpftrim.schema.json"));
}

TEST_F(SetupCommands, CompletesCommandsFlagsAndValues) {
  for (const auto& [words, offers] :
       std::map<std::string, std::string>{{"ch", "check\n"},
                                          {"kernels ''", "fetch\n"},
                                          {"check a.o --bu", "--budget\n"},
                                          {"optimize --goal ''", "latency\nsize\nverifier\n"},
                                          {"optimize --allow p", "perfmon\n"},
                                          {"fuse chain --hook ls", "lsm\nlsm-void\n"},
                                          {"stats --kernel la", "latest\n"},
                                          {"completions f", "fish\n"},
                                          {"check --base ''", ""},
                                          {"check --json ''", ""}}) {
    EXPECT_EQ(bpftrim("__complete " + words), 0);
    EXPECT_EQ(out, offers) << words;
  }
}

TEST_F(SetupCommands, EachShellGetsThoseOffers) {
  REQUIRE_TOOL("zsh");
  REQUIRE_TOOL("fish");
  EXPECT_EQ(in_shell("bash", R"(source <(bpftrim completions bash)
                                COMP_WORDS=(bpftrim optimize --goal l later) COMP_CWORD=3
                                _bpftrim bpftrim; echo "${COMPREPLY[@]}")"),
            "latency\n");
  EXPECT_EQ(in_shell("zsh", R"(compdef() {}; compadd() { print ${(P)2} }; _files() { print files }
                               source <(bpftrim completions zsh)
                               words=(bpftrim optimize --goal ''); CURRENT=4; _bpftrim
                               words=(bpftrim check ''); CURRENT=3; _bpftrim)"),
            "latency size verifier\nfiles\n");
  EXPECT_EQ(in_shell("fish", R"(bpftrim completions fish | source
                                complete --do-complete 'bpftrim optimize --goal l'
                                complete --do-complete 'bpftrim check scrip')"),
            "latency\nscript\n");
}

}  // namespace
}  // namespace bpftrim
