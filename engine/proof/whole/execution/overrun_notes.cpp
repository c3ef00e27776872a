#include "proof/whole/execution/address_space.h"

// Where the accesses of a program that no verifier has accepted may leave their memory.

namespace bpftrim {

void AddressSpace::note(Overrun overrun) {
  overrun.condition = d_.both(paths_.state.guard, overrun.condition);
  overrun.function = paths_.function;
  overrun.slot = paths_.slot;
  overrun.is_certain = !paths_.behaviour.is_overapproximate;
  if (overrun.condition != Terms::kFalse) paths_.behaviour.overruns.push_back(std::move(overrun));
}

void AddressSpace::note_null_access(const Destination& at) {
  // A value of a map is no longer than this.
  constexpr std::uint64_t kNearNull = 1U << 22U;
  // A load through a null pointer of the kernel's own gives zero, and such a pointer is a constant only in a witness.
  if (paths_.setting.notes_overruns && at.region == nullptr && d_.value_of(at.offset).value_or(kNearNull) < kNearNull)
    note({.condition = Terms::kTrue});
}

void AddressSpace::note_overrun(const Destination& at, Term length) {
  if (!paths_.setting.notes_overruns || at.region == nullptr) return;
  const Region& region = *at.region;
  Overrun overrun{.offset = at.offset, .length = length};
  if (at.is(Region::Kind::Packet)) {
    // How long a helper leaves the packet is not modelled.
    if (paths_.count(counter::kPacket) != Terms::kFalse) return;
    overrun.memory = "the packet";
    overrun.size = packet_length();
  } else if (at.is(Region::Kind::Stack)) {
    overrun.memory = "the stack frame";
    overrun.size = d_.constant(kStackSize);
    overrun.offset = d_.plus(at.offset, kStackSize);
  } else if (region.item != nullptr) {
    overrun.memory = region.item->name.empty() ? "a constant" : "the global " + region.item->name;
    overrun.size = d_.constant(region.item->size);
  } else if (at.is(Region::Kind::Shared) && region.map != nullptr && region.map->shape.value_size != 0) {
    overrun.memory = "a value of map " + region.map->name;
    overrun.size = d_.constant(region.map->shape.value_size);
  } else {
    return;
  }
  const Term room = d_.apply(Prim::Sub, overrun.size, length);
  // Metadata may lie before the packet.
  const Term is_outside = at.is(Region::Kind::Packet) ? d_.apply(Prim::SLt, room, overrun.offset)
                                                      : d_.either(d_.apply(Prim::ULt, overrun.size, length),
                                                                  d_.apply(Prim::ULt, room, overrun.offset));
  overrun.condition = d_.both(is_outside, d_.negate(d_.equal(length, Terms::kFalse)));
  note(std::move(overrun));
}

}  // namespace bpftrim
