#pragma once

#include "bpf/helpers.h"
#include "passes/calls/calls.h"
#include "passes/step_acceptor.h"

// What the rules for calls share. A rule looks at one call, lands steps through `CallSite::acceptor`, and says whether
// it got through. If not, its steps are taken back.

namespace bpftrim {

struct CallSite {
  StepAcceptor& acceptor;
  const CallLimits& limits;
  /// The code before the rule's first step, which `at` and `types` are of.
  const View& view;
  Position at = 0;
  TypeState types;
  /// Whether the function `writes_packet_directly`.
  bool writes_packet = false;
  /// The origins of lines that no later step may replace, if this rule's steps stay.
  std::vector<std::uint32_t> pinned;

  [[nodiscard]] const Insn& call() const { return view[at]; }
  [[nodiscard]] const Helper& helper() const { return helper_of(call()); }
  [[nodiscard]] const Environment& environment() const { return view.typed().environment(); }
  [[nodiscard]] bool is_result_live() const { return view.liveness().after(at).has(0); }
  [[nodiscard]] double price(CostClass kind) const {
    return static_cast<double>(acceptor.objective().costs().of(kind));
  }

  /// Lands a step that saves `picoseconds` each time that the call would have run.
  bool land(Draft& draft, double picoseconds);
  /// Lands one that puts `lines` in the place of the call, and leaves r0 and the call's buffers as it does.
  bool land_instead(Draft& draft, Code lines, double picoseconds);
};

struct CallRule {
  /// The picoseconds that it may save each time that the call runs, or zero if it does not apply. It is quick, and
  /// takes the call's arguments from `CallSite::types` alone.
  double (*gain)(const CallSite& site);
  bool (*rewrite)(CallSite& site);
  /// The opt-in with which it applies, or applies to more.
  bool Rules::* opt_in = nullptr;
};

extern const CallRule kDropUnusedCall;
extern const CallRule kReuseAnswer;
extern const CallRule kAccessPacketDirectly;
extern const CallRule kSumWords;
extern const CallRule kUpdateInPlace;
extern const CallRule kSplitByMap;
extern const CallRule kCopyEarlierRead;
extern const CallRule kSinkRead;
extern const CallRule kShareCast;
extern const CallRule kLoadDirectly;
extern const CallRule kLookUpOnce;
extern const CallRule kSkipWriteBack;
extern const CallRule kInlineCallee;

/// Gives the call, with the lines that lead to it from the last join, a copy for each way into that join on which
/// `gain` finds something. Compilers merge calls that differ in a map, a buffer or a size.
bool copy_tails(CallSite& site, double (*gain)(const CallSite& site));
/// The most that `gain` finds on any of those ways.
double gain_behind_tails(const CallSite& site, double (*gain)(const CallSite& site));

/// Lands a step that copies those lines for some ways into the call's block.
bool copy_call_for(CallSite& site, std::vector<Edge> edges, double picoseconds);

/// The offset from the frame pointer of the byte `index` of the frame.
constexpr std::int16_t frame_offset(int index) { return static_cast<std::int16_t>(index - kStackSize); }
/// The lines that give a register the number, map or address in the frame that an exact type names.
Code remade(Reg reg, Type type);

/// The lines from the end of each of `starts` on that can run before `end`, with no other of `starts` between.
std::set<Position> lines_between(const View& view, const std::set<Position>& starts, Position end);
/// A stack slot that none of those lines needs and nothing after them, in a frame that is deeper if it must and may be.
std::optional<Place> spare_slot(const View& view, const std::set<Position>& lines);

}  // namespace bpftrim
