#include <algorithm>
#include <map>

#include "analysis/verifier/verifier_model.h"
#include "bpf/helpers.h"

namespace bpftrim {
namespace {

/// The registers of a line that may hold such a number.
RegSet bounded_inputs(const TypedCode& code, Position at) {
  const Insn& insn = code[at];
  if (code.footprint(at).moves_pointer && insn.src != kNoReg) return reg_bit(insn.dst) | reg_bit(insn.src);
  const Prototype* prototype = insn.op == Op::Call ? prototype_of(insn) : nullptr;
  RegSet sizes = 0;
  for (Reg reg = 1; prototype != nullptr && reg <= prototype->last_register(); ++reg)
    sizes |= prototype->argument(reg) == Argument::Size ? reg_bit(reg) : 0;
  return sizes;
}

/// By the compiled line that they descend from.
std::map<std::uint32_t, Number> bounds_at_uses(const TypedCode& code, const ValueAnalysis& known) {
  std::map<std::uint32_t, Number> bounds;
  for (const BlockId id : code.graph().order()) {
    const Block& block = code.graph()[id];
    Position end = block.end;
    while (end > block.body && bounded_inputs(code, end - 1) == 0) --end;
    if (end == block.body) continue;
    Evaluator evaluator = known.at(block.body);
    for (Position at = block.body; at < end; ++at) {
      for (RegSet rest = bounded_inputs(code, at); rest != 0; rest &= rest - 1) {
        const Value& value = evaluator.state().regs[std::countr_zero(rest)];
        if (value.nature != Nature::Number) continue;
        Number& all = bounds.try_emplace(code[at].origin, value.number).first->second;
        all = all.join(value.number);
      }
      evaluator.run(code[at], code.footprint(at));
    }
  }
  return bounds;
}

}  // namespace

bool has_bounded_uses(const TypedCode& code) {
  for (Position at = 0; at < code.code().size(); ++at) {
    const RegSet inputs = code.is_reachable(at) ? bounded_inputs(code, at) : 0;
    if (inputs == 0) continue;
    if (code[at].op != Op::Call) return true;
    const TypeState types = code.types_at(at);
    for (Reg reg = 1; reg <= kLastArgument; ++reg) {
      if ((inputs & reg_bit(reg)) != 0 && !types.regs[reg].exact) return true;
    }
  }
  return false;
}

bool loosens_bounded_use(const TypedCode& before, const ValueAnalysis& known_before, const TypedCode& after,
                         const ValueAnalysis& known_after) {
  const std::map<std::uint32_t, Number> then = bounds_at_uses(before, known_before);
  return std::ranges::any_of(bounds_at_uses(after, known_after), [&](const auto& use) {
    const auto old = then.find(use.first);
    // Constants on several paths are as good to a verifier, but their join here is a range.
    return old != then.end() && !old->second.is_constant() &&
           (use.second.smin < old->second.smin || use.second.smax > old->second.smax);
  });
}

}  // namespace bpftrim
