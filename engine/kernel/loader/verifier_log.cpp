#include "kernel/loader/verifier_log.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <vector>

#include "support/scanner.h"

namespace bpftrim {
namespace {

constexpr std::string_view kProcessed = "processed ";

bool is_total(std::string_view line) {
  constexpr std::array<std::string_view, 4> kTotals{kProcessed, "verification time ", "stack depth ",
                                                    "insns processed "};
  return std::ranges::any_of(kTotals, [&](std::string_view start) { return line.starts_with(start); });
}

}  // namespace

std::string complaint(std::string_view log) {
  const std::vector<std::string_view> lines = split(log, '\n');
  const auto end = std::ranges::find_if(lines, is_total);
  return end == lines.begin() ? "" : std::string(*std::prev(end));
}

std::uint32_t processed_instructions(std::string_view log) {
  std::uint32_t count = 0;
  for (const std::string_view line : split(log, '\n')) {
    if (line.starts_with(kProcessed))
      std::from_chars(line.data() + kProcessed.size(), line.data() + line.size(), count);
  }
  return count;
}

std::string log_tail(std::string_view log, std::size_t count) {
  const std::vector<std::string_view> lines = split(log, '\n');
  std::string tail;
  for (std::size_t i = lines.size() - std::min(count, lines.size()); i < lines.size(); ++i) {
    tail.append(lines[i]).push_back('\n');
  }
  return tail;
}

}  // namespace bpftrim
