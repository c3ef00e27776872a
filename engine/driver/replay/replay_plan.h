#pragma once

#include "driver/replay/derivation.h"

namespace bpftrim {

/// What `apply` makes of its inputs, and so what `verify` expects.
struct ReplayPlan {
  /// The objects that have results of their own, and where those go.
  std::vector<Input> objects;
  std::vector<std::filesystem::path> outputs;
  std::vector<Derivation> derivations;
  /// A line for each file that is skipped, and for each fusion that has only some of its inputs.
  std::vector<std::string> warnings;
};

/// If `out` is a file that stands for a fusion or a specialization, the plan is that alone. Otherwise it has every
/// object that is not merely an input of those, and for a folder each whose inputs are there. `file` must outlive the
/// plan.
ReplayPlan plan_replay(const std::vector<std::filesystem::path>& paths, const std::filesystem::path& out,
                       const RewriteFile& file);

}  // namespace bpftrim
