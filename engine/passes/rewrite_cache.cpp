#include "passes/rewrite_cache.h"

#include <algorithm>

#include "passes/rules/rules.h"
#include "support/hash.h"

namespace bpftrim {
namespace {

/// Labels are numbered anew by every compilation.
Insn without_label(Insn insn) {
  insn.label = 0;
  return insn;
}

std::uint64_t operation_of(Insn insn) {
  insn.dst = insn.src = 0;
  insn.off = 0;
  return hash_of(without_label(insn));
}

bool is_portable(CodeView code) {
  return std::ranges::all_of(
      code, [](const Insn& insn) { return insn.ref == kNoRef && insn.op != Op::Label && insn.op != Op::Jump; });
}

/// The step as a change that ends at `at`, if its old lines stand there at the same distances.
std::optional<StepAcceptor::Change> placed_at(const View& view, const LandedStep& landed, Position at) {
  const std::vector<Edit>& edits = landed.step.edits;
  const std::size_t length = edits.back().end - edits.front().begin;
  if (length > at + 1) return std::nullopt;
  StepAcceptor::Change change{at + 1 - length, at + 1};
  Position next = change.begin;
  for (std::size_t i = 0; i < edits.size(); ++i) {
    for (; next < change.begin + edits[i].begin - edits.front().begin; ++next) change.replacement.push_back(view[next]);
    for (const Insn& old : landed.removed[i]) {
      if (without_label(view[next++]) != without_label(old)) return std::nullopt;
    }
    for (Insn insn : edits[i].replacement) {
      if (insn.has_target()) insn.label = view[at].label;
      change.replacement.push_back(insn);
    }
  }
  return change;
}

}  // namespace

void RewriteCache::remember(const LandedStep& landed) {
  const std::vector<Edit>& edits = landed.step.edits;
  // Steps that add lines, or reach far, were made for one place.
  if (edits.empty() || landed.slots_saved() < 0 || edits.back().end - edits.front().begin > kMaxReach) return;
  std::uint64_t key = 0;
  for (std::size_t i = 0; i < edits.size(); ++i) {
    if (!is_portable(edits[i].replacement) || !is_portable(landed.removed[i])) return;
    key = mix(key, edits[i].begin - edits.front().begin);
    for (const Insn& insn : landed.removed[i]) key = mix(key, hash_of(without_label(insn)));
    for (const Insn& insn : edits[i].replacement) key = mix(key + 1, hash_of(without_label(insn)));
  }
  const std::uint64_t anchor = landed.removed.back().empty() ? 0 : hash_of(without_label(landed.removed.back().back()));
  const std::scoped_lock lock(mutex_);
  if (remembered_.insert(key).second)
    steps_[anchor].push_back(std::make_shared<LandedStep>(LandedStep{{landed.step.name, edits}, landed.removed}));
}

bool RewriteCache::recall(StepAcceptor& acceptor, Position at) const {
  std::vector<std::shared_ptr<const LandedStep>> known;
  {
    const std::scoped_lock lock(mutex_);
    // A step that ends by adding a line has no last old line, and may fit anywhere.
    for (const std::uint64_t anchor : {hash_of(without_label(acceptor.view()[at])), std::uint64_t{0}}) {
      if (const auto found = steps_.find(anchor); found != steps_.end())
        std::ranges::copy(found->second, std::back_inserter(known));
    }
  }
  return std::ranges::any_of(known, [&](const auto& landed) {
    const auto change = placed_at(acceptor.view(), *landed, at);
    return change && !acceptor.substitute(landed->step.name, {*change});
  });
}

void RewriteCache::learn(const WindowPattern& pattern, CodeView body) {
  std::optional<Code> peephole = pattern.generalized(body);
  if (!peephole) return;
  const std::scoped_lock lock(mutex_);
  peepholes_[pattern.key()] = std::move(*peephole);
  peephole_ends_.insert(operation_of(pattern.last()));
}

bool RewriteCache::has_peephole_for(const Insn& last) const {
  const std::scoped_lock lock(mutex_);
  return peephole_ends_.contains(operation_of(last));
}

std::optional<Code> RewriteCache::peephole_for(const WindowPattern& pattern) const {
  const std::scoped_lock lock(mutex_);
  const auto found = peepholes_.find(pattern.key());
  return found == peepholes_.end() ? std::nullopt : pattern.specialized(found->second);
}

void RewriteCache::note_search(const WindowPattern& pattern, bool has_gained) {
  const std::scoped_lock lock(mutex_);
  Tally& tally = tallies_[pattern.kind()];
  ++tally.searches;
  tally.gains += has_gained ? 1 : 0;
}

double RewriteCache::chance_for(const WindowPattern& pattern) const {
  constexpr double kPriorSearches = 20;
  const std::scoped_lock lock(mutex_);
  const auto found = tallies_.find(pattern.kind());
  const Tally tally = found == tallies_.end() ? Tally{} : found->second;
  return (tally.gains + 1) / (tally.searches + kPriorSearches);
}

void RewriteCache::exhaust(std::uint64_t window, std::uint64_t way) {
  const std::scoped_lock lock(mutex_);
  searched_.insert(mix(window, way));
}

bool RewriteCache::is_exhausted(std::uint64_t window, std::uint64_t way) const {
  const std::scoped_lock lock(mutex_);
  return searched_.contains(mix(window, way));
}

}  // namespace bpftrim
