#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "bpf/helper_models.h"
#include "proof/whole/equivalence.h"
#include "proof/whole/execution/paths.h"
#include "proof/whole/obligations.h"
#include "proof/whole/precautions.h"
#include "proof/whole/words/inputs.h"

namespace bpftrim {
namespace {

/// Every obligation gets a short try first, so that a hard one does not hide an easy counterexample.
constexpr unsigned kShortEffort = 10 * kSearchEffort;
constexpr unsigned kUnlimitedEffort = 0;

/// The target of such a call returns to the subprogram's caller, which sees all of r0.
bool has_tail_call_in_subprogram(const Build& build) {
  return std::ranges::any_of(build.functions, [](const Function& function) {
    const bool may_be_called = !function.is_program || function.environment.hook == Hook::Unknown;
    return may_be_called && std::ranges::count(function.code, make_helper_call(kTailCallHelper)) > 0;
  });
}

/// How many bytes of r0 count. The kernel reads the result of a networking or tracing program as 32 bits.
int result_size_of(const TwinPrograms& pair) {
  const Function& function = pair.before->functions[pair.old_function];
  const Hook hook = function.environment.hook;
  if (hook == Hook::Xdp || hook == Hook::SocketBuffer || hook == Hook::Numbers)
    return has_tail_call_in_subprogram(*pair.before) || has_tail_call_in_subprogram(*pair.after) ? 8 : 4;
  const bool both_void = pair.before->linkage.functions[pair.old_function].returns_nothing &&
                         pair.after->linkage.functions[pair.new_function].returns_nothing;
  return both_void && !function.is_program ? 0 : 8;
}

std::vector<std::optional<std::string>> exception_callbacks(const Build& build, std::size_t function) {
  std::vector<std::optional<std::string>> identities;
  for (const std::size_t callee : build.unnamed_callees(function)) identities.push_back(build.identity(callee));
  return identities;
}

bool has_call(const Build& build, const Insn& call) {
  return std::ranges::any_of(build.functions,
                             [&](const Function& each) { return std::ranges::count(each.code, call) > 0; });
}

/// Whether one run makes a call that the other may have done the work of, by direct access in front of a fallback or by
/// a sum of its own. To this checker such a call may do anything, so the runs show nothing.
bool may_stand_in_for_call(const Build& old_build, const Behaviour& before, const Build& new_build,
                           const Behaviour& after) {
  return std::ranges::any_of(std::views::iota(1, int{BPF_FUNC_xdp_store_bytes} + 1), [&](int id) {
    const Insn call = make_helper_call(id);
    const Helper& helper = helper_of(call);
    const auto count_in = [&](const Behaviour& run) {
      return std::ranges::count(run.events, helper_name(helper.id), &RunEvent::name);
    };
    const bool has_fallback = is_packet_model(helper.model) && has_call(old_build, call) && has_call(new_build, call);
    return (has_fallback || helper.model == Helper::Model::SumsWords) && count_in(before) != count_in(after);
  });
}

class ProgramComparison {
 public:
  ProgramComparison(const TwinPrograms& pair, Precautions precautions, bool allows_atomic_add,
                    const std::stop_token& stop)
      : pair_(pair),
        precautions_(std::move(precautions)),
        old_setting_{pair.before, pair.after, &precautions_, pair.old_function, true, allows_atomic_add},
        new_setting_{pair.after, pair.before, &precautions_, pair.new_function, false, allows_atomic_add},
        result_size_(result_size_of(pair)),
        d_(stop),
        quick_(cache_, kShortEffort, stop),
        thorough_(cache_, kUnlimitedEffort, stop) {}

  /// Nothing if every obligation is discharged.
  std::optional<ProgramVerdict> find_objection() && {
    try {
      Behaviour before(d_, inputs_);
      Behaviour after(d_, inputs_);
      execute_symbolically(d_, inputs_, quick_, old_setting_, before);
      d_.interleave();
      execute_symbolically(d_, inputs_, quick_, new_setting_, after);
      std::vector<Obligation> open = obligations_of(d_, inputs_, before, after, result_size_);
      for (const Behaviour* run : {&before, &after}) {
        for (const Gap& gap : run->gaps) open.push_back({gap.guard, gap.reason, true});
      }
      if (are_all_impossible(open)) open.clear();
      for (Solver* solver : {&quick_, &thorough_}) {
        std::erase_if(open, [&](const Obligation& obligation) { return settle(obligation, *solver); });
      }
      if (!open.empty()) doubt("the solver gave up on " + open.front().subject);
    } catch (const TimedOut& limit) {
      doubt(limit.what());
    }
    return std::move(objection_);
  }

 private:
  void doubt(const std::string& reason) {
    if (!objection_) objection_ = ProgramVerdict{.verdict = Outcome::Undecided, .reason = reason};
  }

  /// Most obligations of a pair rest on the same few facts, which one query needs to find only once.
  bool are_all_impossible(const std::vector<Obligation>& obligations) {
    Term any = Terms::kFalse;
    for (const Obligation& obligation : obligations) any = d_.terms().either(any, obligation.condition);
    return find_input(d_, inputs_, quick_, any).satisfiable == Satisfiable::No;
  }

  /// Whether there is no more to be learned from it.
  bool settle(const Obligation& obligation, Solver& solver) {
    constexpr int kMostFailedWitnesses = 40;
    if ((objection_ && objection_->verdict == Outcome::Differs) || failed_witnesses_ > kMostFailedWitnesses)
      return true;
    const Satisfiable answer = find_input(d_, inputs_, solver, obligation.condition).satisfiable;
    if (answer == Satisfiable::Unknown) d_.check_limits();
    if (answer != Satisfiable::Yes) return answer == Satisfiable::No;
    doubt(obligation.is_gap ? obligation.subject
                            : fmt::format("no proof for {}, and no input that shows a difference", obligation.subject));
    if (obligation.is_gap) return true;
    for (const Realism realism : {Realism::Plain, Realism::Possible}) {
      const SoughtInput found = find_input(d_, inputs_, solver, obligation.condition, realism);
      if (found.satisfiable == Satisfiable::Unknown) return false;
      if (found.satisfiable == Satisfiable::Yes && confirm(found.witness)) return true;
    }
    ++failed_witnesses_;
    return true;
  }

  bool confirm(const Witness& witness) {
    Diagrams d(d_.stop_token());
    Inputs inputs(d, &witness);
    Behaviour before(d, inputs);
    Behaviour after(d, inputs);
    execute_symbolically(d, inputs, quick_, old_setting_, before);
    execute_symbolically(d, inputs, quick_, new_setting_, after);
    if (may_stand_in_for_call(*pair_.before, before, *pair_.after, after)) return false;
    const auto difference = visible_difference(d, inputs, before, after, result_size_);
    if (difference)
      objection_ = ProgramVerdict{.verdict = Outcome::Differs, .reason = *difference, .input = consulted_input(inputs)};
    return difference.has_value();
  }

  TwinPrograms pair_;
  Precautions precautions_;
  RunSetting old_setting_;
  RunSetting new_setting_;
  int result_size_;
  Diagrams d_;
  Inputs inputs_{d_};
  VerdictCache cache_;
  Solver quick_;
  Solver thorough_;
  std::optional<ProgramVerdict> objection_;
  int failed_witnesses_ = 0;
};

/// Each new start has one more resized map, which then has no model that could find it again.
std::optional<ProgramVerdict> objection_to_runs(const TwinPrograms& pair, bool allows_atomic_add,
                                                const std::stop_token& stop) {
  Precautions precautions = Precautions::of(pair);
  while (true) {
    try {
      return ProgramComparison(pair, precautions, allows_atomic_add, stop).find_objection();
    } catch (const ResizedMapFound& found) {
      precautions.resized_maps.add(found.maps);
    }
  }
}

}  // namespace

ProgramVerdict compare_programs(const TwinPrograms& pair, bool allows_atomic_add, const std::stop_token& stop) {
  const auto identity = pair.before->identity(pair.old_function);
  if (identity && identity == pair.after->identity(pair.new_function))
    return {.verdict = CheckedOutcome::proved(), .reason = "identical code"};
  if (auto objection = objection_to_runs(pair, allows_atomic_add, stop)) return std::move(*objection);
  if (const auto doubt = rewriting_doubt(pair)) return {.verdict = Outcome::Undecided, .reason = *doubt};
  const auto callbacks = exception_callbacks(*pair.before, pair.old_function);
  if (std::ranges::count(callbacks, std::optional<std::string>()) != 0 ||
      callbacks != exception_callbacks(*pair.after, pair.new_function)) {
    return {.verdict = Outcome::Undecided, .reason = "its exception callback is not the same code"};
  }
  if (pair.before->functions[pair.old_function].environment.returns_pair) {
    return {.verdict = Outcome::Undecided, .reason = "it may return a value in r2 too, which is not compared"};
  }
  return {.verdict = CheckedOutcome::proved()};
}

}  // namespace bpftrim
