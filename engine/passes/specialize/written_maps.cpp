#include <algorithm>

#include "passes/specialize/object_plan.h"

// Plans for maps that the programs write, such as connection tables.

namespace bpftrim {
namespace {

/// Each takes an analysis of the function.
constexpr std::size_t kMostTriedKeys = 8;

bool is_write(const AccessSite& site) { return site.access == MapAccess::Update || site.may_write; }

std::optional<LookupArguments> guarded_arguments(const SpecializationGoal& goal, const SnapshotModel& model,
                                                 const AccessSite& site) {
  const auto found = goal.arguments_at(site, *model.use);
  const auto* arguments = std::get_if<LookupArguments>(&found);
  if (arguments == nullptr || !can_use_entry_guards(model, site, *arguments)) return std::nullopt;
  return *arguments;
}

std::optional<WritePlan> plan_write(const SpecializationGoal& goal, const SnapshotModel& model, const AccessSite& site,
                                    PrivateData& data) {
  const EntryGuards* guards = data.guards_of(model);
  const auto arguments = guards == nullptr ? std::nullopt : guarded_arguments(goal, model, site);
  if (!arguments) return std::nullopt;
  WritePlan write{&model, *arguments};
  if (site.access == MapAccess::Lookup) {
    KeyCounts copied;
    for (const auto& [key, number] : guards->numbers) copied[key] = guards->numbers.size() - number;
    write.read_only_keys = find_read_only_keys(goal, model, site, *arguments, copied);
  }
  std::vector<StageRow> rows;
  for (const auto& [key, number] : guards->numbers) {
    if (!write.read_only_keys || !write.read_only_keys->has(key)) rows.push_back({key, &model.entries.at(key), number});
  }
  if (rows.empty()) return write;
  const KeyShape shape = key_shape(goal.survey.typed[site.function].value(), site.at, *arguments, false);
  auto stage =
      StageWriter(shape, model, isa_for(goal, site.function), data).hashed(Bytes(model.shape().key_size, 0xff), rows);
  if (!stage) return std::nullopt;
  write.finder = std::move(stage->code);
  write.clearing = site_guard_clearing(goal.site_guard_of(model));
  return write;
}

}  // namespace

bool takes_entry_guards(const SpecializationGoal& goal, const SnapshotModel& model) {
  if (!model.is_written || model.use->is_held || goal.survey.is_first_edition) return false;
  // They are of no use if every update clears the site guard, or no lookup can test them.
  const auto has_one = [&](MapAccess access) {
    return std::ranges::any_of(model.use->sites, [&](const AccessSite& site) {
      return site.access == access && guarded_arguments(goal, model, site);
    });
  };
  return has_one(MapAccess::Lookup) && (model.is_written_in_place || has_one(MapAccess::Update));
}

std::optional<KeyClass> find_read_only_keys(const SpecializationGoal& goal, const SnapshotModel& model,
                                            const AccessSite& lookup, const LookupArguments& arguments,
                                            const KeyCounts& samples) {
  const auto is_only_read = [&](const KeyClass& keys) {
    return accesses_for_keys(goal.survey, *model.use, lookup, arguments, keys).empty();
  };
  const std::size_t size = model.shape().key_size;
  if (is_only_read(KeyClass::any(size))) return KeyClass::any(size);
  std::vector<std::pair<Bytes, std::uint32_t>> hottest(samples.begin(), samples.end());
  std::ranges::stable_sort(hottest, std::greater(), [](const auto& sample) { return sample.second; });
  hottest.resize(std::min(hottest.size(), kMostTriedKeys));
  const KeyShape shape = key_shape(goal.survey.typed[lookup.function].value(), lookup.at, arguments, false);
  for (const auto& [key, count] : hottest) {
    KeyClass keys{Bytes(size, 0xff), key};
    if (!is_only_read(keys)) continue;
    const auto forget = [&](std::size_t offset, std::size_t count) {
      KeyClass more = keys;
      std::fill_n(&more.mask[offset], count, 0);
      std::fill_n(&more.value[offset], count, 0);
      const bool is_enough = is_only_read(more);
      if (is_enough) keys = std::move(more);
      return is_enough;
    };
    for (const KeyWord word : shape.words) {
      if (forget(word.offset, word.size) || word.size == 1) continue;
      for (int byte = 0; byte < word.size; ++byte) forget(word.offset + byte, 1);
    }
    return keys;
  }
  return std::nullopt;
}

// A capture is run on one CPU, and a table for each CPU has a flow only where its packets arrive.
KeyCounts spread_over_inner_maps(const SnapshotModel& model, const KeyCounts& samples) {
  const auto own_part = [&](const Bytes& key) { return Bytes(key.begin() + model.use->outer_key_size, key.end()); };
  KeyCounts own;
  for (const auto& [key, count] : samples) own[own_part(key)] += count;
  KeyCounts spread;
  std::set<Bytes> found;
  for (const auto& [key, value] : model.entries) {
    if (const auto count = own.find(own_part(key)); count != own.end()) {
      spread[key] = count->second;
      found.insert(count->first);
    }
  }
  for (const auto& [key, count] : samples) {
    if (!found.contains(own_part(key))) spread[key] = count;
  }
  return spread;
}

void plan_writes(const SpecializationGoal& goal, const SnapshotModel& model, SpecializationProposal& proposal) {
  PrivateData& data = proposal.data;
  if (const auto guards = data.entry_guards.find(&model); guards != data.entry_guards.end()) {
    data.add_marks(-(data.marks_offset() + data.marks_size()) % sizeof(bpftrim_entry_guard));
    guards->second.offset = data.add_marks(guards->second.size());
  }
  for (const AccessSite& site : model.use->sites) {
    if (!is_write(site)) continue;
    FunctionPlan& plan = proposal.plans.at(site.function);
    if (std::optional<WritePlan> write = plan_write(goal, model, site, data)) {
      plan.writes.emplace(site.at, std::move(*write));
    } else {
      plan.clearings[site.at].push_back(site_guard_clearing(goal.site_guard_of(model)));
    }
  }
}

}  // namespace bpftrim
