#include <linux/bpf.h>

#include <algorithm>

#include "cli/report_parts.h"
#include "proof/specialize/snapshot_model.h"

namespace bpftrim {
namespace {

using Cover = SpecializationReport::Cover;

/// What became of the dump of a map. Null if there was none.
const SpecializationReport::Map* outcome_of(const SpecializationJob& job, const MapUse& use) {
  const auto found = std::ranges::find(job.report.maps, use.definition.name, &SpecializationReport::Map::name);
  return found == job.report.maps.end() ? nullptr : &*found;
}

/// The maps whose updates a control plane must announce. Without any, there is nothing to arm.
std::vector<std::string> guarded_maps(const SpecializationReport& report) {
  Row names;
  for (const SpecializationReport::Map& map : report.maps) {
    if (map.cover >= Cover::Guard) names.push_back(map.name);
  }
  return names;
}

std::string place_of(const std::string& source, const SiteId& id) {
  return printable(source.empty() ? fmt::format("{}+{}", id.function, id.slot) : source);
}

std::string accesses_of(const MapUse& use) {
  std::map<MapAccess, int> counts;
  for (const AccessSite& site : use.sites) ++counts[site.access];
  Row parts;
  for (const auto& [access, count] : counts) parts.push_back(fmt::format("{} {}", count, to_text(access)));
  return parts.empty() ? "none" : fmt::format("{}", fmt::join(parts, ", "));
}

std::string writers_of(const Object& object, const MapUse& use) {
  if (use.is_read_only()) return "only read it";
  for (const MapAccess access :
       {MapAccess::Update, MapAccess::ValueWrite, MapAccess::MapEscape, MapAccess::ValueEscape}) {
    const AccessSite* site = use.find(access);
    if (site == nullptr) continue;
    const bool is_sure = access == MapAccess::Update || access == MapAccess::ValueWrite;
    return fmt::format("{} it at {}", is_sure ? "write" : "may write", place_of(source_of(object, *site), site->id));
  }
  return "may write it";
}

Row map_row(const Object& object, const MapUse& use) {
  return {printable(use.definition.name), accesses_of(use), writers_of(object, use)};
}

std::string maps_table(const SpecializationJob& job) {
  Table table({"map", "access sites", "the programs", ">entries", "cover"});
  for (const MapUse& use : job.specializer->uses()) {
    Row row = map_row(job.specializer->object(), use);
    const SpecializationReport::Map* map = outcome_of(job, use);
    row.push_back(map == nullptr ? "" : std::to_string(map->entries));
    row.emplace_back(map == nullptr ? "no dump" : to_text(map->cover));
    const FusionReport* fused = job.fusion_report();
    if (fused != nullptr && std::ranges::count(fused->fixed, use.definition.name, &FusionReport::FixedSlots::map) > 0)
      row.back() = "fixed slots";
    if (map != nullptr && map->cover == Cover::Unused) row.back() += ": " + printable(map->reason);
    table.add(row);
  }
  return job.specializer->uses().empty() ? "" : table.text() + '\n';
}

Row lookup_row(const SpecializationReport::Site& site) {
  Row row{place_of(site.source, site.id), printable(site.map)};
  if (site.time_share) row.push_back(fmt::format("{:.1f}%", 100 * *site.time_share));
  if (site.passes.empty()) {
    row.insert(row.end(), {"", "", "none: " + printable(site.reason)});
    return row;
  }
  Row passes;
  for (const SitePass pass : site.passes) passes.emplace_back(to_text(pass));
  row.insert(row.end(), {std::to_string(site.keys), fmt::format("{:.0f}%", 100 * site.answered),
                         fmt::format("{}", fmt::join(passes, ", "))});
  return row;
}

/// With a capture, the costliest first. A real object has hundreds that no packet comes to.
std::string lookups_table(const SpecializationReport& report) {
  std::vector<SpecializationReport::Site> sites = report.sites;
  const bool is_counted = !sites.empty() && sites.front().time_share;
  const std::size_t left_out = std::erase_if(sites, [&](const SpecializationReport::Site& site) {
    return site.passes.empty() &&
           (is_counted ? site.runs == 0
                       : std::ranges::count(report.maps, site.map, &SpecializationReport::Map::name) == 0);
  });
  std::ranges::stable_sort(sites, std::greater(), &SpecializationReport::Site::time_share);
  Row heads{"lookup", "map", ">keys", ">answered", "passes"};
  if (is_counted) heads.insert(heads.begin() + 2, ">of the time");
  Table table(heads);
  for (const SpecializationReport::Site& site : sites) table.add(lookup_row(site));
  std::string text = sites.empty() ? "" : table.text();
  if (left_out > 0) {
    text +=
        fmt::format("Not listed: {} that {} as compiled, {}. --json has the reasons.\n", left_out,
                    left_out == 1 ? "stays" : "stay", is_counted ? "where no packet came" : "in maps without a dump");
  }
  return text.empty() ? "" : text + '\n';
}

std::string size_line(const SpecializationJob& job, const OptimizeReport::File& optimized) {
  if (job.is_late)
    return fmt::format("{} slots, not specialized, since the deadline came first.", optimized.slots_after);
  std::string text = fmt::format("{} slots as compiled, {} specialized and proved, {} optimized", job.input.slots(),
                                 optimized.slots_before, optimized.slots_after);
  if (job.table_bytes > 0) text += fmt::format(", with {} bytes of tables", job.table_bytes);
  const SpecializationReport& report = job.report;
  if (report.folded_loads + report.decided_branches == 0) return text + '.';
  return text + fmt::format(". Loads that became constants: {}. Branches decided: {}.", report.folded_loads,
                            report.decided_branches);
}

std::string gain_line(const SpecializationJob& job, const BenchResult& gain) {
  const std::string run = fmt::format("{} packets on Linux {}", job.workload.packets.size(), job.ran_on->release);
  if (!gain.difference) {
    return fmt::format("{}: {}the gain is not measured: {}.", gain.program,
                       gain.was_run ? fmt::format("the same results for {}, but ", run) : "", gain.obstacle);
  }
  return fmt::format("{}: {:.1f} -> {:.1f} ns a packet ({}), with the same results for {}.", gain.program, *gain.before,
                     *gain.after, verdict_of(gain), run);
}

std::string control_plane_line(const SpecializationReport& report) {
  const Row maps = guarded_maps(report);
  if (maps.empty()) return "It has no guard, so the control plane has nothing to arm.";
  return fmt::format(
      "Its guard starts off: the control plane must arm it once the maps are filled, and disarm it before each write "
      "to {}. See docs/specialize.md.",
      fmt::join(maps, ", "));
}

std::string job_table(const SpecializationJob& job, const OptimizeReport::File& optimized) {
  Row lines{size_line(job, optimized)};
  if (!job.ran_on) lines.push_back(fmt::format("The gain is not measured: {}.", job.unmeasured));
  for (const BenchResult& gain : job.gains) lines.push_back(gain_line(job, gain));
  for (const std::string& sentence : job.report.assumptions) lines.push_back("Assumed: " + sentence);
  lines.push_back(control_plane_line(job.report));
  std::string text = job.record.is_declared ? fmt::format("== {}\n", printable(job.output.string())) : "";
  if (const FusionReport* fused = job.fusion_report()) text += fusion_table(*fused, {});
  text += maps_table(job) + lookups_table(job.report);
  for (const std::string& line : lines) text += printable(line) + '\n';
  return text + '\n';
}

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
  Json json = use_json(job.specializer->object(), use);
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
               {"answered", site.answered},
               {"runs", site.runs ? Json(*site.runs) : Json()},
               {"time_share", site.time_share ? Json(*site.time_share) : Json()}});
  return json;
}

Json gain_json(const SpecializationJob& job) {
  return {{"kernel", job.ran_on ? kernel_json(*job.ran_on) : Json()},
          {"packets", job.ran_on ? job.workload.packets.size() : 0},
          {"reason", text_or_null(job.unmeasured)},
          {"programs", array_of(job.gains, timing_json)}};
}

Json job_json(const SpecializationJob& job, const OptimizeReport::File& optimized) {
  const FusionReport* fused = job.fusion_report();
  return {{"name", job.record.name},
          {"input", job.input.path.string()},
          {"output", job.output.string()},
          {"slots_compiled", job.input.slots()},
          {"slots_specialized", optimized.slots_before},
          {"slots_optimized", optimized.slots_after},
          {"table_bytes", job.table_bytes},
          {"left_as_compiled", job.is_late ? Json("the deadline came first") : Json()},
          {"fusion", fused == nullptr ? Json() : fusion_json(job.declared.fusion, *fused)},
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

std::string to_table(const SpecializeResult& result) {
  const std::vector<SpecializationJob>& jobs = result.jobs;
  std::string text;
  for (std::size_t i = 0; i < jobs.size(); ++i) text += job_table(jobs[i], result.optimized.objects[i]);
  return jobs.empty() ? text : text + to_table(result.optimized);
}

std::string to_json(const SpecializeResult& result) {
  const std::vector<SpecializationJob>& jobs = result.jobs;
  Json json = optimize_fields(result.optimized);
  json["specializations"] = Json::array();
  for (std::size_t i = 0; i < jobs.size(); ++i)
    json["specializations"].push_back(job_json(jobs[i], result.optimized.objects[i]));
  return document("specialize", json);
}

std::string to_table(const SiteListing& listing) {
  const Specializer& specializer = *listing.specializer;
  const Object& object = specializer.object();
  if (specializer.uses().empty()) return "The object has no maps.\n";
  Table maps({"map", "access sites", "the programs", "its dump"});
  Table sites({"map", "access", "function", ">slot", "source"});
  for (const MapUse& use : specializer.uses()) {
    Row row = map_row(object, use);
    const std::optional<std::string> obstacle = specializer.obstacle({.map = use.definition.name});
    row.push_back(obstacle ? "is of no use: " + printable(*obstacle) : "can be used");
    if (use.definition.shape.type == BPF_MAP_TYPE_PROG_ARRAY) row.back() = "gives slots, which --frozen fuses";
    maps.add(row);
    for (const AccessSite& site : use.sites) {
      sites.add({row.front(), std::string(to_text(site.access)), printable(site.id.function),
                 std::to_string(site.id.slot), printable(source_of(object, site))});
    }
  }
  return maps.text() + '\n' + sites.text();
}

std::string to_json(const SiteListing& listing) {
  const Specializer& specializer = *listing.specializer;
  const Json maps = array_of(specializer.uses(), [&](const MapUse& use) {
    Json json = use_json(specializer.object(), use);
    json["obstacle"] = text_or_null(specializer.obstacle({.map = use.definition.name}).value_or(""));
    return json;
  });
  return document("specialize --sites", {{"input", listing.input}, {"maps", maps}});
}

}  // namespace bpftrim
