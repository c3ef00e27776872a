#pragma once

#include <seccomp.h>

#include <vector>

#include "formats/seccomp/target.h"
#include "proof/seccomp/filter.h"

// The JSON profiles of Docker, Podman and the OCI runtime specification, and the steps from one to its filter.

namespace bpftrim {

/// A rule's "includes" or "excludes".
struct RuleCondition {
  std::vector<std::string> caps;
  /// As Go names machines, such as "amd64".
  std::vector<std::string> machines;
  std::optional<LinuxRelease> min_kernel;
};

struct ProfileRule {
  /// Such as "syscalls[3]".
  std::string place;
  std::vector<std::string> calls;
  /// As the filter returns it.
  std::uint32_t result = 0;
  std::vector<scmp_arg_cmp> arguments;
  RuleCondition includes;
  RuleCondition excludes;
};

struct SeccompProfile {
  /// Of the policy, whatever its layout and whatever else a config.json holds.
  std::string digest;
  std::uint32_t default_result = 0;
  /// Each is a name such as SCMP_ARCH_X86_64. An entry of `arch_map` starts with the machine that it is for.
  std::vector<std::string> archs;
  std::vector<std::vector<std::string>> arch_map;
  std::set<std::string> flags;
  std::string listener;
  std::vector<ProfileRule> rules;
};

/// A machine that a runtime may run on, by the names that bpftrim, a profile's conditions and libseccomp have for it.
struct ProfileMachine {
  std::string_view name;
  std::string_view in_conditions;
  std::string_view arch;
};

using ProfileRules = std::vector<const ProfileRule*>;

/// Of two results, the kernel prefers the one for which this is lower.
inline std::int32_t leniency(std::uint32_t result) { return static_cast<std::int32_t>(result & 0xffff0000); }
/// Whether the call may be carried out, if only by leave of a tracer or a listener.
inline bool lets_run(std::uint32_t result) { return leniency(result) > leniency(SCMP_ACT_ERRNO(0)); }

// These throw InputError, without the file's name.

/// Reads a profile, or the one in a container's config.json.
SeccompProfile parse_profile(std::string_view text);

/// The rules that Docker hands to the runtime. Where `target` is silent, they are those for no capability and for a
/// kernel below every "minKernel". It throws if those may let a call run that other capabilities or kernels would not.
ProfileRules select_rules(const SeccompProfile& profile, const ProfileMachine& machine, const ProfileTarget& target);

struct CompiledRules {
  Filter code;
  /// Most of these do not exist on that architecture.
  CallsByArch unknown_calls;
  /// The calls that libseccomp has never heard of, and those that only the earlier build had no number for.
  std::set<std::string> left_out;
};

/// The filter that `runtime` installs for these rules, if its libseccomp also lacks the calls in `unknown_before`.
/// It throws if the policy is more permissive for a call that is left out.
CompiledRules compile_rules(const SeccompProfile& profile, const ProfileRules& rules, const ProfileMachine& machine,
                            std::string_view runtime, const CallsByArch& unknown_before);

}  // namespace bpftrim
