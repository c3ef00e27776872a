#pragma once

#include <cerrno>
#include <cstring>
#include <string>

#include "kernel/loader/syscalls.h"
#include "support/error.h"

namespace bpftrim {

/// Passes on the result of a call that returns a negative errno value, or throws EnvironmentError.
inline int succeeded(int result, const std::string& action) {
  if (result < 0) throw EnvironmentError("cannot " + action + ": " + error_text(-result));
  return result;
}

/// The result of a C library call, in that form.
inline int or_errno(long result) { return result < 0 ? -errno : static_cast<int>(result); }

/// libbpf refuses options whose padding is not zero, which neither an initializer nor a copy ensures.
template <class Options>
void reset_options(Options& options) {
  std::memset(&options, 0, sizeof options);
  options.sz = sizeof options;
}

}  // namespace bpftrim
