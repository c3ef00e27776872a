#pragma once

#include <functional>

#include "cli/commands.h"
#include "driver/kernel_check.h"
#include "driver/optimize/optimize.h"
#include "support/error.h"

namespace bpftrim {

/// Reads the file that `--config` names, or the current folder's, into the arguments.
void load_configuration(Arguments& arguments);

using KernelProblem = std::function<void(const std::string& name, const std::string& problem)>;

/// The kernels that `--kernel` names. Without any, $BPFTRIM_DEFAULT_KERNEL, or the host where that is permitted, and
/// else 6.12 in a VM. One that does not start throws EnvironmentError, or with `on_problem` is passed to that and left
/// out.
Kernels open_kernels(std::vector<std::string> names, const KernelProblem& on_problem = {});

/// The kernels that must accept a result. If `names` is empty, the default is followed by the oldest stock guest that
/// `--min-kernel` covers, as an `OptionalKernel`.
Kernels open_kernels_for_results(const std::vector<std::string>& names, const OptimizeOptions& options);

std::size_t thread_count(const Arguments& arguments);

/// Checks, before any work, that each file can be written and that none would replace another of the run's files.
/// Only an input's own result may replace it.
void check_outputs(const Arguments& arguments, const std::vector<std::filesystem::path>& results);

/// Leaves out the objects that are for other targets, with a note for each.
Arguments without_foreign_objects(Arguments arguments);

inline Arguments with_objects(Arguments arguments, std::vector<std::filesystem::path> objects) {
  arguments.objects = std::move(objects);
  return arguments;
}

/// All standard output goes through this, so that names stay text. With `--json`, `text` is JSON.
void show(const Arguments& arguments, std::string_view text);

/// Writes `--report`, and prints the table, or with `--json` the report.
void publish(const Arguments& arguments, const std::string& json, const std::string& table);

/// Puts the flag's name, or the place in the configuration, before what a parser has to say of its value.
template <class Parse>
void parse_flag(std::string_view flag, Parse parse) {
  try {
    parse();
  } catch (const InputError& error) {
    throw InputError(std::string(flag) + ": " + error.what());
  }
}

/// One line on standard error.
void warn(std::string_view message);

}  // namespace bpftrim
