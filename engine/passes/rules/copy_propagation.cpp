// Copy and constant propagation. It removes a definition by rewriting its users:
//
//   r1 = 0                                          r3 = r9
//   *(u32 *)(r10 - 4) = r1     becomes an           r3 += 14                becomes a load
//                              immediate store      r1 = *(u8 *)(r3 + 9)    at r9 + 23
//
// Users in other blocks are rewritten first, in steps of their own that gain nothing until the definition goes.

#include <algorithm>
#include <map>

#include "passes/rules/alternatives.h"
#include "passes/rules/rules.h"

namespace bpftrim {
namespace {

/// The first line of the run without labels that holds `at`.
Position run_start(const View& view, Position at) {
  while (at > 0 && view[at - 1].op != Op::Label) --at;
  return at;
}

bool land_without(StepAcceptor& acceptor, std::string_view name, Position definition, std::map<Position, Insn> users) {
  const View& view = acceptor.view();
  users[definition] = view[definition];
  std::vector<StepAcceptor::Change> changes;
  for (const auto& [at, insn] : users) {
    if (changes.empty() || run_start(view, at) > changes.back().begin) changes.push_back({at, at});
    StepAcceptor::Change& change = changes.back();
    for (; change.end < at; ++change.end) change.replacement.push_back(view[change.end]);
    ++change.end;
    if (at != definition) change.replacement.push_back(insn);
  }
  std::ranges::stable_partition(changes, [&](const StepAcceptor::Change& change) {
    return definition < change.begin || definition >= change.end;
  });
  return !acceptor.substitute(name, changes);
}

std::string_view name_for(const Insn& definition, const std::map<Position, Insn>& users) {
  if (definition.op == Op::Load) return "reload";
  if (definition.is_copy()) return "copy";
  if (definition.is(Alu::Add)) return "address";
  const Insn& user = users.begin()->second;
  return user.op == Op::Store && user.src == kNoReg ? "immediate-store" : "constant";
}

}  // namespace

bool bypass_definition(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  const Insn& definition = view[at];
  const Footprint& footprint = view.typed().footprint(at);
  const bool adds_constant = definition.is(Alu::Add) && definition.size == 8 && definition.src == kNoReg;
  const bool may_be_known =
      definition.is(Alu::Mov) || definition.op == Op::LoadImm || adds_constant || footprint.space == Space::Stack;
  if (!may_be_known || !is_pure(definition, footprint, acceptor.options().rules)) return false;
  const auto positions = users_of(view, at, {definition.dst});
  if (!positions || positions->empty()) return false;
  if (std::ranges::any_of(*positions, [&](Position user) { return view[user].op == Op::Call || user == at; }))
    return false;

  std::map<Position, Insn> users;
  for (const Position user : *positions) {
    const bool follows_directly = adds_constant && user > at && run_start(view, user) <= at;
    const auto insn = Alternatives(view, user, definition.dst, acceptor.options().rules.isa)
                          .without_register(follows_directly ? std::optional(definition.imm) : std::nullopt);
    if (!insn) return false;
    users[user] = *insn;
  }
  return land_without(acceptor, name_for(definition, users), at, users);
}

bool bypass_spill(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  if (view[at].op != Op::Store || view.typed().footprint(at).space != Space::Stack) return false;
  const auto positions = users_of(view, at, view.typed().footprint(at).place());
  if (!positions || positions->empty()) return false;
  if (std::ranges::any_of(*positions, [&](Position user) { return view[user].op != Op::Load; })) return false;

  std::map<Position, Insn> users;
  for (const Position user : *positions) {
    const auto insn = Alternatives(view, user, kNoReg, acceptor.options().rules.isa).without_stack();
    if (!insn) return false;
    users[user] = *insn;
  }
  return land_without(acceptor, "spill", at, users);
}

}  // namespace bpftrim
