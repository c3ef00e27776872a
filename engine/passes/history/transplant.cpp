#include "passes/history/transplant.h"

#include <algorithm>
#include <map>

#include "passes/step_acceptor.h"

namespace bpftrim {
namespace {

/// What a compiler has made of the registers and stack offsets in a few lines.
class Reallocation {
 public:
  /// Says whether the two lines agree with all that was seen so far.
  bool see(const Insn& then, const Insn& now) {
    const bool is_on_stack = then.accesses_memory() && then.base() == kFramePointer;
    if (is_on_stack && !shift_) shift_ = now.off - then.off;
    registers_.try_emplace(then.dst, now.dst);
    registers_.try_emplace(then.src, now.src);
    Insn expected = of(then);
    expected.label = now.label;
    return expected == now;
  }

  [[nodiscard]] Insn of(Insn insn) const {
    if (insn.accesses_memory() && insn.base() == kFramePointer)
      insn.off = static_cast<std::int16_t>(insn.off + shift_.value_or(0));
    for (Reg* reg : {&insn.dst, &insn.src}) {
      if (const auto found = registers_.find(*reg); found != registers_.end()) *reg = found->second;
    }
    return insn;
  }

 private:
  std::map<Reg, Reg> registers_{{kNoReg, kNoReg}, {kFramePointer, kFramePointer}};
  std::optional<int> shift_;
};

/// The patch in the registers and stack offsets of the lines that stand where it names them.
std::optional<Patch> reallocated(Patch patch, const LineIndex& index) {
  Reallocation reallocation;
  for (const Patch::Hunk& hunk : patch.hunks) {
    const std::optional<Position> at = index.find(LineName::of(hunk.at));
    if (!at || *at + hunk.removed.size() > index.code().size()) return std::nullopt;
    for (std::size_t i = 0; i < hunk.removed.size(); ++i) {
      if (!reallocation.see(hunk.removed[i], index.code()[*at + i])) return std::nullopt;
    }
  }
  for (Patch::Hunk& hunk : patch.hunks) {
    for (Code* lines : {&hunk.removed, &hunk.added})
      std::ranges::transform(*lines, lines->begin(), [&](const Insn& insn) { return reallocation.of(insn); });
  }
  return patch;
}

bool land_patch(StepAcceptor& acceptor, const Patch& given) {
  const std::shared_ptr<const View> view = acceptor.shared_view();
  const LineIndex index(view->code());
  const std::optional<Patch> patch = reallocated(given, index);
  if (!patch || (patch->hunks.empty() && patch->renamings.empty() && !patch->move)) return false;
  if (const std::optional<Step> step = patch->step_for(*view, index); step && acceptor.land_reviewed(*step))
    return true;
  // Its claims may no longer hold, while others do.
  const std::optional<Step> step = patch->edits_for(index);
  const std::optional<Change> change = step ? as_change(*view, step->edits) : std::nullopt;
  return change && acceptor.land(patch->name, *change);
}

}  // namespace

bool transplant(FunctionHistory& history, std::span<const Patch> patches, Solver& solver, const std::stop_token& stop) {
  StepAcceptor acceptor(history, solver);
  bool took_all = true;
  while (!patches.empty() && !stop.stop_requested()) {
    const auto last = std::ranges::find_if_not(patches.first(patches.size() - 1), &Patch::is_preparation);
    const std::span<const Patch> attempt = patches.first(last - patches.begin() + 1);
    patches = patches.subspan(attempt.size());
    took_all &= !history.all_or_nothing([&]() -> std::optional<Failure> {
      if (std::ranges::all_of(attempt, [&](const Patch& patch) { return land_patch(acceptor, patch); })) return {};
      return Refused{"it does not fit"};
    });
  }
  return took_all && patches.empty();
}

}  // namespace bpftrim
