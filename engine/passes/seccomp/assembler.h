#pragma once

#include <map>

#include "passes/seccomp/diagram.h"
#include "passes/seccomp/path_cost.h"

namespace bpftrim {

/// An instruction's distance from the end of the filter.
enum class FilterLabel : std::uint32_t {};

/// Writes a filter from its end to its start, so that every jump knows how far it goes. Each call is given what comes
/// next, and returns where to enter. Throws FilterTooLarge once the filter is far beyond the kernel's limit.
class FilterAssembler {
 public:
  FilterLabel return_constant(std::uint32_t value);
  FilterLabel return_a();
  /// Instructions that go straight on.
  FilterLabel before(const Filter& instructions, FilterLabel next);
  /// A target that 8 bits do not reach gets a `ja` on the way, or a copy if it is a return.
  FilterLabel branch(std::uint16_t code, std::uint32_t k, FilterLabel yes, FilterLabel no);

  /// Where to enter if `load` has been done already.
  [[nodiscard]] FilterLabel past(const ClassicInsn& load, FilterLabel label) const;
  /// The filter that starts at `entry`, without the instructions that nothing reaches.
  [[nodiscard]] Filter finish(FilterLabel entry) const;

 private:
  FilterLabel push(const ClassicInsn& insn);
  [[nodiscard]] std::uint32_t distance(FilterLabel label) const;
  /// An instruction at most `reach` away that does what `label` does.
  FilterLabel near(FilterLabel label, std::uint32_t reach);

  Filter reversed_;
  std::map<std::uint32_t, FilterLabel> returns_;
  std::map<FilterLabel, FilterLabel> nearest_;
};

struct TreeShape {
  /// How much the cases of a decision count alike, against the calls that take them: from 0 to 100.
  std::uint64_t percent_even = 50;
  /// A call that the cache answers counts this many times less. It still runs the filter on Linux before 5.11.
  std::uint64_t cached_discount = 8;
  /// Short lists of values are tested one by one, which takes longer and less room.
  bool is_compact = false;
};

/// Writes each decision below `root` as a search tree in which heavy cases come first.
/// `elsewhere` holds decisions that are written already.
FilterLabel write_tree(FilterAssembler& out, const DecisionDiagram& diagram, DecisionId root, const CallMix& mix,
                       const TreeShape& shape, std::map<DecisionId, FilterLabel> elsewhere = {});

/// One filter for a chain whose decisions multiply: a tree allows the calls that the kernel caches, and all others run
/// the members one after another, with the result so far in scratch memory. Throws FilterTooLarge, also if the members
/// leave no two words of that memory free.
Filter write_sequence(FilterChain chain, const CallMix& mix);

}  // namespace bpftrim
