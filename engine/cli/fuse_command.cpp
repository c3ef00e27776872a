#include <fmt/core.h>

#include <algorithm>

#include "cli/common.h"
#include "cli/declarations.h"
#include "cli/declared_output.h"
#include "cli/fuse_output.h"
#include "cli/optimize_job.h"
#include "cli/tables.h"
#include "proof/splice/spelling.h"
#include "support/error.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

ExitCode run_fusion(const Arguments& arguments, Fusion fusion) {
  for (const std::string& text : arguments.slots)
    parse_flag("--slot", [&] { fusion.slots.push_back(parse_filled_slot(text)); });
  for (const std::string& text : arguments.replaceable)
    parse_flag("--replaceable", [&] { fusion.replaceable.push_back(parse_replaceable_slots(text)); });
  std::vector<FusionJob> jobs{{arguments, fusion}};
  const FusionJob& job = jobs.front();
  // The job's own arguments no longer have the dumps of program arrays.
  check_outputs(with_objects(arguments, job.arguments.objects), {arguments.output});
  const OptimizeReport report = run_fusions(job.arguments, jobs);
  publish(arguments, to_json(fusion, job.fused, report), to_table(job.fused) + to_table(report));
  return kDone;
}

/// Results lie in one folder with those of `optimize` and `apply`, which keep the names of their inputs.
void refuse_names_of_inputs(const std::vector<FusionJob>& jobs) {
  for (const FusionJob& job : jobs) {
    for (const FusionJob& other : jobs) {
      for (const fs::path& input : other.arguments.objects) {
        if (input.filename() != job.record.name) continue;
        throw InputError(
            fmt::format("{}: the output has the name of the input {}; give it another", job.origin, input.string()));
      }
    }
  }
}

/// Without all that a run decides, and all that `relies_on_more` judges.
FusionRecord as_asked_for(FusionRecord record) {
  for (RecordedSource& source : record.sources) source.digest.clear();
  if (std::optional<Fusion>& fusion = record.programs) {
    fusion->cuts.clear();
    fusion->plain_runs.clear();
    fusion->resizable_maps.clear();
    fusion->keeps_empty_calls = fusion->keeps_checks = fusion->clears_spills = fusion->assumes_empty_slots = false;
  }
  return {.name = record.name, .sources = record.sources, .programs = record.programs};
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

ExitCode run_fuse_tail_calls(const Arguments& arguments) { return run_fusion(arguments, arguments.fusion); }

ExitCode run_fuse_chain(const Arguments& arguments) {
  Fusion fusion = arguments.fusion;
  fusion.kind = FusionKind::Chain;
  parse_flag("--hook", [&] { fusion.hook = parse_chain_hook(arguments.hook); });
  return run_fusion(without_foreign_objects(arguments), std::move(fusion));
}

ExitCode run_fuse_declared(const Arguments& arguments) {
  constexpr DeclarationKind kKind{"fusion", "fuse", "tail-calls, chain or seccomp"};
  const Config& config = arguments.configuration;
  const std::vector<std::string> dropped = no_longer_declared(own_rewrites(arguments).fusions, config.fusions);
  require_declarations(arguments, kKind, config.fusions.size(), dropped);

  std::vector<FusionJob> jobs;
  jobs.reserve(config.fusions.size());
  for (const DeclaredFusion& declared : config.fusions)
    jobs.push_back(FusionJob::of(declared, arguments.output, arguments));
  refuse_names_of_inputs(jobs);
  const OptimizeReport report = run_fusions(arguments, jobs, dropped);
  warn_of_dropped(arguments, kKind, dropped);
  publish(arguments, to_json(jobs, report), to_table(jobs, report));
  return kDone;
}

std::optional<std::string> undeclared_fusion(const Config& config, const RewriteFile& file) {
  for (const FusionRecord& record : file.fusions) {
    const auto declared = std::ranges::find(config.fusions, record.name, &DeclaredFusion::output);
    if (declared == config.fusions.end())
      return fmt::format("{}: the fusion {} is not declared", file.name, record.name);
    const FusionJob job = FusionJob::of(*declared, {}, {.configuration = config});
    if (as_asked_for(record) != as_asked_for(job.record) || relies_on_more(record, job)) {
      return fmt::format("{}: the fusion {} has other inputs or options than {} declares", file.name, record.name,
                         declared->origin);
    }
  }
  return std::nullopt;
}

}  // namespace bpftrim
