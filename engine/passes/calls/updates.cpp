// An update of a per-CPU array as a lookup and a copy. The helper stays for a key past the end, since what it then
// returns differs among kernels in the upper half.

#include <algorithm>

#include "bpf/helper_models.h"
#include "passes/calls/site.h"
#include "proof/step/call_models.h"

namespace bpftrim {
namespace {

double gain_in_place(const CallSite& site) {
  if (site.helper().model != Helper::Model::UpdatesMap) return 0;
  const std::optional<int> size = size_of_update_in_place(site.types, site.environment());
  if (!size || may_be_widened(site.view.typed(), site.types)) return 0;
  return std::max(site.price(CostClass::MapUpdate) - site.price(CostClass::Call), 0.0);
}

bool update_in_place(CallSite& site) {
  const int size = size_of_update_in_place(site.types, site.environment()).value();
  const int begin = buffer_in_frame(site.types.regs[3], size).value();
  Draft draft(site.view, "call-in-place");
  const Label found = draft.new_label();
  const Label done = draft.new_label();
  Code lines{make_helper_call(kLookupHelper), make_branch(Cond::Ne, 8, 0, imm_operand(0), found)};
  for (Reg reg = 1; reg <= 4; ++reg) std::ranges::copy(remade(reg, site.types.regs[reg]), std::back_inserter(lines));
  lines.insert(lines.end(), {site.call(), make_jump(done), make_label(found)});
  for (int index = 0, piece = 0; index < size; index += piece) {
    piece = widest_piece(index | (begin + index), size - index);
    lines.push_back(make_load(piece, 1, kFramePointer, frame_offset(begin + index)));
    lines.push_back(make_store(piece, 0, static_cast<std::int16_t>(index), reg_operand(1)));
  }
  lines.insert(lines.end(), {make_alu(Alu::Mov, 8, 0, imm_operand(0)), make_label(done)});
  return site.land_instead(draft, lines, gain_in_place(site));
}

}  // namespace

const CallRule kUpdateInPlace{gain_in_place, update_in_place};

}  // namespace bpftrim
