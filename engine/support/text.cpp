#include "support/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <locale>
#include <utility>

namespace bpftrim {
namespace {

constexpr char32_t kNoCharacter = 0xfffd;

bool is_control(char32_t code) {
  constexpr std::array<std::pair<char32_t, char32_t>, 11> kRanges{{{0, 0x1f},
                                                                   {0x7f, 0x9f},
                                                                   {0xad, 0xad},
                                                                   {0x61c, 0x61c},
                                                                   {0x180e, 0x180e},
                                                                   {0x200b, 0x200f},
                                                                   {0x2028, 0x202e},
                                                                   {0x2060, 0x206f},
                                                                   {0xfeff, 0xfeff},
                                                                   {0xfff9, 0xfffb},
                                                                   {0xe0000, 0xe007f}}};
  return code != '\n' &&
         std::ranges::any_of(kRanges, [&](const auto& range) { return code >= range.first && code <= range.second; });
}

/// Whether a bracket after `before` would open a command. Runners look for those anywhere in a line.
bool opens_command(std::string_view before) { return before.ends_with("##") || before.ends_with("##vso"); }

std::string json_escape(std::uint32_t code) {
  if (code < 0x10000) return fmt::format("\\u{:04x}", code);
  return json_escape(0xd800 + ((code - 0x10000) >> 10)) + json_escape(0xdc00 + (code & 0x3ff));
}

}  // namespace

Utf8Character first_character(std::string_view text) {
  const auto* const begin = reinterpret_cast<const char8_t*>(text.data());
  if (*begin < 0x80) return {*begin};
  static const auto& utf8 = std::use_facet<std::codecvt<char32_t, char8_t, std::mbstate_t>>(std::locale::classic());
  std::mbstate_t state{};
  char32_t code = 0;
  const char8_t* read = begin;
  char32_t* written = &code;
  utf8.in(state, begin, begin + text.size(), read, &code, &code + 1, written);
  // The library decodes surrogates, which UTF-8 forbids.
  if (written == &code || (code >= 0xd800 && code <= 0xdfff)) return {kNoCharacter, 1, false};
  return {code, static_cast<std::size_t>(read - begin)};
}

std::string terminal_text(std::string_view text) {
  std::string shown;
  // GitHub's runner skips white space before "::", and Unicode has many kinds of that.
  bool is_at_start = true;
  while (!text.empty()) {
    const auto [code, bytes, is_valid] = first_character(text);
    if ((is_at_start && text.starts_with("::")) || (code == '[' && opens_command(shown))) shown += '\\';
    shown += is_valid && !is_control(code) ? text.substr(0, bytes) : "\ufffd";
    if (code > ' ' && code < 0x7f) is_at_start = false;
    if (code == '\n') is_at_start = true;
    text.remove_prefix(bytes);
  }
  return shown;
}

std::string terminal_json(std::string_view json) {
  std::string shown;
  while (!json.empty()) {
    const auto [code, bytes, is_valid] = first_character(json);
    if (!is_valid || is_control(code) || (code == '[' && opens_command(shown))) {
      shown += json_escape(code);
    } else {
      shown += json.substr(0, bytes);
    }
    json.remove_prefix(bytes);
  }
  return shown;
}

Table::Table(std::vector<std::string> headings) {
  for (std::string& heading : headings) {
    aligns_right_.push_back(heading.starts_with('>'));
    if (aligns_right_.back()) heading.erase(0, 1);
  }
  add(std::move(headings));
}

void Table::add(std::vector<std::string> row) {
  row.resize(aligns_right_.size());
  for (std::string& cell : row) cell = printable(cell);
  rows_.push_back(std::move(row));
}

std::string Table::text() const {
  std::vector<std::size_t> widths(aligns_right_.size());
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const auto& row : rows_) {
    for (std::size_t i = 0; i < row.size(); ++i) {
      text +=
          aligns_right_[i] ? fmt::format("{:>{}}  ", row[i], widths[i]) : fmt::format("{:<{}}  ", row[i], widths[i]);
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string percent_change(double before, double after) {
  return before == after ? "0%" : fmt::format("{:+.1f}%", 100 * (after - before) / before);
}

}  // namespace bpftrim
