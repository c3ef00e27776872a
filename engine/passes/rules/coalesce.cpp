#include "passes/rules/colouring.h"
#include "passes/rules/rules.h"

namespace bpftrim {
namespace {

/// A 32-bit copy does as much as a whole one if the upper half is zero already, or is never used.
bool could_be_whole(const View& view, Position at) {
  if (view.liveness().after(at).bits[view[at].dst] <= size_mask(4)) return true;
  const Value source = view.truth().at(at).state().regs[view[at].src];
  return source.nature == Nature::Number && source.number.fits(4);
}

}  // namespace

bool coalesce_copy(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  const Insn& copy = view[at];
  if (!copy.is(Alu::Mov) || copy.src >= kFramePointer || copy.src == copy.dst) return false;
  if (!copy.is_copy() && !could_be_whole(view, at)) return false;
  Colouring colouring(view, acceptor.objective().goal() == Goal::Size);
  if (!colouring.unite({view.webs().before(at, copy.src), view.webs().written(at)}, {})) return false;
  if (copy.is_copy()) return acceptor.is_new("coalesce", at) && acceptor.attempt(colouring.draft("coalesce"));
  return acceptor.is_new("coalesce", at) && acceptor.attempt([&] {
    return acceptor.land("whole-copy", {at, at + 1, {make_copy(copy.dst, copy.src)}}) && coalesce_copy(acceptor, at);
  });
}

}  // namespace bpftrim
