#include "driver/setup_plan.h"

#include <algorithm>

#include "support/error.h"

namespace bpftrim {
namespace {

constexpr const char* kDefaultName = "default";

bool has_rodata(const Object& object) {
  try {
    return match_setup(object, {}).has_rodata;
  } catch (const InputError&) {  // Damage that only a loader meets. It will be the verdict on every program.
    return false;
  }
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
  if (named.empty() || named.front().name != kDefaultName) add({kDefaultName});
  for (const NamedSetup& each : named) add({each.name, part_for(object, each.setup)});
  if (!has_rodata(object)) return plan;
  // No value matters to the verifier then, so only other types make another setup.
  for (const NamedSetup& each : std::vector(plan)) {
    add({each.name + ", .rodata unknown", {.types = each.setup.types, .unknown_rodata = true}});
  }
  return plan;
}

}  // namespace bpftrim
