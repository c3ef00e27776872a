#include "cli/report_parts.h"

namespace bpftrim {
namespace {

std::string time_text(std::optional<double> nanoseconds) {
  return nanoseconds ? fmt::format("{:.1f}", *nanoseconds) : "";
}

Row row_of(const BenchResult& result) {
  Row row{printable(result.program), time_text(result.before), time_text(result.after), "", "", "", ""};
  if (result.before && result.after) {
    const double change = result.difference ? result.difference->nanoseconds : *result.after - *result.before;
    row[3] = fmt::format("{:+.1f}", change);
    if (*result.before > 0) row[4] = percent_change(*result.before, *result.before + change);
  }
  if (result.difference) {
    row[5] = fmt::format("{:+.1f} to {:+.1f}", result.difference->interval.low, result.difference->interval.high);
    row[6] = std::to_string(result.rounds);
  }
  row.emplace_back(verdict_of(result));
  return row;
}

std::string notes_on(const BenchResult& result) {
  if (result.difference) return "";
  std::string text = fmt::format("{}: not measured: {}", result.program, result.obstacle);
  if (!result.before || !result.after) text += "; not estimated: some of its code could not be decoded";
  return printable(text) + '\n';
}

std::string session_table(const BenchReport& report, const BenchReport::Session& session) {
  Table table({"program", ">old ns", ">new ns", ">change ns", ">change",
               fmt::format(">{:.0f}% interval", 100 * kConfidence), ">rounds", "verdict"});
  std::string notes;
  bool has_measured = false;
  bool has_estimated = false;
  for (const BenchResult& result : session.results) {
    table.add(row_of(result));
    notes += notes_on(result);
    (result.difference ? has_measured : has_estimated) = true;
  }
  for (const std::string& name : report.only_before) notes += printable(name + ": only in " + report.before) + '\n';
  for (const std::string& name : report.only_after) notes += printable(name + ": only in " + report.after) + '\n';

  std::string summary;
  if (has_measured) {
    for (const std::string& line : report.notes) notes += printable(line) + '\n';
    summary += fmt::format("Time per packet on Linux {}, with {} and {} map {}.\n", session.kernel->release,
                           counted(report.packets, "packet"), report.map_entries,
                           report.map_entries == 1 ? "entry" : "entries");
  }
  if (has_estimated) {
    summary += fmt::format("Estimates leave out the work of helpers, and are by the cost profile of: {}.\n",
                           printable(report.cost_machine));
  }
  return paragraphs(table, notes, summary);
}

}  // namespace

std::string_view verdict_of(const BenchResult& result) {
  if (!result.difference) return result.before && result.after ? "estimate" : "unknown";
  if (!result.difference->is_measurable) return "no measurable change";
  return result.difference->nanoseconds < 0 ? "faster" : "slower";
}

std::string to_table(const BenchReport& report) {
  std::string text;
  for (const BenchReport::Session& session : report.sessions)
    text += (text.empty() ? "" : "\n") + session_table(report, session);
  return text;
}

Json timing_json(const BenchResult& result) {
  Json json{{"name", result.program},
            {"measured", result.difference.has_value()},
            {"verdict", verdict_of(result)},
            {"nanoseconds_before", or_null(result.before)},
            {"nanoseconds_after", or_null(result.after)}};
  if (result.difference) {
    json["change"] = {{"nanoseconds", result.difference->nanoseconds},
                      {"low", result.difference->interval.low},
                      {"high", result.difference->interval.high},
                      {"confidence", kConfidence},
                      {"rounds", result.rounds}};
  } else {
    json["reason"] = result.obstacle;
  }
  if (result.was_run) json["same_results"] = !result.disagreement;
  if (result.disagreement) json["disagreement"] = *result.disagreement;
  return json;
}

std::string to_json(const BenchReport& report) {
  Json kernels = Json::array();
  Json programs = Json::array();
  for (const BenchReport::Session& session : report.sessions) {
    if (session.kernel) kernels.push_back(kernel_json(*session.kernel));
    for (const BenchResult& result : session.results) {
      programs.push_back(timing_json(result));
      programs.back()["kernel"] = session.kernel ? session.kernel->name : "none";
    }
  }
  return document("bench", {{"old", report.before},
                            {"new", report.after},
                            {"kernels", kernels},
                            {"workload",
                             {{"capture", text_or_null(report.capture)},
                              {"packets", report.packets},
                              {"map_entries", report.map_entries},
                              {"notes", report.notes}}},
                            {"cost_profile", report.cost_machine},
                            {"programs", programs},
                            {"only_old", report.only_before},
                            {"only_new", report.only_after}});
}

std::string to_table(const CostProfile& profile) {
  Table table({"class", ">picoseconds"});
  for (std::size_t i = 0; i < kCostClassNames.size(); ++i)
    table.add({std::string(kCostClassNames[i]), std::to_string(profile.picoseconds[i])});
  return paragraphs(table, "", profile.machine + '\n');
}

}  // namespace bpftrim
