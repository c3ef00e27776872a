#include <fmt/core.h>
#include <linux/audit.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "passes/seccomp/path_cost.h"
#include "proof/seccomp/calls.h"
#include "support/error.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

using LineWords = std::vector<std::string_view>;

LineWords words_of(std::string_view line, std::string_view separators) {
  LineWords words;
  for (std::size_t at = line.find_first_not_of(separators); at != std::string_view::npos;) {
    const std::size_t end = line.find_first_of(separators, at);
    words.push_back(line.substr(at, end - at));
    at = line.find_first_not_of(separators, end);
  }
  return words;
}

std::optional<std::uint64_t> whole_number(std::string_view word) {
  const bool is_hex = word.starts_with("0x");
  std::uint64_t value = 0;
  const char* const end = word.data() + word.size();
  const auto [stop, error] = std::from_chars(word.data() + (is_hex ? 2 : 0), end, value, is_hex ? 16 : 10);
  return error == std::errc() && stop == end ? std::optional(value) : std::nullopt;
}

/// The columns of a table from strace, if the line is its heading.
std::optional<LineWords> strace_columns(std::string_view line) {
  LineWords columns = words_of(line, " \t%");
  const bool is_heading = std::ranges::count(columns, "calls") == 1 && std::ranges::count(columns, "syscall") == 1;
  return is_heading ? std::optional(std::move(columns)) : std::nullopt;
}

class FrequencyReader {
 public:
  explicit FrequencyReader(std::uint32_t arch) : main_arch_(arch), arch_(arch) {}

  void read_strace(std::string_view line) {
    if (line.starts_with("System call usage summary for")) {
      const bool is_i386 = main_arch_ == AUDIT_ARCH_X86_64 && line.find(" 32 bit") != std::string_view::npos;
      arch_ = is_i386 ? AUDIT_ARCH_I386 : 0;
      return;
    }
    if (auto heading = strace_columns(line)) {
      columns_ = std::move(*heading);
      return;
    }
    // What comes before a table, or after its total, is the trace or the program's own output.
    if (columns_.empty() || line.empty() || line.starts_with("--")) return;
    const LineWords words = words_of(line, " \t");
    if (std::ranges::count(words, "total") > 0) return columns_.clear();
    LineWords columns = columns_;
    if (words.size() < columns.size()) std::erase(columns, "errors");  // It is blank for none.
    if (words.size() != columns.size()) throw InputError("it does not have the columns of the heading above it");
    const auto under = [&](std::string_view title) {
      return words[std::ranges::find(columns, title) - columns.begin()];
    };
    add(under("syscall"), under("calls"));
  }

  void read_pairs(std::string_view line) {
    if (!line.starts_with('{')) return read_pair(line);
    for (const std::string_view pair : split(line, ',')) read_pair(pair);
  }

  CallFrequencies frequencies;

 private:
  void read_pair(std::string_view line) {
    const LineWords words = words_of(line.substr(0, line.find('#')), " \t,;:=\"{}");
    if (words.empty()) return;
    const bool is_first = !std::exchange(has_begun_, true);
    if (words.size() != 2) throw InputError("expected a call's name or number and a count, or the table of strace -c");
    const bool is_count_first = !whole_number(words[1]) && whole_number(words[0]) && std::isalpha(words[1][0]) != 0;
    const bool is_heading =
        is_first && std::isalpha(words[0][0]) != 0 && std::isalpha(words[1][0]) != 0 && !call_number(arch_, words[0]);
    if (!is_heading) add(words[is_count_first ? 1 : 0], words[is_count_first ? 0 : 1]);
  }

  void add(std::string_view call, std::string_view count_text) {
    constexpr std::uint64_t kMostCalls = std::uint64_t{1} << 60;
    const auto count = whole_number(count_text);
    if (!count) throw InputError(fmt::format("the count \"{}\" is not a whole number", count_text));
    if (*count > kMostCalls - total_) throw InputError("the counts add up to more than 2^60");
    total_ += *count;
    // strace writes a call that it has no name for as syscall_0x1c3.
    std::optional<std::uint64_t> number = whole_number(call.starts_with("syscall_") ? call.substr(8) : call);
    if (number > std::uint64_t{~0U}) throw InputError(fmt::format("the call's number {} does not fit 32 bits", call));
    if (!number) number = call_number(arch_, call);
    if (!number) {
      frequencies.unknown.emplace_back(call);
    } else if (*count > 0) {
      frequencies.counts[{arch_, *number}] += *count;
    }
  }

  std::uint32_t main_arch_;
  std::uint32_t arch_;
  LineWords columns_;
  bool has_begun_ = false;
  std::uint64_t total_ = 0;
};

}  // namespace

CallFrequencies parse_frequencies(std::string_view text, const std::string& name, std::uint32_t arch) {
  std::vector<std::string_view> lines;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find('\n', at), text.size());
    lines.push_back(trim(text.substr(at, end - at)));
    at = end + 1;
  }
  const bool is_strace =
      std::ranges::any_of(lines, [](auto line) { return !line.starts_with('#') && strace_columns(line); });
  FrequencyReader reader(arch);
  for (std::size_t i = 0; i < lines.size(); ++i) {
    try {
      is_strace ? reader.read_strace(lines[i]) : reader.read_pairs(lines[i]);
    } catch (const InputError& error) {
      throw InputError(fmt::format("{}:{}: {}", name, i + 1, error.what()));
    }
  }
  const CallFrequencies& read = reader.frequencies;
  if (read.counts.empty() && !read.unknown.empty())
    throw InputError(fmt::format("{}: \"{}\" is no call that is known on {}, and the file counts no other", name,
                                 read.unknown.front(), arch_name(arch)));
  if (read.counts.empty()) throw InputError(fmt::format("{}: counts no call", name));
  return read;
}

CallMix call_mix(const std::vector<std::uint32_t>& archs, const CallFrequencies& frequencies) {
  constexpr std::uint32_t kNumbers = 512;
  constexpr std::uint64_t kMainWeight = 1 << 20;
  constexpr std::uint64_t kOtherWeight = kMainWeight / 64;
  constexpr std::uint64_t kCountedWeight = kMainWeight * kNumbers * 1000;
  constexpr std::uint64_t kResolution = std::uint64_t{1} << 24;

  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint64_t> weights;
  for (const std::uint32_t arch : archs) {
    for (std::uint32_t number = 0; number < kNumbers; ++number)
      weights[{arch, number}] = arch == archs.front() ? kMainWeight : kOtherWeight;
  }
  std::uint64_t total = 0;
  for (const auto& [call, count] : frequencies.counts) total += count;
  const std::uint64_t unit = total / kResolution + 1;
  for (const auto& [call, count] : frequencies.counts) weights[call] += count / unit * kCountedWeight / (total / unit);

  CallMix mix;
  for (const auto& [call, weight] : weights) mix.push_back({call.first, call.second, weight});
  return mix;
}

}  // namespace bpftrim
