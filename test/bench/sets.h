#pragma once

#include "trials.h"

// The sets of objects, with the budgets and rules that each is optimized under.

namespace bpftrim {

struct ObjectSet {
  std::string title;
  std::vector<Order> orders;

  [[nodiscard]] Paths objects() const;
};

struct K2Program {
  std::string name;
  int clang_slots = 0;
  int k2_slots = 0;
  std::string section;
  /// Under the default rules.
  Order order;
};

/// `table` lists the programs: name, slots from clang, slots after K2, and in its last two columns path and section.
std::vector<K2Program> read_k2_programs(const std::filesystem::path& folder, const std::filesystem::path& table);
const K2Program& balancer_among(const std::vector<K2Program>& programs);

enum class RuleBook : std::uint8_t { Default, K2 };
Order under(RuleBook rules, Order order);

ObjectSet k2_set(const std::vector<K2Program>& programs, RuleBook rules);
/// Takes every BPF object below `folder`, also from inside other files.
ObjectSet debian_set(const std::filesystem::path& folder);
ObjectSet examples_set();
ObjectSet cilium_lxc_set(const std::filesystem::path& folder, int seconds);
ObjectSet profiler_set(const std::filesystem::path& object, const std::filesystem::path& config);
ObjectSet cilium_host_set(const std::filesystem::path& folder);

}  // namespace bpftrim
