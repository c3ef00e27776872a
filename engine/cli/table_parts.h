#pragma once

#include <fmt/core.h>

#include "driver/check/measure/outcome.h"
#include "support/table.h"
#include "support/text.h"

// What the tables of all commands have in common.

namespace bpftrim {

using Row = std::vector<std::string>;

inline std::string verified(const LoadResult& verdict) {
  return verdict.loaded ? std::to_string(verdict.verified_instructions) : std::string(name_of(outcome_of(verdict)));
}

inline std::string note(const std::string& file, const std::string& function, const std::string& text) {
  return printable(fmt::format("{}: {}: {}", file, function, text)) + '\n';
}

inline std::string paragraphs(const Table& table, const std::string& notes, const std::string& summary) {
  if (table.has_only_headings()) return notes + summary;
  return fmt::format("{}\n{}{}{}", table.text(), notes, notes.empty() ? "" : "\n", summary);
}

}  // namespace bpftrim
