#include <fmt/core.h>

#include "driver/replay/derivation.h"
#include "driver/specialized_object.h"
#include "passes/specialize/specializer.h"
#include "support/error.h"

namespace bpftrim {
namespace {

/// What a reader must know to judge whether this is the specialization that was meant.
std::vector<std::string> facts_of(const Specialization& specialization, const SpecializationReport& report) {
  std::vector<std::string> facts;
  for (const SpecializationReport::Map& map : report.maps) {
    if (map.cover == SpecializationReport::Cover::Unused) continue;
    facts.push_back(
        fmt::format("{} holds {} {}, {}", map.name, map.entries, map.entries == 1 ? "entry" : "entries",
                    map.cover == SpecializationReport::Cover::Frozen ? "frozen and without a guard" : "under a guard"));
  }
  for (const auto& [variable, value] : specialization.constants)
    facts.push_back(fmt::format("{} has the bytes {}", variable, hex_words(value)));
  return facts;
}

SpecializedObject specialize_as_recorded(const Input& input, const SpecializationRecord& record,
                                         const RewriteFile& file) {
  try {
    return Specializer(input.object, record.specialization.resizable_maps).specialize(record.specialization);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: the specialization {}: {}", file.name, record.name, error.what()));
  }
}

ReplayedDerivation as_compiled(const Derivation& task, const Input& input, std::string lapse) {
  return {.files = {input.object.bytes()},
          .report = {.name = task.name(),
                     .inputs = {input.path.string()},
                     .outputs = {task.output.string()},
                     .lapse = std::move(lapse)}};
}

}  // namespace

ReplayedDerivation replay_specialization(const Derivation& task, const RewriteFile& file, std::size_t threads) {
  const SpecializationRecord& record = *task.specialization;
  const Input input = read_inputs(task.inputs).front();
  const std::string path = input.path.string();
  if (source_digest(input) != record.source.digest) {
    ReplayedDerivation result =
        as_compiled(task, input, fmt::format("{} changed after the specialization was recorded", path));
    result.report.changed_inputs = {path};
    return result;
  }

  const SpecializedObject specialized = specialize_as_recorded(input, record, file);
  const Input derived = Input::of(task.output, record.object_name(), specialized.object);
  if (specialized_digest(derived) != record.result) {
    return as_compiled(task, input,
                       fmt::format("{} no longer gives the recorded result, so its maps, the record or bpftrim "
                                   "must have changed",
                                   path));
  }
  ReplayedDerivation result{
      .report = {.name = record.name, .inputs = {path}, .facts = facts_of(record.specialization, specialized.report)},
      .assumptions = specialized.report.assumptions};
  result.add_result(derived, file, threads);
  return result;
}

}  // namespace bpftrim
