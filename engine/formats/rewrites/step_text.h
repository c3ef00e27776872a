#pragma once

#include <functional>
#include <set>
#include <string>
#include <string_view>

#include "passes/objective.h"
#include "proof/step/step.h"
#include "support/scanner.h"

namespace bpftrim {

/// The options that steps depend on.
struct Settings {
  Rules rules;
  KernelVersion oldest_kernel;
  /// The maps whose key or value size the application changes, so that the declared ones are not relied on.
  std::set<std::string> resizable_maps;
  Goal goal = Goal::Size;

  bool operator==(const Settings&) const = default;
};

/// A rule that `--allow` names.
struct OptIn {
  std::string_view name;
  bool Rules::* rule;
};
inline constexpr std::array kOptIns{
    OptIn{"atomic-add", &Rules::atomic_add}, OptIn{"merge-shared", &Rules::merge_shared},
    OptIn{"direct-reads", &Rules::direct_reads}, OptIn{"perfmon", &Rules::perfmon}, OptIn{"inline", &Rules::inlining}};
constexpr const char* kOptInNames = "atomic-add, merge-shared, direct-reads, perfmon or inline";

/// "isa=v3 min-kernel=5.10 allow=atomic-add resizable-map=flows"
std::string to_text(const Settings& settings);
std::string to_text(KernelVersion version);

// These throw InputError.
Settings parse_settings(std::string_view text);
int parse_isa(std::string_view text);
Goal parse_goal(std::string_view text);
KernelVersion parse_kernel_version(std::string_view text);
void allow(Rules& rules, std::string_view name);

/// What a cut claims, as in "r1 & 0xff == 0x0; r2 in 0x1..0x9; r3 == r9 + 14; same r0 & 0xffff; same fp-8:4".
/// `write_line` spells the line of a held address.
std::string to_text(const Cut& cut, const std::function<std::string(Position)>& write_line);

/// The inverse of `to_text`. Throws InputError.
Cut parse_cut(
    std::string_view text,
    const std::function<Position(Scanner&)>& read_line = [](Scanner& in) { return in.number_between(0, INT32_MAX); });

}  // namespace bpftrim
