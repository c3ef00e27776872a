#include "proof/specialize/control_block.h"

#include <linux/bpf.h>

#include <cstddef>

#include "bpf/helpers.h"

namespace bpftrim {

static_assert(sizeof(__sk_buff::cb) == kControlBlockSize);

std::optional<Place> control_block_access(const TypedCode& code, Position at) {
  const Insn& insn = code[at];
  const Footprint& footprint = code.footprint(at);
  if (code.environment().hook != Hook::SocketBuffer || footprint.space != Space::Context ||
      footprint.has_moved_context || (insn.op != Op::Load && insn.op != Op::Store))
    return std::nullopt;
  const int begin = insn.off - static_cast<int>(offsetof(__sk_buff, cb));
  if (begin < 0 || begin + insn.size > kControlBlockSize) return std::nullopt;
  return Place::on_stack(kStackSize + begin, insn.size);
}

bool may_change_control_block(const TypedCode& code, Position at, Place place) {
  const Insn& insn = code[at];
  if (insn.op == Op::Call) return !helper_of(insn).has(Helper::kKeepsInputs);
  if (insn.op != Op::Store && insn.op != Op::Atomic) return false;
  if (const std::optional<Place> stored = control_block_access(code, at)) return overlap(*stored, place);
  const Space space = code.footprint(at).space;
  return space != Space::Stack && space != Space::Packet && space != Space::Shared;
}

}  // namespace bpftrim
