#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace bpftrim {

enum class Metric : std::uint8_t { Instructions, VerifiedInstructions, Stack, Maps, JitBytes, Calls, Time, Coverage };
constexpr std::array<std::string_view, 8> kMetricNames{
    "instructions", "verified-instructions", "stack", "maps", "jit-bytes", "calls", "time", "coverage"};
constexpr std::string_view name_of(Metric metric) { return kMetricNames.at(static_cast<std::size_t>(metric)); }
/// Whether the figure is a mean over the runs of a workload: of calls, or of nanoseconds.
constexpr bool needs_workload(Metric metric) { return metric == Metric::Calls || metric == Metric::Time; }
/// Whether only a kernel can tell the figure.
constexpr bool needs_kernel(Metric metric) {
  return metric == Metric::VerifiedInstructions || metric == Metric::JitBytes || metric == Metric::Coverage ||
         needs_workload(metric);
}

struct Limit {
  enum class Kind : std::uint8_t {
    Absolute,       ///< "400"
    Growth,         ///< "+20", over the base.
    GrowthPercent,  ///< "+5%", over the base.
    Share,          ///< "80%", of the kernel's own limit. For coverage, of the program, and the least allowed.
  };
  Kind kind = Kind::Absolute;
  double amount = 0;
  /// With `GrowthPercent`, as in "+5% or +50": the growth that is allowed however small the base is.
  double floor = 0;

  /// The most that a figure may grow by.
  [[nodiscard]] double growth_over(double base) const {
    return kind == Kind::GrowthPercent ? std::max(base * amount / 100, floor) : amount;
  }
  [[nodiscard]] bool needs_base() const { return kind == Kind::Growth || kind == Kind::GrowthPercent; }
  bool operator==(const Limit&) const = default;
};

/// What a budget or an expected failure is about, as shell patterns. An empty list stands for everything.
struct Scope {
  std::vector<std::string> programs;
  /// Programs to leave out.
  std::vector<std::string> except;
  std::vector<std::string> kernels;
  std::vector<std::string> configurations;
  std::vector<std::string> workloads;
  /// Where the user wrote it, such as "bpftrim.yml:12".
  std::string origin;
};

struct Budget {
  Scope scope;
  Metric metric = Metric::Instructions;
  Limit limit;
  bool only_warns = false;
};

std::string to_text(const Limit& limit);

// These throw InputError.
Limit parse_limit(Metric metric, std::string_view text);
/// The value of `--budget` or `--warn`: "[PATTERN:]METRIC=LIMIT".
Budget parse_budget_flag(std::string_view text, bool only_warns);

}  // namespace bpftrim
