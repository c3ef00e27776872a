#include "kernel/loader/verifier_log.h"

#include <algorithm>
#include <charconv>
#include <deque>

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

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

bool take_number(std::string_view& text, std::uint32_t& number) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc()) return false;
  text.remove_prefix(end - text.data());
  return true;
}

bool is_state(std::string_view text) {
  return text.starts_with(" frame") || (text.starts_with(" R") && text.find('=') != std::string_view::npos);
}

/// The state in "if r1 > 0x4 goto pc+3 12: R0=0".
std::string_view joined_state(std::string_view instruction) {
  const std::size_t colon = instruction.find(':');
  const std::string_view rest = colon == std::string_view::npos ? "" : instruction.substr(colon + 1);
  return is_state(rest) ? trim(rest) : "";
}

}  // namespace

std::string_view take_line(std::string_view& log) {
  const std::string_view line = log.substr(0, log.find('\n'));
  log.remove_prefix(std::min(log.size(), line.size() + 1));
  return line;
}

LogLine read_log_line(std::string_view line) {
  if (line.starts_with("Validating ") || line.ends_with("that match its prototype"))
    return {.kind = LogLine::Kind::NewWalk};
  if (is_state(line)) return {.kind = LogLine::Kind::BareState, .state = trim(line)};
  if (line.starts_with("from -1 to ")) return {.kind = LogLine::Kind::NewPass};
  LogLine read;
  if (take_prefix(line, "from ") && !(take_number(line, read.from.emplace()) && take_prefix(line, " to "))) return {};
  if (!take_number(line, read.slot)) return {};
  take_prefix(line, " (speculative execution)");
  if (!take_prefix(line, ":")) return {};
  if (line.starts_with(" (")) {
    read.kind = LogLine::Kind::Instruction;
    const std::size_t mark = line.find(" ; ");
    if (mark != std::string_view::npos) read.state = trim(line.substr(mark + 2));
    read.is_branch = line.find(") if ") != std::string_view::npos;
    read.next_state = joined_state(line.substr(0, mark));
  } else if (line.starts_with(" safe")) {
    read.kind = LogLine::Kind::Pruned;
  } else if (is_state(line)) {
    read.kind = LogLine::Kind::State;
    read.state = trim(line);
  }
  return read;
}

void read_path(std::string_view log, LoadResult& refusal) {
  std::deque<PathStep> path;
  std::string_view before;
  LogLine last;
  while (!log.empty()) {
    const LogLine line = read_log_line(take_line(log));
    if (line.kind == LogLine::Kind::Instruction) {
      path.push_back({.place = {.slot = line.slot}, .before = std::string(before), .after = std::string(line.state)});
      before = line.next_state;
      if (path.size() > kLongestPath) {
        if (refusal.path_start.size() < kLongestPath) refusal.path_start.push_back(std::move(path.front()));
        path.pop_front();
      }
    } else if (line.kind == LogLine::Kind::State && before.size() < line.state.size()) {
      before = line.state;  // Some kernels print the whole state, and then a part of it.
    } else if (line.kind == LogLine::Kind::BareState && last.kind == LogLine::Kind::Instruction) {
      (last.is_branch ? path.back().after : path.back().before) = line.state;
    }
    last = line;
  }
  refusal.path.assign(std::make_move_iterator(path.begin()), std::make_move_iterator(path.end()));
}

std::string complaint(std::string_view log) {
  std::vector<std::string_view> lines =
      split(log.substr(0, log.rfind(kTime)), '\n');  // A message may lack its line end.
  lines.erase(std::ranges::find_if(lines, is_total), lines.end());
  // Source lines, and the two states that follow the complaint about an infinite loop.
  std::erase_if(lines, [](std::string_view line) {
    return line.starts_with(';') || line.starts_with("cur state:") || line.starts_with("old state:");
  });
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
