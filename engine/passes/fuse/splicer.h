#pragma once

#include <variant>

#include "passes/fuse/stage.h"
#include "proof/splice/splice.h"

namespace bpftrim {

/// Proposes a function that behaves as the goal, with one stage for each of its members. Nothing here is trusted.
/// The string says why the stages do not fit one function.
std::variant<Splice, std::string> make_splice(const TailGraph& graph, const SpliceGoal& goal,
                                              const std::vector<Stage>& stages, bool has_spare = false,
                                              const ClearedSlots& cleared = {});

}  // namespace bpftrim
