#include "proof/whole/words/diagrams.h"

#include <algorithm>
#include <bit>

namespace bpftrim {
namespace {

/// Together these keep one comparison at about a gibibyte.
constexpr std::size_t kMostTerms = 6'000'000, kMostCached = 4'000'000;

std::size_t number_of(Term term) { return static_cast<std::size_t>(term); }

}  // namespace

void Diagrams::check_limits() {
  if (stop_.stop_requested())
    throw TimedOut("the time ran out; raise --time, or give the --rewrites of an optimized object");
  if (forks_.size() > kMostTerms) throw TimedOut("its formulas grow too large");
  if (chosen_.size() + applied_.size() + narrowed_.size() < kMostCached) return;
  chosen_.clear();
  applied_.clear();
  narrowed_.clear();
  specialized_.clear();
}

Diagrams::Fork Diagrams::fork_at(Term term) const {
  return number_of(term) < forks_.size() ? forks_[number_of(term)] : Fork{};
}

Diagrams::Fork Diagrams::first_fork(std::span<const Term> terms) const {
  Fork first;
  for (const Term term : terms) {
    const Fork fork = fork_at(term);
    if (fork.exists && (!first.exists || fork.rank < first.rank)) first = fork;
  }
  return first;
}

Term Diagrams::side(Term term, const Fork& fork, bool yes) const {
  const Fork own = fork_at(term);
  if (!own.exists || own.test != fork.test) return term;
  return yes ? own.yes : own.no;
}

Term Diagrams::make_fork(const Fork& at, Term yes, Term no) {
  if (yes == no) return yes;
  Terms& raw = terms();
  // The solver is much faster on plain logic than on a choice between the words 0 and 1.
  const Term term = raw[yes].is_truth && raw[no].is_truth
                        ? raw.either(raw.both(at.test, yes), raw.both(raw.negate(at.test), no))
                        : raw.select(at.test, yes, no);
  const std::uint32_t depth = std::max({at.rank.first, depth_of(yes), depth_of(no)});
  if (forks_.size() <= number_of(term)) forks_.resize(number_of(term) + 1);
  forks_[number_of(term)] = {at.test, yes, no, at.rank, depth, true};
  return term;
}

Term Diagrams::truth_of(Words::Test test) {
  if (!value_of(test.atom) && !fork_at(test.atom).exists) {
    ++test_count_;
    make_fork({.test = test.atom, .rank = {interleaves_ ? focus_ : test_count_, test_count_}}, Terms::kTrue,
              Terms::kFalse);
  }
  return test.negated ? negate(test.atom) : test.atom;
}

Term Diagrams::choose(Term truth, Term a, Term b) {
  if (truth == Terms::kTrue || a == b) return a;
  if (truth == Terms::kFalse) return b;
  if (a == Terms::kTrue && b == Terms::kFalse) return truth;
  const std::array key{truth, a, b};
  if (const auto found = chosen_.find(key); found != chosen_.end()) return found->second;
  check_limits();
  if (!fork_at(truth).exists) throw std::logic_error("a condition is neither 0 nor 1");
  const Fork fork = first_fork(key);
  const auto arm = [&](bool yes) { return choose(side(truth, fork, yes), side(a, fork, yes), side(b, fork, yes)); };
  const Term yes = arm(true);
  const Term result = make_fork(fork, yes, arm(false));
  return chosen_[key] = result;
}

Term Diagrams::apply(Prim prim, Term a, Term b) {
  if (value_of(a) && value_of(b)) return terms().apply(prim, a, b);
  const std::array key{a, b, static_cast<Term>(prim)};
  if (const auto found = applied_.find(key); found != applied_.end()) return found->second;
  check_limits();
  focus_ = std::max({focus_, depth_of(a), depth_of(b)});
  Term result{};
  if (const Fork fork = first_fork(std::array{a, b}); fork.exists) {
    const Term yes = apply(prim, side(a, fork, true), side(b, fork, true));
    result = choose(fork.test, yes, apply(prim, side(a, fork, false), side(b, fork, false)));
  } else if (prim >= Prim::Eq) {
    result = truth_of(words_.compare(prim, a, b));
  } else if (prim == Prim::URem && !value_of(b)) {
    // A division makes this test too, and a remainder may be spelled with one.
    result = choose(equal(b, Terms::kFalse), a, words_.apply(prim, a, b));
  } else {
    result = words_.apply(prim, a, b);
  }
  return applied_[key] = result;
}

Term Diagrams::differ(Term guard, Term a, Term b) {
  if (a == b) return Terms::kFalse;
  return negate(equal(choose(guard, a, Terms::kFalse), choose(guard, b, Terms::kFalse)));
}

Term Diagrams::lift(const TermList& arguments, const std::function<Term(const TermList&)>& on_leaves) {
  for (const Term argument : arguments) focus_ = std::max(focus_, depth_of(argument));
  std::unordered_map<TermList, Term, ListHash> done;
  const auto visit = [&](const auto& self, const TermList& list) -> Term {
    if (const auto found = done.find(list); found != done.end()) return found->second;
    check_limits();
    if (done.size() > kMostCached) throw TimedOut("its formulas grow too large");
    const Fork fork = first_fork(list);
    const auto arm = [&](bool yes) {
      TermList sides = list;
      for (Term& term : sides) term = side(term, fork, yes);
      return self(self, sides);
    };
    const Term first = fork.exists ? arm(true) : on_leaves(list);
    const Term result = fork.exists ? choose(fork.test, first, arm(false)) : first;
    return done[list] = result;
  };
  return first_fork(arguments).exists ? visit(visit, arguments) : on_leaves(arguments);
}

std::vector<Diagrams::Case> Diagrams::cases(Term guard, TermList arguments) {
  if (guard == Terms::kFalse) return {};
  for (Term& argument : arguments) argument = within(guard, argument);
  std::vector<Case> found;
  const Term number = lift(arguments, [&](const TermList& leaves) {
    found.push_back({.leaves = leaves});
    return constant(found.size());
  });
  for (std::size_t i = 0; i < found.size(); ++i) found[i].condition = equal(number, constant(i + 1));
  std::erase_if(found, [&](const Case& one) { return both(guard, one.condition) == Terms::kFalse; });
  return found;
}

TermList Diagrams::leaves_of(Term term) {
  TermList leaves;
  std::unordered_set<Term> seen{term};
  for (TermList pending{term}; !pending.empty();) {
    const Term next = pending.back();
    pending.pop_back();
    const Fork fork = fork_at(next);
    if (!fork.exists) leaves.push_back(next);
    for (const Term arm : {fork.yes, fork.no}) {
      if (fork.exists && seen.insert(arm).second) pending.push_back(arm);
    }
  }
  std::ranges::sort(leaves);
  return leaves;
}

// Walks the two diagrams side by side to see which arms of the term the guard ever takes, and cuts the others off.
// The result is never larger than the term.
Term Diagrams::within(Term guard, Term term) {
  if (!fork_at(term).exists || !fork_at(guard).exists) return term;
  const std::array key{guard, term};
  if (const auto found = narrowed_.find(key); found != narrowed_.end()) return found->second;
  struct Arms {
    std::array<bool, 2> are_taken{};
    std::optional<Term> result;
  };
  std::unordered_map<Term, Arms> arms;
  std::unordered_set<std::array<Term, 2>, ListHash> seen;
  for (std::vector pending(1, key); !pending.empty();) {
    const std::array pair = pending.back();
    pending.pop_back();
    check_limits();
    const Fork fork = first_fork(pair);
    for (const bool yes : {false, true}) {
      const std::array next{side(pair[0], fork, yes), side(pair[1], fork, yes)};
      if (next[0] == Terms::kFalse) continue;
      if (next[1] != pair[1]) arms[pair[1]].are_taken[yes ? 1 : 0] = true;
      if (fork_at(next[1]).exists && seen.insert(next).second) pending.push_back(next);
    }
  }
  const auto pruned = [&](const auto& self, Term part) -> Term {
    const Fork fork = fork_at(part);
    if (!fork.exists) return part;
    Arms& own = arms.at(part);
    if (own.result) return *own.result;
    const Term yes = self(self, own.are_taken[1] ? fork.yes : fork.no);
    return own.result.emplace(own.are_taken[0] ? make_fork(fork, yes, self(self, fork.no)) : yes);
  };
  const Term result = pruned(pruned, term);
  narrowed_[{guard, result}] = result;
  return narrowed_[key] = result;
}

/// The term, which is at most `most`, in a form that is neither a fork nor a truth value, as a leaf must be.
Term Diagrams::as_leaf(Term term, std::uint64_t most) {
  return words_.opaque(terms().apply(Prim::Mul, term, Terms::kTrue), std::bit_width(most));
}

/// One leaf for the diagram. If an earlier one agrees with it under the guard, it is the leaf of that one.
Term Diagrams::sealed(Term guard, Term term) {
  const TermList leaves = leaves_of(term);
  if (leaves.size() == 1) return term;
  TermList& earlier = seals_[leaves];
  const auto twin = std::ranges::find_if(
      earlier, [&](Term other) { return choose(guard, other, Terms::kFalse) == choose(guard, term, Terms::kFalse); });
  const Term kept = twin == earlier.end() ? earlier.emplace_back(term) : *twin;
  std::uint64_t most = 0;
  for (const Term leaf : leaves) most |= words_.ceiling(leaf);
  return as_leaf(kept, most);
}

Term Diagrams::bounded(Term guard, Term term, std::size_t most) {
  term = within(guard, term);
  if (!fork_at(term).exists || leaves_of(term).size() <= most) return term;
  // A pointer keeps its base, and only its offset is sealed.
  const auto base_of = [&](const TermList& leaf) { return words_.as_pointer(leaf[0]).value_or(Words::Pointer{}).base; };
  const Term base = lift({term}, base_of);
  const Term offset = apply(Prim::Sub, term, base);
  return lift({base}, [&](const TermList& leaf) {
    const Term here = both(guard, lift({base}, [&](const TermList& other) { return constant(other == leaf ? 1 : 0); }));
    return apply(Prim::Add, leaf[0], sealed(here, within(here, offset)));
  });
}

const std::unordered_set<Term>& Diagrams::tests_in(Term guard) {
  constexpr std::size_t kMostGuards = 4096;
  if (tests_in_.size() > kMostGuards) tests_in_.clear();
  const auto [entry, is_new] = tests_in_.try_emplace(guard);
  std::unordered_set<Term> seen;
  for (TermList pending(is_new ? 1 : 0, guard); !pending.empty();) {
    const Fork fork = fork_at(pending.back());
    const bool is_unseen = seen.insert(pending.back()).second;
    pending.pop_back();
    if (!fork.exists || !is_unseen) continue;
    entry->second.insert(fork.test);
    pending.insert(pending.end(), {fork.yes, fork.no});
  }
  return entry->second;
}

Term Diagrams::split_by_tests(Term guard, Term leaf) {
  for (const Term test : words_.tests_on(leaf)) {
    if (!tests_in(guard).contains(test) || words_.given(test, leaf) == leaf) continue;
    const Term holds = both(guard, test);
    if (holds == Terms::kFalse) continue;
    const Term fixed = split_by_tests(holds, words_.given(test, leaf));
    return holds == guard ? fixed : choose(test, fixed, split_by_tests(both(guard, negate(test)), leaf));
  }
  return leaf;
}

Term Diagrams::specialized(Term guard, Term term) {
  if (value_of(term) || value_of(guard)) return bounded(guard, term);
  const std::array key{guard, term};
  if (const auto found = specialized_.find(key); found != specialized_.end()) return found->second;
  const Term narrow = within(guard, term);
  Term result = narrow;
  for (const Term leaf : leaves_of(narrow)) {
    if (std::ranges::none_of(words_.tests_on(leaf), [&](Term test) { return tests_in(guard).contains(test); }))
      continue;
    const Term is_leaf = lift({narrow}, [&](const TermList& other) { return constant(other[0] == leaf ? 1 : 0); });
    result = choose(is_leaf, split_by_tests(both(guard, is_leaf), leaf), result);
  }
  result = bounded(guard, result);
  return specialized_[key] = result;
}

Term Diagrams::unless(Term status, Term value) {
  if (const auto known = value_of(status)) return *known == 0 ? value : Terms::kFalse;
  return as_leaf(terms().select(status, Terms::kFalse, value), words_.ceiling(value));
}

Term Diagrams::element(Term index, const TermList& choices) {
  if (const auto known = value_of(index); known && *known < choices.size()) return choices[*known];
  if (choices.size() == 1) return choices.front();
  Terms& raw = terms();
  Term chain = Terms::kFalse;
  std::uint64_t most = 0;
  for (std::size_t i = 0; i < choices.size(); ++i) {
    chain = i == 0 ? choices[i] : raw.select(raw.equal(index, constant(i)), choices[i], chain);
    for (const Term leaf : leaves_of(choices[i])) most |= words_.ceiling(leaf);
  }
  return as_leaf(chain, most);
}

}  // namespace bpftrim
