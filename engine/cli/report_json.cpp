#include "cli/report_json.h"

#include "cli/json_parts.h"

namespace bpftrim {
namespace {

template <class File>
Json slot_totals(const std::vector<File>& files) {
  return {{"slots_before", total(files, &File::slots_before)}, {"slots_after", total(files, &File::slots_after)}};
}

Json verdicts_json(const Verdicts& before, const Verdicts& after, const std::vector<KernelName>& kernels) {
  Json json = Json::array();
  for (std::size_t i = 0; i < after.size(); ++i) {
    json.push_back(
        {{"kernel", kernels[i].name}, {"before", verdict_json(before[i])}, {"after", verdict_json(after[i])}});
  }
  return json;
}

Json program_json(const OptimizeReport::Program& program, const std::vector<NamedSetup>& setups,
                  const std::vector<KernelName>& kernels) {
  Json json{{"name", program.name},
            {"section", program.section},
            {"status", name_of(program.status)},
            {"slots_before", program.slots_before},
            {"slots_after", program.slots_after},
            {"steps", program.steps},
            {"banned_slots", program.banned_slots},
            {"kernels", verdicts_json(program.before, program.after, kernels)},
            {"configurations", Json::array()}};
  if (!program.reason.empty()) json["reason"] = program.reason;
  for (std::size_t i = 0; i < program.setups.size(); ++i) {
    json["configurations"].push_back(
        {{"name", setups[i].name},
         {"unknown_rodata", setups[i].setup.unknown_rodata},
         {"kernels", verdicts_json(program.setups[i].before, program.setups[i].after, kernels)}});
  }
  return json;
}

Json milestone_json(const OptimizeReport::Milestone& milestone) {
  return {{"seconds", milestone.seconds}, {"slots", milestone.slots}};
}

Json unwalked_json(const UnwalkedCode& code) {
  const auto line_json = [](const SourceLine& line) {
    return Json{{"file", line.file}, {"line", line.line}, {"text", line.text}};
  };
  return {{"function", code.function}, {"instructions", code.instructions}, {"lines", array_of(code.lines, line_json)}};
}

Json with_programs(Json json, const OptimizeReport::File& file, const std::vector<KernelName>& kernels) {
  json["programs"] =
      array_of(file.programs, [&](const auto& program) { return program_json(program, file.setups, kernels); });
  json["latency"] = array_of(file.latency, timing_json);
  json["skipped_functions"] = array_of(file.skipped, skipped_json);
  json["unwalked"] = file.unwalked ? array_of(*file.unwalked, unwalked_json) : Json();
  return json;
}

Json refused_group_json(const RefusedGroup& group) { return {{"name", group.name}, {"reason", group.reason}}; }

template <class File>
Json change_json(const File& file) {
  return {{"input", file.input},
          {"output", file.output},
          {"slots_before", file.slots_before},
          {"slots_after", file.slots_after}};
}

}  // namespace

std::string to_json(const OptimizeReport& report) {
  const OptimizeReport::Effort& effort = report.effort;
  return document("optimize", {{"interrupted", report.interrupted},
                               {"shard", {{"index", report.shard.index}, {"count", report.shard.count}}},
                               {"warnings", report.warnings},
                               {"kernels", array_of(report.kernels, kernel_json)},
                               {"assumptions", report.assumptions},
                               {"seconds", {{"search", effort.search_seconds}, {"kernels", effort.kernel_seconds}}},
                               {"search",
                                {{"converged", effort.converged},
                                 {"functions", effort.coverage.functions},
                                 {"functions_visited", effort.coverage.visited},
                                 {"enumerated_candidates", effort.enumerated},
                                 {"chain_candidates", effort.chain_candidates},
                                 {"chain_processor_seconds", effort.chain_seconds},
                                 {"solver_queries", effort.solver_queries},
                                 {"cache_hits", effort.cache_hits},
                                 {"course", array_of(effort.course, milestone_json)}}},
                               {"totals", slot_totals(report.objects)},
                               {"objects", array_of(report.objects, [&](const auto& file) {
                                  return with_programs(change_json(file), file, report.kernels);
                                })}});
}

std::string to_json(const ReplayReport& report) {
  const auto file_json = [](const ReplayReport::File& file) {
    Json json = change_json(file);
    json.update({{"steps", file.steps},
                 {"stale_groups", file.stale_groups},
                 {"refused_groups", array_of(file.refused_groups, refused_group_json)}});
    return json;
  };
  const auto derived_json = [](const ReplayReport::Derived& derived) {
    Json json{{"name", derived.name},
              {"inputs", derived.inputs},
              {"files", derived.outputs},
              {"changed_inputs", derived.changed_inputs},
              {"facts", derived.facts},
              {"steps", derived.steps},
              {"stale_groups", derived.stale_groups},
              {"refused_groups", array_of(derived.refused_groups, refused_group_json)}};
    if (!derived.lapse.empty()) json["left_as_compiled"] = derived.lapse;
    return json;
  };
  Json json{{"verdict", name_of(report.verdict)},
            {"assumptions", report.assumptions},
            {"totals", slot_totals(report.objects)},
            {"objects", array_of(report.objects, file_json)},
            {"fusions", array_of(report.fusions, derived_json)},
            {"specializations", array_of(report.specializations, derived_json)}};
  if (!report.reason.empty()) json["reason"] = report.reason;
  return document(report.command, json);
}

}  // namespace bpftrim
