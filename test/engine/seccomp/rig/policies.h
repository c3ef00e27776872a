#pragma once

#include "proof/seccomp/filter.h"

// Filters that libseccomp makes.

namespace bpftrim {

/// The 19 filters of a service that restricts address families, executable memory, real time, namespaces, modules,
/// tunables and devices. Like systemd's, each is for one of i386, x32 and x86-64, and allows the others' calls.
std::vector<Filter> service_filters();

/// An allowlist for those three architectures in one filter, like a container runtime's.
Filter container_filter(bool as_binary_tree = false);

/// Gives EPERM for one call of x86-64 if its first argument is one of the values.
Filter refusing(int number, const std::vector<std::uint64_t>& values);

constexpr std::uint64_t kRefusedValue = 0xdead0000;
/// The nth refuses call n for `kRefusedValue` + n.
std::vector<Filter> one_value_filters(int count);

/// With no rule at all.
Filter empty_filter(std::uint32_t action, bool as_binary_tree);

}  // namespace bpftrim
