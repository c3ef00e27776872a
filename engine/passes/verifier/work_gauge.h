#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "analysis/verifier/walk/walk.h"
#include "passes/function_history.h"

namespace bpftrim {

/// One program that has the function, on one kernel with one setup.
struct GaugedLoad {
  std::shared_ptr<const LoadedProgram> program;
  /// Its other functions, as they were when the gauge was made.
  std::vector<Code> code;
  /// Which of them the gauge is for.
  std::size_t function = 0;
  /// What each of its instructions counts. With zero, it only has to stay below its ceiling.
  double weight = 1;
  /// The most that it may come to.
  WalkResult ceiling;
};

/// Tells what a version of a function would cost the verifiers, by the model of their walk. Threads may share it.
class WorkGauge {
 public:
  /// The model gives up on a load after this many instructions. It goes beyond a verifier's limit, to see progress.
  static constexpr std::uint32_t kHorizon = 8 * kVerifierWorkLimit;
  /// How much larger and slower than as compiled a function may become for the verifier's sake.
  static constexpr double kMostGrowth = 1.03;

  /// The first of `loads` is the one that proposers look at. With `may_grow`, size and time do not matter.
  WorkGauge(std::vector<GaugedLoad> loads, const FunctionHistory& history, bool may_grow);

  /// The weighted sum of verified instructions. Those above a ceiling count several times. Nothing if it is above
  /// `bound`, or if a verifier might refuse the code. The lower the bound, the sooner that answer comes.
  [[nodiscard]] std::optional<double> reading_up_to(CodeView code, double bound) const;
  /// The same for code that has landed.
  [[nodiscard]] double reading(CodeView code) const;
  /// Whether no load would come to a verifier's limit.
  [[nodiscard]] bool is_below_limit(CodeView code) const;
  /// By position.
  [[nodiscard]] std::vector<LineSurvey> survey(CodeView code) const;

  [[nodiscard]] bool is_for_repair() const { return may_grow_; }
  [[nodiscard]] bool has_room(int slots_before, int slots) const {
    return may_grow_ || slots <= slots_before || slots <= compiled_slots_ * kMostGrowth;
  }
  [[nodiscard]] bool allows_growth(const View& before, const View& after) const;

 private:
  std::vector<GaugedLoad> loads_;
  int compiled_slots_;
  Cost compiled_cost_;
  bool may_grow_;
};

}  // namespace bpftrim
