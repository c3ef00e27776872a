#include "workload/bench.h"

#include <fmt/core.h>

#include <algorithm>

#include "elf/function_pattern.h"
#include "support/error.h"
#include "workload/estimate.h"

namespace bpftrim {
namespace {

const Function& function_of(const Contestant& contestant) { return contestant.object.functions()[contestant.program]; }
const std::string& name_of(const Contestant& contestant) { return function_of(contestant).name; }

std::vector<Contestant> programs_of(const Object& object, const LoadSetup& setup) {
  std::vector<Contestant> programs;
  for (std::size_t index = 0; index < object.functions().size(); ++index) {
    if (object.functions()[index].is_program) programs.push_back({object, index, setup});
  }
  return programs;
}

bool matches(const Contestant& program, const std::string& pattern) {
  return matches_pattern(function_of(program), pattern);
}

std::string names_of(const std::vector<Contestant>& programs) {
  std::string names;
  for (const Contestant& program : programs) names += (names.empty() ? "" : ", ") + name_of(program);
  return names.empty() ? "none" : names;
}

/// Whether both versions can be run on packets, which an emulated kernel can do as well as any.
bool can_run(Kernel& kernel, const ProgramPair& pair) {
  return std::ranges::all_of(std::array{&pair.before, &pair.after}, [&](const Contestant* each) {
    const LoadResult verdict = kernel.load(each->object, {each->program}, each->setup).front();
    return verdict.loaded && runs_on_packets(verdict.type);
  });
}

std::optional<std::string> obstacle_for(Kernel* kernel, const ProgramPair& pair) {
  if (kernel == nullptr) return "no kernel was asked";
  auto before = timing_obstacle(*kernel, pair.before);
  const auto after = timing_obstacle(*kernel, pair.after);
  if (before == after) return before;
  return before ? "the old version: " + *before : "the new version: " + *after;
}

}  // namespace

Pairing pair_programs(const Object& before, const Object& after, const std::string& pattern, const LoadSetup& setup) {
  const std::vector<Contestant> olds = programs_of(before, setup);
  const std::vector<Contestant> news = programs_of(after, setup);
  const auto listing = [&] { return fmt::format("the old has {}; the new has {}", names_of(olds), names_of(news)); };
  const auto is_chosen = [&](const Contestant& program) { return pattern.empty() || matches(program, pattern); };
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

BenchResult bench(const ProgramPair& pair, const Workload& workload, Kernel* kernel, const CostProfile& costs,
                  const TimeLimit& limit) try {
  const std::optional<std::string> obstacle = obstacle_for(kernel, pair);
  BenchResult result{.program = pair.name,
                     .obstacle = obstacle.value_or(""),
                     .was_run = !obstacle || (kernel != nullptr && kernel->is_emulated() && can_run(*kernel, pair))};
  if (result.was_run) result.disagreement = compare_results(*kernel, pair.before, pair.after, workload);
  if (obstacle) {
    result.before = estimate_time(pair.before.object, pair.before.program, costs);
    result.after = estimate_time(pair.after.object, pair.after.program, costs);
    return result;
  }
  const Comparison comparison = compare_times(*kernel, {pair.before, pair.after}, workload, limit);
  result.before = comparison.versions[0].nanoseconds;
  result.after = comparison.versions[1].nanoseconds;
  result.difference = comparison.versions[1].difference;
  result.rounds = comparison.rounds;
  return result;
} catch (const InputError& error) {
  throw InputError(fmt::format("{}: {}", pair.name, error.what()));
}

}  // namespace bpftrim
