#include "cli/report_parts.h"

namespace bpftrim {
namespace {

std::string_view to_text(CycleReport::Action action) {
  constexpr std::array kNames{"kept", "rearmed", "swapped", "restored"};
  return kNames.at(static_cast<std::size_t>(action));
}

std::vector<std::string> passes_of(const SpecializationReport::Site& site) {
  std::vector<std::string> names;
  for (const SitePass pass : site.passes) names.emplace_back(to_text(pass));
  return names;
}

std::string action_text(const CycleReport& report) {
  const std::string program = report.generation == 0 ? "the original" : fmt::format("generation {}", report.generation);
  return fmt::format("{} {}{}", report.action == CycleReport::Action::Swapped ? "swapped in" : to_text(report.action),
                     program, report.generation != 0 && !report.is_armed ? ", guard off" : "");
}

std::string estimate_text(const CycleReport& report) {
  std::vector<std::string> sites;
  for (const SpecializationReport::Site& site : report.sites) {
    sites.push_back(fmt::format("{} {:.0f} -> {:.0f} ({})", site.map, site.nanoseconds_before, site.nanoseconds_after,
                                fmt::join(passes_of(site), " ")));
  }
  return fmt::format("; estimated ns a lookup: {}", fmt::join(sites, ", "));
}

std::string line_of(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n'; }

}  // namespace

std::string cycle_text(const CycleReport& report) {
  std::string text;
  for (const std::string& note : report.notes) text += printable(note) + '\n';
  std::string line = fmt::format("cycle {}: {} in {:.0f} ms", report.number, action_text(report), report.seconds * 1e3);
  if (!report.updated.empty()) line += fmt::format(", after updates of {}", fmt::join(report.updated, ", "));
  if (report.open_samplers > 0) line += fmt::format("; sampling at {}", report.open_samplers);
  if (report.action == CycleReport::Action::Swapped && !report.sites.empty()) line += estimate_text(report);
  if (report.measured_nanoseconds) line += fmt::format("; measured {:.0f} ns a run", *report.measured_nanoseconds);
  if (report.measured_nanoseconds && report.original_nanoseconds)
    line += fmt::format(", the original {:.0f}", *report.original_nanoseconds);
  return text + printable(line) + '\n';
}

std::string cycle_json(const CycleReport& report) {
  Json sites = Json::array();
  for (const SpecializationReport::Site& site : report.sites) {
    sites.push_back({{"function", site.id.function},
                     {"slot", site.id.slot},
                     {"map", site.map},
                     {"passes", passes_of(site)},
                     {"keys", site.keys},
                     {"estimated_ns_before", site.nanoseconds_before},
                     {"estimated_ns_after", site.nanoseconds_after}});
  }
  return line_of({{"version", 1},
                  {"cycle", report.number},
                  {"action", to_text(report.action)},
                  {"generation", report.generation},
                  {"armed", report.is_armed},
                  {"seconds", report.seconds},
                  {"updated", report.updated},
                  {"open_samplers", report.open_samplers},
                  {"sites", sites},
                  {"measured_ns", or_null(report.measured_nanoseconds)},
                  {"original_ns", or_null(report.original_nanoseconds)},
                  {"notes", report.notes}});
}

std::string state_json(std::string_view state, const std::string& map) {
  return line_of({{"version", 1}, {"state", state}, {"map", text_or_null(map)}});
}

}  // namespace bpftrim
