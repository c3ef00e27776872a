#pragma once

#include <memory>

#include "formats/seccomp/target.h"
#include "proof/seccomp/filter.h"

// The inputs of `fuse seccomp`: raw filters, and JSON profiles that become filters.

namespace bpftrim {

struct SeccompProfile;

struct SeccompPolicy {
  std::string name;
  /// Of what the file says, whatever it is compiled for.
  std::string digest;
  // One of these is empty.
  Filter code;
  std::shared_ptr<const SeccompProfile> profile;
};

/// Whether a file is meant as a filter or a profile, and not as an object.
bool is_policy_file(const std::filesystem::path& path);
/// Throws InputError.
std::vector<SeccompPolicy> read_policies(const std::vector<std::filesystem::path>& paths);

/// The machine that the profiles are compiled for: `arch`, or else a default. Empty if there is no profile.
std::string profile_machine(const std::vector<SeccompPolicy>& policies, const std::string& arch);

struct CompiledPolicies {
  /// One for each policy.
  std::vector<NamedFilter> filters;
  /// As it was given, or else the machine that the profiles were compiled for, if there are any.
  std::string arch;
  ProfileBuild build;
  /// All that a proof about these filters rests on.
  std::vector<std::string> assumptions;
  std::vector<std::string> warnings;
};

/// Compiles the profiles as a container runtime on a machine of `arch` does, which may be empty. `unknown_calls` are
/// those of an earlier build that is to be repeated. Throws InputError, also where a default could allow more than the
/// user's runtime does.
CompiledPolicies compile_policies(const std::vector<SeccompPolicy>& policies, const std::string& arch,
                                  const ProfileTarget& target, const CallsByArch& unknown_calls = {});

}  // namespace bpftrim
