#include <fmt/core.h>

#include <algorithm>

#include "driver/specialize/specialization_job.h"
#include "elf/inner_maps.h"
#include "proof/specialize/snapshot_model.h"

namespace bpftrim {
namespace {

/// A record lacks the dumps that are of no use and a fusion that came to nothing, and excludes what no kernel loaded.
bool keeps_to(const SpecializationRecord& record, const SpecializationJob& job) {
  if (record.fusion &&
      !(job.fusion && job.fusion->allows({.name = record.name, .sources = {record.source}, .programs = record.fusion})))
    return false;
  const Specialization& made = record.specialization;
  const Specialization& allowed = job.record.specialization;
  const auto is_allowed = [&](const Snapshot& snapshot) {
    const auto declared = std::ranges::find(allowed.snapshots, snapshot.map, &Snapshot::map);
    if (declared == allowed.snapshots.end()) return false;
    Snapshot kept = *declared;
    // Of a large array it has only the sampled elements.
    if (!outer_name(kept.map) && is_large_array(job.input.object.map_named(kept.map)))
      std::erase_if(kept.entries, [&](const auto& entry) { return !snapshot.entries.contains(entry.first); });
    return kept == snapshot;
  };
  return record.source.path == job.record.source.path && made.constants == allowed.constants &&
         std::ranges::all_of(made.snapshots, is_allowed) && std::ranges::includes(made.excluded, allowed.excluded);
}

}  // namespace

std::optional<std::string> undeclared_specialization(const Config& config, const RewriteFile& file) {
  for (const SpecializationRecord& record : file.specializations) {
    const auto declared = std::ranges::find(config.specializations, record.name, &DeclaredSpecialization::output);
    if (declared == config.specializations.end())
      return fmt::format("{}: the specialization {} is not declared", file.name, record.name);
    // The captures decide only which keys are fast, and need not be at hand.
    DeclaredSpecialization asked = *declared;
    asked.packets.clear();
    asked.program.clear();
    asked.warm_ups.clear();
    if (!keeps_to(record, SpecializationJob(asked, record.name, {.project = {config}}))) {
      return fmt::format("{}: the specialization {} has another input, other dumps or other options than {} declares",
                         file.name, record.name, declared->origin);
    }
  }
  return std::nullopt;
}

}  // namespace bpftrim
