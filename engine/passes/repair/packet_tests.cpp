// A verifier learns how long the packet is only from an ordering of a pointer and the packet's end, and only for the
// pointers that are that one plus a constant. A compiler may test for equality instead, or compute the tested pointer a
// second time. So the pointer gets a test of its own that never fails, or is derived from the one that was tested.

#include <algorithm>

#include "passes/repair/proposer.h"
#include "passes/repair/slice.h"

namespace bpftrim {
namespace {

/// A verifier tracks no packet offset beyond twice this.
constexpr std::int64_t kFarthest = (1 << 15) - 1;
constexpr std::size_t kMostPointers = 8;

bool may_point_to_packet(Type type) {
  return type.may_be(kind::kPacket | kind::kForeign) && !type.may_be(kind::kUnset);
}

/// Another pointer, in a register or reloaded into one.
struct Landmark {
  Reg reg = 0;
  Code reload;
};

std::vector<Landmark> landmarks_beside(const View& view, const Holding& pointer) {
  const TypeState types = pointer.spot.known_by(view.truth(), view).types();
  std::vector<Landmark> landmarks;
  for (Reg reg = 0; reg < kFramePointer; ++reg) {
    if (reg != pointer.reg && may_point_to_packet(types.regs.at(reg))) landmarks.push_back({reg});
  }
  const auto spare = spare_register(view, pointer.spot.next(view), reg_bit(pointer.reg));
  for (int slot = 0; spare && slot < kStackSlots; ++slot) {
    if (may_point_to_packet(types.slots.at(slot)) && (types.unset & stack_bytes(slot * 8, 8)).none()) {
      const auto offset = static_cast<std::int16_t>(slot * 8 - kStackSize);
      landmarks.push_back({*spare, {make_load(8, *spare, kFramePointer, offset)}});
    }
  }
  return landmarks;
}

std::vector<Holding> pointers_leading_to_line(const RepairBench& bench) {
  const View& view = bench.view();
  const Position at = bench.refused.at;
  const RegSet used =
      bench.line().accesses_memory() ? reg_bit(bench.line().base()) : view.typed().footprint(at).registers;
  std::vector<Holding> pointers;
  for (Reg reg = 0; reg < kFramePointer; ++reg) {
    if ((used & reg_bit(reg)) != 0) pointers.push_back({{at}, reg});
  }
  Slice slice(view);
  slice.add(at, used);
  for (const Position line : slice.lines()) {
    if (adds_to_pointer(view, line)) pointers.push_back({{line, Spot::Side::After}, view[line].dst});
  }
  std::ranges::copy(slice.loop_entries(), std::back_inserter(pointers));
  std::erase_if(pointers, [&](const Holding& pointer) {
    return !may_point_to_packet(pointer.spot.known_by(view.truth(), view).types().regs.at(pointer.reg));
  });
  pointers.resize(std::min(pointers.size(), kMostPointers));
  return pointers;
}

bool offer_test(RepairBench& bench, const Holding& pointer, const Landmark& end) {
  const auto test = [&](std::int64_t length) {
    Insertion insertion = bench.insertion("packet-test", pointer.spot);
    insertion.add(end.reload);
    insertion.add(make_addition(pointer.reg, length));
    insertion.add_if(make_branch(Cond::Gt, 8, pointer.reg, reg_operand(end.reg), 0), leaving());
    insertion.add(make_addition(pointer.reg, -length));
    return insertion.step();
  };
  const Insn& line = bench.line();
  if (pointer.spot == Spot{bench.refused.at} && line.accesses_memory())
    return bench.offer(test(line.off + line.size), Advance::PastTheLine);
  const auto room =
      Certifier(bench.history, bench.solver).least(-kFarthest, 0, [&](std::int64_t length) { return test(-length); });
  return room && bench.offer(test(-*room), Advance::PastTheLine);
}

bool offer_derivation(RepairBench& bench, const Holding& pointer, const Landmark& other) {
  // This step only asks how far apart the two are.
  const auto is_at_most = [&](std::int64_t distance) {
    Insertion insertion = bench.insertion("packet-pointer", pointer.spot);
    insertion.add(other.reload);
    insertion.add(make_alu(Alu::Sub, 8, pointer.reg, reg_operand(other.reg)));
    insertion.add_if(make_branch(Cond::Sgt, 8, pointer.reg, imm_operand(distance), 0), leaving());
    insertion.add(make_alu(Alu::Add, 8, pointer.reg, reg_operand(other.reg)));
    return insertion.step();
  };
  const auto distance = Certifier(bench.history, bench.solver).least(-kFarthest, kFarthest, is_at_most);
  if (!distance) return false;
  Insertion insertion = bench.insertion("packet-pointer", pointer.spot);
  insertion.add(other.reload);
  insertion.add(make_copy(pointer.reg, other.reg));
  if (*distance != 0) insertion.add(make_addition(pointer.reg, *distance));
  return bench.offer(insertion.step(), Advance::PastTheLine);
}

}  // namespace

// The end may have been turned into a length by the time that it is needed. So it gets a stack slot of its own.
bool propose_kept_end(RepairBench& bench) {
  const View& view = bench.view();
  const std::string name = std::string(kRepairPrefix) + "packet-end";
  const int depth = (view.typed().stack_depth() + 15) / 8 * 8;
  const auto is_kept = [&](const LandedStep& landed) { return landed.step.name == name; };
  if (depth > kStackSize || std::ranges::any_of(bench.history.steps(), is_kept)) return false;
  Draft draft(view, name);
  const Hook hook = view.typed().environment().hook;
  for (Position at = 0; at < view.code().size(); ++at) {
    const Insn& load = view[at];
    if (load.op == Op::Load && loads_packet_pointer(load, view.typed().footprint(at), hook) &&
        load.off == packet_fields_of(hook).end) {
      draft.insert_after(at,
                         Code{make_store(8, kFramePointer, static_cast<std::int16_t>(-depth), reg_operand(load.dst))});
    }
  }
  const Step step = draft.step();
  return !step.edits.empty() && bench.offer(step, Advance::None);
}

bool propose_packet_tests(RepairBench& bench) {
  for (const Holding& pointer : pointers_leading_to_line(bench)) {
    const std::vector<Landmark> landmarks = landmarks_beside(bench.view(), pointer);
    for (const auto offer : {offer_derivation, offer_test}) {
      if (std::ranges::any_of(landmarks, [&](const Landmark& other) { return offer(bench, pointer, other); }))
        return true;
    }
  }
  return false;
}

}  // namespace bpftrim
