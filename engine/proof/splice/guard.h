#pragma once

#include "elf/link/additions.h"
#include "proof/splice/tail_graph.h"

// Fusing what may change at run time. Whoever changes a slot or an attachment turns the guard off first.
//
// Tail calls. The glue reads the guard where the kernel would read the slot. If it is on, the slot holds what the graph
// says, and the glue may jump. If not, the glue makes the real call. So a run that has seen anything that was written
// after a slot changed, or has found a new slot empty, finds the guard off at its next call.
//
// A call needs no test of its own if the run has learnt nothing of shared memory since the last test. It may have used
// its frame, its context and its packet, stored to maps, and added to counters whose values go nowhere else. What it
// does next cannot depend on when that stretch ran, so both slots count as read at the moment of the test.
//
// Since the guard may go off between any two tests, a guarded splice still makes real calls, and the rule for the limit
// of 33 is the one for those: with these slots, every run that passes a jump must provably stay within it.
//
// Chains. The fused program stands in front of its members, which are the last programs of their hook. It reads the
// guard once, as the kernel reads the list of programs once. If the guard is off, it passes the packet on to the
// members. Otherwise it does their work and ends the chain: see `HookRule::is_in_front`.

namespace bpftrim {

/// Fused calls and a merged chain have the guard in a section each, so that one object can get both, and can still be
/// specialized. Its loader makes one map of them.
constexpr const char* kSpliceGuardSection = ".data.bpffused";
constexpr const char* kChainGuardSection = ".data.bpfmerged";
constexpr RefId kSpliceGuardRef = kFirstAddedRef;

/// `reg` = the guard's address, and then `reg` = the guard's upper half.
constexpr Insn make_guard_address(Reg reg) { return {.op = Op::LoadImm, .dst = reg, .ref = kSpliceGuardRef}; }
constexpr Insn make_guard_load(Reg reg) { return make_load(2, reg, reg, 2); }

/// Whether a call in a copy of `function` needs no test of the guard. Each copy but that of `head` is entered only by
/// jumps that have passed one.
bool shares_guard_test(const TailGraph& graph, std::size_t head, std::size_t function, const TailSite& site);

/// As `Object::with_mixed_code`, for bodies that may read the guard.
Bytes with_guarded_code(const Object& object, std::map<std::size_t, MixedCode> bodies, std::string_view section);

}  // namespace bpftrim
