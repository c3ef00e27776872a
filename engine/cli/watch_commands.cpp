#include <fmt/core.h>

#include "cli/command_line.h"
#include "cli/report_parts.h"
#include "cli/reports.h"
#include "driver/watch/service.h"

namespace bpftrim {
namespace {

std::string_view to_text(CycleReport::Action action) {
  return CycleReport::kActionNames.at(static_cast<std::size_t>(action));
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

std::string fusion_text(const CycleReport& report) {
  std::string text = report.merged.empty() ? "" : fmt::format("; merged {}", fmt::join(report.merged, ", "));
  if (report.fused.empty()) return text;
  return text + fmt::format("; fused the calls of {} slot{}", report.fused.size(), report.fused.size() == 1 ? "" : "s");
}

std::string line_of(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n'; }

std::pair<std::string_view, std::string> describe(const ArmingResult& result) {
  switch (result.state) {
    case ArmingResult::State::Differs:
      return {"differs", fmt::format("not armed: {} does not hold what the object was specialized for", result.map)};
    case ArmingResult::State::FrozenDiffers:
      return {"frozen-differs",
              fmt::format("the frozen map {} does not hold what the object was specialized for, so its programs "
                          "answer wrongly",
                          result.map)};
    case ArmingResult::State::Overtaken: return {"overtaken", "not armed: updates kept coming"};
    case ArmingResult::State::Off: return {"off", "off"};
    case ArmingResult::State::NotSpecialized:
      return {"not-specialized", "the object is not specialized, and has no guard"};
    case ArmingResult::State::Armed: break;
  }
  if (result.map.empty()) return {"armed", "armed"};
  return {"armed", fmt::format("armed, but for the hot keys of {}, whose entries have changed", result.map)};
}

ExitCode run_watch(const WatchRequest& request, const Console& console) {
  if (request.detach) WatchService::remove_file(request.metrics);
  WatchService service(request.detach ? "" : request.metrics, console.frontend().warn);
  const bool was_left = watch_program(request, [&](const CycleReport& report) {
    service.observe(report);
    console.show(console.json ? cycle_json(report) : cycle_text(report));
    std::fflush(stdout);
  });
  if (!request.detach) return kDone;
  const char* sentence = was_left ? "put the original back\n" : "no watch has left a program there\n";
  console.show(console.json ? state_json(was_left ? "restored" : "unchanged", "") : sentence);
  return kDone;
}

ExitCode run_arm(const ArmRequest& request, const Console& console) {
  const ArmingResult result = arm_object(request, console.frontend());
  const auto [state, sentence] = describe(result);
  console.publish(state_json(state, result.map), sentence + '\n');
  using enum ArmingResult::State;
  if (result.state == Overtaken) return kUndecided;
  return result.state == Differs || result.state == FrozenDiffers ? kDiffers : kDone;
}

void add_watch(CommandLine& line) {
  const auto request = std::make_shared<WatchRequest>();
  WatchOptions& options = request->options;
  CLI::App& parser =
      line.add("watch", "Keep attached XDP or tc programs fused, and specialized to their maps and traffic",
               "watch router.bpf.o --interface eth0",
               [request](const Console& console) { return run_watch(*request, console); });
  parser.remove_option(parser.get_option("--report"));
  parser.get_option("--json")->description("Print a line of JSON for each cycle");
  parser.add_option("object", request->objects, "The compiled objects of the attached programs and their tail calls")
      ->required()
      ->type_name("OBJ.o");
  const auto add_text = [&](const std::string& flag, auto& value, const std::string& type, const std::string& help) {
    return add_value(parser, flag, type, value, help)->check(not_empty());
  };
  add_text("--interface", options.target.interface, "NAME", "Where they are attached; required");
  add_text("--program", options.target.program, "NAME",
           "Only this program and its tail calls, if several are attached");
  add_text("--hook", options.target.hook, "HOOK", "xdp, tc-ingress or tc-egress; needed if it is on several")
      ->check(CLI::IsMember({"xdp", "tc-ingress", "tc-egress", "cgroup"}));
  parser.add_flag("--merge", options.target.merges, "Merge the programs of a tc hook, however few are attached so far")
      ->excludes("--program");
  const auto add_seconds = [&](const std::string& flag, auto& value, const std::string& help) {
    add_value(parser, flag, "SECONDS", value, help)->check(seconds());
  };
  add_seconds("--period", options.period, "The time between cycles when nothing is updated (default 1)");
  add_seconds("--time", options.optimizer_seconds, "The optimizer's time for each new program (default 0.15)");
  add_repeatable(parser, "--frozen", "MAP", options.claims.frozen, "This map never changes, and needs no guard");
  add_repeatable(parser, "--vouch", "MAP", options.claims.vouched,
                 "No other program or attachment writes this map, and nothing stores into its memory unannounced");
  add_repeatable(parser, "--lru-slack", "MAP=N", options.claims.slack,
                 "An entry of this LRU map that a lookup has found outlasts N insertions");
  add_repeatable(parser, "--no-sampling", "MAP", options.claims.unsampled, "Do not sample the keys of this map");
  add_text("--guard", options.guard, "PIN", "The control plane clears the guard that is pinned here; attach no hook");
  add_text("--pins", options.target.pins, "DIR", "Where to pin the original program (default /sys/fs/bpf/bpftrim)");
  add_text("--metrics", request->metrics, "FILE", "Keep the figures in this file, in Prometheus's text format");
  parser.add_flag("--stats", request->stats, "Have the kernel time all BPF programs, which slows each run");
  add_value(parser, "--cycles", "N", request->cycles, "End after this many cycles")->check(CLI::Range(1, 1 << 30));
  add_seconds("--duration", request->duration, "End after this time");
  parser.add_flag("--detach", request->detach, "Only put back the original that a killed watch has left pinned");
}

void add_arm(CommandLine& line) {
  const auto request = std::make_shared<ArmRequest>();
  CLI::App& parser =
      line.add("arm", "Turn a loaded object's specialized code on, if its maps hold what it was made for",
               "arm router.fast.o --pins /sys/fs/bpf/router_maps",
               [request](const Console& console) { return run_arm(*request, console); });
  parser.add_option("object", request->objects, "The object that is loaded")
      ->required()
      ->expected(1)
      ->type_name("OBJ.o");
  add_value(parser, "--pins", "DIR", request->pins, "Where its maps are pinned, each under its name")
      ->required()
      ->check(not_empty());
  parser.add_flag("--off", request->off, "Turn it off, as before and after an update");
}

}  // namespace

std::string cycle_text(const CycleReport& report) {
  std::string text;
  for (const std::string& note : report.notes) text += printable(note) + '\n';
  std::string line = fmt::format("cycle {}: {} in {:.0f} ms", report.number, action_text(report), report.seconds * 1e3);
  if (!report.updated.empty()) line += fmt::format(", after updates of {}", fmt::join(report.updated, ", "));
  if (report.action == CycleReport::Action::Swapped) line += fusion_text(report);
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
  Json fused = Json::array();
  for (const FusedSlot& slot : report.fused)
    fused.push_back({{"map", slot.map}, {"index", slot.index}, {"program", slot.program}});
  Json foreign = Json::array();
  for (const ForeignProgram& program : report.foreign)
    foreign.push_back({{"id", program.id}, {"name", program.name}, {"place", program.place}});
  return line_of({{"version", 1},
                  {"cycle", report.number},
                  {"action", to_text(report.action)},
                  {"generation", report.generation},
                  {"armed", report.is_armed},
                  {"seconds", report.seconds},
                  {"updated", report.updated},
                  {"open_samplers", report.open_samplers},
                  {"sites", sites},
                  {"fused", fused},
                  {"merged", report.merged},
                  {"foreign", foreign},
                  {"measured_ns", or_null(report.measured_nanoseconds)},
                  {"original_ns", or_null(report.original_nanoseconds)},
                  {"notes", report.notes}});
}

std::string state_json(std::string_view state, const std::string& map) {
  return line_of({{"version", 1}, {"state", state}, {"map", text_or_null(map)}});
}

void add_watch_commands(CommandLine& line) {
  add_watch(line);
  add_arm(line);
}

}  // namespace bpftrim
