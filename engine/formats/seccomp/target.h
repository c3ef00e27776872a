#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>

namespace bpftrim {

/// Major and minor, as a profile's "minKernel" has them.
using LinuxRelease = std::pair<unsigned, unsigned>;

/// What a container runtime knows when it compiles a seccomp profile. Whatever is absent was not given.
struct ProfileTarget {
  /// "runc" or "crun".
  std::optional<std::string> runtime;
  /// The container's bounding set, with names such as CAP_SYS_ADMIN.
  std::optional<std::set<std::string>> caps;
  std::optional<LinuxRelease> release;

  bool operator==(const ProfileTarget&) const = default;

  /// Takes "runtime", "caps" or "linux", which are the flags, the configuration's keys and the rewrite file's lines.
  /// Capabilities add up. Throws InputError for a bad value.
  void set(std::string_view key, std::string_view value);
  static bool has_key(std::string_view key) { return key == "runtime" || key == "caps" || key == "linux"; }
  /// As `set` reads them.
  [[nodiscard]] std::string caps_text() const;
  [[nodiscard]] std::string release_text() const;
};

/// By the names that libseccomp has for architectures, such as "x32".
using CallsByArch = std::map<std::string, std::set<std::string>>;

/// How the profiles of a fusion were compiled, so that they give the same filters again.
struct ProfileBuild {
  /// Its version. Empty if no input was a profile.
  std::string libseccomp;
  /// The calls of the profiles that it had no number for. A later version may have one.
  CallsByArch unknown_calls;

  bool operator==(const ProfileBuild&) const = default;
};

/// Reads "6.1", or what `uname -r` prints. Throws InputError.
LinuxRelease parse_linux_release(std::string_view text);

}  // namespace bpftrim
