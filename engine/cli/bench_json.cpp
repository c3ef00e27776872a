#include "cli/bench_output.h"
#include "cli/json_parts.h"

namespace bpftrim {
namespace {

Json time_json(std::optional<double> nanoseconds) { return nanoseconds ? Json(*nanoseconds) : Json(); }

}  // namespace

Json timing_json(const BenchResult& result) {
  Json json{{"name", result.program},

            {"measured", result.difference.has_value()},
            {"verdict", verdict_of(result)},
            {"nanoseconds_before", time_json(result.before)},
            {"nanoseconds_after", time_json(result.after)}};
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
                             {{"capture", report.capture.empty() ? Json() : Json(report.capture)},
                              {"packets", report.packets},
                              {"map_entries", report.map_entries},
                              {"notes", report.notes}}},
                            {"cost_profile", report.cost_machine},
                            {"programs", programs},
                            {"only_old", report.only_before},
                            {"only_new", report.only_after}});
}

}  // namespace bpftrim
