// Three members are attached as a real chain, and then fused and attached as one. Both meet combinations of the
// members' results, and must show the same: which members ran and in what order, what they found, and the outcome.
// A fourth member stays apart and runs last, which shows whether the hook would go on.

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>

#include "elf/toolchain.h"
#include "hooks/fixtures/script.h"
#include "hooks/hook_guest.h"
#include "support/command.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

using ObjectFiles = std::vector<std::filesystem::path>;
using Results = std::vector<std::int64_t>;
using testing::IsEmpty;
using testing::Not;

struct HookCase {
  std::string name;
  /// For the rig. It starts with the value of `--hook`.
  std::string place;
  std::string section;
  /// For `fixtures/member.c`.
  std::string flags;
  /// What members return. The first lets all run.
  Results results;
  /// What the real chain must show under some scripts, or else the rig sees too little.
  std::vector<std::string> sights;

  [[nodiscard]] std::string hook() const { return place.substr(0, place.find('/')); }
};

void PrintTo(const HookCase& hook, std::ostream* out) { *out << hook.place; }

constexpr std::int64_t kBit32 = std::int64_t{1} << 32;

HookCase tc_case(const std::string& hook, const std::string& direction) {
  HookCase tc{hook + '_' + direction,
              hook + '/' + direction,
              "tc",
              hook == "tc" ? "-DFOR_TC" : "-DFOR_TCX",
              {-1, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, -2, 32, 64, kBit32, kBit32 - 1},
              {"ran 1234, done, received", "ran 1, done, received", "ran 12, done, lost"}};
  if (direction == "egress") tc.sights.emplace_back("ran 123, ENOBUFS, lost");
  return tc;
}

std::vector<HookCase> hook_cases() {
  return {
      {"xdp",
       "xdp",
       "xdp",
       "-DFOR_XDP",
       {2, 0, 1, 3, 4, 5, 31, 32, 34, 66, -33, -1},
       {"ran 312, done, received", "ran 3, done, lost", "ran 31312, done, received", "ran 31, verdict 4"}},
      tc_case("tc", "ingress"),
      tc_case("tc", "egress"),
      tc_case("tcx", "ingress"),
      tc_case("tcx", "egress"),
      {"cgroup_ingress",
       "cgroup/ingress",
       "cgroup_skb/ingress",
       "-DFOR_CGROUP_SKB -DRESULT_BITS=1",
       {1, 0},
       {"ran 1234, done, received", "ran 1234, done, lost"}},
      {"cgroup_egress",
       "cgroup/egress",
       "cgroup_skb/egress",
       "-DFOR_CGROUP_SKB -DRESULT_BITS=3",
       {1, 0, 2, 3},
       {"ran 1234, done, received", "ran 1234, EPERM, lost", "ran 1234, ENOBUFS, lost"}},
      {"cgroup_bind4",
       "cgroup/bind4",
       "cgroup/bind4",
       "-DFOR_BIND",
       {1, 0, 2, 3, 4, 5},
       {"ran 1234, done", "ran 1234, EPERM", "ran 1234, EACCES", "ran 1234, EROFS"}},
      {"tracepoint",
       "tracepoint/perf",
       "tp/syscalls/sys_enter_getppid",
       "-DFOR_TRACEPOINT",
       {1, 0, 2, 3, -1, kBit32},
       {"ran 1234, counted 1", "ran 1234, counted 0"}},
      {"raw_tracepoint", "tracepoint/call", "raw_tp/sys_enter", "-DFOR_TRACEPOINT", {1, 0, -1}, {"ran 1234, done"}},
      {"lsm",
       "lsm/task_getpgid",
       "lsm/task_getpgid",
       "-DFOR_LSM",
       {0, -EPERM, -EACCES, -EROFS},
       {"ran 3214, done", "ran 3, EPERM", "ran 321, EACCES"}},
      {"lsm_void", "lsm/file_set_fowner", "lsm/file_set_fowner", "-DFOR_VOID_LSM", {0, 1, -EPERM}, {"ran 3214, done"}},
  };
}

/// Of many results, only the combinations in which some member has the first.
std::vector<Script> every_script(const Results& results) {
  const std::int64_t neutral = results.front();
  std::vector<Script> scripts;
  for (const std::int64_t first : results) {
    for (const std::int64_t second : results) {
      for (const std::int64_t third : results) {
        if (results.size() <= 8 || first == neutral || second == neutral || third == neutral)
          scripts.push_back({{first, second, third, neutral}, neutral});
      }
    }
  }
  return scripts;
}

class RealChain : public testing::TestWithParam<HookCase> {
 protected:
  void SetUp() override {
    REQUIRE_TOOL(kClang);
    REQUIRE_TOOL("qemu-system-x86_64");
  }

  [[nodiscard]] std::filesystem::path member(int number) const {
    const std::filesystem::path file = scratch_file(fmt::format("member{}.o", number));
    write_file(file, compile("../../hooks/fixtures/member.c", kClang,
                             fmt::format("-mcpu=v3 -idirafter /usr/include/{} -DNUMBER={} '-DSECTION=\"{}\"' {}",
                                         BPFTRIM_MULTIARCH, number, hook.section, hook.flags)));
    return file;
  }

  /// `options` are separated by blanks.
  [[nodiscard]] std::filesystem::path fused(const std::vector<int>& numbers, const std::string& options) const {
    const std::filesystem::path file = scratch_file("fused.o");
    std::vector<std::string> words{"fuse",   "chain",    "-o",   file,       "--same",
                                   "script", "--kernel", "none", "--config", "none"};
    for (const int number : numbers) words.push_back(member(number));
    for (const std::string_view option : split(options, ' ')) words.emplace_back(option);
    const Finished finished = EngineProcess(words).wait();
    if (finished.code != 0) throw std::runtime_error(finished.err);
    return file;
  }

  /// A line for each script.
  [[nodiscard]] std::string observe(ObjectFiles files) const {
    // LSM runs the newest first. A device has one XDP program, so nothing can follow the fused one.
    if (hook.hook() != "xdp") files.insert(hook.hook() == "lsm" ? files.begin() : files.end(), member(4));
    return shared_hook_guest().ask(
        "observe " + hook.place, files,
        {reinterpret_cast<const std::uint8_t*>(scripts.data()), scripts.size() * sizeof(Script)});
  }

  [[nodiscard]] const std::string& real_chain() const {
    static std::map<std::string, std::string> observed;
    if (!observed.contains(hook.name)) observed.emplace(hook.name, observe({member(1), member(2), member(3)}));
    return observed.at(hook.name);
  }

  /// The first few scripts under which the object does not do as the real chain.
  [[nodiscard]] std::string differences(const std::filesystem::path& object) const {
    const std::string observed = observe({object});
    const std::vector<std::string_view> real = split(real_chain(), '\n');
    const std::vector<std::string_view> own = split(observed, '\n');
    std::string text;
    for (std::size_t i = 0; i < scripts.size() && text.size() < 2000; ++i) {
      if (real.at(i) == own.at(i)) continue;
      text += fmt::format("results {}, {}, {}\n  chain: {}\n  fused: {}\n", scripts[i].results[0],
                          scripts[i].results[1], scripts[i].results[2], real[i], own[i]);
    }
    return text;
  }

  const HookCase& hook = GetParam();
  const std::vector<Script> scripts = every_script(hook.results);
};

TEST_P(RealChain, DoesTheSameAsTheFusedProgram) {
  for (const std::string& sight : hook.sights)
    EXPECT_TRUE(real_chain().find(sight) != std::string::npos) << sight << " is not in\n"
                                                               << real_chain().substr(0, 2000);
  const std::string found = differences(fused({1, 2, 3}, "--as-attached --time 0.3 --hook " + hook.hook()));
  EXPECT_TRUE(found.empty()) << found;
}

TEST_P(RealChain, DiffersFromItsMembersInAnotherOrder) {
  // XDP's member 3 runs first wherever it stands, and bind's member 1 has to stay first.
  const std::vector<int> wrong_order = hook.hook() == "xdp" ? std::vector{2, 1, 3} : std::vector{1, 3, 2};
  EXPECT_THAT(differences(fused(wrong_order, "--time 0 --hook " + hook.hook())), Not(IsEmpty()));
}

INSTANTIATE_TEST_SUITE_P(, RealChain, testing::ValuesIn(hook_cases()),
                         [](const auto& each) { return each.param.name; });

using RealTcxChain = RealChain;

/// The two rules differ only in what follows a rare code, and in `tc_classid`, which these members leave alone.
TEST_P(RealTcxChain, DiffersFromItsMembersUnderTheRuleOfTc) {
  EXPECT_THAT(differences(fused({1, 2, 3}, "--time 0 --hook tc")), Not(IsEmpty()));
}

INSTANTIATE_TEST_SUITE_P(, RealTcxChain, testing::Values(tc_case("tcx", "ingress")));

}  // namespace
}  // namespace bpftrim
