#pragma once

#include <functional>
#include <vector>

#include "passes/function_history.h"

// Repairs for code that is right, but that a verifier refuses because it cannot see so. A repair is a step like any
// other, and the checker proves it. It usually adds lines that do nothing but show the verifier what is true anyway,
// such as a test that never fails:
//
//       r1 = r0; r1 <<= 32; r1 >>= 32        r1 = r0; r1 <<= 32; r1 >>= 32
//       if r1 > 256 goto out                 if r1 > 256 goto out
//       r2 = 256; r2 -= r0                   r2 = 256; r2 -= r0
//                                            if r2 <= 256 goto +1; r2 = 256
//       call bpf_probe_read_user_str         call bpf_probe_read_user_str
//
// No repair drops an access or moves it to another address. So if the result loads, the original was safe too.

namespace bpftrim {

/// What a verifier holds against an instruction.
enum class Complaint : std::uint8_t {
  Bounds,             ///< An offset or a size may be too large.
  PacketBounds,       ///< No test has shown that the packet is long enough.
  PointerArithmetic,  ///< The operation is not allowed on a pointer.
  NoPointer,          ///< It goes through a number.
  MaybeNull,          ///< It uses a pointer that may be null.
  PartOfPointer,      ///< It spills or reloads fewer than 8 bytes of a pointer.
  UnsetRegister,      ///< It reads a register that this path has not written.
  MovedContext,       ///< It goes through the context pointer plus a constant.
  VariableContext,    ///< The same with a variable.
};

struct RefusedLine {
  Complaint complaint = Complaint::Bounds;
  Position at = 0;
  /// The last instructions of this function that the verifier passed before it.
  std::vector<Position> path;
  /// The register that is unset, or may be null.
  Reg reg = kNoReg;
  /// What was added to the context pointer.
  std::int64_t offset = 0;
};

/// How far a verifier must get for a proposal to be worth keeping.
enum class Advance : std::uint8_t {
  None,  ///< It prepares for other proposals, and is never made twice.
  AnyOtherRefusal,
  PastTheLine,
};

/// Is asked after each proposal has landed. The proposal is taken back unless the answer is true.
using RepairJudge = std::function<bool(Advance)>;

/// Lands one proposal after the other, the cheapest first, and says whether the judge kept one.
bool propose_repairs(FunctionHistory& history, const RefusedLine& refused, Solver& solver, const RepairJudge& judge);

/// For a verifier that does not get to the end of a loop: shows it the bounds of the numbers that decide when each
/// loop ends. With `splits`, it also walks each of their values on its own. Says whether a step has landed.
bool bound_loops(FunctionHistory& history, Solver& solver, bool splits);

/// For frames that add up to too much: inlines one callee after the other into bytes that the caller does not need
/// during the call, and says whether the judge kept that.
bool propose_shared_frames(FunctionHistory& history, Solver& solver, const RepairJudge& judge);

/// Keeps the search from undoing repairs, which to it are lines that do nothing.
void ban_repaired_lines(FunctionHistory& history);

/// Keeps it from dropping an access that may be out of bounds, in code that no verifier has accepted.
void ban_unverified_accesses(FunctionHistory& history);

/// Lands the repairs that the hints start with, as far as they fit. That is for a run with no kernel to find them
/// again.
void keep_hinted_repairs(FunctionHistory& history, Solver& solver);

/// Runs `land`, and takes back its steps unless it says true.
bool lands_if(FunctionHistory& history, const std::function<bool()>& land);

/// How many steps there are up to and with the last repair. A program may not load with fewer.
std::size_t repair_count(const FunctionHistory& history);

}  // namespace bpftrim
