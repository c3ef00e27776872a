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
std::optional<Change> placed_at(const View& view, const std::vector<Patch::Hunk>& hunks, Position at) {
  const std::size_t length = hunks.back().at + hunks.back().removed.size() - hunks.front().at;
  if (length > at + 1) return std::nullopt;
  Change change{at + 1 - length, at + 1};
  Position next = change.begin;
  for (const Patch::Hunk& hunk : hunks) {
    for (; next < change.begin + hunk.at - hunks.front().at; ++next) change.replacement.push_back(view[next]);
    for (const Insn& old : hunk.removed) {
      if (without_label(view[next++]) != without_label(old)) return std::nullopt;
    }
    for (Insn insn : hunk.added) {
      if (insn.has_target()) insn.label = view[at].label;
      change.replacement.push_back(insn);
    }
  }
  return change;
}

}  // namespace

void RewriteCache::remember(const std::string& name, std::vector<Patch::Hunk> hunks) {
  std::uint64_t key = 0;
  int saved = 0;
  Position end = 0;
  for (const Patch::Hunk& hunk : hunks) {
    if (!is_portable(hunk.added) || !is_portable(hunk.removed) || hunk.at < end) return;
    end = hunk.at + hunk.removed.size();
    saved += slot_count(hunk.removed) - slot_count(hunk.added);
    key = mix(key, hunk.at - hunks.front().at);
    for (const Insn& insn : hunk.removed) key = mix(key, hash_of(without_label(insn)));
    for (const Insn& insn : hunk.added) key = mix(key + 1, hash_of(without_label(insn)));
  }
  // Steps that add lines, or reach far, were made for one place.
  if (hunks.empty() || saved < 0 || end - hunks.front().at > kMaxReach) return;
  const std::uint64_t anchor = hunks.back().removed.empty() ? 0 : hash_of(without_label(hunks.back().removed.back()));
  const std::scoped_lock lock(mutex_);
  if (remembered_.insert(key).second) steps_[anchor].push_back(std::make_shared<Patch>(name, std::move(hunks)));
}

void RewriteCache::remember(const LandedStep& landed) {
  std::vector<Patch::Hunk> hunks;
  for (std::size_t i = 0; i < landed.removed.size(); ++i)
    hunks.push_back({landed.step.edits[i].begin, landed.removed[i], landed.step.edits[i].replacement});
  remember(landed.step.name, std::move(hunks));
}

bool RewriteCache::recall(StepAcceptor& acceptor, Position at) const {
  std::vector<std::shared_ptr<const Patch>> known;
  {
    const std::scoped_lock lock(mutex_);
    // A step that ends by adding a line has no last old line, and may fit anywhere.
    for (const std::uint64_t anchor : {hash_of(without_label(acceptor.view()[at])), std::uint64_t{0}}) {
      if (const auto found = steps_.find(anchor); found != steps_.end())
        std::ranges::copy(found->second, std::back_inserter(known));
    }
  }
  return std::ranges::any_of(known, [&](const auto& patch) {
    const auto change = placed_at(acceptor.view(), patch->hunks, at);
    return change && !acceptor.substitute(patch->name, {*change});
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

void RewriteCache::exhaust(std::uint64_t window, std::uint64_t way) {
  const std::scoped_lock lock(mutex_);
  searched_.insert(mix(window, way));
}

bool RewriteCache::is_exhausted(std::uint64_t window, std::uint64_t way) const {
  const std::scoped_lock lock(mutex_);
  return searched_.contains(mix(window, way));
}

}  // namespace bpftrim
