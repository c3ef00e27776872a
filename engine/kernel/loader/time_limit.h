#pragma once

#include <cstdint>

namespace bpftrim {

/// Makes the verifier give up after some seconds, as any signal does. It takes the alarm of the whole process, so it is
/// only for a guest's init program.
class VerifierTimeLimit {
 public:
  /// Zero stands for no limit, and touches nothing.
  explicit VerifierTimeLimit(std::uint32_t seconds);
  VerifierTimeLimit(const VerifierTimeLimit&) = delete;
  VerifierTimeLimit& operator=(const VerifierTimeLimit&) = delete;
  ~VerifierTimeLimit();

  [[nodiscard]] static bool has_passed();

 private:
  bool is_set_;
};

}  // namespace bpftrim
