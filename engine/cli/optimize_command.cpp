#include <fmt/core.h>

#include "cli/common.h"
#include "cli/report_json.h"
#include "cli/tables.h"
#include "cli/terminal.h"
#include "kernel/cost_file.h"
#include "support/error.h"

namespace bpftrim {
namespace {

/// Puts the flag's name before what a parser has to say of its value.
template <class Parse>
void parse_flag(std::string_view flag, Parse parse) {
  try {
    parse();
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}: {}", flag, error.what()));
  }
}

OptimizeOptions options_from(const Arguments& arguments) {
  OptimizeOptions options{
      .time = std::chrono::duration<double>(arguments.time),
      .costs = arguments.costs.empty() ? default_cost_profile() : read_cost_profile(arguments.costs),
      .exclude = arguments.exclude,
      .seed = arguments.seed,
      .threads = thread_count(arguments)};
  if (arguments.deadline)
    options.deadline =
        Clock::now() + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(*arguments.deadline));
  Settings& settings = options.settings;
  if (!arguments.isa.empty()) parse_flag("--isa", [&] { settings.rules.isa = parse_isa(arguments.isa); });
  parse_flag("--min-kernel", [&] { settings.oldest_kernel = parse_kernel_version(arguments.min_kernel); });
  for (const std::string& name : arguments.allow) parse_flag("--allow", [&] { allow(settings.rules, name); });
  settings.resizable_maps.insert(arguments.resizable_maps.begin(), arguments.resizable_maps.end());
  return options;
}

std::vector<RewriteFile> earlier_rewrites(const Arguments& arguments) {
  std::error_code ignored;
  const bool exists = !arguments.rewrites.empty() && std::filesystem::exists(arguments.rewrites, ignored);
  std::vector<RewriteFile> files{exists ? RewriteFile::read(arguments.rewrites) : RewriteFile{}};
  for (const auto& path : arguments.reuse) files.push_back(RewriteFile::read(path));
  if (!arguments.rewrites.empty()) require_writable(arguments.rewrites);
  return files;
}

}  // namespace

ExitCode run_optimize(const Arguments& arguments) {
  const OptimizeOptions options = options_from(arguments);
  const std::vector<Input> inputs = read_inputs(arguments.objects);
  validate(options, inputs);
  const std::vector<std::filesystem::path> outputs = output_paths(inputs, arguments.output);
  check_outputs(arguments, outputs);
  const std::vector<RewriteFile> earlier = earlier_rewrites(arguments);
  const Kernels kernels = open_kernels(arguments.kernels);

  OptimizeResult result = [&] {
    Terminal terminal(arguments.time);
    return optimize(inputs, options, earlier, kernels,
                    [&](const ProgressNote& note) { return terminal.observe(note); });
  }();

  // The steps are saved first: an object that replaces its input can be checked only with them.
  if (!arguments.rewrites.empty()) write_file(arguments.rewrites, result.rewrites.text());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    write_file(outputs[i], result.objects[i]);
    result.report.objects[i].output = outputs[i].string();
  }
  publish(arguments, to_json(result.report), to_table(result.report));
  return kDone;
}

}  // namespace bpftrim
