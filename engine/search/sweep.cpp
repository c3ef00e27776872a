#include "search/sweep.h"

#include <algorithm>

#include "search/directed.h"
#include "search/enumerate.h"
#include "support/hash.h"

namespace bpftrim {
namespace {

class Sweep {
 public:
  Sweep(Progress& progress, Worker& worker, Depth depth)
      : progress_(progress), worker_(worker), gate_(progress, worker.solver), depth_(depth) {}

  bool pass() {
    bool changed = false;
    for (Position at = progress_.view().code().size(); at-- > 0 && !worker_.stop.stop_requested();) {
      // Proposers hold references into the view while they replace it.
      const std::shared_ptr<const View> view = progress_.shared_view();
      if ((*view)[at].op == Op::Label || !view->typed().is_reachable(at) || !improve(at)) continue;
      changed = true;
      worker_.counters.slots_saved += slot_count(view->code()) - slot_count(progress_.view().code());
      // What now stands here, and just after, may be open to more.
      at = std::min(at + 2, progress_.view().code().size());
    }
    progress_.was_swept |= depth_ != Depth::Remembered && !worker_.stop.stop_requested();
    return changed;
  }

 private:
  bool improve(Position at) {
    constexpr std::array kRules{straighten_jumps, commute_operands, bypass_definition,           coalesce_copy,
                                bypass_spill,     merge_tails,      remove_repeated_context_load};
    if (depth_ == Depth::Remembered) return worker_.memory.recall(gate_, at);
    return remove_dead_code(gate_, at) || enumerate_at(at, 1) ||
           std::ranges::any_of(kRules, [&](auto rule) { return rule(gate_, at); }) ||
           worker_.memory.recall(gate_, at) || (depth_ == Depth::Pairs && enumerate_at(at, 2));
  }

  bool enumerate_at(Position at, int length) {
    const Rules& rules = progress_.options().rules;
    if (!cutter_ || !cutter_->covers(progress_.view(), at))
      cutter_.emplace(progress_.shared_view(), progress_.view().graph().block_at(at), rules);
    for (std::vector<Position>& members : cutter_->slices_at(at)) {
      if (length > 1 && members.size() < 2) continue;
      const Window window = cutter_->window(std::move(members));
      const std::uint64_t key = window.key(rules);
      if (worker_.memory.is_exhausted(key, length)) continue;
      Bench bench(window, rules, mix(progress_.options().seed, key));
      const bool landed = enumerate(gate_, bench, length);
      worker_.counters.enumerated += bench.candidates_run();
      if (landed) return true;
      // The gate may judge the same candidate differently in another place.
      if (bench.verdict_count() == 0) worker_.memory.exhaust(key, length);
    }
    return false;
  }

  Progress& progress_;
  Worker& worker_;
  Gate gate_;
  Depth depth_;
  std::optional<WindowCutter> cutter_;
};

}  // namespace

void sweep(Progress& progress, Worker& worker, Depth depth) {
  Sweep sweep(progress, worker, depth);
  while (sweep.pass()) {
  }
}

}  // namespace bpftrim
