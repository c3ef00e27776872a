#pragma once

#include <vector>

#include "proof/splice/fusion.h"
#include "smt/terms.h"

// How the kernel, or libxdp's dispatcher, runs the programs of one hook. This is the reference that splices are proved
// against, and it is trusted. A chain carries a verdict from member to member. After each, it either stops with that
// member's result or goes on. If it gets past the last, it has an outcome of its own.

namespace bpftrim {

/// What libxdp's placeholders return. Its dispatcher always goes on after that.
constexpr int kXdpPlaceholderResult = 31;
/// The bits of a result that the dispatcher looks at. Its source shifts by the result, which C leaves undefined from 32
/// on. As Debian 12 and 13 build it, that is a shift of 64 bits.
constexpr int kXdpDispatchedBits = 63;
/// With these, a tc filter in direct-action mode ends the chain.
constexpr std::uint32_t kFinalTcActions = 1U << 0 | 1U << 2 | 1U << 4 | 1U << 7 | 1U << 8;

/// tcx stops at a code that it does not know, such as this one, and then treats it as TCX_NEXT.
constexpr std::int32_t kUnknownTcxCode = -2;

struct HookRule {
  ChainHook hook = ChainHook::Xdp;
  /// For XDP, one for each member: bit n is set if the chain goes on after it returns n.
  std::vector<std::uint32_t> chain_actions;
  /// For cgroups: whether bit 1 of a result is a flag, as it is on egress and for bind.
  bool has_flag = false;
  /// For tc and tcx: the members are still attached, right behind the fused program and last on their hook. Past its
  /// last member it must keep them from running, and leave the packet as the end of the hook's list does. In tc, that
  /// is TC_ACT_OK with `tc_classid` set to `tc_index`, since TC_ACT_OK copies the former to the latter.
  bool is_in_front = false;
  bool operator==(const HookRule&) const = default;

  /// Whether every member runs, and their results are merged into the verdict.
  [[nodiscard]] bool merges() const { return hook == ChainHook::Cgroup || hook == ChainHook::Tracepoint; }
  [[nodiscard]] bool saves_tc_index() const { return is_in_front && hook == ChainHook::Tc; }
  /// The bits that a verdict can have. It starts as 1.
  [[nodiscard]] std::uint64_t verdict_bits() const { return has_flag ? 3 : 1; }

  /// 1 if the chain goes on after the member returns `result`, else 0.
  Term goes_on(Terms& terms, std::size_t member, Term result) const;
  Term merged(Terms& terms, Term verdict, Term result) const;
  /// What a program would have to return to do as a chain that has got past its last member.
  Term result_at_end(Terms& terms, Term verdict) const;
  /// What the hook makes of a program's result. Results with the same effect give the same value.
  Term effect(Terms& terms, Term result) const;
};

}  // namespace bpftrim
