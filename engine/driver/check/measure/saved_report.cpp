#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "driver/check/measure/base.h"
#include "formats/config/config.h"
#include "support/error.h"
#include "support/input_limits.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

using Json = nlohmann::json;

constexpr int kLargestCount = 100'000'000;

int count_at(const Json& map, const char* key) {
  const Json& value = map.at(key);
  if (!value.is_number_unsigned() || value.get<std::uint64_t>() > kLargestCount)
    throw InputError(fmt::format(R"("{}" is no count)", key));
  return value.get<int>();
}

const Json::array_t& list_at(const Json& map, const char* key) { return map.at(key).get_ref<const Json::array_t&>(); }

std::map<std::string, int> parse_line_slots(const std::string& text) {
  std::map<std::string, int> line_slots;
  for (const std::string_view entry : split(text, ' ')) {
    const std::vector<std::string_view> parts = split(entry, ':');
    if (parts.size() != 2) throw InputError(R"("line_slots" is damaged)");
    line_slots.emplace(parts[0], Scanner(parts[1]).number_between(0, kLargestCount));
  }
  return line_slots;
}

/// Only `explain` lists all hot spots, and the top of them would make the rest look new.
std::optional<Explanation> hot_spots_of(const Json& load) {
  if (!load.contains("explanation") || !load.at("explanation").value("complete", false)) return std::nullopt;
  Explanation explanation;
  for (const Json& spot : list_at(load.at("explanation"), "hot_spots")) {
    const auto* kind = std::ranges::find(kHotSpotKinds, spot.at("kind").get<std::string>());
    if (kind == kHotSpotKinds.end()) continue;
    explanation.hot_spots.push_back({.kind = static_cast<HotSpot::Kind>(kind - kHotSpotKinds.begin()),
                                     .place = {.file = spot.value("file", ""),
                                               .line = spot.value("line", 0U),
                                               .text = spot.value("text", ""),
                                               .function = spot.value("function", ""),
                                               .slot = spot.value("slot", 0U)},
                                     .instructions = static_cast<std::uint64_t>(count_at(spot, "instructions"))});
  }
  return explanation;
}

Load load_of(const Json& json) {
  return {.kernel = json.at("kernel").get<std::string>(),
          .configuration = json.value("configuration", std::string(kDefaultConfiguration)),
          .rodata = json.value("rodata", ""),
          .result = {.loaded = json.at("loaded").get<bool>(),
                     .reason = json.value("reason", ""),
                     .log = json.value("log", ""),
                     .verified_instructions = static_cast<std::uint32_t>(count_at(json, "verified_instructions")),
                     .jit_bytes = static_cast<std::uint32_t>(count_at(json, "jit_bytes")),
                     .type = json.value("type", ""),
                     .is_undecided = json.value("undecided", false)},
          .stack_bytes = json.contains("stack_bytes") ? count_at(json, "stack_bytes") : 0,
          .explanation = hot_spots_of(json)};
}

/// Times of another run say nothing of this one's, so only the calls are read.
WorkloadRun run_of(const Json& json) {
  WorkloadRun run{.workload = json.at("workload").get<std::string>(),
                  .kernel = json.at("kernel").get<std::string>(),
                  .digest = json.at("digest").get<std::string>()};
  if (const Json& calls = json.at("calls"); calls.contains("value")) {
    run.calls = {.value = calls.at("value").get<double>(),
                 .interval = {calls.at("low").get<double>(), calls.at("high").get<double>()}};
    if (std::min({*run.calls.value, run.calls.interval.low, run.calls.interval.high}) < 0)
      throw InputError(R"("calls" is no count)");
  }
  return run;
}

MeasuredProgram program_of(const Json& json) {
  MeasuredProgram program{.name = json.at("name").get<std::string>(),
                          .section = json.value("section", ""),
                          .figures = {.slots = count_at(json, "slots"),
                                      .stack_bytes = count_at(json, "stack_bytes"),
                                      .maps = count_at(json, "maps"),
                                      .fingerprint = json.value("fingerprint", ""),
                                      .movable_fingerprint = json.value("movable_fingerprint", ""),
                                      .line_slots = parse_line_slots(json.value("line_slots", ""))}};
  for (const Json& load : list_at(json, "kernels")) program.figures.loads.push_back(load_of(load));
  if (json.contains("rodata_loads")) {
    program.figures.rodata_loads.emplace();
    for (const Json& load : list_at(json, "rodata_loads")) program.figures.rodata_loads->push_back(load_of(load));
  }
  if (json.contains("runs"))
    std::ranges::transform(list_at(json, "runs"), std::back_inserter(program.figures.runs), run_of);
  if (json.contains("coverage"))
    program.figures.coverage = {count_at(json.at("coverage"), "walked_slots"), count_at(json.at("coverage"), "slots")};
  if (json.contains("source")) program.source = {.file = json.at("source").at("file").get<std::string>()};
  return program;
}

Measurement measurement_of(const Json& json) {
  if (!json.is_object() || json.value("format", "") != "bpftrim-report") throw InputError("it is no bpftrim report");
  if (const int version = count_at(json, "version"); version != 1)
    throw InputError(fmt::format("it has format version {}, and this bpftrim reads 1", version));
  if (const std::string command = json.value("command", "");
      command != "stats" && command != "check" && command != "explain")
    throw InputError(fmt::format("it is a report of {}, not of stats or check", command));
  Measurement measurement;
  for (const Json& kernel : list_at(json, "kernels"))
    measurement.kernels.push_back(
        {kernel.at("name").get<std::string>(), kernel.at("release").get<std::string>(), kernel.value("processor", "")});
  measurement.engine = json.value("engine", "");
  measurement.configuration_digests = json.value("configuration_digests", measurement.configuration_digests);
  for (const Json& file : list_at(json, "objects")) {
    MeasuredObject object{.input = file.at("input").get<std::string>(), .slots = count_at(file, "slots")};
    object.name = std::filesystem::path(object.input).filename().string();
    for (const Json& program : list_at(file, "programs")) object.programs.push_back(program_of(program));
    measurement.objects.push_back(std::move(object));
  }
  return measurement;
}

[[noreturn]] void refuse(const std::filesystem::path& path, std::string_view cause) {
  throw InputError(fmt::format("{}: cannot be the base: {}", path.string(), cause));
}

}  // namespace

std::string line_slots_text(const std::map<std::string, int>& line_slots) {
  std::string text;
  for (const auto& [key, slots] : line_slots) text += fmt::format("{}{}:{}", text.empty() ? "" : " ", key, slots);
  return text;
}

Measurement read_saved_report(const std::filesystem::path& path) {
  const std::string text = read_text_file(path, input_limit::kReportFile);
  try {
    require_shallow_json(text);
    return measurement_of(Json::parse(text));
  } catch (const Json::parse_error& error) {
    refuse(path, fmt::format("it is neither an object nor whole JSON (at byte {})", error.byte));
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();  // It starts with the library's own code, in brackets.
    refuse(path, trim(message.substr(message.find(']') + 1)));
  } catch (const InputError& error) {
    refuse(path, error.what());
  }
}

}  // namespace bpftrim
