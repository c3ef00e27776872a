// All that must hold before some filters may stand for others: they give the same results (checker.cpp), no
// notification changes its listener, they fit one process, and each lets the next be installed.

#include <fmt/format.h>
#include <linux/prctl.h>

#include "proof/seccomp/calls.h"
#include "proof/seccomp/checker.h"

namespace bpftrim {
namespace {

using VerdictKind = FilterVerdict::Kind;

/// A notification goes to the listener of the filter that asked for it. One filter alone can keep its own.
void refuse_listeners(const std::vector<NamedFilter>& filters) {
  if (filters.size() == 1) return;
  for (const NamedFilter& filter : filters) {
    const FilterVerdict verdict = check_never_notifies(filter.code);
    if (verdict.kind == VerdictKind::Undecided)
      throw TimedOut(fmt::format("{}: Z3 cannot decide whether it notifies a listener", filter.name));
    if (verdict.kind == VerdictKind::Proved) continue;
    throw InputError(
        fmt::format("{}: returns SECCOMP_RET_USER_NOTIF for {}, and a notification listener belongs to one filter; "
                    "leave this filter out, and fuse those before it and those after it",
                    filter.name, describe_call(verdict.call)));
  }
}

/// Each filter is installed by a call that those before it judge. The same filters in another order can refuse that
/// call, which leaves the process with a part of its policy.
std::optional<SeccompVerification> blocked_installation(FilterChain chain, FilterChain fused) {
  constexpr std::uint32_t kAddress = 0x10000;
  const auto lets_through = [](std::uint32_t result) {
    return result == SECCOMP_RET_ALLOW || (result & SECCOMP_RET_ACTION_FULL) == SECCOMP_RET_LOG;
  };
  for (const std::uint32_t arch : archs_in(chain)) {
    for (const auto& [name, first, second] :
         {std::tuple<const char*, std::uint32_t, std::uint32_t>{"seccomp", SECCOMP_SET_MODE_FILTER, 0},
          {"prctl", PR_SET_SECCOMP, SECCOMP_MODE_FILTER}}) {
      const std::optional<std::uint32_t> number = call_number(arch, name);
      if (!number) continue;
      const SeccompCall call{*number, arch, kAddress, 0, first, 0, second, 0, kAddress};
      const std::uint32_t before = run_filters(chain.first(chain.size() - 1), call);
      const std::uint32_t after = run_filters(fused.first(fused.size() - 1), call);
      if (!lets_through(before) || lets_through(after)) continue;
      return SeccompVerification{
          {VerdictKind::Refuted, call},
          before,
          after,
          fmt::format("the last part of the result cannot be installed, since those before it give {} for {}",
                      describe_result(after), describe_call(call))};
    }
  }
  return std::nullopt;
}

SeccompVerification explained(FilterChain chain, FilterChain fused) {
  const FilterVerdict verdict = check_filters(chain, fused);
  if (verdict.kind == VerdictKind::Proved)
    return blocked_installation(chain, fused).value_or(SeccompVerification{verdict});
  if (verdict.kind == VerdictKind::Undecided)
    return {.verdict = verdict, .reason = "Z3 reached its limit before it could prove or refute the result"};
  const std::uint32_t before = run_filters(chain, verdict.call);
  const std::uint32_t after = run_filters(fused, verdict.call);
  const std::string call = describe_call(verdict.call);
  if (verdict.kind == VerdictKind::Refuted && before == after) {
    return {
        verdict, before, after,
        fmt::format("{} leads to a shift by 32 or more, and the results differ on a processor that gives zero for that",
                    call)};
  }
  return {verdict, before, after,
          verdict.kind == VerdictKind::Uncached
              ? fmt::format("the results are the same, but the kernel no longer allows {} from its cache", call)
              : fmt::format("{} gets {} from the originals, and {} from the result", call, describe_result(before),
                            describe_result(after))};
}

}  // namespace

SeccompVerification verify_seccomp(const std::vector<NamedFilter>& filters, FilterChain fused) {
  refuse_listeners(filters);
  const std::vector<Filter> chain = code_of(filters);
  if (!fits_one_process(fused)) {
    throw InputError(
        "the kernel would refuse the parts of the result: one process may have 32,768 translated instructions");
  }
  if (filters.size() == 1 && fused.size() > 1 && check_never_notifies(chain.front()).kind != VerdictKind::Proved) {
    throw InputError(
        fmt::format("{}: may return SECCOMP_RET_USER_NOTIF, and a notification listener belongs to one filter, but the "
                    "result has {}",
                    filters.front().name, fused.size()));
  }
  SeccompVerification verification = explained(chain, fused);
  if (verification.verdict.kind != VerdictKind::Proved) return verification;
  for (const Filter& part : fused) verification.proved.push_back(ProvedFilter(part));
  return verification;
}

std::vector<std::string> seccomp_assumptions() {
  return {"the filters are named in the order of their installation, and no other is installed between them",
          "they are installed at one time and with the same flags, such as SECCOMP_FILTER_FLAG_LOG"};
}

}  // namespace bpftrim
