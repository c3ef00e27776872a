#include "bpf/arguments.h"

#include <utility>

#include "bpf/flow.h"
#include "bpf/helpers.h"

namespace bpftrim {

bool calls_kernel_function(const Insn& insn, const Environment& environment) {
  if (insn.op != Op::Call || insn.callee == Callee::Helper) return false;
  return insn.ref == kNoRef || environment.reference(insn.ref).kind != RefKind::Function;
}

bool may_be_patched_by_site(const Insn& insn, const Environment& environment) {
  if (insn.op != Op::Call) return false;
  return insn.callee == Callee::Helper ? prototype_of(insn) == nullptr : calls_kernel_function(insn, environment);
}

RegSet arguments_of(const Insn& call, const Environment& environment) {
  if (const Prototype* prototype = prototype_of(call)) return (reg_bit(prototype->last_register() + 1) - 1) & ~1U;
  const bool is_named = call.callee == Callee::Function && call.ref != kNoRef;
  return is_named ? environment.reference(call.ref).arguments : kArgumentRegs;
}

RegSet arguments_read_by(CodeView code, const Environment& environment) {
  const FlowGraph graph(code);
  std::vector<RegSet> read_from(graph.blocks().size());
  graph.flow_backward(graph.order(), [&](BlockId id) {
    RegSet read = 0;
    for (const BlockId successor : graph[id].successors()) read |= read_from[successor];
    for (Position at = graph[id].end; at-- > graph[id].body;) {
      const Insn& insn = code[at];
      read = (read & ~writes(insn)) | reads(insn);
      if (insn.op == Op::Call) read |= arguments_of(insn, environment);
      if (insn.op == Op::Exit && environment.returns_pair) read |= reg_bit(2);
    }
    return std::exchange(read_from[id], read) != read;
  });
  return read_from[0] & kArgumentRegs;
}

}  // namespace bpftrim
