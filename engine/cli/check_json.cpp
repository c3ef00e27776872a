#include "cli/report_parts.h"
#include "driver/check/measure/base.h"
#include "proof/splice/spelling.h"

namespace bpftrim {
namespace {

void set_unless_empty(Json& json, const char* key, const std::string& text) {
  if (!text.empty()) json[key] = text;
}

Json place_json(const SourcePlace& place) {
  Json json = place.has_source() ? Json{{"file", place.file}, {"line", place.line}} : Json::object();
  json.update({{"function", place.function}, {"slot", place.slot}, {"text", place.text}});
  return json;
}

Json hot_spot_json(const HotSpot& spot) {
  constexpr std::array kEventNames{"passes", "forks", "pruned", "pruned"};
  Json json{{"kind", name_of(spot.kind)}};
  json.update(place_json(spot.place));
  json["instructions"] = spot.instructions;
  if (spot.base_instructions) json["base_instructions"] = *spot.base_instructions;
  json[kEventNames.at(static_cast<std::size_t>(spot.kind))] = spot.events;
  return json;
}

Json explanation_json(const Explanation& explanation) {
  Json json = Json::object();
  if (const auto& diagnosis = explanation.diagnosis) {
    json.update({{"kind", diagnosis->kind}, {"cause", diagnosis->cause}});
    if (diagnosis->refused_at) json["refused_at"] = place_json(*diagnosis->refused_at);
    if (diagnosis->lost_at) json["lost_at"] = place_json(*diagnosis->lost_at);
    if (diagnosis->unsafe) json["unsafe"] = unsafe_json(*diagnosis->unsafe);
    set_unless_empty(json, "advice", diagnosis->advice);
  }
  if (explanation.lacks_source) json["lacks_source"] = true;
  json.update({{"counted_instructions", explanation.counted_instructions},
               {"complete", explanation.is_complete},
               {"hot_spots", array_of(explanation.hot_spots, hot_spot_json)}});
  return json;
}

/// `program` is null for a load of the base.
Json load_json(const Load& load, const MeasuredProgram* program) {
  Json json{{"kernel", load.kernel}, {"configuration", load.configuration}};
  set_unless_empty(json, "rodata", load.rodata);
  json.update(verdict_json(load.result));
  json["type"] = load.result.type;
  if (load.rodata.empty()) json["stack_bytes"] = load.stack_bytes;
  if (spoils(load.mismatch, Metric::VerifiedInstructions)) json["verified_instructions"] = nullptr;
  if (spoils(load.mismatch, Metric::JitBytes)) json["jit_bytes"] = nullptr;
  if (program == nullptr) return json;
  if (const auto before = program->base_work(load)) json["base_verified_instructions"] = *before;
  if (load.explanation) json["explanation"] = explanation_json(*load.explanation);
  return json;
}

Json hidden_json(const HiddenCode& hidden) {
  Json json{{"kind", name_of(hidden.kind)}, {"slots", hidden.slots}};
  set_unless_empty(json, "cause", hidden.cause);
  if (hidden.source) json["source"] = source_json(*hidden.source);
  return json;
}

Json figures_json(const Figures& figures, const MeasuredProgram* program = nullptr) {
  const auto convert = [&](const Load& load) { return load_json(load, program); };
  Json json{{"slots", figures.slots},
            {"stack_bytes", figures.stack_bytes},
            {"maps", figures.maps},
            {"kernels", array_of(figures.loads, convert)}};
  if (figures.rodata_loads) json["rodata_loads"] = array_of(*figures.rodata_loads, convert);
  if (const auto& coverage = figures.coverage) {
    json["coverage"] = {
        {"walked_slots", coverage->walked}, {"slots", coverage->slots}, {"percent", coverage->percent()}};
    if (program != nullptr) json["coverage"]["hidden"] = array_of(coverage->hidden, hidden_json);
  }
  return json;
}

Json frame_json(const StackFrame& frame) { return {{"function", frame.function}, {"bytes", frame.bytes}}; }

Json growth_json(const LineGrowth& growth) {
  Json json = source_json(growth.source);
  json.update({{"slots", growth.slots}, {"base_slots", growth.base_slots}});
  return json;
}

/// A whole number has no decimal point.
Json number_json(double number) {
  const auto whole = static_cast<std::int64_t>(number);
  return static_cast<double>(whole) == number ? Json(whole) : Json(number);
}

Json run_figure_json(const RunFigure& figure) {
  Json json = Json::object();
  if (figure.value)
    json.update({{"value", *figure.value}, {"low", figure.interval.low}, {"high", figure.interval.high}});
  if (figure.base) json.update({{"base", *figure.base}, {"growth", figure.growth}, {"changed", figure.has_changed}});
  set_unless_empty(json, "reason", figure.obstacle);
  return json;
}

Json workload_run_json(const WorkloadRun& run) {
  return {{"workload", run.workload},
          {"kernel", run.kernel},
          {"configuration", run.configuration},
          {"digest", run.digest},
          {"calls", run_figure_json(run.calls)},
          {"time", run_figure_json(run.time)}};
}

Json budget_json(const BudgetUse& use) {
  const auto& [budget, kernel, configuration, workload] = use;
  Json json{{"metric", name_of(budget.metric)},
            {"limit", to_text(budget.limit)},
            {"level", budget.only_warns ? "warn" : "fail"},
            {"origin", budget.scope.origin}};
  set_unless_empty(json, "kernel", kernel);
  set_unless_empty(json, "configuration", configuration);
  set_unless_empty(json, "workload", workload);
  return json;
}

Json judgement_json(const Judgement& judgement) {
  Json json = budget_json(judgement.use);
  json.update({{"value", number_json(judgement.value)},
               {"allowed", number_json(judgement.allowed)},
               {"holds", judgement.holds()}});
  if (judgement.is_accepted) json["accepted"] = true;
  return json;
}

Json measured_program_json(const MeasuredProgram& program) {
  Json json{{"name", program.name}, {"section", program.section}, {"isa", fmt::format("v{}", program.isa)}};
  json.update(figures_json(program.figures, &program));
  json["frames"] = array_of(program.frames, frame_json);
  if (!program.figures.runs.empty()) json["runs"] = array_of(program.figures.runs, workload_run_json);
  if (const auto& [sharing_map, tail_called] = program.dependents; !sharing_map.empty() || !tail_called.empty())
    json["holds_back"] = {{"struct_ops", sharing_map}, {"tail_calls", tail_called}};
  if (program.source) json["source"] = source_json(*program.source);
  if (program.change)
    json.update({{"change", name_of(*program.change)}, {"growth", array_of(program.growth, growth_json)}});
  if (program.base) json["base"] = figures_json(*program.base);
  if (const auto& former = program.former)
    json["former"] = {{"object", former->object}, {"name", former->name}, {"section", former->section}};
  json.update({{"budgets", array_of(program.judgements, judgement_json)},
               {"unjudged_budgets", array_of(program.unjudged, budget_json)},
               {"fingerprint", program.figures.fingerprint},
               {"movable_fingerprint", program.figures.movable_fingerprint},
               {"line_slots", line_slots_text(program.figures.line_slots)}});
  return json;
}

Json object_json(const MeasuredObject& object) {
  return {{"input", object.input},
          {"machine", object.machine == nullptr ? "any" : object.machine->name},
          {"slots", object.slots},
          {"programs", array_of(object.programs, measured_program_json)},
          {"skipped_functions", array_of(object.skipped, skipped_json)}};
}

Json removed_json(const RemovedProgram& program) {
  return {{"object", program.object}, {"name", program.name}, {"slots", program.slots}};
}

Json finding_json(const Finding& finding) {
  Json json{{"level", name_of(finding.level)},
            {"kind", name_of(finding.kind)},
            {"inherited", finding.inherited},
            {"message", finding.message}};
  set_unless_empty(json, "object", finding.object);
  set_unless_empty(json, "program", finding.program);
  set_unless_empty(json, "kernel", finding.kernel);
  set_unless_empty(json, "configuration", finding.configuration);
  set_unless_empty(json, "rodata", finding.rodata);
  set_unless_empty(json, "workload", finding.workload);
  set_unless_empty(json, "origin", finding.origin);
  return json;
}

std::string_view verdict_name(const Findings& findings) {
  if (gravest(findings) == Level::Failure) return "fail";
  return gravest(findings) == Level::Undecided ? "undecided" : "pass";
}

}  // namespace

std::string to_json(const CheckReport& report) {
  const Measurement& measurement = report.measurement;
  Json json = Json::object();
  if (report.checks_budgets) json["verdict"] = verdict_name(report.findings);
  const Gaps gaps = gaps_of(measurement);
  json["gaps"] = {{"unjudged", gaps.unjudged}, {"unverified", gaps.unverified}, {"rodata", gaps.rodata}};
  set_unless_empty(json, "config", report.config.string());
  json.update({{"findings", array_of(report.findings, finding_json)},
               {"kernels", array_of(measurement.kernels, kernel_json)},
               {"configurations", measurement.configurations},
               {"configuration_digests", measurement.configuration_digests},
               {"totals", {{"slots", total(measurement.objects, &MeasuredObject::slots)}}}});
  if (const CodeCoverage all = total_coverage(measurement); all.slots > 0)
    json["totals"]["coverage_percent"] = all.percent();
  if (const auto& base = measurement.base) {
    json["base"] = {{"path", base->path},
                    {"kernels", array_of(base->kernels, kernel_json)},
                    {"slots", base->slots},
                    {"lacks_loads", base->lacks_loads},
                    {"removed", array_of(base->removed, removed_json)}};
  }
  json["declared_fusions"] = array_of(report.fusions, [](const DeclaredFusion& declared) {
    return Json{{"name", declared.output}, {"kind", kind_of(declared.fusion)}};
  });
  json["declared_specializations"] = array_of(
      report.specializations, [](const DeclaredSpecialization& declared) { return Json{{"name", declared.output}}; });
  json["objects"] = array_of(measurement.objects, object_json);
  if (report.explains_all) return document("explain", json);
  return document(report.checks_budgets ? "check" : "stats", json);
}

}  // namespace bpftrim
