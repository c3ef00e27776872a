#include "random/trials.h"

#include <fmt/core.h>
#include <linux/bpf.h>

#include <algorithm>
#include <deque>

#include "driver/group_work.h"
#include "driver/optimize/verifier_work.h"
#include "elf/environments.h"
#include "elf/link/cast_declarations.h"
#include "elf/toolchain.h"
#include "formats/cost_file.h"
#include "passes/calls/calls.h"
#include "passes/fuse/fuse.h"
#include "passes/verifier/work_search.h"
#include "support/error.h"
#include "support/threads.h"
#include "workload/comparison.h"

namespace bpftrim {
namespace {

TestRun run_of(Kernel& kernel, const Object& object, const std::string& entry, const std::vector<MapEntry>& entries,
               const std::vector<TestInput>& packets) {
  return kernel.test_run(object, index_of(object, entry), entries, packets);
}

/// Adds what one member of a chain has to what all have. The linker joins sections, and numbers the maps.
void add_as_linked(std::vector<MapEntry>& all, const std::vector<MapEntry>& more, std::size_t member) {
  for (MapEntry entry : more) {
    const bool is_section = entry.map.starts_with('.');
    if (is_section && member > 0) {
      std::ranges::copy(entry.value, std::back_inserter(std::ranges::find(all, entry.map, &MapEntry::map)->value));
      continue;
    }
    if (member > 0) entry.map += fmt::format("_{}", member + 1);
    all.push_back(std::move(entry));
  }
  std::ranges::stable_sort(all, {}, &MapEntry::map);
}

/// The members share nothing, so each can have all of its packets before the next has any.
Expectation chain_expectation(std::span<const RandomProgram> members, std::vector<TestInput> packets, Kernel& kernel,
                              Random& random) {
  Expectation expectation;
  std::vector<TestOutput>& outputs = expectation.run.outputs;
  for (const TestInput& input : packets) outputs.push_back({XDP_PASS, input.packet});
  for (std::size_t member = 0; member < members.size(); ++member) {
    packets.clear();
    for (const TestOutput& output : outputs) {
      if (output.result == XDP_PASS) packets.push_back({output.packet});
    }
    const std::vector<MapEntry> entries = any_entries(members[member].object, random);
    const TestRun alone = run_of(kernel, members[member].object, "p0", entries, packets);
    auto next = alone.outputs.begin();
    for (TestOutput& output : outputs) {
      if (output.result == XDP_PASS) output = *next++;
    }
    add_as_linked(expectation.entries, entries, member);
    add_as_linked(expectation.run.maps, alone.maps, member);
  }
  return expectation;
}

/// Most are for the oldest kernel, as the defaults are.
Settings any_settings(int isa, Random& random) {
  Settings settings{
      .rules = {.isa = random.one_in(10) ? 4 : isa, .atomic_add = random.one_in(4), .merge_shared = random.one_in(3)},
      .goal = random.pick(std::array{Goal::Size, Goal::Size, Goal::Size, Goal::Latency, Goal::Verifier})};
  if (random.one_in(6)) settings.oldest_kernel = {6, random.one_in(2) ? 1 : 12};
  if (settings.rules.isa == 4 && isa < 4) settings.oldest_kernel = {6, 12};
  return settings;
}

RandomTrial unrun_trial(const RandomProgram& program, Random& random) {
  return {.text = program.text,
          .originals = {program.object},
          .features = program.features.used(),
          .start = program.object,
          .packets = any_inputs(program, random)};
}

}  // namespace

void RandomTrial::expect_as(const Object& compiled, const std::vector<MapEntry>& entries, Kernel& kernel) {
  expectations.push_back({entries, run_of(kernel, compiled, "p0", entries, packets)});
}

std::optional<std::string> RandomTrial::difference(Kernel& kernel, const Object& result,
                                                   const Expectation& expectation) const {
  TestRun run = run_of(kernel, expectation.prepare(result), entry, expectation.entries, packets);
  // The maps that specialization adds are the result's own.
  std::erase_if(run.maps, [](const MapEntry& each) { return each.map.find("bpf") != std::string::npos; });
  return run_difference(expectation.run, run);
}

RandomTrial optimization_trial(const RandomProgram& program, Kernel& kernel, Random& random) {
  try {
    return plain_trial(program, kernel, random);
  } catch (const InputError&) {
    return unrun_trial(program, random);
  }
}

RandomTrial plain_trial(const RandomProgram& program, Kernel& kernel, Random& random) {
  RandomTrial trial = unrun_trial(program, random);
  trial.expect_as(program.object, any_entries(program.object, random), kernel);
  return trial;
}

RandomTrial tail_call_trial(const RandomProgram& program, Kernel& kernel, Random& random) {
  RandomTrial trial = plain_trial(program, kernel, random);
  trial.start = fuse({{"stages.o", program.object}}, {.assumes_empty_slots = true, .entries = {"p0"}}).object;
  trial.programs = {"p0", "p1", "p2"};
  return trial;
}

RandomTrial chain_trial(std::span<const RandomProgram> members, Kernel& kernel, Random& random) {
  const std::vector<TestInput> packets = any_packets(random);
  const Expectation expectation = chain_expectation(members, packets, kernel, random);
  Fusion fusion{.kind = FusionKind::Chain, .apart = {"state", "setting"}};
  for (const RandomMap& map : kRandomMaps) fusion.apart.emplace_back(map.name);
  std::vector<NamedObject> inputs;
  std::string text;
  std::vector<Object> originals;
  std::set<RandomFeature> features;
  for (const RandomProgram& member : members) {
    fusion.members.push_back({inputs.size()});
    inputs.push_back({fmt::format("member{}.o", inputs.size()), member.object});
    text += member.text + "then\n";
    originals.push_back(member.object);
    features.insert(member.features.used().begin(), member.features.used().end());
  }
  return {.text = text,
          .originals = originals,
          .features = features,
          .start = fuse(inputs, fusion).object,
          .entry = fusion.name,
          .packets = packets,
          .expectations = {expectation}};
}

Environment search_environment(const Object& object, std::size_t function) {
  Environments environments(object, {.narrows_static_calls = true, .allows_inlining = true});
  return Proved(environments, function).code()->environment();
}

Object after_steps(const Object& object, const RewriteFile& file, std::size_t count) {
  std::map<std::size_t, Environment> environments;
  std::map<std::size_t, Code> bodies;
  std::size_t taken = 0;
  for (const GroupRecord& group : file.groups) {
    for (const StepRecord& step : group.steps) {
      if (taken++ >= count) break;
      const std::size_t index = index_of(object, step.function);
      if (!environments.contains(index)) environments.emplace(index, search_environment(object, index));
      Code& code = bodies.try_emplace(index, object.function(index).code).first->second;
      code = stepped(code, step.resolve(environments.at(index)).edits_for(LineIndex(code)).value());
    }
  }
  std::map<std::size_t, MixedCode> changed;
  for (const auto& [index, code] : bodies) {
    if (!encode_alike(object.function(index).code, code))
      changed[index] = with_own_references(object, index, code, environments.at(index));
  }
  return Object::parse(with_cast_declarations(object, std::move(changed)), "result.o");
}

OptimizedObject UncheckedOptimizer::optimize(const Object& object, const ProgramRecipe& recipe, Random& random,
                                             Depth depth, std::uint64_t proposals) {
  const Input input = Input::of("random.o", "random.o", object);
  Settings settings = any_settings(std::max(std::min(recipe.isa, 3), input.isa()), random);
  if (recipe.is_about_calls) {
    settings.goal = Goal::Latency;
    settings.rules.merge_shared |= random.one_in(2);
    settings.rules.direct_reads = !random.one_in(4);
    settings.rules.inlining = random.one_in(2);
    if (random.one_in(4)) settings.oldest_kernel = {6, 12};
  }
  const CostProfile& costs = default_cost_profile();
  std::deque<GroupWork> works;
  std::vector<FunctionHistory*> functions;
  for (const Group& group : input.groups) {
    GroupWork& work = works.emplace_back(input, group, settings, costs, random.word());
    // Stages that are fused into the entry never run.
    if (group.name == "p1" || group.name == "p2") continue;
    attach_gauges(input, {&work}, nullptr, {}, {}, GaugeUse::Search);
    for (auto& [index, history] : work.functions) functions.push_back(&history);
  }
  for (FunctionHistory* function : functions) {
    if (function->gauge) reduce_work(*function, worker_, {});
    if (settings.goal == Goal::Latency) remove_calls(*function, worker_.solver, {}, {});
    sweep(*function, worker_, Depth::Singles);
    if (depth == Depth::Pairs) sweep(*function, worker_, depth);
  }
  if (proposals > 0) {
    const std::uint64_t last = counters_.chain_candidates + proposals;
    const Alarm alarm(std::chrono::steady_clock::time_point::max(), [&] { return counters_.chain_candidates > last; });
    Search(cache_, counters_, 1, alarm.token()).run_chains(functions);
  }
  RewriteFile rewrites;
  for (const GroupWork& work : works) rewrites.groups.push_back(work.record());
  const KernelVersion first_with_isa = settings.rules.isa == 4 ? KernelVersion{6, 6} : KernelVersion{};
  return {after_steps(object, rewrites), rewrites, std::max(settings.oldest_kernel, first_with_isa)};
}

}  // namespace bpftrim
