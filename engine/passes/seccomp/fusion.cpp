#include "passes/seccomp/fusion.h"

#include <fmt/format.h>

#include "passes/seccomp/frequencies.h"
#include "proof/seccomp/calls.h"
#include "support/error.h"
#include "support/input_limits.h"

namespace bpftrim {
namespace {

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
                                              const std::vector<ProvedFilter>& proved,
                                              const std::vector<NamedFilter>& filters) {
  constexpr std::array kForms{"tree", "sequence", "unchanged"};
  std::vector<SeccompFusion::Output> outputs;
  auto next = filters.begin();
  for (const FilterRun& run : runs) {
    SeccompFusion::Output output{.code = proved.at(outputs.size()),
                                 .form = kForms.at(static_cast<std::size_t>(run.form))};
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

  const CallMix mix = call_mix(archs, frequencies);
  const std::vector<FilterRun> runs = propose_runs(chain, mix);
  const std::vector<Filter> fused = code_of(runs);
  if (!fits_one_process(fused)) {
    throw InputError(fmt::format(
        "the kernel would refuse these {} filters, fused or not: one process may have 32,768 translated instructions",
        filters.size()));
  }
  const SeccompVerification proof = verify_seccomp(filters, fused);
  if (proof.verdict.kind == FilterVerdict::Kind::Undecided) throw TimedOut(proof.reason);
  if (proof.verdict.kind != FilterVerdict::Kind::Proved)
    throw std::logic_error("a fused filter is wrong: " + proof.reason);

  SeccompFusion fusion{outputs_of(runs, proof.proved, filters), arch_name(arch), figures_of(chain, mix, arch),
                       figures_of(fused, mix, arch)};
  if (!frequencies.unknown.empty()) {
    fusion.warnings.push_back(fmt::format("{}: not counted, since they are no known calls on {}: {}", source,
                                          fusion.arch, fmt::join(frequencies.unknown, ", ")));
  }
  return fusion;
}

std::filesystem::path part_path(const std::filesystem::path& whole, std::size_t index) {
  return whole.parent_path() / fmt::format("{}.{}{}", whole.stem().string(), index + 1, whole.extension().string());
}

}  // namespace bpftrim
