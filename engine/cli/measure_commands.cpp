#include <fmt/core.h>

#include "cli/check_output.h"
#include "cli/common.h"
#include "cli/tables.h"
#include "kernel/cost_file.h"
#include "kernel/cost_measurement.h"

namespace bpftrim {

ExitCode run_stats(const Arguments& arguments) {
  const std::vector<Input> inputs = read_inputs(arguments.objects);
  check_outputs(arguments, {});
  const StatsReport report = measure(inputs, open_kernels(arguments.kernels));
  publish(arguments, to_json(report), to_table(report));
  return kDone;
}

ExitCode run_profile(const Arguments& arguments) {
  require_writable(arguments.output);
  const CostProfile profile = measure_cost_profile();
  write_file(arguments.output, to_json(profile));
  publish(arguments, to_json(profile), to_table(profile));
  return kDone;
}

}  // namespace bpftrim
