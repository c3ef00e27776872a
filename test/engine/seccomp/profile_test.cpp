#include <fmt/format.h>

#include "formats/seccomp/policies.h"
#include "proof/seccomp/calls.h"
#include "seccomp/filters.h"
#include "support/descriptor.h"

namespace bpftrim {
namespace {

using TargetFlags = std::vector<std::pair<std::string, std::string>>;

SeccompPolicy policy_of(std::string_view text) {
  const MemoryFile file(ByteView(reinterpret_cast<const std::uint8_t*>(text.data()), text.size()));
  return read_policies({file.path()}).front();
}

CompiledPolicies compiled(const std::string& text, const TargetFlags& flags = {}, const std::string& arch = "") {
  ProfileTarget target;
  for (const auto& [key, value] : flags) target.set(key, value);
  return compile_policies({policy_of(text)}, arch, target);
}

/// `more` has further keys, each with a comma after it.
std::string profile(std::string_view fallback, std::string_view rules, std::string_view more = "") {
  return fmt::format(R"({{{} "defaultAction": "SCMP_ACT_{}", "syscalls": [{}]}})", more, fallback, rules);
}

std::string rule(std::string_view call, std::string_view action, std::string_view more = "") {
  return fmt::format(R"({{{} "names": ["{}"], "action": "SCMP_ACT_{}"}})", more, call, action);
}

SeccompCall call_of(std::string_view name, std::uint64_t first = 0, std::uint32_t second = 0,
                    std::uint32_t arch = kNative) {
  return {call_number(arch, name).value_or(~0U),   arch,  0, 0, static_cast<std::uint32_t>(first),
          static_cast<std::uint32_t>(first >> 32), second};
}

std::uint32_t result_under(const CompiledPolicies& policies, const SeccompCall& call) {
  return run_filters(code_of(policies.filters), call);
}

const std::string kArchMap = R"("archMap": [
  {"architecture": "SCMP_ARCH_X86_64", "subArchitectures": ["SCMP_ARCH_X86", "SCMP_ARCH_X32"]},
  {"architecture": "SCMP_ARCH_AARCH64", "subArchitectures": null},
  {"architecture": "SCMP_ARCH_NOT_YET_BUILT"}],)";

TEST(SeccompProfile, TheKernelGivesWhatTheProfileSays) {
  const CompiledPolicies policies = compiled(profile("ERRNO", R"(
    {"names": ["prctl", "rt_sigreturn", "getpid"], "action": "SCMP_ACT_ALLOW", "args": [], "includes": {}},
    {"name": "getuid", "action": "SCMP_ACT_ERRNO", "comment": "EPERM, and not the default's number"},
    {"names": ["getgid"], "action": "SCMP_ACT_ERRNO", "errno": "EACCES", "errnoRet": 1},
    {"names": ["dup"], "action": "SCMP_ACT_ERRNO", "errnoRet": 5},
    {"names": ["sync"], "action": "SCMP_ACT_TRAP"},
    {"names": ["acct"], "action": "SCMP_ACT_KILL_PROCESS"},
    {"names": ["socket"], "action": "SCMP_ACT_ALLOW", "args": [
      {"index": 0, "op": "SCMP_CMP_MASKED_EQ", "value": 255, "valueTwo": 2}, {"index": 1, "op": "SCMP_CMP_LT", "value": 3}]},
    {"names": ["personality"], "action": "SCMP_ACT_ALLOW", "args": [
      {"index": 0, "op": "SCMP_CMP_EQ", "value": 8}, {"index": 0, "op": "SCMP_CMP_EQ", "value": 18446744073709551615}]})",
                                                     R"("defaultErrnoRet": 5,)"));
  const std::vector<std::pair<SeccompCall, std::uint32_t>> cases{
      {call_of("getpid"), kAllow},
      {call_of("getuid"), kErrno | EPERM},
      {call_of("getgid"), kErrno | EACCES},
      {call_of("dup"), kErrno | 5},
      {call_of("read"), kErrno | 5},
      {call_of("sync"), kTrap},
      {call_of("acct"), SECCOMP_RET_KILL_PROCESS},
      {call_of("socket", 0x102, 2), kAllow},
      {call_of("socket", 0x102, 3), kErrno | 5},
      {call_of("socket", 0x103, 2), kErrno | 5},
      {call_of("personality", 8), kAllow},
      {call_of("personality", UINT64_MAX), kAllow},
      {call_of("personality", UINT32_MAX), kErrno | 5},
      {call_of("getrandom"), kErrno | ENOSYS},
      {call_of("getpid", 0, 0, AUDIT_ARCH_I386), SECCOMP_RET_KILL_THREAD}};
  std::vector<SeccompCall> calls;
  for (const auto& [call, result] : cases) {
    EXPECT_EQ(result_under(policies, call), result) << describe_call(call);
    if (call[kArchField] == kNative) calls.push_back(call);
  }
  expect_alike(code_of(policies.filters), outputs_of(fuse_seccomp(policies.filters)), calls);
}

TEST(SeccompProfile, OnlyRuncGivesEnosysAboveTheLastNamedCallOfEachArchitecture) {
  const std::string text = profile("ERRNO", rule("read", "ALLOW") + "," + rule("getppid", "ERRNO"), kArchMap);
  const CompiledPolicies runc = compiled(text);
  const CompiledPolicies crun = compiled(text, {{"runtime", "crun"}});
  for (const auto& [last, arch] :
       {std::pair<std::uint32_t, std::uint32_t>{110, kNative}, {0x40000000 + 110, kNative}, {64, AUDIT_ARCH_I386}}) {
    EXPECT_EQ(result_under(runc, {last, arch}), kErrno | EPERM);
    EXPECT_EQ(result_under(runc, {last + 1, arch}), kErrno | ENOSYS);
    EXPECT_EQ(result_under(crun, {last + 1, arch}), kErrno | EPERM);
  }
  EXPECT_EQ(result_under(compiled(profile("ERRNO", rule("dup", "ALLOW"))), {0x40000100, kNative}), 0);
  EXPECT_EQ(result_under(compiled(profile("LOG", rule("dup", "ALLOW"))), {300, kNative}), SECCOMP_RET_LOG);

  const std::string killing = profile("KILL_PROCESS", rule("dup", "ALLOW"));
  EXPECT_EQ(result_under(compiled(killing), {300, kNative}), SECCOMP_RET_KILL_PROCESS);
  EXPECT_THAT(compiled(killing).warnings, testing::Contains(testing::HasSubstr("--runtime runc")));
  EXPECT_EQ(result_under(compiled(killing, {{"runtime", "runc"}}), {300, kNative}), kErrno | ENOSYS);
}

TEST(SeccompProfile, ConditionsAreDockers) {
  const std::string text =
      profile("ERRNO",
              fmt::format("{},{},{},{},{},{}", rule("chroot", "ALLOW", R"("includes": {"caps": ["CAP_SYS_CHROOT"]},)"),
                          rule("bpf", "ALLOW", R"("includes": {"caps": ["CAP_BPF", "CAP_PERFMON"]},)"),
                          rule("ptrace", "ALLOW", R"("includes": {"minKernel": "4.8"},)"),
                          rule("sync", "ALLOW", R"("includes": {"arches": ["arm64"]},)"),
                          rule("dup", "ALLOW", R"("excludes": {"arches": ["arm64"]},)"),
                          rule("acct", "ERRNO", R"("errnoRet": 9, "excludes": {"caps": ["CAP_BPF", "CAP_LEASE"]},)")),
              kArchMap);
  const auto allowed = [&](const TargetFlags& flags, const std::string& arch = "x86_64") {
    const CompiledPolicies policies = compiled(text, flags, arch);
    std::string names;
    for (const std::string name : {"chroot", "bpf", "ptrace", "sync", "dup", "acct"}) {
      const std::uint32_t result = result_under(policies, call_of(name, 0, 0, arch_named(arch)));
      if (result == kAllow || result == (kErrno | 9)) names += name + ' ';
    }
    return names;
  };
  EXPECT_EQ(allowed({}), "dup acct ");
  EXPECT_EQ(allowed({}, "aarch64"), "sync acct ");
  EXPECT_EQ(allowed({{"caps", "docker"}, {"linux", "4.7"}}), "chroot dup acct ");
  EXPECT_EQ(allowed({{"caps", "bpf"}, {"linux", "4.10.0-3-amd64"}}), "ptrace dup ");
  EXPECT_EQ(allowed({{"caps", "CAP_BPF, perfmon"}, {"linux", "4.8"}}), "bpf ptrace dup ");
  EXPECT_EQ(allowed({{"caps", "all"}}), "chroot bpf dup ");
  EXPECT_EQ(compiled(text).warnings.size(), 2);
  EXPECT_THAT(compiled(text).assumptions, testing::Contains("the container has no capabilities"));
  EXPECT_THAT(compiled(text, {{"caps", "none"}, {"linux", "6.1"}}).warnings, testing::IsEmpty());
}

TEST(SeccompProfile, NoDefaultAllowsMoreThanTheRuntimeMight) {
  const std::string with_cap = R"("includes": {"caps": ["CAP_SYS_ADMIN"]},)";
  const std::string without_cap = R"("excludes": {"caps": ["CAP_SYS_ADMIN"]},)";
  const std::string test = R"({"index": 0, "op": "SCMP_CMP_EQ", "value": 1})";
  const std::string if_one = fmt::format(R"("args": [{}],)", test);
  const std::string seven =
      fmt::format(R"("args": [{0},{0},{0},{0},{0},{0},{{"op": "SCMP_CMP_EQ", "value": 7}}],)", test);
  for (const auto& [text, flag, value] : std::vector<std::array<std::string, 3>>{
           {profile("ALLOW", rule("mount", "ERRNO", with_cap)), "caps", "none"},
           {profile("ERRNO", rule("mount", "ALLOW", without_cap)), "caps", "none"},
           {profile("ERRNO", rule("mount", "ALLOW", without_cap) + "," + rule("mount", "ALLOW", if_one)), "caps",
            "none"},
           {profile("ALLOW", rule("mount", "KILL", R"("includes": {"minKernel": "5.1"},)")), "linux", "5.0"},
           {profile("ERRNO", rule("mount", "ALLOW", seven)), "runtime", "runc"}}) {
    expect_refusal([&text = text] { compiled(text); }, "--" + flag);
    EXPECT_EQ(result_under(compiled(text, {{flag, value}}), call_of("mount", 7)), kAllow) << text;
  }
  EXPECT_NE(result_under(compiled(profile("ERRNO", rule("mount", "ALLOW", seven)), {{"runtime", "crun"}}),
                         call_of("mount", 7)),
            kAllow);
  const std::string multiplexed = rule("socket", "ALLOW") + "," + rule("socketcall", "KILL", with_cap);
  expect_refusal([&] { compiled(profile("ERRNO", multiplexed)); }, "--caps");
  // As Docker has it for clone.
  const std::string narrower = rule("clone", "ALLOW", with_cap) + "," + rule("clone", "ALLOW", without_cap + if_one);
  EXPECT_EQ(result_under(compiled(profile("ERRNO", narrower)), call_of("clone", 2)), kErrno | EPERM);

  const std::string two_machines = profile("ERRNO", rule("sync", "ALLOW", R"("includes": {"arches": ["amd64"]},)"),
                                           R"("architectures": ["SCMP_ARCH_AARCH64", "SCMP_ARCH_X86_64"],)");
  expect_refusal([&] { compiled(two_machines); }, "--arch");
  EXPECT_EQ(compiled(profile("ERRNO", "", R"("architectures": ["SCMP_ARCH_AARCH64"],)")).arch, "aarch64");
}

TEST(SeccompProfile, AnUnknownCallIsLeftOutOnlyIfThatAllowsNoMore) {
  const CompiledPolicies policies = compiled(profile("ERRNO", rule("newer", "ALLOW") + "," + rule("dup", "ALLOW")));
  EXPECT_EQ(result_under(policies, call_of("dup")), kAllow);
  EXPECT_THAT(policies.build.unknown_calls.at("x86_64"), testing::ElementsAre("newer"));
  EXPECT_THAT(policies.warnings, testing::ElementsAre(testing::EndsWith("left out: newer")));
  expect_refusal([] { compiled(profile("ALLOW", rule("newer", "ERRNO"))); }, "does not know the call newer");
  EXPECT_THAT(compiled(profile("ALLOW", rule("chown32", "ERRNO"))).warnings, testing::IsEmpty());

  const auto as_earlier = [](const std::string& text) {
    return compile_policies({policy_of(text)}, "", {}, {{"x86", {"dup"}}});
  };
  const CompiledPolicies earlier = as_earlier(profile("ERRNO", rule("dup", "ALLOW"), kArchMap));
  EXPECT_EQ(result_under(earlier, call_of("dup")), kAllow);
  EXPECT_EQ(result_under(earlier, call_of("dup", 0, 0, AUDIT_ARCH_I386)), kErrno | EPERM);
  expect_refusal([&] { as_earlier(profile("ALLOW", rule("dup", "ERRNO"), kArchMap)); }, "was unknown on x86");
}

TEST(SeccompProfile, ALongListGivesTheSameAsATree) {
  std::string rules = rule("clone3", "ALLOW");
  for (const char* name : {"read", "write", "socket", "close", "mmap", "ipc", "kill", "dup", "chown32"})
    rules += fmt::format(",{0},{0},{0},{0}", rule(name, "ALLOW"));
  const std::string text = profile("ERRNO", rules, kArchMap + R"("defaultErrno": "ENOSYS",)");
  EXPECT_EQ(verify_seccomp(compiled(text, {{"runtime", "crun"}}).filters, code_of(compiled(text).filters)).reason, "");
}

TEST(SeccompProfile, ReadsTheSameHoweverItIsKept) {
  const std::string text = profile("ERRNO", rule("dup", "ALLOW"));
  std::string wide = "\xff\xfe";
  for (const char c : "\r\n" + text) wide += {c, '\0'};
  for (const std::string& other :
       {"\xef\xbb\xbf" + text + "\r\n", wide,
        fmt::format(R"({{"ociVersion": "1.0.2", "process": {{}}, "linux": {{"seccomp": {}}}}})", text)}) {
    EXPECT_EQ(policy_of(other).digest, policy_of(text).digest);
    EXPECT_EQ(compiled(other).filters[0].code, compiled(text).filters[0].code);
  }
}

TEST(SeccompProfile, FlagsAndListenersAreNotLost) {
  const SeccompPolicy logging = policy_of(profile("ERRNO", "", R"("flags": ["SECCOMP_FILTER_FLAG_LOG"],)"));
  const SeccompPolicy plain = policy_of(profile("ALLOW", ""));
  const SeccompPolicy notifying = policy_of(profile("ALLOW", rule("mount", "NOTIFY"), R"("listenerPath": "/run/a",)"));
  EXPECT_THAT(compile_policies({logging}, "", {}).assumptions,
              testing::Contains("the result is installed with SECCOMP_FILTER_FLAG_LOG"));
  expect_refusal([&] { compile_policies({plain, logging}, "", {}); }, "has SECCOMP_FILTER_FLAG_LOG");
  EXPECT_THAT(compile_policies({notifying}, "", {}).assumptions, testing::Contains(testing::EndsWith("to /run/a")));
  expect_refusal([&] { fuse_seccomp(compile_policies({plain, notifying}, "", {}).filters); }, "listener");
}

TEST(SeccompProfile, BadOnesGetTheirPlaceAndReason) {
  const auto with = [](const std::string& more) { return profile("ERRNO", rule("dup", "ALLOW", more)); };
  const std::string if_one = R"("args": [{"index": 0, "op": "SCMP_CMP_EQ", "value": 1}],)";
  for (const auto& [text, reason] : std::vector<std::pair<std::string, std::string>>{
           {"{}", R"(has no "defaultAction")"},
           {"{\n\"syscalls\": [],}", "is no JSON: parse error at line 2"},
           {R"({"defaultAction": "SCMP_ACT_ERRNO", "linux": {}})", "is both a profile and"},
           {R"({"linux": {"seccomp": {}, "Seccomp": {}}})", "linux.Seccomp: is read as"},
           {R"({"linux": {}, "annotations": {"run.oci.seccomp_bpf_data": "AA=="}})", "makes crun install another"},
           {R"({"ociVersion": "1.0.2"})", "runs without a filter"},
           {R"({"linux": {"seccomp": )" + with(R"("includes": {"caps": ["CAP_BPF"]},)") + "}}",
            "linux.seccomp.syscalls[0].includes: belongs in a profile for Docker"},
           {profile("DENY", ""), "defaultAction: expected one of SCMP_ACT_ALLOW"},
           {with(R"("Args": [],)"), "syscalls[0].Args: is not one of the keys"},
           {with(R"("names": [],)"), R"(has the key "names" twice)"},
           {with(R"("name": "dup",)"), R"(both "name" and "names")"},
           {with(R"("args": [{"index": 6, "op": "SCMP_CMP_EQ"}],)"),
            "args[0].index: expected a whole number from 0 to 5"},
           {with(R"("args": [{"value": 1.8446744073709552e19, "op": "SCMP_CMP_EQ"}],)"), "args[0].value: expected"},
           {with(R"("args": [{"value": -1, "op": "SCMP_CMP_EQ"}],)"), "not -1"},
           {with(R"("args": [{}],)"), "args[0].op: is missing"},
           {with(R"("includes": {"minKernel": "new"},)"), "minKernel: expected a version"},
           {profile("ERRNO", rule("dup\\u0000x", "ALLOW")), "names[0]: expected a name"},
           {profile("ERRNO", "", R"("defaultErrno": "EWHAT",)"), "expected an error such as EPERM"},
           {profile("ERRNO", "", R"("flags": ["LOG"],)"), "flags[0]: expected one of"},
           {profile("ERRNO", "", kArchMap + R"("architectures": ["SCMP_ARCH_X86"],)"), "has both"},
           {profile("ERRNO", "", R"("architectures": ["SCMP_ARCH_VAX"],)"), "does not know the architecture"},
           {profile("ERRNO", "", R"("architectures": ["SCMP_ARCH_S390X"],)"), "big-endian"},
           {profile("ERRNO", rule("dup", "ALLOW", if_one) + "," + rule("dup", "KILL", if_one)),
            "refuses dup in syscalls[1]: an earlier rule"}}) {
    expect_refusal([&text = text] { compiled(text); }, reason);
  }
  expect_refusal([] { ProfileTarget().set("caps", "SYS_ADMN"); }, "SYS_ADMN");
}

}  // namespace
}  // namespace bpftrim
