// Lets the users of a pointer work from its copy, so that the copy needs no register of its own:
//
//   r3 = r1                                r1 += 14
//   r3 += 14                    becomes    if r1 > r2 goto L1
//   if r3 > r2 goto L1                     r4 = *(u16 *)(r1 - 2)
//   r4 = *(u16 *)(r1 + 12)

#include <algorithm>

#include "passes/rules/alternatives.h"
#include "passes/rules/colouring.h"
#include "passes/rules/rules.h"

namespace bpftrim {
namespace {

/// The user of a pointer, in terms of another register that points into the same memory.
std::optional<StepAcceptor::Change> without_pointer(const View& view, Position at, Reg pointer, int isa) {
  const Alternatives alternatives(view, at, pointer, isa);
  if (const auto insn = alternatives.without_register(std::nullopt)) return StepAcceptor::Change{at, at + 1, {*insn}};
  const Insn& user = view[at];
  const auto relative = alternatives.find_relative();
  if (!relative || !(user.is_copy() || (user.is(Alu::Add) && user.size == 8 && user.dst == pointer)))
    return std::nullopt;
  auto [base, offset] = *relative;
  StepAcceptor::Change change{at, user.is_copy() ? at + 1 : at};
  if (const Insn& next = view[change.end];
      next.ref == kNoRef && next.src == kNoReg && next == make_alu(Alu::Add, 8, user.dst, imm_operand(next.imm))) {
    offset += next.imm;
    ++change.end;
  }
  if (base != user.dst) change.replacement.push_back(make_copy(user.dst, base));
  if (offset != 0) change.replacement.push_back(make_alu(Alu::Add, 8, user.dst, imm_operand(offset)));
  if (change.end == at) change.replacement.push_back(view[change.end++]);
  return change;
}

bool rebase_users(StepAcceptor& acceptor, Position copy) {
  const std::shared_ptr<const View> view = acceptor.shared_view();
  const Reg source = (*view)[copy].src;
  auto users = (*view)[copy].is_copy() ? users_of(*view, copy, {source}) : std::nullopt;
  if (!users || std::ranges::count(*users, copy) > 0) return false;
  std::ranges::sort(*users, std::greater{});
  std::vector<StepAcceptor::Change> changes;
  for (const Position user : *users) {
    auto change = without_pointer(*view, user, source, acceptor.rules().isa);
    if (!change) return false;
    changes.push_back(std::move(*change));
  }
  acceptor.look_at(copy);
  return std::ranges::all_of(changes,
                             [&](const StepAcceptor::Change& change) { return acceptor.land("rebase", change); });
}

}  // namespace

bool retire_source(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  const Insn& copy = view[at];
  if (!copy.is_copy() || copy.src == kFramePointer || !view.liveness().after(at).has(copy.src)) return false;
  if (!view.typed().types_at(at).regs[copy.src].may_be(kind::kPacket | kind::kShared)) return false;
  const Webs& webs = view.webs();
  const WebId source = webs.before(at, copy.src);
  if (webs[webs.written(at)].is_fixed || !acceptor.is_new("rebase", at)) return false;
  if (acceptor.attempt([&] { return rebase_users(acceptor, at); })) return true;

  // The copy may need a register that nothing else takes for as long as the source lived.
  Colouring::Obstacles obstacles{webs[source].rivals, webs[source].clobbered};
  std::ranges::replace(obstacles.rivals, webs.written(at), source);
  Colouring colouring(view, false);
  return colouring.unite({webs.written(at)}, obstacles) && colouring.renames_any() && acceptor.attempt([&] {
    return acceptor.land(colouring.draft("rename")) && rebase_users(acceptor, acceptor.moved(at));
  });
}

}  // namespace bpftrim
