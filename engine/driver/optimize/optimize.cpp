#include "driver/optimize/optimize.h"

#include <algorithm>
#include <deque>

#include "driver/optimize/agenda.h"
#include "driver/optimize/call_removal.h"
#include "driver/optimize/earlier_runs.h"
#include "driver/optimize/opt_in_gains.h"
#include "driver/optimize/race.h"
#include "driver/optimize/verifier_work.h"
#include "driver/replay/replay.h"
#include "driver/selection.h"
#include "passes/history/transplant.h"
#include "passes/repair/repair.h"
#include "passes/search.h"
#include "support/hash.h"
#include "support/threads.h"

namespace bpftrim {
namespace {

using Seconds = std::chrono::duration<double>;

/// The shares of the time by which the stages end. What is left after the first two is for proposing again the steps
/// that came after one which a kernel refused, and the rest is for merging steps.
constexpr double kFirstStageShare = 0.7;
constexpr double kSecondStageShare = 0.9;
constexpr double kRetryShare = 0.96;
/// Programs past a verifier's limit come before those stages, and may take this share.
constexpr double kReliefShare = 0.6;
/// For finding out what the opt-ins would gain.
constexpr double kOptInShare = 0.2;
constexpr int kMaxRetries = 16;
/// No group is timed when less than this is left until the deadline.
constexpr std::chrono::seconds kTimingAllowance(10);

/// What a later run is to go on from. It does not know of hints, or of steps that no sweep has seen.
SearchEffort effort_on(const FunctionHistory& history) {
  if (!history.hints.empty()) return {};
  return history.effort.has_converged() && !history.is_settled ? SearchEffort{SearchEffort::kSecondSweep}
                                                               : history.effort;
}

struct Unit {
  const Input& input;
  std::set<std::size_t> excluded;
  std::vector<GroupWork*> groups;
  std::optional<KernelCheck> check;
  std::vector<BenchResult> latency;
  /// The programs that have their recorded result, which the kernels had no time to load again.
  std::set<std::size_t> restored;
  std::optional<PacketOffsets> packet_offsets;
  std::vector<OptInGain> opt_ins;
};

class Run {
 public:
  Run(const std::vector<Input>& inputs, const OptimizeOptions& options, const std::vector<RewriteFile>& earlier,
      const Kernels& kernels, const Observer& observer)
      : options_(options), earlier_(earlier), kernels_(kernels), observer_(observer), left_(options.time) {
    // Shards that share a function must not search it alike.
    const std::uint64_t seed = options.shard.index == 1 ? options.seed : mix(options.seed, options.shard.index);
    for (const Input& input : inputs) {
      Unit& unit = units_.emplace_back(Unit{input, excluded_functions(input, options.exclude)});
      unit.excluded.merge(timestamp_bound_functions(input));
      for (const Group& group : input.groups) {
        const Settings settings = settings_for(input, group, options.settings);
        unit.groups.push_back(&works_.emplace_back(input, group, settings, options.costs, seed));
      }
      slots_before_ += input.slots();
    }
  }

  OptimizeResult finish() {
    charged([&] { resume(); });
    set_aside_checked_results();
    with_kernels([&](Unit& unit) { load_originals(unit); });
    with_kernels([&](Unit& unit) { unit.check->repair([&] { return observe("repairing", {}); }); });
    search("rewriting", kSecondStageShare, [&](Search& search) {
      const std::vector<FunctionHistory*> contested = agenda_->contested_functions();
      search.sweep_all(contested, Depth::Remembered);
    });
    relieve_verifiers();
    weigh_functions();
    remove_calls(kFirstStageShare);
    if (options_.settings.goal == Goal::Latency) {
      // The first sweep takes work off the verifier, which makes room for more.
      search("rewriting", kFirstStageShare,
             [&](Search& search) { search.sweep_all(agenda_->open_functions(), Depth::Singles); });
      remove_calls(kSecondStageShare);
      weigh_opt_ins();
    }
    if (options_.settings.goal == Goal::Verifier) {
      search_for_less_work();
    } else if (!kernels_.empty()) {
      search("rewriting", kFirstStageShare, [&](Search& search) { sweep_fully(search); });
      let_kernels_decide();
    }
    search("searching", kSecondStageShare, [&](Search& search) {
      sweep_fully(search);
      search.run_chains(agenda_->open_functions());
    });
    let_kernels_decide();
    if (options_.settings.goal == Goal::Latency) time_results();
    is_late_ = !kernels_.empty() && Clock::now() >= options_.deadline;
    with_kernels([](Unit& unit) { unit.check->survey(); });
    restore_checked_results();
    merge_steps();
    return result();
  }

 private:
  template <class Work>
  void charged(Work work) {
    const Clock::time_point start = Clock::now();
    work();
    left_ -= Clock::now() - start;
  }

  bool observe(std::string_view phase, Seconds spent) {
    const ProgressNote note{phase, (options_.time - left_ + spent).count(), slots_before_,
                            slots_at_start_ - counters_.slots_saved};
    effort_.mark(note.seconds, note.slots_now);
    interrupted_ |= observer_(note);
    return interrupted_;
  }

  void count_slots() {
    counters_.slots_saved = 0;
    slots_at_start_ = slots_before_;
    for (const GroupWork& work : works_) {
      for (const auto& [index, history] : work.functions)
        slots_at_start_ -= work.input().function(index).slots - slot_count(history.view().code());
    }
  }

  /// Takes the steps of each group that is as it was, and remembers all others in case their lines are still there.
  void resume() {
    for (const RewriteFile& file : earlier_) {
      for (const GroupRecord& group : file.groups) {
        for (const StepRecord& step : group.steps) {
          if (step.has_references() || !step.renamings.empty()) continue;
          Patch patch = step.resolve({});
          for (Patch::Hunk& hunk : patch.hunks) hunk.at = patch.is_positional ? hunk.at : LineName::of(hunk.at).slot;
          cache_.remember(patch.name, std::move(patch.hunks));
        }
      }
    }
    // Replay is not cut short, since that would lose steps which the file has.
    ReplaySolvers solvers(options_.threads);
    earlier_runs_.resume(works_, earlier_, solvers);
    for (const Unit& unit : units_) {
      for (GroupWork* work : unit.groups) {
        const std::size_t count = work->functions.size();
        for (const std::size_t function : unit.excluded) work->freeze(function);
        if (work->functions.size() < count)
          solvers.for_each(1, [&](std::size_t, Solver& solver) { work->distrust_callees(solver); });
        if (kernels_.empty()) {
          solvers.for_each(1, [&](std::size_t, Solver& solver) {
            for (auto& [index, history] : work->functions) keep_hinted_repairs(history, solver);
          });
        }
      }
    }
    agenda_.emplace(works_, earlier_runs_, options_.shard);
  }

  /// Copies the groups whose resumed code is on record as loaded by each of this run's kernels.
  void set_aside_checked_results() {
    if (kernels_.empty() || options_.deadline == Clock::time_point::max()) return;
    for (const GroupWork& work : works_) {
      const std::vector<std::string> releases = earlier_runs_.kernels_of(work);
      const auto has_loaded = [&](const auto& kernel) {
        return kernel->is_absent() || std::ranges::count(releases, kernel->release()) > 0;
      };
      if (!releases.empty() && std::ranges::all_of(kernels_, has_loaded))
        checked_results_.emplace(&work, work.functions);
    }
  }

  /// A deadline that comes before those are loaded once more does not cost them their steps.
  void restore_checked_results() {
    for (Unit& unit : units_) {
      for (GroupWork* work : unit.groups) {
        const auto checked = checked_results_.find(work);
        if (!is_late_ || checked == checked_results_.end() || unit.check->has_objected_to(*work)) continue;
        const auto has_lost = [&](const auto& function) { return earlier_runs_.has_lost_steps(*work, function.first); };
        if (std::ranges::none_of(checked->second, has_lost)) continue;
        work->functions = std::move(checked->second);
        unit.restored.insert(work->group().programs.begin(), work->group().programs.end());
      }
    }
  }

  void sweep_fully(Search& search) {
    search.sweep_all(agenda_->open_functions(), Depth::Singles);
    search.sweep_all(agenda_->open_functions(), Depth::Pairs);
  }

  /// Gives the functions gauges of the verifier's work, from their code as it is now.
  void fit_gauges(GaugeUse use) {
    for (const Unit& unit : units_)
      attach_gauges(unit.input, unit.groups, unit.check ? &*unit.check : nullptr, kernels_, options_.setups, use);
  }

  /// Under any goal, brings the programs that a kernel refuses for its limit below that.
  void relieve_verifiers() {
    charged([&] { fit_gauges(GaugeUse::Repair); });
    std::vector<FunctionHistory*> functions = agenda_->open_functions();
    std::erase_if(functions, [](const FunctionHistory* history) { return !history->gauge; });
    if (!functions.empty()) {
      in_time("rewriting", kReliefShare, [&](const std::stop_token& stop) {
        bring_below_work_limit(
            functions, [&] { fit_gauges(GaugeUse::Repair); }, cache_.verdicts, options_.threads, stop);
      });
      with_kernels([](Unit& unit) { unit.check->settle(); });
    }
    charged([&] { fit_gauges(GaugeUse::Search); });
  }

  /// For the goal of latency.
  void remove_calls(double share) {
    if (options_.settings.goal != Goal::Latency) return;
    for (Unit& unit : units_) {
      if (!unit.packet_offsets)
        unit.packet_offsets =
            packet_offsets_for(unit.input, options_.settings, unit.check ? &*unit.check : nullptr, kernels_);
    }
    charged([&] { fit_gauges(GaugeUse::Calls); });
    in_time("rewriting", share, [&](const std::stop_token& stop) {
      for (const Unit& unit : units_) {
        CallRemoval(unit.input, unit.groups, unit.check ? &*unit.check : nullptr, *unit.packet_offsets)
            .run(agenda_->open_functions(), cache_.verdicts, options_.threads, stop);
      }
    });
    charged([&] { fit_gauges(GaugeUse::Search); });
  }

  void weigh_opt_ins() {
    if (options_.time <= Seconds::zero()) return;
    const double spent = 1 - left_ / options_.time;
    in_time("rewriting", std::min(spent + kOptInShare, kSecondStageShare), [&](const std::stop_token& stop) {
      for (Unit& unit : units_)
        unit.opt_ins = gains_of_opt_ins(unit.groups, *unit.packet_offsets, options_.costs, cache_.verdicts, stop);
    });
  }

  /// The kernels judge the result of each of the two stages, and keep the second only if it is better.
  void search_for_less_work() {
    search("rewriting", kFirstStageShare, [&](Search& search) { cut_verifier_work(search, *agenda_); });
    let_kernels_decide();
    charged([&] { fit_gauges(GaugeUse::Search); });
    search("searching", kSecondStageShare, [&](Search& search) { cut_verifier_work(search, *agenda_); });
  }

  /// Runs `work` until `share` of the time is spent, or of what is left until the deadline.
  template <class Work>
  void in_time(std::string_view phase, double share, Work work) {
    const Clock::time_point start = Clock::now();
    const Seconds until_deadline = options_.deadline - start;
    const Seconds allowed =
        std::min(left_ - options_.time * (1 - share), until_deadline * (kernels_.empty() ? 0.95 : 0.5));
    count_slots();
    charged([&] {
      const Alarm alarm(start + std::chrono::duration_cast<Clock::duration>(allowed),
                        [&] { return observe(phase, Clock::now() - start); });
      work(alarm.token());
    });
  }

  template <class Work>
  void search(std::string_view phase, double share, Work work) {
    in_time(phase, share, [&](const std::stop_token& stop) {
      Search search(cache_, counters_, options_.threads, stop);
      work(search);
    });
  }

  /// It changes no code, so the kernels' verdicts stand.
  void merge_steps() {
    std::vector<FunctionHistory*> functions = agenda_->changed_functions();
    std::ranges::stable_sort(functions, std::greater{}, [](const auto* history) { return history->steps().size(); });
    in_time("rewriting", 1, [&](const std::stop_token& stop) {
      std::deque<Solver> solvers;
      while (solvers.size() < options_.threads) solvers.emplace_back(cache_.verdicts, kSearchEffort, stop);
      for_each_in_parallel(functions.size(), solvers.size(), [&](std::size_t index, std::size_t thread) {
        condense(*functions[index], solvers[thread], stop);
      });
    });
  }

  template <class Work>
  void with_kernels(Work work) {
    if (kernels_.empty()) return;
    const Clock::time_point start = Clock::now();
    count_slots();
    observe("loading", {});
    for (Unit& unit : units_) work(unit);
    effort_.kernel_seconds += Seconds(Clock::now() - start).count();
  }

  void load_originals(Unit& unit) {
    unit.check.emplace(
        unit.input, unit.groups, kernels_, [this] { return Clock::now() >= options_.deadline; }, options_.setups);
  }

  /// The kernel that runs programs, while there is time to use it.
  Kernel* timekeeper(const Object& object, const Workload& workload) {
    const bool has_time = !observe("timing", {}) && options_.deadline - Clock::now() > kTimingAllowance;
    return has_time ? kernel_to_run_on(kernels_, object, workload) : nullptr;
  }

  void weigh_functions() {
    const Clock::time_point start = Clock::now();
    for (std::size_t i = 0; i < units_.size() && options_.settings.goal == Goal::Latency; ++i) {
      std::ranges::move(weigh_by_capture(runnings_of(units_[i].input, units_[i].groups, options_, i), kernels_),
                        std::back_inserter(warnings_));
    }
    if (!kernels_.empty()) effort_.kernel_seconds += Seconds(Clock::now() - start).count();
  }

  void time_results() {
    const Clock::time_point start = Clock::now();
    for (std::size_t i = 0; i < units_.size(); ++i) {
      Unit& unit = units_[i];
      const std::vector<RunningInput> runnings = runnings_of(unit.input, unit.groups, options_, i);
      const RaceRules rules{
          .kernel = [&] { return timekeeper(runnings.front().input.object, runnings.front().workload); },
          .is_open = [&](const GroupWork& work) { return agenda_->is_open(work); },
          .settle =
              [&] {
                load_originals(unit);
                unit.check->settle();
              }};
      unit.latency = race_against_compiled(runnings, rules, options_.costs);
    }
    effort_.kernel_seconds += Seconds(Clock::now() - start).count();
  }

  void let_kernels_decide() {
    for (int retries = 0;; ++retries) {
      int banned = 0;
      with_kernels([&](Unit& unit) { banned += unit.check->settle(); });
      if (banned == 0 || retries == kMaxRetries) return;
      remove_calls(kRetryShare);
      search("rewriting", kRetryShare, [&](Search& search) { sweep_fully(search); });
    }
  }

  [[nodiscard]] GroupRecord record_of(const Unit& unit, const GroupWork& work) const {
    GroupRecord record = work.record();
    earlier_runs_.keep_text(work, record);
    std::map<std::string, SearchEffort> efforts;
    for (const std::size_t index : work.group().functions) {
      const Function& function = unit.input.function(index);
      // One that is excluded, or that no kernel loads, has lost its steps and so the search that found them.
      if (!function.untouchable)
        efforts[function.name] = work.functions.contains(index) ? effort_on(work.functions.at(index)) : SearchEffort{};
    }
    record.set_efforts(std::move(efforts));
    record.kernels = earlier_runs_.kernels_of(work);
    for (std::size_t kernel = 0; kernel < kernels_.size() && !work.group().programs.empty(); ++kernel) {
      const bool loads_all = std::ranges::all_of(
          work.group().programs, [&](std::size_t program) { return unit.check->loads_on(program, kernel); });
      if (loads_all && std::ranges::count(record.kernels, kernels_[kernel]->release()) == 0)
        record.kernels.push_back(kernels_[kernel]->release());
    }
    return record;
  }

  [[nodiscard]] RecordedInput records_of(const Unit& unit) const {
    RecordedInput recorded{.input = &unit.input, .is_searched = !is_late_};
    for (const GroupWork* work : unit.groups) {
      const GroupRecord& record = recorded.groups.emplace_back(record_of(unit, *work));
      for (const auto& [index, history] : work->functions)
        recorded.is_searched &= record.effort_on(unit.input.function(index).name).has_visited();
    }
    return recorded;
  }

  OptimizeResult result() {
    OptimizeResult result;
    std::vector<RecordedInput> recorded;
    for (const Unit& unit : units_) {
      ProvedBodies bodies;
      for (const GroupWork* work : unit.groups) work->add_bodies(bodies);
      recorded.push_back(records_of(unit));
      result.objects.push_back(with_proved_code(unit.input.object, bodies));
      result.report.objects.push_back(
          report_on(unit.input, unit.groups, unit.check ? &*unit.check : nullptr, unit.excluded, unit.restored));
      result.report.objects.back().latency = unit.latency;
      result.report.objects.back().opt_ins = unit.opt_ins;
    }
    result.report.warnings = earlier_runs_.warnings();
    std::ranges::copy(warnings_, std::back_inserter(result.report.warnings));
    result.changes = changes_for(recorded, earlier_, result.report.warnings);
    if (!earlier_.empty()) result.rewrites = earlier_.front();
    result.changes.apply_to(result.rewrites);

    effort_.search_seconds = (options_.time - left_).count();
    count_slots();
    effort_.course.push_back({effort_.search_seconds, slots_at_start_});
    effort_.enumerated = counters_.enumerated;
    effort_.chain_candidates = counters_.chain_candidates;
    effort_.chain_seconds = static_cast<double>(counters_.chain_nanoseconds) / 1e9;
    effort_.solver_queries = cache_.verdicts.misses();
    effort_.cache_hits = cache_.verdicts.hits();
    effort_.converged = agenda_->open_functions().empty();
    effort_.coverage = agenda_->coverage();
    result.report.effort = effort_;
    result.report.goal = options_.settings.goal;
    result.report.shard = options_.shard;
    result.report.kernels = names_of(kernels_);
    std::vector<Premises> premises{{options_.settings}};
    for (const RecordedInput& each : recorded)
      std::ranges::transform(each.groups, std::back_inserter(premises), premises_of);
    result.report.assumptions = assumptions_of(premises);
    result.report.interrupted = interrupted_;
    return result;
  }

  const OptimizeOptions& options_;
  const std::vector<RewriteFile>& earlier_;
  const Kernels& kernels_;
  const Observer& observer_;

  std::deque<Unit> units_;
  std::deque<GroupWork> works_;
  EarlierRuns earlier_runs_;
  std::optional<Agenda> agenda_;
  std::map<const GroupWork*, std::map<std::size_t, FunctionHistory>> checked_results_;
  RewriteCache cache_;
  SearchCounters counters_;
  std::vector<std::string> warnings_;

  Seconds left_;
  int slots_before_ = 0;
  int slots_at_start_ = 0;
  bool interrupted_ = false;
  /// The deadline came before the kernels were done, and may have cost steps.
  bool is_late_ = false;
  OptimizeReport::Effort effort_;
};

}  // namespace

OptimizeResult optimize(const std::vector<Input>& inputs, const OptimizeOptions& options,
                        const std::vector<RewriteFile>& earlier, const Kernels& kernels, const Observer& observer) {
  return Run(inputs, options, earlier, kernels, observer).finish();
}

}  // namespace bpftrim
