// A cost profile only guesses, so the kernel has the last word on time as well. Steps can be taken back only from the
// end of a function's history, and neighbouring versions would be too alike to tell apart. So an entry program has a
// few versions, in each of which the functions that the workload runs keep fewer steps. The steps that remove calls
// come early and gain most, so they are the last to go. Functions that do not run keep all of theirs.

#include "driver/optimize/race.h"

#include <algorithm>
#include <array>

#include "passes/repair/repair.h"

namespace bpftrim {
namespace {

constexpr TimeLimit kLimit{std::chrono::seconds(2)};
/// An entry that is found slower so often goes back to the compiled code.
constexpr int kMostSetbacks = 3;

enum class Kept : std::uint8_t { All, CallsAndHalfOfRest, Calls, HalfOfCalls, Repairs };
constexpr std::array kVersions{Kept::All, Kept::CallsAndHalfOfRest, Kept::Calls, Kept::HalfOfCalls, Kept::Repairs};

std::size_t steps_in(const FunctionHistory& history, Kept kept) {
  const std::vector<LandedStep>& steps = history.steps();
  const std::size_t repairs = repair_count(history);
  std::size_t calls = steps.size();
  while (calls > repairs && !is_call_step(steps[calls - 1].patch.name)) --calls;
  std::size_t count = std::array{steps.size(), (calls + steps.size()) / 2, calls, (repairs + calls) / 2, repairs}.at(
      static_cast<std::size_t>(kept));
  // A step that only prepares for the next is no gain by itself.
  while (count > repairs && count < steps.size() && steps[count - 1].patch.is_preparation) --count;
  return count;
}

class Race {
 public:
  Race(const std::vector<RunningInput>& runnings, const RaceRules& rules, const CostProfile& costs)
      : runnings_(runnings), input_(runnings.front().input), rules_(rules), costs_(costs), result_(build({})) {}

  std::vector<BenchResult> run() {
    for (const RunningInput& running : runnings_) {
      const std::vector<ProgramSlot> slots = filled_slots(input_.object, running.workload);
      for (const std::size_t program : running.entries)
        entries_.push_back({&running, program, chain_from(input_.object, program, slots)});
    }
    while (take_turns()) {
      rules_.settle();
      result_ = build({});
    }
    return results();
  }

 private:
  /// A number of steps for some functions.
  using Version = std::map<std::size_t, std::size_t>;

  struct Entry {
    const RunningInput* on = nullptr;
    std::size_t program = 0;
    std::set<std::size_t> chain;
    std::optional<BenchResult> result;
    /// The steps that the running functions had for `result`. Nothing if it is to be timed again anyway.
    std::optional<Version> timed_at;
    bool has_raced = false;
    int setbacks = 0;

    /// The functions whose steps the workload can feel.
    [[nodiscard]] const std::set<std::size_t>& running() const {
      return result && result->functions_run ? *result->functions_run : chain;
    }
  };

  template <class Visit>
  void for_each_history(Visit visit) const {
    for (GroupWork* work : runnings_.front().groups) {
      for (auto& [function, history] : work->functions) visit(function, history, *work);
    }
  }

  /// Only the functions that lose steps are in it.
  [[nodiscard]] Version version_of(const std::set<std::size_t>& functions, Kept kept) const {
    Version version;
    for_each_history([&](std::size_t function, const FunctionHistory& history, const GroupWork&) {
      if (functions.contains(function) && steps_in(history, kept) < history.steps().size())
        version[function] = steps_in(history, kept);
    });
    return version;
  }

  [[nodiscard]] Version step_counts(const std::set<std::size_t>& functions) const {
    Version counts;
    for_each_history([&](std::size_t function, const FunctionHistory& history, const GroupWork&) {
      if (functions.contains(function) && !history.steps().empty()) counts[function] = history.steps().size();
    });
    return counts;
  }

  [[nodiscard]] Object build(const Version& version) const {
    ProvedBodies bodies;
    for_each_history([&](std::size_t function, const FunctionHistory& history, const GroupWork&) {
      const std::size_t count = version.contains(function) ? version.at(function) : history.steps().size();
      if (count > 0) bodies.emplace(function, history.proved_after(count));
    });
    return input_.with_bodies(bodies);
  }

  [[nodiscard]] Contestant in(const Object& object, std::size_t program, const RunningInput& on) const {
    return {object, input_.index_in(object, program), on.setup};
  }

  [[nodiscard]] BenchResult measure(std::size_t program, const RunningInput& on, Kernel* kernel) const {
    const ProgramPair pair{input_.function(program).name, on.compiled(program), in(result_, program, on)};
    return bench(pair, on.workload, kernel, costs_, kLimit);
  }

  /// Until every entry has been timed as it is now. Returns whether steps were lost.
  bool take_turns() {
    const auto is_due = [&](const Entry& entry) { return entry.timed_at != step_counts(entry.running()); };
    bool has_lost_steps = false;
    for (auto entry = std::ranges::find_if(entries_, is_due); entry != entries_.end();
         entry = std::ranges::find_if(entries_, is_due)) {
      entry->result.reset();
      if (!step_counts(entry->chain).empty()) entry->result = measure(entry->program, *entry->on, rules_.kernel());
      entry->timed_at = step_counts(entry->running());
      const Version version = better_version(*entry);
      if (version.empty()) continue;
      go_back_to(version);
      has_lost_steps = true;
    }
    return has_lost_steps;
  }

  /// For an entry that has just been timed. Empty to keep its code.
  Version better_version(Entry& entry) const {
    const std::optional<Difference> difference = entry.result ? entry.result->difference : std::nullopt;
    if (!difference || version_of(entry.running(), Kept::Repairs).empty()) return {};
    const bool is_slower = difference->is_measurable && difference->nanoseconds > 0;
    // The built-in packet says too little to choose among versions that are no slower.
    const bool may_choose = entry.on->workload.is_captured && !entry.has_raced && is_open(entry.running());
    if (!is_slower && !may_choose) return {};
    entry.has_raced = true;
    entry.setbacks += is_slower ? 1 : 0;
    if (is_slower) entry.timed_at.reset();
    // One verdict may be chance, so it costs steps only if the race bears it out.
    Version version =
        entry.setbacks < kMostSetbacks ? fastest_version(entry) : version_of(entry.running(), Kept::Repairs);
    for (const Kept kept : kVersions) {
      if (version.empty() && is_slower && entry.setbacks > 1) version = version_of(entry.running(), kept);
    }
    return version;
  }

  [[nodiscard]] bool is_open(const std::set<std::size_t>& functions) const {
    bool is_open = false;
    for_each_history([&](std::size_t function, const FunctionHistory&, const GroupWork& work) {
      is_open |= functions.contains(function) && rules_.is_open(work);
    });
    return is_open;
  }

  /// The present code, unless another is measurably faster. Of those that are about as fast as the fastest, the one
  /// with the most steps.
  [[nodiscard]] Version fastest_version(const Entry& entry) const try {
    Kernel* kernel = rules_.kernel();
    if (kernel == nullptr) return {};
    std::vector<Version> versions;
    std::vector<Contestant> contestants;
    for (const Kept kept : kVersions) {
      Version version = version_of(entry.running(), kept);
      if (!versions.empty() && version == versions.back()) continue;
      Contestant contestant = in(version.empty() ? result_ : build(version), entry.program, *entry.on);
      if (!version.empty() && run_obstacle(*kernel, contestant)) continue;
      count_runs(*kernel, contestant, entry.on->workload);
      versions.push_back(std::move(version));
      contestants.push_back(std::move(contestant));
    }
    const std::vector<Comparison::Version> times =
        compare_times(*kernel, contestants, entry.on->workload, kLimit).versions;
    const auto gain = [](const Comparison::Version& each) {
      return each.difference.is_measurable ? -each.difference.nanoseconds : 0;
    };
    const Comparison::Version& fastest = *std::ranges::max_element(times, {}, gain);
    if (gain(fastest) <= 0) return {};
    const auto is_as_fast = [&](const Comparison::Version& each) {
      return gain(each) > 0 && each.difference.nanoseconds <= fastest.difference.interval.high;
    };
    return versions.at(std::ranges::find_if(times, is_as_fast) - times.begin());
  } catch (const DeadlinePassed&) {
    return {};
  } catch (const CannotRun&) {  // The kernel refuses some earlier version of a program in a slot.
    return {};
  }

  void go_back_to(const Version& version) {
    for_each_history([&](std::size_t function, FunctionHistory& history, const GroupWork&) {
      if (!version.contains(function)) return;
      // Steps that lose the race have been tried, even if they came from a file.
      const SearchEffort effort = history.effort;
      history.truncate(version.at(function));
      history.effort = std::max(effort, {SearchEffort::kSecondSweep});
    });
    result_ = build({});
  }

  [[nodiscard]] std::vector<BenchResult> results() const {
    std::multimap<std::size_t, BenchResult> by_program;
    std::set<std::size_t> covered;
    for (const Entry& entry : entries_) {
      if (!entry.result) continue;
      by_program.emplace(entry.program, *entry.result);
      if (entry.result->was_run) covered.insert(entry.chain.begin(), entry.chain.end());
    }
    for (const std::size_t program : input_.programs()) {
      const std::vector<std::size_t> reach = input_.reach(program);
      if (covered.contains(program) || by_program.contains(program) ||
          step_counts({reach.begin(), reach.end()}).empty())
        continue;
      BenchResult& estimate = by_program.emplace(program, measure(program, runnings_.front(), nullptr))->second;
      estimate.workload.clear();
      estimate.is_captured = false;
      if (rules_.kernel() != nullptr) estimate.obstacle = "no entry program that was run leads to it";
    }
    std::vector<BenchResult> results;
    results.reserve(by_program.size());
    for (auto& [program, result] : by_program) results.push_back(std::move(result));
    return results;
  }

  const std::vector<RunningInput>& runnings_;
  const Input& input_;
  const RaceRules& rules_;
  const CostProfile& costs_;
  Object result_;
  std::vector<Entry> entries_;
};

}  // namespace

std::vector<BenchResult> race_against_compiled(const std::vector<RunningInput>& runnings, const RaceRules& rules,
                                               const CostProfile& costs) {
  return Race(runnings, rules, costs).run();
}

}  // namespace bpftrim
