#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "driver/check/measure/outcome.h"
#include "driver/init/init.h"
#include "driver/init/steps.h"
#include "kernel/images/debian.h"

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
    const bool is_whole =
        std::ranges::all_of(object.programs, [&](const auto& each) { return members.contains(&each); });
    if (is_whole && object.programs.size() > 2) {
      pattern = literal_pattern(object.name) + ":*";
    } else if (ambiguous.contains(program.name)) {
      pattern = fmt::format("{}:{}", literal_pattern(object.name), pattern);
    }
    if (std::ranges::count(patterns, pattern) == 0) patterns.push_back(pattern);
  });
  return patterns;
}

/// Patterns for the kernels that are marked, of which there must be one. None stands for all.
std::vector<std::string> kernel_patterns(const std::vector<std::pair<KernelName, bool>>& kernels) {
  const auto is_exact = [&](const std::string& pattern) {
    return std::ranges::all_of(kernels,
                               [&](const auto& each) { return matches_kernel(pattern, each.first) == each.second; });
  };
  const auto change = std::ranges::find(kernels, !kernels.front().second, &std::pair<KernelName, bool>::second);
  if (change == kernels.end()) return {};
  if (const std::string range = (change->second ? ">=" : "<") + series_of(change->first.release); is_exact(range))
    return {range};
  std::vector<std::string> patterns;
  for (const auto& [kernel, is_marked] : kernels) {
    const std::string name =
        literal_pattern(std::filesystem::path(kernel.name).is_absolute() ? kernel.release : kernel.name);
    const auto is_wronged = [&](const auto& other) { return !other.second && matches_kernel(name, other.first); };
    if (is_marked)
      patterns.push_back(std::ranges::any_of(kernels, is_wronged) ? literal_pattern(kernel.release) : name);
  }
  return patterns;
}

class FailureList {
 public:
  explicit FailureList(const Measurement& measurement) : measurement_(measurement) {}

  /// An entry for the default configuration covers the others too.
  void add(const MeasuredProgram& program) {
    std::set<std::string> excused;
    for (const std::string& configuration : measurement_.configurations) {
      std::vector<std::pair<KernelName, bool>> fails_on;
      const Load* newest = nullptr;
      for (const Load& load : program.figures.loads) {
        if (load.configuration != configuration) continue;
        fails_on.emplace_back(*std::ranges::find(measurement_.kernels, load.kernel, &KernelName::name),
                              !is_sound(load.result));
        if (!is_sound(load.result) && excused.insert(load.kernel).second) newest = &load;
      }
      if (newest == nullptr) continue;
      Scope scope{.kernels = kernel_patterns(fails_on)};
      if (configuration != kDefaultConfiguration) scope.configurations = {configuration};
      join(scope, *newest).insert(&program);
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
    std::vector<std::pair<KernelName, bool>> is_seen_on;
    for (const Load& load : program.figures.loads) {
      const KernelName& kernel = *std::ranges::find(measurement.kernels, load.kernel, &KernelName::name);
      if (load.configuration == kDefaultConfiguration) is_seen_on.emplace_back(kernel, true);
      // No budget can be judged where no verifier saw the program.
      if (outcome_of(load.result) == LoadOutcome::Unverified) is_seen_on.back().second = false;
      if (load.result.loaded)
        share = std::max(share,
                         100.0 * load.result.verified_instructions / limits_of(kernel.release).verified_instructions);
    }
    if (share > 100 || std::ranges::none_of(is_seen_on, &std::pair<KernelName, bool>::second)) return Tier();
    return Tier(std::clamp(10 * std::ceil(share / 10 + 1), kUsualWork, 100.0), kernel_patterns(is_seen_on));
  };
  add_tiers(measurement, {.metric = Metric::VerifiedInstructions, .limit = {Limit::Kind::Share, kUsualWork}},
            work_limit, draft.budgets);

  constexpr double kUsualCoverage = 90;
  const auto least_coverage = [&](const MeasuredProgram& program) {
    const double percent = program.figures.coverage ? program.figures.coverage->percent() : 0;
    return Tier(std::clamp(10 * std::floor((percent - 2) / 10), 0.0, kUsualCoverage), {});
  };
  add_tiers(measurement, {.metric = Metric::Coverage, .limit = {Limit::Kind::Share, kUsualCoverage}}, least_coverage,
            draft.budgets);
}

}  // namespace bpftrim
