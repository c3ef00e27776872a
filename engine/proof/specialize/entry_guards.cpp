#include <linux/bpf.h>

#include <cstddef>

#include "proof/specialize/block_writer.h"

// A connection table is written all the time, but seldom where its hot entries are. So each copied entry has a guard of
// its own, and a copy is given only while that holds.
//
// Writes. Every call that may write an entry (an update, a deletion, or a lookup whose result may be stored through)
// first searches the copied keys for its own, and clears that guard. Only arming sets one again, after it has waited
// for such calls to end and has compared the entry. A run that finds the guard on has therefore tested it before the
// write.
//
// Evictions. An insertion into an LRU map may evict any other entry, and may end the protection that a lookup gave it.
// No program can see whether it did. So insertions are counted twice, as they begin and as they end, and a guard
// expires:
//
//   insertion:  ++begun; update; ++ended
//   lookup:     if begun < expiry: give the copy
//               n = ended; look up for real; if found: expiry = n + 1 + slack, else: clear the guard
//
// At all times ended <= begun. So with no slack, begun < n + 1 says that no insertion was under way when n was read,
// and that none has begun since. The entry is then still there and still protected, and another real lookup would
// change nothing. Arming sets each expiry to zero. The inner maps of one map count apart, so that the tables of
// different CPUs share no cache line. Arming checks that no map is there under two keys.

namespace bpftrim {
namespace {

constexpr std::int16_t kBegun = offsetof(bpftrim_insertions, begun);
constexpr std::int16_t kEnded = offsetof(bpftrim_insertions, ended);
constexpr std::int16_t kExpiry = offsetof(bpftrim_entry_guard, expiry);
constexpr std::int16_t kCleared = offsetof(bpftrim_entry_guard, cleared);
/// `cleared` and `armed` as the 16 bits that a program reads.
constexpr std::int32_t kEntryGuardHolds = 0x0100;

Insn make_addition(Reg dst, Operand operand) { return make_alu(Alu::Add, 8, dst, operand); }

}  // namespace

// From the copy in r0 to its guard in r4. It changes r3.
void ResidualBlockWriter::find_guard(const EntryGuards& guards) {
  add({make_load(kGuardOffsetSize, 3, 0, -kGuardOffsetSize),
       make_alu(Alu::And, 8, 3, imm_operand(guards.size() - sizeof(bpftrim_entry_guard))), make_address(4, kStateRef),
       make_addition(4, reg_operand(3)), make_addition(4, imm_operand(guards.offset))});
}

void ResidualBlockWriter::find_counters(Reg address, Reg scratch, const SnapshotModel& model) {
  add({make_address(address, kStateRef), make_addition(address, imm_operand(data_.entry_guards.at(&model).counters))});
  if (model.use->outer_key_size == 0) return;
  add({make_load(8, scratch, kFramePointer, selector_slot(plan_.spare_slot().value())),
       make_alu(Alu::And, 8, scratch, imm_operand(kCountedInnerMaps - 1)),
       make_alu(Alu::Lsh, 8, scratch, imm_operand(std::countr_zero(sizeof(bpftrim_insertions)))),
       make_addition(address, reg_operand(scratch))});
}

// Falls through with r0 as it was if the copy may be given.
void ResidualBlockWriter::write_guard_test(const SnapshotModel& model, const Insn& call, Label real) {
  find_guard(data_.entry_guards.at(&model));
  add({make_load(2, 3, 4, kCleared), make_branch(Cond::Ne, 8, 3, imm_operand(kEntryGuardHolds), real)});
  if (!model.needs_marks) return;
  const Label holds = next_label_++;
  const Label evicted = next_label_++;
  const std::int16_t spare = plan_.spare_slot().value();
  find_counters(5, 3, model);
  add({make_load(8, 3, 5, kBegun), make_load(8, 5, 4, kExpiry), make_branch(Cond::Gt, 8, 5, reg_operand(3), holds)});

  find_counters(5, 3, model);
  add({make_load(8, 3, 5, kEnded), make_addition(3, imm_operand(1 + model.slack)),
       make_store(8, kFramePointer, spare, reg_operand(3)),
       make_store(8, kFramePointer, second_slot(spare), reg_operand(4)), call,
       make_load(8, 4, kFramePointer, second_slot(spare)), make_branch(Cond::Eq, 8, 0, imm_operand(0), evicted),
       make_load(8, 3, kFramePointer, spare), make_store(8, 4, kExpiry, reg_operand(3)), make_jump(exit_after_call()),
       make_label(evicted), make_constant(3, 1), make_store(1, 4, kCleared, reg_operand(3)),
       make_jump(exit_after_call()), make_label(holds)});
}

void ResidualBlockWriter::write_guard_clearing(const WritePlan& write, const Insn& call) {
  if (write.finder.empty()) return;
  const bool has_value = call == make_helper_call(BPF_FUNC_map_update_elem);
  const std::int16_t spare = has_value ? plan_.spare_slot().value() : std::int16_t{0};
  if (has_value) {
    add({make_store(8, kFramePointer, spare, reg_operand(3)),
         make_store(8, kFramePointer, second_slot(spare), reg_operand(4))});
  }
  const Label found = next_label_++;
  const Label done = next_label_++;
  add_fragment(write.finder, [&](Label) { return found; });
  add({make_jump(done), make_label(found)});
  find_guard(data_.entry_guards.at(write.model));
  add({make_constant(3, 1), make_store(1, 4, kCleared, reg_operand(3)), make_label(done)});
  if (has_value) add({make_load(8, 3, kFramePointer, spare), make_load(8, 4, kFramePointer, second_slot(spare))});
}

void ResidualBlockWriter::write_counted_insertion(const SnapshotModel& model, const Insn& call) {
  find_counters(0, 5, model);
  add({make_constant(5, 1), make_atomic(atomic_op::kAdd, 8, 0, kBegun, 5), call});
  find_counters(1, 2, model);
  add({make_constant(2, 1), make_atomic(atomic_op::kAdd, 8, 1, kEnded, 2)});
}

}  // namespace bpftrim
