#include <fmt/format.h>

#include <algorithm>

#include "cli/common.h"
#include "cli/compare_command.h"
#include "cli/report_json.h"
#include "cli/tables.h"
#include "pipeline/replay.h"
#include "seccomp/filter.h"
#include "support/error.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

ReplayReport report_on(std::string command, const std::vector<Input>& inputs, const std::vector<fs::path>& outputs,
                       const std::vector<Replayed>& results) {
  ReplayReport report{std::move(command)};
  std::vector<Settings> settings;
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Replayed& result = results[i];
    report.objects.push_back({inputs[i].path.string(), outputs[i].string(), inputs[i].slots(), result.slots,
                              result.steps, result.stale_groups});
    settings.insert(settings.end(), result.settings.begin(), result.settings.end());
  }
  report.assumptions = assumptions_of(settings);
  return report;
}

/// Where an object departs from the one that was expected.
std::string first_difference(const Object& expected, const Object& found) {
  for (const Function& function : expected.functions()) {
    const auto other = std::ranges::find(found.functions(), function.name, &Function::name);
    if (other == found.functions().end()) return fmt::format("it lacks the function {}", function.name);
    if (other->fingerprint != function.fingerprint) return fmt::format("its function {} differs", function.name);
  }
  return "it differs outside the code of those functions";
}

}  // namespace

ExitCode run_apply(const Arguments& arguments) {
  const std::vector<Input> inputs = read_inputs(arguments.objects);
  const std::vector<fs::path> outputs = output_paths(inputs, arguments.output);
  check_outputs(arguments, outputs);
  const std::vector<Replayed> results = replay(inputs, RewriteFile::read(arguments.rewrites), thread_count(arguments));
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    write_file(outputs[i], results[i].bytes);
    if (results[i].stale_groups.empty()) continue;
    warn(fmt::format("{}: left as compiled, since {} has no steps for this code: {}", inputs[i].path.string(),
                     arguments.rewrites.string(), fmt::join(results[i].stale_groups, ", ")));
  }
  const ReplayReport report = report_on("apply", inputs, outputs, results);
  publish(arguments, to_json(report), to_table(report));
  return kDone;
}

ExitCode run_verify(const Arguments& arguments) {
  if (is_filter_file(arguments.objects.front())) return run_verify_seccomp(arguments);
  const std::vector<Input> inputs = read_inputs({arguments.objects.begin(), arguments.objects.end() - 1});
  const std::vector<fs::path> paths = output_paths(inputs, arguments.objects.back());
  Arguments all = arguments;
  all.objects.insert(all.objects.end(), paths.begin(), paths.end());
  check_outputs(all, {});
  const std::vector<Input> news = read_inputs(paths);
  if (arguments.rewrites.empty()) return run_comparison(arguments, inputs, news);
  const RewriteFile file = RewriteFile::read(arguments.rewrites);

  ReplayReport report{"verify"};
  try {
    const std::vector<Replayed> results = replay(inputs, file, thread_count(arguments));
    report = report_on("verify", inputs, paths, results);
    for (std::size_t i = 0; i < inputs.size() && report.verdict == Outcome::Proved; ++i) {
      if (results[i].bytes == news[i].object.bytes()) continue;
      const std::string difference =
          first_difference(Object::parse(results[i].bytes, paths[i].string()), news[i].object);
      report.verdict = Outcome::Differs;
      report.reason = fmt::format("{} is not what the steps make of {}: {}", paths[i].string(), inputs[i].path.string(),
                                  difference);
    }
  } catch (const UnprovedStep& error) {
    report.verdict = Outcome::Differs;
    report.reason = error.what();
  }
  publish(arguments, to_json(report), to_table(report));
  return report.verdict == Outcome::Proved ? kDone : kDiffers;
}

}  // namespace bpftrim
