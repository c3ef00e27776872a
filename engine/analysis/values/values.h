#pragma once

#include <optional>
#include <vector>

#include "analysis/values/evaluator.h"
#include "bpf/typed_code.h"

namespace bpftrim {

/// Known bits, ranges and equalities at every point of a function, to a fixed point over its loops.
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
