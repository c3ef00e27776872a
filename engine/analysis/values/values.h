#pragma once

#include <optional>
#include <vector>

#include "analysis/values/evaluator.h"
#include "bpf/typed_code.h"

namespace bpftrim {

/// Abstract interpretation of a function: known bits, ranges and equalities at every program point, to a fixed point.
class ValueAnalysis {
 public:
  /// `code` must outlive the analysis.
  ValueAnalysis(const TypedCode& code, const Knowledge& knowledge);

  /// An evaluator that stands before a reachable instruction.
  [[nodiscard]] Evaluator at(Position position) const;

 private:
  const TypedCode& code_;
  Knowledge knowledge_;
  std::vector<std::optional<State>> heads_;
};

}  // namespace bpftrim
