#include "check/finding.h"

#include <fmt/core.h>

#include <algorithm>

#include "config/config.h"
#include "support/text.h"

namespace bpftrim {

std::string_view name_of(Level level) {
  constexpr std::array<std::string_view, 4> kNames{"note", "warning", "undecided", "failure"};
  return kNames.at(static_cast<std::size_t>(level));
}

std::string_view name_of(Finding::Kind kind) {
  constexpr std::array<std::string_view, 8> kNames{"refused",   "expected-failure", "unexpected-success", "over-budget",
                                                   "unmatched", "no-base",          "no-kernel",          "unmeasured"};
  return kNames.at(static_cast<std::size_t>(kind));
}

Level gravest(const Findings& findings) {
  return findings.empty() ? Level::Note : std::ranges::max_element(findings, {}, &Finding::level)->level;
}

std::string setting_text(const std::string& kernel, const std::string& configuration) {
  if (configuration.empty() || configuration == kDefaultConfiguration) return kernel;
  return fmt::format("{} with {}", kernel, configuration);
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
