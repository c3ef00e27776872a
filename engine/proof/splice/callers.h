#pragma once

#include "proof/splice/tail_graph.h"

// A real tail call never comes back to its program, so a member that makes one would take the rest of its chain along.
// One in a subprogram comes back to that subprogram's caller. So such a member is replaced by a program that only calls
// a copy of it, as under libxdp's dispatcher. The copy is a global function: of a static one, a verifier would take the
// results that it sees for all there are, and drop the code for those of the call's target.
//
// The caller does what the program does, unless the program depends on being one, which `reason_to_stay_apart` tells.
// The checker of the chain then sees to it that members which share one count of tail calls stay within it.

namespace bpftrim {

struct ProgramCaller {
  Object object;
  std::string name;
};

/// The graph's object with a caller of `program`. Throws InputError if none can stand for it.
ProgramCaller with_caller_of(const TailGraph& graph, std::size_t program);

}  // namespace bpftrim
