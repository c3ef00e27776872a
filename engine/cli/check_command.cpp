#include <fmt/core.h>

#include <algorithm>

#include "cli/check_output.h"
#include "cli/common.h"
#include "driver/check/budget_check.h"
#include "driver/check/formats.h"
#include "driver/check/measure/base.h"
#include "driver/check/setup_check.h"
#include "support/error.h"

namespace bpftrim {
namespace {

constexpr std::string_view kStandardOutput = "-";

Config config_with_flags(const Arguments& arguments, bool is_gate) {
  Config config = arguments.configuration;
  if (!is_gate) config.budgets.clear();
  for (const std::string& text : arguments.budgets) config.budgets.push_back(parse_budget_flag(text, false));
  for (const std::string& text : arguments.warnings) config.budgets.push_back(parse_budget_flag(text, true));
  return config;
}

void deliver(const Arguments& arguments, const std::filesystem::path& path, const std::string& text) {
  if (path == kStandardOutput) {
    show(arguments, text);
  } else {
    write_file(path, text);
  }
}

void publish_all(const Arguments& arguments, const CheckReport& report) {
  if (!arguments.csv.empty()) deliver(arguments, arguments.csv, to_csv(report.measurement));
  if (!arguments.junit.empty()) deliver(arguments, arguments.junit, to_junit(report.measurement, report.findings));
  const bool shows_table = !arguments.json && arguments.csv != kStandardOutput && arguments.junit != kStandardOutput;
  const bool wants_json = arguments.json || !arguments.report.empty();
  publish(arguments, wants_json ? to_json(report) : "", shows_table ? to_table(report) : "");
  for (const Finding& finding : report.findings) {
    if (!shows_table && finding.level >= Level::Undecided) warn(to_text(finding));
  }
}

/// Whatever is wrong with the input shows before a kernel boots. One that does not start leaves the others' verdicts.
CheckReport examine(const Arguments& arguments, bool is_gate) {
  if (int{arguments.json} + int{arguments.csv == kStandardOutput} + int{arguments.junit == kStandardOutput} > 1)
    throw InputError("only one of --json, --csv - and --junit - can have standard output");
  const Config config = config_with_flags(arguments, is_gate);
  const std::vector<Input> inputs = read_inputs(arguments.objects);
  check_outputs(arguments, {});
  const bool base_is_waived = arguments.base == "none";
  std::optional<Base> base;
  if (!arguments.base.empty() && !base_is_waived) base.emplace(arguments.base, inputs);
  if (base) std::ranges::for_each(base->notes(), warn);
  CheckReport report{.is_gate = is_gate,
                     .config = config.path,
                     .findings = check_setups(config, inputs),
                     .fusions = config.fusions,
                     .specializations = config.specializations};

  const Kernels kernels = open_kernels(arguments.kernels, [&](const std::string& name, const std::string& problem) {
    report.findings.push_back({.level = Level::Undecided,
                               .kind = Finding::Kind::NoKernel,
                               .message = fmt::format("nothing was loaded on {}: {}", name, problem),
                               .kernel = name});
  });
  report.measurement = measure(inputs, kernels, config.setups);
  if (base) base->compare(report.measurement, kernels, config.setups);
  std::ranges::move(judge(report.measurement, config, base_is_waived), std::back_inserter(report.findings));
  publish_all(arguments, report);
  return report;
}

}  // namespace

ExitCode run_stats(const Arguments& arguments) {
  const Findings findings = examine(without_foreign_objects(arguments), false).findings;
  return std::ranges::count(findings, Level::Undecided, &Finding::level) > 0 ? kUndecided : kDone;
}

ExitCode run_check(const Arguments& arguments) {
  const Level level = gravest(examine(without_foreign_objects(arguments), true).findings);
  if (level == Level::Failure) return kDiffers;
  return level == Level::Undecided ? kUndecided : kDone;
}

}  // namespace bpftrim
