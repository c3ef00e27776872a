#include "passes/objective.h"

#include <algorithm>

namespace bpftrim {

Objective::Objective(const SearchOptions& options)
    : goal_(options.goal),
      costs_(options.costs),
      per_picosecond_(1 / static_cast<double>(std::max<std::int64_t>(costs_.of(CostClass::Simple), 1))) {
  // One who allows atomic adds for their size has accepted their time.
  if (options.rules.atomic_add && goal_ == Goal::Size) {
    costs_.picoseconds.at(static_cast<std::size_t>(CostClass::Atomic)) = costs_.of(CostClass::Store);
  }
}

Price Objective::price_of(CodeView code) const {
  Price price;
  for (const Insn& insn : code) add(price, insn);
  return price;
}

}  // namespace bpftrim
