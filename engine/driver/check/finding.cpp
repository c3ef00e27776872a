#include "driver/check/finding.h"

#include <fmt/core.h>

#include <algorithm>

#include "formats/config/config.h"
#include "support/text.h"

namespace bpftrim {

std::string_view name_of(Level level) {
  constexpr std::array<std::string_view, 4> kNames{"note", "warning", "undecided", "failure"};
  return kNames.at(static_cast<std::size_t>(level));
}

std::string_view name_of(Finding::Kind kind) {
  constexpr std::array<std::string_view, 13> kNames{
      "refused",   "unloadable", "unverified", "over-limit", "expected-failure", "unexpected-success", "over-budget",
      "unmatched", "no-base",    "no-kernel",  "unmeasured", "unjudged",         "ambiguous"};
  return kNames.at(static_cast<std::size_t>(kind));
}

Level gravest(const Findings& findings) {
  return findings.empty() ? Level::Note : std::ranges::max_element(findings, {}, &Finding::level)->level;
}

std::string setting_text(const std::string& kernel, const std::string& configuration, const std::string& rodata) {
  const bool is_named = !configuration.empty() && configuration != kDefaultConfiguration;
  std::string text = is_named ? fmt::format("{} with {}", kernel, configuration) : kernel;
  if (!rodata.empty()) text += fmt::format(" {} {}", is_named ? "and" : "with", rodata_name(rodata));
  return text;
}

std::string to_text(const Finding& finding) {
  std::string text;
  if (!finding.object.empty()) text += finding.object + ": ";
  if (!finding.program.empty()) text += finding.program + ": ";
  text += finding.message;
  if (!finding.origin.empty()) text += fmt::format(" ({})", finding.origin);
  return printable(text);
}

}  // namespace bpftrim
