// Small static functions in the place of their calls, and short loops over a callback unrolled. That saves the call,
// and shows the other rules what the callee's pointers lead to.

#include <algorithm>

#include "passes/calls/site.h"
#include "proof/step/call_inlining.h"

namespace bpftrim {
namespace {

/// In slots. A function that its caller calls once may be longer, since a loader then leaves out the original.
constexpr int kLongestCopiedBody = 64, kLongestMovedBody = 128, kLongestUnrolledLoop = 256;
/// The verifier model may object to what some bytes of the frame held before, and not to others.
constexpr int kMostFrameTrials = 4;

double gain_of_inlining(const CallSite& site) {
  const std::optional<InlinableCall> call = inlinable_call(site.view.typed(), site.at, site.acceptor.rules());
  if (!call) return 0;
  int longest = kLongestUnrolledLoop;
  if (!call->address)
    longest = std::ranges::count(site.view.code(), site.call()) == 1 ? kLongestMovedBody : kLongestCopiedBody;
  return call->rounds * slot_count(*call->body) <= longest ? call->rounds * site.price(CostClass::Call) : 0;
}

bool inline_callee(CallSite& site) {
  const std::optional<CallInlining> inlining = CallInlining::of(site.view.typed(), site.at, site.acceptor.rules());
  if (!inlining) return false;
  int trials = 0;
  for (const int top : inlining->tops()) {
    if (!inlining->fits(top)) continue;
    Draft draft(site.view, kCallInliningStep);
    for (Edit& edit : inlining->edits(top)) draft.replace(edit.begin, std::move(edit.replacement));
    if (site.land(draft, gain_of_inlining(site))) return true;
    if (++trials == kMostFrameTrials) break;
  }
  return false;
}

}  // namespace

int inlined_slots(const FunctionHistory& history) {
  int slots = 0;
  for (const LandedStep& landed : history.steps()) {
    if (landed.step.name == kCallInliningStep && landed.removed.back().back().callee == Callee::Function)
      slots -= landed.slots_saved();
  }
  return slots;
}

const CallRule kInlineCallee{gain_of_inlining, inline_callee, &Rules::inlining};

}  // namespace bpftrim
