#include "driver/setup_plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/command.h"
#include "formats/config/document.h"
#include "support/error.h"

namespace bpftrim {
namespace {

bool has_rodata(const Object& object) {
  try {
    return match_setup(object, {}).has_rodata;
  } catch (const InputError&) {  // Damage that only a loader meets. It will be the verdict on every program.
    return false;
  }
}

std::string unknown_global(const std::string& name, const std::vector<Input>& inputs) {
  std::set<std::string> names;
  for (const Input& input : inputs) names.merge(global_names(input.object));
  std::string message = fmt::format(R"(no object has the global "{}")", name);
  if (names.empty()) return message;
  const std::vector<std::string_view> choices(names.begin(), names.end());
  return fmt::format(R"({}; the nearest is "{}")", message, nearest_word(name, choices));
}

}  // namespace

LoadSetup part_for(const Object& object, LoadSetup setup) {
  if (setup.globals.empty() && setup.types.empty()) return setup;
  const SetupMatches matches = match_setup(object, setup);
  std::erase_if(setup.globals, [&](const auto& global) { return !matches.globals.contains(global.first); });
  std::erase_if(setup.types, [&](const TypeOverride& choice) { return !matches.patterns.contains(choice.pattern); });
  return setup;
}

std::vector<NamedSetup> plan_setups(const Object& object, const std::vector<NamedSetup>& named) {
  std::vector<NamedSetup> plan;
  const auto add = [&](NamedSetup next) {
    if (std::ranges::count(plan, next.setup, &NamedSetup::setup) == 0) plan.push_back(std::move(next));
  };
  if (named.empty() || named.front().name != kDefaultConfiguration) add({std::string(kDefaultConfiguration)});
  for (const NamedSetup& each : named) add({each.name, part_for(object, each.setup)});
  if (!has_rodata(object)) return plan;
  // No value matters to the verifier then, so only other types make another setup.
  for (const NamedSetup& each : std::vector(plan)) {
    add({each.name + ", .rodata unknown", {.types = each.setup.types, .unknown_rodata = true}});
  }
  return plan;
}

std::vector<LoadTarget> plan_targets(const Object& object, const Kernels& kernels,
                                     const std::vector<NamedSetup>& named) {
  return kernels.empty() ? std::vector<LoadTarget>() : load_targets(kernels, plan_setups(object, named));
}

std::vector<Setting> unmatched_in_setups(const Config& config, const std::vector<Input>& inputs) {
  SetupMatches all;
  for (const NamedSetup& named : config.setups) {
    for (const Input& input : inputs) {
      if (named.setup == LoadSetup{}) continue;
      const std::string origin =
          fmt::format("{}: configuration {}: {}", config.path.string(), named.name, input.path.string());
      SetupMatches matches = at_origin(origin, [&] { return match_setup(input.object, named.setup); });
      all.globals.merge(matches.globals);
      all.patterns.merge(matches.patterns);
    }
  }
  std::vector<Setting> problems;
  for (const auto& [name, origin] : config.global_origins) {
    if (!all.globals.contains(name)) problems.push_back({unknown_global(name, inputs), origin});
  }
  for (const auto& [pattern, origin] : config.type_origins) {
    if (!all.patterns.contains(pattern))
      problems.push_back({fmt::format(R"(no program matches "{}")", pattern), origin});
  }
  return problems;
}

}  // namespace bpftrim
