#include "workload/bench.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "analysis/verifier/cost.h"
#include "support/error.h"

namespace bpftrim {
namespace {

double expected_cost(const Function& function, Code code, const CostProfile& profile) {
  const TypedCode typed(std::move(code), std::make_shared<Environment>(function.environment));
  const Cost cost = cost_of(typed, profile);
  return cost.expected + dispatch_time(typed, cost, profile);
}

/// How often one run of `caller` calls or hands on `callee`: the cost, where nothing else has any, of a division put
/// in each such place.
double uses_of(const Function& caller, const Function& callee) {
  Code marked;
  bool is_named = false;
  for (const Insn& insn : caller.code) {
    marked.push_back(insn);
    if (insn.ref == kNoRef) continue;
    const Reference& reference = caller.environment.reference(insn.ref);
    if (reference.kind != RefKind::Function || reference.name != callee.name) continue;
    marked.push_back(make_alu(Alu::Div, 8, 0, imm_operand(1)));
    is_named = true;
  }
  if (!is_named) return 1;  // An exception callback, or a call by an alias.
  CostProfile divisions;
  divisions.picoseconds.at(static_cast<std::size_t>(CostClass::Divide)) = 1;
  return expected_cost(caller, std::move(marked), divisions) - expected_cost(caller, caller.code, divisions);
}

class Estimator {
 public:
  Estimator(const Object& object, const CostProfile& profile) : functions_(object.functions()), profile_(profile) {}

  std::optional<double> picoseconds(std::size_t index) {
    // No verifier takes recursion. Here it ends at the zero that stands in while a function is summed.
    const auto [known, is_new] = known_.try_emplace(index, 0);
    if (is_new) known->second = sum(functions_[index]);
    return known->second;
  }

 private:
  std::optional<double> sum(const Function& function) {
    if (function.untouchable) return std::nullopt;
    double time = expected_cost(function, function.code, profile_);
    for (const std::size_t callee : function.callees) {
      const std::optional<double> each = picoseconds(callee);
      if (!each) return std::nullopt;
      time += *each * uses_of(function, functions_[callee]);
    }
    return time;
  }

  const std::vector<Function>& functions_;
  const CostProfile& profile_;
  std::map<std::size_t, std::optional<double>> known_;
};

const Function& function_of(const Contestant& contestant) { return contestant.object.function(contestant.program); }
const std::string& name_of(const Contestant& contestant) { return function_of(contestant).name; }

std::vector<Contestant> programs_of(const Object& object, const LoadSetup& setup) {
  std::vector<Contestant> programs;
  for (std::size_t index = 0; index < object.functions().size(); ++index) {
    if (object.functions()[index].is_program) programs.push_back({object, index, setup});
  }
  return programs;
}

std::string names_of(const std::vector<Contestant>& programs) {
  std::string names;
  for (const Contestant& program : programs) names += (names.empty() ? "" : ", ") + name_of(program);
  return names.empty() ? "none" : names;
}

std::optional<std::string> obstacle_for(Kernel& kernel, const ProgramPair& pair) {
  auto before = run_obstacle(kernel, pair.before);
  const auto after = run_obstacle(kernel, pair.after);
  if (before == after) return before;
  return before ? "the old version: " + *before : "the new version: " + *after;
}

void count_pair(ProgramPair& pair, const Workload& workload, Kernel& kernel, BenchResult& result) {
  const CountedRuns before = count_runs(kernel, pair.before, workload);
  const CountedRuns after = count_runs(kernel, pair.after, workload);
  result.count_obstacle = before.profile ? after.obstacle : before.obstacle;
  if (after.profile) result.calls_after = after.profile->calls;
  if (!before.profile) return;
  result.calls_before = before.profile->calls;
  std::set<std::size_t>& functions = result.functions_run.emplace();
  for (const auto& [function, counts] : before.profile->functions) {
    if (!counts.empty() && counts.front() > 0) functions.insert(function);
  }
}

/// Fills in `result` as it goes, so that a disagreement is not lost if the deadline comes during the timing.
void measure_pair(ProgramPair pair, const Workload& workload, Kernel* kernel, const TimeLimit& limit,
                  BenchResult& result) {
  result.obstacle = kernel == nullptr ? "no kernel was asked" : obstacle_for(*kernel, pair).value_or("");
  if (kernel == nullptr || !result.obstacle.empty()) return;
  count_pair(pair, workload, *kernel, result);
  result.disagreement = compare_results(*kernel, pair.before, pair.after, workload);
  result.was_run = true;
  if (kernel->is_emulated()) {
    result.obstacle = timing_obstacle(*kernel, pair.before).value_or("");
    return;
  }
  const Comparison comparison = compare_times(*kernel, {pair.before, pair.after}, workload, limit);
  result.before = comparison.versions[0].nanoseconds;
  result.after = comparison.versions[1].nanoseconds;
  result.difference = comparison.versions[1].difference;
  result.rounds = comparison.rounds;
}

}  // namespace

std::optional<double> estimate_time(const Object& object, std::size_t program, const CostProfile& profile) {
  const std::optional<double> picoseconds = Estimator(object, profile).picoseconds(program);
  return picoseconds ? std::optional(*picoseconds / 1000) : std::nullopt;
}

Pairing pair_programs(const Object& before, const Object& after, const std::string& pattern, const LoadSetup& setup) {
  const std::vector<Contestant> olds = programs_of(before, setup);
  const std::vector<Contestant> news = programs_of(after, setup);
  const auto listing = [&] { return fmt::format("the old has {}; the new has {}", names_of(olds), names_of(news)); };
  const auto is_chosen = [&](const Contestant& program) {
    return pattern.empty() || matches_pattern(function_of(program), pattern);
  };
  if (!pattern.empty() && std::ranges::none_of(olds, is_chosen) && std::ranges::none_of(news, is_chosen))
    throw InputError(fmt::format("--program {}: no program or section matches: {}", pattern, listing()));
  if (olds.size() == 1 && news.size() == 1) return {{{name_of(news.front()), olds.front(), news.front()}}};

  Pairing pairing;
  for (const Contestant& old : olds) {
    const auto partner = std::ranges::find(news, name_of(old), name_of);
    if (partner == news.end()) {
      if (is_chosen(old)) pairing.only_before.push_back(name_of(old));
    } else if (is_chosen(old) || is_chosen(*partner)) {
      pairing.pairs.push_back({name_of(old), old, *partner});
    }
  }
  for (const Contestant& added : news) {
    if (is_chosen(added) && std::ranges::count(olds, name_of(added), name_of) == 0)
      pairing.only_after.push_back(name_of(added));
  }
  if (pairing.pairs.empty()) throw InputError("no program to compare is in both objects: " + listing());
  return pairing;
}

void keep_entries(Pairing& pairing, const Workload& workload) {
  const std::vector<std::size_t> entries = entry_programs(pairing.pairs.front().before.object, workload);
  const auto is_target = [&](const ProgramPair& pair) { return std::ranges::count(entries, pair.before.program) == 0; };
  if (!std::ranges::all_of(pairing.pairs, is_target)) std::erase_if(pairing.pairs, is_target);
}

BenchResult bench(const ProgramPair& pair, const Workload& workload, Kernel* kernel, const CostProfile& costs,
                  const TimeLimit& limit) try {
  BenchResult result{.program = pair.name,
                     .is_tracer = is_tracer(pair.before),
                     .workload = workload.name,
                     .is_captured = workload.is_captured};
  try {
    measure_pair(pair, workload, kernel, limit, result);
  } catch (const DeadlinePassed& late) {
    result.obstacle = late.what();
  } catch (const CannotRun& obstacle) {
    result.obstacle = obstacle.what();
  }
  result.estimate_before = estimate_time(pair.before.object, pair.before.program, costs);
  result.estimate_after = estimate_time(pair.after.object, pair.after.program, costs);
  if (!result.difference) {
    result.before = result.estimate_before;
    result.after = result.estimate_after;
  }
  return result;
} catch (const InputError& error) {
  throw InputError(fmt::format("{}: {}", pair.name, error.what()));
}

}  // namespace bpftrim
