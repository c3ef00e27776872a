#include "cli/json_parts.h"
#include "cli/report_json.h"
#include "cli/specialize_output.h"
#include "proof/specialize/snapshot_model.h"

namespace bpftrim {
namespace {

Json text_or_null(const std::string& text) { return text.empty() ? Json() : Json(text); }

Json place_json(const SiteId& id, const std::string& source) {
  return {{"function", id.function}, {"slot", id.slot}, {"source", text_or_null(source)}};
}

Json use_json(const Object& object, const MapUse& use) {
  return {{"name", use.definition.name},
          {"read_only", use.is_read_only()},
          {"accesses", array_of(use.sites, [&](const AccessSite& site) {
             Json json = place_json(site.id, source_of(object, site));
             json["kind"] = to_text(site.access);
             return json;
           })}};
}

Json map_json(const SpecializationJob& job, const MapUse& use) {
  Json json = use_json(job.input.object, use);
  const SpecializationReport::Map* map = outcome_of(job, use);
  json.update({{"entries", map == nullptr ? Json() : Json(map->entries)},
               {"cover", map == nullptr ? Json() : Json(to_text(map->cover))},
               {"reason", map == nullptr ? Json() : text_or_null(map->reason)}});
  return json;
}

Json lookup_json(const SpecializationReport::Site& site) {
  Json json = place_json(site.id, site.source);
  json.update({{"map", site.map},
               {"passes", array_of(site.passes, [](SitePass pass) { return Json(to_text(pass)); })},
               {"reason", text_or_null(site.reason)},
               {"keys", site.keys},
               {"answered", site.answered}});
  return json;
}

Json gain_json(const SpecializationJob& job) {
  return {{"kernel", job.ran_on ? kernel_json(*job.ran_on) : Json()},
          {"packets", job.ran_on ? job.workload.packets.size() : 0},
          {"reason", text_or_null(job.unmeasured)},
          {"programs", array_of(job.gains, timing_json)}};
}

Json job_json(const SpecializationJob& job, const OptimizeReport::File& optimized) {
  return {{"name", job.record.name},
          {"input", job.input.path.string()},
          {"output", job.output.string()},
          {"slots_compiled", job.input.slots()},
          {"slots_specialized", optimized.slots_before},
          {"slots_optimized", optimized.slots_after},
          {"table_bytes", job.table_bytes},
          {"maps", array_of(job.specializer->uses(), [&](const MapUse& use) { return map_json(job, use); })},
          {"lookups", array_of(job.report.sites, lookup_json)},
          {"folded_loads", job.report.folded_loads},
          {"decided_branches", job.report.decided_branches},
          {"guarded_maps", guarded_maps(job.report)},
          {"gain", gain_json(job)},
          {"assumptions", job.report.assumptions},
          {"warnings", job.warnings}};
}

}  // namespace

std::string to_json(const std::vector<SpecializationJob>& jobs, const OptimizeReport& optimized) {
  Json json = Json::parse(to_json(optimized));
  json.erase("command");
  json["specializations"] = Json::array();
  for (std::size_t i = 0; i < jobs.size(); ++i)
    json["specializations"].push_back(job_json(jobs[i], optimized.objects[i]));
  return document("specialize", json);
}

std::string sites_json(const std::string& input, const Specializer& specializer) {
  const Json maps = array_of(specializer.uses(), [&](const MapUse& use) {
    Json json = use_json(specializer.object(), use);
    json["obstacle"] = text_or_null(specializer.obstacle({.map = use.definition.name}).value_or(""));
    return json;
  });
  return document("specialize --sites", {{"input", input}, {"maps", maps}});
}

}  // namespace bpftrim
