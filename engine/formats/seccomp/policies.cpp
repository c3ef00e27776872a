#include "formats/seccomp/policies.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "formats/seccomp/profile.h"
#include "proof/seccomp/calls.h"
#include "proof/seccomp/checker.h"
#include "support/descriptor.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/input_limits.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

/// The 64-bit ones come first. Only those are ever the default, since the others mostly stand for their old programs.
constexpr std::array<ProfileMachine, 6> kProfileMachines{{{"x86_64", "amd64", "SCMP_ARCH_X86_64"},
                                                          {"aarch64", "arm64", "SCMP_ARCH_AARCH64"},
                                                          {"riscv64", "riscv64", "SCMP_ARCH_RISCV64"},
                                                          {"ppc64le", "ppc64le", "SCMP_ARCH_PPC64LE"},
                                                          {"i386", "x86", "SCMP_ARCH_X86"},
                                                          {"arm", "arm", "SCMP_ARCH_ARM"}}};
constexpr std::size_t kWideMachines = 4;

/// Whether a brace is the first character after any blanks, in UTF-8 or UTF-16.
bool starts_as_json(ByteView bytes) {
  constexpr std::string_view kBefore("\xef\xbb\xbf\xff\xfe \t\r\n\0", 10);
  const std::string_view text(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  const std::size_t first = text.find_first_not_of(kBefore);
  return first != std::string_view::npos && text[first] == '{' && text.find(std::string_view("\0\0", 2)) > first;
}

template <class Work>
auto naming_the_file(const std::string& name, Work work) try {
  return work();
} catch (const InputError& error) {
  throw InputError(fmt::format("{}: {}", name, error.what()));
}

SeccompPolicy read_policy(const fs::path& path) {
  const std::string name = path.string();
  const Bytes bytes = read_file(path, input_limit::kObjectFile);
  const bool is_text = std::ranges::count(bytes, 0) == 0;
  if (!starts_as_json(bytes) && !(is_text && path.extension() == ".json"))
    return {name, digest(std::string(bytes.begin(), bytes.end())), parse_filter(bytes, name)};
  // A pipe can be read only once.
  const std::string text =
      read_text_file(fs::is_regular_file(path) ? name : MemoryFile(bytes).path(), input_limit::kSeccompProfile);
  auto profile = std::make_shared<SeccompProfile>(naming_the_file(name, [&] { return parse_profile(text); }));
  return {.name = name, .digest = profile->digest, .profile = profile};
}

template <class Test>
bool has_condition(const SeccompProfile& profile, Test test) {
  return std::ranges::any_of(profile.rules,
                             [&](const auto& rule) { return test(rule.includes) || test(rule.excludes); });
}

/// A filter kills every process of a machine that it is not for. So a wrong default is harmless, unless the profile
/// has the right machine too, and other rules for it.
const ProfileMachine& default_machine(const std::vector<SeccompPolicy>& policies) {
  const auto wide = std::span(kProfileMachines).first(kWideMachines);
  std::set<const ProfileMachine*> by_profiles;
  std::vector<Filter> raw;
  const SeccompPolicy* conditional = nullptr;
  for (const SeccompPolicy& policy : policies) {
    if (!policy.profile) {
      raw.push_back(policy.code);
      continue;
    }
    for (const ProfileMachine& machine : wide) {
      if (std::ranges::count(policy.profile->archs, machine.arch) > 0) by_profiles.insert(&machine);
    }
    if (has_condition(*policy.profile, [](const RuleCondition& where) { return !where.machines.empty(); }))
      conditional = &policy;
  }
  if (by_profiles.size() > 1 && conditional != nullptr)
    throw InputError(fmt::format("{}: its rules depend on the machine; name that with --arch", conditional->name));
  if (!by_profiles.empty()) return **by_profiles.begin();
  const auto tested = std::ranges::find(wide, arch_name(archs_in(raw).front()), &ProfileMachine::name);
  return tested == wide.end() ? wide.front() : *tested;
}

/// runc, which is the usual one, unless it would be more lenient than crun.
std::string default_runtime(const SeccompProfile& profile) {
  for (const ProfileRule& rule : profile.rules) {
    if (rule.arguments.size() <= 6) continue;
    throw InputError(
        fmt::format("{}: crun reads only six of its \"args\", and runc all; name yours with --runtime", rule.place));
  }
  return leniency(profile.default_result) < leniency(SCMP_ACT_ERRNO(0)) ? "crun" : "runc";
}

class PolicyCompiler {
 public:
  PolicyCompiler(const ProfileMachine& machine, const ProfileTarget& target, CompiledPolicies& result)
      : machine_(machine), target_(target), result_(result) {}

  Filter compile(const std::string& name, const SeccompProfile& profile, const CallsByArch& unknown_before) {
    const std::string runtime = target_.runtime ? *target_.runtime : default_runtime(profile);
    const ProfileRules rules = select_rules(profile, machine_, target_);
    const auto [code, unknown_calls, unknown] = compile_rules(profile, rules, machine_, runtime, unknown_before);
    for (const auto& [arch, calls] : unknown_calls)
      result_.build.unknown_calls[arch].insert(calls.begin(), calls.end());

    const std::string file = fs::path(name).filename().string();
    assume(
        fmt::format("{} stands for the filter that {} makes of it with libseccomp {} on {}; the proof starts from "
                    "that filter",
                    file, runtime, result_.build.libseccomp, machine_.name));
    if (!target_.runtime && runtime == "crun") {
      warn(name,
           "is compiled as crun does it, which ends or traps a call newer than the profile; for ENOSYS, as "
           "under Docker, give --runtime runc");
    }
    if (!unknown.empty()) {
      assume(fmt::format("the rules of {} for calls that libseccomp did not know are left out: {}", file,
                         fmt::join(unknown, ", ")));
      warn(name, fmt::format("libseccomp {} does not know these calls, so their rules are left out: {}",
                             result_.build.libseccomp, fmt::join(unknown, ", ")));
    }
    describe_conditions(name, profile);
    describe_installation(name, profile);
    return code;
  }

 private:
  void assume(const std::string& sentence) {
    if (std::ranges::count(result_.assumptions, sentence) == 0) result_.assumptions.push_back(sentence);
  }
  void warn(const std::string& name, const std::string& sentence) {
    result_.warnings.push_back(name + ": " + sentence);
  }

  void describe_conditions(const std::string& name, const SeccompProfile& profile) {
    if (has_condition(profile, [](const RuleCondition& where) { return !where.caps.empty(); })) {
      assume(target_.caps_text() == "none" ? "the container has no capabilities"
                                           : "the container's capabilities are " + target_.caps_text());
      if (!target_.caps)
        warn(name, "is compiled for a container without capabilities; name yours with --caps, such as --caps docker");
    }
    if (has_condition(profile, [](const RuleCondition& where) { return where.min_kernel.has_value(); })) {
      assume(target_.release ? "the kernel is Linux " + target_.release_text()
                             : "the kernel is older than each \"minKernel\"");
      if (!target_.release)
        warn(name, "is compiled for a kernel older than each \"minKernel\"; name yours with --linux");
    }
  }

  /// A filter's file holds neither flags nor a listener.
  void describe_installation(const std::string& name, const SeccompProfile& profile) {
    if (!profile.listener.empty()) assume("whoever installs the result hands its listener to " + profile.listener);
    for (const std::string& flag : profile.flags) {
      assume("the result is installed with " + flag);
      warn(name, fmt::format("asks for {}, which a filter's file cannot hold; install the result with it", flag));
    }
  }

  const ProfileMachine& machine_;
  const ProfileTarget& target_;
  CompiledPolicies& result_;
};

/// One filter is installed with one set of flags. Only that for all threads does no harm to the other members.
void require_same_flags(const std::vector<SeccompPolicy>& policies) {
  const SeccompPolicy* first = nullptr;
  for (const SeccompPolicy& policy : policies) {
    if (!policy.profile) continue;
    if (first == nullptr) first = &policy;
    std::set<std::string> differing;
    std::ranges::set_symmetric_difference(first->profile->flags, policy.profile->flags,
                                          std::inserter(differing, differing.end()));
    differing.erase("SECCOMP_FILTER_FLAG_TSYNC");
    if (differing.empty()) continue;
    throw InputError(fmt::format("only one of {} and {} has {}, so no one filter can stand for both", first->name,
                                 policy.name, *differing.begin()));
  }
}

}  // namespace

bool is_policy_file(const fs::path& path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return false;
  return is_filter_file(path) || path.extension() == ".json" ||
         starts_as_json(read_file(path, input_limit::kObjectFile));
}

std::vector<SeccompPolicy> read_policies(const std::vector<fs::path>& paths) {
  std::vector<SeccompPolicy> policies(paths.size());
  std::ranges::transform(paths, policies.begin(), read_policy);
  return policies;
}

std::string profile_machine(const std::vector<SeccompPolicy>& policies, const std::string& arch) {
  if (std::ranges::none_of(policies, [](const SeccompPolicy& policy) { return policy.profile != nullptr; })) return "";
  return arch.empty() ? std::string(default_machine(policies).name) : arch_name(arch_named(arch));
}

CompiledPolicies compile_policies(const std::vector<SeccompPolicy>& policies, const std::string& arch,
                                  const ProfileTarget& target, const CallsByArch& unknown_calls) {
  CompiledPolicies result{.arch = arch, .assumptions = seccomp_assumptions()};
  for (const SeccompPolicy& policy : policies) result.filters.push_back({policy.name, policy.code});
  const std::string name = profile_machine(policies, arch);
  if (name.empty() && target != ProfileTarget())
    throw InputError("--runtime, --caps and --linux are for JSON profiles, and no input is one");
  if (name.empty()) return result;

  require_same_flags(policies);
  const ProfileMachine& machine = *std::ranges::find(kProfileMachines, name, &ProfileMachine::name);
  result.arch = name;
  const scmp_version& version = *seccomp_version();
  result.build.libseccomp = fmt::format("{}.{}.{}", version.major, version.minor, version.micro);
  PolicyCompiler compiler(machine, target, result);
  for (std::size_t i = 0; i < policies.size(); ++i) {
    const SeccompPolicy& policy = policies[i];
    if (!policy.profile) continue;
    result.filters[i].code =
        naming_the_file(policy.name, [&] { return compiler.compile(policy.name, *policy.profile, unknown_calls); });
  }
  return result;
}

}  // namespace bpftrim
