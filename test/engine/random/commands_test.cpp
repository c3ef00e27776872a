// Gives random programs to each command, and runs the results beside the originals in the kernel. docs/testing.md has
// the method, and the variables for a long run.

#include <fmt/core.h>

#include <algorithm>

#include "random/faults.h"
#include "random/fixture.h"
#include "random/trials.h"
#include "side_by_side/sabotage.h"
#include "support/error.h"
#include "support/hash.h"

namespace bpftrim {
namespace {

constexpr std::size_t kLargestBatch = 20;

struct RandomCommand {
  std::string name;
  ProgramRecipe recipe;
  /// How many objects one trial takes.
  std::size_t inputs = 1;
  std::function<RandomTrial(std::span<const RandomProgram>, Kernel&, Random&)> prepare;
  /// Steps and passes that even a short run must have compared.
  std::vector<std::string> steps;
};

std::ostream& operator<<(std::ostream& out, const RandomCommand& command) { return out << command.name; }

template <auto Prepare>
RandomTrial of_one(std::span<const RandomProgram> programs, Kernel& kernel, Random& random) {
  return Prepare(programs.front(), kernel, random);
}

std::vector<RandomCommand> all_commands() {
  return {{"optimize",
           {},
           1,
           of_one<plain_trial>,
           {"thread-jump", "switch", "merge-tails", "coalesce", "move-blocks", "reuse"}},
          {"tail_calls", {.has_stages = true}, 1, of_one<tail_call_trial>},
          {"chain", {.needs_xdp = true}, 2, chain_trial},
          {"specialize",
           {.lookup_rarity = 2},
           1,
           of_one<specialization_trial>,
           {"empty", "compares", "hashed", "hot-keys", "uniform"}}};
}

struct TrialCounts {
  std::size_t trials = 0;
  /// By the kernel, before any change, or by the command.
  std::size_t refused = 0;
  std::size_t unloadable = 0;
  std::size_t compared = 0;
  std::size_t differing = 0;
  std::size_t changed = 0;
  /// A trap in one changed block, picked at random, made the comparison fail.
  std::size_t reached = 0;
  std::size_t steps = 0;
};

class RandomCommands : public RandomInKernel, public testing::WithParamInterface<RandomCommand> {
 protected:
  void run_batch(std::size_t number, std::size_t size) {
    const std::size_t inputs = GetParam().inputs;
    const std::vector<RandomProgram> programs = batch_of_programs(number, size * inputs, GetParam().recipe, seeds_);
    for (std::size_t first = 0; first < programs.size(); first += inputs)
      run_trial(std::span(programs).subspan(first, inputs), counts[source_of_batch(number)]);
  }

  std::map<std::string, TrialCounts> counts;
  std::map<std::string, std::size_t> step_names;

 private:
  void run_trial(std::span<const RandomProgram> programs, TrialCounts& count) {
    ++count.trials;
    const ProgramRecipe& recipe = programs.front().recipe;
    Random choices(~recipe.seed);
    const std::string name = fmt::format("{}-{:016x}", GetParam().name, recipe.seed);
    std::optional<RandomTrial> trial;
    try {
      trial = GetParam().prepare(programs, *kernel, choices);
      compare(name, *trial, optimized(*trial, recipe.isa, choices), choices, count);
    } catch (const std::exception& error) {
      if (!trial && dynamic_cast<const InputError*>(&error) != nullptr) {
        ++count.refused;
        std::cout << name << " is refused: " << error.what() << '\n';
      } else {
        ADD_FAILURE() << name << " throws: " << error.what() << '\n' << (trial ? trial->text : programs.front().text);
      }
    }
  }

  /// What the other commands make is large, so the search is shallower there, or left out.
  OptimizedObject optimized(const RandomTrial& trial, int isa, Random& choices) {
    const std::size_t effort = GetParam().name == "optimize" ? 0 : choices.below(8);
    if (effort > 2) return {trial.start};
    return optimizer_.optimize(trial.start, isa, choices, effort == 0 ? Depth::Pairs : Depth::Singles, proposals_);
  }

  void compare(const std::string& name, const RandomTrial& trial, const OptimizedObject& result, Random& choices,
               TrialCounts& count) {
    const std::optional<RandomFault> fault = fault_of(trial, *kernel, result.object);
    if (fault && !fault->loads) {
      ++count.unloadable;
      std::cout << fault->text << ", in " << keep(name, trial, result) << '\n';
      return;
    }
    ++count.compared;
    count.differing += fault ? 1 : 0;
    if (fault) ADD_FAILURE() << fault->text << ", in " << keep(name, trial, result);
    count_changes(trial, result, choices, count);
  }

  void count_changes(const RandomTrial& trial, const OptimizedObject& result, Random& choices, TrialCounts& count) {
    for (const GroupRecord& group : result.rewrites.groups) {
      count.steps += group.steps.size();
      for (const StepRecord& step : group.steps) ++step_names[step.name];
    }
    for (const std::string& pass : trial.passes) ++step_names[pass];
    const std::size_t entry = index_of(result.object, trial.entry);
    const Code& code = result.object.functions()[entry].code;
    const std::vector<Position> places = changed_blocks(trial.original, code);
    if (places.empty()) return;
    ++count.changed;
    const Bytes trapped = result.object.with_code({{entry, with_trap(code, choices.pick(places))}});
    const std::optional<RandomFault> fault = fault_of(trial, *kernel, Object::parse(trapped, "trapped.o"));
    count.reached += fault && fault->loads ? 1 : 0;
  }

  /// Writes all that it takes to study a result into a folder, and names that.
  std::string keep(const std::string& name, const RandomTrial& trial, const OptimizedObject& result) {
    const std::filesystem::path folder = std::filesystem::path(BPFTRIM_BINARY_DIR) / "random" / name;
    create_directories(folder);
    write_file(folder / "source.txt", trial.text);
    write_file(folder / "random.o", trial.start.bytes());
    write_file(folder / "result.o", result.object.bytes());
    write_file(folder / "rewrites.txt", result.rewrites.text());
    write_file(folder / "reduced.txt", reduced(trial, *kernel, result.rewrites));
    return folder;
  }

  /// Each command gets programs of its own.
  Random seeds_{mix(seed(), GetParam().name.size())};
  UncheckedOptimizer optimizer_;
  std::size_t proposals_ = count_from("BPFTRIM_RANDOM_PROPOSALS", 0);
};

TEST_P(RandomCommands, GiveResultsThatRunAsTheOriginalsDo) {
  const std::size_t trials =
      count_from("BPFTRIM_RANDOM_PROGRAMS", 48) / GetParam().inputs / (GetParam().recipe.has_stages ? kStages : 1);
  const std::size_t size = std::clamp<std::size_t>(trials / kKindsOfBatch, 1, kLargestBatch);
  for (std::size_t done = 0; done < trials; done += size) run_batch(done / size, std::min(size, trials - done));

  for (const auto& [source, count] : counts) {
    std::cout << fmt::format(
        "{} from {}: {} trials, {} refused, {} unloadable, {} compared, {} differ, {} changed, "
        "{} reached, {} steps\n",
        GetParam().name, source, count.trials, count.refused, count.unloadable, count.compared, count.differing,
        count.changed, count.reached, count.steps);
    EXPECT_GE(4 * count.compared, 3 * count.trials) << source;
    EXPECT_GE(4 * count.changed, 3 * count.compared) << source;
    EXPECT_GE(3 * count.reached, count.changed) << source;
  }
  std::cout << step_names.size() << " kinds of change:";
  for (const auto& [name, count] : step_names) std::cout << fmt::format(" {} {}", count, name);
  std::cout << '\n';
  for (const std::string& step : GetParam().steps) EXPECT_TRUE(step_names.contains(step)) << step;
}

INSTANTIATE_TEST_SUITE_P(Each, RandomCommands, testing::ValuesIn(all_commands()), testing::PrintToStringParamName());

}  // namespace
}  // namespace bpftrim
