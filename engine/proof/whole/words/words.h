#pragma once

#include <array>
#include <map>
#include <optional>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "smt/terms.h"

// Two compilers compute one value in many ways: with 32-bit or 64-bit operations, by bytes or by words, with a sum in
// another order. A solver cannot see through that inside a hash function, so terms are given a normal form.
//
// Every word is a row of bits, each a constant or a bit of some other term. Shifts, masks and byte swaps only move
// bits, and equal rows are one term. Sums are flat and sorted. The low half of a sum, a product or a bitwise operation
// is defined from the low halves of its operands, so it is the same whatever the upper halves hold.
//
// The form is not unique, and need not be: what is left goes to the solver. Each rule must only keep the value.

namespace bpftrim {

/// Terms without a choice in them, in normal form.
class Words {
 public:
  /// A comparison: `atom` is 0 or 1, and the answer is its opposite if `negated`.
  struct Test {
    Term atom{};
    bool negated = false;
  };
  struct Pointer {
    Term base;
    Term offset;
  };

  Terms& terms() { return terms_; }
  Term constant(std::uint64_t value) { return terms_.constant(value); }
  /// For any operation but a comparison.
  Term apply(Prim prim, Term a, Term b);
  Test compare(Prim prim, Term a, Term b);
  /// A term that is taken as it is. It must be below 2 to the power of `width`.
  Term opaque(Term term, int width);

  /// Makes a variable the address of some memory. That is far from wrapping around.
  void add_base(Term variable) { bases_.insert(variable); }
  /// Makes a base that of the packet, whose low half is not zero.
  void set_packet(Term base) { packet_ = base; }
  std::optional<Pointer> as_pointer(Term term);
  /// Whether a base is among what the term is made of.
  bool holds_address(Term term);

  /// The tests that, where they hold, fix some bits of the term: those of the form "these bits equal a constant".
  std::set<Term> tests_on(Term term);
  /// The term's value where such a test holds.
  Term given(Term test, Term term);

  /// A number that the term never exceeds.
  std::uint64_t ceiling(Term term);
  /// The constant in a sum.
  std::int64_t constant_part(Term term) { return static_cast<std::int64_t>(sum_of(term, kWhole).constant); }

 private:
  static constexpr int kHalf = 32, kWhole = 64;

  /// A constant has the source `Terms::kFalse`.
  struct Bit {
    Term source{};
    std::uint8_t index = 0;
    bool flipped = false;

    auto operator<=>(const Bit&) const = default;
    [[nodiscard]] bool is_constant() const { return source == Terms::kFalse; }
    [[nodiscard]] Bit flipped_if(bool flip) const { return {source, index, flipped != flip}; }
  };
  using Bits = std::array<Bit, kWhole>;
  struct BitsHash {
    std::size_t operator()(const Bits& bits) const;
  };
  struct Sum {
    /// Each term with its factor.
    std::map<Term, std::uint64_t> parts;
    std::uint64_t constant = 0;

    void add(const Sum& other, std::uint64_t factor);
  };
  struct KnownSum {
    Sum sum;
    std::uint64_t ceiling = 0;
    /// Otherwise the term is only the low half of the sum.
    bool is_exact = false;
  };

  // words.cpp
  static Bits own_bits(Term term, int width);
  static std::optional<Bit> combined(Prim prim, Bit a, Bit b);
  Bits bits_of(Term term);
  Term remember(Term term, const Bits& bits);
  Term assemble(const Bits& bits);
  /// `count` bits from `first` on, as a number.
  Term field(Term term, int first, int count);
  Term shifted(Prim prim, Term term, std::uint64_t count);
  Term bitwise(Prim prim, Term a, Term b);
  Bits bitwise_half(Prim prim, Term a, Term b);
  /// `whole`, which is below 2 to the power of `width` and has the low half `low`.
  Term with_low_half(Term whole, int width, Term low);
  int width_of(Term term);

  // sums.cpp
  Sum sum_of(Term term, int width);
  std::uint64_t ceiling(const Sum& sum);
  std::optional<Bits> side_by_side(const Sum& sum, int width);
  Term total(Sum sum, int width);
  Term linear(Term a, std::uint64_t factor_a, Term b, std::uint64_t factor_b);
  Term product(Term a, Term b);

  // comparisons.cpp
  bool is_small(Term offset);
  Test equal(Term a, Term b, bool fixes_bits = false);
  Test less(Term a, Term b);

  Terms terms_;
  std::unordered_map<Bits, Term, BitsHash> by_bits_;
  std::unordered_map<Term, const Bits*> bits_;
  std::unordered_map<Term, KnownSum> sums_;
  std::map<std::pair<Prim, Term>, std::vector<Term>> bitwise_operands_;
  std::map<std::tuple<Prim, Term, Term>, Term> results_;
  std::unordered_map<Term, std::map<Bit, Bit>> fixed_bits_;
  std::unordered_map<Term, std::set<Term>> tests_by_source_;
  std::unordered_set<Term> bases_;
  std::optional<Term> packet_;
  /// By term, for those that have been asked about and all before them.
  std::vector<bool> holds_address_;
};

}  // namespace bpftrim
