#pragma once

#include "analysis/verifier/state_comparison.h"
#include "analysis/verifier/verifier_walks.h"

namespace bpftrim {

/// One way through a region of code.
struct Route {
  struct Line {
    const Insn* insn = nullptr;
    bool is_taken = false;
  };
  std::vector<Line> lines;
  /// Where it leaves the region. None for the exit.
  std::optional<Position> end;
};

/// Why some verifier might refuse a region whose branches have changed. The new code must compute with numbers only.
Objection objection_to_routes(const std::vector<VerifierWalk>& walks, const Liveness& liveness,
                              const std::vector<Route>& before, const std::vector<Route>& after);

}  // namespace bpftrim
