#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "analysis/values/liveness.h"
#include "analysis/values/value_analysis.h"

// What passes ask the verifier model. verifier_model.cpp has the method.

namespace bpftrim {

using Objection = std::optional<std::string>;

/// Asks whether a verifier knows as much after new code as it did after the old.
class StateComparison {
 public:
  /// With `only_constants`, the values are samples, and all that counts is which of them are known. `numbers` names the
  /// values that might be pointers, but are known not to be.
  explicit StateComparison(bool only_constants, std::set<std::uint64_t> numbers = {})
      : only_constants_(only_constants), numbers_(std::move(numbers)) {}

  [[nodiscard]] bool is_pointer(const Value& value) const {
    return value.nature != Nature::Number && !numbers_.contains(value.id);
  }
  [[nodiscard]] bool is_as_known(const Value& now, const Value& then) const;
  [[nodiscard]] Objection object_to(const State& before, const State& after, const Live& live) const;

 private:
  [[nodiscard]] Objection object_to_pointer(const Value& now, const Value& then, bool is_checked) const;

  bool only_constants_;
  std::set<std::uint64_t> numbers_;
};

/// One way for a verifier to arrive at some code.
struct VerifierWalk {
  Evaluator start;
  Knowledge knowledge;
  Sampling sampling = Sampling::None;

  [[nodiscard]] bool has_constants() const { return sampling == Sampling::Constants; }
};

/// A verifier may know little or much when it gets to `begin`, and may be the oldest or the newest. `truth` and
/// `oldest` are the function's values by `Knowledge::truth` and by the knowledge of `oldest_version`. The first walk
/// knows least.
std::vector<VerifierWalk> verifier_walks(const TypedCode& code, const ValueAnalysis& truth, const ValueAnalysis& oldest,
                                         KernelVersion oldest_version, Position begin);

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

/// Some lines load only if a verifier can bound a number there: a variable offset that is added to a pointer, or a
/// helper's variable size. This says whether such a number is less tightly bounded in `after` than it was on the same
/// compiled line of `before`, from which `after` was made. It sees what no walk of the changed lines does, such as a
/// spill that is no longer linked to a register that is checked far away.
bool loosens_bounded_use(const TypedCode& before, const ValueAnalysis& known_before, const TypedCode& after,
                         const ValueAnalysis& known_after);

}  // namespace bpftrim
