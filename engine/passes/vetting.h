#pragma once

#include "analysis/verifier/routes.h"
#include "passes/certificates/certify.h"

// What the acceptor does with a step before the checker gets it.

namespace bpftrim {

/// Probes the code after `cut`, and adds to the certificate those facts about `places` that the proof needs.
std::optional<Failure> find_facts(const View& view, Checker checker, Position cut, const Places& places, Step& step);

/// What the verifier model has against the ways that a step leaves from `cut` to the next cuts.
Objection objection_to_routes(const View& view, const Step& step, Position cut);

}  // namespace bpftrim
