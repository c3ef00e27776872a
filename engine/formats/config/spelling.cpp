#include "formats/config/spelling.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <vector>

namespace bpftrim {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }

std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const bool same = std::tolower(static_cast<unsigned char>(letter)) == to[i - 1];
      const std::size_t best = std::min({row[i] + 1, row[i - 1] + 1, diagonal + (same ? 0 : 1)});
      diagonal = row[i];
      row[i] = best;
    }
  }
  return row.back();
}

/// A word that is part of another, as "verified" is of "verified-instructions", counts as two slips.
std::size_t distance(std::string_view word, std::string_view choice) {
  const bool is_part =
      word.size() > 2 && (choice.find(word) != std::string_view::npos || word.find(choice) != std::string_view::npos);
  return std::min<std::size_t>(edit_distance(word, choice), is_part ? 2 : SIZE_MAX);
}

}  // namespace

std::string_view nearest_word(std::string_view word, std::span<const std::string_view> choices) {
  return std::ranges::min(choices, {}, [&](std::string_view choice) { return distance(word, choice); });
}

std::string unknown_word(std::string_view what, std::string_view word, std::span<const std::string_view> choices) {
  const std::string_view nearest = nearest_word(word, choices);
  if (distance(word, nearest) <= std::max<std::size_t>(2, word.size() / 3))
    return fmt::format(R"(unknown {} "{}"; did you mean "{}"?)", what, word, nearest);
  return fmt::format(R"(unknown {} "{}"; the nearest is "{}", of: {})", what, word, nearest, fmt::join(choices, ", "));
}

std::string with_plain_spaces(std::string_view text) {
  std::string plain(text);
  for (const std::string_view space : {"\u00a0", "\u2009", "\u202f"}) {
    for (std::size_t at = 0; (at = plain.find(space, at)) != std::string::npos;)
      plain.replace(at, space.size(), 1, ' ');
  }
  return plain;
}

std::optional<std::string> ungrouped_digits(std::string_view text) {
  if (text.empty() || !is_digit(text.front()) || !is_digit(text.back())) return std::nullopt;
  const std::size_t first = std::ranges::find_if_not(text, is_digit) - text.begin();
  if (first == text.size()) return std::string(text);
  const char separator = text[first];
  // Any separator but "_" has other meanings too, so it must stand before each three digits and nowhere else.
  const bool stands_anywhere = separator == '_';
  if (!stands_anywhere && (std::string_view(", '").find(separator) == std::string_view::npos || text.front() == '0'))
    return std::nullopt;
  std::string digits;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool wants_separator = stands_anywhere ? text[i] == separator : (text.size() - i) % 4 == 0;
    if (wants_separator ? text[i] != separator : !is_digit(text[i])) return std::nullopt;
    if (!wants_separator) digits += text[i];
  }
  return digits;
}

}  // namespace bpftrim
