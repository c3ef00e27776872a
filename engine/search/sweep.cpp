#include "search/sweep.h"

#include <algorithm>

#include "search/directed.h"
#include "search/enumerate.h"
#include "support/hash.h"

namespace bpftrim {
namespace {

/// Rules that gain at once, or nearly always.
constexpr std::array kSureRules{straighten_jumps,
                                commute_operands,
                                add_offset_directly,
                                bypass_definition,
                                coalesce_copy,
                                bypass_spill,
                                fold_branch,
                                thread_jumps,
                                merge_tails,
                                hoist,
                                remove_repeated_context_load};
/// Rules that mostly open the way for others.
constexpr std::array kOpeningRules{restructure_switch, simplify_short_branch, merge_bounds_checks,
                                   reuse_value,        retire_source,         widen_store,
                                   split_rotation,     improve_layout,        sink_constants};
/// Rules that only save time, and would stand in the way of those that save slots.
constexpr std::array kClosingRules{copy_exit, hoist_from_loop, sink};

class Sweep {
 public:
  Sweep(Progress& progress, Worker& worker, Depth depth)
      : progress_(progress), worker_(worker), gate_(progress, worker.solver), depth_(depth) {
    gate_.follow_up = [this](int attempts) { return attempts == 1 ? follow_up() : attempts == 2 && tidy_jumps(); };
  }

  void run() {
    // The checker takes no step in a function with unreachable code, and no kernel loads one.
    if (const FlowGraph& graph = progress_.view().graph(); graph.order().size() < graph.blocks().size()) {
      progress_.was_swept = true;
      return;
    }
    if (depth_ != Depth::Remembered && progress_.settled_at == progress_.steps().size()) return;
    for (bool changed = true; changed;) {
      changed = false;
      while (pass([&](Position at) { return improve(at); })) changed = true;
      changed &= depth_ == Depth::Pairs && gate_.forget_ideas();
    }
    if (depth_ != Depth::Pairs) return;
    while (pass([&](Position at) { return applies(kClosingRules, at); })) {
    }
    while (!is_stopped() && pack_stack(gate_)) {
    }
    if (!is_stopped()) progress_.settled_at = progress_.steps().size();
  }

 private:
  [[nodiscard]] bool is_stopped() const { return worker_.stop.stop_requested(); }

  template <class Improve>
  bool pass(Improve improve_at) {
    bool changed = false;
    for (Position at = progress_.view().code().size(); at-- > 0 && !is_stopped();) {
      // Proposers hold references into the view while they replace it.
      const std::shared_ptr<const View> view = progress_.shared_view();
      if ((*view)[at].op == Op::Label || !improve_at(at)) continue;
      changed = true;
      worker_.counters.slots_saved += slot_count(view->code()) - slot_count(progress_.view().code());
      // What now stands here, and just after, may be open to more.
      at = std::min(at + 2, progress_.view().code().size());
    }
    progress_.was_swept |= depth_ != Depth::Remembered && !is_stopped();
    return changed;
  }

  bool applies(std::span<const Rule> rules, Position at) {
    return std::ranges::any_of(rules, [&](Rule rule) { return rule(gate_, at); });
  }

  bool improve_surely(Position at) {
    return remove_dead_code(gate_, at) || enumerate_at(at, 1) || applies(kSureRules, at);
  }

  bool improve(Position at) {
    if (depth_ == Depth::Remembered) return recall_at(at);
    // Commuting would hide from `advance_pointer` which operand is the offset.
    return advance_pointer(gate_, at) || improve_surely(at) || recall_at(at) ||
           (depth_ == Depth::Pairs && (enumerate_at(at, 2) || applies(kOpeningRules, at)));
  }

  bool follow_up() {
    const std::shared_ptr<const View> view = progress_.shared_view();
    if (clear_dead_code(gate_)) return true;
    while (const auto at = gate_.next_in_focus()) {
      if (is_stopped()) break;
      if ((*view)[*at].op != Op::Label && (improve_surely(*at) || reuse_value(gate_, *at))) return true;
    }
    return false;
  }

  bool tidy_jumps() {
    const std::shared_ptr<const View> view = progress_.shared_view();
    return std::ranges::any_of(gate_.lines_in_focus(), [&](Position at) {
      return (*view)[at].has_target() && (straighten_jumps(gate_, at) || thread_jumps(gate_, at));
    });
  }

  const WindowCutter& cutter_at(Position at) {
    if (!cutter_ || !cutter_->covers(progress_.view(), at))
      cutter_.emplace(progress_.shared_view(), progress_.view().graph().block_at(at), gate_.rules());
    return *cutter_;
  }

  bool apply_lesson(const Window& window, const WindowPattern& pattern) {
    const std::optional<Code> body = worker_.memory.lesson_for(pattern);
    return body && !gate_.substitute("learnt", {window.replaced_by(*body)});
  }

  bool recall_at(Position at) {
    if (worker_.memory.recall(gate_, at)) return true;
    if (!worker_.memory.has_lesson_for(progress_.view()[at])) return false;
    return std::ranges::any_of(cutter_at(at).long_windows_at(at), [&](const std::vector<Position>& members) {
      const Window window = cutter_->window(members);
      return apply_lesson(window, WindowPattern(window, gate_.rules()));
    });
  }

  bool enumerate_at(Position at, int length) {
    for (std::vector<Position>& members : cutter_at(at).slices_at(at)) {
      if (length > 1 && members.size() < 2) continue;
      const Window window = cutter_->window(std::move(members));
      const WindowPattern pattern(window, gate_.rules());
      if (worker_.memory.is_exhausted(pattern.key(), length)) continue;
      if (length > 1 && apply_lesson(window, pattern)) return true;
      Bench bench(window, gate_.rules(), mix(progress_.options().seed, pattern.key()));
      const bool landed = enumerate(gate_, bench, length);
      worker_.counters.enumerated += bench.candidates_run();
      if (length > 1) worker_.memory.note_search(pattern, landed);
      if (landed && length > 1) worker_.memory.learn(pattern, bench.landed());
      if (landed) return true;
      // The gate may judge the same candidate differently in another place.
      if (bench.verdict_count() == 0) worker_.memory.exhaust(pattern.key(), length);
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

void sweep(Progress& progress, Worker& worker, Depth depth) { Sweep(progress, worker, depth).run(); }

}  // namespace bpftrim
