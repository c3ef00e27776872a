#pragma once

#include <string>
#include <string_view>
#include <vector>

// Names come from objects and files that a pull request controls. A terminal obeys control characters in them, and the
// runner of a CI job obeys a line that looks like one of its commands.

namespace bpftrim {

struct Utf8Character {
  char32_t code = 0;
  std::size_t bytes = 1;
  bool is_valid = true;
};

/// Requires text that is not empty. A byte that starts no character gives U+FFFD, and is not valid.
Utf8Character first_character(std::string_view text);

/// Text from a user's file, fit for one line of a terminal or of a rewrite file: control characters become blanks.
inline std::string printable(std::string_view text) {
  std::string line(text);
  for (char& c : line) {
    if (static_cast<unsigned char>(c) < ' ' || c == '\x7f') c = ' ';
  }
  return line;
}

/// Lines that are only shown. Control, invisible and direction-changing characters and bytes that are no UTF-8 become
/// U+FFFD. A backslash breaks up what a runner would obey: "::" at the start of a line, "##[" and "##vso[".
std::string terminal_text(std::string_view text);

/// The same for JSON, which keeps its values, since those characters become escapes.
std::string terminal_json(std::string_view json);

/// Columns of text for a terminal. A heading that starts with ">" aligns its column to the right.
class Table {
 public:
  explicit Table(std::vector<std::string> headings);

  void add(std::vector<std::string> row);
  [[nodiscard]] bool has_only_headings() const { return rows_.size() == 1; }
  [[nodiscard]] std::string text() const;

 private:
  std::vector<bool> aligns_right_;
  std::vector<std::vector<std::string>> rows_;
};

/// "-12.5%"
std::string percent_change(double before, double after);

}  // namespace bpftrim
