#pragma once

#include <climits>
#include <stop_token>

#include "passes/function_history.h"

namespace bpftrim {

/// The offsets at which new code may access the packet. Without CAP_PERFMON, older verifiers take fewer, so `Any`
/// also says that the object has that right.
enum class PacketOffsets : std::uint8_t { None, Fixed, Any };

struct CallLimits {
  PacketOffsets offsets = PacketOffsets::Any;
  /// How many slots the function may gain.
  int room = INT_MAX;
  /// If set, only the rules that depend on this opt-in are tried.
  bool Rules::* only_for = nullptr;
};

/// The slots that count against `CallLimits::room`.
int slots_to_verify(const TypedCode& code);
/// The slots that a function has gained from its callees. They take no room, since a verifier walked them at each call.
int inlined_slots(const FunctionHistory& history);

/// Replaces the calls of a function by faster code, those first that cost most time, as far as the limits and the
/// function's gauge allow. Calls in cold code stay. Returns the picoseconds that this is expected to take off a run.
double remove_calls(FunctionHistory& history, Solver& solver, const CallLimits& limits, const std::stop_token& stop);

}  // namespace bpftrim
