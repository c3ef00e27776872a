#include <bit>
#include <functional>
#include <numeric>
#include <ranges>

#include "passes/seccomp/assembler.h"

namespace bpftrim {
namespace {

struct WeightedRange {
  std::uint32_t first = 0;
  std::uint32_t last = 0;
  DecisionId next{};
  std::uint64_t weight = 0;

  [[nodiscard]] bool is_single() const { return first == last; }
};
using WeightedRanges = std::vector<WeightedRange>;

std::uint64_t weight_of(const WeightedRanges& ranges) {
  return std::transform_reduce(ranges.begin(), ranges.end(), std::uint64_t{0}, std::plus(),
                               std::mem_fn(&WeightedRange::weight));
}

/// What is left to decide once a single value is ruled out. Its neighbours join if they lead the same way.
WeightedRanges without(WeightedRanges ranges, std::size_t index) {
  const auto after = ranges.erase(ranges.begin() + static_cast<std::ptrdiff_t>(index));
  if (index > 0 && after != ranges.end() && after[-1].next == after->next) {
    after[-1].last = after->last;
    after[-1].weight += after->weight;
    ranges.erase(after);
  }
  return ranges;
}

/// The value to test for equality, if that is better than a split: one that is hot, or one of a few exceptions.
std::optional<std::size_t> value_to_single_out(const WeightedRanges& ranges, bool is_compact) {
  constexpr std::size_t kCompactList = 24;
  const auto wide = std::ranges::find_if_not(ranges, &WeightedRange::is_single);
  const DecisionId rule = (wide == ranges.end() ? ranges.front() : *wide).next;
  std::optional<std::size_t> hottest;
  std::optional<std::size_t> hottest_exception;
  std::size_t exceptions = 0;
  bool are_all_single = true;
  for (std::size_t i = 0; i < ranges.size(); ++i) {
    const auto beats = [&](std::optional<std::size_t> best) {
      return ranges[i].is_single() && (!best || ranges[i].weight > ranges[*best].weight);
    };
    if (beats(hottest)) hottest = i;
    if (ranges[i].next == rule) continue;
    if (beats(hottest_exception)) hottest_exception = i;
    ++exceptions;
    are_all_single = are_all_single && ranges[i].is_single();
  }
  if (hottest && ranges[*hottest].weight * 5 > weight_of(ranges) * 2) return hottest;
  const std::size_t few = is_compact ? kCompactList : std::bit_width(ranges.size() - 1);
  return are_all_single && exceptions <= few ? hottest_exception : std::nullopt;
}

/// How many ranges make the lower of two parts that weigh most alike.
std::ptrdiff_t balance_point(const WeightedRanges& ranges) {
  const std::uint64_t total = weight_of(ranges);
  std::ptrdiff_t count = 1;
  for (std::uint64_t lower = ranges[0].weight; count + 1 < std::ssize(ranges); lower += ranges[count++].weight) {
    if (2 * lower + ranges[count].weight >= total) break;
  }
  return count;
}

template <class Table, class Value>
std::uint16_t opcode_bits(const Table& table, Value value) {
  return (std::ranges::find(table, value) - table.begin()) << 4;
}

class TreeWriter {
 public:
  TreeWriter(FilterAssembler& out, const DecisionDiagram& diagram, const TreeShape& shape,
             std::map<DecisionId, FilterLabel> written)
      : out_(out), diagram_(diagram), exprs_(diagram.exprs()), shape_(shape), written_(std::move(written)) {}

  /// Follows a call for as long as its architecture and number tell the way.
  void weigh(DecisionId id, const WeightedCall& call) {
    std::vector<std::pair<DecisionId, std::size_t>> path;
    while (!diagram_[id].cases.empty() && exprs_[diagram_[id].subject].is_cacheable) {
      const Decision& decision = diagram_[id];
      path.emplace_back(id, decision.case_for(exprs_.value_for(decision.subject, call.words())));
      id = decision.cases[path.back().second].next;
    }
    const bool is_allowed = exprs_.constant_value(diagram_[id].subject) == SECCOMP_RET_ALLOW;
    for (const auto& turn : path) weights_[turn] += call.weight / (is_allowed ? shape_.cached_discount : 1);
  }

  FilterLabel write(DecisionId id) {
    if (const auto found = written_.find(id); found != written_.end()) return found->second;
    const Decision& decision = diagram_[id];
    const FilterLabel label = decision.cases.empty() ? write_result(decision.subject) : write_question(id);
    return written_[id] = label;
  }

 private:
  FilterLabel write_result(FilterExprId value) {
    if (const auto constant = exprs_.constant_value(value)) return out_.return_constant(*constant);
    return compute(value, out_.return_a(), 0);
  }

  FilterLabel write_question(DecisionId id) {
    const Decision& decision = diagram_[id];
    const FilterExpr& subject = exprs_[decision.subject];
    const bool is_comparison = subject.kind == FilterExpr::Kind::Comparison;
    const auto mask = exprs_.mask_of(decision.subject);
    if (!is_comparison && !(mask && decision.cases.size() == 2 && decision.cases[0].last == 0))
      return compute(decision.subject, search(decision.subject, ranges_of(id)), 0);

    const FilterLabel yes = enter(decision.cases[1].next, subject.left);
    const FilterLabel no = enter(decision.cases[0].next, subject.left);
    if (mask) return compute(subject.left, out_.branch(BPF_JMP | BPF_JSET | BPF_K, *mask, yes, no), 0);
    const std::uint16_t code = BPF_JMP | BPF_X | (BPF_JEQ + opcode_bits(kClassicConds, subject.cond));
    return compute_operands(subject, out_.branch(code, 0, yes, no), 0);
  }

  /// Writes a decision, and gives the way into it for code that has `held` in A.
  FilterLabel enter(DecisionId id, FilterExprId held) {
    const FilterLabel label = write(id);
    return exprs_[held].kind == FilterExpr::Kind::Field ? out_.past(load_of(exprs_[held]), label) : label;
  }

  WeightedRanges ranges_of(DecisionId id) {
    const std::vector<DecisionCase>& cases = diagram_[id].cases;
    WeightedRanges ranges;
    for (std::size_t i = 0; i < cases.size(); ++i)
      ranges.push_back({i == 0 ? 0 : cases[i - 1].last + 1, cases[i].last, cases[i].next, weights_[{id, i}]});
    const std::uint64_t even = weight_of(ranges) * shape_.percent_even / ranges.size() + 1;
    for (WeightedRange& range : ranges) range.weight = range.weight * (100 - shape_.percent_even) + even;
    return ranges;
  }

  /// The heavier side is written last, so that it follows the branch directly.
  FilterLabel search(FilterExprId subject, const WeightedRanges& ranges) {
    if (ranges.size() == 1) return enter(ranges[0].next, subject);
    std::uint16_t code = BPF_JMP | BPF_JEQ | BPF_K;
    WeightedRanges yes;
    WeightedRanges no;
    if (const auto single = value_to_single_out(ranges, shape_.is_compact)) {
      yes = {ranges[*single]};
      no = without(ranges, *single);
    } else {
      code = BPF_JMP | BPF_JGE | BPF_K;
      const auto middle = ranges.begin() + balance_point(ranges);
      yes = {middle, ranges.end()};
      no = {ranges.begin(), middle};
    }
    const bool is_yes_heavier = weight_of(yes) > weight_of(no);
    const FilterLabel lighter = search(subject, is_yes_heavier ? no : yes);
    const FilterLabel heavier = search(subject, is_yes_heavier ? yes : no);
    return out_.branch(code, yes[0].first, is_yes_heavier ? heavier : lighter, is_yes_heavier ? lighter : heavier);
  }

  static ClassicInsn load_of(const FilterExpr& field) { return {.code = kLoadField, .k = field.value * 4}; }

  /// Leaves the value in A. It may use X, and scratch memory from `slot` on.
  FilterLabel compute(FilterExprId id, FilterLabel next, std::uint32_t slot) {
    const FilterExpr& expr = exprs_[id];
    if (expr.kind == FilterExpr::Kind::Field) return out_.before({load_of(expr)}, next);
    if (expr.kind == FilterExpr::Kind::Constant)
      return out_.before({{.code = BPF_LD | BPF_IMM, .k = expr.value}}, next);
    const std::uint16_t code = BPF_ALU | opcode_bits(kClassicAlus, expr.alu);
    if (const auto k = exprs_.constant_value(expr.right))
      return compute(expr.left, out_.before({{.code = code, .k = *k}}, next), slot);
    return compute_operands(expr, out_.before({{.code = static_cast<std::uint16_t>(code | BPF_X)}}, next), slot);
  }

  /// Leaves the left operand in A and the right one in X.
  FilterLabel compute_operands(const FilterExpr& expr, FilterLabel next, std::uint32_t slot) {
    if (!needs_x(expr.left))
      return compute(expr.right, out_.before({{.code = BPF_MISC | BPF_TAX}}, compute(expr.left, next, slot)), slot);
    if (slot == BPF_MEMWORDS) throw FilterTooLarge();
    const FilterLabel left = compute(expr.left, out_.before({{.code = BPF_LDX | BPF_MEM, .k = slot}}, next), slot + 1);
    return compute(expr.right, out_.before({{.code = BPF_ST, .k = slot}}, left), slot);
  }

  [[nodiscard]] bool needs_x(FilterExprId id) const {
    const FilterExpr& expr = exprs_[id];
    return expr.kind == FilterExpr::Kind::Arithmetic && (!exprs_.constant_value(expr.right) || needs_x(expr.left));
  }

  FilterAssembler& out_;
  const DecisionDiagram& diagram_;
  const FilterExprs& exprs_;
  TreeShape shape_;
  std::map<DecisionId, FilterLabel> written_;
  /// By decision and case.
  std::map<std::pair<DecisionId, std::size_t>, std::uint64_t> weights_;
};

}  // namespace

FilterLabel write_tree(FilterAssembler& out, const DecisionDiagram& diagram, DecisionId root, const CallMix& mix,
                       const TreeShape& shape, std::map<DecisionId, FilterLabel> elsewhere) {
  TreeWriter writer(out, diagram, shape, std::move(elsewhere));
  for (const WeightedCall& call : mix) writer.weigh(root, call);
  return writer.write(root);
}

}  // namespace bpftrim
