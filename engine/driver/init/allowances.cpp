#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "driver/check/measure/outcome.h"
#include "driver/init/init.h"
#include "driver/init/steps.h"

namespace bpftrim {
namespace {

using Members = std::set<const MeasuredProgram*>;

template <class Visit>
void for_each_program(const Measurement& measurement, const Visit& visit) {
  for (const MeasuredObject& object : measurement.objects) {
    for (const MeasuredProgram& program : object.programs) visit(object, program);
  }
}

/// Patterns that match these programs and no other.
std::vector<std::string> patterns_of(const Measurement& measurement, const Members& members) {
  std::set<std::string> ambiguous;
  for_each_program(measurement, [&](const MeasuredObject& /*object*/, const MeasuredProgram& program) {
    if (!members.contains(&program)) ambiguous.insert({program.name, program.section});
  });
  std::vector<std::string> patterns;
  for_each_program(measurement, [&](const MeasuredObject& object, const MeasuredProgram& program) {
    if (!members.contains(&program)) return;
    std::string pattern = literal_pattern(program.name);
    if (ambiguous.contains(program.name)) pattern = fmt::format("{}:{}", literal_pattern(object.name), pattern);
    if (std::ranges::count(patterns, pattern) == 0) patterns.push_back(pattern);
  });
  return patterns;
}

/// Patterns for some of the kernels that took a program, which match none of the others. They outlive an update.
std::vector<std::string> kernel_patterns(const Measurement& measurement, const MeasuredProgram& program,
                                         const std::set<std::string>& chosen) {
  std::vector<std::string> patterns;
  for (const KernelName& kernel : measurement.kernels) {
    if (!chosen.contains(kernel.name)) continue;
    const std::string name =
        literal_pattern(std::filesystem::path(kernel.name).is_absolute() ? kernel.release : kernel.name);
    const auto is_exact = [&](const std::string& pattern) {
      return matches_kernel(pattern, kernel) && std::ranges::none_of(program.figures.loads, [&](const Load& load) {
               return !chosen.contains(load.kernel) && matches_kernel(pattern, measurement.kernel_of(load));
             });
    };
    const std::array offers{name, fmt::format("{}/{}", name, host_machine().name)};
    const auto* const exact = std::ranges::find_if(offers, is_exact);
    patterns.push_back(exact == offers.end() ? literal_pattern(kernel.release) : *exact);
  }
  return patterns;
}

class FailureList {
 public:
  explicit FailureList(const Measurement& measurement) : measurement_(measurement) {}

  void add(const MeasuredProgram& program) {
    std::map<std::string, std::vector<std::string>> failing_under;
    for (const Load& load : program.figures.loads) {
      // Where bpftrim could not ask, `check` only warns, and a refusal on another machine would be news.
      const bool only_warns = outcome_of(load.result) == LoadOutcome::Unverified && !load.result.is_undecided;
      if (!is_sound(load.result) && !only_warns) failing_under[load.kernel].push_back(load.configuration);
    }
    std::map<std::vector<std::string>, std::set<std::string>> failing_on;
    for (const auto& [kernel, configurations] : failing_under) failing_on[configurations].insert(kernel);
    for (const auto& entry : failing_on) {
      Scope scope{.kernels = kernel_patterns(measurement_, program, entry.second)};
      if (entry.first.size() < measurement_.configurations.size()) scope.configurations = entry.first;
      const auto is_meant = [&](const Load& load) {
        return entry.second.contains(load.kernel) && load.configuration == entry.first.front();
      };
      join(scope, *std::ranges::find_if(std::views::reverse(program.figures.loads), is_meant)).insert(&program);
    }
  }

  [[nodiscard]] std::vector<ExpectedFailure> entries() const {
    std::vector<ExpectedFailure> all;
    for (const auto& [scope, load, members] : groups_) {
      all.push_back({scope, cause_in_words(*load)});
      all.back().scope.programs = patterns_of(measurement_, members);
    }
    return all;
  }

 private:
  struct Alike {
    Scope scope;
    const Load* load = nullptr;
    Members members;
  };

  Members& join(const Scope& scope, const Load& load) {
    for (Alike& group : groups_) {
      if (group.scope.kernels == scope.kernels && group.scope.configurations == scope.configurations &&
          cause_in_words(*group.load) == cause_in_words(load))
        return group.members;
    }
    return groups_.emplace_back(Alike{scope, &load}).members;
  }

  const Measurement& measurement_;
  std::vector<Alike> groups_;
};

/// A limit, and the kernels that it is for, if not for all.
using Tier = std::pair<double, std::vector<std::string>>;

/// One budget for the programs that `usual` suits, which new programs get too, and one for each other tier. A program
/// with the limit zero gets none.
template <class TierOf>
void add_tiers(const Measurement& measurement, Budget usual, const TierOf& tier_of, std::vector<Budget>& budgets) {
  std::map<Tier, Members> tiers;
  Members others;
  bool has_usual = false;
  for_each_program(measurement, [&](const MeasuredObject& /*object*/, const MeasuredProgram& program) {
    const Tier tier = tier_of(program);
    const bool is_usual = tier == Tier(usual.limit.amount, {});
    has_usual = has_usual || is_usual;
    if (!is_usual) others.insert(&program);
    if (!is_usual && tier.first > 0) tiers[tier].insert(&program);
  });
  if (has_usual) budgets.emplace_back(usual).scope.except = patterns_of(measurement, others);
  for (const auto& [tier, members] : tiers) {
    std::tie(usual.limit.amount, usual.scope.kernels) = tier;
    budgets.emplace_back(usual).scope.programs = patterns_of(measurement, members);
  }
}

/// The first number with at most two digits that are not zero, from a quarter above the figure on.
double with_room(int figure) {
  const double least = std::max(figure * 1.25, 100.0);
  const double unit = std::pow(10, std::floor(std::log10(least)) - 1);
  return std::ceil(least / unit) * unit;
}

}  // namespace

std::string cause_in_words(const Load& load) {
  // The verifier knows a helper that it lacks only by number.
  const bool has_better = lacks_feature(load.result) && load.explanation && load.explanation->diagnosis;
  return fmt::format("on {}: {}", load.kernel,
                     has_better ? load.explanation->diagnosis->cause : why_unsound(load.result));
}

double least_coverage(const MeasuredProgram& program) {
  const double percent = program.figures.coverage ? program.figures.coverage->percent() : 0;
  return std::clamp(10 * std::floor((percent - 2) / 10), 0.0, kUsualCoverage);
}

void allow_todays_figures(const Measurement& measurement, ProjectDraft& draft) {
  FailureList failures(measurement);
  int most_slots = 0;
  for_each_program(measurement, [&](const MeasuredObject& /*object*/, const MeasuredProgram& program) {
    failures.add(program);
    most_slots = std::max(most_slots, program.figures.slots);
  });
  draft.expected_failures = failures.entries();
  draft.budgets = {{.metric = Metric::Instructions, .limit = {.amount = with_room(most_slots)}}};

  constexpr double kUsualWork = 50;
  const auto work_limit = [&](const MeasuredProgram& program) {
    double share = 0;
    std::set<std::string> seen_on;
    // No budget can be judged where no verifier saw the program.
    std::set<std::string> unseen_on;
    for (const Load& load : program.figures.loads) {
      (outcome_of(load.result) == LoadOutcome::Unverified ? unseen_on : seen_on).insert(load.kernel);
      const KernelLimits limits = limits_of(measurement.kernel_of(load).release);
      if (load.result.loaded)
        share = std::max(share, 100.0 * load.result.verified_instructions / limits.verified_instructions);
    }
    for (const std::string& kernel : unseen_on) seen_on.erase(kernel);
    if (share > 100 || seen_on.empty()) return Tier();
    return Tier(std::clamp(10 * std::ceil(share / 10 + 1), kUsualWork, 100.0),
                unseen_on.empty() ? std::vector<std::string>() : kernel_patterns(measurement, program, seen_on));
  };
  add_tiers(measurement, {.metric = Metric::VerifiedInstructions, .limit = {Limit::Kind::Share, kUsualWork}},
            work_limit, draft.budgets);

  const auto coverage_tier = [](const MeasuredProgram& program) { return Tier(least_coverage(program), {}); };
  add_tiers(measurement, {.metric = Metric::Coverage, .limit = {Limit::Kind::Share, kUsualCoverage}}, coverage_tier,
            draft.budgets);
}

}  // namespace bpftrim
