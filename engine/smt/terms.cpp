#include "smt/terms.h"

#include "support/hash.h"

namespace bpftrim {
namespace {

constexpr Term kEmpty{~std::uint32_t{0}};
constexpr std::uint64_t kOnes = ~std::uint64_t{0};

bool is_bitwise(Prim prim) { return prim == Prim::And || prim == Prim::Or || prim == Prim::Xor; }
bool commutes(Prim prim) { return prim == Prim::Add || prim == Prim::Mul || prim == Prim::Eq || is_bitwise(prim); }

}  // namespace

Terms::Terms() : buckets_(1024, kEmpty) {
  constant(0);  // kFalse
  constant(1);  // kTrue
}

Term& Terms::bucket_for(const Node& node) {
  std::uint64_t shape = static_cast<std::uint64_t>(node.kind) << 8 | static_cast<std::uint64_t>(node.prim);
  for (const Term arg : node.args) shape = shape * 0x100003 + static_cast<std::uint64_t>(arg);
  for (std::size_t at = mix(shape, node.value);; ++at) {
    Term& bucket = buckets_[at & (buckets_.size() - 1)];
    if (bucket == kEmpty || (*this)[bucket] == node) return bucket;
  }
}

Term Terms::intern(const Node& node) {
  if (nodes_.size() * 2 > buckets_.size()) {
    buckets_.assign(buckets_.size() * 4, kEmpty);
    for (std::uint32_t i = 0; i < nodes_.size(); ++i) bucket_for(nodes_[i]) = Term{i};
  }
  Term& bucket = bucket_for(node);
  if (bucket == kEmpty) {
    bucket = static_cast<Term>(nodes_.size());
    nodes_.push_back(node);
  }
  return bucket;
}

Term Terms::constant(std::uint64_t value) { return intern({.is_truth = value <= 1, .value = value}); }

Term Terms::variable(std::uint64_t name) { return intern({.kind = Node::Kind::Variable, .value = name}); }

Term Terms::byte(std::uint64_t memory, Term address) {
  return intern({.kind = Node::Kind::Byte, .arity = 1, .args = {address}, .value = memory});
}

std::optional<std::uint64_t> Terms::constant_value(Term term) const {
  const Node& node = (*this)[term];
  return node.kind == Node::Kind::Constant ? std::optional(node.value) : std::nullopt;
}

std::pair<Term, std::uint64_t> Terms::split_sum(Term term) const {
  const Node& node = (*this)[term];
  if (node.kind == Node::Kind::Apply && node.prim == Prim::Add) {
    if (const auto offset = constant_value(node.args[1])) return {node.args[0], *offset};
  }
  return {term, 0};
}

std::optional<Term> Terms::fold_with_constant(Prim prim, Term a, std::uint64_t b) {
  const Node node = (*this)[a];
  if (node.kind == Node::Kind::Apply && node.prim == prim && (prim == Prim::Add || is_bitwise(prim))) {
    if (const auto inner = constant_value(node.args[1]))
      return apply(prim, node.args[0], constant(evaluate(prim, *inner, b)));
  }
  const std::uint64_t all = node.is_truth ? 1 : kOnes;
  switch (prim) {
    case Prim::Sub: return apply(Prim::Add, a, constant(-b));
    case Prim::And:
      if (b == 0) return kFalse;
      return (b & all) == all ? std::optional(a) : std::nullopt;
    case Prim::Or:
      if ((b & all) == all) return constant(b);
      [[fallthrough]];
    case Prim::Add:
    case Prim::Xor:
    case Prim::Shl:
    case Prim::LShr:
    case Prim::AShr: return b == 0 ? std::optional(a) : std::nullopt;
    default: return std::nullopt;
  }
}

Term Terms::apply(Prim prim, Term a, Term b) {
  if (commutes(prim) && (constant_value(a) || (!constant_value(b) && b < a))) std::swap(a, b);
  if (const auto right = constant_value(b)) {
    if (const auto left = constant_value(a)) return constant(evaluate(prim, *left, *right));
    if (const auto folded = fold_with_constant(prim, a, *right)) return *folded;
  }
  if (prim == Prim::Sub && (*this)[b].kind == Node::Kind::Apply && (*this)[b].prim == Prim::Mul) {
    // a - a / d * d is the remainder, which Z3 would take long to see.
    const auto [quotient, divisor, unused] = (*this)[b].args;
    const Node expected{.kind = Node::Kind::Apply, .prim = Prim::UDiv, .arity = 2, .args = {a, divisor}};
    if ((*this)[quotient] == expected) return apply(Prim::URem, a, divisor);
  }
  if (prim == Prim::Eq) {
    const auto [base_a, offset_a] = split_sum(a);
    const auto [base_b, offset_b] = split_sum(b);
    if (base_a == base_b) return offset_a == offset_b ? kTrue : kFalse;
  }
  const bool is_truth = prim >= Prim::Eq || (is_bitwise(prim) && (*this)[a].is_truth && (*this)[b].is_truth);
  return intern({.kind = Node::Kind::Apply, .prim = prim, .is_truth = is_truth, .arity = 2, .args = {a, b}});
}

Term Terms::select(Term condition, Term a, Term b) {
  if (const auto known = constant_value(condition)) return *known != 0 ? a : b;
  if (a == b) return a;
  return intern({.kind = Node::Kind::Select, .arity = 3, .args = {condition, a, b}});
}

Term Terms::all_of(std::span<const Term> truths) {
  Term all = kTrue;
  for (const Term truth : truths) all = both(all, truth);
  return all;
}

}  // namespace bpftrim
