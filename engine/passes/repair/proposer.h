#pragma once

#include "passes/repair/certifier.h"
#include "passes/repair/insertion.h"
#include "passes/repair/repair.h"

namespace bpftrim {

/// What the proposers of repairs work on. Each says whether the judge has kept one of its proposals.
class RepairBench {
 public:
  RepairBench(FunctionHistory& history, const RefusedLine& refused, Solver& solver, const RepairJudge& judge)
      : history(history), refused(refused), solver(solver), held_(history.shared_view()), judge_(judge) {}

  /// The version that was refused.
  [[nodiscard]] const View& view() const { return *held_; }
  [[nodiscard]] const Insn& line() const { return view()[refused.at]; }
  [[nodiscard]] Insertion insertion(std::string_view kind, Spot spot) const {
    return {view(), kind, spot, history.options().rules.isa};
  }

  /// Asks the judge about the steps that `land` lands, unless it fails.
  bool offer(Advance advance, const std::function<bool()>& land) {
    return lands_if(history, [&] { return land() && judge_(advance); });
  }
  bool offer(const Step& step, Advance advance = Advance::AnyOtherRefusal) {
    return offer(advance, [&] { return land_repair(history, step, solver); });
  }
  /// Offers these lines in the place of one, by default the refused one.
  bool offer_instead(std::string_view kind, const Code& lines, std::optional<Position> at = std::nullopt) {
    Insertion instead = insertion(kind, {at.value_or(refused.at)});
    instead.drop_line();
    instead.add(lines);
    return offer(instead.step());
  }

  FunctionHistory& history;
  const RefusedLine& refused;
  Solver& solver;

 private:
  std::shared_ptr<const View> held_;
  const RepairJudge& judge_;
};

// bounds.cpp
bool propose_ranges(RepairBench& bench);
bool propose_guarded_additions(RepairBench& bench);
bool propose_raised_offsets(RepairBench& bench);
bool propose_bounded_offsets(RepairBench& bench);
bool propose_narrow_sizes(RepairBench& bench);
bool propose_splits(RepairBench& bench, Advance advance);

// packet_tests.cpp
bool propose_packet_tests(RepairBench& bench);
bool propose_kept_end(RepairBench& bench);

// pointer_forms.cpp
bool propose_addition_for_or(RepairBench& bench);
bool propose_null_test(RepairBench& bench);
bool propose_pointers_as_numbers(RepairBench& bench);
bool propose_whole_spill(RepairBench& bench);

// context_accesses.cpp
bool propose_plain_context(RepairBench& bench);

// frames.cpp
bool propose_inlining(RepairBench& bench);

// unset_registers.cpp
bool propose_initialization(RepairBench& bench);

}  // namespace bpftrim
