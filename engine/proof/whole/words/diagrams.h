#pragma once

#include <functional>
#include <stop_token>

#include "proof/checking.h"
#include "proof/whole/words/words.h"

// Paths are merged wherever they meet, so a register holds a choice among words. That choice is an ordered decision
// diagram, a multi-terminal BDD: its inner nodes test comparisons, and its leaves are `Words`. The condition for
// reaching a block is such a diagram with the leaves 0 and 1. Operations work on the leaves. Two programs that make the
// same tests, in whatever order and with whatever blocks, therefore get the very same term.
//
// A diagram knows nothing of how its tests bear on each other, so some of its paths may be impossible. It is still a
// term with the right value, and the solver decides such cases.

namespace bpftrim {

using TermList = std::vector<Term>;

/// The domain of the semantics for whole programs. Any of its operations may throw TimedOut.
class Diagrams {
 public:
  using Word = Term;
  struct Case {
    Term condition;
    TermList leaves;
  };

  static constexpr std::size_t kMostLeaves = 24;

  explicit Diagrams(std::stop_token stop = {}) : stop_(std::move(stop)) {}

  Words& words() { return words_; }
  Terms& terms() { return words_.terms(); }
  std::optional<std::uint64_t> value_of(Term term) { return terms().constant_value(term); }

  Term constant(std::uint64_t value) { return words_.constant(value); }
  Term apply(Prim prim, Term a, Term b);
  Term select(Term condition, Term a, Term b) { return choose(equal(condition, Terms::kFalse), b, a); }
  Term plus(Term a, std::uint64_t b) { return b == 0 ? a : apply(Prim::Add, a, constant(b)); }

  // Logic, on diagrams whose leaves are 0 and 1.
  Term equal(Term a, Term b) { return a == b ? Terms::kTrue : apply(Prim::Eq, a, b); }
  Term choose(Term truth, Term a, Term b);
  Term both(Term a, Term b) { return choose(a, b, Terms::kFalse); }
  Term either(Term a, Term b) { return choose(a, Terms::kTrue, b); }
  Term negate(Term a) { return choose(a, Terms::kFalse, Terms::kTrue); }
  /// Holds where `guard` does and the two are not equal.
  Term differ(Term guard, Term a, Term b);

  /// What `on_leaves` makes of each combination of the arguments' leaves.
  Term lift(const TermList& arguments, const std::function<Term(const TermList&)>& on_leaves);
  /// The combinations of leaves that occur under `guard`. There, exactly one of their conditions holds.
  std::vector<Case> cases(Term guard, TermList arguments);
  TermList leaves_of(Term term);

  /// A diagram that equals `term` wherever `guard` holds, and is mostly smaller.
  Term within(Term guard, Term term);
  /// The same, with few leaves: too many are sealed into one, which only the solver can look into.
  Term bounded(Term guard, Term term, std::size_t most = kMostLeaves);
  /// The same, with constants for the bits that the guard's tests fix. A compiler may or may not have put them in.
  Term specialized(Term guard, Term term);
  /// `choices[index]`, or the first of them if there is no such element. The choice adds no test to any diagram.
  Term element(Term index, const TermList& choices);

  /// The leaf `value`, or zero unless the leaf `status` is zero. It adds no test to any diagram.
  Term unless(Term status, Term value);

  /// From now on, new tests are ordered next to those that lead to them, and not last. That keeps the tests of a
  /// second program near their counterparts.
  void interleave() { interleaves_ = true; }
  void focus_on(Term guard) { focus_ = depth_of(guard); }
  void check_limits();
  [[nodiscard]] const std::stop_token& stop_token() const { return stop_; }

 private:
  /// A test's place in the order.
  using Rank = std::pair<std::uint32_t, std::uint32_t>;
  struct Fork {
    Term test{};
    Term yes{};
    Term no{};
    Rank rank;
    /// The first half of the last rank below it.
    std::uint32_t depth = 0;
    bool exists = false;
  };
  struct ListHash {
    template <class List>
    std::size_t operator()(const List& list) const {
      std::size_t hash = 0;
      for (const Term term : list) hash = (hash ^ (hash >> 29U)) * 0x9e3779b97f4a7c15U + static_cast<std::size_t>(term);
      return hash;
    }
  };

  [[nodiscard]] Fork fork_at(Term term) const;
  [[nodiscard]] std::uint32_t depth_of(Term term) const { return fork_at(term).depth; }
  /// The fork whose test comes first.
  [[nodiscard]] Fork first_fork(std::span<const Term> terms) const;
  [[nodiscard]] Term side(Term term, const Fork& fork, bool yes) const;
  Term make_fork(const Fork& at, Term yes, Term no);
  Term truth_of(Words::Test test);
  const std::unordered_set<Term>& tests_in(Term guard);
  Term split_by_tests(Term guard, Term leaf);
  Term as_leaf(Term term, std::uint64_t most);
  Term sealed(Term guard, Term term);

  Words words_;
  std::stop_token stop_;
  /// By term.
  std::vector<Fork> forks_;
  std::unordered_map<std::array<Term, 3>, Term, ListHash> chosen_;
  std::unordered_map<std::array<Term, 3>, Term, ListHash> applied_;
  std::unordered_map<std::array<Term, 2>, Term, ListHash> narrowed_;
  std::unordered_map<std::array<Term, 2>, Term, ListHash> specialized_;
  std::unordered_map<Term, std::unordered_set<Term>> tests_in_;
  /// The diagrams that have been sealed, by their leaves.
  std::map<TermList, TermList> seals_;
  std::uint32_t test_count_ = 0;
  std::uint32_t focus_ = 0;
  bool interleaves_ = false;
};

}  // namespace bpftrim
