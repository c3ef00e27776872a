#include <algorithm>

#include "bpf/encoding.h"
#include "bpf/loader_shapes.h"
#include "proof/checking.h"
#include "proof/specialize/checker.h"

// The final code must be bisimilar to the residual code: from the entries on, the two come to the same instructions in
// the same order, once jumps are followed.

namespace bpftrim {
namespace {

/// Code as the graph of its instructions, without jumps and labels.
class JumplessGraph {
 public:
  explicit JumplessGraph(CodeView code) : code_(code), graph_(code) {}

  /// The first instruction that runs from a position on. Nothing in a loop of jumps alone.
  [[nodiscard]] std::optional<Position> from(Position at) const {
    for (std::size_t steps = 0; steps < code_.size(); ++steps) {
      if (code_[at].op != Op::Jump && code_[at].op != Op::Label) return at;
      at = code_[at].op == Op::Jump ? target_of(at) : at + 1;
    }
    return std::nullopt;
  }
  [[nodiscard]] Position target_of(Position at) const { return graph_[graph_.block_named(code_[at].label)].begin; }

 private:
  CodeView code_;
  FlowGraph graph_;
};

}  // namespace

void check_layout(CodeView residual, CodeView laid_out, const TypedCode& compiled) {
  require(!encoding_problem(laid_out), "the final code cannot be encoded");
  require(isa_level(laid_out) <= std::max(isa_level(residual), isa_level(compiled.code())),
          "the final code has a higher ISA level");
  const JumplessGraph before(residual);
  const JumplessGraph after(laid_out);
  // For each instruction of the residual code that a run can come to, its place in the final code.
  std::map<Position, Position> places;
  std::set<Position> placed;
  for (std::vector<std::pair<Position, Position>> pending{{0, 0}}; !pending.empty();) {
    const std::optional<Position> old_at = before.from(pending.back().first);
    const std::optional<Position> new_at = after.from(pending.back().second);
    pending.pop_back();
    require(old_at.has_value() == new_at.has_value(), "only one version loops for ever");
    if (!old_at || !new_at) continue;
    const auto [place, is_new] = places.try_emplace(*old_at, *new_at);
    require(is_new ? placed.insert(*new_at).second : place->second == *new_at, "the final code takes another path");
    if (!is_new) continue;

    Insn expected = residual[*old_at];
    const Insn& actual = laid_out[*new_at];
    const bool is_inverted =
        expected.op == Op::Branch && expected.cond != Cond::Set && actual.cond == negated(expected.cond);
    if (is_inverted) expected.cond = actual.cond;
    if (expected.has_target()) expected.label = actual.label;
    require(actual == expected && actual.origin == expected.origin, "the final code has another instruction");
    if (actual.falls_through()) pending.emplace_back(*old_at + 1, is_inverted ? after.target_of(*new_at) : *new_at + 1);
    if (actual.has_target())
      pending.emplace_back(before.target_of(*old_at), is_inverted ? *new_at + 1 : after.target_of(*new_at));
  }
  for (Position at = 0; at < laid_out.size(); ++at) {
    require(placed.contains(at) || laid_out[at].op == Op::Jump || laid_out[at].op == Op::Label,
            "the final code has an instruction that nothing leads to");
    // Folding may have removed what kept a kernel from deleting the spills.
    require(!fast_call_at(laid_out, at, compiled.environment()), "a kernel may delete the spills around a fast call");
  }
}

}  // namespace bpftrim
