#include "cli/common.h"
#include "cli/tables.h"
#include "formats/cost_file.h"
#include "workload/cost_measurement.h"

namespace bpftrim {

ExitCode run_profile(const Arguments& arguments) {
  require_writable(arguments.output);
  const CostProfile profile = measure_cost_profile();
  write_file(arguments.output, to_json(profile));
  publish(arguments, to_json(profile), to_table(profile));
  return kDone;
}

}  // namespace bpftrim
