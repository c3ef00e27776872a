#include <algorithm>
#include <set>

#include "proof/whole/words/inputs.h"

namespace bpftrim {
namespace {

using Use = Inputs::Use;
using Range = InputSource::Range;

class InputSearch {
 public:
  InputSearch(Diagrams& diagrams, Inputs& inputs, Term goal, Realism realism)
      : diagrams_(diagrams), terms_(diagrams.terms()), inputs_(inputs), goal_(goal), realism_(realism) {
    collect(goal);
  }

  SoughtInput run(Solver& solver) {
    for (;;) {
      diagrams_.check_limits();
      const Solution solution = solver.satisfy(terms_, goal_);
      if (solution.satisfiable != Satisfiable::Yes) return {solution.satisfiable};
      if (auto witness = consistent_witness(solution.witness)) return {Satisfiable::Yes, std::move(*witness)};
    }
  }

 private:
  /// Finds the uses that a term depends on, also through the arguments of others.
  void collect(Term root) {
    for (TermList pending{root}; !pending.empty();) {
      const Term term = pending.back();
      pending.pop_back();
      if (!seen_.insert(term).second) continue;
      const Node node = terms_[term];
      pending.insert(pending.end(), node.args.begin(), node.args.begin() + node.arity);
      if (node.kind != Node::Kind::Variable) continue;
      const Use& use = inputs_.use_of(node);
      uses_.push_back(&use);
      pending.insert(pending.end(), use.arguments.begin(), use.arguments.end());
      if (realism_ == Realism::Any) continue;
      pending.push_back(realistic(use));
      goal_ = terms_.both(goal_, pending.back());
    }
  }

  Term between(Term value, std::uint64_t least, std::uint64_t most) {
    return terms_.apply(Prim::ULt, terms_.apply(Prim::Sub, value, terms_.constant(least)),
                        terms_.constant(most - least + 1));
  }

  Term realistic(const Use& use) {
    constexpr std::uint64_t kEthernetHeader = 14, kShortPacket = 128, kJumboPacket = 9000, kLastError = 133;
    const InputSource& source = *use.source;
    const bool is_plain = realism_ == Realism::Plain;
    if (use.is_address) return between(use.value, 0xffff'8000'0000'0000, 0xffff'f000'0000'0000);
    if (source.range == Range::Length)
      return between(use.value, kEthernetHeader, is_plain ? kShortPacket : kJumboPacket);
    if (source.range == Range::Status) return between(use.value, is_plain ? 0 : -kLastError, 0);
    if (source.range != Range::Usual && !(is_plain && source.usual)) return Terms::kTrue;
    return terms_.equal(use.value, source.usual ? source.usual(use.arguments) : Terms::kFalse);
  }

  /// The arguments before this one do not count.
  [[nodiscard]] std::size_t first_argument(const Use& use) const {
    return realism_ != Realism::Any && use.source->range == Range::Steady ? 1 : 0;
  }

  void tie(const Use& a, const Use& b) {
    if (&a == &b || a.source != b.source ||
        !tied_.emplace(std::min(a.value, b.value), std::max(a.value, b.value)).second)
      return;
    Term same = Terms::kTrue;
    for (std::size_t i = first_argument(a); i < a.arguments.size(); ++i) {
      same = terms_.both(same, terms_.equal(a.arguments[i], b.arguments[i]));
    }
    goal_ = terms_.both(goal_, terms_.either(terms_.negate(same), terms_.equal(a.value, b.value)));
  }

  /// Nothing if the assignment gives one source two values at one place. The goal then rules that out.
  std::optional<Witness> consistent_witness(const Assignment& assignment) {
    TermList roots;
    for (const Use* use : uses_) {
      roots.push_back(use->value);
      roots.insert(roots.end(), use->arguments.begin(), use->arguments.end());
    }
    const Numbers values = values_of(terms_, roots, assignment);
    auto next = values.begin();
    Witness witness;
    std::map<Witness::key_type, const Use*> owners;
    bool is_consistent = true;
    for (const Use* use : uses_) {
      const std::uint64_t value = *next++;
      Numbers arguments;
      for (std::size_t i = 0; i < use->arguments.size(); ++i, ++next) {
        arguments.push_back(i < first_argument(*use) ? 0 : *next);
      }
      const Witness::key_type key{use->source->name, arguments};
      const Use* owner = owners.try_emplace(key, use).first->second;
      if (witness.try_emplace(key, value).first->second == value) continue;
      is_consistent = false;
      tie(*use, *owner);
      // The solver would otherwise try one neighbour after the other.
      if (++clashes_[use] < kClashesBeforeAllTies) continue;
      for (const Use* other : uses_) tie(*use, *other);
    }
    return is_consistent ? std::optional(witness) : std::nullopt;
  }

  static constexpr int kClashesBeforeAllTies = 3;

  Diagrams& diagrams_;
  Terms& terms_;
  Inputs& inputs_;
  Term goal_;
  Realism realism_;
  std::unordered_set<Term> seen_;
  std::vector<const Use*> uses_;
  std::set<std::pair<Term, Term>> tied_;
  std::map<const Use*, int> clashes_;
};

/// Picks conjunctions of tests that imply a goal, and that avoid products and quotients where they can. A difference
/// mostly shows on some path without a hash, which a solver that is given all paths does not find.
class EasyPaths {
 public:
  EasyPaths(Terms& terms, Term goal) : terms_(terms), goal_(goal) {}

  bool has_hard_tests() {
    cost_of(goal_);
    return has_hard_tests_;
  }

  /// The easiest one, where tests that have been blamed count as harder.
  TermList next() {
    costs_.clear();
    TermList path;
    for (TermList pending{goal_}; !pending.empty();) {
      const Term term = pending.back();
      pending.pop_back();
      const Node node = terms_[term];
      if (is_logic(node, Prim::Or)) {
        pending.push_back(node.args[weight_of(node.args[0]) <= weight_of(node.args[1]) ? 0 : 1]);
      } else if (is_logic(node, Prim::And)) {
        pending.insert(pending.end(), {node.args[0], node.args[1]});
      } else {
        path.push_back(term);
      }
    }
    return path;
  }

  void blame(Term test) { blames_[test] += kHard; }

 private:
  static constexpr double kHard = 1000;

  static bool is_logic(const Node& node, Prim prim) {
    return node.kind == Node::Kind::Apply && node.is_truth && node.prim == prim;
  }

  /// The blame on a test does not fall on its opposite.
  double weight_of(Term term) { return cost_of(term) + blames_[term]; }

  double cost_of(Term term) {
    if (const auto found = costs_.find(term); found != costs_.end()) return found->second;
    const Node node = terms_[term];
    double cost = 0;
    for (int i = 0; i < node.arity; ++i) {
      const bool joins_tests = is_logic(node, Prim::Or) || is_logic(node, Prim::And);
      const double part = joins_tests ? weight_of(node.args[i]) : cost_of(node.args[i]);
      if (is_logic(node, Prim::Or) && i > 0) {
        cost = std::min(cost, part);
      } else {
        cost = is_logic(node, Prim::And) ? cost + part : std::max(cost, part + 1);
      }
    }
    const bool is_hard = node.kind == Node::Kind::Apply && node.prim >= Prim::Mul && node.prim <= Prim::SRem &&
                         node.args[1] != Terms::kTrue;
    has_hard_tests_ |= is_hard;
    return costs_[term] = cost + (is_hard ? kHard : 0);
  }

  Terms& terms_;
  Term goal_;
  std::unordered_map<Term, double> costs_;
  std::unordered_map<Term, double> blames_;
  bool has_hard_tests_ = false;
};

}  // namespace

SoughtInput find_input(Diagrams& diagrams, Inputs& inputs, Solver& solver, Term goal, Realism realism) {
  constexpr int kEasyTries = 12;
  Terms& terms = diagrams.terms();
  const auto search = [&](std::span<const Term> tests) {
    return InputSearch(diagrams, inputs, terms.all_of(tests), realism).run(solver);
  };
  EasyPaths paths(terms, goal);
  for (int tries = 0; tries < kEasyTries && paths.has_hard_tests(); ++tries) {
    TermList path = paths.next();
    SoughtInput found = search(path);
    if (found.satisfiable == Satisfiable::Yes) return found;
    if (found.satisfiable == Satisfiable::Unknown) break;
    // Blames the test that ends a contradiction, and next time the one that begins it.
    if (tries % 2 == 1) std::ranges::reverse(path);
    const auto culprit = std::ranges::partition_point(path, [&](const Term& last) {
      return search({std::as_const(path).data(), &last + 1}).satisfiable == Satisfiable::Yes;
    });
    if (culprit != path.end()) paths.blame(*culprit);
  }
  return InputSearch(diagrams, inputs, goal, realism).run(solver);
}

}  // namespace bpftrim
