#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace bpftrim {

std::string_view trim(std::string_view text);
/// The trimmed parts between separators, without the empty ones.
std::vector<std::string_view> split(std::string_view text, char separator);

/// Reads the tokens of one line, skipping the blanks before each. What is expected and absent throws InputError.
class Scanner {
 public:
  explicit Scanner(std::string_view line) : line_(trim(line)), rest_(line_) {}

  bool accept(std::string_view token);
  void expect(std::string_view token);
  /// `prefix` directly followed by digits, as in "r10" or "L4".
  std::optional<std::uint32_t> accept_numbered(std::string_view prefix);
  std::uint32_t numbered(std::string_view prefix);
  /// Decimal or 0x hexadecimal with an optional sign, modulo 2^64.
  std::int64_t number();
  std::int64_t number_between(std::int64_t low, std::int64_t high);
  /// Everything up to the next blank.
  std::string_view word();
  /// Everything that is left.
  std::string_view rest();
  [[nodiscard]] bool done() const { return rest_.empty(); }
  void expect_end() const;
  [[noreturn]] void fail(std::string_view expected) const;

 private:
  void skip(std::size_t count) { rest_ = trim(rest_.substr(count)); }

  std::string_view line_;
  std::string_view rest_;
};

}  // namespace bpftrim
