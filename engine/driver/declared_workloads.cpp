#include "driver/declared_workloads.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "driver/traffic.h"
#include "proof/splice/program_arrays.h"
#include "workload/map_dump.h"

namespace bpftrim {
namespace {

/// Copies of an object, as of a base, keep only the end of its path.
bool matches_ending(const std::string& pattern, const std::filesystem::path& path, const std::string& suffix = "") {
  const std::string whole = absolute(path).lexically_normal().string() + suffix;
  return fnmatch(pattern.c_str(), whole.c_str(), 0) == 0 ||
         fnmatch(("*/" + pattern.substr(pattern.starts_with("./") ? 2 : 0)).c_str(), whole.c_str(), 0) == 0;
}

}  // namespace

std::vector<std::size_t> programs_under(const DeclaredWorkload& declared, const std::filesystem::path& path,
                                        const Object& object) {
  std::vector<std::size_t> programs;
  const auto matches_path = [&](const std::string& pattern) { return matches_ending(pattern, path); };
  if (!declared.objects.empty() && std::ranges::none_of(declared.objects, matches_path)) return programs;
  for (std::size_t index = 0; index < object.functions().size(); ++index) {
    const Function& function = object.function(index);
    const auto matches_program = [&](const std::string& pattern) {
      return matches_pattern(function, pattern) ||
             (pattern.find(':') != std::string::npos && matches_ending(pattern, path, ":" + function.name));
    };
    if (function.is_program && std::ranges::any_of(declared.programs, matches_program)) programs.push_back(index);
  }
  return programs;
}

std::vector<Setting> unmatched_in_workloads(const Config& config, const std::vector<Input>& inputs) {
  std::vector<Setting> unmatched;
  for (const DeclaredWorkload& declared : config.workloads) {
    const auto require_match = [&](const DeclaredWorkload& part, std::string_view what, const std::string& pattern) {
      const auto has_match = [&](const Input& input) {
        return !programs_under(part, input.path, input.object).empty();
      };
      if (std::ranges::none_of(inputs, has_match))
        unmatched.push_back(
            {fmt::format(R"(no {} matches "{}" of the workload {})", what, pattern, declared.name), declared.origin});
    };
    const std::size_t earlier = unmatched.size();
    for (const std::string& pattern : declared.objects)
      require_match({.objects = {pattern}, .programs = {"*"}}, "object", pattern);
    if (unmatched.size() > earlier) continue;
    for (const std::string& pattern : declared.programs)
      require_match({.objects = declared.objects, .programs = {pattern}}, "program", pattern);
  }
  return unmatched;
}

TrafficFiles traffic_of(const DeclaredWorkload& declared, const TrafficFiles& flags) {
  TrafficFiles traffic{.packets = declared.packets,
                       .maps = declared.maps,
                       .slots = declared.slots,
                       .warm_ups = declared.warm_ups,
                       .configuration = flags.configuration.empty() ? declared.configuration : flags.configuration,
                       .globals = flags.globals,
                       .program = flags.program};
  for (const Setting& setting : declared.arguments) {
    const TraceArgument argument = at_origin(setting.origin, [&] { return parse_trace_argument(setting.text); });
    if (std::ranges::count(flags.arguments, argument.position, &TraceArgument::position) == 0)
      traffic.arguments.push_back(argument);
  }
  std::ranges::copy(flags.slots, std::back_inserter(traffic.slots));
  std::ranges::copy(flags.warm_ups, std::back_inserter(traffic.warm_ups));
  std::ranges::copy(flags.arguments, std::back_inserter(traffic.arguments));
  return traffic;
}

std::string origin_of(const DeclaredWorkload& declared) {
  return fmt::format("{}: workload {}", declared.origin, declared.name);
}

void require_fit(const DeclaredWorkload& declared, const NamedObject& target) {
  at_origin(fmt::format("{}: {}", origin_of(declared), target.name), [&] {
    for (const std::string& dump : declared.maps) {
      const std::string map = split_dump_argument(dump).map;
      if (std::ranges::count(target.object.maps(), map, &MapDefinition::name) == 0)
        throw InputError(fmt::format(R"(has no map "{}")", map));
    }
    program_arrays(target.object, {.slots = declared.slots});
    for (const auto& [program, packets] : declared.warm_ups) {
      if (!program.empty()) program_named(target.object, program);
    }
  });
}

std::vector<DeclaredRun> read_declared_runs(const Config& config, const Input& input, const TrafficFiles& flags,
                                            Deadline deadline) {
  std::vector<DeclaredRun> runs;
  for (const DeclaredWorkload& declared : config.workloads) {
    DeclaredRun run{.programs = programs_under(declared, input.path, input.object), .declared = &declared};
    std::erase_if(run.programs, [&](std::size_t program) {
      return !flags.program.empty() && !matches_pattern(input.function(program), flags.program);
    });
    if (run.programs.empty()) continue;
    require_fit(declared, {input.path.string(), input.object});
    const TrafficFiles traffic = traffic_of(declared, flags);
    at_origin(origin_of(declared), [&] {
      run.workload = read_traffic(traffic, input.object);
      run.workload.entries = read_map_entries(traffic.maps, input.object, deadline);
      run.configuration = {traffic.configuration,
                           setup_to_run_under({.configuration = traffic.configuration}, config, {})};
    });
    // A variable of `--set` need be in only one of the inputs.
    for (const auto& [name, value] : flags.globals) set_global(run.configuration.setup.globals, name, value);
    run.workload.name = declared.name;
    if (!run.workload.is_captured) run.workload.notes.erase(run.workload.notes.begin());  // It asks for `--packets`.
    runs.push_back(std::move(run));
  }
  return runs;
}

}  // namespace bpftrim
