#include "cli/fuse_output.h"

#include <fmt/format.h>

#include "cli/json_parts.h"
#include "cli/report_json.h"
#include "cli/table_parts.h"
#include "proof/splice/spelling.h"

namespace bpftrim {
namespace {

Json run_json(const FusionReport::Run& run) {
  return {{"name", run.name},
          {"members", run.members},
          {"counts_calls", run.counts_calls},
          {"depth", run.depth ? Json(*run.depth) : Json()},
          {"checks_removed", run.checks_removed},
          {"slots_before", run.slots_before},
          {"slots_after", run.slots_after}};
}

Json fixed_json(const FusionReport::FixedSlots& slots) {
  return {{"map", slots.map},
          {"first", slots.first},
          {"last", slots.last},
          {"program", slots.program.empty() ? Json() : Json(slots.program)}};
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

}  // namespace

std::string to_json(const Fusion& fusion, const FusionReport& fused, const OptimizeReport& optimized) {
  const bool is_chain = fusion.kind == FusionKind::Chain;
  Json json = Json::parse(to_json(optimized));
  json["command"] = is_chain ? "fuse chain" : "fuse tail-calls";
  for (const std::string& assumption : fused.assumptions) json["assumptions"].push_back(assumption);
  json["fusion"] = {{"hook", is_chain ? Json(name_of(fusion.hook)) : Json()},
                    {"runs", array_of(fused.runs, run_json)},
                    {"fixed_slots", array_of(fused.fixed, fixed_json)},
                    {"kept_calls", array_of(fused.kept, kept_json)},
                    {"cuts", array_of(fused.cuts, cut_json)},
                    {"notes", fused.notes}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string to_table(const FusionReport& fused) {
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
  for (const std::string& each : fused.assumptions) notes += line("Assumed: " + each);
  return text + notes + (notes.empty() ? "" : "\n");
}

}  // namespace bpftrim
