#include <functional>
#include <ranges>

#include "passes/seccomp/diagram.h"
#include "proof/seccomp/semantics.h"

namespace bpftrim {
namespace {

using ExprKind = FilterExpr::Kind;

/// The bits that are surely set in the result, and those that may be. They tell the action of `ERRNO | (arg & 0xff)`.
std::pair<std::uint32_t, std::uint32_t> known_bits(Alu alu, const FilterExpr& a, const FilterExpr& b) {
  const bool never_carries = alu == Alu::Add && (a.maybe_set & b.maybe_set) == 0;
  const bool is_fixed_shift = (alu == Alu::Lsh || alu == Alu::Rsh) && b.kind == ExprKind::Constant;
  if (alu == Alu::And || alu == Alu::Or || never_carries || is_fixed_shift)
    return {evaluate_alu(alu, a.surely_set, b.surely_set), evaluate_alu(alu, a.maybe_set, b.maybe_set)};
  if (alu != Alu::Xor) return {0, ~0U};
  const std::uint32_t unknown = (a.surely_set ^ a.maybe_set) | (b.surely_set ^ b.maybe_set);
  const std::uint32_t known = (a.surely_set ^ b.surely_set) & ~unknown;
  return {known, known | unknown};
}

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

FilterExprId FilterExprs::intern(const FilterExpr& expr) {
  const auto [entry, is_new] = ids_.try_emplace({expr.kind, expr.alu, expr.cond, expr.value, expr.left, expr.right},
                                                static_cast<Word>(exprs_.size()));
  if (is_new) exprs_.push_back(expr);
  return entry->second;
}

FilterExprId FilterExprs::constant(std::uint32_t value) {
  return intern({.value = value, .surely_set = value, .maybe_set = value});
}

FilterExprId FilterExprs::field(std::size_t index) {
  return intern({.kind = ExprKind::Field,
                 .value = static_cast<std::uint32_t>(index),
                 .fields = static_cast<std::uint16_t>(1 << index),
                 .is_cacheable = index <= kArchField});
}

FilterExprId FilterExprs::alu(Alu alu, Word a, Word b) {
  if (alu == Alu::Neg) b = constant(0);
  const std::optional<std::uint32_t> right = constant_value(b);
  if (const auto left = constant_value(a); left && right) return constant(evaluate_alu(alu, *left, *right));
  // The count of a shift whose result is dead may be anything.
  if (right && (alu == Alu::Lsh || alu == Alu::Rsh)) b = constant(*right % 32);
  if (alu == Alu::And && right && ((*this)[a].maybe_set & ~*right) == 0) return a;
  const auto [surely_set, maybe_set] = known_bits(alu, (*this)[a], (*this)[b]);
  if (surely_set == maybe_set) return constant(surely_set);
  return intern({.kind = ExprKind::Arithmetic,
                 .alu = alu,
                 .left = a,
                 .right = b,
                 .surely_set = surely_set,
                 .maybe_set = maybe_set,
                 .fields = static_cast<std::uint16_t>((*this)[a].fields | (*this)[b].fields),
                 .is_cacheable = alu == Alu::And && right && (*this)[a].is_cacheable});
}

FilterExprId FilterExprs::comparison(Cond cond, Word a, Word b) {
  return intern({.kind = ExprKind::Comparison,
                 .cond = cond,
                 .left = a,
                 .right = b,
                 .maybe_set = 1,
                 .fields = static_cast<std::uint16_t>((*this)[a].fields | (*this)[b].fields)});
}

std::optional<std::uint32_t> FilterExprs::constant_value(Word id) const {
  return (*this)[id].kind == ExprKind::Constant ? std::optional((*this)[id].value) : std::nullopt;
}

std::optional<std::uint32_t> FilterExprs::mask_of(Word id) const {
  const FilterExpr& expr = (*this)[id];
  return expr.kind == ExprKind::Arithmetic && expr.alu == Alu::And ? constant_value(expr.right) : std::nullopt;
}

std::uint32_t FilterExprs::value_for(Word id, const SeccompCall& call) const {
  std::map<Word, std::uint32_t> known;
  const std::function<std::uint32_t(Word)> value_of = [&](Word part) -> std::uint32_t {
    const FilterExpr& expr = (*this)[part];
    if (expr.kind == ExprKind::Constant) return expr.value;
    if (expr.kind == ExprKind::Field) return call[expr.value];
    if (const auto found = known.find(part); found != known.end()) return found->second;
    const std::uint32_t a = value_of(expr.left);
    const std::uint32_t b = value_of(expr.right);
    if (expr.kind == ExprKind::Arithmetic) return known[part] = evaluate_alu(expr.alu, a, b);
    return evaluate_test(expr.cond, a, b) ? 1 : 0;
  };
  return value_of(id);
}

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
