#include "driver/traffic.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "proof/splice/program_arrays.h"

namespace bpftrim {
namespace {

/// Decimal, perhaps negative, or hexadecimal after "0x".
std::optional<std::uint64_t> whole_number(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  const bool is_hex = text.starts_with("0x");
  text.remove_prefix(is_hex ? 2 : std::size_t{is_negative});
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, is_hex ? 16 : 10);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return is_negative ? -number : number;
}

/// Why `check` throws for every object, if it does.
template <class Check>
std::optional<std::string> problem_in_all(const std::vector<NamedObject>& objects, Check check) {
  std::optional<std::string> problem;
  for (const NamedObject& each : objects) {
    try {
      check(each.object);
      return std::nullopt;
    } catch (const InputError& error) {
      if (!problem) problem = error.what();
    }
  }
  return problem;
}

std::optional<std::string> program_problem(const std::vector<NamedObject>& objects, const std::string& program) {
  if (program.empty()) return std::nullopt;
  return problem_in_all(objects, [&](const Object& object) { program_named(object, program); });
}

}  // namespace

TraceArgument parse_trace_argument(const std::string& text) {
  using Kind = TraceArgument::Kind;
  static const std::map<std::string, Kind> kinds{{"task", Kind::Task}, {"file", Kind::File}, {"socket", Kind::Socket}};
  const std::size_t equals = text.find('=');
  const std::string name = text.substr(0, equals);
  const std::string value = equals == std::string::npos ? "" : text.substr(equals + 1);
  const std::uint64_t position = whole_number(name).value_or(0);
  if (name != "return" && (position == 0 || position > TraceArgument::kLastPosition))
    throw InputError(fmt::format("{}: expected a position from 1 to {}, or return, before the =", text,
                                 TraceArgument::kLastPosition));
  TraceArgument argument{static_cast<std::uint32_t>(position)};
  if (const auto number = whole_number(value)) {
    argument.number = *number;
  } else if (kinds.contains(value)) {
    argument.kind = kinds.at(value);
  } else {
    throw InputError(fmt::format("{}: expected task, file, socket or a number after the =", text));
  }
  return argument;
}

void check_traffic(const TrafficFiles& traffic, const std::vector<NamedObject>& objects) {
  for (const FilledSlot& slot : traffic.slots) {
    Fusion same_slot;
    std::ranges::copy_if(traffic.slots, std::back_inserter(same_slot.slots),
                         [&](const FilledSlot& other) { return other.map == slot.map && other.index == slot.index; });
    const auto problem = problem_in_all(objects, [&](const Object& object) { program_arrays(object, same_slot); });
    if (problem) throw InputError("--" + *problem);
  }
  for (const WarmUpFile& warm_up : traffic.warm_ups) {
    if (const auto problem = program_problem(objects, warm_up.program)) throw InputError("--warm-up: " + *problem);
  }
  const auto has_match = [&](const NamedObject& each) {
    return std::ranges::any_of(each.object.functions(), [&](const Function& function) {
      return function.is_program && matches_pattern(function, traffic.program);
    });
  };
  if (!traffic.program.empty() && std::ranges::none_of(objects, has_match))
    throw InputError(fmt::format("--program {}: no program or section matches", traffic.program));
}

Workload read_traffic(const TrafficFiles& traffic, const Object& object, std::size_t most_packets) {
  Workload workload = read_workload(traffic.packets, {}, object, most_packets);
  workload.slots = traffic.slots;
  workload.arguments = traffic.arguments;
  for (const auto& [program, path] : traffic.warm_ups) {
    if (program_problem({{"", object}}, program)) continue;
    // A warm-up runs only once, and a packet that is left out would be a flow that is not set up.
    Workload capture = read_workload(path, {}, object, kMostWarmUpPackets);
    workload.warm_ups.push_back({program, std::move(capture.packets)});
    std::ranges::move(capture.notes, std::back_inserter(workload.notes));
  }
  return workload;
}

LoadSetup setup_to_run_under(const TrafficFiles& traffic, const Config& config,
                             const std::vector<NamedObject>& objects) {
  const auto named = traffic.configuration.empty()
                         ? config.setups.begin()
                         : std::ranges::find(config.setups, traffic.configuration, &NamedSetup::name);
  if (named == config.setups.end()) {
    std::vector<std::string> names;
    std::ranges::transform(config.setups, std::back_inserter(names), &NamedSetup::name);
    throw InputError(fmt::format("--configuration {}: there is no such load configuration, only: {}",
                                 traffic.configuration, fmt::join(names, ", ")));
  }
  LoadSetup setup = named->setup;
  for (const auto& [name, value] : traffic.globals) set_global(setup.globals, name, value);
  std::set<std::string> found;
  for (const NamedObject& each : objects) found.merge(match_setup(each.object, setup).globals);
  for (const auto& [name, value] : traffic.globals) {
    if (!found.contains(name))
      throw InputError(fmt::format("--set {}: {} has no such variable", name, objects.front().name));
  }
  return setup;
}

}  // namespace bpftrim
