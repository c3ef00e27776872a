#include <fmt/core.h>

#include <algorithm>

#include "driver/explain/explain.h"
#include "driver/explain/source_index.h"
#include "support/scanner.h"
#include "support/text.h"

namespace bpftrim {
namespace {

/// Cut between characters, so that a long line does not push a table off the screen.
std::string excerpt(const SourcePlace& place) {
  constexpr std::size_t kLongest = 72;
  const std::string text = printable(trim(place.text));
  std::size_t end = 0;
  while (end < std::min(text.size(), kLongest)) end += first_character(std::string_view(text).substr(end)).bytes;
  return end < text.size() ? text.substr(0, end) + "..." : text;
}

}  // namespace

std::string events_text(const HotSpot& spot) {
  if (spot.events == 0) return "";
  if (spot.kind == HotSpot::Kind::Loop) return fmt::format("{} pass{}", spot.events, spot.events == 1 ? "" : "es");
  if (spot.kind == HotSpot::Kind::Branch) return fmt::format("{} fork{}", spot.events, spot.events == 1 ? "" : "s");
  return fmt::format("{} pruned", spot.events);
}

std::string input_in_words(const std::vector<InputPart>& input) {
  std::string text;
  for (const InputPart& part : input) text += fmt::format("{}{} = {}", text.empty() ? "" : "; ", part.name, part.value);
  return text.empty() ? "all zeros" : text;
}

std::string to_text(const Diagnosis& diagnosis, std::string_view indent) {
  std::string text;
  const auto add = [&](std::string_view label, const std::string& content) {
    if (!content.empty()) text += fmt::format("{}{:<12}{}\n", indent, label, printable(content));
  };
  const auto located = [](const std::optional<SourcePlace>& place) {
    return place ? fmt::format("{}: {}", place_text(*place), excerpt(*place)) : "";
  };
  add("Cause:", diagnosis.cause);
  add("Refused at:", located(diagnosis.refused_at));
  add("Lost at:", located(diagnosis.lost_at));
  add("Input:", diagnosis.unsafe ? input_in_words(diagnosis.unsafe->run.input) : "");
  add("Change:", diagnosis.advice);
  return text;
}

std::string to_text(const std::vector<HotSpot>& spots, std::uint64_t total, std::string_view indent) {
  if (spots.empty()) return "";
  const bool has_base =
      std::ranges::any_of(spots, [](const HotSpot& spot) { return spot.base_instructions.has_value(); });
  const auto row = [&](std::vector<std::string> cells) {
    if (!has_base) cells.erase(cells.begin() + 3);
    return cells;
  };
  Table table(row({"kind", ">verified", ">share", ">change", ">paths", "where", "source"}));
  for (const HotSpot& spot : spots) {
    const bool is_function = spot.kind == HotSpot::Kind::Function;
    table.add(row({std::string(name_of(spot.kind)), std::to_string(spot.instructions),
                   fmt::format("{:.1f}%", 100.0 * static_cast<double>(spot.instructions) / static_cast<double>(total)),
                   spot.growth() == 0 ? "" : fmt::format("{:+}", spot.growth()), events_text(spot),
                   printable(is_function ? spot.place.function : place_text(spot.place)),
                   is_function ? "" : excerpt(spot.place)}));
  }
  std::string text;
  const std::string lines = table.text();
  for (const std::string_view line : split(lines, '\n')) text += fmt::format("{}{}\n", indent, line);
  return text;
}

std::string to_text(const Explanation& explanation, std::string_view indent) {
  std::string text = explanation.diagnosis ? to_text(*explanation.diagnosis, indent) : "";
  text += to_text(explanation.hot_spots, explanation.counted_instructions, indent);
  if (explanation.lacks_source) text += fmt::format("{}{}\n", indent, kLacksSource);
  return text;
}

}  // namespace bpftrim
