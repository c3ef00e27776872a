#include <algorithm>
#include <bit>
#include <set>

#include "proof/whole/words/words.h"

namespace bpftrim {
namespace {

Words::Test known(bool truth) { return {truth ? Terms::kTrue : Terms::kFalse}; }
Words::Test opposite(Words::Test test) { return {test.atom, !test.negated}; }

}  // namespace

/// Whether an address plus this offset is sure not to wrap around.
bool Words::is_small(Term offset) {
  constexpr std::uint64_t kFarthest = std::uint64_t{1} << 36;
  const auto magnitude = [](std::uint64_t value) { return std::min(value, -value); };
  Sum sum = sum_of(offset, kWhole);
  sum.constant = magnitude(sum.constant);
  for (auto& [term, factor] : sum.parts) factor = magnitude(factor);
  return ceiling(sum) < kFarthest;
}

/// Compares only the bits that can differ, in a fixed order, so that byte order and shifts do not matter.
Words::Test Words::equal(Term a, Term b, bool fixes_bits) {
  const Bits left = bits_of(a);
  const Bits right = bits_of(b);
  std::set<std::pair<Bit, Bit>> pairs;
  for (int i = 0; i < kWhole; ++i) {
    const auto [low, high] = std::minmax(left[i], right[i]);
    if (low == high) continue;
    if (low == high.flipped_if(true)) return known(false);
    pairs.emplace(high.flipped_if(high.flipped), low.flipped_if(high.flipped));
  }
  if (pairs.empty()) return known(true);
  Bits first{};
  Bits second{};
  for (int at = 0; const auto& pair : pairs) {
    std::tie(first[at], second[at]) = pair;
    ++at;
  }
  const bool negated = pairs.size() == 1 && std::exchange(second[0].flipped, false);
  const Term test = terms_.equal(assemble(first), assemble(second));
  // A test with a hole in it is a compiler's merger of two others, and says nothing that a program would use.
  const auto leaves_hole = [](const auto& one, const auto& next) {
    return one.first.source == next.first.source && one.first.index + 1 != next.first.index;
  };
  if (fixes_bits && pairs.size() > 1 && std::ranges::adjacent_find(pairs, leaves_hole) == pairs.end() &&
      std::ranges::all_of(pairs, [](const auto& pair) { return pair.second.is_constant(); })) {
    fixed_bits_.try_emplace(test, pairs.begin(), pairs.end());
    for (const auto& [bit, value] : pairs) tests_by_source_[bit.source].insert(test);
  }
  return {test, negated};
}

std::set<Term> Words::tests_on(Term term) {
  std::set<Term> tests;
  Term last = Terms::kFalse;
  for (const Bit bit : bits_of(term)) {
    if (std::exchange(last, bit.source) == bit.source) continue;
    if (const auto found = tests_by_source_.find(bit.source); found != tests_by_source_.end()) {
      tests.insert(found->second.begin(), found->second.end());
    }
  }
  return tests;
}

Term Words::given(Term test, Term term) {
  const std::map<Bit, Bit>& fixed = fixed_bits_.at(test);
  Bits bits = bits_of(term);
  for (Bit& bit : bits) {
    if (const auto found = fixed.find({bit.source, bit.index}); found != fixed.end())
      bit = found->second.flipped_if(bit.flipped);
  }
  return bits == bits_of(term) ? term : assemble(bits);
}

Words::Test Words::less(Term a, Term b) {
  if (const auto left = terms_.constant_value(a)) {
    return *left >= ceiling(b) ? known(false) : opposite(less(b, constant(*left + 1)));
  }
  if (const auto right = terms_.constant_value(b)) {
    if (*right == 0 || ceiling(a) < *right) return known(*right != 0);
    if (std::has_single_bit(*right)) return equal(shifted(Prim::LShr, a, std::countr_zero(*right)), Terms::kFalse);
  }
  return a == b ? known(false) : Test{terms_.apply(Prim::ULt, a, b)};
}

Words::Test Words::compare(Prim prim, Term a, Term b) {
  if (terms_.constant_value(a) && terms_.constant_value(b)) return {terms_.apply(prim, a, b)};
  const auto left = as_pointer(a);
  const auto right = as_pointer(b);
  if (left && right && left->base == right->base) {
    if (prim == Prim::Eq) return equal(left->offset, right->offset);
    if (prim == Prim::ULt && is_small(left->offset) && is_small(right->offset)) {
      return compare(Prim::SLt, left->offset, right->offset);
    }
  }
  if (prim == Prim::Eq) {
    const auto& pointer = left ? left : right;
    if (pointer && (a == Terms::kFalse || b == Terms::kFalse) && is_small(pointer->offset)) return known(false);
    // The packet pointers are 32-bit fields in C, so a compiler may test only that much of them.
    for (const auto& [half, other] : {std::pair(a, b), {b, a}}) {
      const Term source = bits_of(half)[0].source;
      if (other == Terms::kFalse && source == packet_ && half == field(source, 0, kHalf)) return known(false);
    }
    const bool are_sums = sums_.contains(a) || sums_.contains(b);
    if (const auto gap = are_sums ? terms_.constant_value(apply(Prim::Sub, a, b)) : std::nullopt)
      return known(*gap == 0);
    return equal(a, b, !holds_address(a) && !holds_address(b));
  }
  if (prim == Prim::ULt || (width_of(a) < kWhole && width_of(b) < kWhole)) return less(a, b);
  const Term sign = constant(std::uint64_t{1} << (kWhole - 1));
  return less(apply(Prim::Xor, a, sign), apply(Prim::Xor, b, sign));
}

}  // namespace bpftrim
