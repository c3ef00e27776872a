// Inlining for speed. The lines are those of inlining.cpp, but here the callee may be handed addresses in its caller's
// frame. So the checker types the code that it has built, where those addresses are known, and reads off it that the
// callee's frame is apart from all else:
//
//  - The inlined lines use those bytes only where the callee alone uses its frame.
//  - Nothing reads what they leave there, or else the caller has not written those bytes yet. It then does not depend
//    on them.
//  - No chain of calls needs more stack than a kernel allows.
//
// `bpf_loop` calls its callback with each index and the context, stops after a result other than zero, and returns the
// number of calls. That is spelt out for a constant count without flags:
//
//       r1 = 2                     r1 = 0; r2 = context; ... the callback ...
//       r2 = 0 ll @callback        if r0 == 0 goto L1
//       r3 = context               r0 = 1; goto L2
//       r4 = 0                 L1: r1 = 1; r2 = context; ... the callback ...
//       call 181                   r0 = 2
//                              L2:
//
// The load of the address goes too, since a kernel cannot link that of a function which its verifier has not walked.

#include "proof/step/call_inlining.h"

#include <linux/bpf.h>

#include <algorithm>
#include <bit>

#include "bpf/helpers.h"
#include "bpf/later_reads.h"
#include "bpf/loader_shapes.h"
#include "proof/step/safety.h"

namespace bpftrim {
namespace {

constexpr int kMostRounds = 8;
/// Kernels round each frame up to a multiple of one of these, and older ones count an empty frame as one unit.
constexpr int kFineFrameUnit = 16, kCoarseFrameUnit = 32;

int rounded_up(int bytes, int unit) { return (bytes + unit - 1) / unit * unit; }

const Code* body_named_by(const Insn& insn, const Environment& environment, const Rules& rules) {
  if (insn.ref == kNoRef || insn.imm != 0) return nullptr;
  const Reference& function = environment.reference(insn.ref);
  const bool is_unseen =
      function.tracing == Tracing::Impossible || (function.tracing == Tracing::Possible && rules.inlining);
  return is_unseen && !function.body.empty() ? &function.body : nullptr;
}

/// The line of the call's block that sets r2 for the call alone.
std::optional<Position> line_of_callback(const TypedCode& caller, Position call) {
  for (Position at = call; at-- > caller.graph()[caller.graph().block_at(call)].body;) {
    if ((writes(caller[at]) & reg_bit(2)) != 0) return caller[at].op == Op::LoadImm ? std::optional(at) : std::nullopt;
    if ((caller.footprint(at).registers & reg_bit(2)) != 0) break;
  }
  return std::nullopt;
}

bool may_be_unset(const TypeState& types, RegSet registers) {
  for (Reg reg = 0; reg < kFramePointer; ++reg) {
    if ((registers & reg_bit(reg)) != 0 && types.regs.at(reg).may_be(kind::kUnset)) return true;
  }
  return false;
}

}  // namespace

std::optional<InlinableCall> inlinable_call(const TypedCode& caller, Position at, const Rules& rules) {
  const Insn& call = caller[at];
  if (call.op != Op::Call || !caller.is_reachable(at)) return std::nullopt;
  InlinableCall found;
  if (call == make_helper_call(BPF_FUNC_loop)) {
    const TypeState types = caller.types_at(at);
    const Type zero{.exact = true};
    found.address = line_of_callback(caller, at);
    found.rounds = types.regs[1].is_exact(kind::kNumber) ? types.regs[1].value : 0;
    if (!found.address || found.rounds < 1 || found.rounds > kMostRounds || types.regs[4] != zero ||
        (types.regs[3] != zero && !types.regs[3].is_exact(kind::kStack))) {
      return std::nullopt;
    }
  }
  found.body = body_named_by(caller[found.address.value_or(at)], caller.environment(), rules);
  return found.body != nullptr ? std::optional(found) : std::nullopt;
}

std::optional<CallInlining> CallInlining::of(const TypedCode& caller, Position at, const Rules& rules) {
  const std::optional<InlinableCall> call = inlinable_call(caller, at, rules);
  if (!call) return std::nullopt;
  const std::optional<Inlinee> callee = Inlinee::of(caller, at, *call->body, call->address.has_value());
  // A register is saved on every path, also on those that never set it.
  if (!callee || may_be_unset(caller.types_at(at), callee->saved)) return std::nullopt;
  return CallInlining(caller, at, *call, *callee);
}

std::vector<int> CallInlining::tops() const {
  std::vector<int> tops{0};
  while (callee_.room() > 0 && callee_.room() - tops.back() < kStackSize) tops.push_back(tops.back() - 8);
  return tops;
}

Code CallInlining::unrolled(int top, Label& next_label) const {
  const Type context = caller_->types_at(at_).regs[3];
  const Label done = next_label++;
  Code lines;
  for (int round = 0; round < call_.rounds; ++round) {
    if (round > 0) {
      const Label next = next_label++;
      lines.insert(lines.end(), {make_branch(Cond::Eq, 8, 0, imm_operand(0), next),
                                 make_alu(Alu::Mov, 8, 0, imm_operand(round)), make_jump(done), make_label(next)});
    }
    lines.push_back(make_alu(Alu::Mov, 8, 1, imm_operand(round)));
    const bool has_context = context.kinds == kind::kStack;
    if (has_context) lines.push_back(make_copy(2, kFramePointer));
    lines.push_back(make_alu(has_context ? Alu::Add : Alu::Mov, 8, 2, imm_operand(context.value)));
    std::ranges::copy(callee_.lines(top, next_label), std::back_inserter(lines));
  }
  lines.insert(lines.end(), {make_alu(Alu::Mov, 8, 0, imm_operand(call_.rounds)), make_label(done)});
  return lines;
}

std::vector<Edit> CallInlining::edits(int top) const {
  Label next_label = 0;
  for (const Insn& insn : caller_->code()) next_label = std::max({next_label, insn.label + 1, insn.origin + 1});
  const Code lines = call_.address ? unrolled(top, next_label) : callee_.lines(top, next_label);
  std::vector<Edit> edits;
  if (call_.address) edits.push_back({*call_.address, *call_.address + 1, {}});
  edits.push_back({at_, at_ + 1, callee_.between_saves(lines, top)});
  return edits;
}

// A program's frame may grow as far as the deepest of the functions that it still calls lets it. That of a subprogram
// adds to its callers' frames, so it gets only the bytes of the callee, and only once it calls nothing else.
int CallInlining::deepest_frame_in(const TypedCode& after) const {
  const Environment& environment = after.environment();
  const bool is_program = environment.hook != Hook::Unknown;
  const int reserved = deepest_frame_for_calls(*caller_);
  int below = 0;
  for (const Insn& insn : after.code()) {
    if (insn.op == Op::MayGoto) return reserved;
    if (insn.ref == kNoRef || environment.reference(insn.ref).kind != RefKind::Function) continue;
    const std::optional<int> frame = frame_size_of(environment.reference(insn.ref).body, environment);
    if (!frame || !is_program) return reserved;
    // One more unit is for the registers that a kernel spills around a `bpf_loop`.
    below = std::max(below, rounded_up(std::max(*frame, 1), kCoarseFrameUnit) + kCoarseFrameUnit);
  }
  return is_program ? std::max(reserved, kStackSize - below) : reserved + rounded_up(callee_.frame, kFineFrameUnit);
}

bool CallInlining::fits(int top) const {
  const int depth = callee_.room() - top;
  if (depth > kStackSize) return false;
  const Position old_end = caller_->code().size();
  Revision revision(caller_->code(), {.edits = edits(top)});
  revision.tidy_labels();
  const TypedCode after(std::move(revision.code), *caller_, revision.sources);
  // A kernel wants the spills of a fast call at the bottom of their frame.
  if (has_fast_call(after) || after.graph().order().size() != after.graph().blocks().size()) return false;
  if (callee_.room() == 0) return true;

  const StackSet room = stack_bytes(kStackSize - depth, callee_.room());
  const StackSet stored = caller_->types_at(at_).stored;
  int uses = 0;
  Position rest = 0;
  for (; revision.sources[rest] <= at_ || revision.sources[rest] >= old_end; ++rest) {
    for (const StackSpan& span : after.footprint(rest).spans()) {
      if (revision.sources[rest] < old_end || (span.bytes() & room).none()) continue;
      // A key in the caller's frame keeps the stores that adjoin it.
      const bool adjoins_caller = span.begin <= kStackSize - depth && (span.bytes() & room & stored).any();
      if (span.is_precaution ? adjoins_caller : span.vague) return false;
      uses += span.vague ? 0 : 1;
    }
  }
  const int used = caller_->stack_depth();
  const StackSet written = stored | stack_bytes(kStackSize - used, used);
  return uses == call_.rounds * callee_.frame_uses + 2 * std::popcount(callee_.saved) &&
         (room & written & reads_from(after, rest).stack).none() && depth <= deepest_frame_in(after);
}

bool is_valid_call_inlining(const TypedCode& before, const Step& step, const Rules& rules) {
  if (step.edits.empty() || step.edits.back().end == 0 || !step.certificate.empty()) return false;
  const std::optional<CallInlining> inlining = CallInlining::of(before, step.edits.back().end - 1, rules);
  const Code given = edited(before.code(), step.edits);
  return inlining && std::ranges::any_of(inlining->tops(), [&](int top) {
           return differ_only_in_labels(edited(before.code(), inlining->edits(top)), given) && inlining->fits(top);
         });
}

}  // namespace bpftrim
