#include "bpf/loader_shapes.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <set>

#include "bpf/fast_calls.h"
#include "bpf/flow.h"
#include "bpf/helpers.h"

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

}  // namespace

std::vector<std::string> loader_shapes(CodeView code, const Environment& environment) {
  std::vector<std::string> shapes;
  std::set<RefId> callees;
  if (std::ranges::any_of(code, may_change_packet)) shapes.emplace_back("the last call that may change the packet");
  for (Position at = 0; at < code.size(); ++at) {
    if (const RefId ref = code[at].ref; code[at].op == Op::Call && ref != kNoRef && callees.insert(ref).second)
      shapes.push_back(fmt::format("the last call of {}", environment.reference(ref).name));
    if (auto shape = static_tail_call(code, at, environment)) shapes.push_back(std::move(*shape));
    if (auto shape = branch_on_global(code, at, environment)) shapes.push_back(std::move(*shape));
    if (const auto call = fast_call_at(code, at, environment); call && !call->is_entered)
      shapes.push_back(fmt::format("the {} spills around a fast call", call->spills));
  }
  std::ranges::sort(shapes);
  return shapes;
}

}  // namespace bpftrim
