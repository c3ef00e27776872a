#pragma once

#include <vector>

#include "analysis/habits.h"
#include "prove/checker.h"
#include "search/view.h"

// Writes the certificate of a substitution from the analyses. Nothing here is trusted: a wrong claim fails its proof.

namespace bpftrim {

bool is_cut(const View& view, const Certificate& certificate, Position at);

/// Cuts around the substitution, and claims that what it leaves different is dead by the time it could be seen.
Certificate claims_after(const View& view, const Substitution& change);

/// What is known, where the substitution starts, of the places that it uses. The cheapest to prove come first.
std::vector<Fact> facts_before(const View& view, const Substitution& change);

/// Adds, at the cuts before `cut`, the facts from which those at `cut` follow.
void add_supporting_facts(const View& view, Position cut, Certificate& certificate);

bool is_true_in(const Fact& fact, const Counterexample& state);

}  // namespace bpftrim
