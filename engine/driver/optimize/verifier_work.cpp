#include "driver/optimize/verifier_work.h"

#include <algorithm>
#include <array>

#include "driver/limits.h"
#include "driver/optimize/loaded_programs.h"
#include "driver/selection.h"
#include "kernel/images/source.h"
#include "passes/verifier/work_gauge.h"
#include "passes/verifier/work_search.h"
#include "support/threads.h"

namespace bpftrim {
namespace {

/// The model is of no use where it is off by more than this factor.
constexpr double kWorstFit = 2;
/// A function of many programs is gauged on the dearest loads.
constexpr std::size_t kMostGaugedLoads = 8;
/// Under other goals, a repaired program may come to this many times its work, but not near the limit.
constexpr std::uint32_t kRoomAfterRepair = 2;
constexpr std::uint32_t kNearLimit = kVerifierWorkLimit / 10 * 9;

/// One load of a program, with the verdicts on its compiled code and on the code that was last accepted.
struct AskedLoad {
  std::shared_ptr<const LoadedProgram> program;
  bool has_unknown_rodata = false;
  LoadResult before;
  LoadResult after;
  /// The model's walks of the compiled and of the present code, if the verdicts come from those.
  std::optional<std::pair<WalkResult, WalkResult>> walks;

  [[nodiscard]] bool was_over_limit() const { return !has_unknown_rodata && exceeds_work_limit(before); }
  [[nodiscard]] bool is_over_limit() const { return was_over_limit() && !after.loaded; }
};

/// The code of a program's functions.
struct ProgramVersions {
  ProgramCode compiled;
  std::vector<Code> present;

  [[nodiscard]] ProgramCode now() const { return {present.begin(), present.end()}; }
};

/// The oldest, and the stock kernels after it.
std::set<KernelVersion> modelled_kernels(KernelVersion oldest) {
  std::set<KernelVersion> kernels{oldest};
  for (const std::string_view stock : kStockKernels) kernels.insert(std::max(oldest, parse_kernel_version(stock)));
  return kernels;
}

/// It stands in for a kernel's.
LoadResult verdict_of_model(const WalkResult& walk) {
  return {.loaded = walk.instructions <= kVerifierWorkLimit,
          .verified_instructions = walk.instructions,
          .is_undecided = walk.instructions > kVerifierWorkLimit};
}

/// A walk of a fused program can take most of a second, so none is made twice.
AskedLoad modelled_load(const std::shared_ptr<const LoadedProgram>& program, bool has_unknown_rodata,
                        const ProgramVersions& code) {
  const WalkResult base = walk_program(*program, code.compiled);
  const WalkResult now =
      std::ranges::equal(code.compiled, code.present, std::ranges::equal) ? base : walk_program(*program, code.now());
  return {program, has_unknown_rodata, verdict_of_model(base), verdict_of_model(now), std::pair(base, now)};
}

/// Such a group keeps all calls that do something, and so gains no ways for a verifier to walk.
bool never_runs(const GroupWork& work) {
  return std::ranges::all_of(work.functions, [](const auto& function) {
    return function.second.weights && function.second.weights->entries() == 0;
  });
}

/// Nothing if the model's count is not near the kernel's.
std::optional<GaugedLoad> gauged_load(const AskedLoad& asked, const ProgramVersions& code, Goal goal) {
  const WalkResult now = asked.walks ? asked.walks->second : walk_program(*asked.program, code.now());
  WalkResult base = now;
  if (asked.before.loaded) base = asked.walks ? asked.walks->first : walk_program(*asked.program, code.compiled);
  // The steps so far may have dropped a check that only the model needs.
  GaugedLoad load{asked.program, code.present, 0, 1, {base.instructions, std::max(base.doubts, now.doubts)}};
  if (asked.is_over_limit()) {
    load.ceiling.instructions = WorkGauge::kHorizon;
    return load;
  }
  const std::uint32_t counted = (asked.before.loaded ? asked.before : asked.after).verified_instructions;
  if (base.instructions > std::min<double>(kVerifierWorkLimit, counted * kWorstFit) ||
      counted > base.instructions * kWorstFit)
    return std::nullopt;
  if (asked.has_unknown_rodata || goal != Goal::Verifier) load.weight = 0;
  if (goal != Goal::Verifier)
    load.ceiling.instructions = std::max(now.instructions, std::min(now.instructions * kRoomAfterRepair, kNearLimit));
  return load;
}

class GaugeMaker {
 public:
  GaugeMaker(const Input& input, const KernelCheck* check, const Kernels& kernels, const std::vector<NamedSetup>& named,
             GaugeUse use)
      : input_(input),
        check_(check),
        kernels_(kernels),
        setups_(check != nullptr ? check->setups() : plan_setups(input.object, named)),
        use_(use) {}

  void attach(GroupWork& work) {
    by_function_.clear();
    const bool removes_calls = use_ == GaugeUse::Calls && !never_runs(work);
    for (const std::size_t program : work.group().programs) {
      if (work.settings().goal == Goal::Verifier || removes_calls || was_over_limit(program)) gauge(work, program);
    }
    for (auto& [index, history] : work.functions) {
      std::vector<GaugedLoad>& loads = by_function_[index];
      std::ranges::stable_sort(loads, std::greater{}, [](const GaugedLoad& load) {
        return std::pair(load.weight, load.ceiling.instructions);
      });
      loads.resize(std::min(loads.size(), kMostGaugedLoads));
      if (check_ == nullptr && !loads.empty())
        history.urgency = loads.front().ceiling.instructions / static_cast<double>(kVerifierWorkLimit);
      history.gauge = loads.empty() ? nullptr : std::make_shared<WorkGauge>(loads, history, use_ == GaugeUse::Repair);
    }
  }

 private:
  [[nodiscard]] bool was_over_limit(std::size_t program) const {
    for (std::size_t setup = 0; check_ != nullptr && setup < setups_.size(); ++setup) {
      if (!setups_[setup].setup.unknown_rodata &&
          std::ranges::any_of(check_->before(program, setup), exceeds_work_limit))
        return true;
    }
    return false;
  }

  void gauge(const GroupWork& work, std::size_t program) {
    if (use_ == GaugeUse::Repair && check_ != nullptr && !was_over_limit(program)) return;
    if (!programs_) programs_.emplace(input_);
    const std::vector<std::size_t> functions = programs_->functions_of(program);
    if (functions.empty()) return;
    ProgramVersions code;
    for (const std::size_t index : functions) {
      const Code& compiled = input_.function(index).code;
      code.compiled.emplace_back(compiled);
      code.present.push_back(work.functions.contains(index) ? work.functions.at(index).view().code() : compiled);
    }
    const Goal goal = work.settings().goal;
    std::set<std::pair<KernelVersion, std::uint32_t>> counts;
    for (const AskedLoad& asked : loads_of(work, program, code)) {
      const bool is_wanted =
          use_ == GaugeUse::Repair
              ? asked.is_over_limit()
              : asked.after.loaded && (goal == Goal::Verifier || use_ == GaugeUse::Calls || asked.was_over_limit());
      std::optional<GaugedLoad> load = is_wanted ? gauged_load(asked, code, goal) : std::nullopt;
      if (load && use_ == GaugeUse::Calls)
        load->ceiling.instructions = most_work_for_speed(asked.before.verified_instructions);
      // Mostly the settings in `.rodata` make no difference to a program.
      if (!load ||
          (!counts.emplace(asked.program->kernel, load->ceiling.instructions).second && asked.has_unknown_rodata))
        continue;
      for (; load->function < functions.size(); ++load->function)
        by_function_[functions[load->function]].push_back(*load);
    }
  }

  [[nodiscard]] std::vector<AskedLoad> loads_of(const GroupWork& work, std::size_t program,
                                                const ProgramVersions& code) const {
    std::vector<AskedLoad> loads;
    for (std::size_t index = 0; index < setups_.size(); ++index) {
      const LoadSetup& setup = setups_[index].setup;
      const auto load_on = [&](KernelVersion kernel) {
        return std::make_shared<LoadedProgram>(programs_->load(program, kernel, setup, work.functions));
      };
      if (check_ == nullptr || use_ == GaugeUse::Calls) {
        for (const KernelVersion kernel : modelled_kernels(work.settings().oldest_kernel))
          loads.push_back(modelled_load(load_on(kernel), setup.unknown_rodata, code));
        continue;
      }
      const Verdicts before = check_->before(program, index);
      const Verdicts after = check_->after(program, index);
      std::size_t next = 0;
      for (const std::unique_ptr<Kernel>& kernel : kernels_) {
        if (kernel->is_absent() || next == before.size()) continue;
        if (const auto version = version_of_release(kernel->release()); version && !before[next].is_unanswered)
          loads.push_back({load_on(*version), setup.unknown_rodata, before[next], after.at(next)});
        ++next;
      }
    }
    return loads;
  }

  const Input& input_;
  const KernelCheck* check_;
  const Kernels& kernels_;
  std::vector<NamedSetup> setups_;
  GaugeUse use_;
  std::optional<LoadedPrograms> programs_;
  std::map<std::size_t, std::vector<GaugedLoad>> by_function_;
};

}  // namespace

void attach_gauges(const Input& input, const std::vector<GroupWork*>& groups, const KernelCheck* check,
                   const Kernels& kernels, const std::vector<NamedSetup>& named, GaugeUse use) {
  GaugeMaker maker(input, check, kernels, named, use);
  for (GroupWork* work : groups) maker.attach(*work);
}

void bring_below_work_limit(const std::vector<FunctionHistory*>& functions, const std::function<void()>& refit,
                            VerdictCache& verdicts, std::size_t threads, const std::stop_token& stop) {
  std::vector<std::size_t> first_steps(functions.size());
  std::ranges::transform(functions, first_steps.begin(), [](const auto* history) { return history->steps().size(); });
  // The second quick pass is for a program that needs steps in several functions.
  for (const bool tries_all : {false, false, true}) {
    std::atomic<bool> is_any_above = false;
    for_each_in_parallel(functions.size(), threads, [&](std::size_t index, std::size_t) {
      Solver solver(verdicts, kSearchEffort, stop);
      if (!reduce_work_below_limit(*functions[index], solver, stop, tries_all)) is_any_above = true;
    });
    if (!is_any_above) return;
    refit();
  }
  for (std::size_t index = 0; index < functions.size(); ++index) {
    FunctionHistory& history = *functions[index];
    if (history.gauge && !history.gauge->is_below_limit(history.view().code())) history.truncate(first_steps[index]);
  }
}

void cut_verifier_work(Search& search, const Agenda& agenda) {
  // A walk costs the same whichever line it is for, so the most visited lines of all functions come first. And a small
  // gain that is taken early often stands in the way of a large one.
  constexpr std::array<WorkRound, 2> kHotRounds{{{1.0 / 4, 0.01}, {1.0 / 32, 0.005}}};
  constexpr WorkRound kFullRound{0, 0.001};
  std::vector<FunctionHistory*> fresh = agenda.open_functions();
  std::erase_if(fresh, [](const FunctionHistory* history) { return history->effort != SearchEffort{}; });
  for (const WorkRound& round : kHotRounds) search.reduce_work_of_all(fresh, round);
  search.sweep_all(agenda.open_functions(), Depth::Singles);
  search.reduce_work_of_all(agenda.open_functions(), kFullRound);
  do {
    search.sweep_all(agenda.open_functions(), Depth::Pairs);
  } while (search.reduce_work_of_all(agenda.open_functions(), kFullRound));
}

}  // namespace bpftrim
