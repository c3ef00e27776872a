#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <vector>

#include "bpf/typed_code.h"
#include "proof/step/alignment.h"

namespace bpftrim {

struct Differences {
  RegSet registers = 0;
  StackSet stack;

  [[nodiscard]] bool is_empty() const { return registers == 0 && stack.none(); }
};

/// Keeps what may differ between the two versions at each cut, and says which cuts need symbolic execution. It points
/// into its arguments.
class DifferenceFlow {
 public:
  DifferenceFlow(const TypedCode& before, const Step& step, const Alignment& alignment)
      : before_(before), graph_(before.graph()), step_(step), alignment_(alignment) {}

  /// Reaches the entry, where nothing differs. `next_to_execute` requires this.
  void enter();
  void reach(Position cut, const Differences& more);
  /// A cut whose differences have grown, and from which they do not simply pass on. Nothing once they are stable.
  std::optional<Position> next_to_execute();

  /// What may differ there. Nothing until the cut is reached.
  std::optional<Differences>& differences_at(Position cut);
  [[nodiscard]] const Cut& claims_at(Position cut) const;

 private:
  void mark_touched_blocks();
  /// The cut at the start of a block's body, if both versions go straight there on entering the block.
  [[nodiscard]] std::optional<Position> first_cut_of(BlockId id) const;
  /// Passes differences on to the next cuts, if the way there needs no symbolic execution.
  bool passes_unchanged(Position cut);
  /// Takes `differing` from `cut` to `end`, and says whether nothing of it is read and the `next` claims are kept.
  bool carries_over(Position cut, Position end, std::span<const std::optional<Position>> next,
                    Differences& differing) const;

  const TypedCode& before_;
  const FlowGraph& graph_;
  const Step& step_;
  const Alignment& alignment_;
  /// By block: whether it has an edit or a listed cut, and what may differ at the start of its body.
  std::vector<bool> is_touched_;
  std::vector<std::optional<Differences>> at_blocks_;
  std::map<Position, std::optional<Differences>> elsewhere_;
  /// The cuts whose differences have grown.
  std::vector<Position> reached_;
  /// Those of them that need symbolic execution.
  std::set<Position> pending_;
};

}  // namespace bpftrim
