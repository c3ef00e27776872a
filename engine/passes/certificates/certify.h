#pragma once

#include <limits>
#include <map>
#include <set>

#include "analysis/verifier/verifier_model.h"
#include "passes/view.h"
#include "proof/step/checker.h"

// Certificate inference, from the analyses. Nothing here is trusted: a wrong claim fails its proof. Rewrite files leave
// out what `claim_agreement` and `claims_after` give, so stored steps rely on those two to go on giving it.

namespace bpftrim {

using Places = std::set<Place>;
void add_registers(Places& places, RegSet registers);
/// Removes the places that an instruction writes, and says whether it wrote any.
bool take_outputs(Places& places, const Insn& insn, const Footprint& footprint);
/// Adds those from which it computes a register or a spill.
void add_inputs(Places& places, const Insn& insn, const Footprint& footprint);

/// Places whose terms may not be the same in the two versions, although their live bits are.
struct Taint {
  RegSet registers = 0;
  StackSet stack;

  bool operator==(const Taint&) const = default;
  void add_writes(const Insn& insn, const Footprint& footprint);
};

bool is_cut(const View& view, const Certificate& certificate, Position at);

/// Claims that the live part of each taint agrees at its cut, and so on until the rest of it is dead.
void claim_agreement(const View& view, const std::map<Position, Taint>& taints, Certificate& certificate);

constexpr std::size_t kAnyDistance = std::numeric_limits<std::size_t>::max();

/// Cuts around the substitution, and claims that what it leaves different is dead by the time it could be seen. Dead
/// bits, such as the upper half of a running hash, can pass through all of a function, and their proof with them. If
/// they come to more than `most_cuts` further cuts, or pass very many operations, the claim is that the registers agree
/// in those bits too.
Certificate claims_after(const View& view, const Substitution& change, std::size_t most_cuts = 16);

/// The places that the old or the new lines use.
Places places_in(const View& view, const Substitution& change);

/// What is known of some places at a cut. The cheapest to prove come first.
std::vector<Fact> facts_about(const View& view, Position cut, const Places& places);

/// Probes the code after `cut`, and adds to the certificate those facts about `places` that the proof needs.
std::optional<Failure> find_facts(const View& view, Checker checker, Position cut, const Places& places, Step& step);

}  // namespace bpftrim
