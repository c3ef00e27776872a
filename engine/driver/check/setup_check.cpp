#include "driver/check/setup_check.h"

#include <fmt/core.h>

#include "formats/config/spelling.h"
#include "support/error.h"

namespace bpftrim {
namespace {

using Kind = Finding::Kind;

SetupMatches matches_of(const Config& config, const NamedSetup& named, const Input& input) {
  try {
    return named.setup == LoadSetup{} ? SetupMatches{} : match_setup(input.object, named.setup);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: configuration {}: {}: {}", config.path.string(), named.name, input.path.string(),
                                 error.what()));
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

Findings check_setups(const Config& config, const std::vector<Input>& inputs) {
  SetupMatches all;
  for (const NamedSetup& named : config.setups) {
    for (const Input& input : inputs) {
      SetupMatches matches = matches_of(config, named, input);
      all.globals.merge(matches.globals);
      all.patterns.merge(matches.patterns);
    }
  }
  Findings findings;
  for (const auto& [name, origin] : config.global_origins) {
    if (!all.globals.contains(name))
      findings.push_back({.kind = Kind::Unmatched, .message = unknown_global(name, inputs), .origin = origin});
  }
  for (const auto& [pattern, origin] : config.type_origins) {
    if (!all.patterns.contains(pattern))
      findings.push_back(
          {.kind = Kind::Unmatched, .message = fmt::format(R"(no program matches "{}")", pattern), .origin = origin});
  }
  return findings;
}

}  // namespace bpftrim
