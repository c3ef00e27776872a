#include <linux/bpf.h>

#include <algorithm>

#include "include/bpftrim/manifest.h"
#include "passes/specialize/manifest.h"
#include "passes/specialize/result.h"

namespace bpftrim {
namespace {

Manifest::Map describe(const ObjectPlan& plan, const SnapshotModel& premise) {
  Manifest::Map map{.name = premise.name(), .shape = premise.shape()};
  if (!premise.has_values) map.flags |= BPFTRIM_KEYS_ONLY;
  if (premise.is_frozen) map.flags |= BPFTRIM_FROZEN;
  if (premise.is_written) {
    const std::set<Bytes>& keys = plan.copied_keys.at(&premise);
    map.flags |= BPFTRIM_LISTED_ONLY;
    map.listed_keys.assign(keys.begin(), keys.end());
    map.site_guard = plan.site_guard_of(premise);
  }
  add_up(map, premise.entries);
  return map;
}

MapDefinition samples_map(const std::vector<Sampler>& samplers) {
  const std::uint32_t key_size = std::ranges::max(samplers, {}, &Sampler::key_size).key_size;
  return {BPFTRIM_SAMPLES,
          {BPF_MAP_TYPE_PERCPU_ARRAY, sizeof(std::uint32_t), (kSampledKeyOffset + key_size + 7) / 8 * 8},
          samplers.back().header + 1 + samplers.back().ring_size};
}

Additions additions_for(const ObjectPlan& plan, const UnfoldedFunctions& functions) {
  std::set<RefId> used;
  for (const auto& [index, function] : functions) {
    for (const Insn& insn : function.code) used.insert(insn.ref);
  }
  const std::set<const SnapshotModel*> premises = relied_on(plan, functions);
  Additions additions;
  if (premises.empty() && plan.samplers.empty() && used.lower_bound(kFirstAddedRef) == used.end()) return additions;

  const PrivateData& data = plan.data;
  Manifest manifest{.marks_offset = data.marks_offset(), .marks_size = data.marks_size()};
  for (const SnapshotModel& premise : plan.premises) {
    if (!premises.contains(&premise)) continue;
    manifest.maps.push_back(describe(plan, premise));
    if (!premise.is_frozen) used.insert(kGuardRef);
    if (premise.is_written) used.insert(kStateRef);
  }
  if (used.contains(kGuardRef)) {
    manifest.version = plan.version;
    additions.sections[kGuardRef] = {BPFTRIM_GUARD, "bpftrim_guard", Bytes(sizeof manifest.version)};
  }
  if (used.contains(kStateRef) || !plan.samplers.empty() || data.marks_size() != 0)
    additions.sections[kStateRef] = {BPFTRIM_STATE, "bpftrim_state",
                                     Bytes((data.marks_offset() + data.marks_size() + 7) / 8 * 8)};
  if (!plan.samplers.empty()) additions.maps[kSamplesRef] = samples_map(plan.samplers);
  additions.sections[kTablesRef] = {BPFTRIM_TABLES, "bpftrim_tables", data.tables()};
  write_manifest(manifest, additions.sections[kTablesRef].data);
  return additions;
}

}  // namespace

std::set<const SnapshotModel*> relied_on(const ObjectPlan& plan, const UnfoldedFunctions& functions) {
  std::set<const SnapshotModel*> premises;
  for (const auto& [index, function] : functions) {
    const Reliance& reliance = function.reliance;
    for (const auto& [at, lookup] : plan.functions.at(index).lookups) {
      if (reliance.known_keys.contains(at) || reliance.probed.contains(at) || reliance.assumed_uniform.contains(at))
        premises.insert(lookup.premise);
    }
  }
  return premises;
}

Object result_object(const ObjectPlan& plan, const UnfoldedFunctions& functions) {
  std::map<std::size_t, Code> bodies;
  for (const auto& [index, function] : functions) bodies[index] = function.code;
  Object object = with_constants(plan.survey.object, plan.specialization.constants);
  const Additions additions = additions_for(plan, functions);
  if (bodies.empty() && additions.sections.empty()) return object;
  return Object::parse(with_additions(object, std::move(bodies), additions), "the result");
}

}  // namespace bpftrim
