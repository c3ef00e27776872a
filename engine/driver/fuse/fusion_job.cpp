#include "driver/fuse/fusion_job.h"

#include <fmt/core.h>
#include <linux/bpf.h>

#include <algorithm>

#include "driver/declarations.h"
#include "driver/replay/derivation.h"
#include "driver/selection.h"
#include "workload/map_dump.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

/// A.o, or A.o:PROGRAM. A file's own name may have a colon.
std::pair<fs::path, std::string> file_and_program(const fs::path& argument) {
  const std::string text = argument.string();
  const std::size_t colon = text.rfind(':');
  std::error_code ignored;
  if (colon == std::string::npos || fs::exists(argument, ignored)) return {argument, ""};
  if (colon == 0 || colon + 1 == text.size()) throw InputError(fmt::format("{}: expected A.o or A.o:PROGRAM", text));
  return {text.substr(0, colon), text.substr(colon + 1)};
}

/// Leaves each file once in `inputs`.
std::vector<ChainMember> take_members(FilePaths& inputs) {
  std::vector<ChainMember> members;
  std::vector<fs::path> files;
  for (const fs::path& argument : inputs) {
    const auto member = file_and_program(argument);
    std::error_code ignored;
    const auto is_it = [&](const fs::path& file) { return fs::equivalent(file, member.first, ignored); };
    members.push_back({static_cast<std::size_t>(std::ranges::find_if(files, is_it) - files.begin()), member.second});
    if (members.back().input == files.size()) files.push_back(member.first);
  }
  inputs = std::move(files);
  return members;
}

/// The dumps of program arrays fill slots. The others are for timing, and are refused unless `is_timed`.
void read_slot_dumps(FusionJob& job, Fusion& fusion, bool is_timed) {
  const DeclaredFusion& declared = job.declared;
  for (const std::string& dump : declared.maps) {
    const DumpArgument given = split_dump_argument(dump);
    const auto owner = std::ranges::find_if(job.objects, [&](const NamedObject& input) {
      return std::ranges::any_of(input.object.maps(), [&](const MapDefinition& map) {
        return map.name == given.map && map.shape.type == BPF_MAP_TYPE_PROG_ARRAY;
      });
    });
    if (owner == job.objects.end()) {
      if (!is_timed)
        throw InputError(fmt::format("--map {}: is no program array, and other maps need --goal latency", given.map));
      job.timing_dumps.push_back(dump);
    } else if (declared.programs.empty()) {
      throw InputError(fmt::format(
          "--map {}: a dump has only the ids of programs; add --programs with what `bpftool prog show -j` prints",
          given.map));
    } else {
      add_slot_dump(fusion, given.map, given.file, declared.programs, owner->object);
    }
  }
  if (job.timing_dumps.size() == declared.maps.size() && !declared.programs.empty())
    throw InputError("--programs is for a --map of a program array");
}

/// The record without what `fuse_files` fills in, and without the assumptions, which `relies_on_more` compares.
FusionRecord as_asked_for(FusionRecord record) {
  for (RecordedSource& source : record.sources) source.digest.clear();
  if (std::optional<Fusion>& fusion = record.programs) {
    fusion->cuts.clear();
    fusion->plain_runs.clear();
    fusion->resizable_maps.clear();
    fusion->keeps_empty_calls = fusion->keeps_checks = fusion->clears_spills = fusion->assumes_empty_slots = false;
  }
  return {.name = record.name, .sources = record.sources, .programs = record.programs, .target = record.target};
}

/// Whether the recorded fusion takes more for granted than the declared one, and its result depends on that.
bool relies_on_more(const FusionRecord& record, const FusionJob& declared) {
  if (!record.programs || !declared.record.programs) return false;
  const Fusion& asked = *declared.record.programs;
  Fusion wary = *record.programs;
  wary.assumes_empty_slots &= asked.assumes_empty_slots;
  wary.resizable_maps.insert(asked.resizable_maps.begin(), asked.resizable_maps.end());
  if (wary == *record.programs) return false;
  try {
    return fuse(declared.objects, wary).object.bytes() != fuse(declared.objects, *record.programs).object.bytes();
  } catch (const InputError&) {
    return true;
  }
}

}  // namespace

FusionJob::FusionJob(DeclaredFusion what, fs::path result, const SearchRequest& search)
    : declared(std::move(what)),
      output(std::move(result)),
      inputs(declared.inputs),
      record{.name = output.filename().string(), .is_declared = !declared.origin.empty(), .programs = declared.fusion} {
  at_origin(declared.origin, [&] {
    if (!output.has_filename()) throw InputError(fmt::format("the output \"{}\" must name a file", output.string()));
    if (!record.programs) {
      policies = read_policies(inputs);
      for (const SeccompPolicy& policy : policies)
        record.sources.push_back({recorded_path(policy.name), policy.digest});
      record.arch = profile_machine(policies, declared.arch);
      record.target = declared.target;
      return;
    }
    Fusion& fusion = *record.programs;
    if (fusion.kind == FusionKind::Chain) fusion.members = take_members(inputs);
    for (Input& input : read_inputs(inputs)) {
      for (const std::string& map : search.resizable_maps()) {
        // Linking may give a map of a chain another name.
        if (fusion.kind == FusionKind::Chain || has_map(input, map)) fusion.resizable_maps.insert(map);
      }
      record.sources.push_back({recorded_path(input.path), source_digest(input)});
      objects.push_back({input.path.string(), std::move(input.object)});
    }
    read_slot_dumps(*this, fusion, !record.is_declared && search.options.settings.goal == Goal::Latency);
  });
}

bool FusionJob::allows(const FusionRecord& made) const {
  const bool is_for_other_machine = !record.arch.empty() && record.arch != made.arch;
  return as_asked_for(made) == as_asked_for(record) && !is_for_other_machine && !relies_on_more(made, *this);
}

std::optional<std::string> undeclared_fusion(const Config& config, const RewriteFile& file) {
  for (const FusionRecord& record : file.fusions) {
    const auto declared = std::ranges::find(config.fusions, record.name, &DeclaredFusion::output);
    if (declared == config.fusions.end())
      return fmt::format("{}: the fusion {} is not declared", file.name, record.name);
    const FusionJob job(*declared, declared->output, {.project = {config}});
    if (!job.allows(record)) {
      return fmt::format("{}: the fusion {} has other inputs or options than {} declares", file.name, record.name,
                         declared->origin);
    }
  }
  return std::nullopt;
}

}  // namespace bpftrim
