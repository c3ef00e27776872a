#include "proof/specialize/goal.h"

#include <fmt/core.h>
#include <linux/bpf.h>

#include <algorithm>
#include <bit>

#include "bpf/context_fields.h"
#include "bpf/helpers.h"
#include "elf/environments.h"
#include "include/bpftrim/manifest.h"
#include "proof/specialize/block_writer.h"
#include "proof/specialize/manifest.h"
#include "support/hash.h"
#include "support/text.h"

namespace bpftrim {
namespace {

/// A load reaches no further from its base.
constexpr std::uint32_t kLastOffset = 0x7ff8;
constexpr std::uint32_t kMostSlack = 1 << 24;

void validate_snapshot(const ObjectSurvey& survey, const Snapshot& snapshot) {
  const MapUse* use = survey.use_of(snapshot.map);
  if (use == nullptr) throw InputError(fmt::format("the object has no map {}", printable(snapshot.map)));
  validate_entries(*use, snapshot);
  if (snapshot.slack > kMostSlack)
    throw InputError(fmt::format("map {} can have a slack of at most {}", snapshot.map, kMostSlack));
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

std::vector<SnapshotModel> models_of(const ObjectSurvey& survey, const Specialization& specialization) {
  validate_specialization(survey, specialization);
  std::vector<SnapshotModel> models;
  for (const Snapshot& snapshot : specialization.snapshots) {
    const MapUse& use = *survey.use_of(snapshot.map);
    if (!snapshot_obstacle(survey, use, snapshot, specialization.excluded)) models.emplace_back(use, snapshot);
  }
  return models;
}

/// Another snapshot gets another version, so that a control plane which writes the old one arms nothing.
std::uint32_t version_of(const std::vector<SnapshotModel>& models) {
  std::uint64_t hash = 0;
  for (const SnapshotModel& model : models) {
    Manifest::Map sum;
    add_up(sum, model.entries);
    hash = mix(hash, sum.checksum);
  }
  return hash >> 33 | 1;
}

/// A helper may read a spilled pointer as a key, but no verifier lets a program hash one.
bool may_hold_pointer(const TypedCode& code, Position lookup, const LookupArguments& arguments) {
  if (!arguments.key_in_frame) return false;
  // Any 8 bytes that were loaded count as foreign, and only tracing programs tend to load pointers.
  const Kinds pointers =
      kind::kPointers & ~(code.environment().hook == Hook::Other ? 0 : kind::kForeign | kind::kContext);
  const TypeState types = code.types_at(lookup);
  const int begin = kStackSize + *arguments.key_in_frame;
  const auto slots = std::span(types.slots).subspan(begin / 8, (begin % 8 + arguments.key_size + 7) / 8);
  return std::ranges::any_of(slots, [&](Type slot) { return slot.may_be(pointers); });
}

}  // namespace

void validate_specialization(const ObjectSurvey& survey, const Specialization& specialization) {
  if (survey.object.image().find_section(BPFTRIM_TABLES))
    throw InputError("the object is already specialized; give the one that the compiler made");
  validate_timestamps(survey.object.functions());
  for (const Snapshot& snapshot : specialization.snapshots) {
    validate_snapshot(survey, snapshot);
    if (std::ranges::count(specialization.snapshots, snapshot.map, &Snapshot::map) > 1)
      throw InputError(fmt::format("map {} is given twice", snapshot.map));
  }
  given_bytes(survey.object, specialization.constants);
  if (!std::has_single_bit(specialization.ring_size) || specialization.version >> 31 != 0)
    throw InputError("the size of a ring must be a power of two, and a version below 2^31");
}

SpecializationGoal::SpecializationGoal(const ObjectSurvey& object_survey, const Specialization& given)
    : survey(object_survey),
      specialization(given),
      models(models_of(survey, given)),
      constants(given_bytes(survey.object, given.constants)),
      version(given.version != 0 ? given.version : version_of(models)) {}

bool SpecializationGoal::may_change(std::size_t function) const {
  return function < survey.typed.size() && survey.typed[function] &&
         !specialization.excluded.contains(survey.object.function(function).name);
}

std::optional<std::vector<CodePoint>> SpecializationGoal::selector_calls(std::size_t callee) const {
  const Object& object = survey.object;
  if (object.function(callee).is_program || survey.linkage.functions[callee].is_global) return std::nullopt;
  Environments narrow(object, {.narrows_static_calls = true, .narrows_global_calls = true});
  std::vector<CodePoint> calls;
  for (std::size_t caller = 0; caller < object.functions().size(); ++caller) {
    if (std::ranges::count(object.function(caller).callees, callee) == 0) continue;
    if (!may_change(caller)) return std::nullopt;
    const TypedCode& code = survey.typed[caller].value();
    const Environment environment = narrow.of(caller);
    for (Position at = 0; at < code.code().size(); ++at) {
      const Insn& insn = code[at];
      if ((insn.op != Op::Call && insn.op != Op::LoadImm) || object.callee_at(caller, insn.origin) != callee) continue;
      if (insn.op != Op::Call || (arguments_of(insn, environment) & reg_bit(kSelectorArgument)) != 0)
        return std::nullopt;
      calls.emplace_back(caller, at);
    }
  }
  return calls;
}

std::variant<LookupArguments, std::string> SpecializationGoal::arguments_at(const AccessSite& site,
                                                                            const MapUse& use) const {
  if (!may_change(site.function)) return "its function is excluded";
  const TypedCode& code = survey.typed[site.function].value();
  const std::int64_t helper = code[site.at].imm;
  if (site.access > MapAccess::Update || helper > BPF_FUNC_map_delete_elem) return "its helper is not specialized";
  const TypeState types = code.types_at(site.at);
  const Type key = types.regs[2];
  LookupArguments arguments{.key_size = use.definition.shape.key_size - use.outer_key_size,
                            .spare_slot = survey.spare_slots[site.function],
                            .outer_key_size = use.outer_key_size};
  if (key.is_exact(kind::kStack) && key.value >= -kStackSize && key.value + std::int64_t{arguments.key_size} <= 0)
    arguments.key_in_frame = static_cast<std::int16_t>(key.value);
  const Kinds places = key.kinds & kind::kPointers;
  arguments.is_key_private =
      arguments.key_in_frame || (!survey.is_first_edition && (places == kind::kStack || places == kind::kPacket));
  if (survey.is_plain(site, use)) {
    arguments.map = static_cast<RefId>(types.regs[1].value);
  } else if (survey.is_first_edition || use.is_held || !arguments.spare_slot) {
    return "it may be in another map as well, and nothing can tell which";
  }
  if (survey.is_first_edition && key.may_be(kind::kStack) && !arguments.key_in_frame)
    return "its key lies at no fixed place on the stack";
  if (may_hold_pointer(code, site.at, arguments)) return "its key may hold a pointer";
  return arguments;
}

bool SpecializationGoal::needs_fallback_test(const AccessSite& site, const SnapshotModel& model) const {
  return model.is_frozen && survey.calls.may_decide_anchor(site.function, site.at);
}

std::uint32_t SpecializationGoal::site_guard_of(const SnapshotModel& model) const {
  return (&model - models.data()) * sizeof(bpftrim_site_guard);
}

std::uint32_t SpecializationGoal::sample_rate_of(std::size_t sampler) const {
  return (models.size() * sizeof(bpftrim_site_guard) + 7) / 8 * 8 + sampler * sizeof(std::uint32_t);
}

std::uint32_t SpecializationGoal::end_of_counters(std::size_t model_count) const {
  constexpr std::uint32_t kLine = sizeof(bpftrim_insertions);
  std::uint32_t end = sample_rate_of(specialization.sampled.size());
  for (const SnapshotModel& model : std::span(models).first(model_count)) {
    if (survey.is_first_edition || !model.is_written || !model.needs_marks) continue;
    end = (end + kLine - 1) / kLine * kLine + kLine * (model.use->outer_key_size == 0 ? 1 : kCountedInnerMaps);
  }
  return end;
}

std::uint32_t SpecializationGoal::counters_of(const SnapshotModel& model) const {
  constexpr std::uint32_t kLine = sizeof(bpftrim_insertions);
  return (end_of_counters(&model - models.data()) + kLine - 1) / kLine * kLine;
}

PrivateData SpecializationGoal::empty_data() const {
  if (sample_rate_of(specialization.sampled.size()) > kLastOffset)
    throw InputError("there are too many maps and samplers for one object");
  return {manifest_size(models.size()), end_of_counters(models.size())};
}

}  // namespace bpftrim
