#pragma once

#include <cerrno>
#include <string>

#include "kernel/loader/syscalls.h"
#include "support/error.h"

namespace bpftrim {

/// Passes on the result of a call that sets errno, or throws if it is negative.
template <class Number>
Number checked(Number result, const char* action) {
  if (const int error = errno; result < 0)
    throw EnvironmentError(std::string("cannot ") + action + ": " + error_text(error));
  return result;
}

template <class Thing>
Thing* checked(Thing* result, const char* action) {
  checked(result != nullptr ? 0 : -1, action);
  return result;
}

}  // namespace bpftrim
