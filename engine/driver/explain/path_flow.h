#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "driver/explain/source_index.h"

namespace bpftrim {

/// A position on a path. It also stands for the value that the instruction there makes.
using StepId = std::size_t;

enum class ValueSort : std::uint8_t { Constant, Number, Pointer };

/// An instruction on a path, and the values that it finds.
struct FlowStep {
  CodePlace place;
  Insn insn;
  /// What each register holds before it. Nothing for what was never written, or before the path is known.
  std::array<std::optional<StepId>, kRegisterCount> held;
  /// The spill that each register was reloaded from, if it was.
  std::array<std::optional<StepId>, kRegisterCount> spills;
  /// The values that its result is computed from. A load from memory and a call have none.
  std::vector<StepId> inputs;
  ValueSort sort = ValueSort::Number;
};

/// Where the values on a verifier's path come from. A copy, a spill and its reload all pass a value on as it is.
///
/// This only words an explanation, so it guesses where it cannot know.
class PathFlow {
 public:
  /// It is empty if the path runs through a function that does not decode.
  PathFlow(const SourceIndex& index, std::span<const PathStep> path);

  [[nodiscard]] const std::vector<FlowStep>& steps() const { return steps_; }
  [[nodiscard]] const FlowStep& operator[](StepId id) const { return steps_[id]; }

  /// A value, and all that it is computed from.
  [[nodiscard]] std::set<StepId> ancestry(std::optional<StepId> value) const;
  /// Those among them that are numbers, and not constants.
  [[nodiscard]] std::set<StepId> variables(std::optional<StepId> value) const;

  /// The last of `ids` whose step passes a test.
  template <class Test>
  [[nodiscard]] std::optional<StepId> last_of(const std::set<StepId>& ids, Test test) const {
    const auto found = std::find_if(ids.rbegin(), ids.rend(), [&](StepId id) { return test(steps_[id]); });
    return found == ids.rend() ? std::nullopt : std::optional(*found);
  }
  /// The same among all steps before the last.
  template <class Test>
  [[nodiscard]] std::optional<StepId> last_step(Test test) const {
    for (StepId id = steps_.size(); id-- > 1;) {
      if (test(steps_[id - 1])) return id - 1;
    }
    return std::nullopt;
  }

 private:
  std::vector<FlowStep> steps_;
};

}  // namespace bpftrim
