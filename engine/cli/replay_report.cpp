#include "cli/report_parts.h"

namespace bpftrim {
namespace {

std::string refused_lines(const std::vector<RefusedGroup>& groups) {
  std::string text;
  for (const RefusedGroup& group : groups)
    text += printable(fmt::format("  the steps of {} are left out, since the checker refuses one", group.name)) + '\n';
  return text;
}

std::string derived_lines(const ReplayReport::Derived& derived, std::string_view how) {
  const std::string steps = derived.steps > 0 ? fmt::format(" and then changed in {} steps", derived.steps) : "";
  std::string text = printable(fmt::format("proved: {} -> {}, {}{}", fmt::join(derived.inputs, ", "),
                                           fmt::join(derived.outputs, ", "), how, steps));
  for (const std::string& fact : derived.facts) text += "\n  " + printable(fact);
  return text + '\n' + refused_lines(derived.refused_groups);
}

Json refused_group_json(const RefusedGroup& group) { return {{"name", group.name}, {"reason", group.reason}}; }

Json replay_fields(const ReplayReport& report) {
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
  return json;
}

Json compared_json(const ProgramVerdict& program) {
  Json json{{"name", program.name}, {"section", program.section}, {"verdict", name_of(program.verdict)}};
  if (!program.reason.empty()) json["reason"] = program.reason;
  if (!program.input.empty()) json["counterexample"] = input_json(program.input);
  return json;
}

}  // namespace

std::string to_table(const ReplayReport& report) {
  if (report.verdict != Outcome::Proved)
    return fmt::format("{}: {}\n", name_of(report.verdict), printable(report.reason));
  std::string text;
  for (const ReplayReport::File& file : report.objects) {
    text += printable(fmt::format("proved: {} -> {}, {} -> {} slots in {} steps", file.input, file.output,
                                  file.slots_before, file.slots_after, file.steps)) +
            '\n' + refused_lines(file.refused_groups);
  }
  for (const ReplayReport::Derived& each : report.fusions)
    text += derived_lines(each, each.lapse.empty() ? "fused" : "left as compiled");
  for (const ReplayReport::Derived& each : report.specializations)
    text += derived_lines(each, each.lapse.empty() ? "specialized" : "left as compiled");
  if (report.command != "verify" && report.fusions.empty() && report.specializations.empty()) return text;
  return text + assumed(report.assumptions);
}

std::string to_json(const ReplayReport& report) { return document(report.command, replay_fields(report)); }

std::string to_table(const ComparisonReport& comparison) {
  const auto& [report, verdicts] = comparison;
  Table table({"object", "program", "verdict"});
  std::string notes;
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    const std::string& file = report.objects[i].output;
    for (const std::string& difference : verdicts[i].differences) notes += printable(file + ": " + difference) + '\n';
    for (const ProgramVerdict& program : verdicts[i].programs) {
      const bool has_remark = program.verdict == Outcome::Proved && !program.reason.empty();
      table.add({printable(file), printable(program.name),
                 fmt::format("{}{}", name_of(program.verdict), has_remark ? " (" + program.reason + ')' : "")});
      if (program.verdict != Outcome::Proved)
        notes += note(file, program.name, program.reason + (program.input.empty() ? "" : ", on this input:"));
      notes += input_lines(program.input);
    }
  }
  if (report.verdict != Outcome::Proved)
    return paragraphs(table, notes, fmt::format("{}: {}\n", name_of(report.verdict), printable(report.reason)));
  return paragraphs(table, notes, "proved: the programs do the same\n" + assumed(report.assumptions));
}

std::string to_json(const ComparisonReport& comparison) {
  const auto& [report, verdicts] = comparison;
  Json json = replay_fields(report);
  for (std::size_t i = 0; i < verdicts.size(); ++i) {
    json["objects"][i].update({{"verdict", name_of(verdicts[i].verdict)},
                               {"differences", verdicts[i].differences},
                               {"programs", array_of(verdicts[i].programs, compared_json)}});
  }
  return document(report.command, json);
}

}  // namespace bpftrim
