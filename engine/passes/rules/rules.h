#pragma once

#include <array>
#include <stop_token>

#include "passes/step_acceptor.h"

// The rewrite rules: peepholes and the classic passes of a compiler, as opposed to the searches. Each looks at one
// reachable instruction, hands what it finds to the acceptor, and says whether a step landed. None of them has to be
// right.

namespace bpftrim {

/// A rule gives the acceptor no longer run of lines to substitute, so that a long block costs it no more than a short
/// one.
constexpr Position kMaxReach = 128;

using Rule = bool (*)(StepAcceptor& acceptor, Position at);

// Values

/// An instruction or a stack store whose result nothing reads.
bool remove_dead_code(StepAcceptor& acceptor, Position at);
/// All such lines that an attempt has left so far, at once.
bool clear_dead_code(StepAcceptor& acceptor);
/// A load of frozen data, or of its address, that nothing reads.
bool remove_dead_frozen_load(StepAcceptor& acceptor, Position at);
/// A load from the context into a register that still holds it.
bool remove_repeated_context_load(StepAcceptor& acceptor, Position at);

/// A constant, a copy, an address or a reload that every user can do without.
bool bypass_definition(StepAcceptor& acceptor, Position at);
/// A spill that every reload can do without.
bool bypass_spill(StepAcceptor& acceptor, Position at);
/// A pointer that need not outlive its copy, since its users can reach their memory from the copy.
bool retire_source(StepAcceptor& acceptor, Position at);
/// A constant, a reload or a load of an address, whose value some earlier line had and a register could keep.
bool reuse_value(StepAcceptor& acceptor, Position at);

/// A reload whose value another register could keep, in the hope that the copy from there goes too.
bool copy_instead_of_reload(StepAcceptor& acceptor, Position at);
/// A load of frozen data, or what is computed from that alone, whose value a register could keep.
bool reuse_frozen_value(StepAcceptor& acceptor, Position at);
/// A constant or a reload that a loop can keep in a register.
bool hoist_from_loop(StepAcceptor& acceptor, Position at);

/// A CO-RE offset that is moved into a register only to be added.
bool add_offset_directly(StepAcceptor& acceptor, Position at);
/// A 32-bit rotation whose two halves can be applied to their user one by one.
bool split_rotation(StepAcceptor& acceptor, Position at);

// Registers and the stack

/// A copy that goes once its source and its destination are one register. Other values may have to make way.
bool coalesce_copy(StepAcceptor& acceptor, Position at);
/// A copy that goes once a commutative operation works in its other operand: `t = 8; a = x; a += t`.
bool commute_operands(StepAcceptor& acceptor, Position at);
/// A store that can write its neighbouring bytes too, so that they need no store of their own.
bool widen_store(StepAcceptor& acceptor, Position at);
/// Stores of constants into one word, with other stores between them.
bool merge_constant_stores(StepAcceptor& acceptor, Position at);
/// A store of what the stack holds already.
bool remove_repeated_store(StepAcceptor& acceptor, Position at);
/// A store of a reload, whose spills can go straight to where it stores.
bool coalesce_spill(StepAcceptor& acceptor, Position at);
/// A spill of a pointer that each reload can make from another.
bool remake_spilled_pointer(StepAcceptor& acceptor, Position at);
/// Moves the deepest spills into slots that are free while they live. For the verifier, each may go its own way.
bool pack_stack(StepAcceptor& acceptor);

// Packets

/// An offset that is only ever added to one packet pointer becomes a pointer itself.
bool advance_pointer(StepAcceptor& acceptor, Position at);
/// A bounds check that an earlier one covers, or can be made to cover.
bool merge_bounds_checks(StepAcceptor& acceptor, Position at);

// Control flow

/// A jump to the next line, a branch over a jump, or a run of blocks that can follow its jump.
bool straighten_jumps(StepAcceptor& acceptor, Position at);
/// A jump to an exit, or to the setting of the result before one, becomes a copy of those. That only saves time.
bool copy_exit(StepAcceptor& acceptor, Position at);
/// Branches that are turned round, so that blocks can be laid out with a jump or a test less.
bool improve_layout(StepAcceptor& acceptor, Position at);
/// A branch that always goes the same way.
bool fold_branch(StepAcceptor& acceptor, Position at);
/// An edge on which the branches that follow are decided, and the lines between change nothing.
bool thread_jumps(StepAcceptor& acceptor, Position at);
/// The lines before a jump, where lines that are the same but for their registers lead to its target elsewhere.
bool merge_tails(StepAcceptor& acceptor, Position at);
/// Two tests of a global that guard the same lines, but for their arguments, and go on in the same place.
bool merge_guarded_tails(StepAcceptor& acceptor);
/// Lets code that the function has in several places run the lines of one. The analyses know less after that.
bool share_repeats(StepAcceptor& acceptor, const std::stop_token& stop);
/// Tests of one value that can be made with fewer instructions.
bool restructure_switch(StepAcceptor& acceptor, Position at);
/// A branch around a few lines that are harmless either way, or that choose between constants.
bool simplify_short_branch(StepAcceptor& acceptor, Position at);

/// A line that both sides of a branch have, or a side whose few lines the other does not mind.
bool hoist(StepAcceptor& acceptor, Position at);
/// A line that only one side of the next branch needs.
bool sink(StepAcceptor& acceptor, Position at);
/// Constants that many places set for the block at `at`, and that can be set once on the way into it.
bool sink_constants(StepAcceptor& acceptor, Position at);
/// The same where that only pays if other rules then find more.
bool sink_constants_hopefully(StepAcceptor& acceptor, Position at);

// The order in which a sweep tries them.

/// The rules that look at a whole function for code to share.
inline bool share_code(StepAcceptor& acceptor, const std::stop_token& stop) {
  bool changed = false;
  while (!stop.stop_requested() && merge_guarded_tails(acceptor)) changed = true;
  return share_repeats(acceptor, stop) || changed;
}

/// Rules that gain at once, or nearly always.
inline constexpr std::array kSureRules{straighten_jumps,
                                       commute_operands,
                                       add_offset_directly,
                                       bypass_definition,
                                       coalesce_copy,
                                       bypass_spill,
                                       fold_branch,
                                       thread_jumps,
                                       merge_tails,
                                       hoist,
                                       remove_repeated_context_load,
                                       remove_dead_frozen_load,
                                       merge_constant_stores,
                                       remove_repeated_store,
                                       coalesce_spill};
/// Rules that mostly open the way for others.
inline constexpr std::array kOpeningRules{restructure_switch, simplify_short_branch, merge_bounds_checks,
                                          reuse_frozen_value, reuse_value,           remake_spilled_pointer,
                                          retire_source,      widen_store,           split_rotation,
                                          improve_layout,     sink_constants};
/// Rules whose attempts mostly fail. They would take a third of a sweep, for a hundredth of its gain.
inline constexpr std::array kLastResorts{sink_constants_hopefully, copy_instead_of_reload};
/// Rules that only save time, and would stand in the way of those that save slots.
inline constexpr std::array kClosingRules{copy_exit, hoist_from_loop, sink};

}  // namespace bpftrim
