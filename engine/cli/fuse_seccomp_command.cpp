#include <fmt/format.h>

#include "cli/common.h"
#include "cli/fusion_job.h"
#include "support/error.h"

namespace bpftrim {
namespace {

namespace fs = std::filesystem;

bool is_among(const fs::path& path, std::span<const fs::path> others) {
  std::error_code ignored;
  return std::ranges::any_of(others, [&](const fs::path& other) { return fs::equivalent(path, other, ignored); });
}

/// The files that hold the result named `whole`: that file, or else its numbered parts.
std::vector<fs::path> result_files(const fs::path& whole, std::span<const fs::path> inputs) {
  std::error_code ignored;
  std::vector<fs::path> parts;
  while (!fs::exists(whole, ignored) && fs::exists(part_path(whole, parts.size()), ignored) &&
         !is_among(part_path(whole, parts.size()), inputs)) {
    parts.push_back(part_path(whole, parts.size()));
  }
  return parts.empty() ? std::vector{whole} : parts;
}

}  // namespace

/// Only a filter that is optimized alone may be replaced by its result.
void check_filter_outputs(const Arguments& arguments, const std::vector<fs::path>& outputs) {
  for (const fs::path& output : outputs) {
    if (arguments.objects.size() > 1 && is_among(output, arguments.objects))
      throw InputError(fmt::format("{}: cannot be both an input and the result", output.string()));
  }
  Arguments all = arguments;
  all.objects.push_back(arguments.frequencies);
  check_outputs(all, outputs);
}

/// An earlier run may have written the result whole and this one in parts, or in more parts.
void clear_earlier_result(const Arguments& arguments, const std::vector<fs::path>& written) {
  const bool is_cut = written.size() > 1;
  std::error_code ignored;
  if (is_cut) {
    warn(fmt::format("the result is {} filters, not {}; install them in this order: {}", written.size(),
                     arguments.output.string(),
                     fmt::join(std::vector<std::string>(written.begin(), written.end()), " ")));
    if (fs::is_regular_file(arguments.output, ignored) && !fs::remove(arguments.output, ignored))
      warn(fmt::format("{}: is out of date, and cannot be removed", arguments.output.string()));
  }
  const fs::path next = part_path(arguments.output, is_cut ? written.size() : 0);
  if (fs::exists(next, ignored) && !is_among(next, arguments.objects))
    warn(fmt::format("{}: is not part of this result; remove it if an earlier run left it", next.string()));
}

ExitCode run_fuse_seccomp(const Arguments& arguments) {
  std::vector<FusionJob> jobs{{arguments, std::nullopt}};
  run_fusions(arguments, jobs);
  publish(arguments, to_json(jobs.front().seccomp), to_table(jobs.front().seccomp));
  return kDone;
}

ExitCode run_verify_seccomp(const Arguments& arguments) {
  const std::vector<fs::path> inputs(arguments.objects.begin(), arguments.objects.end() - 1);
  const std::vector<fs::path> outputs = result_files(arguments.objects.back(), inputs);
  Arguments all = arguments;
  all.objects.insert(all.objects.end(), outputs.begin(), outputs.end());
  check_outputs(all, {});
  const std::vector<NamedFilter> filters = read_filters(inputs);
  const std::vector<Filter> fused = code_of(read_filters(outputs));
  const SeccompVerifyReport report{
      verify_seccomp(filters, fused), {inputs.begin(), inputs.end()}, {outputs.begin(), outputs.end()}};
  publish(arguments, to_json(report), to_table(report));
  const FilterVerdict::Kind kind = report.verification.verdict.kind;
  if (kind == FilterVerdict::Kind::Proved) return kDone;
  return kind == FilterVerdict::Kind::Undecided ? kUndecided : kDiffers;
}

}  // namespace bpftrim
