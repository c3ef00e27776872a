// Which rules of a profile apply depends on the machine, the container's capabilities and the kernel. If the last two
// are not given, we take the least: no capability, and an old kernel. For the usual profiles that is the strictest
// reading, but a profile can just as well refuse a call only to those who have a capability. So the rules of each call
// are compared with those that any other capabilities and kernel would give it, and the default stands only if it
// plainly allows no more.

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "formats/seccomp/profile.h"
#include "support/error.h"

namespace bpftrim {
namespace {

struct ContainerFacts {
  std::string_view machine;
  std::set<std::string> caps;
  LinuxRelease release;

  /// One match excludes a rule. To include it takes all of its capabilities.
  [[nodiscard]] bool leave_out(const ProfileRule* rule) const {
    const auto has = [&](const std::string& cap) { return caps.contains(cap); };
    const auto is_here = [&](const RuleCondition& where) { return std::ranges::count(where.machines, machine) > 0; };
    const RuleCondition& in = rule->includes;
    const RuleCondition& out = rule->excludes;
    return is_here(out) || std::ranges::any_of(out.caps, has) || (out.min_kernel && release >= *out.min_kernel) ||
           (!in.machines.empty() && !is_here(in)) || !std::ranges::all_of(in.caps, has) || in.min_kernel > release;
  }

  [[nodiscard]] ProfileRules select(ProfileRules rules) const {
    std::erase_if(rules, [&](const ProfileRule* rule) { return leave_out(rule); });
    return rules;
  }
};

bool is_allowing(std::uint32_t result) { return result == SCMP_ACT_ALLOW; }
bool is_refusing(std::uint32_t result) { return !lets_run(result); }

/// Whether a call runs under `other` for all arguments with which it runs under `ours`. libseccomp has ways of its own
/// with rules that contradict each other, so only rules that agree are compared.
bool allows_no_more(const ProfileRules& ours, const ProfileRules& other, std::uint32_t fallback) {
  const auto all = [](const ProfileRules& rules, auto test) {
    return std::ranges::all_of(rules, test, &ProfileRule::result);
  };
  const auto always = [&](const ProfileRules& rules, auto test) {
    const auto is_plain = [](const ProfileRule* rule) { return rule->arguments.empty(); };
    return all(rules, test) && (test(fallback) || std::ranges::any_of(rules, is_plain));
  };
  return ours == other || always(ours, is_refusing) || always(other, is_allowing) ||
         (all(other, is_allowing) && std::ranges::includes(other, ours)) ||
         (all(ours, is_refusing) && std::ranges::includes(ours, other));
}

void require_safe_default(const std::string& call, const ProfileRules& rules, std::uint32_t fallback,
                          const ContainerFacts& least, const ProfileTarget& target) {
  std::set<std::string> caps;
  std::set<LinuxRelease> releases{least.release};
  for (const ProfileRule* rule : rules) {
    for (const RuleCondition* condition : {&rule->includes, &rule->excludes}) {
      if (!target.caps) caps.insert(condition->caps.begin(), condition->caps.end());
      if (!target.release && condition->min_kernel) releases.insert(*condition->min_kernel);
    }
  }
  const ProfileRules ours = least.select(rules);
  // On i386 the rules for `socket` and the like are also rules for these two, so no rule of theirs means no refusal.
  const bool is_multiplexer = call == "socketcall" || call == "ipc";
  // Real profiles have at most three of them for one call.
  bool is_safe = caps.size() + releases.size() <= 8;
  for (unsigned subset = 0; is_safe && subset < 1U << caps.size(); ++subset) {
    ContainerFacts other = least;
    for (unsigned bit = 0; const std::string& cap : caps) {
      if ((subset >> bit++ & 1) != 0) other.caps.insert(cap);
    }
    for (const LinuxRelease& release : releases) {
      other.release = release;
      const ProfileRules theirs = other.select(rules);
      is_safe = is_safe && allows_no_more(ours, theirs, fallback) &&
                (!is_multiplexer || ours == theirs || std::ranges::all_of(theirs, is_allowing, &ProfileRule::result));
    }
  }
  if (is_safe) return;
  std::vector<std::string> needs;
  if (!caps.empty())
    needs.push_back(fmt::format("the container's capabilities ({}) with --caps", fmt::join(caps, ", ")));
  if (releases.size() > 1) needs.emplace_back("the kernel's version with --linux");
  throw InputError(fmt::format("its rules for {} have conditions, and a guess could allow too much; give {}", call,
                               fmt::join(needs, ", and ")));
}

}  // namespace

ProfileRules select_rules(const SeccompProfile& profile, const ProfileMachine& machine, const ProfileTarget& target) {
  const ContainerFacts facts{machine.in_conditions, target.caps.value_or(std::set<std::string>()),
                             target.release.value_or(LinuxRelease())};
  ProfileRules all;
  std::map<std::string, ProfileRules> by_call;
  for (const ProfileRule& rule : profile.rules) {
    all.push_back(&rule);
    // Runtimes drop a rule that repeats the default.
    if (rule.result == profile.default_result) continue;
    for (const std::string& call : rule.calls) by_call[call].push_back(&rule);
  }
  for (const auto& [call, rules] : by_call) require_safe_default(call, rules, profile.default_result, facts, target);
  return facts.select(all);
}

}  // namespace bpftrim
