#include "support/scanner.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "support/error.h"

namespace bpftrim {

constexpr std::string_view kBlanks = " \t\r\n";

std::string_view trim(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    if (const std::string_view part = trim(text.substr(0, end)); !part.empty()) parts.push_back(part);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

bool Scanner::accept(std::string_view token) {
  if (!rest_.starts_with(token)) return false;
  skip(token.size());
  return true;
}

void Scanner::expect(std::string_view token) {
  if (!accept(token)) fail(fmt::format("\"{}\"", token));
}

std::optional<std::uint32_t> Scanner::accept_numbered(std::string_view prefix) {
  if (!rest_.starts_with(prefix)) return std::nullopt;
  std::uint32_t value = 0;
  const auto [end, error] = std::from_chars(rest_.data() + prefix.size(), rest_.data() + rest_.size(), value);
  if (error != std::errc{}) return std::nullopt;
  skip(end - rest_.data());
  return value;
}

std::uint32_t Scanner::numbered(std::string_view prefix) {
  const auto value = accept_numbered(prefix);
  if (!value) fail(fmt::format("{}<number>", prefix));
  return *value;
}

std::int64_t Scanner::number() {
  const bool negative = accept("-");
  if (!negative) accept("+");
  const int base = accept("0x") ? 16 : 10;
  std::uint64_t magnitude = 0;
  const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), magnitude, base);
  if (error != std::errc{}) fail("a number");
  skip(end - rest_.data());
  return static_cast<std::int64_t>(negative ? -magnitude : magnitude);
}

std::int64_t Scanner::number_between(std::int64_t low, std::int64_t high) {
  const std::int64_t value = number();
  if (value < low || value > high) fail(fmt::format("a number from {} to {}", low, high));
  return value;
}

std::string_view Scanner::word() {
  if (done()) fail("a name");
  const std::string_view found = rest_.substr(0, rest_.find_first_of(kBlanks));
  skip(found.size());
  return found;
}

std::string_view Scanner::rest() {
  const std::string_view found = rest_;
  skip(found.size());
  return found;
}

void Scanner::expect_end() const {
  if (!done()) fail("nothing more");
}

void Scanner::fail(std::string_view expected) const {
  throw InputError(fmt::format("expected {} in \"{}\"", expected, line_.substr(0, 100)));
}

}  // namespace bpftrim
