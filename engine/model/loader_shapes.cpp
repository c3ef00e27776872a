#include "model/loader_shapes.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "isa/flow.h"
#include "model/helpers.h"

namespace bpftrim {
namespace {

/// The instruction that last wrote `reg` before `at`, with no label between.
std::optional<Position> writer_of(CodeView code, Position at, Reg reg) {
  while (at-- > 0 && code[at].op != Op::Label) {
    if ((writes(code[at]) & reg_bit(reg)) != 0) return at;
  }
  return std::nullopt;
}

std::optional<std::string> static_tail_call(CodeView code, Position at, const Environment& environment) {
  if (at < 2 || code[at] != make_helper_call(kTailCallHelper)) return std::nullopt;
  const Insn& map = code[at - 2];
  const Insn& slot = code[at - 1];
  if (map.op != Op::LoadImm || map.dst != 2 || map.ref == kNoRef) return std::nullopt;
  if (!slot.is(Alu::Mov) || slot.dst != 3 || slot.src != kNoReg) return std::nullopt;
  return fmt::format("the static tail call to {}[{}] ({} bits)", environment.reference(map.ref).name, slot.imm,
                     slot.size * 8);
}

std::optional<std::string> branch_on_global(CodeView code, Position at, const Environment& environment) {
  if (code[at].op != Op::Branch) return std::nullopt;
  auto load = writer_of(code, at, code[at].dst);
  if (load && code[*load].is(Alu::And) && code[*load].src == kNoReg) load = writer_of(code, *load, code[at].dst);
  if (!load || code[*load].op != Op::Load) return std::nullopt;
  const auto address = writer_of(code, *load, code[*load].src);
  if (!address || code[*address].op != Op::LoadImm || code[*address].ref == kNoRef) return std::nullopt;
  const Reference& global = environment.reference(code[*address].ref);
  if (global.kind != RefKind::Global) return std::nullopt;
  return fmt::format("the branch on {} bytes at {}{:+}", code[*load].size, global.name,
                     code[*address].imm + code[*load].off);
}

std::optional<std::string> fast_call(CodeView code, Position at) {
  if (code[at].op != Op::Call) return std::nullopt;
  std::size_t pairs = 0;
  for (; pairs < at && at + pairs + 1 < code.size(); ++pairs) {
    const Insn& spill = code[at - pairs - 1];
    if (spill.src > 5 || spill != make_store(8, kFramePointer, spill.off, reg_operand(spill.src))) break;
    if (code[at + pairs + 1] != make_load(8, spill.src, kFramePointer, spill.off)) break;
  }
  // Ordinary spills around other calls look the same. Only these may be inlined.
  constexpr std::int64_t kProcessorIdHelper = 8;
  if (pairs == 0 || (code[at].callee == Callee::Helper && code[at].imm != kProcessorIdHelper)) return std::nullopt;
  return fmt::format("the {} spills around a fast call", pairs);
}

}  // namespace

bool has_fast_call(CodeView code) {
  for (Position at = 0; at < code.size(); ++at) {
    if (fast_call(code, at)) return true;
  }
  return false;
}

std::vector<std::string> loader_shapes(CodeView code, const Environment& environment) {
  std::vector<std::string> shapes;
  for (Position at = 0; at < code.size(); ++at) {
    if (auto shape = static_tail_call(code, at, environment)) shapes.push_back(std::move(*shape));
    if (auto shape = branch_on_global(code, at, environment)) shapes.push_back(std::move(*shape));
    if (auto shape = fast_call(code, at)) shapes.push_back(std::move(*shape));
  }
  std::ranges::sort(shapes);
  return shapes;
}

}  // namespace bpftrim
