#include "formats/config/budget.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "formats/config/document.h"
#include "support/error.h"
#include "support/scanner.h"

namespace bpftrim {
namespace {

constexpr double kLargestAmount = 1e12;

[[noreturn]] void refuse(std::string_view text, std::string_view cause) {
  throw InputError(fmt::format(R"(the limit "{}" {})", text, cause));
}

/// "1.000" is a thousand in much of the world, and "1,000 %" is one percent there.
bool is_ambiguous(std::string_view number, bool is_percent) {
  const std::size_t mark = number.find_first_of(is_percent ? "," : ".");
  return mark <= 3 && number.size() - mark == 4;
}

double parse_amount(std::string_view text, std::string number, bool is_percent, Metric metric) {
  if (is_ambiguous(number, is_percent))
    refuse(text, "could be a fraction or thousands; write it without the separator, or with fewer decimals");
  if (auto digits = ungrouped_digits(number)) {
    number = std::move(*digits);
  } else if (is_percent) {
    std::ranges::replace(number, ',', '.');
  }
  double amount = 0;
  const char* end = number.data() + number.size();
  const auto parsed = std::from_chars(number.data(), end, amount);
  const bool is_number = parsed.ec == std::errc() && parsed.ptr == end && amount >= 0;
  if (!is_number && metric == Metric::Time)
    refuse(text, "is neither nanoseconds such as 900, nor growth such as +20 or +5%");
  if (!is_number)
    refuse(text,
           "is none of: a count such as 400, growth such as +20 or +5%, a share of the kernel's limit such as 80%");
  if (amount > kLargestAmount) refuse(text, "is too large");
  if (!is_percent && !needs_workload(metric) && amount != static_cast<double>(static_cast<std::int64_t>(amount)))
    refuse(text, "is no whole number; a share is written with %, as in 80%");
  return amount;
}

}  // namespace

std::string to_text(const Limit& limit) {
  const bool is_percent = limit.kind == Limit::Kind::GrowthPercent || limit.kind == Limit::Kind::Share;
  return fmt::format("{}{}{}{}", limit.needs_base() ? "+" : "", limit.amount, is_percent ? "%" : "",
                     limit.floor > 0 ? fmt::format(" or +{}", limit.floor) : "");
}

Limit parse_limit(Metric metric, std::string_view text) {
  const std::string plain = with_plain_spaces(text);
  if (const std::size_t joint = plain.find(" or "); joint != std::string::npos) {
    const std::array halves{trim(std::string_view(plain).substr(0, joint)),
                            trim(std::string_view(plain).substr(joint + 4))};
    if (!halves[0].starts_with('+') || !halves[1].starts_with('+') ||
        halves[0].ends_with('%') == halves[1].ends_with('%') || halves[1].find(" or ") != std::string_view::npos)
      refuse(text, "is no growth with a floor, which is written as in +5% or +50");
    Limit limit = parse_limit(metric, halves[0].ends_with('%') ? halves[0] : halves[1]);
    limit.floor = parse_limit(metric, halves[0].ends_with('%') ? halves[1] : halves[0]).amount;
    return limit;
  }
  std::string_view number = trim(plain);
  const bool is_growth = number.starts_with('+');
  const bool is_percent = number.ends_with('%');
  if (metric == Metric::Coverage && (is_growth || !is_percent))
    refuse(text, "is no share of a program, such as 90%, which is what coverage takes");
  if (is_growth) number.remove_prefix(1);
  if (is_percent) number.remove_suffix(1);
  if (metric == Metric::Time && !is_percent && number.ends_with("ns")) number.remove_suffix(2);
  const double amount = parse_amount(text, std::string(trim(number)), is_percent, metric);
  if (is_growth) return {is_percent ? Limit::Kind::GrowthPercent : Limit::Kind::Growth, amount};
  if (!is_percent) return {Limit::Kind::Absolute, amount};
  if (metric == Metric::JitBytes || needs_workload(metric))
    refuse(text, fmt::format("is a share of the kernel's limit, and {} has none; growth is written with +, as in +5%",
                             name_of(metric)));
  if (amount > 100 && metric == Metric::Coverage) refuse(text, "is more than all of a program");
  if (amount > 100) refuse(text, "is more than all of the kernel's limit; growth is written with +, as in +5%");
  return {Limit::Kind::Share, amount};
}

Budget parse_budget_flag(std::string_view text, bool only_warns) {
  Budget budget{.scope = {.origin = fmt::format("{} {}", only_warns ? "--warn" : "--budget", text)},
                .only_warns = only_warns};
  try {
    const std::size_t equals = text.rfind('=');
    if (equals == std::string_view::npos) throw InputError("expected METRIC=LIMIT, such as instructions=400");
    std::string_view name = text.substr(0, equals);
    if (const std::size_t colon = name.rfind(':'); colon != std::string_view::npos) {
      budget.scope.programs.emplace_back(trim(name.substr(0, colon)));
      name.remove_prefix(colon + 1);
    }
    const auto* found = std::ranges::find(kMetricNames, trim(name));
    if (found == kMetricNames.end()) throw InputError(unknown_word("metric", trim(name), kMetricNames));
    budget.metric = static_cast<Metric>(found - kMetricNames.begin());
    budget.limit = parse_limit(budget.metric, text.substr(equals + 1));
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", budget.scope.origin, error.what()));
  }
  return budget;
}

}  // namespace bpftrim
