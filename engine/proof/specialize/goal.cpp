#include "proof/specialize/goal.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "bpf/context_fields.h"
#include "include/bpftrim/manifest.h"
#include "proof/specialize/manifest.h"
#include "support/hash.h"
#include "support/text.h"

namespace bpftrim {
namespace {

/// A load reaches no further from its base.
constexpr std::uint32_t kLastOffset = 0x7ff8;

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

/// Below all that the function is seen to use, unless something may reach there unseen.
std::optional<std::int16_t> spare_slot(const TypedCode& code) {
  const int depth = (code.stack_depth() + 7) / 8 * 8 + 8;
  if (depth > kStackSize) return std::nullopt;
  for (Position at = 0; at < code.code().size(); ++at) {
    for (const StackSpan& span : code.footprint(at).spans()) {
      if (span.begin < kStackSize - depth + 8) return std::nullopt;
    }
  }
  return static_cast<std::int16_t>(-depth);
}

/// Nothing for a key at an unknown place in the frame.
std::optional<LookupArguments> lookup_arguments(const TypedCode& code, Position lookup) {
  const TypeState types = code.types_at(lookup);
  const auto map = static_cast<RefId>(types.regs[1].value);
  LookupArguments arguments{.map = map, .key_size = code.environment().reference(map).map.key_size};
  const Type key = types.regs[2];
  if (!key.may_be(kind::kStack)) {
    arguments.spare_slot = spare_slot(code);
    return arguments;
  }
  if (!key.is_exact(kind::kStack) || key.value < -kStackSize || key.value + std::int64_t{arguments.key_size} > 0)
    return std::nullopt;
  arguments.key_in_frame = static_cast<std::int16_t>(key.value);
  return arguments;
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

std::variant<LookupArguments, std::string> SpecializationGoal::arguments_at(const AccessSite& site,
                                                                            const MapUse& use) const {
  if (!may_change(site.function)) return "its function is excluded";
  if (!survey.is_plain_lookup(site, use)) return "it may be in another map as well";
  const auto arguments = lookup_arguments(*survey.typed[site.function], site.at);
  if (!arguments) return "its key lies at no fixed place on the stack";
  if (may_hold_pointer(*survey.typed[site.function], site.at, *arguments)) return "its key may hold a pointer";
  return *arguments;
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

PrivateData SpecializationGoal::empty_data() const {
  const std::uint32_t marks_offset = sample_rate_of(specialization.sampled.size());
  if (marks_offset > kLastOffset) throw InputError("there are too many maps and samplers for one object");
  return {manifest_size(models.size()), marks_offset};
}

}  // namespace bpftrim
