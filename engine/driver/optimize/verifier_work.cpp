#include "driver/optimize/verifier_work.h"

#include <algorithm>
#include <array>

#include "driver/optimize/loaded_programs.h"
#include "driver/selection.h"
#include "passes/verifier/work_gauge.h"
#include "passes/verifier/work_search.h"
#include "support/scanner.h"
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

/// "6.1.0-53-cloud-amd64" is 6.1.
std::optional<KernelVersion> version_of(const std::string& release) {
  Scanner in(release);
  const auto major = in.accept_numbered("");
  const auto minor = in.accept_numbered(".");
  return major && minor ? std::optional(KernelVersion{static_cast<int>(*major), static_cast<int>(*minor)})
                        : std::nullopt;
}

/// One load of a program, with a kernel's verdicts on its compiled and its last accepted code if one was asked.
struct AskedLoad {
  KernelVersion kernel;
  const LoadSetup* setup = nullptr;
  std::optional<LoadResult> before;
  std::optional<LoadResult> after;

  [[nodiscard]] bool was_over_limit() const { return before && !setup->unknown_rodata && exceeds_work_limit(*before); }
  [[nodiscard]] bool is_over_limit() const { return was_over_limit() && !after->loaded; }
};

class GaugeMaker {
 public:
  GaugeMaker(const Input& input, const KernelCheck* check, const Kernels& kernels, const std::vector<NamedSetup>& named)
      : input_(input), check_(check), kernels_(kernels), setups_(plan_setups(input.object, named)) {}

  void attach(GroupWork& work) {
    std::map<std::size_t, std::vector<GaugedLoad>> by_function;
    std::set<std::size_t> refused;
    for (const std::size_t program : work.group().programs) {
      const std::vector<AskedLoad> asked = loads_of(work, program);
      if (work.settings().goal != Goal::Verifier && std::ranges::none_of(asked, &AskedLoad::was_over_limit)) continue;
      if (!programs_) programs_.emplace(input_);
      const std::vector<std::size_t> functions = programs_->functions_of(program);
      const bool needs_repair = std::ranges::any_of(asked, &AskedLoad::is_over_limit);
      if (needs_repair) refused.insert(functions.begin(), functions.end());
      for (GaugedLoad& load : gauged_loads(work, program, functions, asked, needs_repair)) {
        for (load.function = 0; load.function < functions.size(); ++load.function)
          by_function[functions[load.function]].push_back(load);
      }
    }
    for (auto& [index, history] : work.functions) {
      std::vector<GaugedLoad>& loads = by_function[index];
      std::ranges::stable_sort(loads, std::greater{}, [](const GaugedLoad& load) {
        return std::pair(load.weight, load.ceiling.instructions);
      });
      loads.resize(std::min(loads.size(), kMostGaugedLoads));
      if (check_ == nullptr && !loads.empty())
        history.urgency = loads.front().ceiling.instructions / static_cast<double>(kVerifierWorkLimit);
      history.gauge = loads.empty() ? nullptr : std::make_shared<WorkGauge>(loads, history, refused.contains(index));
    }
  }

 private:
  [[nodiscard]] std::vector<AskedLoad> loads_of(const GroupWork& work, std::size_t program) const {
    std::vector<AskedLoad> loads;
    for (std::size_t setup = 0; setup < setups_.size(); ++setup) {
      if (check_ == nullptr) {
        loads.push_back({work.settings().oldest_kernel, &setups_[setup].setup});
        continue;
      }
      const Verdicts before = check_->before(program, setup);
      const Verdicts after = check_->after(program, setup);
      std::size_t next = 0;
      for (const std::unique_ptr<Kernel>& kernel : kernels_) {
        if (kernel->is_absent() || next == before.size()) continue;
        if (const auto version = version_of(kernel->release()))
          loads.push_back({*version, &setups_[setup].setup, before[next], after.at(next)});
        ++next;
      }
    }
    return loads;
  }

  /// Whether the model's count of the compiled code is near the kernel's.
  static bool fits(const AskedLoad& asked, std::uint32_t modelled) {
    if (!asked.before) return modelled <= kVerifierWorkLimit;
    if (asked.was_over_limit()) return modelled * kWorstFit > kVerifierWorkLimit;
    const std::uint32_t counted = asked.before->verified_instructions;
    return modelled <= kVerifierWorkLimit && modelled <= counted * kWorstFit && counted <= modelled * kWorstFit;
  }

  [[nodiscard]] std::vector<GaugedLoad> gauged_loads(const GroupWork& work, std::size_t program,
                                                     const std::vector<std::size_t>& functions,
                                                     const std::vector<AskedLoad>& asked, bool needs_repair) const {
    ProgramCode compiled;
    std::vector<Code> present;
    for (const std::size_t index : functions) {
      compiled.emplace_back(input_.function(index).code);
      present.push_back(work.functions.contains(index) ? work.functions.at(index).view().code()
                                                       : input_.function(index).code);
    }
    std::vector<GaugedLoad> loads;
    for (const AskedLoad& each : asked) {
      const bool is_wanted = needs_repair ? each.is_over_limit()
                                          : each.was_over_limit() || (work.settings().goal == Goal::Verifier &&
                                                                      (!each.before || each.before->loaded));
      if (functions.empty() || !is_wanted) continue;
      GaugedLoad load{std::make_shared<LoadedProgram>(programs_->load(program, each.kernel, *each.setup)), present};
      load.ceiling = walk_program(*load.program, compiled);
      if (!fits(each, load.ceiling.instructions)) continue;
      // The steps so far may have dropped a check that only the model needs.
      const WalkResult now = walk_program(*load.program, {present.begin(), present.end()});
      load.ceiling.doubts = std::max(load.ceiling.doubts, now.doubts);
      if (each.setup->unknown_rodata) load.weight = 0;
      if (needs_repair) {
        load.ceiling.instructions = WorkGauge::kHorizon;
      } else if (work.settings().goal != Goal::Verifier) {
        load.weight = 0;
        load.ceiling.instructions =
            std::max(now.instructions, std::min(now.instructions * kRoomAfterRepair, kNearLimit));
      }
      // Mostly the settings in `.rodata` are of no use to the program.
      const auto is_same = [&](const GaugedLoad& other) {
        return other.program->kernel == each.kernel && other.ceiling.instructions == load.ceiling.instructions;
      };
      if (!each.setup->unknown_rodata || std::ranges::none_of(loads, is_same)) loads.push_back(std::move(load));
    }
    return loads;
  }

  const Input& input_;
  const KernelCheck* check_;
  const Kernels& kernels_;
  std::vector<NamedSetup> setups_;
  std::optional<LoadedPrograms> programs_;
};

}  // namespace

void attach_gauges(const Input& input, const std::vector<GroupWork*>& groups, const KernelCheck* check,
                   const Kernels& kernels, const std::vector<NamedSetup>& named) {
  GaugeMaker maker(input, check, kernels, named);
  for (GroupWork* work : groups) maker.attach(*work);
}

std::vector<FunctionHistory*> over_work_limit(std::vector<FunctionHistory*> functions) {
  std::erase_if(functions,
                [](const FunctionHistory* history) { return !history->gauge || !history->gauge->may_grow(); });
  return functions;
}

void bring_below_work_limit(const std::vector<FunctionHistory*>& functions, VerdictCache& verdicts, std::size_t threads,
                            const std::stop_token& stop) {
  std::vector<char> is_below(functions.size());
  for (const bool tries_all : {false, true}) {
    for_each_in_parallel(functions.size(), threads, [&](std::size_t index, std::size_t) {
      if (is_below[index] != 0 || stop.stop_requested()) return;
      Solver solver(verdicts, kSearchEffort, stop);
      is_below[index] = reduce_work_below_limit(*functions[index], solver, stop, tries_all) ? 1 : 0;
    });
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
