#pragma once

#include "cli/commands.h"
#include "driver/optimize/optimize.h"

namespace bpftrim {

/// A search as the flags and the configuration describe it, for each command that optimizes.
struct OptimizeJob {
  OptimizeOptions options;
  std::vector<RewriteFile> earlier;
  /// One line for each file to reuse that could not be read.
  std::vector<std::string> unread;

  /// Throws InputError for flags that do not fit the inputs. Nothing slow has happened by then.
  OptimizeJob(const Arguments& arguments, const std::vector<Input>& inputs);

  /// Shows progress and warnings, and listens for Ctrl-C.
  [[nodiscard]] OptimizeResult run(const std::vector<Input>& inputs, const Kernels& kernels) const;
};

/// The file of `--rewrites`, or an empty one if there is none yet.
RewriteFile own_rewrites(const Arguments& arguments);

}  // namespace bpftrim
