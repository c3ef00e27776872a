// A local search on the model of the verifier's walk. A change to one line moves every later checkpoint, so no rule
// tells what it will gain. But a walk of the model takes milliseconds where a load takes seconds. So each proposal is
// walked as it is, unproved, and given up as soon as it costs what the present code does. Only the best at a line goes
// to the acceptor and its proof.

#include "passes/verifier/work_search.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

#include "bpf/encoding.h"
#include "passes/rules/rules.h"
#include "passes/search.h"
#include "passes/verifier/proposers.h"
#include "passes/verifier/work_gauge.h"
#include "passes/vetoes.h"
#include "support/hash.h"

namespace bpftrim {
namespace {

/// Those that take states away come before those that only shift the checkpoints.
constexpr std::array<WorkProposer, 7> kWorkProposers{forget_offset, copy_decided_path, select_without_branch,
                                                     forget_number, end_slot_life,     walk_other_way_first,
                                                     add_checkpoint};
/// Rules for size and time that can also spare a verifier something.
constexpr std::array kRulesForWork{sink,         hoist,     hoist_from_loop, improve_layout,
                                   thread_jumps, copy_exit, sink_constants};
/// A line with fewer visits waits for the rounds that look at all.
constexpr double kLeastHotVisits = 8;
constexpr double kAnyReading = std::numeric_limits<double>::max();
/// No change is worth its steps for less.
constexpr double kLeastWorkGain = 4;

class WorkSearch {
 public:
  WorkSearch(FunctionHistory& history, Solver& solver, const std::stop_token& stop, WorkRound round)
      : history_(history), acceptor_(history, solver), stop_(stop), round_(round) {}

  /// Keeps only changes after which the gauge reads at most this.
  void aim_at(double reading) { aim_ = reading; }

  /// With `only_once`, it ends at the first gain.
  bool ask(WorkProposer proposer, bool only_once = false) {
    return pass([&](Position at) { return land_best(proposer({history_.view(), survey_, acceptor_.rules().isa}, at)); },
                only_once);
  }

  bool apply_rules() {
    return pass([&](Position at) {
      return survey_[at].visits > 1 &&
             std::ranges::any_of(kRulesForWork, [&](Rule rule) { return rule(acceptor_, at); });
    });
  }

  /// The compiled slots that the round's lines descend from.
  std::vector<SlotSpan> spans() {
    constexpr std::uint32_t kWidestGap = 4;
    look_anew();
    std::set<std::uint32_t> origins;
    for (const Position at : by_visits_) origins.insert((*surveyed_)[at].origin);
    std::vector<SlotSpan> found;
    for (const std::uint32_t origin : origins) {
      if (found.empty() || origin > found.back().end + kWidestGap) found.push_back({origin});
      found.back().end = origin + 1;
    }
    return found;
  }

 private:
  [[nodiscard]] double least_gain() { return std::max(kLeastWorkGain, round_.least_gain * acceptor_.work()); }

  void look_anew() {
    if (surveyed_ == history_.shared_view()) return;
    surveyed_ = history_.shared_view();
    survey_ = history_.gauge->survey(surveyed_->code());
    by_visits_.resize(survey_.size());
    std::iota(by_visits_.begin(), by_visits_.end(), 0);
    const std::uint32_t most = std::ranges::max_element(survey_, {}, &LineSurvey::visits)->visits;
    const double least = round_.least_visits > 0 ? std::max(kLeastHotVisits, round_.least_visits * most) : 1;
    std::erase_if(by_visits_, [&](Position at) { return survey_[at].visits < least; });
    std::ranges::stable_sort(by_visits_, std::greater{}, [&](Position at) { return survey_[at].visits; });
    acceptor_.seek_less_work(least_gain());
  }

  template <class Improve>
  bool pass(Improve improve_at, bool only_once = false) {
    std::set<std::uint64_t> tried;
    const auto gains_at = [&](Position at) {
      Insn insn = (*surveyed_)[at];
      insn.label = 0;
      const std::uint64_t key = mix(hash_of(insn), insn.origin);
      if (stop_.stop_requested() || tried.contains(key)) return false;
      if (improve_at(at)) return true;
      tried.insert(key);
      return false;
    };
    for (bool has_gained = false;; has_gained = true) {
      if (stop_.stop_requested() || (has_gained && only_once)) return has_gained;
      look_anew();
      if (std::ranges::none_of(by_visits_, gains_at)) return has_gained;
    }
  }

  bool land_best(const Drafts& drafts) {
    const WorkGauge& gauge = *history_.gauge;
    std::multimap<double, const Draft*> gaining;
    double bound = std::min(aim_, acceptor_.work() - least_gain());
    for (const Draft& draft : drafts) {
      if (stop_.stop_requested()) break;
      const Code code = stepped(surveyed_->code(), draft.step());
      if (layout_problem(code) || !gauge.has_room(slot_count(surveyed_->code()), slot_count(code))) continue;
      const std::optional<double> reading = gauge.reading_up_to(code, bound);
      if (!reading) continue;
      gaining.emplace(*reading, &draft);
      // It leaves a second choice, in case the best is not proved.
      bound = std::min(bound, 2 * *reading);
    }
    return std::ranges::any_of(gaining, [&](const auto& each) {
      return acceptor_.attempt([&] { return acceptor_.land(*each.second) && !loosens_speculative_bounds(); });
    });
  }

  /// Without CAP_PERFMON, a verifier also walks the way round a mask that its guard never takes. A program that is
  /// refused has no such load to lose.
  [[nodiscard]] bool loosens_speculative_bounds() const {
    const View& now = history_.view();
    return !history_.gauge->is_for_repair() && may_load_without_perfmon(now.typed()) &&
           loosens_bounded_use(surveyed_->typed(), surveyed_->derived_speculatively(), now.typed(),
                               now.derived_speculatively());
  }

  FunctionHistory& history_;
  StepAcceptor acceptor_;
  std::stop_token stop_;
  WorkRound round_;
  double aim_ = kAnyReading;
  std::shared_ptr<const View> surveyed_;
  std::vector<LineSurvey> survey_;
  std::vector<Position> by_visits_;
};

}  // namespace

void reduce_work(FunctionHistory& history, Worker& worker, WorkRound round) {
  if (worker.stop.stop_requested() || !can_be_swept(history)) return;
  WorkSearch search(history, worker.solver, worker.stop, round);
  for (const WorkProposer proposer : kWorkProposers) {
    if (proposer == walk_other_way_first) {
      // An instruction less counts once for each visit. Where those are many, it does not wait for the sweeps.
      const int slots = slot_count(history.view().code());
      for (const SlotSpan span : round.least_visits > 0 ? search.spans() : std::vector<SlotSpan>())
        sweep_part(history, worker, Depth::Pairs, span);
      // The caller counts all that the round saves.
      worker.counters.slots_saved -= slots - slot_count(history.view().code());
      search.apply_rules();
    }
    search.ask(proposer);
  }
  StepAcceptor packer(history, worker.solver);
  while (round.least_visits == 0 && !worker.stop.stop_requested() && pack_stack(packer)) {
  }
}

bool reduce_work_below_limit(FunctionHistory& history, Solver& solver, const std::stop_token& stop, bool tries_all) {
  constexpr std::array<WorkProposer, 2> kLikeliest{forget_offset, forget_number};
  constexpr double kLeastGain = 0.05;
  const std::span<const WorkProposer> proposers =
      tries_all ? kWorkProposers : std::span<const WorkProposer>(kLikeliest);
  if (stop.stop_requested() || !history.gauge || !can_be_swept(history)) return false;
  WorkSearch search(history, solver, stop, {.least_gain = kLeastGain});
  const auto gains = [&](double aim, std::span<const WorkProposer> asked) {
    search.aim_at(aim);
    return std::ranges::any_of(asked, [&](WorkProposer proposer) { return search.ask(proposer, true); });
  };
  const std::span<const WorkProposer> first = proposers.first(1);
  while (!history.gauge->is_below_limit(history.view().code())) {
    // A change that is enough shows after a short walk.
    if (!gains(kVerifierWorkLimit, first) && !gains(kAnyReading, first) &&
        !gains(kVerifierWorkLimit, proposers.subspan(1)) && (!tries_all || !gains(kAnyReading, proposers.subspan(1))))
      return false;
  }
  // The model may be a little off, and the next edit should not take the program past the limit again.
  while (gains(kAnyReading, first)) {
  }
  return true;
}

}  // namespace bpftrim
