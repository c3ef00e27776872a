#include "formats/seccomp/target.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <memory>

#include "support/error.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

/// What Docker and containerd give a container by default.
constexpr std::string_view kDockerCaps =
    "AUDIT_WRITE CHOWN DAC_OVERRIDE FOWNER FSETID KILL MKNOD NET_BIND_SERVICE NET_RAW SETFCAP SETGID SETPCAP SETUID "
    "SYS_CHROOT";
constexpr std::string_view kOtherCaps =
    "AUDIT_CONTROL AUDIT_READ BLOCK_SUSPEND BPF CHECKPOINT_RESTORE DAC_READ_SEARCH IPC_LOCK IPC_OWNER LEASE "
    "LINUX_IMMUTABLE MAC_ADMIN MAC_OVERRIDE NET_ADMIN NET_BROADCAST PERFMON SYSLOG SYS_ADMIN SYS_BOOT SYS_MODULE "
    "SYS_NICE SYS_PACCT SYS_PTRACE SYS_RAWIO SYS_RESOURCE SYS_TIME SYS_TTY_CONFIG WAKE_ALARM";

void add_capability(std::set<std::string>& caps, std::string_view word) {
  std::string name(word);
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::toupper(c); });
  bool is_known = name == "NONE";
  for (const std::string_view list : {kDockerCaps, kOtherCaps}) {
    for (const std::string_view bare : split(list, ' ')) {
      const std::string full = fmt::format("CAP_{}", bare);
      if (name != bare && name != full && name != "ALL" && (name != "DOCKER" || list != kDockerCaps)) continue;
      caps.insert(full);
      is_known = true;
    }
  }
  if (!is_known)
    throw InputError(fmt::format(R"(expected a capability such as SYS_ADMIN, or docker, all or none, not "{}")", word));
}

}  // namespace

void ProfileTarget::set(std::string_view key, std::string_view value) {
  if (key == "linux") {
    release = parse_linux_release(value);
  } else if (key == "runtime") {
    if (value != "runc" && value != "crun") throw InputError(fmt::format(R"(expected runc or crun, not "{}")", value));
    runtime = value;
  } else {
    if (split(value, ',').empty()) throw InputError("names no capability; for that, write none");
    if (!caps) caps.emplace();
    for (const std::string_view word : split(value, ',')) add_capability(*caps, word);
  }
}

std::string ProfileTarget::caps_text() const {
  return caps && !caps->empty() ? fmt::format("{}", fmt::join(*caps, ", ")) : "none";
}

std::string ProfileTarget::release_text() const {
  return release ? fmt::format("{}.{}", release->first, release->second) : "";
}

LinuxRelease parse_linux_release(std::string_view text) {
  LinuxRelease release;
  const char* const end = std::to_address(text.end());
  const auto [dot, error] = std::from_chars(std::to_address(text.begin()), end, release.first);
  if (error != std::errc() || dot == end || *dot != '.' ||
      std::from_chars(dot + 1, end, release.second).ec != std::errc()) {
    throw InputError(fmt::format(R"(expected a version of Linux such as 6.1, not "{}")", text));
  }
  return release;
}

}  // namespace bpftrim
