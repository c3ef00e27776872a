#include <cmath>

#include "cli/report_parts.h"

namespace bpftrim {
namespace {

std::string time_text(std::optional<double> nanoseconds) {
  return nanoseconds ? fmt::format("{:.1f}", *nanoseconds) : "";
}

/// "12", or "12.25".
std::string count_text(double calls) { return fmt::format("{:.10g}", std::round(calls * 100) / 100); }

std::string total_text(const std::optional<HelperCalls>& calls) { return calls ? count_text(total_calls(*calls)) : ""; }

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
  row.insert(row.end(), {total_text(result.calls_before), total_text(result.calls_after)});
  row.emplace_back(verdict_of(result));
  return row;
}

std::string notes_on(const BenchResult& result) {
  std::string uncounted;
  if (result.was_run && !result.count_obstacle.empty())
    uncounted = printable(fmt::format("{}: calls not counted: {}", result.program, result.count_obstacle)) + '\n';
  if (result.difference) return uncounted;
  std::string text = fmt::format("{}: not measured: {}", result.program, result.obstacle);
  if (!result.before || !result.after) text += "; not estimated: some of its code could not be decoded";
  return printable(text) + '\n' + uncounted;
}

/// Empty if no program calls a helper.
std::string helpers_table(const BenchReport::Session& session) {
  Table table({"program", "helper", ">old calls", ">new calls"});
  for (const BenchResult& result : session.results) {
    if (!result.calls_before || !result.calls_after) continue;
    std::map<std::string, std::pair<double, double>> calls;
    for (const auto& [helper, count] : *result.calls_before) calls[helper].first = count;
    for (const auto& [helper, count] : *result.calls_after) calls[helper].second = count;
    std::string label = printable(result.program);
    for (const auto& [helper, counts] : calls)
      table.add({std::exchange(label, ""), printable(helper), count_text(counts.first), count_text(counts.second)});
  }
  return table.has_only_headings() ? "" : table.text();
}

Json calls_json(const std::optional<HelperCalls>& calls) {
  return calls ? Json{{"total", total_calls(*calls)}, {"helpers", *calls}} : Json();
}

std::string session_table(const BenchReport& report, const BenchReport::Session& session) {
  Table table({"program", ">old ns", ">new ns", ">change ns", ">change",
               fmt::format(">{:.0f}% interval", 100 * kConfidence), ">rounds", ">old calls", ">new calls", "verdict"});
  std::string notes;
  bool has_run_packets = false;
  bool has_run_tracers = false;
  bool has_estimated = false;
  for (const BenchResult& result : session.results) {
    table.add(row_of(result));
    notes += notes_on(result);
    has_estimated |= !result.difference;
    if (result.was_run) (result.is_tracer ? has_run_tracers : has_run_packets) = true;
  }
  for (const std::string& name : report.only_before) notes += printable(name + ": only in " + report.before) + '\n';
  for (const std::string& name : report.only_after) notes += printable(name + ": only in " + report.after) + '\n';

  const bool has_times =
      std::ranges::any_of(session.results, [](const auto& each) { return each.difference.has_value(); });
  const char* figures = has_times ? "Time and calls" : "Calls";
  const BenchReport::Traffic& traffic = report.workloads.at(session.workload);
  std::string summary;
  if (has_run_packets) {
    for (const std::string& line : traffic.notes) notes += printable(line) + '\n';
    summary += fmt::format("{} per packet on Linux {}, with {} and {} map {}.\n", figures, session.kernel->release,
                           counted(traffic.packets, "packet"), traffic.map_entries,
                           traffic.map_entries == 1 ? "entry" : "entries");
  }
  if (has_run_tracers) {
    summary += fmt::format("{} per event on Linux {}, without the cost of the hook itself.\n", figures,
                           session.kernel->release);
  }
  if (has_estimated) {
    summary += fmt::format("Estimates know only the class of each call, and are by the cost profile of: {}.\n",
                           printable(report.cost_machine));
  }
  if (const std::string helpers = helpers_table(session); !helpers.empty())
    notes = helpers + (notes.empty() ? "" : "\n") + notes;
  const std::string title = traffic.name.empty() ? "" : fmt::format("Workload {}:\n", printable(traffic.name));
  return title + paragraphs(table, notes, summary);
}

Json traffic_json(const BenchReport::Traffic& traffic) {
  return {{"name", text_or_null(traffic.name)},
          {"capture", text_or_null(traffic.capture)},
          {"packets", traffic.packets},
          {"map_entries", traffic.map_entries},
          {"notes", traffic.notes}};
}

}  // namespace

std::string_view verdict_of(const BenchResult& result) {
  if (!result.difference) return result.before && result.after ? "estimate" : "unknown";
  if (!result.difference->is_measurable) return "no measurable change";
  return result.difference->nanoseconds < 0 ? "faster" : "slower";
}

std::string change_in_calls(const BenchResult& result) {
  if (!result.calls_before || !result.calls_after) return "";
  return fmt::format("{} -> {}", total_text(result.calls_before), total_text(result.calls_after));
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
            {"nanoseconds_after", or_null(result.after)},
            {"estimate_before", or_null(result.estimate_before)},
            {"estimate_after", or_null(result.estimate_after)},
            {"workload", text_or_null(result.workload)},
            {"captured", result.is_captured},
            {"calls_before", calls_json(result.calls_before)},
            {"calls_after", calls_json(result.calls_after)}};
  if (result.difference) {
    json["change"] = {{"nanoseconds", result.difference->nanoseconds},
                      {"low", result.difference->interval.low},
                      {"high", result.difference->interval.high},
                      {"confidence", kConfidence},
                      {"rounds", result.rounds}};
  } else {
    json["reason"] = result.obstacle;
  }
  if (result.was_run && !result.count_obstacle.empty()) json["calls_reason"] = result.count_obstacle;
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
                            {"workload", traffic_json(report.workloads.front())},
                            {"workloads", array_of(report.workloads, traffic_json)},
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
