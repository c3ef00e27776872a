#include "verified.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

#include "analysis/verifier/cost.h"
#include "driver/optimize/loaded_programs.h"
#include "formats/config/config.h"
#include "formats/cost_file.h"
#include "formats/rewrites/step_text.h"

namespace bpftrim {
namespace {

using std::to_string;
using Loads = std::map<std::filesystem::path, std::vector<ProgramFigures>>;

constexpr std::array<std::string_view, 4> kKernels{"5.10", "6.1", "6.12", "host"};

/// Of the programs whose original loads.
struct VerifiedCounts {
  int programs = 0;
  int lost = 0;
  std::int64_t before = 0;
  std::int64_t after = 0;
};

/// In one run for each configuration, so that each kernel boots seldom.
Loads load_all(const std::vector<ObjectSet>& sets, Trials& trials) {
  std::map<std::filesystem::path, std::set<std::filesystem::path>> by_config;
  for (const ObjectSet& set : sets) {
    for (const Order& order : set.orders) by_config[order.config].insert({order.object, trials.of(order).result});
  }
  std::string flags;
  for (const std::string_view kernel : kKernels) flags += fmt::format(" --kernel {}", kernel);
  Loads loads;
  for (const auto& [config, paths] : by_config) {
    const Paths objects(paths.begin(), paths.end());
    std::vector<std::string> more;
    if (!config.empty()) more = {"--config", config};
    const EngineRun run = run_engine("stats", objects, flags, more);
    for (std::size_t i = 0; i < objects.size(); ++i) loads[objects[i]] = run.objects.at(i);
  }
  return loads;
}

VerifiedCounts work_on(std::size_t kernel, const ObjectSet& set, const Loads& loads, Trials& trials) {
  VerifiedCounts work;
  for (const Order& order : set.orders) {
    const std::vector<ProgramFigures>& originals = loads.at(order.object);
    for (std::size_t i = 0; i < originals.size(); ++i) {
      const ProgramFigures::Verdict original = originals[i].verdicts.at(kernel);
      const ProgramFigures::Verdict result = loads.at(trials.of(order).result).at(i).verdicts.at(kernel);
      if (!original.loaded) continue;
      ++work.programs;
      if (result.loaded) {
        work.before += original.verified;
        work.after += result.verified;
      } else {
        ++work.lost;
        fmt::print("lost on {}: program {} of {} ({})\n", kKernels.at(kernel), originals[i].section,
                   order.object.filename().string(), set.title);
      }
    }
  }
  return work;
}

/// In percent, of the function that grew most.
struct WorstGrowth {
  double slots = -100;
  /// By the cost profile: with each branch going each way half of the time, or with each instruction once.
  double time = -100;
};

WorstGrowth worst_growth(const Input& original, const Input& result) {
  const auto cost_in = [](const Function& function) {
    return cost_of(TypedCode(function.code, std::make_shared<Environment>(function.environment)),
                   default_cost_profile());
  };
  WorstGrowth worst;
  for (std::size_t index = 0; index < original.object.functions().size(); ++index) {
    const Function& before = original.function(index);
    const Function& after = result.function(original.index_in(result.object, index));
    if (before.untouchable || before.code == after.code) continue;
    const Cost then = cost_in(before);
    const Cost now = cost_in(after);
    worst.slots = std::max(worst.slots, -cut_of(before.slots, after.slots));
    worst.time = std::max({worst.time, -cut_of(then.expected, now.expected),
                           -cut_of(static_cast<double>(then.total), static_cast<double>(now.total))});
  }
  return worst;
}

/// Prints how near the model of the walk comes to the kernel's counts, and gives their sum.
std::int64_t report_fit(const Input& input, const Order& order, const std::string& kernel, const char* version) {
  std::vector<std::string> more;
  if (!order.config.empty()) more = {"--config", order.config};
  const std::vector<ProgramFigures> figures =
      run_engine("stats", {input.path}, "--kernel " + kernel, more).objects.at(0);
  const LoadSetup setup = order.config.empty() ? LoadSetup{} : read_config(order.config).setups.front().setup;
  const LoadedPrograms programs(input);
  std::int64_t sum = 0;
  int loaded = 0;
  int exact = 0;
  double worst = 0;
  for (std::size_t i = 0; i < figures.size(); ++i) {
    if (!figures[i].verdicts.at(0).loaded) continue;
    const std::int64_t counted = figures[i].verdicts.at(0).verified;
    const std::size_t program = input.programs().at(i);
    ProgramCode code;
    for (const std::size_t function : programs.functions_of(program)) code.emplace_back(input.function(function).code);
    const double modelled =
        walk_program(programs.load(program, parse_kernel_version(kernel), setup), code).instructions;
    const double error = std::abs(cut_of(static_cast<double>(counted), modelled));
    sum += counted;
    ++loaded;
    exact += error == 0 ? 1 : 0;
    worst = std::max(worst, error);
  }
  fmt::print("{}: {} verified instructions. The model is exact for {} of {} programs, and at most {:.1f}% off.\n",
             version, sum, exact, loaded, worst);
  return sum;
}

}  // namespace

void report_verifier_goal(const std::string& title, Order order, const std::string& kernel, int target, Trials& trials,
                          Scorecard& card) {
  constexpr double kMostGrowth = 3;
  order.flags = "--goal verifier --kernel " + kernel;
  fmt::print("\n{}, {} --time {}\n", title, order.flags, order.seconds);
  const Delivery& delivery = trials.of(order);
  const Input original = read_inputs({order.object}).front();
  const Input result = read_inputs({delivery.result}).front();
  const std::int64_t before = report_fit(original, order, kernel, "As compiled");
  const std::int64_t after = report_fit(result, order, kernel, "Optimized");
  fmt::print("{} -> {} slots, in {:.0f} s of search and {:.0f} s of loads\n", delivery.run.slots_before,
             delivery.run.slots_after, delivery.run.search_seconds, delivery.run.kernel_seconds);
  card.add(fmt::format("{}, --goal verifier, verified on {}", title, kernel), percent_change(before, after),
           fmt::format("-{}%", target), after > 0 && cut_of(before, after) >= target);
  const WorstGrowth growth = worst_growth(original, result);
  card.add(title + ", --goal verifier, worst function's size and estimated time",
           fmt::format("{:+.1f}%, {:+.1f}%", growth.slots, growth.time), "+3%",
           std::max(growth.slots, growth.time) <= kMostGrowth);
}

void report_verified(const std::vector<ObjectSet>& sets, Trials& trials, Scorecard& card) {
  fmt::print("\nThe results on each kernel. No kernel but the host had a say in them.\n");
  const Loads loads = load_all(sets, trials);
  Table rows({"set", "kernel", ">originals that load", ">lost", ">verified", ">after", ">change"});
  int lost = 0;
  std::vector<VerifiedCounts> on_6_1;
  for (const ObjectSet& set : sets) {
    for (std::size_t kernel = 0; kernel < kKernels.size(); ++kernel) {
      const VerifiedCounts work = work_on(kernel, set, loads, trials);
      rows.add({set.title, std::string(kKernels.at(kernel)), to_string(work.programs), to_string(work.lost),
                to_string(work.before), to_string(work.after), percent_change(work.before, work.after)});
      lost += work.lost;
      if (kKernels.at(kernel) == "6.1") on_6_1.push_back(work);
    }
  }
  fmt::print("{}", rows.text());
  card.add("Loads lost on 5.10, 6.1, 6.12 and the host", to_string(lost), "0", lost == 0);
  for (std::size_t i = 0; i < sets.size(); ++i) {
    const VerifiedCounts& work = on_6_1[i];
    const bool is_k2 = sets[i].title.starts_with("K2");
    card.add(sets[i].title + ", verified on 6.1",
             work.before == 0 ? "nothing loads" : percent_change(work.before, work.after), is_k2 ? "-10%" : "no more",
             work.before > 0 && cut_of(work.before, work.after) >= (is_k2 ? 10 : 0));
  }
}

}  // namespace bpftrim
