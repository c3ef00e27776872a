#include "passes/specialize/specializer.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <limits>

#include "analysis/values/loops.h"
#include "bpf/context_fields.h"
#include "bpf/encoding.h"
#include "bpf/loader_shapes.h"
#include "include/bpftrim/manifest.h"
#include "passes/specialize/result.h"
#include "support/text.h"

namespace bpftrim {
namespace {

/// Copies of blocks may add this much, and the function's own size.
constexpr int kMostAddedSlots = 2000;

/// An application may look for each placeholder once.
bool repeats_placeholder(CodeView compiled, CodeView code) {
  return std::ranges::any_of(compiled, [&](const Insn& insn) {
    // The copies of a branch have other labels, and may have the opposite condition.
    const auto has_it = [&](const Insn& other) { return is_placeholder(other) && other.imm == insn.imm; };
    return is_placeholder(insn) && std::ranges::count_if(code, has_it) > std::ranges::count_if(compiled, has_it);
  });
}

/// The finest unfolding that is not too large, proved. Nothing if even the plainest has jumps that are too far.
std::optional<UnfoldedFunction> unfold_to_fit(const FunctionPlan& plan, PrivateData& data,
                                              const std::set<Position>& guarded) {
  const int most_slots = 2 * slot_count(plan.code->code()) + kMostAddedSlots;
  for (const Splitting splitting : {Splitting::ByValues, Splitting::ByEntries, Splitting::ByGuard, Splitting::Never}) {
    const auto unfolding = unfold(plan, data, splitting, guarded,
                                  splitting == Splitting::Never ? std::numeric_limits<int>::max() : most_slots);
    if (!unfolding) continue;
    UnfoldedFunction function = check_unfolding(*unfolding, plan, data);
    if (splitting != Splitting::Never && repeats_placeholder(plan.code->code(), function.code)) continue;
    // Folding may have removed what kept a kernel from deleting spills. The optimizer rejoins the lines where it can.
    for (Position at = 0; at < function.code.size(); ++at) {
      if (fast_call_at(function.code, at, plan.code->environment())) part_from_fills(function.code, at);
    }
    // The optimizer drops these jumps where no kernel needs them.
    close_loops_with_jumps(function.code);
    if (!encoding_problem(function.code)) return function;
  }
  return std::nullopt;
}

/// A first unfolding shows which lookups are answered and which uniform fields are read. The second pays for no more.
std::optional<UnfoldedFunction> specialize_function(FunctionPlan& plan, PrivateData& data) {
  std::optional<UnfoldedFunction> trial = unfold_to_fit(plan, data, {});
  if (!trial || plan.lookups.empty()) return trial;
  std::set<Position> guarded;
  for (auto& [at, lookup] : plan.lookups) {
    lookup.assumes_uniform &= trial->reliance.uniform.contains(lookup.premise);
    if (trial->reliance.known_keys.contains(at) || trial->reliance.probed.contains(at)) guarded.insert(at);
  }
  return unfold_to_fit(plan, data, guarded);
}

/// Folds no given constant in a function that would lose a call which an extension depends on. The verifier knows those
/// constants anyway. A lookup cannot cost such a call, since its real lookup stays within reach.
std::optional<UnfoldedFunction> specialize_keeping_anchors(const ReplaceableCalls& calls, std::size_t index,
                                                           FunctionPlan& plan, PrivateData& data) {
  static const GivenBytes no_constants;
  const CallAnchors anchors = calls.from(index, plan.code->code());
  const auto loses_anchor = [&](const std::optional<UnfoldedFunction>& function) {
    return function && !calls.from(index, function->code).includes(anchors);
  };
  std::optional<UnfoldedFunction> function = specialize_function(plan, data);
  if (!loses_anchor(function)) return function;
  plan.given = &no_constants;
  function = specialize_function(plan, data);
  require(!loses_anchor(function), "a call is gone that an extension depends on");
  return function;
}

bool is_changed(const FunctionPlan& plan, const UnfoldedFunction& function) {
  const auto has_sampler = [](const auto& lookup) { return !lookup.second.sampler.empty(); };
  const Reliance& reliance = function.reliance;
  return !plan.clearings.empty() || std::ranges::any_of(plan.lookups, has_sampler) || !reliance.known_keys.empty() ||
         !reliance.probed.empty() || !reliance.folded_loads.empty();
}

void validate_snapshot(const ObjectSurvey& survey, const Snapshot& snapshot) {
  const MapUse* use = survey.use_of(snapshot.map);
  if (use == nullptr) throw InputError(fmt::format("the object has no map {}", printable(snapshot.map)));
  validate_entries(use->definition, snapshot);
  if (!snapshot.is_frozen) return;
  for (const MapAccess write : {MapAccess::Update, MapAccess::ValueWrite}) {
    if (const AccessSite* site = use->find(write)) {
      throw InputError(fmt::format("map {} cannot be frozen: {} {}", snapshot.map,
                                   write == MapAccess::Update ? "it is updated" : "its values are written",
                                   place_of(survey.object, *site)));
    }
  }
}

void validate_timestamps(const std::vector<Function>& functions) {
  for (std::size_t index = 0; index < functions.size(); ++index) {
    if (!functions[index].is_program || !timestamp_use(functions, index).has_both()) continue;
    throw InputError(
        fmt::format("{} uses both tstamp and tstamp_type. A load of the latter changes the former even where it "
                    "never runs, so no code can be folded away",
                    functions[index].name));
  }
}

void validate_traffic(const ObjectSurvey& survey, const Specialization& specialization) {
  for (const MapUse& use : survey.uses) {
    for (const AccessSite& site : use.sites) {
      const auto traffic = specialization.traffic.find(site.id);
      if (traffic == specialization.traffic.end() || !survey.is_plain_lookup(site, use)) continue;
      for (const auto& [key, count] : traffic->second) {
        if (key.size() != use.definition.shape.key_size)
          throw InputError(
              fmt::format("a key sampled {} does not fit map {}", place_of(survey.object, site), use.definition.name));
      }
    }
  }
}

}  // namespace

struct Specializer::Memory {
  Memory(Object object, const std::set<std::string>& resizable_maps) : survey(std::move(object), resizable_maps) {}

  ObjectSurvey survey;
  VerdictCache verdicts;
  Solver solver{verdicts, kReplayEffort};
};

Specializer::Specializer(Object object, const std::set<std::string>& resizable_maps)
    : memory_(std::make_unique<Memory>(std::move(object), resizable_maps)) {}

Specializer::~Specializer() = default;

const Object& Specializer::object() const { return memory_->survey.object; }

const std::vector<MapUse>& Specializer::uses() const { return memory_->survey.uses; }

std::optional<std::string> Specializer::obstacle(const Snapshot& snapshot) const {
  const MapUse* use = memory_->survey.use_of(snapshot.map);
  return use == nullptr ? "the object has no such map" : snapshot_obstacle(memory_->survey, *use, snapshot);
}

void Specializer::validate(const Specialization& specialization) const {
  const ObjectSurvey& survey = memory_->survey;
  if (survey.object.image().find_section(BPFTRIM_TABLES))
    throw InputError("the object is already specialized; give the one that the compiler made");
  validate_timestamps(object().functions());
  for (const Snapshot& snapshot : specialization.snapshots) {
    validate_snapshot(survey, snapshot);
    if (std::ranges::count(specialization.snapshots, snapshot.map, &Snapshot::map) > 1)
      throw InputError(fmt::format("map {} is given twice", snapshot.map));
  }
  validate_traffic(survey, specialization);
  given_bytes(survey.object, specialization.constants);
  if (!std::has_single_bit(specialization.ring_size) || specialization.version >> 31 != 0)
    throw InputError("the size of a ring must be a power of two, and a version below 2^31");
}

std::set<SiteId> Specializer::sites_to_sample(const Specialization& specialization) const {
  validate(specialization);
  return sites_that_depend_on_traffic(memory_->survey, specialization);
}

SpecializedObject Specializer::specialize(const Specialization& specialization) {
  validate(specialization);
  ObjectPlan plan(memory_->survey, specialization, memory_->solver);
  UnfoldedFunctions functions;
  for (auto& [index, function_plan] : plan.functions) {
    if (function_plan.lookups.empty() && function_plan.clearings.empty() && plan.constants.empty()) continue;
    std::optional<UnfoldedFunction> function =
        specialize_keeping_anchors(plan.survey.calls, index, function_plan, plan.data);
    if (!function) {
      Specialization without = specialization;
      without.excluded.insert(object().functions()[index].name);
      return specialize(without);
    }
    if (is_changed(function_plan, *function)) functions.emplace(index, std::move(*function));
  }
  return {result_object(plan, functions), result_report(plan, functions), plan.samplers};
}

}  // namespace bpftrim
