#pragma once

#include <optional>
#include <set>
#include <string>

#include "analysis/values/liveness.h"
#include "analysis/values/state.h"

namespace bpftrim {

using Objection = std::optional<std::string>;

/// Asks whether a verifier knows as much after new code as it did after the old.
class StateComparison {
 public:
  /// With `only_constants`, the values are samples, and all that counts is which of them are known. `numbers` names the
  /// values that might be pointers, but are known not to be.
  explicit StateComparison(bool only_constants, std::set<std::uint64_t> numbers = {})
      : only_constants_(only_constants), numbers_(std::move(numbers)) {}

  [[nodiscard]] bool is_pointer(const Value& value) const {
    return value.nature != Nature::Number && !numbers_.contains(value.id);
  }
  [[nodiscard]] bool is_as_known(const Value& now, const Value& then) const;
  [[nodiscard]] Objection object_to(const State& before, const State& after, const Live& live) const;

 private:
  [[nodiscard]] Objection object_to_pointer(const Value& now, const Value& then, bool is_checked) const;

  bool only_constants_;
  std::set<std::uint64_t> numbers_;
};

}  // namespace bpftrim
