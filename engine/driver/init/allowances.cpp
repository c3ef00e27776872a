#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "driver/check/measure/outcome.h"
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
    const bool is_whole = std::ranges::all_of(object.programs, [&](const auto& each) { return members.contains(&each); });
    if (is_whole && object.programs.size() > 2) {
      pattern = literal_pattern(object.name) + ":*";
    } else if (ambiguous.contains(program.name)) {
      pattern = fmt::format("{}:{}", literal_pattern(object.name), pattern);
    }
    if (std::ranges::count(patterns, pattern) == 0) patterns.push_back(pattern);
  });
  return patterns;
}

/// Patterns for the kernels on which the loads of one program under one configuration fail. None stands for all.
std::vector<std::string> failing_kernels(const std::vector<std::pair<KernelName, bool>>& fails_on) {
  const auto is_exact = [&](const std::string& pattern) {
    return std::ranges::all_of(fails_on, [&](const auto& each) { return matches_kernel(pattern, each.first) == each.second; });
  };
  const auto first_to_load = std::ranges::find(fails_on, false, &std::pair<KernelName, bool>::second);
  if (first_to_load == fails_on.end()) return {};
  if (const std::string older = "<" + series_of(first_to_load->first.release); is_exact(older)) return {older};
  std::vector<std::string> patterns;
  for (const auto& [kernel, fails] : fails_on) {
    const std::string name = literal_pattern(std::filesystem::path(kernel.name).is_absolute() ? kernel.release : kernel.name);
    const auto is_wronged = [&](const auto& other) { return !other.second && matches_kernel(name, other.first); };
    if (fails) patterns.push_back(std::ranges::any_of(fails_on, is_wronged) ? literal_pattern(kernel.release) : name);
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
        fails_on.emplace_back(*std::ranges::find(measurement_.kernels, load.kernel, &KernelName::name), !is_sound(load.result));
        if (!is_sound(load.result) && excused.insert(load.kernel).second) newest = &load;
      }
      if (newest == nullptr) continue;
      Scope scope{.kernels = failing_kernels(fails_on)};
      if (configuration != kDefaultConfiguration) scope.configurations = {configuration};
      join(scope, *newest).insert(&program);
    }
  }

  [[nodiscard]] std::vector<ExpectedFailure> entries() const {
    std::vector<ExpectedFailure> all;
    for (const auto& [scope, load, members] : groups_) {
      all.push_back({scope, fmt::format("on {}: {}", load->kernel, why_unsound(load->result))});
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
          group.load->kernel == load.kernel && why_unsound(group.load->result) == why_unsound(load.result))
        return group.members;
    }
    return groups_.emplace_back(Alike{scope, &load}).members;
  }

  const Measurement& measurement_;
  std::vector<Alike> groups_;
};

/// One budget for the programs that `usual` suits, which new programs get too, and one for each other limit. A program
/// with the limit zero gets none.
template <class LimitOf>
void add_tiers(const Measurement& measurement, Budget usual, const LimitOf& limit_of, std::vector<Budget>& budgets) {
  std::map<double, Members> tiers;
  Members others;
  bool has_usual = false;
  for_each_program(measurement, [&](const MeasuredObject& /*object*/, const MeasuredProgram& program) {
    const double limit = limit_of(program);
    has_usual = has_usual || limit == usual.limit.amount;
    if (limit != usual.limit.amount) others.insert(&program);
    if (limit != usual.limit.amount && limit > 0) tiers[limit].insert(&program);
  });
  if (has_usual) budgets.emplace_back(usual).scope.except = patterns_of(measurement, others);
  for (const auto& [limit, members] : tiers) {
    usual.limit.amount = limit;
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
    for (const Load& load : program.figures.loads) {
      const KernelName& kernel = *std::ranges::find(measurement.kernels, load.kernel, &KernelName::name);
      // No budget can be judged where no verifier saw the program.
      if (outcome_of(load.result) == LoadOutcome::Unverified) return 0.0;
      if (load.result.loaded)
        share = std::max(share, 100.0 * load.result.verified_instructions / limits_of(kernel.release).verified_instructions);
    }
    return share > 100 ? 0 : std::clamp(10 * std::ceil(share / 10 + 1), kUsualWork, 100.0);
  };
  add_tiers(measurement, {.metric = Metric::VerifiedInstructions, .limit = {Limit::Kind::Share, kUsualWork}}, work_limit, draft.budgets);

  constexpr double kUsualCoverage = 90;
  const auto least_coverage = [&](const MeasuredProgram& program) {
    const double percent = program.figures.coverage ? program.figures.coverage->percent() : 0;
    return std::clamp(10 * std::floor((percent - 2) / 10), 0.0, kUsualCoverage);
  };
  add_tiers(measurement, {.metric = Metric::Coverage, .limit = {Limit::Kind::Share, kUsualCoverage}}, least_coverage, draft.budgets);
}

}  // namespace bpftrim
