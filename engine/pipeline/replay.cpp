#include "pipeline/replay.h"

#include <algorithm>
#include <deque>

#include "pipeline/group_work.h"
#include "support/parallel.h"

namespace bpftrim {

void with_replay_solvers(std::size_t count, std::size_t threads,
                         const std::function<void(std::size_t, Solver&)>& task) {
  VerdictCache cache;
  std::deque<Solver> solvers;
  while (solvers.size() < threads) solvers.emplace_back(cache, kReplayEffort);
  for_each_in_parallel(count, threads, [&](std::size_t index, std::size_t thread) { task(index, solvers[thread]); });
}

std::vector<Replayed> replay(const std::vector<Input>& inputs, const RewriteFile& file, std::size_t threads) {
  std::vector<Replayed> results(inputs.size());
  std::deque<GroupWork> works;
  std::vector<const GroupRecord*> records;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    for (const Group& group : inputs[i].groups) {
      const GroupRecord* record = file.find(group.fingerprint, inputs[i].name);
      if (record == nullptr) {
        results[i].stale_groups.push_back(group.name);
        continue;
      }
      works.emplace_back(inputs[i], group, record->settings, CostProfile{}, 0);
      records.push_back(record);
      results[i].steps += record->steps.size();
      if (!record->steps.empty()) results[i].settings.push_back(record->settings);
    }
  }

  with_replay_solvers(works.size(), threads, [&](std::size_t index, Solver& solver) {
    works[index].replay(*records[index], file.name, solver);
  });

  for (std::size_t i = 0; i < inputs.size(); ++i) {
    std::map<std::size_t, Code> bodies;
    for (const GroupWork& work : works) {
      if (&work.input() == &inputs[i]) work.add_bodies(bodies);
    }
    results[i].bytes = inputs[i].object.with_code(bodies);
    results[i].slots = inputs[i].slots();
    for (const auto& [index, code] : bodies) results[i].slots -= inputs[i].function(index).slots - slot_count(code);
  }
  return results;
}

std::vector<std::string> assumptions_of(const std::vector<Settings>& settings) {
  std::vector<std::string> sentences{
      "The original is memory-safe, as a verifier that accepts it has shown.",
      "Each program runs as the type that its section names.",
      "Helpers keep to their prototypes, and maps to their declared key and value sizes, unless named as resizable."};
  if (std::ranges::any_of(settings, [](const Settings& each) { return each.rules.merge_shared; })) {
    sentences.emplace_back(
        "merge-shared: nothing else reads or writes a map value or a global between two calls of the program.");
  }
  if (std::ranges::any_of(settings, [](const Settings& each) { return each.rules.atomic_add; })) {
    sentences.emplace_back(
        "atomic-add: an atomic add may stand for a load, an add and a store, although it is slower.");
  }
  return sentences;
}

}  // namespace bpftrim
