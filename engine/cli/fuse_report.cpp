#include "cli/report_parts.h"
#include "proof/splice/spelling.h"

namespace bpftrim {
namespace {

Json run_json(const FusionReport::Run& run) {
  return {{"name", run.name},
          {"members", run.members},
          {"counts_calls", run.counts_calls},
          {"depth", or_null(run.depth)},
          {"checks_removed", run.checks_removed},
          {"slots_before", run.slots_before},
          {"slots_after", run.slots_after}};
}

Json fixed_json(const FusionReport::FixedSlots& slots) {
  return {{"map", slots.map}, {"first", slots.first}, {"last", slots.last}, {"program", text_or_null(slots.program)}};
}

Json kept_json(const FusionReport::KeptCall& call) {
  return {{"caller", call.caller}, {"slot", call.slot}, {"reason", call.reason}};
}

Json cut_json(const FusionReport::CutMade& cut) {
  return {{"run", cut.run}, {"before", cut.before}, {"reason", cut.reason}};
}

std::string line(const std::string& text) { return printable(text) + '\n'; }

std::string fixed_table(const FusionReport& report) {
  if (report.fixed.empty()) return "";
  Table table({"slot", "now fixed as"});
  for (const FusionReport::FixedSlots& slots : report.fixed)
    table.add({spelled({slots.map, slots.first, slots.last}), slots.program.empty() ? "(empty)" : slots.program});
  return table.text() + '\n';
}

/// It has the fields that the fusion's own command would report.
Json declared_json(const FusionJob& job) {
  const std::optional<Fusion>& programs = job.record.programs;
  Json json{
      {"name", job.record.name}, {"kind", kind_of(programs)}, {"inputs", Row(job.inputs.begin(), job.inputs.end())}};
  if (programs && job.fused) {
    json.update({{"files", Row{job.output.string()}}, {"assumptions", job.fused->report.assumptions}});
    json.update(fusion_json(*programs, job.fused->report));
  } else {
    json["files"] = Row(job.filter_paths.begin(), job.filter_paths.end());
    json.update(seccomp_fields(job));
    json.erase("verdict");
  }
  return json;
}

}  // namespace

std::string fusion_table(const FusionReport& fused, const Row& assumptions) {
  std::string text;
  for (const FusionReport::Run& run : fused.runs) {
    text += line(fmt::format("{} now holds {}: {} -> {} slots, proved.{}", run.name, fmt::join(run.members, ", "),
                             run.slots_before, run.slots_after,
                             run.counts_calls ? " It counts its tail calls, and stops at 33." : ""));
    if (run.checks_removed > 0)
      text += line(fmt::format("{} of its checks repeated earlier ones, and are gone.", run.checks_removed));
  }
  text += (fused.runs.empty() ? "Nothing is fused.\n\n" : "\n") + fixed_table(fused);
  std::string notes;
  for (const FusionReport::CutMade& cut : fused.cuts)
    notes += line(fmt::format("{} is cut before {}. With that, {}", cut.run, cut.before, cut.reason));
  for (const FusionReport::KeptCall& call : fused.kept)
    notes += line(fmt::format("{} still tail-calls {}: {}", call.caller, call.slot, call.reason));
  for (const std::string& each : fused.notes) notes += line(each);
  for (const std::string& each : assumptions) notes += line("Assumed: " + each);
  return text + notes + (notes.empty() ? "" : "\n");
}

Json fusion_json(const Fusion& fusion, const FusionReport& fused) {
  return {{"hook", fusion.kind == FusionKind::Chain ? Json(name_of(fusion.hook)) : Json()},
          {"runs", array_of(fused.runs, run_json)},
          {"fixed_slots", array_of(fused.fixed, fixed_json)},
          {"kept_calls", array_of(fused.kept, kept_json)},
          {"cuts", array_of(fused.cuts, cut_json)},
          {"notes", fused.notes}};
}

std::string to_json(const FusionJob& job, const OptimizeReport& optimized) {
  const std::optional<Fusion>& fusion = job.record.programs;
  if (!fusion || !job.fused) return document("fuse seccomp", seccomp_fields(job));
  Json json = optimize_fields(optimized);
  for (const std::string& assumption : job.fused->report.assumptions) json["assumptions"].push_back(assumption);
  json["fusion"] = fusion_json(*fusion, job.fused->report);
  return document(fusion->kind == FusionKind::Chain ? "fuse chain" : "fuse tail-calls", json);
}

std::string to_table(const FusionJob& job, const OptimizeReport& optimized) {
  return job.fused ? fusion_table(job.fused->report, job.fused->report.assumptions) + to_table(optimized)
                   : seccomp_table(job);
}

std::string to_json(const FuseResult& result) {
  Json json = optimize_fields(result.optimized);
  json["fusions"] = array_of(result.jobs, declared_json);
  return document("fuse", json);
}

std::string to_table(const FuseResult& result) {
  std::string text;
  for (const FusionJob& job : result.jobs) {
    text += fmt::format(
        "== {} ({})\n{}", printable(job.output.string()), kind_of(job.record.programs),
        job.fused ? fusion_table(job.fused->report, job.fused->report.assumptions) : seccomp_table(job) + '\n');
  }
  return result.optimized.objects.empty() ? text : text + to_table(result.optimized);
}

}  // namespace bpftrim
