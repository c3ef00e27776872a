#pragma once

#include <algorithm>

#include "analysis/values/knowledge.h"
#include "analysis/verifier/cost.h"
#include "proof/step/step.h"

namespace bpftrim {

enum class Goal : std::uint8_t { Size, Latency, Verifier };

struct SearchOptions {
  Rules rules;
  KernelVersion oldest_kernel;
  CostProfile costs;
  std::uint64_t seed = 1;
  Goal goal = Goal::Size;
};

/// What some instructions cost. The time is in picoseconds, and leaves out what they cost each other.
struct Price {
  int slots = 0;
  std::int64_t time = 0;
};

/// Decides what is better. For size that is smaller and no slower. For latency it is faster, or as fast and smaller.
/// For the verifier it is as for size, and a `WorkGauge` has the last word.
class Objective {
 public:
  explicit Objective(const SearchOptions& options)
      : goal_(options.goal),
        costs_(options.costs),
        per_picosecond_(1 / static_cast<double>(std::max<std::int64_t>(costs_.of(CostClass::Simple), 1))) {
    // One who allows atomic adds for their size has accepted their time.
    if (options.rules.atomic_add && goal_ != Goal::Latency) {
      costs_.picoseconds.at(static_cast<std::size_t>(CostClass::Atomic)) = costs_.of(CostClass::Store);
    }
  }

  [[nodiscard]] Goal goal() const { return goal_; }
  void add(Price& price, const Insn& insn) const {
    price.slots += insn.slots();
    price.time += costs_.of(insn);
  }
  [[nodiscard]] const CostProfile& costs() const { return costs_; }
  [[nodiscard]] Price price_of(CodeView code) const {
    Price price;
    for (const Insn& insn : code) add(price, insn);
    return price;
  }
  [[nodiscard]] Cost cost_of(const TypedCode& code) const { return bpftrim::cost_of(code, costs_); }

  /// Cold code is judged as for size.
  [[nodiscard]] bool prefers(Price now, Price before, bool is_cold = false) const {
    if (goal_ == Goal::Latency && !is_cold && now.time < before.time) return true;
    return now.slots < before.slots && now.time <= before.time;
  }
  /// The price as one number, on a scale where a plain instruction is about 1.
  [[nodiscard]] double weight(Price price) const {
    return goal_ == Goal::Latency ? static_cast<double>(price.time) * per_picosecond_ : price.slots;
  }

 private:
  Goal goal_;
  CostProfile costs_;
  double per_picosecond_;
};

}  // namespace bpftrim
