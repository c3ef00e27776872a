#include "search/gate.h"

#include <algorithm>

#include "isa/encoding.h"
#include "search/certify.h"
#include "search/diff.h"

namespace bpftrim {
namespace {

/// Sums of weighted times differ by this much through rounding alone.
constexpr double kRounding = 1 + 1e-9;

/// The labels, jumps and exits, which a substitution must leave as they are.
std::vector<std::pair<Op, Label>> control_of(CodeView code) {
  std::vector<std::pair<Op, Label>> control;
  for (const Insn& insn : code) {
    if (insn.has_target() || insn.op == Op::Label || insn.op == Op::Exit) control.emplace_back(insn.op, insn.label);
  }
  return control;
}

bool is_straight(CodeView code) {
  return std::ranges::none_of(
      code, [&](const Insn& insn) { return insn.op == Op::Label || (!insn.falls_through() && &insn != &code.back()); });
}

}  // namespace

bool Gate::is_banned(const Step& step) const {
  return std::ranges::any_of(step.edits, [&](const Edit& edit) {
    return std::any_of(view().code().begin() + edit.begin, view().code().begin() + edit.end, [&](const Insn& insn) {
      return insn.op != Op::Label && progress_.banned.contains(insn.origin);
    });
  });
}

/// Starts from no facts, and adds one that rules out each counterexample, so a certificate holds only what it needs.
std::optional<Failure> Gate::find_facts(Step& step, const Substitution& change) {
  Checker checker(options().rules, solver_);
  std::optional<std::vector<Fact>> known;
  while (auto failure = checker.probe(view().typed(), step, change.begin)) {
    const auto* counterexample = std::get_if<Counterexample>(&*failure);
    if (counterexample == nullptr) return failure;
    if (!known) known = facts_before(view(), change);
    const auto violated =
        std::ranges::find_if(*known, [&](const Fact& fact) { return !is_true_in(fact, *counterexample); });
    if (violated == known->end()) return failure;
    step.certificate[change.begin].facts.push_back(*violated);
    known->erase(violated);
  }
  if (!known) return std::nullopt;

  // An early fact may have been chosen by chance.
  std::vector<Fact>& facts = step.certificate[change.begin].facts;
  for (std::size_t i = facts.size() - 1; i-- > 0;) {
    const Fact doubtful = facts[i];
    facts.erase(facts.begin() + i);
    if (checker.probe(view().typed(), step, change.begin)) facts.insert(facts.begin() + i, doubtful);
  }
  add_supporting_facts(view(), change.begin, step.certificate);
  return std::nullopt;
}

std::optional<Failure> Gate::land(std::string_view name, const Change& change) {
  const Code before = view().lines(change.begin, change.end);
  if (!is_straight(before) || control_of(before) != control_of(change.replacement) ||
      !std::ranges::all_of(change.replacement, is_valid)) {
    return Refused{"it is no substitution"};
  }
  Step step{std::string(name), edits_between(before, change.replacement, change.begin)};
  if (is_banned(step)) return Refused{"a kernel refused a step here"};
  const Substitution substitution{change.begin, change.end, change.replacement};
  if (auto objection = verifier_objection(view().typed(), view().liveness(), view().truth(), view().oldest(),
                                          options().oldest_kernel, substitution)) {
    return Refused{std::move(*objection)};
  }
  step.certificate = claims_after(view(), substitution);
  if (auto failure = find_facts(step, substitution)) return failure;
  return progress_.take(std::move(step), solver_);
}

std::optional<Failure> Gate::substitute(std::string_view name, const std::vector<Change>& changes) {
  Price old_price;
  Price new_price;
  for (const Change& change : changes) {
    for (Position at = change.begin; at < change.end; ++at) objective_.add(old_price, view()[at]);
    for (const Insn& insn : change.replacement) objective_.add(new_price, insn);
  }
  if (!objective_.prefers(new_price, old_price))
    return Refused{new_price.time > old_price.time ? "it is slower" : "it is no smaller"};

  const std::shared_ptr<const View> start = progress_.shared_view();
  return progress_.all_or_nothing([&]() -> std::optional<Failure> {
    for (const Change& change : changes) {
      if (auto failure = land(name, change)) return failure;
    }
    const Cost before = objective_.cost_of(start->typed());
    const Cost after = objective_.cost_of(view().typed());
    if (after.total > before.total || after.expected > before.expected * kRounding) return Refused{"it is slower"};
    return std::nullopt;
  });
}

std::optional<Failure> Gate::reshape(Step step) {
  if (is_banned(step)) return Refused{"a kernel refused a step here"};
  const bool is_for_size = objective_.goal() == Goal::Size;
  const double limit = objective_.cost_of(is_for_size ? progress_.compiled() : view().typed()).expected;
  return progress_.all_or_nothing([&]() -> std::optional<Failure> {
    if (auto failure = progress_.take(std::move(step), solver_)) return failure;
    const double time = objective_.cost_of(view().typed()).expected;
    if (time > limit * kRounding) return Refused{"it is slower"};
    const bool is_faster = !is_for_size && time * kRounding < limit;
    if (progress_.steps().back().slots_saved() <= 0 && !is_faster) return Refused{"it is no smaller"};
    return std::nullopt;
  });
}

}  // namespace bpftrim
