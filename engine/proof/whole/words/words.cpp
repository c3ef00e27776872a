#include "proof/whole/words/words.h"

#include <algorithm>
#include <bit>

#include "support/hash.h"

namespace bpftrim {
namespace {

std::uint64_t low_ones(int count) { return count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1; }

}  // namespace

std::size_t Words::BitsHash::operator()(const Bits& bits) const {
  std::uint64_t hash = 0;
  for (const Bit bit : bits) {
    hash =
        hash * 0x100000001b3U + (static_cast<std::uint64_t>(bit.source) << 7U) + (bit.flipped ? 64U : 0U) + bit.index;
  }
  return mix(hash, 0);
}

Words::Bits Words::own_bits(Term term, int width) {
  Bits bits{};
  for (int i = 0; i < width; ++i) bits[i] = {term, static_cast<std::uint8_t>(i)};
  return bits;
}

Words::Bits Words::bits_of(Term term) {
  if (const auto value = terms_.constant_value(term)) {
    Bits bits{};
    for (int i = 0; i < kWhole; ++i) bits[i].flipped = (*value >> i & 1) != 0;
    return bits;
  }
  const auto found = bits_.find(term);
  return found == bits_.end() ? own_bits(term, kWhole) : *found->second;
}

Term Words::remember(Term term, const Bits& bits) {
  const auto entry = by_bits_.try_emplace(bits, term).first;
  bits_.try_emplace(term, &entry->first);
  return entry->second;
}

Term Words::opaque(Term term, int width) {
  if (width == 0) return Terms::kFalse;
  return terms_.constant_value(term) || bits_.contains(term) ? term : remember(term, own_bits(term, width));
}

Term Words::with_low_half(Term whole, int width, Term low) {
  Bits bits = own_bits(whole, width);
  std::copy_n(bits_of(low).begin(), kHalf, bits.begin());
  return remember(whole, bits);
}

Term Words::assemble(const Bits& bits) {
  if (const auto found = by_bits_.find(bits); found != by_bits_.end()) return found->second;
  Term term = Terms::kFalse;
  std::uint64_t flips = 0;
  for (int i = 0; i < kWhole; ++i) flips |= std::uint64_t{bits[i].flipped} << i;
  for (int at = 0, count = 1; at < kWhole; at += count, count = 1) {
    const Bit first = bits[at];
    if (first.is_constant()) continue;
    while (at + count < kWhole && bits[at + count].source == first.source &&
           bits[at + count].index == first.index + count) {
      ++count;
    }
    const Term run = terms_.apply(Prim::And, terms_.apply(Prim::LShr, first.source, constant(first.index)),
                                  constant(low_ones(count)));
    term = terms_.apply(Prim::Or, term, terms_.apply(Prim::Shl, run, constant(at)));
  }
  return remember(terms_.apply(Prim::Xor, term, constant(flips)), bits);
}

Term Words::field(Term term, int first, int count) {
  Bits bits{};
  std::copy_n(bits_of(term).begin() + first, count, bits.begin());
  return assemble(bits);
}

Term Words::shifted(Prim prim, Term term, std::uint64_t count) {
  const Bits from = bits_of(term);
  const int by = static_cast<int>(std::min<std::uint64_t>(count, kWhole));
  Bits bits{};
  for (int i = 0; i < kWhole; ++i) {
    const int source = prim == Prim::Shl ? i - by : i + by;
    if (source >= 0 && source < kWhole) {
      bits[i] = from[source];
    } else if (prim == Prim::AShr) {
      bits[i] = from.back();
    }
  }
  return assemble(bits);
}

std::optional<Words::Bit> Words::combined(Prim prim, Bit a, Bit b) {
  if (a.is_constant()) std::swap(a, b);
  if (b.is_constant()) {
    if (prim == Prim::Xor) return a.flipped_if(b.flipped);
    return b.flipped == (prim == Prim::And) ? a : b;
  }
  if (a.source != b.source || a.index != b.index) return std::nullopt;
  if (prim == Prim::Xor) return Bit{.flipped = a != b};
  return a == b ? a : Bit{.flipped = prim == Prim::Or};
}

/// The operation on two numbers below 2^32, flat and sorted.
Words::Bits Words::bitwise_half(Prim prim, Term a, Term b) {
  std::vector<Term> operands;
  Bits flips{};
  for (Term operand : {a, b}) {
    if (prim == Prim::Xor) {
      Bits bits = bits_of(operand);
      for (int i = 0; i < kHalf; ++i) flips[i].flipped ^= std::exchange(bits[i].flipped, false);
      operand = assemble(bits);
    }
    const auto inner = bitwise_operands_.find({prim, operand});
    if (inner == bitwise_operands_.end()) {
      operands.push_back(operand);
    } else {
      operands.insert(operands.end(), inner->second.begin(), inner->second.end());
    }
  }
  std::ranges::sort(operands);
  for (auto twin = std::ranges::adjacent_find(operands); twin != operands.end();
       twin = std::ranges::adjacent_find(operands)) {
    operands.erase(twin, twin + (prim == Prim::Xor ? 2 : 1));
  }
  Term term = operands.empty() ? Terms::kFalse : operands.front();
  for (std::size_t i = 1; i < operands.size(); ++i) term = terms_.apply(prim, term, operands[i]);
  if (operands.size() > 1) {
    term = opaque(term, kHalf);
    bitwise_operands_.try_emplace({prim, term}, operands);
  }
  Bits bits = bits_of(term);
  for (int i = 0; i < kHalf; ++i) bits[i] = bits[i].flipped_if(flips[i].flipped);
  return bits;
}

Term Words::bitwise(Prim prim, Term a, Term b) {
  const Bits left = bits_of(a);
  const Bits right = bits_of(b);
  Bits bits{};
  for (const int first : {0, kHalf}) {
    std::optional<Bits> half;
    for (int i = first; i < first + kHalf; ++i) {
      const auto simple = combined(prim, left[i], right[i]);
      if (!simple && !half) half = bitwise_half(prim, field(a, first, kHalf), field(b, first, kHalf));
      bits[i] = simple ? *simple : half.value()[i - first];
    }
  }
  return assemble(bits);
}

std::uint64_t Words::ceiling(Term term) {
  const Bits bits = bits_of(term);
  std::uint64_t most = 0;
  for (int i = 0; i < kWhole; ++i) most |= std::uint64_t{bits[i] != Bit{}} << i;
  const auto known = sums_.find(term);
  return known == sums_.end() ? most : std::min(most, known->second.ceiling);
}

int Words::width_of(Term term) { return std::bit_width(ceiling(term)); }

bool Words::holds_address(Term term) {
  while (holds_address_.size() <= static_cast<std::size_t>(term)) {
    const auto next = static_cast<Term>(holds_address_.size());
    const Node& node = terms_[next];
    bool holds = bases_.contains(next);
    for (int i = 0; i < node.arity; ++i) holds = holds || holds_address_[static_cast<std::size_t>(node.args[i])];
    holds_address_.push_back(holds && !node.is_truth);
  }
  return holds_address_[static_cast<std::size_t>(term)];
}

Term Words::apply(Prim prim, Term a, Term b) {
  const auto right = terms_.constant_value(b);
  if (right && terms_.constant_value(a)) return terms_.apply(prim, a, b);
  const auto work_out = [&] {
    switch (prim) {
      case Prim::Add: return linear(a, 1, b, 1);
      case Prim::Sub: return linear(a, 1, b, ~std::uint64_t{0});
      case Prim::Mul: return product(a, b);
      case Prim::And:
      case Prim::Or:
      case Prim::Xor: return bitwise(prim, a, b);
      case Prim::Shl:
      case Prim::LShr:
      case Prim::AShr:
        return right ? shifted(prim, a, *right)
                     : opaque(terms_.apply(prim, a, b), prim == Prim::LShr ? width_of(a) : kWhole);
      case Prim::UDiv:
        if (right && std::has_single_bit(*right)) return shifted(Prim::LShr, a, std::countr_zero(*right));
        return opaque(terms_.apply(prim, a, b), right.value_or(0) != 0 ? width_of(a) : kWhole);
      case Prim::URem:
        if (right && std::has_single_bit(*right)) return field(a, 0, std::countr_zero(*right));
        // Older compilers spell a remainder in this way.
        return apply(Prim::Sub, a, apply(Prim::Mul, apply(Prim::UDiv, a, b), b));
      default: return terms_.apply(prim, a, b);
    }
  };
  if (const auto found = results_.find({prim, a, b}); found != results_.end()) return found->second;
  const Term result = work_out();
  return results_[{prim, a, b}] = result;
}

}  // namespace bpftrim
