#include "passes/seccomp/diagram.h"

#include <bit>

#include "support/hash.h"

namespace bpftrim {
namespace {

constexpr std::uint32_t kLastValue = ~0U;
/// A list of 4,096 values is copied as often while it grows.
constexpr std::size_t kMostCases = 20'000'000;
constexpr std::size_t kMostDecisions = 200'000;

template <class Key, class Compute>
DecisionId remembered(std::map<Key, DecisionId>& memory, const Key& key, Compute compute) {
  if (const auto found = memory.find(key); found != memory.end()) return found->second;
  const DecisionId result = compute();
  memory.emplace(key, result);
  return result;
}

}  // namespace

DecisionId DecisionDiagram::intern(Decision decision) {
  auto hash = static_cast<std::uint64_t>(decision.subject);
  for (const DecisionCase& each : decision.cases)
    hash = mix(hash, std::uint64_t{each.last} << 32 | static_cast<std::uint32_t>(each.next));
  for (auto [entry, end] = by_hash_.equal_range(hash); entry != end; ++entry) {
    const Decision& other = (*this)[entry->second];
    if (other.subject == decision.subject && other.cases == decision.cases) return entry->second;
  }
  decisions_.push_back(std::move(decision));
  return by_hash_.emplace(hash, static_cast<DecisionId>(decisions_.size() - 1))->second;
}

DecisionId DecisionDiagram::decide(FilterExprId subject, const std::vector<DecisionCase>& cases) {
  cases_made_ += cases.size();
  if (cases_made_ > kMostCases || ++decisions_made_ > kMostDecisions) throw FilterTooLarge();
  const FilterExpr& expr = exprs_[subject];
  Decision decision{subject};
  if (expr.kind != FilterExpr::Kind::Field) decision.derived_fields = expr.fields;
  for (const DecisionCase& each : cases) {
    if (each.last < expr.surely_set) continue;
    if (decision.cases.empty() || decision.cases.back().next != each.next) decision.cases.push_back(each);
    decision.cases.back().last = each.last;
    decision.derived_fields |= (*this)[each.next].derived_fields;
    if (each.last >= expr.maybe_set) break;
  }
  decision.cases.back().last = kLastValue;
  return decision.cases.size() == 1 ? decision.cases.front().next : intern(std::move(decision));
}

std::tuple<bool, int, FilterExprId> DecisionDiagram::rank(FilterExprId subject) const {
  const FilterExpr& expr = exprs_[subject];
  // The architecture comes before the number, and the high half of an argument before its low half. An expression
  // comes after its operands in either order, so a divisor is tested for zero before anything is divided by it.
  const auto swapped = static_cast<unsigned>((expr.fields & 0x5555) << 1 | (expr.fields & 0xaaaa) >> 1);
  const bool goes_by_field = expr.is_cacheable || order_ == DecisionOrder::ByArgument;
  return {!expr.is_cacheable, goes_by_field ? static_cast<int>(std::bit_width(swapped)) : 0, subject};
}

template <class Operation>
DecisionId DecisionDiagram::expand(const Operands& operands, Operation operation) {
  std::optional<FilterExprId> subject;
  for (const DecisionId id : operands) {
    const Decision& decision = (*this)[id];
    if (!decision.cases.empty() && (!subject || rank(decision.subject) < rank(*subject))) subject = decision.subject;
  }
  std::vector<DecisionCase> cases;
  std::array<std::size_t, 3> position{};
  while (cases.empty() || cases.back().last != kLastValue) {
    Operands parts = operands;
    std::uint32_t last = kLastValue;
    for (std::size_t i = 0; i < operands.size(); ++i) {
      const Decision& decision = (*this)[operands[i]];
      if (decision.cases.empty() || decision.subject != subject) continue;
      if (!cases.empty() && decision.cases[position[i]].last == cases.back().last) ++position[i];
      parts[i] = decision.cases[position[i]].next;
      last = std::min(last, decision.cases[position[i]].last);
    }
    cases.push_back({last, operation(parts)});
  }
  return decide(subject.value(), cases);
}

DecisionId DecisionDiagram::within(FilterExprId subject, std::uint32_t first, std::uint32_t last) {
  const DecisionId outside = result(exprs_.constant(0));
  const DecisionId inside = result(exprs_.constant(1));
  std::vector<DecisionCase> cases;
  // A mask of the top bits alone, such as that of x32 calls, splits the word itself into a few ranges.
  constexpr std::uint32_t kLowBits = 0x0fffffff;
  if (const auto mask = exprs_.mask_of(subject); mask && (*mask & kLowBits) == 0) {
    for (std::uint64_t top = 0; top <= kLastValue; top += kLowBits + 1) {
      const bool is_inside = (top & *mask) >= first && (top & *mask) <= last;
      cases.push_back({static_cast<std::uint32_t>(top | kLowBits), is_inside ? inside : outside});
    }
    return decide(exprs_[subject].left, cases);
  }
  if (first > 0) cases.push_back({first - 1, outside});
  cases.push_back({last, inside});
  if (last < kLastValue) cases.push_back({kLastValue, outside});
  return decide(subject, cases);
}

DecisionId DecisionDiagram::holds(Cond cond, FilterExprId a, FilterExprId b) {
  if (cond == Cond::Set) return within(exprs_.alu(Alu::And, a, b), 1, kLastValue);
  const DecisionId never = result(exprs_.constant(0));
  if (const auto k = exprs_.constant_value(b)) {
    // One `jset` tests a single bit.
    if (cond == Cond::Eq && exprs_.mask_of(a) == k && std::has_single_bit(*k)) return within(a, 1, kLastValue);
    if (cond == Cond::Gt) return *k == kLastValue ? never : within(a, *k + 1, kLastValue);
    return within(a, *k, cond == Cond::Eq ? *k : kLastValue);
  }
  if (const auto k = exprs_.constant_value(a)) {
    if (cond == Cond::Gt) return *k == 0 ? never : within(b, 0, *k - 1);
    return within(b, cond == Cond::Eq ? *k : 0, *k);
  }
  if (a == b) return cond == Cond::Gt ? never : result(exprs_.constant(1));
  return within(exprs_.comparison(cond, a, b), 1, kLastValue);
}

DecisionId DecisionDiagram::select(DecisionId condition, DecisionId yes, DecisionId no) {
  if (yes == no) return yes;
  if ((*this)[condition].cases.empty()) return exprs_[(*this)[condition].subject].value != 0 ? yes : no;
  const Operands operands{condition, yes, no};
  return remembered(selected_, operands, [&] {
    return expand(operands, [this](const Operands& parts) { return select(parts[0], parts[1], parts[2]); });
  });
}

DecisionId DecisionDiagram::branch(Cond cond, FilterExprId a, FilterExprId b, DecisionId yes, DecisionId no) {
  return select(holds(cond, a, b), yes, no);
}

DecisionId DecisionDiagram::stack(DecisionId older, DecisionId so_far) {
  const auto is_result = [&](DecisionId id, std::uint32_t value) {
    return (*this)[id].cases.empty() && exprs_.constant_value((*this)[id].subject) == value;
  };
  if (is_result(older, SECCOMP_RET_ALLOW) || is_result(so_far, SECCOMP_RET_KILL_PROCESS)) return so_far;
  return remembered(stacked_, {older, so_far}, [&] {
    if (!(*this)[older].cases.empty() || !(*this)[so_far].cases.empty())
      return expand({older, so_far, so_far}, [this](const Operands& parts) { return stack(parts[0], parts[1]); });
    const FilterExprId before = leniency(exprs_, FilterExprId{(*this)[so_far].subject});
    const FilterExprId own = leniency(exprs_, FilterExprId{(*this)[older].subject});
    return branch(Cond::Gt, before, own, older, so_far);
  });
}

DecisionId DecisionDiagram::given(DecisionId id, std::size_t field, std::uint32_t value) {
  if (((*this)[id].derived_fields >> field & 1) == 0) return id;
  return remembered(given_, {id, field, value}, [&] {
    Decision decision = (*this)[id];
    if (exprs_[decision.subject].fields == 1 << field) {
      SeccompCall call{};
      call[field] = value;
      return given(decision.cases[decision.case_for(exprs_.value_for(decision.subject, call))].next, field, value);
    }
    for (DecisionCase& each : decision.cases) each.next = given(each.next, field, value);
    return decide(decision.subject, decision.cases);
  });
}

DecisionId DecisionDiagram::without_settled(DecisionId id) {
  if ((*this)[id].derived_fields == 0) return id;
  return remembered(unsettled_, id, [&] {
    Decision decision = (*this)[id];
    const FilterExpr subject = exprs_[decision.subject];
    std::uint32_t first = 0;
    for (DecisionCase& each : decision.cases) {
      const bool is_known = subject.kind == FilterExpr::Kind::Field && each.last == first;
      each.next = without_settled(is_known ? given(each.next, subject.value, first) : each.next);
      first = each.last + 1;
    }
    return decide(decision.subject, decision.cases);
  });
}

}  // namespace bpftrim
