#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

// Words and numbers as people type them.

namespace bpftrim {

/// `choices` must not be empty.
std::string_view nearest_word(std::string_view word, std::span<const std::string_view> choices);

/// `unknown key "kernel"; did you mean "kernels"?`, or all of `choices` if none is near.
std::string unknown_word(std::string_view what, std::string_view word, std::span<const std::string_view> choices);

/// With the no-break and thin spaces of web pages and word processors made plain.
std::string with_plain_spaces(std::string_view text);

/// The digits of a whole number that may be grouped, as in "1_000", "1,000", "1 000" or "1'000". Empty for other text.
std::optional<std::string> ungrouped_digits(std::string_view text);

}  // namespace bpftrim
