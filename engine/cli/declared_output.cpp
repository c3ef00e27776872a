#include "cli/declared_output.h"

#include <fmt/core.h>

#include "cli/fuse_output.h"
#include "cli/json_parts.h"
#include "cli/report_json.h"
#include "cli/tables.h"
#include "proof/splice/spelling.h"
#include "support/text.h"

namespace bpftrim {
namespace {

/// It has the fields that the fusion's own command would report.
Json fusion_job_json(const FusionJob& job) {
  using Paths = std::vector<std::string>;
  const std::optional<Fusion>& programs = job.record.programs;
  const std::vector<std::filesystem::path>& inputs = job.arguments.objects;
  Json json{{"name", job.record.name}, {"kind", kind_of(programs)}, {"inputs", Paths(inputs.begin(), inputs.end())}};
  if (programs) {
    json.update({{"files", Paths{job.arguments.output.string()}}, {"assumptions", job.fused.assumptions}});
    json.update(Json::parse(to_json(*programs, job.fused, {})).at("fusion"));
    return json;
  }
  json["files"] = Paths(job.seccomp.paths.begin(), job.seccomp.paths.end());
  const Json own = Json::parse(to_json(job.seccomp));
  for (const char* field : {"assumptions", "arch", "before", "after", "outputs", "warnings"})
    json[field] = own.at(field);
  return json;
}

}  // namespace

std::string to_json(const std::vector<FusionJob>& jobs, const OptimizeReport& optimized) {
  Json json = Json::parse(to_json(optimized));
  json.erase("command");
  json["fusions"] = array_of(jobs, fusion_job_json);
  return document("fuse", json);
}

std::string to_table(const std::vector<FusionJob>& jobs, const OptimizeReport& optimized) {
  std::string text;
  for (const FusionJob& job : jobs) {
    text += fmt::format("== {} ({})\n{}", printable(job.arguments.output.string()), kind_of(job.record.programs),
                        job.record.programs ? to_table(job.fused) : to_table(job.seccomp) + '\n');
  }
  return optimized.objects.empty() ? text : text + to_table(optimized);
}

}  // namespace bpftrim
