#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "passes/fuse/attempt.h"
#include "support/error.h"

namespace bpftrim {
namespace {

class Fitter {
 public:
  Fitter(const std::vector<NamedObject>& inputs, Fusion fusion, const RunObstacle& obstacle)
      : inputs_(inputs), fusion_(std::move(fusion)), obstacle_(obstacle) {
    fusion_.cuts.clear();
    fusion_.plain_runs.clear();
  }

  FittedFusion fit() && {
    FusionAttempt whole = attempt_fusion(inputs_, fusion_, cache_);
    if (!cut_next_run(whole)) return {std::move(fusion_), std::move(whole.fused)};
    // A cut makes new runs of what it leaves out.
    while (cut_next_run(attempt_fusion(inputs_, fusion_, cache_))) {
    }
    // The result must not depend on verdicts that earlier attempts have cached, since a replay will lack those.
    FusedObject fused = fuse(inputs_, fusion_);
    return {std::move(fusion_), std::move(fused)};
  }

 private:
  std::optional<std::string> obstacle_to(const FusionAttempt& attempt, const std::string& name) const {
    const std::vector<FusionReport::Run>& runs = attempt.fused.report.runs;
    const auto run = std::ranges::find(runs, name, &FusionReport::Run::name);
    if (run == runs.end()) return std::nullopt;
    const std::optional<std::string>& own = attempt.runs[run - runs.begin()].obstacle;
    return own ? own : obstacle_(attempt.fused, *run);
  }

  bool cut_next_run(const FusionAttempt& attempt) {
    for (std::size_t run = 0; run < attempt.runs.size(); ++run) {
      const std::string& name = attempt.fused.report.runs[run].name;
      if (!settled_.insert(name).second) continue;
      if (const auto reason = obstacle_to(attempt, name)) {
        if (!fits_plain(name)) cut(name, attempt.runs[run].length, *reason);
        return true;
      }
    }
    return false;
  }

  bool fits_plain(const std::string& name) {
    fusion_.plain_runs.push_back(name);
    if (!obstacle_to(attempt_fusion(inputs_, fusion_, cache_), name)) return true;
    fusion_.plain_runs.pop_back();
    return false;
  }

  /// Whether the run fits as it is, or else plain. If not, this is what stands in its way.
  std::optional<std::string> settle(const std::string& name) {
    std::erase(fusion_.plain_runs, name);
    const auto found = obstacle_to(attempt_fusion(inputs_, fusion_, cache_), name);
    return found && !fits_plain(name) ? found : std::nullopt;
  }

  /// Bisects between a length that fits and one that does not.
  void cut(const std::string& name, std::size_t too_long, const std::string& reason) {
    const bool is_chain = fusion_.kind == FusionKind::Chain;
    // One function alone stays as compiled. One member of a chain is still fused with its tail calls.
    std::size_t fitting = is_chain ? 0 : 1;
    FusionCut& made = fusion_.cuts.emplace_back(FusionCut{.run = name, .reason = reason});
    while (fitting + 1 < too_long) {
      made.length = (fitting + too_long) / 2;
      const auto found = settle(name);
      (found ? too_long : fitting) = made.length;
      if (found) made.reason = *found;
    }
    if (fitting == 0)
      throw InputError(fmt::format("the first member of {} does not fit even alone: {}", name, made.reason));
    made.length = fitting;
    settle(name);
  }

  const std::vector<NamedObject>& inputs_;
  Fusion fusion_;
  const RunObstacle& obstacle_;
  VerdictCache cache_;
  std::set<std::string> settled_;
};

}  // namespace

FittedFusion fit_fusion(const std::vector<NamedObject>& inputs, Fusion fusion, const RunObstacle& obstacle) {
  return Fitter(inputs, std::move(fusion), obstacle).fit();
}

}  // namespace bpftrim
