#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

// What to fuse, as a plain value. With the input objects it decides every byte of the result.

namespace bpftrim {

enum class FusionKind : std::uint8_t { TailCalls, Chain };

/// `Lsm` tells hooks without a result by their names. `LsmVoid` is for such a hook that it does not know.
enum class ChainHook : std::uint8_t { Xdp, Tc, Tcx, Cgroup, Tracepoint, Lsm, LsmVoid };

/// Whether a tail call of an empty slot uses up one of the 33.
enum class EmptyCalls : std::uint8_t { Free, Counted, Disputed };

/// The application puts `program` into this slot of a program array. It overrides the object's initializer.
struct FilledSlot {
  std::string map;
  std::uint32_t index = 0;
  std::string program;
  bool operator==(const FilledSlot&) const = default;
};

/// Slots whose programs may change at run time, from `first` through `last`.
struct ReplaceableSlots {
  std::string map;
  std::uint32_t first = 0;
  std::uint32_t last = UINT32_MAX;
  [[nodiscard]] bool covers(std::uint32_t index) const { return first <= index && index <= last; }
  bool operator==(const ReplaceableSlots&) const = default;
};

struct ChainMember {
  /// An index into the inputs.
  std::size_t input = 0;
  /// Empty for the one program of the object that is in no slot.
  std::string program;
  bool operator==(const ChainMember&) const = default;
};

/// A run is one fused function. One that is too large is split, which flags, files and reports call a cut: `run` then
/// holds only the first `length` of the programs that it could hold. It has nothing to do with a proof's cut points.
struct FusionCut {
  std::string run;
  std::size_t length = 1;
  /// Why one more does not fit. It is only reported.
  std::string reason;
  bool operator==(const FusionCut&) const = default;
};

/// A fusion of programs that are running, which stay loaded and take over while the guard is off: see guard.h.
struct LiveFusion {
  /// The guard is on while its upper half is this number, which is from 1 to 0x7fff.
  std::uint16_t tag = 1;
  /// Whether the slots are known only while the guard is on. Otherwise they never change.
  bool guards_slots = true;
  /// The sizes of the program arrays that were read. What the object declares of any array does not count, and those
  /// of their slots that are neither filled nor replaceable are empty.
  std::map<std::string, std::uint32_t> sizes;
  bool operator==(const LiveFusion&) const = default;
};

struct Fusion {
  FusionKind kind = FusionKind::TailCalls;

  // Tail calls, also those within the members of a chain.
  std::vector<FilledSlot> slots;
  std::vector<ReplaceableSlots> replaceable;
  /// The user says that the slots which neither the object nor `slots` fills stay empty. Otherwise the application may
  /// put any program there.
  bool assumes_empty_slots = false;
  /// The same, and that a call of such a slot uses up one of the 33 calls, as it does before Linux 6.12.
  bool counts_empty_slots = false;
  /// The kernels that the result is for disagree on that. Where the count matters, such a call stays a tail call.
  bool keeps_empty_calls = false;

  /// The maps whose sizes the application changes.
  std::set<std::string> resizable_maps;
  /// No run loses what its members repeat, since the application may patch a member or give it another context.
  bool keeps_checks = false;
  /// Whether the glue clears the spills that would cost a run its load without CAP_PERFMON.
  bool clears_spills = true;

  // Only for `FusionKind::TailCalls`, which has one input.
  /// The programs that are attached. If there are none, those that no other program leads to.
  std::vector<std::string> entries;
  /// The user accepts that no run attempts more than 33 tail calls.
  bool assumes_depth = false;

  // Only for `FusionKind::Chain`.
  ChainHook hook = ChainHook::Xdp;
  /// They run in this order, except that XDP members are sorted by the priorities that they declare.
  std::vector<ChainMember> members;
  /// The members are listed as they would be attached, and run as the hook would then run them.
  bool as_attached = false;
  /// Of the fused program. If the chain is split, later runs get "_2", "_3" and so on.
  std::string name = "fused";
  /// Maps, globals and functions that several inputs define, and that are one.
  std::vector<std::string> same;
  /// Those that are not one. All but the first get the number of their input appended.
  std::vector<std::string> apart;
  /// For inputs whose licenses differ.
  std::string license;

  /// Where `fit_fusion` had to split runs to keep them within the kernels' limits.
  std::vector<FusionCut> cuts;
  /// Runs that keep what their members repeat, since a kernel refused them without.
  std::vector<std::string> plain_runs;

  /// Only for `watch`, and never recorded. A chain is then to be attached in front of its members.
  std::optional<LiveFusion> live;

  /// Only the records of rewrite files before version 4 are like this.
  [[nodiscard]] bool is_from_older_checker() const { return assumes_empty_slots && !clears_spills; }

  [[nodiscard]] EmptyCalls empty_calls() const {
    if (counts_empty_slots) return EmptyCalls::Counted;
    return keeps_empty_calls ? EmptyCalls::Disputed : EmptyCalls::Free;
  }

  /// Null if the run is not split.
  [[nodiscard]] const FusionCut* cut_of(const std::string& run) const {
    const auto found = std::ranges::find(cuts, run, &FusionCut::run);
    return found == cuts.end() ? nullptr : &*found;
  }

  bool operator==(const Fusion&) const = default;
};

}  // namespace bpftrim
