// A search gets there by degrees: two stores become immediate stores, and then one wider store. A reviewer wants to see
// one step. So the steps that replace each other's lines form a cluster, and the history is proved again with each
// cluster as one step, in the place of its first member. That takes the later members past other steps, which may have
// relied on the lines as they were. If one of those fails, the nearest cluster that has passed it is dissolved.

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>

#include "passes/history/transplant.h"
#include "passes/step_acceptor.h"
#include "passes/vetoes.h"

namespace bpftrim {
namespace {

/// By their numbers in the history, in order.
using Cluster = std::vector<std::size_t>;

/// How often the steps of a function may be proved in all.
constexpr std::size_t kMostRounds = 6;
/// So many are proved without a look at the clock.
constexpr std::size_t kMostSingles = 64;

bool are_of_one_kind(const LandedStep& a, const LandedStep& b) {
  return a.step.name == b.step.name || (is_substitution_kind(a.step.name) && is_substitution_kind(b.step.name));
}

/// For each step, the first member of its cluster.
std::vector<std::size_t> find_clusters(const std::vector<LandedStep>& steps) {
  std::vector<std::size_t> firsts(steps.size());
  std::iota(firsts.begin(), firsts.end(), 0);
  const auto first_of = [&](std::size_t step) {
    while (firsts[step] != step) step = firsts[step];
    return step;
  };
  std::map<std::uint32_t, std::size_t> last_writers;
  for (std::size_t step = 0; step < steps.size(); ++step) {
    for (const Code& lines : steps[step].removed) {
      for (const Insn& insn : lines) {
        const auto writer = last_writers.find(insn.origin);
        if (insn.op == Op::Label || writer == last_writers.end()) continue;
        if (!are_of_one_kind(steps[writer->second], steps[step])) continue;
        const auto [first, other] = std::minmax({first_of(writer->second), first_of(step)});
        firsts[other] = first;
      }
    }
    for (const std::uint32_t origin : steps[step].written) last_writers[origin] = step;
  }
  for (std::size_t step = 0; step < steps.size(); ++step) firsts[step] = first_of(step);
  return firsts;
}

/// Whether they encode alike, and have the same source lines.
bool is_same_code(CodeView a, CodeView b) {
  const LabelTable a_labels(a);
  const LabelTable b_labels(b);
  return std::ranges::equal(a, b, [&](Insn mine, const Insn& theirs) {
    if (mine.op == Op::Label) return theirs.op == Op::Label;
    if (mine.has_target() && a_labels.find(mine.label) != b_labels.find(theirs.label)) return false;
    mine.label = theirs.label;
    return mine == theirs && mine.origin == theirs.origin;
  });
}

/// Adds the edits that make `added` of the lines from `begin` up to `end`. Each new line replaces the one that it
/// descends from, and so keeps its origin. Labels stay, since those that nothing needs go by themselves.
void add_edits(std::vector<Edit>& edits, const View& view, Position begin, Position end, CodeView added) {
  for (Position at = begin; at < end; ++at) {
    if (view[at].op == Op::Label) continue;
    const auto rest = std::ranges::find_if(added, [&](const Insn& insn) { return insn.origin != view[at].origin; });
    const Edit edit{at, at + 1, {added.begin(), rest}};
    added = {rest, added.end()};
    if (edit.replacement == Code{view[at]}) continue;
    const bool joins = !edits.empty() && edits.back().replacement.empty() && edit.replacement.size() <= 1 &&
                       view.block_at(at).body != at;
    joins ? append_edit(edits, edit) : edits.push_back(edit);
  }
  if (!added.empty()) edits.push_back({end, end, {added.begin(), added.end()}});
}

struct Composition {
  std::vector<Edit> edits;
  Code result;
};

/// The patches as one step. Nothing if one of them does not fit yet.
std::optional<Composition> composed(const View& view, const std::vector<const Patch*>& patches) {
  Composition composition{.result = view.code()};
  Code& code = composition.result;
  const Position size = code.size();
  std::vector<std::uint32_t> sources(size);
  std::iota(sources.begin(), sources.end(), 0);
  for (const Patch* patch : patches) {
    const std::optional<Step> step = patch->edits_for(LineIndex(code));
    if (!step || step->move) return std::nullopt;
    Revision revision(code, *step);
    revision.tidy_labels();
    for (std::uint32_t& source : revision.sources) source = source < sources.size() ? sources[source] : size;
    std::tie(code, sources) = std::pair(std::move(revision.code), std::move(revision.sources));
  }
  for (Position at = 0, first_added = 0, first_removed = 0; at <= code.size(); ++at) {
    if (at < code.size() && sources[at] == size) continue;
    const Position source = at < code.size() ? sources[at] : size;
    if (first_removed < source || first_added < at)
      add_edits(composition.edits, view, first_removed, source, CodeView(code).subspan(first_added, at - first_added));
    first_added = at + 1;
    first_removed = source + 1;
  }
  return composition;
}

/// The compiled slots at which a patch changes lines or claims something.
std::vector<std::int64_t> slots_named_by(const Patch& patch) {
  std::vector<std::int64_t> slots;
  const auto add = [&](Position name) { slots.push_back(LineName::of(name).slot); };
  for (const Patch::Hunk& hunk : patch.hunks) {
    add(hunk.at);
    slots.push_back(slots.back() + slot_count(hunk.removed));
  }
  for (const Renaming& renaming : patch.renamings) std::ranges::for_each(renaming.lines, add);
  for (const auto& [at, cut] : patch.cuts) add(at);
  if (patch.move) std::ranges::for_each(std::array{patch.move->begin, patch.move->end, patch.move->to}, add);
  return slots;
}

std::int64_t distance_between(const std::vector<std::int64_t>& some, const std::vector<std::int64_t>& others) {
  std::int64_t least = LineName::kNoSlot;
  for (const std::int64_t one : some) {
    for (const std::int64_t other : others) least = std::min(least, std::abs(one - other));
  }
  return least;
}

class Condenser {
 public:
  Condenser(const FunctionHistory& old, Solver& solver)
      : steps_(old.steps()), solver_(solver), history_(old.without_steps()), firsts_(find_clusters(steps_)) {}

  std::optional<FunctionHistory> run(const std::stop_token& stop) {
    if (std::ranges::equal(firsts_, std::views::iota(std::size_t{0}, steps_.size()))) return std::nullopt;
    for (std::size_t work = 0, next = 0; next < steps_.size();) {
      if (stop.stop_requested() || work > kMostRounds * steps_.size()) return std::nullopt;
      const std::optional<std::size_t> after = advance(next);
      if (!after) return std::nullopt;
      work += *after > next ? *after - next : 1;
      next = *after;
    }
    mark_attempts();
    return std::move(history_);
  }

 private:
  struct Taken {
    Cluster cluster;
    /// How many steps the new history had before.
    std::size_t count = 0;
  };

  /// Takes a cluster, or else the single steps up to the next one. Gives the number of the step to take next.
  std::optional<std::size_t> advance(std::size_t step) {
    const std::size_t count = history_.steps().size();
    if (Cluster cluster = members_of(step); cluster.size() > 1) {
      if (take_merged(cluster)) {
        taken_.push_back({std::move(cluster), count});
        return step + 1;
      }
      part_from_cluster(step);
    }
    std::vector<std::size_t> singles;
    std::vector<Patch> patches;
    for (; step < steps_.size() && singles.size() < kMostSingles && members_of(step).size() <= 1; ++step) {
      if (firsts_[step] != step) continue;
      singles.push_back(step);
      patches.push_back(steps_[step].patch);
    }
    const auto setback = history_.take_all(patches, solver_);
    for (std::size_t i = 0; i < (setback ? setback->index : singles.size()); ++i)
      taken_.push_back({{singles[i]}, count + i});
    return setback ? back_up(singles[setback->index]) : step;
  }

  [[nodiscard]] Cluster members_of(std::size_t first) const {
    Cluster cluster;
    for (std::size_t step = first; step < steps_.size(); ++step) {
      if (firsts_[step] == first) cluster.push_back(step);
    }
    return cluster;
  }

  /// The other members get their chance when it is the turn of the next.
  void part_from_cluster(std::size_t first) {
    const Cluster cluster = members_of(first);
    for (std::size_t i = 1; i < cluster.size(); ++i) firsts_[cluster[i]] = cluster[1];
  }

  bool take_merged(const Cluster& cluster) {
    const std::shared_ptr<const View> view = history_.shared_view();
    std::vector<const Patch*> patches;
    const LandedStep* chief = &steps_[cluster.front()];
    for (const std::size_t step : cluster) {
      patches.push_back(&steps_[step].patch);
      if (steps_[step].slots_saved() >= chief->slots_saved()) chief = &steps_[step];
    }
    const std::optional<Composition> composition = composed(*view, patches);
    if (!composition || composition->edits.empty())
      return composition && is_same_code(view->code(), composition->result);
    const Step step{chief->step.name, composition->edits};
    if (!is_same_code(stepped(view->code(), step), composition->result)) return false;

    std::optional<Patch> merged = Patch::of(*view, step);
    if (!merged) return false;
    merged->cuts.clear();
    if (!history_.take_all({&*merged, 1}, solver_)) return true;
    for (const Patch* patch : patches) merged->cuts.insert(patch->cuts.begin(), patch->cuts.end());
    if (!merged->cuts.empty() && !history_.take_all({&*merged, 1}, solver_)) return true;
    const std::optional<Change> change = as_change(*view, step.edits);
    return change && !StepAcceptor(history_, solver_).certify(step, *change);
  }

  /// After a step has failed: goes back to before the likeliest cause, and gives the number of the step there.
  std::optional<std::size_t> back_up(std::size_t failed) {
    const std::vector<std::int64_t> needed = slots_named_by(steps_[failed].patch);
    std::optional<std::pair<std::int64_t, std::size_t>> nearest;
    for (std::size_t i = 0; i < taken_.size(); ++i) {
      for (const std::size_t member : taken_[i].cluster) {
        if (member < failed) continue;
        const std::pair candidate{distance_between(needed, slots_named_by(steps_[member].patch)), i};
        if (!nearest || candidate < *nearest) nearest = candidate;
      }
    }
    if (!nearest) return std::nullopt;
    const Taken cause = taken_[nearest->second];
    // The members that it has not passed may still merge.
    for (const std::size_t step : cause.cluster) {
      if (step > failed) firsts_[step] = *std::ranges::upper_bound(cause.cluster, failed);
    }
    taken_.resize(nearest->second);
    history_.truncate(cause.count);
    return cause.cluster.front();
  }

  /// A step prepares the next if their first members were of one attempt.
  void mark_attempts() {
    std::vector<std::size_t> attempts(steps_.size());
    for (std::size_t step = 1; step < steps_.size(); ++step)
      attempts[step] = attempts[step - 1] + (steps_[step - 1].patch.is_preparation ? 0 : 1);
    std::vector<std::size_t> kept(history_.steps().size() + 1);
    for (const Taken& taken : taken_) kept[taken.count] = attempts[taken.cluster.front()];
    for (std::size_t step = 0; step + 1 < kept.size(); ++step)
      history_.mark_preparation(step, step + 2 < kept.size() && kept[step] == kept[step + 1]);
  }

  const std::vector<LandedStep>& steps_;
  Solver& solver_;
  FunctionHistory history_;
  std::vector<std::size_t> firsts_;
  std::vector<Taken> taken_;
};

}  // namespace

void condense(FunctionHistory& history, Solver& solver, const std::stop_token& stop) {
  std::optional<FunctionHistory> condensed = Condenser(history, solver).run(stop);
  if (!condensed || !is_same_code(condensed->view().code(), history.view().code())) return;
  condensed->take_over_search(history);
  history = std::move(*condensed);
}

}  // namespace bpftrim
