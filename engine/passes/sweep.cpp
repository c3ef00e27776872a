#include <algorithm>

#include "passes/rules/rules.h"
#include "passes/search.h"
#include "passes/stochastic/test_oracle.h"
#include "support/hash.h"

namespace bpftrim {
namespace {

class Sweep {
 public:
  Sweep(FunctionHistory& history, Worker& worker, Depth depth)
      : history_(history), worker_(worker), acceptor_(history, worker.solver), depth_(depth) {
    acceptor_.follow_up = [this](int attempts) { return attempts == 1 ? follow_up() : attempts == 2 && tidy_jumps(); };
  }

  void run(SlotSpan part) {
    part_ = part;
    while (pass([&](Position at) { return improve(at); })) {
    }
    // Sharing gains much for little, and so does not wait for the dearer sweeps.
    if (depth_ != Depth::Remembered && part.begin == 0) share_code(acceptor_, worker_.stop);
  }

  void close() {
    if (pass([&](Position at) { return applies(kLastResorts, at); })) run({});
    while (pass([&](Position at) { return applies(kClosingRules, at); })) {
    }
    while (!is_stopped() && pack_stack(acceptor_)) {
    }
  }

 private:
  [[nodiscard]] bool is_stopped() const { return worker_.stop.stop_requested(); }

  template <class Improve>
  bool pass(Improve improve_at) {
    bool changed = false;
    for (Position at = history_.view().code().size(); at-- > 0 && !is_stopped();) {
      const Insn& insn = history_.view()[at];
      if (insn.op == Op::Label || insn.origin < part_.begin || insn.origin >= part_.end) continue;
      // Proposers hold references into the view while they replace it.
      const std::shared_ptr<const View> view = history_.shared_view();
      if (!improve_at(at)) continue;
      changed = true;
      worker_.counters.slots_saved += slot_count(view->code()) - slot_count(history_.view().code());
      // What now stands here, and just after, may be open to more.
      at = std::min(at + 2, history_.view().code().size());
    }
    return changed;
  }

  bool applies(std::span<const Rule> rules, Position at) {
    return std::ranges::any_of(rules, [&](Rule rule) { return rule(acceptor_, at); });
  }

  bool improve_surely(Position at) {
    return remove_dead_code(acceptor_, at) || enumerate_at(at, 1) || applies(kSureRules, at);
  }

  bool improve(Position at) {
    if (depth_ == Depth::Remembered) return recall_at(at);
    // Commuting would hide from `advance_pointer` which operand is the offset.
    return advance_pointer(acceptor_, at) || improve_surely(at) || recall_at(at) ||
           (depth_ == Depth::Pairs && (enumerate_at(at, 2) || applies(kOpeningRules, at)));
  }

  bool follow_up() {
    const std::shared_ptr<const View> view = history_.shared_view();
    if (clear_dead_code(acceptor_)) return true;
    while (const auto at = acceptor_.next_in_focus()) {
      if (is_stopped()) break;
      if ((*view)[*at].op != Op::Label && (improve_surely(*at) || reuse_value(acceptor_, *at))) return true;
    }
    return false;
  }

  bool tidy_jumps() {
    const std::shared_ptr<const View> view = history_.shared_view();
    return std::ranges::any_of(acceptor_.lines_in_focus(), [&](Position at) {
      return (*view)[at].has_target() && (straighten_jumps(acceptor_, at) || thread_jumps(acceptor_, at));
    });
  }

  const WindowCutter& cutter_at(Position at) {
    if (!cutter_ || !cutter_->covers(history_.view(), at))
      cutter_.emplace(history_.shared_view(), history_.view().typed().segments().at(at), acceptor_.rules());
    return *cutter_;
  }

  bool apply_peephole(const Window& window, const WindowPattern& pattern) {
    const std::optional<Code> body = worker_.cache.peephole_for(pattern);
    return body && !acceptor_.substitute("learnt", {window.replaced_by(*body)});
  }

  bool recall_at(Position at) {
    if (worker_.cache.recall(acceptor_, at)) return true;
    if (!worker_.cache.has_peephole_for(history_.view()[at])) return false;
    return std::ranges::any_of(cutter_at(at).long_windows_at(at), [&](const std::vector<Position>& members) {
      const Window window = cutter_->window(members);
      return apply_peephole(window, WindowPattern(window, acceptor_.rules()));
    });
  }

  bool enumerate_at(Position at, int length) {
    for (std::vector<Position>& members : cutter_at(at).slices_at(at)) {
      if (length > 1 && members.size() < 2) continue;
      const Window window = cutter_->window(std::move(members));
      const WindowPattern pattern(window, acceptor_.rules());
      if (worker_.cache.is_exhausted(pattern.key(), length)) continue;
      if (length > 1 && apply_peephole(window, pattern)) return true;
      TestOracle oracle(window, acceptor_.rules(), mix(history_.options().seed, pattern.key()));
      const bool landed = enumerate(acceptor_, oracle, length);
      worker_.counters.enumerated += oracle.candidates_run();
      if (landed && length > 1) worker_.cache.learn(pattern, oracle.landed());
      if (landed) return true;
      // The acceptor may judge the same candidate differently in another place.
      if (oracle.verdict_count() == 0) worker_.cache.exhaust(pattern.key(), length);
    }
    return false;
  }

  FunctionHistory& history_;
  Worker& worker_;
  StepAcceptor acceptor_;
  Depth depth_;
  SlotSpan part_;
  std::optional<WindowCutter> cutter_;
};

}  // namespace

bool can_be_swept(const FunctionHistory& history) {
  return history.view().graph().order().size() == history.view().graph().blocks().size();
}

void sweep_part(FunctionHistory& history, Worker& worker, Depth depth, SlotSpan part) {
  if (can_be_swept(history)) Sweep(history, worker, depth).run(part);
}

void close_sweeps(FunctionHistory& history, Worker& worker) {
  if (can_be_swept(history)) Sweep(history, worker, Depth::Pairs).close();
}

}  // namespace bpftrim
