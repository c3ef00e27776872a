// The search for the goal of latency starts here, since most of a program's time goes to its calls. These steps add
// instructions and work for the verifier, of which only so much is allowed. So the calls are taken in the order of the
// time that each is expected to cost. The sweeps then tidy up.

#include "passes/calls/calls.h"

#include <algorithm>
#include <array>
#include <map>

#include "passes/calls/site.h"
#include "proof/step/direct_writes.h"

namespace bpftrim {
namespace {

/// Of two with the same gain, the first is tried first.
constexpr std::array kCallRules{&kDropUnusedCall, &kReuseAnswer,  &kAccessPacketDirectly, &kSumWords,
                                &kUpdateInPlace,  &kSplitByMap,   &kCopyEarlierRead,      &kSinkRead,
                                &kShareCast,      &kLoadDirectly, &kLookUpOnce,           &kSkipWriteBack,
                                &kInlineCallee};

struct CallOffer {
  double gain = 0;
  Position at = 0;
  std::size_t rule = 0;
  /// The rule applies only once the call has been copied.
  bool needs_copies = false;
  /// Names the offer from one version to the next: by the call's origin, and its number among those with that origin.
  std::tuple<std::uint32_t, int, std::size_t, bool> name;
};

class CallSearch {
 public:
  CallSearch(FunctionHistory& history, Solver& solver, const CallLimits& limits)
      : history_(history),
        acceptor_(history, solver),
        limits_(limits),
        slots_(counted_slots()),
        writes_packet_(writes_packet_directly(history.view().typed())) {
    if (limits.offsets == PacketOffsets::Any) acceptor_.assume_perfmon();
  }

  /// Says whether there was anything left to try.
  bool try_best_offer() {
    const std::optional<CallOffer> offer = best_offer();
    if (!offer) return false;
    const std::shared_ptr<const View> view = history_.shared_view();
    const CallRule& rule = *kCallRules.at(offer->rule);
    CallSite site = site_at(offer->at);
    const bool is_kept = acceptor_.spend([&] {
      return (offer->needs_copies ? copy_tails(site, rule.gain) : rule.rewrite(site)) &&
             counted_slots() - slots_ <= limits_.room;
    });
    if (is_kept) history_.banned.insert(site.pinned.begin(), site.pinned.end());
    if (!is_kept || offer->needs_copies) tried_.insert(offer->name);
    return true;
  }

 private:
  [[nodiscard]] int counted_slots() const { return slots_to_verify(history_.view().typed()) - inlined_slots(history_); }

  CallSite site_at(Position at) {
    return {acceptor_, limits_, history_.view(), at, history_.view().typed().types_at(at), writes_packet_};
  }

  std::optional<CallOffer> best_offer() {
    const View& view = history_.view();
    std::optional<CallOffer> best;
    std::map<std::uint32_t, int> copies;
    for (Position at = 0; at < view.code().size(); ++at) {
      if (view[at].op != Op::Call) continue;
      const int copy = copies[view[at].origin]++;
      if (acceptor_.is_banned(at) || is_fallback(view.typed(), at)) continue;
      const CallSite site = site_at(at);
      for (std::size_t rule = 0; rule < kCallRules.size(); ++rule) {
        if (limits_.only_for != nullptr && kCallRules.at(rule)->opt_in != limits_.only_for) continue;
        // To drop a call costs nothing.
        if (acceptor_.is_cold(at) && kCallRules.at(rule) != &kDropUnusedCall) continue;
        const double plain = kCallRules.at(rule)->gain(site);
        const bool needs_copies = plain == 0;
        CallOffer offer{plain, at, rule, needs_copies, {view[at].origin, copy, rule, needs_copies}};
        if (tried_.contains(offer.name)) continue;
        if (needs_copies) offer.gain = gain_behind_tails(site, kCallRules.at(rule)->gain);
        offer.gain *= acceptor_.runs(at);
        if (offer.gain > 0 && (!best || offer.gain > best->gain)) best = offer;
      }
    }
    return best;
  }

  FunctionHistory& history_;
  StepAcceptor acceptor_;
  const CallLimits& limits_;
  int slots_;
  bool writes_packet_;
  std::set<decltype(CallOffer::name)> tried_;
};

}  // namespace

double remove_calls(FunctionHistory& history, Solver& solver, const CallLimits& limits, const std::stop_token& stop) {
  const FlowGraph& graph = history.view().graph();
  if (graph.order().size() != graph.blocks().size()) return 0;
  const double gained = history.time_gained();
  CallSearch search(history, solver, limits);
  while (!stop.stop_requested() && search.try_best_offer()) {
  }
  return history.time_gained() - gained;
}

}  // namespace bpftrim
