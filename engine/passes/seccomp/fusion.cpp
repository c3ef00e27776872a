#include "passes/seccomp/fusion.h"

#include <fmt/format.h>
#include <linux/prctl.h>

#include "passes/seccomp/calls.h"
#include "passes/seccomp/frequencies.h"
#include "passes/seccomp/interpreter.h"
#include "support/error.h"
#include "support/input_limits.h"

namespace bpftrim {
namespace {

using VerdictKind = FilterVerdict::Kind;

/// A notification goes to the listener of the filter that asked for it. One filter alone can keep its own.
void refuse_listeners(const std::vector<NamedFilter>& filters) {
  if (filters.size() == 1) return;
  for (const NamedFilter& filter : filters) {
    const FilterVerdict verdict = check_never_notifies(filter.code);
    if (verdict.kind == VerdictKind::Undecided)
      throw EnvironmentError(fmt::format("{}: Z3 cannot decide whether it notifies a listener", filter.name));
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

SeccompFigures figures_of(FilterChain chain, const CallMix& mix, std::uint32_t arch) {
  PathCost cost(mix);
  std::size_t instructions = 0;
  for (const Filter& filter : chain) {
    cost += PathCost(mix, filter);
    instructions += filter.size();
  }
  return {chain.size(), instructions, cost.mean(true), cost.mean(false), cost.longest(), cost.cached_calls(arch)};
}

std::string cut_reason(FilterCut cut, const std::string& next) {
  switch (cut) {
    case FilterCut::TooLarge: return fmt::format("with {}, the filter would pass 4,096 instructions", next);
    case FilterCut::Slower: return fmt::format("with {}, the filter would be slower than its parts", next);
    default: return "fused, the filters would pass the kernel's limit of 32,768 instructions for one process";
  }
}

std::vector<SeccompFusion::Output> outputs_of(const std::vector<FilterRun>& runs,
                                              const std::vector<NamedFilter>& filters) {
  constexpr std::array kForms{"tree", "sequence", "unchanged"};
  std::vector<SeccompFusion::Output> outputs;
  auto next = filters.begin();
  for (const FilterRun& run : runs) {
    SeccompFusion::Output output{.code = run.code, .form = kForms.at(static_cast<std::size_t>(run.form))};
    while (output.inputs.size() < run.count) output.inputs.push_back(next++->name);
    if (run.cut) output.cut = cut_reason(*run.cut, next->name);
    outputs.push_back(std::move(output));
  }
  return outputs;
}

}  // namespace

SeccompFusion fuse_seccomp(const std::vector<NamedFilter>& filters, const SeccompOptions& options) {
  if (filters.empty()) throw InputError("there is no filter to fuse");
  const std::vector<Filter> chain = code_of(filters);
  std::vector<std::uint32_t> archs = archs_in(chain);
  if (!options.arch.empty()) archs.insert(archs.begin(), arch_named(options.arch));
  const std::uint32_t arch = archs.front();
  const std::string source = options.frequencies.string();
  const CallFrequencies frequencies =
      source.empty() ? CallFrequencies()
                     : parse_frequencies(read_text_file(source, input_limit::kFrequencyFile), source, arch);
  refuse_listeners(filters);

  const CallMix mix = call_mix(archs, frequencies);
  const std::vector<FilterRun> runs = propose_runs(chain, mix);
  const std::vector<Filter> fused = code_of(runs);
  if (!fits_one_process(fused)) {
    throw InputError(fmt::format(
        "the kernel would refuse these {} filters, fused or not: one process may have 32,768 translated instructions",
        filters.size()));
  }
  const SeccompVerification proof = explained(chain, fused);
  if (proof.verdict.kind == VerdictKind::Undecided) throw EnvironmentError(proof.reason);
  if (proof.verdict.kind != VerdictKind::Proved) throw std::logic_error("a fused filter is wrong: " + proof.reason);

  SeccompFusion fusion{outputs_of(runs, filters), arch_name(arch), figures_of(chain, mix, arch),
                       figures_of(fused, mix, arch)};
  if (!frequencies.unknown.empty()) {
    fusion.warnings.push_back(fmt::format("{}: not counted, since they are no known calls on {}: {}", source,
                                          fusion.arch, fmt::join(frequencies.unknown, ", ")));
  }
  return fusion;
}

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
  return explained(chain, fused);
}

std::vector<std::string> seccomp_assumptions() {
  return {"the filters are named in the order of their installation, and no other is installed between them",
          "they are installed at one time and with the same flags, such as SECCOMP_FILTER_FLAG_LOG"};
}

std::filesystem::path part_path(const std::filesystem::path& whole, std::size_t index) {
  return whole.parent_path() / fmt::format("{}.{}{}", whole.stem().string(), index + 1, whole.extension().string());
}

}  // namespace bpftrim
