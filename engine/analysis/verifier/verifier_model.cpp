// The verifier model. A verifier refuses much that is correct: an index whose mask was redundant, a pointer that went
// through an OR, a constant that an old kernel lost in an immediate store. It also follows every path on its own, which
// no analysis of joined states can copy. So this does not try to verify the new code. It asks whether the new code
// shows a verifier everything that the old code did, and does nothing with a pointer that the old code did not.
//
// Both versions are walked from several starting points, as a verifier may know little or much when it gets there, and
// with the rules of each generation of verifiers. A value counts only if it is checked later: most are not,
// and those may be computed in any way.
//
// This is a model, and not part of any proof. Real kernels have the last word.

#include "analysis/verifier/verifier_model.h"

#include <algorithm>
#include <cstdlib>

#include "analysis/verifier/verifier_trace.h"

namespace bpftrim {
namespace {

/// Holds one walk of the new code against the same walk of the old.
class Judge {
 public:
  /// With `only_constants`, the values are samples, and all that counts is which of them are known.
  Judge(const VerifierTrace& before, const VerifierTrace& after, KernelVersion oldest, bool only_constants)
      : before_(before),
        after_(after),
        oldest_(oldest),
        only_constants_(only_constants),
        states_(only_constants, before.used_as_numbers) {}

  [[nodiscard]] Objection object_to_operations() const {
    const auto was_turned = [&](std::uint64_t id) {
      return before_.used_as_numbers.contains(id) || before_.turned_into_numbers.contains(id);
    };
    if (!std::ranges::includes(before_.used_as_numbers, after_.used_as_numbers) ||
        !std::ranges::all_of(after_.turned_into_numbers, was_turned)) {
      return "it computes with a pointer";
    }
    for (const std::uint64_t id : after_.frame_addends) {
      if (!before_.frame_addends.contains(id) && !before_.used_as_numbers.contains(id))
        return "the verifier would lose the frame of a pointer that is added to a number";
    }
    for (const auto& step : after_.arithmetic) {
      if (!is_known_arithmetic(step)) return "it adds to a pointer what the verifier cannot bound";
    }
    for (const auto& move : after_.moves) {
      if (!stays_in_range(move.pointer)) return "it moves a pointer out of the range that was used";
      if (!is_checked_by_then(move)) return "it moves a pointer before the check that it may need";
    }
    if (before_.comparisons.size() != after_.comparisons.size()) return "it has other branches";
    for (std::size_t i = 0; i < after_.comparisons.size(); ++i) {
      if (auto objection = object_to(before_.comparisons[i], after_.comparisons[i])) return objection;
    }
    for (const auto& access : after_.dereferences) {
      if (auto objection = object_to(access)) return objection;
    }
    // These stores are events, so both versions have the same ones.
    const auto is_as_known = [&](const Value& now, const Value& then) { return states_.is_as_known(now, then); };
    if (after_.stored_for_caller.size() == before_.stored_for_caller.size() &&
        !std::ranges::equal(after_.stored_for_caller, before_.stored_for_caller, is_as_known)) {
      return "the verifier would lose the bounds of a value that a caller may read";
    }
    return std::nullopt;
  }

  [[nodiscard]] const StateComparison& states() const { return states_; }

 private:
  [[nodiscard]] bool is_pointer(const Value& value) const { return states_.is_pointer(value); }

  [[nodiscard]] bool stands_in_for(const Value& now, const Value& then) const {
    return is_pointer(now) || is_pointer(then) ? now.is_identical(then) : states_.is_as_known(now, then);
  }

  [[nodiscard]] bool is_known_arithmetic(const VerifierTrace::Arithmetic& step) const {
    return (!is_pointer(step.left) && !is_pointer(step.right)) ||
           std::ranges::any_of(before_.arithmetic, [&](const auto& old) {
             return old.alu == step.alu && stands_in_for(step.left, old.left) && stands_in_for(step.right, old.right);
           });
  }

  /// Nothing may be added to a pointer that may be null. The old code shows when it no longer is.
  [[nodiscard]] bool is_checked_by_then(const VerifierTrace::Move& move) const {
    const auto used = [&](const Value& old, std::size_t comparisons) {
      return old.id == move.pointer.id && comparisons <= move.comparisons_before;
    };
    return !is_pointer(move.pointer) || std::ranges::any_of(before_.moves, [&](const auto& old) {
      return used(old.pointer, old.comparisons_before);
    }) || std::ranges::any_of(before_.dereferences, [&](const auto& old) {
      return used(old.base, old.comparisons_before);
    });
  }

  [[nodiscard]] bool stays_in_range(const Value& pointer) const {
    if (!is_pointer(pointer) || pointer.nature == Nature::Either) return true;
    bool below = false;
    bool above = false;
    const auto see = [&](const Value& old, std::int64_t off) {
      const auto gap = static_cast<std::int64_t>(pointer.delta - old.delta - off);
      below |= old.id == pointer.id && gap >= 0;
      above |= old.id == pointer.id && gap <= 0;
    };
    for (const auto& old : before_.moves) see(old.pointer, 0);
    for (const auto& old : before_.dereferences) see(old.base, old.insn.off);
    return below && above;
  }

  [[nodiscard]] Objection object_to(const VerifierTrace::Comparison& then, const VerifierTrace::Comparison& now) const {
    if (then.is_decided && !now.is_decided) return "the verifier could no longer tell which way a branch goes";
    if (!is_pointer(then.left) && !is_pointer(then.right) && !is_pointer(now.left) && !is_pointer(now.right))
      return std::nullopt;
    const auto same = [&](const Value& a, const Value& b) {
      return is_pointer(a) == is_pointer(b) && (!is_pointer(a) || a.is_identical(b));
    };
    const bool alike =
        (now.insn.cond == then.insn.cond && same(now.left, then.left) && same(now.right, then.right)) ||
        (now.insn.cond == mirrored(then.insn.cond) && same(now.left, then.right) && same(now.right, then.left));
    const bool keeps_immediate = then.insn.src != kNoReg || (now.insn.src == kNoReg && now.insn.imm == then.insn.imm);
    if (!alike || !keeps_immediate || now.insn.size != then.insn.size) return "it checks a pointer in another way";
    return std::nullopt;
  }

  [[nodiscard]] Objection object_to(const VerifierTrace::Dereference& access) const {
    const Insn& insn = access.insn;
    if (access.space == Space::Stack) return std::nullopt;
    bool has_same_base = false;
    bool was_past_end = false;
    bool was_aligned = false;
    bool was_immediate = false;
    for (const auto& old : before_.dereferences) {
      if (old.base.id != access.base.id) continue;
      const std::uint64_t gap = access.base.delta + insn.off - old.base.delta - old.insn.off;
      has_same_base = true;
      was_past_end |= old.base.is_past_end;
      if (insn.op == Op::Atomic && old.insn.op == Op::Atomic && gap == 0) return std::nullopt;
      was_aligned |= old.insn.size >= insn.size && gap % insn.size == 0;
      was_immediate |= gap == 0 && old.insn.op == Op::Store && old.insn.src == kNoReg;
    }
    if (!has_same_base || (access.base.is_past_end && !was_past_end))
      return "it reaches memory through a pointer that the verifier did not check for it";
    if (insn.op == Op::Store && insn.src == kNoReg && !was_immediate && access.type.may_be(kind::kContext) &&
        oldest_ < KernelVersion{6, 4}) {
      return "kernels before 6.4 refuse an immediate store to the context";
    }
    const bool has_offset = access.base.nature == Nature::Pointer && access.base.number.bits.unknown % insn.size == 0;
    const std::uint64_t offset = access.base.number.bits.value + insn.off + alignment_padding(access.space);
    const bool lies_aligned = has_offset && offset % insn.size == 0;
    // A step outlives a move of a global, which keeps only the alignment of its type.
    const bool may_move = access.space == Space::Shared && !access.base.number.fits(4);
    const bool is_aligned =
        insn.op == Op::Atomic ? lies_aligned && (was_aligned || !may_move) : was_aligned || (lies_aligned && !may_move);
    if (!is_aligned && insn.size > 1 && !only_constants_) return "it makes an access that may be misaligned";
    return std::nullopt;
  }

  const VerifierTrace& before_;
  const VerifierTrace& after_;
  KernelVersion oldest_;
  bool only_constants_;
  StateComparison states_;
};

/// The array keys whose value is known. One that starts a slot must be a spill of its own.
StackSet known_keys(const State& state, const Live& live) {
  StackSet known;
  if (live.array_keys.none()) return known;
  for (int begin = 0; begin < kStackSize; begin += 4) {
    const Place key = Place::on_stack(begin, 4);
    if (!live.array_keys[begin] || !state.read(key).is_constant()) continue;
    if (begin % 8 != 0 || std::ranges::count(state.cells, key, &Cell::place) != 0) known |= key.bytes();
  }
  return known;
}

/// What counts at a checkpoint of the old code. At a helper's call, that is only what the helper reads.
Live live_at(const TypedCode& code, const Liveness& liveness, Position at, bool is_end) {
  if (is_end) return liveness.before(at);
  if (code[at].has_target()) return liveness.before(code.graph()[code.graph().block_named(code[at].label)].begin);
  // A callee may check an argument of which the caller keeps a copy.
  if (code[at].op == Op::Call && code[at].callee == Callee::Function) return liveness.before(at);
  Live live;
  live.step_back(code[at], code.footprint(at));
  return live;
}

/// Before 6.3, a word can have a narrow range while its lower half has none. A compare that is walked both ways then
/// bounds that half, and one that the verifier can decide does not. It decides only those with the constant second.
bool loses_bounds_of_low_half(const VerifierTrace::Comparison& then, const VerifierTrace::Comparison& now,
                              const Live& live) {
  return then.insn.size == 8 && then.left.is_constant() && now.right.is_constant() && then.right.depends_on_path &&
         !then.right.number.fits(4) && (live.checked & reg_bit(then.insn.src)) != 0;
}

/// A test that always goes one way is equal to many others, but may be a verifier's bound for a related number.
bool moves_idle_bound(const VerifierTrace::Comparison& then, const VerifierTrace::Comparison& now) {
  return then.is_decided && then.insn.cond >= Cond::Gt && then.insn.cond <= Cond::Sle && then.insn.src == kNoReg &&
         now.insn.src == kNoReg && (std::abs(now.insn.imm - then.insn.imm) > 1 || now.left.number != then.left.number);
}

/// The newest verifiers relate a number to what is computed from it, if it has bounds when it is loaded. So a reload
/// counts where the number had none when it was spilled.
bool drops_telling_reload(const std::vector<VerifierWalk>& walks, const TypedCode& code, const Liveness& liveness,
                          const Substitution& change) {
  for (Position at = change.begin; at < change.end; ++at) {
    const Insn& load = code[at];
    if (load.op != Op::Load || load.size != 8 || code.footprint(at).space != Space::Stack) continue;
    const auto is_bounded = [&](const VerifierWalk& walk) {
      if (walk.sampling != Sampling::None) return false;
      Evaluator evaluator = walk.start;
      for (Position line = change.begin; line < at; ++line) {
        evaluator.run(code[line], code.footprint(line));
        evaluator.follow(code[line], false);
      }
      const Value value = evaluator.state().read(code.footprint(at).place());
      return value.nature != Nature::Pointer && value.number != Number{} && !value.is_constant();
    };
    const auto reloads = [&](const Insn& insn) {
      return insn.op == Op::Load && insn.src == load.src && insn.off == load.off;
    };
    if ((liveness.after(at).checked & reg_bit(load.dst)) != 0 && std::ranges::none_of(change.replacement, reloads) &&
        !is_bounded(walks.front()) && std::ranges::any_of(walks, is_bounded)) {
      return true;
    }
  }
  return false;
}

/// They also relate a word's lower half to a copy of the word plus a constant, and what they make of that copy depends
/// on how the half was taken.
bool drops_extension_of_related_word(const VerifierWalk& walk, const TypedCode& code, const Liveness& liveness,
                                     const Substitution& change) {
  const auto raises_half = [](const Insn& insn) { return insn == make_alu(Alu::Lsh, 8, insn.dst, imm_operand(32)); };
  const CodeView old_code = CodeView(code.code()).subspan(change.begin, change.end - change.begin);
  if (std::ranges::count_if(old_code, raises_half) <= std::ranges::count_if(change.replacement, raises_half))
    return false;
  Evaluator evaluator = walk.start;
  for (Position at = change.begin; at < change.end; ++at) {
    for (Reg reg = 0; raises_half(code[at]) && reg < kFramePointer; ++reg) {
      const Value& word = evaluator.state().regs[code[at].dst];
      const Value& copy = evaluator.state().regs[reg];
      if (!word.number.fits(4) && copy.id == word.id && copy.delta != word.delta &&
          (liveness.after(at).checked & reg_bit(reg)) != 0) {
        return true;
      }
    }
    evaluator.run(code[at], code.footprint(at));
    evaluator.follow(code[at], false);
  }
  return false;
}

}  // namespace

Objection verifier_objection(const std::vector<VerifierWalk>& walks, const TypedCode& code, const Liveness& liveness,
                             KernelVersion oldest_version, const Substitution& change) {
  const CodeView old_code = CodeView(code.code()).subspan(change.begin, change.end - change.begin);
  if (drops_telling_reload(walks, code, liveness, change))
    return "the verifier may need the reload of a checked number";
  for (const VerifierWalk& walk : walks) {
    const VerifierTrace before(walk.start, old_code, code.environment());
    const VerifierTrace after(walk.start, change.replacement, code.environment());
    if (before.checkpoints.size() != after.checkpoints.size()) return "it has other calls or jumps";
    const Judge judge(before, after, oldest_version, walk.has_constants());
    if (auto objection = judge.object_to_operations()) return objection;
    for (std::size_t i = 0; walk.sampling == Sampling::None && i < before.comparisons.size(); ++i) {
      const auto& then = before.comparisons[i];
      if (moves_idle_bound(then, after.comparisons[i])) return "it moves the bound that a branch tests";
      if (!walk.knowledge.low_bits_from_range &&
          loses_bounds_of_low_half(then, after.comparisons[i], liveness.after(change.begin + then.index)))
        return "the verifier would lose the bounds of a value's lower half";
    }
    for (std::size_t i = 0; i < before.checkpoints.size(); ++i) {
      const auto& point = before.checkpoints[i];
      if (!point.is_reached || !after.checkpoints[i].is_reached) continue;
      Live live = live_at(code, liveness, change.begin + point.index, point.index == old_code.size());
      if (walk.knowledge.constant_keys && !walk.has_constants()) {
        const StackSet keys = known_keys(point.state, live);
        if ((keys & ~known_keys(after.checkpoints[i].state, live)).any())
          return "the verifier would no longer know the key of a lookup";
        live.checked_stack |= keys;
      }
      if (auto objection = judge.states().object_to(point.state, after.checkpoints[i].state, live)) return objection;
    }
  }
  if (drops_extension_of_related_word(walks.front(), code, liveness, change))
    return "the verifier would relate a lower half otherwise to a copy of its word";
  return std::nullopt;
}

}  // namespace bpftrim
