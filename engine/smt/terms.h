#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "bpf/semantics.h"

namespace bpftrim {

/// A 64-bit value as an expression: an index into its `Terms`.
enum class Term : std::uint32_t {};

struct Node {
  enum class Kind : std::uint8_t {
    Constant,  ///< `value`.
    Variable,  ///< Any word. `value` names it.
    Byte,      ///< The byte at address `args[0]` of the unknown memory that `value` names.
    Apply,     ///< `prim` on two arguments.
    Select,    ///< `args[1]` unless `args[0]` is zero, else `args[2]`.
  };
  Kind kind = Kind::Constant;
  Prim prim = Prim::Add;
  /// Whether it is always 0 or 1.
  bool is_truth = false;
  std::uint8_t arity = 0;
  std::array<Term, 3> args{};
  std::uint64_t value = 0;

  bool operator==(const Node&) const = default;
};

/// The symbolic domain of the semantics. An expression is stored once, so two that are built alike are the same Term,
/// and code that a step does not affect never reaches the solver. A few identities are folded on the way in.
class Terms {
 public:
  using Word = Term;

  Terms();

  Term constant(std::uint64_t value);
  Term variable(std::uint64_t name);
  Term byte(std::uint64_t memory, Term address);
  Term apply(Prim prim, Term a, Term b);
  Term select(Term condition, Term a, Term b);

  // Logic, on terms that are 0 or 1.
  Term equal(Term a, Term b) { return apply(Prim::Eq, a, b); }
  Term both(Term a, Term b) { return apply(Prim::And, a, b); }
  Term either(Term a, Term b) { return apply(Prim::Or, a, b); }
  Term all_of(std::span<const Term> truths);
  Term negate(Term a) { return apply(Prim::Xor, a, kTrue); }
  static constexpr Term kFalse{0};
  static constexpr Term kTrue{1};

  [[nodiscard]] const Node& operator[](Term term) const { return nodes_[static_cast<std::size_t>(term)]; }
  [[nodiscard]] std::optional<std::uint64_t> constant_value(Term term) const;
  /// The term as something plus a constant.
  [[nodiscard]] std::pair<Term, std::uint64_t> split_sum(Term term) const;

 private:
  Term intern(const Node& node);
  Term& bucket_for(const Node& node);
  std::optional<Term> fold_with_constant(Prim prim, Term a, std::uint64_t b);

  std::vector<Node> nodes_;
  std::vector<Term> buckets_;
};

}  // namespace bpftrim
