#pragma once

#include <optional>

#include "analysis/values/liveness.h"
#include "proof/splice/input_model.h"
#include "proof/splice/splice.h"

// Members that parse one packet make the same checks. Once a check has been made, its repeats are decided: a packet
// that failed it goes straight to where the later members would send it, and for the others the repeats vanish.

namespace bpftrim {

/// Jump threading, for `check_shortcuts` to prove.
Shortened propose_shortcuts(const TypedCode& code, std::optional<Place> spare, Solver& solver);

inline bool is_live(const Live& live, Place place) {
  return place.is_register() ? live.has(place.reg) : (live.stack & place.bytes()).any();
}

struct EdgeFacts {
  InputFacts facts;
  /// If the spare place holds the packet's start: how many bytes a verifier lets the code read through it.
  std::optional<std::int64_t> readable;
  /// The registers and stack slots with a constant that every verifier knows too.
  std::set<Place> evident;

  void join(const EdgeFacts& other);
};

/// Says which decided branches a verifier still has to see. A mistake here costs a refusal, and no wrong result.
class VerifierNeeds {
 public:
  VerifierNeeds(const TypedCode& code, InputModel& model, const Liveness& liveness)
      : code_(code), model_(model), liveness_(liveness) {}

  /// Requires a branch whose operands are known. `next` is where it goes.
  bool needs_branch(const EdgeFacts& state, Position at, bool taken, Position next);
  /// Runs anything but a branch. Returns whether the packet may have moved.
  bool pass(EdgeFacts& state, Position at);
  /// Adds what a branch that stays shows.
  void pass_branch(EdgeFacts& state, Position at, bool taken);

  [[nodiscard]] bool relied_on_held_pointer() const { return relied_on_held_pointer_; }

 private:
  /// A comparison of a pointer with the packet's end, for one of its ways.
  struct BoundsCheck {
    bool is_passed = false;
    /// How far from the packet's start it reaches, if that is a constant.
    std::optional<std::int64_t> bytes;
  };
  [[nodiscard]] std::optional<BoundsCheck> bounds_check(const InputFacts& facts, const Insn& branch, bool taken) const;

  const TypedCode& code_;
  InputModel& model_;
  const Liveness& liveness_;
  bool relied_on_held_pointer_ = false;
};

}  // namespace bpftrim
