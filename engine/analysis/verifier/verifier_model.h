#pragma once

#include "analysis/verifier/state_comparison.h"
#include "analysis/verifier/verifier_walks.h"

namespace bpftrim {

/// New code for the lines from `begin` up to `end`. Neither version has a label, and both have the same calls, and
/// jumps to the same targets, in the same order.
struct Substitution {
  Position begin = 0;
  Position end = 0;
  CodeView replacement;
};

/// Strict architectures place a packet two bytes after an aligned address, so that its IP header is aligned.
constexpr int alignment_padding(Space space) { return space == Space::Packet ? 2 : 0; }

/// Why some verifier from `oldest_version` on might accept the old lines and refuse the new ones, although they are
/// equivalent.
Objection verifier_objection(const std::vector<VerifierWalk>& walks, const TypedCode& code, const Liveness& liveness,
                             KernelVersion oldest_version, const Substitution& change);

}  // namespace bpftrim
