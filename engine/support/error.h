#pragma once

#include <stdexcept>

namespace bpftrim {

/// The user's file or argument is at fault. The message is one line that names it and the cause. Exit code 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The machine is at fault: no permission to load programs, a full disk, a solver out of resources. Exit code 3.
class EnvironmentError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace bpftrim
