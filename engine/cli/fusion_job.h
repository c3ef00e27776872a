#pragma once

#include "cli/commands.h"
#include "cli/seccomp_output.h"
#include "driver/report.h"
#include "passes/fuse/fuse.h"

namespace bpftrim {

/// One fusion, from a command line or from the configuration.
struct FusionJob {
  /// As if it had its own command line. `objects` has each of its files, and `maps` what is left for timing.
  Arguments arguments;
  /// Its place in the configuration, or nothing.
  std::string origin;
  FusionRecord record;
  std::vector<NamedObject> objects;
  std::vector<NamedFilter> filters;

  /// What `run_fusions` did, for programs or for filters.
  FusionReport fused;
  SeccompReport seccomp;

  /// Reads the inputs. Without `fusion` they are seccomp filters. Throws InputError.
  FusionJob(Arguments given, std::optional<Fusion> fusion, std::string place = "");
  /// For a result in `folder`.
  static FusionJob of(const DeclaredFusion& declared, const std::filesystem::path& folder, Arguments arguments);
};

/// Fuses, has the kernels decide the cuts, optimizes the fused objects in one search, and writes the results and
/// `--rewrites`. That file loses the fusions named in `dropped`. Bad input is found before anything is written.
OptimizeReport run_fusions(const Arguments& arguments, std::vector<FusionJob>& jobs,
                           const std::vector<std::string>& dropped = {});

// For `arguments.objects` that are filters, and their result `arguments.output`, which may be in parts.
void check_filter_outputs(const Arguments& arguments, const std::vector<std::filesystem::path>& outputs);
void clear_earlier_result(const Arguments& arguments, const std::vector<std::filesystem::path>& written);

}  // namespace bpftrim
