// A pointer that is "this variable or that map value" has no exact type, so an access through it counts as one of the
// whole frame. But the frame pointer is the only source of addresses in the frame. So this follows, for each register
// and slot, the offset that it has on the paths where it is such an address.

#include "proof/specialize/frame_offsets.h"

#include <array>
#include <climits>
#include <cstdlib>

#include "bpf/loader_shapes.h"

namespace bpftrim {
namespace {

class FrameOffsets {
 public:
  FrameOffsets() {
    offsets_.fill(kOutside);
    offsets_[kFramePointer] = 0;
  }

  bool join(const FrameOffsets& other) {
    const auto before = offsets_;
    for (std::size_t i = 0; i < offsets_.size(); ++i) {
      const int theirs = other.offsets_[i];
      if (theirs != kOutside && theirs != offsets_[i]) offsets_[i] = offsets_[i] == kOutside ? theirs : kAnywhere;
    }
    return offsets_ != before;
  }

  /// `after` are the types after the instruction.
  void step(const Insn& insn, const Footprint& footprint, const TypeState& after) {
    const int result = result_of(insn, footprint);
    const auto set = [&](std::size_t place, Type type) {
      offsets_[place] = type.is_exact(kind::kStack) ? type.value : type.may_be(kind::kStack) ? result : kOutside;
    };
    for (Reg reg = 0; reg < kFramePointer; ++reg) {
      if ((writes(insn) & reg_bit(reg)) != 0) set(reg, after.regs[reg]);
    }
    for (const StackSpan& span : footprint.spans()) {
      if (span.use == StackSpan::Use::Read) continue;
      for (int slot = span.begin / 8; slot * 8 < span.begin + span.size; ++slot)
        set(kRegisterCount + slot, after.slots[slot]);
    }
  }

  /// Sharpens the types of those registers that have a known offset or none, and says whether there was any. A foreign
  /// pointer may be an address that has left the frame and come back.
  bool sharpen(RegSet registers, TypeState& types) const {
    bool has_any = false;
    for (Reg reg = 0; reg < kFramePointer; ++reg) {
      Type& type = types.regs[reg];
      if ((registers & reg_bit(reg)) == 0 || type.exact || !type.may_be(kind::kStack) || type.may_be(kind::kForeign) ||
          offsets_[reg] == kAnywhere)
        continue;
      type = offsets_[reg] == kOutside ? Type{static_cast<Kinds>((type.kinds & ~kind::kStack) | kind::kNumber)}
                                       : Type{kind::kStack, true, offsets_[reg]};
      has_any = true;
    }
    return has_any;
  }

 private:
  static constexpr int kOutside = INT_MAX, kAnywhere = INT_MIN;

  [[nodiscard]] int result_of(const Insn& insn, const Footprint& footprint) const {
    if (insn.is_copy()) return offsets_[insn.src];
    // A part of an address is none, and whatever puts the parts together gives an unknown offset.
    if (insn.op == Op::Load && insn.size < 8 && footprint.space == Space::Stack && !insn.sign_extends) return kOutside;
    if (insn.size != 8 || may_be_patched(insn)) return kAnywhere;
    if (footprint.space == Space::Stack && insn.src != kNoReg)
      return offsets_[insn.op == Op::Load ? kRegisterCount + footprint.place().begin / 8 : insn.src];
    if (!insn.is(Alu::Add) || insn.src != kNoReg) return kAnywhere;
    const std::int64_t sum = std::int64_t{offsets_[insn.dst]} + insn.imm;
    return std::abs(insn.imm) <= kStackSize && std::abs(sum) <= kStackSize ? static_cast<int>(sum) : kAnywhere;
  }

  std::array<int, kRegisterCount + kStackSlots> offsets_{};
};

}  // namespace

std::map<Position, Footprint> footprints_at_known_offsets(const TypedCode& code) {
  const FlowGraph& graph = code.graph();
  std::map<Position, Footprint> footprints;
  std::vector<std::optional<FrameOffsets>> heads(graph.blocks().size());
  heads[0].emplace();
  graph.flow_forward(0, [&](BlockId id, auto again) {
    const Block& block = graph[id];
    FrameOffsets offsets = *heads[id];
    TypeState types = code.types_at(block.begin);
    for (Position at = block.body; at < block.end; ++at) {
      const Footprint& footprint = code.footprint(at);
      if (footprint.space == Space::Unknown) {
        footprints.erase(at);
        const RegSet pointers = code[at].op == Op::Call ? arguments_of(code[at], code.environment()) : reads(code[at]);
        if (TypeState exact = types; offsets.sharpen(pointers, exact))
          footprints.emplace(at, footprint_of(code[at], exact, code.environment()));
      }
      advance(types, code[at], footprint, code.environment());
      offsets.step(code[at], footprint, types);
    }
    for (const BlockId successor : block.successors()) {
      const bool is_new = !heads[successor];
      if (is_new) heads[successor] = offsets;
      if (is_new || heads[successor]->join(offsets)) again(successor);
    }
  });
  return footprints;
}

}  // namespace bpftrim
