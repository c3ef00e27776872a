// Gives random programs to each command, runs the results beside the originals in the host's kernel and in an arm64
// guest, and loads them on the stock kernels. docs/testing.md has the method, and the variables for a long run.

#include <fmt/core.h>

#include <algorithm>
#include <mutex>

#include "kernel/each_kernel.h"
#include "random/faults.h"
#include "random/fixture.h"
#include "random/tally.h"
#include "side_by_side/sabotage.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/threads.h"

namespace bpftrim {
namespace {

constexpr std::size_t kLargestBatch = 20;

struct RandomCommand {
  std::string name;
  /// How many sixths of the programs it gets.
  std::size_t share = 1;
  ProgramRecipe recipe;
  /// How many objects one trial takes.
  std::size_t inputs = 1;
  std::function<RandomTrial(std::span<const RandomProgram>, Kernel&, Random&)> prepare;
  /// Steps and passes that even a short run must have compared.
  std::vector<std::string> steps;

  [[nodiscard]] std::size_t programs_of_a_trial() const { return inputs * (recipe.has_stages ? kStages : 1); }
};

template <auto Prepare>
RandomTrial of_one(std::span<const RandomProgram> programs, Kernel& kernel, Random& random) {
  return Prepare(programs.front(), kernel, random);
}

std::vector<RandomCommand> all_commands() {
  using enum RandomHook;
  return {{"optimize",
           3,
           {.hooks = {Xdp, Xdp, Tc, Tc, Tc, Tracing, Tracing, Tracing, CgroupSkb, Connect}},
           1,
           of_one<optimization_trial>,
           {"thread-jump", "switch", "merge-tails", "coalesce", "move-blocks", "reuse"}},
          {"optimize for latency",
           1,
           {.hooks = {Xdp, Tc, Tc, Tracing, Tracing}, .is_about_calls = true},
           1,
           of_one<optimization_trial>,
           {"call-direct", "call-in-place", "call-split", "call-once", "call-unused", "call-copy-tail", "call-load",
            "call-reuse", "call-same-entry", "call-inline"}},
          {"fuse tail-calls", 1, {.hooks = {Xdp, Xdp, Tc, Tracing}, .has_stages = true}, 1, of_one<tail_call_trial>},
          {"fuse chain", 1, {.hooks = {Xdp}}, 2, chain_trial},
          {"specialize",
           1,
           {.hooks = {Xdp, Xdp, Tc, Tracing}, .lookup_rarity = 2},
           1,
           of_one<specialization_trial>,
           {"empty", "compares", "hashed", "hot-keys", "uniform"}}};
}

std::string hyphenated(std::string text) {
  std::ranges::replace(text, ' ', '-');
  return text;
}

/// Takes one result through the kernels. A fault fails the test and leaves its files, and the run goes on.
class ResultJudge {
 public:
  ResultJudge(std::string name, const RandomTrial& trial, const OptimizedObject& result, Kernel& runner)
      : name_(std::move(name)), trial_(trial), result_(result), runner_(runner) {}

  void judge(TrialRecord& record, Random& choices) const {
    record.features = trial_.features;
    record.changes = trial_.passes;
    for (const GroupRecord& group : result_.rewrites.groups) {
      for (const StepRecord& step : group.steps) record.changes.push_back(step.name);
    }
    if (!trial_.expectations.empty()) compare(record, choices);
  }

  void judge_loads(TrialRecord& record) const {
    for (const auto& target : trial_kernels()) {
      record.loads.push_back(load_outcome(*target, trial_, result_));
      if (record.loads.back() == TrialLoad::Lost) report_lost_load(*target);
    }
  }

 private:
  void report(const std::string& file, const std::string& fault, const std::string& log,
              const std::function<bool(const Object&)>& is_faulty) const {
    const std::filesystem::path path = keep_files(name_, trial_, result_) / hyphenated(file);
    write_file(path, fmt::format("{}\n\n{}\n{}", fault, step_at_fault(trial_.start, result_.rewrites, is_faulty), log));
    ADD_FAILURE() << fault << "; see " << path.string();
  }

  void report_lost_load(TrialKernel& target) const {
    const auto refusal = [&](const Object& object) { return target.refusal(object, {trial_.entry}); };
    const LoadResult verdict = refusal(result_.object).value_or(LoadResult{.reason = "it was refused only once"});
    report(fmt::format("lost on {}.txt", target.name()),
           fmt::format("{} loads the original, and refuses the result: {}", target.name(), verdict.reason), verdict.log,
           [&](const Object& object) { return refusal(object).has_value(); });
  }

  void compare(TrialRecord& record, Random& choices) const {
    if (const std::optional<RandomFault> fault = fault_of(trial_, runner_, result_.object)) {
      report("run.txt", fault->text, "",
             [&](const Object& each) { return fault_of(trial_, runner_, each).has_value(); });
      if (!fault->loads) return;
      record.differs = true;
    }
    record.is_compared = true;
    const std::size_t entry = index_of(result_.object, trial_.entry);
    const Code& code = result_.object.functions()[entry].code;
    const std::vector<Position> places = changed_blocks(function_named(trial_.originals.front(), "p0").code, code);
    if (places.empty()) return;
    record.is_changed = true;
    const Bytes trapped = result_.object.with_code({{entry, with_trap(code, choices.pick(places))}});
    const std::optional<RandomFault> fault = fault_of(trial_, runner_, Object::parse(trapped, "trapped.o"));
    record.is_reached = fault && fault->loads;
  }

  std::string name_;
  const RandomTrial& trial_;
  const OptimizedObject& result_;
  Kernel& runner_;
};

class RandomCommands : public RandomInKernel {
 protected:
  /// The batches are dealt out to a fixed number of optimizers, so a seed gives the same results on every machine.
  void run_command(const RandomCommand& command, std::size_t programs) {
    constexpr std::size_t kOptimizers = 4;
    const std::size_t trials = programs / command.programs_of_a_trial();
    const std::size_t size = std::clamp<std::size_t>(trials / kKindsOfBatch, 1, kLargestBatch);
    for_each_in_parallel(kOptimizers, kOptimizers, [&](std::size_t first, std::size_t /*thread*/) {
      UncheckedOptimizer optimizer;
      for (std::size_t number = first; number * size < trials; number += kOptimizers)
        run_batch(command, number, std::min(size, trials - number * size), optimizer);
    });
  }

  /// A run in which little is compared or reached would pass whatever the commands did.
  void expect_substance() const {
    for (const auto& [key, counts] : tally.by_source) {
      SCOPED_TRACE(key.first + " from " + key.second);
      EXPECT_GE(2 * counts.compared, counts.trials);
      EXPECT_GE(2 * counts.changed, counts.compared);
    }
    EXPECT_GE(5 * tally.all.compared, 4 * tally.all.trials);
    EXPECT_GE(2 * tally.all.reached, tally.all.changed);
  }

  void expect_loads() const {
    EXPECT_EQ(tally.by_feature.size(), kFeatureTraits.size());
    for (std::size_t index = 0; index < trial_kernels().size(); ++index) {
      const TrialKernel& target = *trial_kernels()[index];
      SCOPED_TRACE(target.name());
      EXPECT_GE((target.has_perfmon() ? 3 : 5) * tally.all.originals_loaded(index), tally.all.trials);
      for (const auto& [feature, counts] : tally.by_feature) {
        if (!target.has_perfmon() || !target.has(feature)) continue;
        EXPECT_GT(counts.originals_loaded(index), 0U) << traits_of(feature).name;
      }
    }
  }

  std::size_t program_count = count_from("BPFTRIM_RANDOM_PROGRAMS", 270);
  TrialTally tally;
  /// If it is not empty, the run has only the batches whose names hold it, such as "optimize from C with bounds".
  std::string only = text_from("BPFTRIM_RANDOM_ONLY");

 private:
  void run_batch(const RandomCommand& command, std::size_t number, std::size_t size, UncheckedOptimizer& optimizer) {
    if (fmt::format("{} from {}", command.name, source_of_batch(number, command.recipe)).find(only) ==
        std::string::npos)
      return;
    // Each batch of each command gets programs of its own.
    Random seeds(mix(mix(seed(), number), command.name.size() + command.inputs * 100));
    const std::vector<RandomProgram> programs = batch_of_programs(number, size * command.inputs, command.recipe, seeds);
    for (std::size_t first = 0; first < programs.size(); first += command.inputs) {
      TrialRecord record{command.name, source_of_batch(number, command.recipe), command.programs_of_a_trial()};
      run_trial(command, std::span(programs).subspan(first, command.inputs), optimizer, record);
      const std::scoped_lock lock(tally_turn_);
      tally.add(record);
    }
  }

  void run_trial(const RandomCommand& command, std::span<const RandomProgram> programs, UncheckedOptimizer& optimizer,
                 TrialRecord& record) {
    const ProgramRecipe& recipe = programs.front().recipe;
    Random choices(~recipe.seed);
    const std::string name = hyphenated(fmt::format("{} {:016x}", command.name, recipe.seed));
    std::optional<RandomTrial> trial;
    try {
      trial = command.prepare(programs, *kernel, choices);
      // What the other commands make is large, so the search is shallower there, or left out.
      const std::size_t effort = command.name == "optimize" ? 0 : recipe.is_about_calls ? 1 : choices.below(8);
      const Depth depth = effort == 0 ? Depth::Pairs : Depth::Singles;
      const OptimizedObject result = effort > 2 ? OptimizedObject{trial->start}
                                                : optimizer.optimize(trial->start, recipe, choices, depth, proposals_);
      const ResultJudge judge(name, *trial, result, *kernel);
      if (kernel->name() == "host") judge.judge_loads(record);
      judge.judge(record, choices);
    } catch (const std::exception& error) {
      if (!trial && dynamic_cast<const InputError*>(&error) != nullptr) {
        std::cout << fmt::format("{} is refused: {}\n", name, error.what());
      } else {
        ADD_FAILURE() << name << " throws: " << error.what() << '\n' << (trial ? trial->text : programs.front().text);
      }
    }
  }

  std::mutex tally_turn_;
  std::size_t proposals_ = count_from("BPFTRIM_RANDOM_PROPOSALS", 0);
};

TEST_F(RandomCommands, GiveResultsThatRunAndLoadAsTheOriginalsDo) {
  const std::size_t sixth = program_count / 6;
  const bool has_guests = trial_kernels().front()->is_guest();
  for (const RandomCommand& command : all_commands()) {
    tally.changes.clear();
    run_command(command, command.share * sixth);
    std::cout << fmt::format("{} made {} kinds of change:", command.name, tally.changes.size());
    for (const auto& [name, count] : tally.changes) std::cout << fmt::format(" {} {}", count, name);
    std::cout << '\n' << std::flush;
    for (const std::string& step : command.steps) EXPECT_TRUE(tally.changes.contains(step) || !only.empty()) << step;
  }
  std::cout << '\n' << tally.tables() << '\n';
  EXPECT_GT(tally.all.compared, 0U);
  if (only.empty()) {
    expect_substance();
    expect_loads();
  }
  if (!has_guests) GTEST_SKIP() << kQemu << " is not installed, so random results were loaded only on the host";
}

// Its JIT is another one, and the proofs know of neither.
TEST_F(RandomCommands, GiveResultsThatRunAsTheOriginalsDoOnArm64) {
  REQUIRE_TOOL(kArm64Qemu);
  kernel = open_kernel(kArm64Guest);
  const std::size_t sixth = program_count / 3 / 6;
  for (const RandomCommand& command : all_commands()) run_command(command, command.share * sixth);
  std::cout << '\n' << tally.table_of_runs() << '\n';
  EXPECT_GT(tally.all.compared, 0U);
  if (only.empty()) expect_substance();
}

}  // namespace
}  // namespace bpftrim
