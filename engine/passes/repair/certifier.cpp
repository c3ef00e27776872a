// What a verifier cannot see, the value analysis mostly cannot see either. But the checker needs no invariant within
// the code between two cuts, where it has the exact terms and the conditions of the path. So when a proof fails from
// some cut, and no known fact helps there, that cut is skipped, and the proof starts further back.

#include "passes/repair/certifier.h"

#include <algorithm>

namespace bpftrim {

Places Certifier::places_read_from(Position cut, const Step& step) const {
  const View& view = *view_;
  Places places;
  std::set<Position> seen;
  for (std::vector<Position> pending{cut}; !pending.empty();) {
    const Position at = pending.back();
    pending.pop_back();
    if ((at != cut && is_cut(view, step.certificate, at)) || !seen.insert(at).second) continue;
    const Footprint& footprint = view.typed().footprint(at);
    add_registers(places, footprint.registers);
    if (footprint.space == Space::Stack && view[at].op == Op::Load) places.insert(footprint.place());
    if (view[at].has_target()) pending.push_back(view.target_of(at).begin);
    if (view[at].falls_through()) pending.push_back(at + 1);
  }
  for (const Edit& edit : step.edits) {
    for (const Insn& insn : edit.replacement) {
      add_registers(places, reads(insn));
      if (insn.op == Op::Load && insn.src == kFramePointer)
        places.insert(Place::on_stack(kStackSize + insn.off, insn.size));
    }
  }
  places.erase({kFramePointer});
  return places;
}

bool Certifier::add_facts(Position cut, Step& step) {
  const Places places = places_read_from(cut, step);
  Step trial = step;
  // One probe tells whether all that is known would do, before many look for the part that is needed.
  std::ranges::copy(facts_about(*view_, cut, places), std::back_inserter(trial.certificate[cut].facts));
  if (checker_.probe(view_->typed(), trial, cut)) return false;
  trial = step;
  if (find_facts(*view_, checker_, cut, places, trial) || trial == step) return false;
  step = std::move(trial);
  return true;
}

std::optional<Step> Certifier::certify(Step step) {
  constexpr int kMostRounds = 96;
  for (const Position cut : skipped_) step.certificate[cut] = {.skipped = true};
  std::optional<Position> last_skipped;
  for (int round = 0; round < kMostRounds; ++round) {
    const Verdict verdict = checker_.check(proved_, step);
    const auto* failure = std::get_if<Failure>(&verdict);
    if (failure == nullptr) return step;
    const auto* counterexample = std::get_if<Counterexample>(failure);
    if (counterexample == nullptr) {
      if (last_skipped) kept_.insert(skipped_.extract(*last_skipped).value());
      return std::nullopt;
    }
    const Position cut = counterexample->cut;
    if (cut == 0) return std::nullopt;
    if (add_facts(cut, step)) continue;
    if (kept_.contains(cut) || !skipped_.insert(cut).second) return std::nullopt;
    step.certificate[cut] = {.skipped = true};
    last_skipped = cut;
  }
  return std::nullopt;
}

std::optional<std::int64_t> Certifier::least(std::int64_t low, std::int64_t high,
                                             const std::function<Step(std::int64_t)>& step) {
  if (low > high || !certify(step(high))) return std::nullopt;
  while (low < high) {
    const std::int64_t middle = low + (high - low) / 2;
    if (certify(step(middle))) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return high;
}

bool land_repair(FunctionHistory& history, Step step, Solver& solver) {
  std::optional<Step> certified = Certifier(history, solver).certify(std::move(step));
  return certified && !history.take(std::move(*certified), solver);
}

}  // namespace bpftrim
