#include "pipeline/optimize.h"

#include <algorithm>
#include <deque>

#include "pipeline/alarm.h"
#include "pipeline/history.h"
#include "pipeline/race.h"
#include "pipeline/replay.h"
#include "pipeline/selection.h"
#include "search/search.h"

namespace bpftrim {
namespace {

using Seconds = std::chrono::duration<double>;

/// The shares of the time by which the stages end when kernels are asked. What is left after each is for proposing
/// again the steps that came after one which a kernel refused.
constexpr double kFirstStageShare = 0.7;
constexpr double kSecondStageShare = 0.92;
constexpr int kMaxRepairs = 16;
/// No group is timed when less than this is left until the deadline.
constexpr std::chrono::seconds kTimingAllowance(10);

struct Unit {
  const Input& input;
  std::set<std::size_t> excluded;
  std::vector<GroupWork*> groups;
  std::optional<KernelCheck> check;
  std::vector<BenchResult> latency;
};

class Run {
 public:
  Run(const std::vector<Input>& inputs, const OptimizeOptions& options, const std::vector<RewriteFile>& earlier,
      const Kernels& kernels, const Observer& observer)
      : inputs_(inputs),
        options_(options),
        earlier_(earlier),
        kernels_(kernels),
        observer_(observer),
        left_(options.time) {
    for (const Input& input : inputs) {
      Unit& unit = units_.emplace_back(Unit{input, excluded_functions(input, options.exclude)});
      const Settings settings = settings_for(input, options.settings);
      for (const Group& group : input.groups)
        unit.groups.push_back(&works_.emplace_back(input, group, settings, options.costs, options.seed));
      slots_before_ += input.slots();
    }
  }

  OptimizeResult finish() {
    charged([&] { resume(); });
    with_kernels([&](Unit& unit) { load_originals(unit); });
    if (!kernels_.empty()) {
      search("rewriting", kFirstStageShare, [&](Search& search) { sweep_fully(search); });
      let_kernels_decide();
    }
    search("searching", kernels_.empty() ? 1 : kSecondStageShare, [&](Search& search) {
      sweep_fully(search);
      effort_.converged = search.run_chains(open_functions());
    });
    let_kernels_decide();
    if (options_.settings.goal == Goal::Latency) time_results();
    with_kernels([](Unit& unit) { unit.check->survey(); });
    return result();
  }

 private:
  [[nodiscard]] std::int64_t budget_in_milliseconds() const {
    return std::chrono::round<std::chrono::milliseconds>(options_.time).count();
  }

  template <class Work>
  void charged(Work work) {
    const Clock::time_point start = Clock::now();
    work();
    left_ -= Clock::now() - start;
  }

  bool observe(std::string_view phase, Seconds spent) {
    interrupted_ |= observer_(
        {phase, (options_.time - left_ + spent).count(), slots_before_, slots_at_start_ - counters_.slots_saved});
    return interrupted_;
  }

  void count_slots() {
    counters_.slots_saved = 0;
    slots_at_start_ = slots_before_;
    for (const GroupWork& work : works_) {
      for (const auto& [index, progress] : work.functions)
        slots_at_start_ -= work.input().function(index).slots - slot_count(progress.view().code());
    }
  }

  /// Takes the steps of each group that is as it was, and remembers all others in case their lines are still there.
  void resume() {
    for (const GroupWork& work : works_) history_.push_back(History::of(work, earlier_, budget_in_milliseconds()));
    for (const RewriteFile& file : earlier_) {
      for (const GroupRecord& group : file.groups) {
        for (const StepRecord& step : group.steps) {
          if (!step.has_references()) memory_.remember(step.resolve({}));
        }
      }
    }
    // Replay is not cut short, since that would lose steps which the file has.
    with_replay_solvers(works_.size(), options_.threads, [&](std::size_t i, Solver& solver) {
      if (history_[i].record != nullptr) works_[i].replay(*history_[i].record, history_[i].file->name, solver);
    });
    for (const Unit& unit : units_) {
      for (GroupWork* work : unit.groups) {
        for (const std::size_t function : unit.excluded) work->freeze(function);
      }
    }
  }

  /// Whether an earlier run has done all for a group, and no kernel has objected since.
  [[nodiscard]] bool is_settled(std::size_t work) const {
    return history_[work].suffices && history_[work].ended_with(works_[work]);
  }

  std::vector<Progress*> open_functions() {
    std::vector<Progress*> functions;
    for (std::size_t i = 0; i < works_.size(); ++i) {
      if (is_settled(i)) continue;
      for (auto& [index, progress] : works_[i].functions) functions.push_back(&progress);
    }
    return functions;
  }

  void sweep_fully(Search& search) {
    search.sweep_all(open_functions(), Depth::Singles);
    search.sweep_all(open_functions(), Depth::Pairs);
  }

  /// Runs proposers until `share` of the time is spent, or of what is left until the deadline.
  template <class Work>
  void search(std::string_view phase, double share, Work work) {
    const Clock::time_point start = Clock::now();
    const Seconds until_deadline = options_.deadline - start;
    const Seconds allowed =
        std::min(left_ - options_.time * (1 - share), until_deadline * (kernels_.empty() ? 0.95 : 0.5));
    count_slots();
    charged([&] {
      const Alarm alarm(start + std::chrono::duration_cast<Clock::duration>(allowed),
                        [&] { return observe(phase, Clock::now() - start); });
      Search search(memory_, counters_, options_.threads, alarm.token());
      work(search);
    });
    was_hurried_ |= until_deadline < left_ * 2;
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
    unit.check.emplace(unit.input, unit.groups, kernels_, options_.deadline, options_.setups);
  }

  /// The first kernel that runs at full speed, while there is time to use it.
  Kernel* timekeeper() {
    const auto native = std::ranges::find(kernels_, false, &Kernel::is_emulated);
    const bool has_time = !observe("timing", {}) && options_.deadline - Clock::now() > kTimingAllowance;
    return native != kernels_.end() && has_time ? native->get() : nullptr;
  }

  void time_results() {
    const Clock::time_point start = Clock::now();
    std::size_t index = 0;
    for (std::size_t i = 0; i < units_.size(); ++i) {
      Unit& unit = units_[i];
      const Workload workload =
          i < options_.workloads.size() ? options_.workloads[i] : read_workload({}, {}, unit.input.object);
      bool lost_steps = false;
      for (GroupWork* work : unit.groups) {
        Kernel* kernel = is_settled(index++) ? nullptr : timekeeper();
        if (kernel != nullptr) lost_steps |= keep_fastest(*work, *kernel, workload);
      }
      if (lost_steps) {
        load_originals(unit);
        unit.check->settle(memory_);
      }
      for (const GroupWork* work : unit.groups) {
        std::ranges::move(time_changes(*work, timekeeper(), workload, options_.costs),
                          std::back_inserter(unit.latency));
      }
    }
    effort_.kernel_seconds += Seconds(Clock::now() - start).count();
  }

  void let_kernels_decide() {
    for (int repairs = 0;; ++repairs) {
      int banned = 0;
      with_kernels([&](Unit& unit) { banned += unit.check->settle(memory_); });
      if (banned == 0 || repairs == kMaxRepairs) return;
      search("rewriting", 1, [&](Search& search) { sweep_fully(search); });
    }
  }

  [[nodiscard]] GroupRecord record_of(const Unit& unit, const GroupWork& work, const History& history) const {
    GroupRecord record = work.record();
    // A group counts as searched only if all of it was, and for the whole time.
    const auto is_held_back = [&](std::size_t index) {
      return !work.functions.contains(index) && !unit.input.function(index).untouchable;
    };
    if (std::ranges::none_of(work.group().functions, is_held_back)) {
      const bool was_searched = !history.suffices && !interrupted_ && !was_hurried_;
      record.effort =
          std::max(history.record != nullptr ? history.record->effort : 0, was_searched ? budget_in_milliseconds() : 0);
      record.converged = history.suffices ? history.record->converged : effort_.converged;
    }
    if (history.ended_with(work)) record.kernels = history.record->kernels;
    for (std::size_t kernel = 0; kernel < kernels_.size() && !work.group().programs.empty(); ++kernel) {
      const bool loads_all = std::ranges::all_of(
          work.group().programs, [&](std::size_t program) { return unit.check->loads_on(program, kernel); });
      if (loads_all && std::ranges::count(record.kernels, kernels_[kernel]->release()) == 0)
        record.kernels.push_back(kernels_[kernel]->release());
    }
    return record;
  }

  OptimizeResult result() {
    OptimizeResult result;
    if (!earlier_.empty()) result.rewrites.groups = records_to_keep(earlier_.front(), inputs_);
    auto history = history_.begin();
    for (const Unit& unit : units_) {
      std::map<std::size_t, Code> bodies;
      for (const GroupWork* work : unit.groups) {
        work->add_bodies(bodies);
        result.rewrites.groups.push_back(record_of(unit, *work, *history++));
      }
      result.objects.push_back(unit.input.object.with_code(bodies));
      result.report.objects.push_back(
          report_on(unit.input, unit.groups, unit.check ? &*unit.check : nullptr, unit.excluded));
      result.report.objects.back().latency = unit.latency;
    }
    std::ranges::stable_sort(result.rewrites.groups, {}, &GroupRecord::object);

    effort_.search_seconds = (options_.time - left_).count();
    effort_.enumerated = counters_.enumerated;
    effort_.chain_candidates = counters_.chain_candidates;
    effort_.chain_seconds = static_cast<double>(counters_.chain_nanoseconds) / 1e9;
    effort_.solver_queries = memory_.verdicts.misses();
    effort_.cache_hits = memory_.verdicts.hits();
    result.report.effort = effort_;
    result.report.kernels = names_of(kernels_);
    result.report.assumptions = assumptions_of({options_.settings});
    result.report.interrupted = interrupted_;
    return result;
  }

  const std::vector<Input>& inputs_;
  const OptimizeOptions& options_;
  const std::vector<RewriteFile>& earlier_;
  const Kernels& kernels_;
  const Observer& observer_;

  std::deque<Unit> units_;
  std::deque<GroupWork> works_;
  /// One for each of `works_`.
  std::vector<History> history_;
  SearchMemory memory_;
  SearchCounters counters_;

  Seconds left_;
  int slots_before_ = 0;
  int slots_at_start_ = 0;
  bool interrupted_ = false;
  bool was_hurried_ = false;
  OptimizeReport::Effort effort_;
};

}  // namespace

OptimizeResult optimize(const std::vector<Input>& inputs, const OptimizeOptions& options,
                        const std::vector<RewriteFile>& earlier, const Kernels& kernels, const Observer& observer) {
  return Run(inputs, options, earlier, kernels, observer).finish();
}

}  // namespace bpftrim
