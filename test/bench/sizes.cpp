#include "sizes.h"

#include <fmt/format.h>

#include <algorithm>

namespace bpftrim {
namespace {

using std::to_string;

/// Optimizes a set, prints what its runs add up to, and returns the cut in percent.
double report_totals(const ObjectSet& set, Trials& trials) {
  fmt::print("\n{}: {}\n", set.title, set.orders.front().flags);
  EngineRun sum;
  double worst_share = 0;
  std::ptrdiff_t refused = 0;
  for (const Order& order : set.orders) {
    const EngineRun& run = trials.of(order).run;
    sum.seconds += run.seconds;
    sum.slots_before += run.slots_before;
    sum.slots_after += run.slots_after;
    sum.functions += run.functions;
    sum.functions_visited += run.functions_visited;
    sum.chain_candidates += run.chain_candidates;
    sum.chain_seconds += run.chain_seconds;
    sum.peak_mebibytes = std::max(sum.peak_mebibytes, run.peak_mebibytes);
    worst_share = std::max(worst_share, (run.seconds - run.kernel_seconds) / order.seconds);
    refused +=
        std::ranges::count_if(run.objects.at(0), [](const ProgramFigures& each) { return each.banned_slots > 0; });
  }
  fmt::print(
      "{} objects in {:.0f} s, {} -> {} slots ({}); {} of {} functions visited; a kernel refused a step in {} "
      "programs\n",
      set.orders.size(), sum.seconds, sum.slots_before, sum.slots_after,
      percent_change(sum.slots_before, sum.slots_after), sum.functions_visited, sum.functions, refused);
  fmt::print("longest run, kernel loads aside: {:.2f} times --time; most memory: {:.0f} MiB\n", worst_share,
             sum.peak_mebibytes);
  if (sum.chain_seconds > 0) {
    fmt::print("chains ran {:.0f} candidates on tests a second and core, proofs included\n",
               sum.chain_candidates / sum.chain_seconds);
  }
  return cut_of(sum.slots_before, sum.slots_after);
}

int slots_after(const K2Program& program, RuleBook rules, Trials& trials) {
  const std::vector<ProgramFigures>& all = trials.of(under(rules, program.order)).run.objects.at(0);
  const auto found = std::ranges::find(all, program.section, &ProgramFigures::section);
  if (found == all.end() || found->slots_before != program.clang_slots) {
    throw std::runtime_error(
        fmt::format("{} is not the object that holds {}", program.order.object.string(), program.name));
  }
  return found->slots_after;
}

void add_cut(Scorecard& card, const std::string& measure, double cut, double target) {
  card.add(measure, fmt::format("{:.2f}%", cut), fmt::format("{}%", target), cut >= target);
}

}  // namespace

void report_k2_set(const std::vector<K2Program>& programs, RuleBook rules, Trials& trials, Scorecard& card) {
  const ObjectSet set = k2_set(programs, rules);
  report_totals(set, trials);
  Table rows({"program", ">clang", ">K2", ">bpftrim", ">cut"});
  double our_mean = 0;
  double k2_mean = 0;
  std::vector<std::string> above_k2;
  for (const K2Program& program : programs) {
    const int slots = slots_after(program, rules, trials);
    rows.add({program.name, to_string(program.clang_slots), to_string(program.k2_slots), to_string(slots),
              percent_change(program.clang_slots, slots)});
    our_mean += cut_of(program.clang_slots, slots) / static_cast<double>(programs.size());
    k2_mean += cut_of(program.clang_slots, program.k2_slots) / static_cast<double>(programs.size());
    if (slots > program.k2_slots) above_k2.push_back(program.name);
  }
  fmt::print("{}K2's mean cut of these {} programs: {:.1f}%\n", rows.text(), programs.size(), k2_mean);
  add_cut(card, set.title + ", mean cut", our_mean, rules == RuleBook::K2 ? 23 : 16);
  if (rules == RuleBook::K2) {
    card.add(set.title + ", above K2's size", above_k2.empty() ? "none" : fmt::to_string(fmt::join(above_k2, ", ")),
             "none", above_k2.empty());
  }
}

void report_balancer(const K2Program& balancer, Trials& trials, Scorecard& card) {
  constexpr int kTarget = 1400;
  const int slots = slots_after(balancer, RuleBook::Default, trials);
  card.add(balancer.name + ", default rules", fmt::format("{} -> {} slots", balancer.clang_slots, slots),
           to_string(kTarget), slots <= kTarget);
}

void report_total_cut(const ObjectSet& set, double target, Trials& trials, Scorecard& card) {
  add_cut(card, set.title + ", cut of all slots", report_totals(set, trials), target);
}

void report_large_object(const ObjectSet& set, Trials& trials, Scorecard& card) {
  // For starting, reading and writing, and for the proof that is under way when the time is up.
  constexpr double kGrace = 1.02;
  constexpr double kMostMebibytes = 2048;
  report_totals(set, trials);
  const Order& order = set.orders.front();
  const EngineRun& run = trials.of(order).run;
  const double seconds = run.seconds - run.kernel_seconds;
  card.add(set.title + ", time", fmt::format("{:.1f} s, and {:.1f} s in the kernel", seconds, run.kernel_seconds),
           fmt::format("{} s, within 2%", order.seconds), seconds <= order.seconds * kGrace);
  card.add(set.title + ", peak memory", fmt::format("{:.0f} MiB", run.peak_mebibytes),
           fmt::format("under {} MiB", kMostMebibytes), run.peak_mebibytes < kMostMebibytes);
  card.add(set.title + ", functions visited", fmt::format("{} of {}", run.functions_visited, run.functions), "all",
           run.functions > 0 && run.functions_visited == run.functions);
}

}  // namespace bpftrim
