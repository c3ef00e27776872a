#pragma once

#include <map>

#include "passes/seccomp/diagram.h"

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

}  // namespace bpftrim
