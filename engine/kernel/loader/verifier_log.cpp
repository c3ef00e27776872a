#include "kernel/loader/verifier_log.h"

#include <algorithm>
#include <charconv>
#include <vector>

#include "support/scanner.h"

namespace bpftrim {
namespace {

constexpr std::string_view kProcessed = "processed ";
constexpr std::string_view kTime = "verification time ";

bool is_total(std::string_view line) { return line.starts_with(kProcessed); }

/// libbpf turns what it cannot resolve into a call of a helper that does not exist, in case the code is dead.
std::string_view explanation(std::string_view line) {
  if (line.ends_with("unknown#195896080")) return ": it uses a type or field that this kernel lacks (CO-RE)";
  if (line.find("unknown#2002") != std::string_view::npos) return ": it calls a kfunc that this kernel lacks";
  return "";
}

}  // namespace

std::string complaint(std::string_view log) {
  std::vector<std::string_view> lines =
      split(log.substr(0, log.rfind(kTime)), '\n');  // A message may lack its line end.
  lines.erase(std::ranges::find_if(lines, is_total), lines.end());
  std::erase_if(lines, [](std::string_view line) { return line.starts_with(';'); });  // Source lines.
  if (lines.empty()) return "";
  std::string text = std::string(lines.back()).append(explanation(lines.back()));
  // A bad access takes two lines, and the first has the numbers.
  if (lines.size() > 1 && lines[lines.size() - 2].starts_with("invalid access to ")) {
    text = std::string(lines[lines.size() - 2]) + ": " + text;
  }
  return text;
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
