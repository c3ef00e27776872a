// Translation validation of seccomp filters: decides whether two chains mean the same. It knows nothing of how the new
// one was built.
//
// Filters jump only forwards, so symbolic execution needs one pass in the order of the instructions. It gives, for
// each, the path condition and the state there, as terms over the 16 words of the call. The kernel's rule combines the
// results, and Z3 looks for a call on which the two sides differ.
//
// Where paths meet, a word keeps its possible values apart, each under its condition. `(c ? a : b) * d` is thus the
// same two products that a filter computes which tests `c` first, so Z3 need not compare multipliers. And results that
// are constants combine to plain logic.

#include "proof/seccomp/checker.h"

#include <linux/audit.h>

#include <functional>
#include <map>

#include "smt/solver.h"

namespace bpftrim {
namespace {

class AnyCall {
 public:
  /// From each value to its condition. Exactly one of the conditions holds.
  using Word = std::map<Term, Term>;

  Word constant(std::uint32_t value) { return {{terms_.constant(value), Terms::kTrue}}; }
  Word field(std::size_t index) { return {{word_at(index), Terms::kTrue}}; }

  Word alu(Alu alu, const Word& a, const Word& b) {
    return pairwise(a, b, [&](Term left, Term right) {
      const Term result = classic_alu(terms_, alu, left, right);
      const bool is_shift = alu == Alu::Lsh || alu == Alu::Rsh;
      if (!is_shift || terms_.constant_value(right).value_or(32) < 32) return result;
      return terms_.select(shifts_all_out(right), terms_.constant(0), result);
    });
  }

  Term test(Cond cond, const Word& a, const Word& b) {
    Term holds = Terms::kFalse;
    for (const auto& [left, if_left] : a) {
      for (const auto& [right, if_right] : b) {
        const Term here = terms_.both(terms_.both(if_left, if_right), classic_test(terms_, cond, left, right));
        holds = terms_.either(holds, here);
      }
    }
    return holds;
  }

  Word run(const Filter& filter) {
    if (const auto problem = filter_problem(filter)) throw Refused(*problem);
    Frontier frontier{{0, {Terms::kTrue, initial_state(*this)}}};
    Word result;
    while (!frontier.empty()) {
      const auto entry = frontier.extract(frontier.begin());
      auto& [when, state] = entry.mapped();
      const auto step = filter_step(*this, filter, entry.key(), state);
      if (step.returns) {
        // Every call reaches exactly one return.
        for (const auto& [value, condition] : step.left) add(result, value, terms_.both(when, condition));
        continue;
      }
      const Term taken = step.cond ? test(*step.cond, step.left, step.right) : Terms::kTrue;
      arrive(frontier, step.yes, terms_.both(when, taken), state);
      arrive(frontier, step.no, terms_.both(when, terms_.negate(taken)), state);
    }
    return bounded(std::move(result), BPF_MAXINSNS);
  }

  Word run(FilterChain chain) { return stricter(strictest(chain), constant(SECCOMP_RET_ALLOW)); }

  Term is_cached(FilterChain chain) {
    Term cached = test(Cond::Gt, constant(kCachedNumbers), field(kNumberField));
    for (const Filter& view : cache_views(chain))
      cached = terms_.both(cached, test(Cond::Eq, run(view), constant(SECCOMP_RET_ALLOW)));
    return cached;
  }

  /// Proved if `premise` implies `conclusion` for every call, and else `failure` with a call for which it does not.
  FilterVerdict prove(Term premise, Term conclusion, FilterVerdict::Kind failure) {
    if (premise == conclusion) return {FilterVerdict::Kind::Proved};
    const Term goal = terms_.both(premise, terms_.negate(conclusion));
    VerdictCache cache;
    Solver solver(cache, kReplayEffort);
    const Solution solution = satisfy_by_cases(solver, terms_, goal, {word_at(kArchField), word_at(kNumberField)});
    if (solution.satisfiable == Satisfiable::No) return {FilterVerdict::Kind::Proved};
    if (solution.satisfiable == Satisfiable::Unknown) return {FilterVerdict::Kind::Undecided};
    return {failure, plainest_call(goal, solution.witness)};
  }

 private:
  struct Arrival {
    Term when;
    FilterState<Word> state;
  };
  using Frontier = std::map<std::size_t, Arrival>;

  Word stricter(const Word& older, const Word& newer) {
    return choose(test(Cond::Gt, leniency(*this, newer), leniency(*this, older)), older, newer);
  }

  /// The newest of the results with the lowest action. Taking it by halves keeps the conditions of a long chain small.
  Word strictest(FilterChain chain) {
    if (chain.size() <= 1) return chain.empty() ? constant(SECCOMP_RET_ALLOW) : run(chain.front());
    const Word older = strictest(chain.first(chain.size() / 2));
    return stricter(older, strictest(chain.subspan(chain.size() / 2)));
  }

  /// A JIT leaves the count of a shift to the processor. The architectures named here use its low five bits. Others may
  /// look at more bits, as PowerPC and 32-bit Arm do, and give zero if one of those is set.
  Term shifts_all_out(Term count) {
    const Term further_bits = terms_.apply(Prim::And, terms_.variable(SeccompCall().size()), terms_.constant(~31U));
    Term holds = terms_.negate(terms_.equal(terms_.apply(Prim::And, count, further_bits), terms_.constant(0)));
    for (const std::uint32_t arch :
         std::array<std::uint32_t, 4>{AUDIT_ARCH_X86_64, AUDIT_ARCH_I386, AUDIT_ARCH_AARCH64, AUDIT_ARCH_RISCV64})
      holds = terms_.both(holds, terms_.negate(terms_.equal(word_at(kArchField), terms_.constant(arch))));
    return holds;
  }

  Term word_at(std::size_t index) { return zero_extend(terms_, terms_.variable(index), 4); }

  void add(Word& word, Term value, Term condition) {
    if (condition == Terms::kFalse) return;
    const auto [entry, is_new] = word.try_emplace(value, condition);
    if (!is_new) entry->second = terms_.either(entry->second, condition);
  }

  /// The same word, with too many values folded into one term.
  Word bounded(Word word, std::size_t most_values = 256) {
    if (word.size() > 1 && word.size() <= most_values) return word;
    Term folded = word.begin()->first;
    for (const auto& [value, condition] : word) folded = terms_.select(condition, value, folded);
    return {{folded, Terms::kTrue}};
  }

  Word pairwise(const Word& a, const Word& b, const std::function<Term(Term, Term)>& operation) {
    Word result;
    for (const auto& [left, if_left] : a) {
      for (const auto& [right, if_right] : b) add(result, operation(left, right), terms_.both(if_left, if_right));
    }
    return bounded(std::move(result));
  }

  Word choose(Term condition, const Word& yes, const Word& no) {
    if (yes == no) return yes;
    Word result;
    for (const auto& [value, own] : yes) add(result, value, terms_.both(condition, own));
    for (const auto& [value, own] : no) add(result, value, terms_.both(terms_.negate(condition), own));
    return result;
  }

  void arrive(Frontier& frontier, std::size_t at, Term when, const FilterState<Word>& state) {
    if (when == Terms::kFalse) return;
    const auto [entry, is_first] = frontier.try_emplace(at, Arrival{when, state});
    if (is_first) return;
    Arrival& all = entry->second;
    all.when = terms_.either(all.when, when);
    for (std::size_t i = 0; i < state.size(); ++i) all.state[i] = bounded(choose(when, state[i], all.state[i]));
  }

  /// The witness as a call, with zero in each word that can be zero.
  SeccompCall plainest_call(Term goal, Assignment witness) {
    const Formula formula(terms_, {goal});
    SeccompCall call{};
    for (std::size_t i = 0; i < call.size(); ++i) {
      Assignment plainer = witness;
      plainer.variables[i] = 0;
      if (formula.evaluate(plainer).back() != 0) witness = plainer;
      call[i] = values_of(terms_, {terms_.variable(i)}, witness).front();
    }
    return call;
  }

  Terms terms_;
};

}  // namespace

FilterVerdict check_filters(FilterChain old_chain, FilterChain new_chain) {
  AnyCall d;
  const AnyCall::Word before = d.run(old_chain);
  const AnyCall::Word after = d.run(new_chain);
  if (before != after) {
    const FilterVerdict verdict = d.prove(Terms::kTrue, d.test(Cond::Eq, before, after), FilterVerdict::Kind::Refuted);
    if (verdict.kind != FilterVerdict::Kind::Proved) return verdict;
  }
  const Term was_cached = d.is_cached(old_chain);
  return d.prove(was_cached, d.is_cached(new_chain), FilterVerdict::Kind::Uncached);
}

FilterVerdict check_never_notifies(const Filter& filter) {
  AnyCall d;
  const AnyCall::Word action = d.alu(Alu::And, d.run(filter), d.constant(SECCOMP_RET_ACTION_FULL));
  const Term notifies = d.test(Cond::Eq, action, d.constant(SECCOMP_RET_USER_NOTIF));
  return d.prove(notifies, Terms::kFalse, FilterVerdict::Kind::Refuted);
}

}  // namespace bpftrim
