#include "verified.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <set>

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

}  // namespace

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
