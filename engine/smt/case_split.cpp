// Z3's time on a list of values against its search tree grows faster than the square of the list. So a goal with a long
// list is split in two cases, `x < k` and `x >= k`. In each, the comparisons of `x` that the case settles become
// constants, and half of the goal folds away. Z3 gets the small goals that remain, each with the cases that led to it.

#include <algorithm>
#include <map>
#include <set>

#include "smt/solver.h"

namespace bpftrim {
namespace {

constexpr std::uint64_t kLastWord = ~std::uint64_t{0};

/// Says that `word` is from `first` to `last`.
struct WordRange {
  Term word;
  std::uint64_t first = 0;
  std::uint64_t last = kLastWord;
};

std::optional<WordRange> as_range(const Terms& terms, const Node& node) {
  if (node.kind != Node::Kind::Apply) return std::nullopt;
  const auto left = terms.constant_value(node.args[0]);
  const auto right = terms.constant_value(node.args[1]);
  if (node.prim == Prim::Eq && right) return WordRange{node.args[0], *right, *right};
  if (node.prim == Prim::ULt && right && *right != 0) return WordRange{node.args[0], 0, *right - 1};
  if (node.prim == Prim::ULt && left && *left != kLastWord) return WordRange{node.args[1], *left + 1, kLastWord};
  return std::nullopt;
}

/// The goal and all that it is made of. Arguments have lower numbers than the terms that use them, so they come first.
std::set<Term> parts_of(const Terms& terms, Term goal) {
  std::set<Term> parts{goal};
  for (auto part = parts.end(); part != parts.begin();) {
    const Node& node = terms[*--part];
    parts.insert(node.args.begin(), node.args.begin() + node.arity);
  }
  return parts;
}

class CaseSplitter {
 public:
  CaseSplitter(Solver& solver, Terms& terms, const std::vector<Term>& selectors)
      : solver_(solver), terms_(terms), selectors_(selectors) {}

  /// Looks for values within the `known` ranges that meet the goal.
  Solution satisfy(Term goal, const std::map<Term, WordRange>& known) {
    const std::set<Term> parts = parts_of(terms_, goal);
    const auto split = split_for(parts, known);
    if (!split) {
      for (const auto& [word, range] : known) {
        goal = terms_.both(goal, terms_.negate(terms_.apply(Prim::ULt, word, terms_.constant(range.first))));
        goal = terms_.both(goal, terms_.negate(terms_.apply(Prim::ULt, terms_.constant(range.last), word)));
      }
      return solver_.satisfy(terms_, goal);
    }
    const auto [word, k] = *split;
    const WordRange whole = range_of(word, known);
    for (const WordRange& half : {WordRange{word, whole.first, k - 1}, WordRange{word, k, whole.last}}) {
      std::map<Term, WordRange> narrowed = known;
      narrowed.insert_or_assign(word, half);
      Solution solution = satisfy(given(goal, parts, half), narrowed);
      if (solution.satisfiable != Satisfiable::No) return solution;
    }
    return {Satisfiable::No};
  }

 private:
  static WordRange range_of(Term word, const std::map<Term, WordRange>& known) {
    return known.contains(word) ? known.at(word) : WordRange{word};
  }

  /// A word, and the first value of its upper case. Both cases hold a value. Nothing if no split pays.
  [[nodiscard]] std::optional<std::pair<Term, std::uint64_t>> split_for(const std::set<Term>& parts,
                                                                        const std::map<Term, WordRange>& known) const {
    constexpr std::size_t kFewEdges = 48;
    std::map<Term, std::set<std::uint64_t>> edges;
    for (const Term part : parts) {
      const auto test = as_range(terms_, terms_[part]);
      if (!test) continue;
      const WordRange range = range_of(test->word, known);
      for (const std::uint64_t edge : {test->first, test->last + 1}) {
        if (edge > range.first && edge <= range.last) edges[test->word].insert(edge);
      }
    }
    auto chosen = std::ranges::max_element(edges, {}, [](const auto& entry) { return entry.second.size(); });
    if (chosen == edges.end() || chosen->second.size() <= kFewEdges) return std::nullopt;
    const auto selector = std::ranges::find_if(selectors_, [&](Term word) { return edges.contains(word); });
    std::size_t all_edges = 0;
    for (const auto& [word, own] : edges) all_edges += own.size();
    if (selector != selectors_.end()) {
      chosen = edges.find(*selector);
    } else if (3 * chosen->second.size() < 2 * all_edges) {
      return std::nullopt;  // The cases of several lists would multiply.
    }
    return std::pair(chosen->first, *std::next(chosen->second.begin(), std::ssize(chosen->second) / 2));
  }

  /// A term that equals the goal wherever the word is in that range.
  Term given(Term goal, const std::set<Term>& parts, const WordRange& range) {
    std::unordered_map<Term, Term> folded;
    const auto fold = [&](Term part) {
      const Node node = terms_[part];
      const auto arg = [&](int i) { return folded.at(node.args[i]); };
      if (const auto test = as_range(terms_, node); test && test->word == range.word) {
        if (test->first <= range.first && range.last <= test->last) return Terms::kTrue;
        if (test->last < range.first || range.last < test->first) return Terms::kFalse;
      }
      if (node.kind == Node::Kind::Apply) return terms_.apply(node.prim, arg(0), arg(1));
      return node.kind == Node::Kind::Select ? terms_.select(arg(0), arg(1), arg(2)) : part;
    };
    for (const Term part : parts) folded.emplace(part, fold(part));
    return folded.at(goal);
  }

  Solver& solver_;
  Terms& terms_;
  const std::vector<Term>& selectors_;
};

}  // namespace

Solution satisfy_by_cases(Solver& solver, Terms& terms, Term goal, const std::vector<Term>& selectors) {
  return CaseSplitter(solver, terms, selectors).satisfy(goal, {});
}

}  // namespace bpftrim
