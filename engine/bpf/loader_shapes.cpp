#include "bpf/loader_shapes.h"

#include <fmt/core.h>

#include <set>
#include <tuple>
#include <utility>

#include "bpf/flow.h"
#include "bpf/helpers.h"

namespace bpftrim {
namespace {

std::vector<FastCall> fast_calls(const TypedCode& code) {
  std::vector<FastCall> calls;
  for (Position at = 0; at < code.code().size(); ++at) {
    if (code[at].op != Op::Call) continue;
    if (const auto call = fast_call_at(code.code(), at, code.environment())) calls.push_back(*call);
  }
  return calls;
}

bool is_within(const std::vector<FastCall>& calls, Position at) {
  return std::ranges::any_of(calls,
                             [&](const FastCall& call) { return call.first_spill <= at && at <= call.last_fill; });
}

StackSet slots_of(const std::vector<FastCall>& calls, const TypedCode& code) {
  StackSet slots;
  for (const FastCall& call : calls) {
    for (Position at = call.first_spill; at <= call.last_fill; ++at) {
      if (code.footprint(at).space == Space::Stack) slots |= code.footprint(at).place().bytes();
    }
  }
  return slots;
}

/// With `surely`, a reader of unknown bytes is taken to keep off the slots, as it does those that a compiler set aside.
bool needs_spills(const std::vector<FastCall>& calls, const TypedCode& code, bool surely = false) {
  if (std::ranges::any_of(calls, &FastCall::is_entered)) return true;
  const StackSet slots = slots_of(calls, code);
  const auto reads_slot = [&](const StackSpan& span) {
    return span.use != StackSpan::Use::Overwrite && !(surely && span.vague) && (span.bytes() & slots).any();
  };
  for (Position at = 0; at < code.code().size(); ++at) {
    if (std::ranges::any_of(code.footprint(at).spans(), reads_slot) && !is_within(calls, at)) return true;
  }
  return false;
}

/// What a kernel decides by: the lines of the calls, and the other loads and stores from their highest slot down.
struct Evidence {
  std::vector<Insn> lines;
  std::multiset<std::tuple<Op, Place, bool, bool>> accesses;

  bool operator==(const Evidence&) const = default;
};

Evidence evidence_of(const std::vector<FastCall>& calls, const TypedCode& code) {
  const StackSet slots = slots_of(calls, code);
  Evidence evidence;
  for (Position at = 0; at < code.code().size(); ++at) {
    const Insn& insn = code[at];
    const Footprint& footprint = code.footprint(at);
    if (is_within(calls, at)) {
      evidence.lines.push_back(insn.op == Op::Label ? make_label(0) : insn);
    } else if (footprint.space == Space::Stack && (slots >> footprint.place().begin).any()) {
      evidence.accesses.emplace(insn.op, footprint.place(), insn.base() == kFramePointer, insn.src == kNoReg);
    }
  }
  return evidence;
}

/// The instruction that last wrote `reg` before `at`, with no label between.
std::optional<Position> writer_of(CodeView code, Position at, Reg reg) {
  while (at-- > 0 && code[at].op != Op::Label) {
    if ((writes(code[at]) & reg_bit(reg)) != 0) return at;
  }
  return std::nullopt;
}

}  // namespace

std::optional<LoaderShape> static_tail_call(CodeView code, Position at) {
  if (at < 2 || code[at] != make_helper_call(kTailCallHelper)) return std::nullopt;
  const Insn& map = code[at - 2];
  const Insn& slot = code[at - 1];
  if (map.op != Op::LoadImm || map.dst != 2 || map.ref == kNoRef) return std::nullopt;
  if (!slot.is(Alu::Mov) || slot.dst != 3 || slot.src != kNoReg) return std::nullopt;
  return LoaderShape{LoaderShape::Kind::StaticTailCall, map.ref, slot.imm, slot.size};
}

std::optional<GlobalTest> branch_on_global(CodeView code, Position at, const Environment& environment) {
  auto load = writer_of(code, at, code[at].dst);
  if (load && code[*load].is(Alu::And) && code[*load].src == kNoReg) load = writer_of(code, *load, code[at].dst);
  if (!load || code[*load].op != Op::Load) return std::nullopt;
  const auto address = writer_of(code, *load, code[*load].src);
  if (!address || code[*address].op != Op::LoadImm || code[*address].ref == kNoRef) return std::nullopt;
  const Insn& global = code[*address];
  if (environment.reference(global.ref).kind != RefKind::Global) return std::nullopt;
  return GlobalTest{
      {LoaderShape::Kind::BranchOnGlobal, global.ref, global.imm + code[*load].off, code[*load].size}, *address, *load};
}

std::optional<FastCall> fast_call_at(CodeView code, Position at, const Environment& environment) {
  if (code[at].op != Op::Call) return std::nullopt;
  if (!helper_of(code[at]).has(Helper::kIsFastCall) && !calls_kernel_function(code[at], environment))
    return std::nullopt;
  FastCall call{at, at};
  while (call.first_spill > 0 && call.last_fill + 1 < code.size()) {
    Position before = call.first_spill - 1;
    Position after = call.last_fill + 1;
    while (before > 0 && code[before].op == Op::Label) --before;
    while (after + 1 < code.size() && code[after].op == Op::Label) ++after;
    const Insn& spill = code[before];
    if (spill.src > 5 || spill != make_store(8, kFramePointer, spill.off, reg_operand(spill.src)) ||
        code[after] != make_load(8, spill.src, kFramePointer, spill.off)) {
      break;
    }
    call = {before, after, call.spills + 1};
  }
  if (call.spills == 0) return std::nullopt;
  call.is_entered = std::cmp_greater(call.last_fill - call.first_spill, 2 * call.spills);
  return call;
}

bool has_fast_call(const TypedCode& code) { return !fast_calls(code).empty(); }

bool reads_fast_spills(const TypedCode& code) { return needs_spills(fast_calls(code), code, true); }

bool endangers_spills(const TypedCode& before, const TypedCode& after) {
  const std::vector<FastCall> calls = fast_calls(after);
  return !calls.empty() && needs_spills(calls, after) &&
         evidence_of(calls, after) != evidence_of(fast_calls(before), before);
}

void part_from_fills(Code& code, Position call) {
  Insn jump = make_jump(std::ranges::max(code, {}, &Insn::label).label + 1);
  Insn label = make_label(jump.label);
  jump.origin = label.origin = code[call].origin;
  code.insert(code.begin() + call + 1, {jump, label});
}

std::string LoaderShape::describe(const Environment& environment) const {
  const std::string name = ref == kNoRef ? "" : environment.reference(ref).name;
  switch (kind) {
    case Kind::StaticTailCall: return fmt::format("the static tail call to {}[{}] ({} bits)", name, number, size * 8);
    case Kind::BranchOnGlobal: return fmt::format("the branch on {} bytes at {}{:+}", size, name, number);
    case Kind::FastCall: return fmt::format("the {} spills around a fast call", number);
    case Kind::LastCall: return fmt::format("the last call of {}", name);
    default: return "the last call that may change the packet";
  }
}

std::vector<LoaderShape> loader_shapes(CodeView code, const Environment& environment) {
  using Kind = LoaderShape::Kind;
  std::vector<LoaderShape> shapes;
  std::set<LoaderShape> single;
  for (Position at = 0; at < code.size(); ++at) {
    if (code[at].op == Op::Branch) {
      if (const auto test = branch_on_global(code, at, environment)) shapes.push_back(test->shape);
    } else if (code[at].op == Op::Call) {
      if (may_change_packet(code[at])) single.insert({Kind::LastPacketChange});
      if (code[at].ref != kNoRef) single.insert({Kind::LastCall, code[at].ref});
      if (const auto shape = static_tail_call(code, at)) shapes.push_back(*shape);
      if (const auto call = fast_call_at(code, at, environment); call && !call->is_entered)
        shapes.push_back({Kind::FastCall, kNoRef, call->spills});
    }
  }
  shapes.insert(shapes.end(), single.begin(), single.end());
  std::ranges::sort(shapes);
  return shapes;
}

}  // namespace bpftrim
