#pragma once

#include <stdexcept>

namespace bpftrim {

/// One program cannot be loaded, for a reason other than the verifier's. The message becomes its verdict.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace bpftrim
