#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

// A YAML document, with words and numbers as people type them.

namespace bpftrim {

/// `choices` must not be empty.
std::string_view nearest_word(std::string_view word, std::span<const std::string_view> choices);

/// `unknown key "kernel"; did you mean "kernels"?`, or all of `choices` if none is near.
std::string unknown_word(std::string_view what, std::string_view word, std::span<const std::string_view> choices);

/// With the no-break and thin spaces of web pages and word processors made plain.
std::string with_plain_spaces(std::string_view text);

/// The digits of a whole number that may be grouped, as in "1_000", "1,000", "1 000" or "1'000". Empty for other text.
std::optional<std::string> ungrouped_digits(std::string_view text);

/// A value in a YAML or JSON file that knows where it stands. What is not as expected throws InputError with that
/// place.
struct ConfigNode {
  enum class Kind : std::uint8_t { Empty, Text, List, Map };

  Kind kind = Kind::Empty;
  /// "FILE:LINE". For a value in a map, that of its key.
  std::string origin;
  /// Its key in a map, or the key of the list that it is in.
  std::string key;
  /// A scalar as it was typed, so that 5.10 is not 5.1.
  std::string scalar;
  bool is_quoted = false;
  std::vector<ConfigNode> children;

  [[nodiscard]] const std::string& text() const;
  /// A single value stands for a list of one.
  [[nodiscard]] std::span<const ConfigNode> items() const;
  [[nodiscard]] const std::vector<ConfigNode>& entries() const;
  /// Null if the map lacks the key.
  [[nodiscard]] const ConfigNode* find(std::string_view name) const;
  void allow_keys(std::span<const std::string_view> keys) const;
  [[noreturn]] void fail(std::string_view problem) const;
};

ConfigNode parse_document(std::string_view saved, const std::string& file);

}  // namespace bpftrim
