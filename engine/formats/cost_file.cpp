#include "formats/cost_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "support/embedded.h"
#include "support/error.h"
#include "support/files.h"
#include "support/input_limits.h"

namespace bpftrim {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::string_view kFormat = "bpftrim-costs";
constexpr int kVersion = 1;
/// A millisecond. Sums over the largest programs then stay far from overflow.
constexpr std::int64_t kMaxPicoseconds = 1'000'000'000;

Json parse_json(std::string_view text) {
  require_shallow_json(text);
  try {
    return Json::parse(text);
  } catch (const Json::exception& error) {
    const std::string_view message = error.what();  // It opens with the library's own code in brackets.
    throw InputError(fmt::format("is not valid JSON: {}", message.substr(message.find(' ') + 1)));
  }
}

std::int64_t time_of(const Json& times, const std::string& kind) {
  if (!times.contains(kind)) throw InputError(fmt::format("has no time for \"{}\"", kind));
  const Json& time = times[kind];
  if (!time.is_number() || time.get<double>() < 1 || time.get<double>() > kMaxPicoseconds) {
    throw InputError(
        fmt::format("the time for \"{}\" is not a number of picoseconds from 1 to {}", kind, kMaxPicoseconds));
  }
  return std::llround(time.get<double>());
}

/// The first profiles had one price for all helpers. The built-in prices keep their ratio to that.
std::int64_t scaled_time(CostClass kind, std::int64_t call) {
  const CostProfile& built_in = default_cost_profile();
  return std::clamp<std::int64_t>(built_in.of(kind) * call / built_in.of(CostClass::Call), 1, kMaxPicoseconds);
}

CostProfile from_json(const Json& json) {
  if (!json.is_object() || json.value("format", Json()) != kFormat) {
    throw InputError(fmt::format(R"(is not a cost profile: "format" is not "{}")", kFormat));
  }
  if (json.value("version", Json()) != kVersion) {
    throw InputError(fmt::format("is not version {} of the format; run `bpftrim profile` again", kVersion));
  }
  const Json machine = json.value("machine", Json(""));
  if (!machine.is_string()) throw InputError("\"machine\" is not a string");
  const Json times = json.value("picoseconds", Json());
  if (!times.is_object()) throw InputError("has no \"picoseconds\" object");
  for (const auto& item : times.items()) {
    if (std::ranges::find(kCostClassNames, item.key()) == kCostClassNames.end()) {
      throw InputError(fmt::format("{} is not a class of instructions", Json(item.key()).dump()));
    }
  }
  CostProfile profile{.machine = machine.get<std::string>()};
  for (std::size_t i = 0; i < kCostClassNames.size(); ++i) {
    const auto kind = static_cast<CostClass>(i);
    const std::string name(kCostClassNames.at(i));
    const bool is_left_out = kind >= CostClass::PacketRead && !times.contains(name);
    profile.picoseconds.at(i) = is_left_out ? scaled_time(kind, profile.of(CostClass::Call)) : time_of(times, name);
  }
  return profile;
}

}  // namespace

std::string to_json(const CostProfile& profile) {
  Json times = Json::object();
  for (std::size_t i = 0; i < kCostClassNames.size(); ++i) {
    times[std::string(kCostClassNames.at(i))] = profile.picoseconds.at(i);
  }
  const Json json{{"format", kFormat}, {"version", kVersion}, {"machine", profile.machine}, {"picoseconds", times}};
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

CostProfile parse_cost_profile(std::string_view json, const std::string& name) {
  try {
    return from_json(parse_json(json));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", name, error.what()));
  }
}

CostProfile read_cost_profile(const std::filesystem::path& path) {
  return parse_cost_profile(read_text_file(path, input_limit::kCostFile), path.string());
}

const CostProfile& default_cost_profile() {
  static const CostProfile profile = parse_cost_profile(embedded_cost_profile(), "the built-in cost profile");
  return profile;
}

}  // namespace bpftrim
