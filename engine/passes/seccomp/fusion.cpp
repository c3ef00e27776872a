#include "passes/seccomp/fusion.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <variant>

#include "passes/seccomp/assembler.h"
#include "passes/seccomp/diagram.h"
#include "proof/seccomp/calls.h"
#include "support/error.h"
#include "support/input_limits.h"

namespace bpftrim {
namespace {

using RunForm = FilterRun::Form;
using RunAttempt = std::variant<FilterRun, FilterCut>;

/// Balanced, then by the weights alone, for kernels with the cache and without.
constexpr std::array<TreeShape, 4> kShapes{{{.percent_even = 50},
                                            {.percent_even = 5},
                                            {.percent_even = 1, .cached_discount = 1024},
                                            {.percent_even = 1, .cached_discount = 1}}};

/// Keeps the fastest of the filters offered for some neighbours that fit and are no slower than those.
class FilterContest {
 public:
  FilterContest(FilterChain members, const CallMix& mix, PathCost reference)
      : members_(members), mix_(mix), reference_(std::move(reference)) {}

  RunAttempt decide() {
    for (const DecisionOrder order : {DecisionOrder::ByArgument, DecisionOrder::AsWritten}) {
      if (!best_) within_limits([&] { offer_trees(order); });
    }
    if (members_.size() == 1) {
      offer(members_.front(), RunForm::Unchanged);
    } else if (!best_) {
      within_limits([&] { offer(write_sequence(members_, mix_), RunForm::Sequence); });
    }
    return best_ ? RunAttempt(*best_) : obstacle_;
  }

 private:
  static void within_limits(const std::function<void()>& build) {
    try {
      build();
    } catch (const FilterTooLarge&) {
      return;  // The next way may fit.
    }
  }

  void offer_trees(DecisionOrder order) {
    DecisionDiagram diagram(order);
    const DecisionId root = lift_filters(diagram, members_);
    const auto offer_tree = [&](const TreeShape& shape) {
      FilterAssembler out;
      offer(out.finish(write_tree(out, diagram, root, mix_, shape)), RunForm::Tree);
    };
    for (const TreeShape& shape : kShapes) within_limits([&] { offer_tree(shape); });
    if (!best_) offer_tree({.is_compact = true});
  }

  void offer(const Filter& filter, RunForm form) {
    if (filter.size() > BPF_MAXINSNS) return;
    obstacle_ = FilterCut::Slower;
    const PathCost cost(mix_, filter);
    if (cost.is_slower_than(reference_)) return;
    const std::pair score(cost.total(true) + cost.total(false) / TreeShape().cached_discount, filter.size());
    // Where nothing is gained, the user's own filter stays.
    if (best_ && (form == RunForm::Unchanged ? score > best_score_ : score >= best_score_)) return;
    best_ = {members_.size(), filter, form};
    best_score_ = score;
  }

  FilterChain members_;
  const CallMix& mix_;
  PathCost reference_;
  std::optional<FilterRun> best_;
  std::pair<std::uint64_t, std::size_t> best_score_;
  FilterCut obstacle_ = FilterCut::TooLarge;
};

/// The longest run at the start of the chain. It tries the whole, then doubles from one filter, then bisects.
FilterRun longest_run(FilterChain chain, std::span<const PathCost> costs, const CallMix& mix, Deadline deadline) {
  FilterRun run;
  std::optional<FilterCut> cut;
  std::size_t too_many = chain.size() + 1;
  for (std::size_t count = chain.size(); run.count + 1 < too_many;) {
    deadline.check();
    PathCost reference(mix);
    for (const PathCost& cost : costs.first(count)) reference += cost;
    RunAttempt attempt = FilterContest(chain.first(count), mix, std::move(reference)).decide();
    if (auto* const fused = std::get_if<FilterRun>(&attempt)) {
      run = std::move(*fused);
    } else {
      too_many = count;
      cut = std::get<FilterCut>(attempt);
    }
    count = std::min(2 * run.count + 2, (run.count + too_many) / 2);
  }
  run.cut = cut;
  return run;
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

std::vector<FilterRun> propose_runs(FilterChain chain, const CallMix& mix, Deadline deadline) {
  std::vector<PathCost> costs;
  for (const Filter& filter : chain) costs.emplace_back(mix, filter);
  std::vector<FilterRun> runs;
  for (std::size_t first = 0; first < chain.size(); first += runs.back().count)
    runs.push_back(longest_run(chain.subspan(first), std::span(costs).subspan(first), mix, deadline));
  if (fits_one_process(code_of(runs)) || !fits_one_process(chain)) return runs;

  runs.clear();
  for (const Filter& filter : chain) runs.push_back({1, filter, RunForm::Unchanged, FilterCut::ProcessLimit});
  runs.back().cut.reset();
  return runs;
}

std::vector<Filter> code_of(const std::vector<FilterRun>& runs) {
  std::vector<Filter> code(runs.size());
  std::ranges::transform(runs, code.begin(), &FilterRun::code);
  return code;
}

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
  const std::vector<FilterRun> runs = propose_runs(chain, mix, options.deadline);
  const std::vector<Filter> fused = code_of(runs);
  if (!fits_one_process(fused)) {
    throw InputError(fmt::format(
        "the kernel would refuse these {} filters, fused or not: one process may have 32,768 translated instructions",
        filters.size()));
  }
  options.deadline.check();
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
