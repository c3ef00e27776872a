#include <fmt/core.h>

#include "check/saved_report.h"
#include "cli/check_output.h"
#include "cli/json_parts.h"
#include "fuse/spelling.h"

namespace bpftrim {
namespace {

void set_unless_empty(Json& json, const char* key, const std::string& text) {
  if (!text.empty()) json[key] = text;
}

Json source_json(const SourceLine& source) {
  return {{"file", source.file}, {"line", source.line}, {"text", source.text}};
}

Json load_json(const Load& load) {
  Json json{{"kernel", load.kernel}, {"configuration", load.configuration}};
  json.update(verdict_json(load.result));
  json.update({{"type", load.result.type}, {"stack_bytes", load.stack_bytes}});
  return json;
}

Json figures_json(const Figures& figures) {
  return {{"slots", figures.slots},
          {"stack_bytes", figures.stack_bytes},
          {"maps", figures.maps},
          {"kernels", array_of(figures.loads, load_json)}};
}

Json frame_json(const StackFrame& frame) { return {{"function", frame.function}, {"bytes", frame.bytes}}; }

Json growth_json(const LineGrowth& growth) {
  Json json = source_json(growth.source);
  json.update({{"slots", growth.slots}, {"base_slots", growth.base_slots}});
  return json;
}

Json judgement_json(const Judgement& judgement) {
  const Budget& budget = judgement.budget;
  Json json{{"metric", name_of(budget.metric)},
            {"limit", to_text(budget.limit)},
            {"level", budget.only_warns ? "warn" : "fail"},
            {"value", judgement.value},
            {"allowed", judgement.allowed},
            {"holds", judgement.holds()},
            {"origin", budget.scope.origin}};
  set_unless_empty(json, "kernel", judgement.kernel);
  set_unless_empty(json, "configuration", judgement.configuration);
  return json;
}

Json measured_program_json(const MeasuredProgram& program) {
  Json json{{"name", program.name}, {"section", program.section}, {"isa", fmt::format("v{}", program.isa)}};
  json.update(figures_json(program.figures));
  json["frames"] = array_of(program.frames, frame_json);
  if (program.source) json["source"] = source_json(*program.source);
  if (program.change)
    json.update({{"change", name_of(*program.change)}, {"growth", array_of(program.growth, growth_json)}});
  if (program.base) json["base"] = figures_json(*program.base);
  json.update({{"budgets", array_of(program.judgements, judgement_json)},
               {"fingerprint", program.figures.fingerprint},
               {"line_slots", line_slots_text(program.figures.line_slots)}});
  return json;
}

Json object_json(const MeasuredObject& object) {
  return {{"input", object.input},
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
  set_unless_empty(json, "origin", finding.origin);
  return json;
}

std::string_view verdict_of(const Findings& findings) {
  if (gravest(findings) == Level::Failure) return "fail";
  return gravest(findings) == Level::Undecided ? "undecided" : "pass";
}

}  // namespace

std::string to_json(const CheckReport& report) {
  const Measurement& measurement = report.measurement;
  Json json = Json::object();
  if (report.is_gate) json["verdict"] = verdict_of(report.findings);
  json.update({{"findings", array_of(report.findings, finding_json)},
               {"kernels", array_of(measurement.kernels, kernel_json)},
               {"configurations", measurement.configurations},
               {"totals", {{"slots", total(measurement.objects, &MeasuredObject::slots)}}}});
  if (const auto& base = measurement.base) {
    json["base"] = {{"path", base->path},
                    {"kernels", array_of(base->kernels, kernel_json)},
                    {"slots", base->slots},
                    {"removed", array_of(base->removed, removed_json)}};
  }
  json["declared_fusions"] = array_of(report.fusions, [](const DeclaredFusion& declared) {
    return Json{{"name", declared.output}, {"kind", kind_of(declared.fusion)}};
  });
  json["declared_specializations"] = array_of(
      report.specializations, [](const DeclaredSpecialization& declared) { return Json{{"name", declared.output}}; });
  json["objects"] = array_of(measurement.objects, object_json);
  return document(report.is_gate ? "check" : "stats", json);
}

}  // namespace bpftrim
