// Calls that need not be made: those whose answer nothing reads, and those whose answer an earlier call has given.

#include "passes/calls/site.h"
#include "proof/step/call_models.h"

namespace bpftrim {
namespace {

double gain_of_dropping(const CallSite& site) {
  if (site.is_result_live() || !only_reads(site.call(), site.types, site.environment())) return 0;
  const Footprint footprint = footprint_of(site.call(), site.types, site.environment());
  for (const StackSpan& span : footprint.spans()) {
    if (span.use != StackSpan::Use::Read && (span.bytes() & site.view.liveness().after(site.at).stack).any()) return 0;
  }
  return site.acceptor.time_of(site.call());
}

bool drop_call(CallSite& site) {
  Draft draft(site.view, kUnusedCallStep);
  return site.land_instead(draft, {}, gain_of_dropping(site));
}

/// The nearest calls of the same helper, if one of them is on each way to this one.
std::set<Position> earlier_calls(const CallSite& site) {
  std::set<Position> calls;
  for (Position at = 0; at < site.view.code().size(); ++at) {
    if (at != site.at && site.view[at] == site.call()) calls.insert(at);
  }
  const std::set<Position> between = calls.empty() ? std::set<Position>{0} : lines_between(site.view, calls, site.at);
  if (between.contains(0) || between.contains(site.view.graph()[0].body)) return {};
  std::set<Position> nearest;
  for (const Position at : between) {
    for (const Position before : lines_before(site.view, at)) {
      if (calls.contains(before)) nearest.insert(before);
    }
  }
  return nearest;
}

double gain_of_reuse(const CallSite& site) {
  // Recent verifiers inline a fast call, and loaders look for its form.
  const Helper& helper = site.helper();
  const bool is_fixed =
      helper.effect == Helper::Effect::Fixed && !fast_call_at(site.view.code(), site.at, site.environment());
  return is_fixed && !earlier_calls(site).empty() ? site.acceptor.time_of(site.call()) : 0;
}

/// The earlier calls keep their answer in a slot, which this one then loads.
bool reuse_answer(CallSite& site) {
  const std::set<Position> earlier = earlier_calls(site);
  const std::optional<Place> slot = spare_slot(site.view, lines_between(site.view, earlier, site.at));
  if (!slot) return false;
  const Insn spill = make_store(8, kFramePointer, frame_offset(slot->begin), reg_operand(0));
  Draft keeping(site.view, "call-keep");
  for (const Position call : earlier) keeping.insert_after(call, Code{spill});
  if (!site.land(keeping, 0)) return false;

  const std::shared_ptr<const View> view = site.acceptor.shared_view();
  CallSite later{site.acceptor, site.limits, *view, site.acceptor.moved(site.at)};
  std::set<Position> spills;
  for (const Position call : earlier_calls(later)) spills.insert(call + 1);
  Draft reusing(*view, "call-once");
  for (const Position at : lines_between(*view, spills, later.at)) {
    if (at == later.at || view->block_at(at).body == at)
      reusing.certificate[at].facts = {{Fact::Kind::Answer, *slot, {}, static_cast<std::uint64_t>(site.helper().id)}};
  }
  return later.land_instead(reusing, {make_load(8, 0, kFramePointer, spill.off)}, site.acceptor.time_of(site.call()));
}

}  // namespace

const CallRule kDropUnusedCall{gain_of_dropping, drop_call};
const CallRule kReuseAnswer{gain_of_reuse, reuse_answer};

}  // namespace bpftrim
