#include <ranges>

#include "passes/seccomp/diagram.h"
#include "proof/seccomp/semantics.h"

namespace bpftrim {
namespace {

/// A word is the set of the state's words that it is computed from.
struct WordSources {
  using Word = LiveWords;
  static Word constant(std::uint32_t /*value*/) { return {}; }
  static Word field(std::size_t /*index*/) { return {}; }
  static Word alu(Alu /*alu*/, Word a, Word b) { return a | b; }
};

/// Follows every path of a filter. Paths that reach an instruction with the same live words share what follows.
class FilterLifter {
 public:
  FilterLifter(DecisionDiagram& diagram, const Filter& filter)
      : diagram_(diagram), exprs_(diagram.exprs()), filter_(filter), live_(live_words(filter)) {}

  DecisionId from(std::size_t at, FilterState<FilterExprId> state) {
    constexpr std::size_t kMostSteps = 200'000;
    for (std::size_t i = 0; i < state.size(); ++i) {
      if (!live_[at][i]) state[i] = {};
    }
    const std::pair key(at, state);
    if (const auto found = known_.find(key); found != known_.end()) return found->second;
    if (known_.size() > kMostSteps) throw FilterTooLarge();
    // What such a shift gives depends on the processor, and a tree would hold it as a constant or an immediate.
    if (shifts_by_x(at) && exprs_.constant_value(state[kRegisterX]) >= 32U) throw FilterTooLarge();
    const DecisionId decision = after(filter_step(exprs_, filter_, at, state), state);
    known_.emplace(key, decision);
    return decision;
  }

 private:
  [[nodiscard]] bool shifts_by_x(std::size_t at) const {
    return live_[at][kRegisterX] &&
           (filter_[at].code == (BPF_ALU | BPF_LSH | BPF_X) || filter_[at].code == (BPF_ALU | BPF_RSH | BPF_X));
  }

  DecisionId after(const FilterStep<FilterExprId>& step, const FilterState<FilterExprId>& state) {
    if (step.returns) return diagram_.result(step.left);
    if (!step.cond) return from(step.yes, state);
    const auto left = exprs_.constant_value(step.left);
    const auto right = exprs_.constant_value(step.right);
    if (left && right) return from(evaluate_test(*step.cond, *left, *right) ? step.yes : step.no, state);
    // Made now, so that the order as written has this question before those that follow it.
    if (step.cond == Cond::Set) {
      exprs_.alu(Alu::And, step.left, step.right);
    } else if (!left && !right) {
      exprs_.comparison(*step.cond, step.left, step.right);
    }
    const DecisionId yes = from(step.yes, state);
    return diagram_.branch(*step.cond, step.left, step.right, yes, from(step.no, state));
  }

  DecisionDiagram& diagram_;
  FilterExprs& exprs_;
  const Filter& filter_;
  std::vector<LiveWords> live_;
  std::map<std::pair<std::size_t, FilterState<FilterExprId>>, DecisionId> known_;
};

}  // namespace

std::vector<LiveWords> live_words(const Filter& filter) {
  WordSources d;
  std::vector<LiveWords> live(filter.size() + 1);
  for (std::size_t at = filter.size(); at-- > 0;) {
    FilterState<LiveWords> sources;
    for (std::size_t i = 0; i < sources.size(); ++i) sources[i].set(i);
    const auto step = filter_step(d, filter, at, sources);
    live[at] = step.left | step.right;
    if (step.returns) continue;
    const LiveWords later = live[step.yes] | live[step.cond ? step.no : step.yes];
    for (std::size_t i = 0; i < sources.size(); ++i) {
      if (later[i]) live[at] |= sources[i];
    }
  }
  return live;
}

DecisionId lift_filters(DecisionDiagram& diagram, FilterChain chain) {
  DecisionId result = diagram.result(diagram.exprs().constant(SECCOMP_RET_ALLOW));
  for (const Filter& filter : std::views::reverse(chain))
    result = diagram.stack(FilterLifter(diagram, filter).from(0, initial_state(diagram.exprs())), result);
  return diagram.without_settled(result);
}

}  // namespace bpftrim
