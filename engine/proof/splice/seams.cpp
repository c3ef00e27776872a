#include "proof/splice/seams.h"

#include <linux/bpf.h>

#include <algorithm>

#include "proof/checking.h"
#include "proof/splice/guard.h"
#include "proof/splice/traits.h"

namespace bpftrim {
namespace {

/// The kernel's side of a tail call.
class SlotLookup {
 public:
  SlotLookup(Terms& terms, const TailSite& site, Term index_register)
      : terms_(terms), site_(site), index_(zero_extend(terms, index_register, 4)) {}

  [[nodiscard]] Term index() const { return index_; }

  Term is_possible() {
    Term any = site_.indices ? Terms::kFalse : Terms::kTrue;
    for (const std::uint32_t value : site_.indices.value_or(std::set<std::uint32_t>{}))
      any = terms_.either(any, is(value));
    return any;
  }
  Term is_in_range() { return terms_.apply(Prim::ULt, index_, terms_.constant(site_.array->size)); }
  /// Whether the slot is fixed, and holds the program, or without one any program.
  Term holds(std::optional<std::size_t> program) {
    Term any = Terms::kFalse;
    for (const auto& [slot, target] : site_.fixed_targets()) {
      if (!program || target == program) any = terms_.either(any, is(slot));
    }
    return any;
  }
  Term is_open() {
    Term any = site_.array->has_empty_slots ? Terms::kFalse : terms_.negate(holds(std::nullopt));
    for (const ReplaceableSlots& slots : site_.array->replaceable) {
      const Term distance = terms_.apply(Prim::Sub, index_, terms_.constant(slots.first));
      const Term count = terms_.constant(std::uint64_t{slots.last} - slots.first + 1);
      any = terms_.either(any, terms_.apply(Prim::ULt, distance, count));
    }
    return terms_.both(any, is_in_range());
  }

 private:
  Term is(std::uint32_t value) { return terms_.equal(index_, terms_.constant(value)); }

  Terms& terms_;
  const TailSite& site_;
  Term index_;
};

}  // namespace

template <class Claim>
void SeamChecker::prove_paths(std::size_t line, const GlueMachine& start, Term given, Claim claim,
                              std::string_view otherwise) {
  Term wrong = Terms::kFalse;
  for (const GluePath& path : walker_.paths(line, start)) {
    const GlueMachine& machine = path.machine;
    const bool has_stray_access = (machine.changes_frame && !entered(path)) ||
                                  (machine.guard && goal_.guard_tag == 0) ||
                                  (machine.tc_index_load && (!machine.class_id_store || splice_.points[path.end]));
    const Term holds = has_stray_access ? Terms::kFalse : claim(path);
    wrong = terms_.either(wrong, terms_.both(path.machine.condition, terms_.negate(holds)));
  }
  prove_never(solver_, terms_, terms_.both(given, wrong), otherwise);
}

bool SeamChecker::is_at(const std::optional<PiecePoint>& point, std::size_t piece, Position at) const {
  const Code& code = graph_.function(splice_.pieces.at(piece).function).code;
  while (code.at(at).op == Op::Label) ++at;
  return point == PiecePoint{piece, at};
}

std::optional<Piece> SeamChecker::entered(const GluePath& path) const {
  const std::optional<PiecePoint>& point = splice_.points[path.end];
  if (!point || point->piece >= splice_.pieces.size() || !is_at(point, point->piece, 0)) return std::nullopt;
  return splice_.pieces[point->piece];
}

Term SeamChecker::found_guard_on(const GlueMachine& machine) {
  return machine.guard ? terms_.equal(*machine.guard, terms_.constant(goal_.guard_tag)) : Terms::kFalse;
}

Term SeamChecker::passes_packet_on(const GluePath& path) {
  return splice_.code[path.end].op == Op::Exit ? goal_.rule->goes_on(terms_, 0, path.machine.get(0)) : Terms::kFalse;
}

Term SeamChecker::keeps_tc_index(const GlueMachine& machine, std::size_t member, const GlueMachine& start) {
  const bool is_asked_for = goal_.rule && goal_.rule->saves_tc_index();
  const Term is_needed = is_asked_for ? goal_.rule->goes_on(terms_, member, start.get(0)) : Terms::kFalse;
  if (!machine.class_id_store) return terms_.negate(is_needed);
  if (!machine.tc_index_load || !splice_.context) return Terms::kFalse;
  const Term context = start.read(*splice_.context);
  return terms_.all_of(std::array{is_needed, terms_.equal(machine.tc_index_load->first, context),
                                  terms_.equal(machine.class_id_store->first, context),
                                  terms_.equal(machine.class_id_store->second, machine.tc_index_load->second)});
}

Term SeamChecker::verdict_of(const GlueMachine& machine) {
  if (!splice_.verdict || !goal_.rule) return terms_.constant(1);
  return terms_.apply(Prim::Xor, machine.read(*splice_.verdict), terms_.constant(goal_.rule->verdict_bits() & 2));
}

Term SeamChecker::is_valid_verdict(Term verdict) {
  return terms_.apply(Prim::ULt, verdict, terms_.constant(goal_.rule->verdict_bits() + 1));
}

Term SeamChecker::keeps(const GlueMachine& before, const GlueMachine& after, const std::optional<Place>& place) {
  return place ? terms_.equal(before.read(*place), after.read(*place)) : Terms::kTrue;
}

Term SeamChecker::keeps_registers(const GlueMachine& before, const GlueMachine& after, Reg first, Reg last) {
  Term all = Terms::kTrue;
  for (Reg reg = first; reg <= last; ++reg) {
    if (Place{reg} != splice_.counter) all = terms_.both(all, keeps(before, after, Place{reg}));
  }
  return all;
}

Term SeamChecker::starts_member(const GluePath& path, std::size_t member, Term context, Term verdict) {
  if (member >= goal_.members.size() || entered(path) != Piece{goal_.members[member], member}) return Terms::kFalse;
  const GlueMachine& machine = path.machine;
  return terms_.all_of(std::array{
      terms_.equal(machine.get(1), context), terms_.equal(verdict_of(machine), verdict),
      splice_.context ? terms_.equal(machine.read(*splice_.context), context) : Terms::kTrue,
      splice_.counts[member] ? terms_.equal(machine.read(*splice_.counter), terms_.constant(0)) : Terms::kTrue});
}

void SeamChecker::check_entry() {
  const GlueMachine start = unknown_machine();
  const auto claim = [&](const GluePath& path) {
    if (path.machine.class_id_store) return Terms::kFalse;
    const bool is_in_front = goal_.rule && goal_.rule->is_in_front;
    if (is_in_front && !splice_.points[path.end]) return passes_packet_on(path);
    // A subprogram has more arguments than the first.
    return terms_.all_of(std::array{starts_member(path, 0, start.get(1), terms_.constant(1)),
                                    keeps_registers(start, path.machine, 2, 5),
                                    is_in_front ? found_guard_on(path.machine) : Terms::kTrue});
  };
  prove_paths(0, start, Terms::kTrue, claim, "the entry does not start the first member");
}

Term SeamChecker::ends_chain(std::size_t member, Term verdict, Term result, Term returned) {
  const HookRule& rule = *goal_.rule;
  const Term goes_on = rule.goes_on(terms_, member, result);
  const Term outcome = terms_.select(goes_on, rule.result_at_end(terms_, rule.merged(terms_, verdict, result)), result);
  return terms_.both(member + 1 == goal_.members.size() ? Terms::kTrue : terms_.negate(goes_on),
                     terms_.equal(rule.effect(terms_, returned), rule.effect(terms_, outcome)));
}

Term SeamChecker::follows_exit(const GluePath& path, std::size_t member, const GlueMachine& start) {
  const GlueMachine& machine = path.machine;
  const Term result = start.get(0);
  if (!splice_.points[path.end]) {
    if (splice_.code[path.end].op != Op::Exit) return Terms::kFalse;
    // A subprogram may return r2 as well.
    return terms_.both(keeps_tc_index(machine, member, start),
                       goal_.rule ? ends_chain(member, verdict_of(start), result, machine.get(0))
                                  : keeps_registers(start, machine, 0, 2));
  }
  if (!goal_.rule || !splice_.context) return Terms::kFalse;
  const HookRule& rule = *goal_.rule;
  const Term context = start.read(*splice_.context);
  const auto sets_class_id = [&](const Piece& piece) {
    return piece.member == member && may_set_class_id(graph_, piece.function);
  };
  Term resets_class_id = Terms::kTrue;
  if (const auto& store = machine.class_id_store) {
    if (rule.hook != ChainHook::Tc) return Terms::kFalse;
    resets_class_id = terms_.both(terms_.equal(store->first, context), terms_.equal(store->second, terms_.constant(0)));
  } else if (rule.hook == ChainHook::Tc && std::ranges::any_of(splice_.pieces, sets_class_id)) {
    return Terms::kFalse;
  }
  return terms_.all_of(
      std::array{rule.goes_on(terms_, member, result), resets_class_id,
                 starts_member(path, member + 1, context, rule.merged(terms_, verdict_of(start), result))});
}

void SeamChecker::check_exit(std::size_t line, std::size_t member) {
  const GlueMachine start = unknown_machine();
  prove_paths(
      line, start, goal_.rule ? is_valid_verdict(verdict_of(start)) : Terms::kTrue,
      [&](const GluePath& path) { return follows_exit(path, member, start); },
      "what follows the exit is not the hook's rule");
}

void SeamChecker::check_early_end(std::size_t member, EarlyEnd how) {
  if (!goal_.rule) return;
  const GlueMachine machine = unknown_machine();
  const Term result = how == EarlyEnd::WithZero ? terms_.constant(0) : machine.get(0);
  const Term verdict = member == 0 ? terms_.constant(1) : verdict_of(machine);
  Term given = is_valid_verdict(verdict);
  // The verifier keeps a cgroup program's result in range. That an XDP program returns an action is assumed.
  if (goal_.rule->hook == ChainHook::Cgroup) given = terms_.both(given, is_valid_verdict(result));
  if (goal_.rule->hook == ChainHook::Xdp) given = terms_.apply(Prim::ULt, result, terms_.constant(XDP_REDIRECT + 1));
  prove_never(solver_, terms_, terms_.both(given, terms_.negate(ends_chain(member, verdict, result, result))),
              "it can end the function where the chain would not end so");
}

Term SeamChecker::follows_tail_call(const GluePath& path, PiecePoint point, const GlueMachine& start,
                                    ReplacedCall& call) {
  const GlueMachine& machine = path.machine;
  const Piece& piece = splice_.pieces[point.piece];
  const TailSite& site = graph_.site_at(piece.function, point.at);
  SlotLookup slot(terms_, site, start.get(3));
  const bool needs_test =
      goal_.guards_slots && !shares_guard_test(graph_, goal_.members[piece.member], piece.function, site);
  const Term knows_slots = needs_test ? found_guard_on(machine) : Terms::kTrue;
  // Without a count, the limit is shown elsewhere to be out of reach.
  const bool counts = splice_.counts[piece.member];
  const Term count = counts ? start.read(*splice_.counter) : terms_.constant(0);
  const Term has_room = terms_.apply(Prim::ULt, count, terms_.constant(kTailCallLimit));
  const auto adds = [&](Term calls) {
    return counts ? terms_.equal(machine.read(*splice_.counter), terms_.apply(Prim::Add, count, calls)) : Terms::kTrue;
  };
  if (machine.class_id_store) return Terms::kFalse;
  const Term keeps_state = terms_.both(keeps(start, machine, splice_.context), keeps(start, machine, splice_.verdict));
  const Term can_go_on = terms_.both(keeps_state, keeps_registers(start, machine, 6, 9));

  if (const auto next = entered(path); next && next->member == piece.member) {
    call.targets.insert(next->function);
    return terms_.all_of(std::array{knows_slots, slot.holds(next->function), has_room, adds(terms_.constant(1)),
                                    keeps_state, keeps_registers(start, machine, 1, 1)});
  }
  if (is_at(splice_.points[path.end], point.piece, point.at + 1)) {
    call.may_fall_through = true;
    const Term is_empty = terms_.negate(terms_.either(slot.holds(std::nullopt), slot.is_open()));
    const Term may_be_spent = terms_.both(slot.is_in_range(), has_room);
    // Where kernels disagree on whether the call is spent, no count of the glue's is right for all.
    const bool is_disputed = counts && goal_.empty_calls == EmptyCalls::Disputed;
    return terms_.all_of(std::array{knows_slots, terms_.either(is_empty, terms_.negate(has_room)),
                                    is_disputed ? terms_.negate(may_be_spent) : Terms::kTrue,
                                    adds(goal_.empty_calls == EmptyCalls::Counted ? may_be_spent : Terms::kFalse),
                                    can_go_on});
  }
  if (splice_.points[path.end] || !is_tail_call(splice_.code[path.end]) ||
      !is_at(walker_.arrival(path.end + 1), point.piece, point.at + 1))
    return Terms::kFalse;
  call.may_stay_real = true;
  return terms_.all_of(std::array{terms_.equal(zero_extend(terms_, machine.get(3), 4), slot.index()),
                                  adds(terms_.constant(0)), keeps_registers(start, machine, 1, 2), can_go_on});
}

ReplacedCall SeamChecker::check_tail_call(std::size_t line, PiecePoint point) {
  const TailSite& site = graph_.site_at(splice_.pieces[point.piece].function, point.at);
  require(site.array != nullptr, "its array is not known");
  const GlueMachine start = unknown_machine();
  ReplacedCall call;
  prove_paths(
      line, start, SlotLookup(terms_, site, start.get(3)).is_possible(),
      [&](const GluePath& path) { return follows_tail_call(path, point, start, call); },
      "the glue does not do as the tail call would");
  return call;
}

}  // namespace bpftrim
