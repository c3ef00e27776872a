#include "driver/replay/derivation.h"

#include <fmt/format.h>

#include "driver/command.h"
#include "driver/replay/replay.h"
#include "elf/file/elf_image.h"
#include "formats/seccomp/policies.h"
#include "include/bpftrim/manifest.h"
#include "passes/fuse/fuse.h"
#include "passes/seccomp/fusion.h"
#include "passes/specialize/manifest.h"
#include "passes/specialize/specializer.h"
#include "proof/splice/spelling.h"
#include "support/error.h"
#include "support/hash.h"

namespace bpftrim {
namespace {

Bytes section_of(const ElfImage& image, std::string_view name) {
  const std::optional<std::size_t> index = image.find_section(name);
  return index ? image.sections[*index].data : Bytes{};
}

/// What a reader must know to judge whether this is the fusion that was meant.
std::vector<std::string> facts_of(const Fusion& fusion, const FusionReport& report) {
  std::vector<std::string> facts;
  if (fusion.kind == FusionKind::Chain) facts.push_back(fmt::format("the hook is {}", name_of(fusion.hook)));
  for (const FusionReport::Run& run : report.runs)
    facts.push_back(fmt::format("{} holds {}", run.name, fmt::join(run.members, ", ")));
  for (const FusionReport::FixedSlots& slots : report.fixed) {
    facts.push_back(fmt::format("{} is fixed as {}", spelled({slots.map, slots.first, slots.last}),
                                slots.program.empty() ? "empty" : slots.program));
  }
  return facts;
}

class FusionReplay {
 public:
  FusionReplay(const Derivation& task, const RewriteFile& file) : task_(task), record_(*task.fusion), file_(file) {
    result_.report = {.name = record_.name, .inputs = {task.inputs.begin(), task.inputs.end()}};
  }

  ReplayedDerivation of_programs(const Fusion& fusion, std::size_t threads) && {
    std::vector<NamedObject> objects;
    for (Input& input : read_inputs(task_.inputs)) {
      compare(objects.size(), source_digest(input));
      objects.push_back({input.path.string(), std::move(input.object)});
    }
    const std::optional<FusedObject> fused = naming_the_record([&] { return fuse_or_lapse(objects, fusion); });
    if (!fused) return std::move(result_);
    result_.add_result(Input::of(task_.output, record_.object_name(), fused->object), file_, threads);
    result_.assumptions = fused->report.assumptions;
    result_.report.facts = facts_of(fusion, fused->report);
    return std::move(result_);
  }

  ReplayedDerivation of_filters() && {
    const std::vector<SeccompPolicy> policies = read_policies(task_.inputs);
    for (std::size_t i = 0; i < policies.size(); ++i) {
      compare(i, policies[i].digest);
      if (policies[i].profile && is_among(task_.output, {task_.inputs[i]}))
        throw InputError(fmt::format("{}: cannot be both an input and the result", task_.output.string()));
    }
    const bool is_as_recorded = result_.report.changed_inputs.empty();
    const std::vector<ProvedFilter> parts = naming_the_record([&] {
      const CompiledPolicies compiled = compile_policies(policies, record_.arch, record_.target,
                                                         is_as_recorded ? record_.build.unknown_calls : CallsByArch());
      result_.assumptions = compiled.assumptions;
      return is_as_recorded ? proved_filters(compiled)
                            : code_of_outputs(fuse_seccomp(compiled.filters, {.arch = record_.arch}));
    });
    for (std::size_t i = 0; i < parts.size(); ++i) {
      result_.files.push_back(parts[i].bytes());
      result_.report.outputs.push_back((parts.size() == 1 ? task_.output : part_path(task_.output, i)).string());
    }
    return std::move(result_);
  }

 private:
  /// An older checker may have accepted tail calls that must stay. The object then serves as it was compiled.
  std::optional<FusedObject> fuse_or_lapse(const std::vector<NamedObject>& objects, const Fusion& fusion) {
    try {
      return fuse(objects, fusion);
    } catch (const NothingToFuse& refusal) {
      if (!result_.report.changed_inputs.empty()) throw;
      result_.files = {objects.front().object.bytes()};
      result_.report.outputs = {task_.output.string()};
      result_.report.lapse = refusal.what();
      return std::nullopt;
    }
  }

  void compare(std::size_t index, const std::string& digest) {
    if (record_.sources[index].digest != digest) result_.report.changed_inputs.push_back(task_.inputs[index].string());
  }

  template <class Work>
  std::invoke_result_t<Work> naming_the_record(Work work) const {
    try {
      return work();
    } catch (const InputError& error) {
      const std::vector<std::string>& changed = result_.report.changed_inputs;
      throw InputError(fmt::format("{}: the fusion {}{}: {}", file_.name, record_.name,
                                   changed.empty() ? "" : fmt::format(", of the changed {}", fmt::join(changed, ", ")),
                                   error.what()));
    }
  }

  static std::vector<ProvedFilter> code_of_outputs(const SeccompFusion& fusion) {
    std::vector<ProvedFilter> parts;
    parts.reserve(fusion.outputs.size());
    for (const SeccompFusion::Output& output : fusion.outputs) parts.push_back(output.code);
    return parts;
  }

  [[nodiscard]] std::vector<ProvedFilter> proved_filters(const CompiledPolicies& compiled) const {
    std::vector<Filter> parts;
    parts.reserve(record_.filters.size());
    for (const Bytes& bytes : record_.filters) parts.push_back(parse_filter(bytes, "its filter"));
    const SeccompVerification proof = verify_seccomp(compiled.filters, parts);
    if (proof.verdict.kind == FilterVerdict::Kind::Proved) return proof.proved;
    const std::string message =
        fmt::format("{}: the fusion {} is not proved: {}", file_.name, record_.name, proof.reason);
    if (proof.verdict.kind == FilterVerdict::Kind::Undecided) throw EnvironmentError(message);
    if (!record_.build.libseccomp.empty() && compiled.build != record_.build) {
      throw EnvironmentError(
          fmt::format("{}; it was made with libseccomp {}, and this one, {}, may know other calls; run fuse again",
                      message, record_.build.libseccomp, compiled.build.libseccomp));
    }
    throw UnprovedStep(message);
  }

  const Derivation& task_;
  const FusionRecord& record_;
  const RewriteFile& file_;
  ReplayedDerivation result_;
};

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

ReplayedDerivation as_compiled(const Derivation& task, const Input& input, std::string lapse) {
  return {.files = {input.object.bytes()},
          .report = {.name = task.name(),
                     .inputs = {input.path.string()},
                     .outputs = {task.output.string()},
                     .lapse = std::move(lapse)}};
}

}  // namespace

Bytes tables_of(const Object& object) { return section_of(object.image(), BPFTRIM_TABLES); }

std::string specialized_digest(const Input& specialized) {
  const Bytes tables = tables_of(specialized.object);
  return digest(source_digest(specialized) + std::string(tables.begin(), tables.end()));
}

std::vector<MapEntry> arming_entries(const Object& object) {
  const Object on = armed(object);
  const ElfImage& image = on.image();
  std::vector<MapEntry> entries;
  for (const char* name : {BPFTRIM_GUARD, BPFTRIM_STATE}) {
    if (Bytes value = section_of(image, name); !value.empty()) entries.push_back({name, Bytes(4), std::move(value)});
  }
  return entries;
}

std::string source_digest(const Input& object) {
  std::string fingerprints;
  for (const Group& group : object.groups) fingerprints += group.fingerprint;
  return digest(fingerprints);
}

void ReplayedDerivation::add_result(const Input& derived, const RewriteFile& file, std::size_t threads) {
  Replayed steps = replay({derived}, file, threads).front();
  files.push_back(std::move(steps.bytes));
  premises = std::move(steps.premises);
  report.outputs = {derived.path.string()};
  report.steps = steps.steps;
  report.stale_groups = std::move(steps.stale_groups);
  report.refused_groups = std::move(steps.refused_groups);
}

ReplayedDerivation replay_fusion(const Derivation& task, const RewriteFile& file, std::size_t threads) {
  const std::optional<Fusion>& programs = task.fusion->programs;
  return programs ? FusionReplay(task, file).of_programs(*programs, threads) : FusionReplay(task, file).of_filters();
}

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

  const std::string subject = fmt::format("{}: the specialization {}", file.name, record.name);
  std::optional<FusedObject> fused;
  std::string refusal;
  at_origin(subject, [&] {
    try {
      if (record.fusion) fused = fuse({{path, input.object}}, *record.fusion);
    } catch (const NothingToFuse& nothing) {
      refusal = nothing.what();
    }
  });
  if (!refusal.empty()) return as_compiled(task, input, refusal);
  const SpecializedObject specialized = at_origin(subject, [&] {
    return Specializer(fused ? fused->object : input.object, record.specialization.resizable_maps)
        .specialize(record.specialization);
  });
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
  if (fused && record.fusion) {
    std::ranges::copy(facts_of(*record.fusion, fused->report), std::back_inserter(result.report.facts));
    std::ranges::copy(fused->report.assumptions, std::back_inserter(result.assumptions));
  }
  result.add_result(derived, file, threads);
  return result;
}

}  // namespace bpftrim
