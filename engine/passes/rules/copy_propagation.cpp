#include <algorithm>
#include <map>

#include "passes/rules/alternatives.h"
#include "passes/rules/colouring.h"
#include "passes/rules/rules.h"

// Copy and constant propagation. It removes a definition by rewriting its users:
//
//   r1 = 0                                          r3 = r9
//   *(u32 *)(r10 - 4) = r1     becomes an           r3 += 14                becomes a load
//                              immediate store      r1 = *(u8 *)(r3 + 9)    at r9 + 23
//
// Users in other blocks are rewritten first, in steps of their own that gain nothing until the definition goes.
//
// Lets the users of a pointer work from its copy, so that the copy needs no register of its own:
//
//   r3 = r1                                r1 += 14
//   r3 += 14                    becomes    if r1 > r2 goto L1
//   if r3 > r2 goto L1                     r4 = *(u16 *)(r1 - 2)
//   r4 = *(u16 *)(r1 + 12)

namespace bpftrim {
namespace {

/// The first line of the run without labels that holds `at`, as far as it is within reach.
Position run_start(const View& view, Position at) {
  const Position farthest = at - std::min(at, kMaxReach);
  while (at > farthest && view[at - 1].op != Op::Label) --at;
  return at;
}

bool land_without(StepAcceptor& acceptor, std::string_view name, Position definition, std::map<Position, Insn> users) {
  const View& view = acceptor.view();
  users[definition] = view[definition];
  std::vector<Change> changes;
  for (const auto& [at, insn] : users) {
    if (changes.empty() || run_start(view, at) > changes.back().begin) changes.push_back({at, at});
    Change& change = changes.back();
    for (; change.end < at; ++change.end) change.replacement.push_back(view[change.end]);
    ++change.end;
    if (at != definition) change.replacement.push_back(insn);
  }
  std::ranges::stable_partition(
      changes, [&](const Change& change) { return definition < change.begin || definition >= change.end; });
  return !acceptor.substitute(name, changes);
}

std::string_view name_for(const Insn& definition, const std::map<Position, Insn>& users) {
  if (definition.op == Op::Load) return "reload";
  if (definition.is_copy()) return "copy";
  if (definition.is(Alu::Add)) return "address";
  const Insn& user = users.begin()->second;
  return user.op == Op::Store && user.src == kNoReg ? "immediate-store" : "constant";
}

/// The user of a pointer, in terms of another register that points into the same memory.
std::optional<Change> without_pointer(const View& view, Position at, Reg pointer, int isa) {
  const Alternatives alternatives(view, at, pointer, isa);
  if (const auto insn = alternatives.without_register(std::nullopt)) return Change{at, at + 1, {*insn}};
  const Insn& user = view[at];
  const auto relative = alternatives.find_relative();
  if (!relative || !(user.is_copy() || (user.is(Alu::Add) && user.size == 8 && user.dst == pointer)))
    return std::nullopt;
  auto [base, offset] = *relative;
  Change change{at, user.is_copy() ? at + 1 : at};
  if (const Insn& next = view[change.end];
      next.ref == kNoRef && next.src == kNoReg && next == make_alu(Alu::Add, 8, user.dst, imm_operand(next.imm))) {
    offset += next.imm;
    ++change.end;
  }
  if (base != user.dst) change.replacement.push_back(make_copy(user.dst, base));
  if (offset != 0) change.replacement.push_back(make_alu(Alu::Add, 8, user.dst, imm_operand(offset)));
  if (change.end == at) change.replacement.push_back(view[change.end++]);
  return change;
}

bool rebase_users(StepAcceptor& acceptor, Position copy) {
  const std::shared_ptr<const View> view = acceptor.shared_view();
  const Reg source = (*view)[copy].src;
  auto users = (*view)[copy].is_copy() ? users_of(*view, copy, {source}) : std::nullopt;
  if (!users || std::ranges::count(*users, copy) > 0) return false;
  std::ranges::sort(*users, std::greater{});
  std::vector<Change> changes;
  for (const Position user : *users) {
    auto change = without_pointer(*view, user, source, acceptor.rules().isa);
    if (!change) return false;
    changes.push_back(std::move(*change));
  }
  acceptor.look_at(copy);
  return std::ranges::all_of(changes, [&](const Change& change) { return acceptor.land("rebase", change); });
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

bool retire_source(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  const Insn& copy = view[at];
  if (!copy.is_copy() || copy.src == kFramePointer || !view.liveness().after(at).has(copy.src)) return false;
  if (!view.typed().types_at(at).regs[copy.src].may_be(kind::kPacket | kind::kShared)) return false;
  const Webs& webs = view.webs();
  const WebId source = webs.before(at, copy.src);
  if (webs[webs.written(at)].is_fixed || !acceptor.is_new("rebase", at)) return false;
  if (acceptor.attempt([&] { return rebase_users(acceptor, at); })) return true;

  // The copy may need a register that nothing else takes for as long as the source lived.
  Colouring::Obstacles obstacles{webs.rivals_of(source), webs[source].clobbered};
  std::ranges::replace(obstacles.rivals, webs.written(at), source);
  Colouring colouring(view, false);
  return colouring.unite({webs.written(at)}, obstacles) && colouring.renames_any() && acceptor.attempt([&] {
    return acceptor.land(colouring.draft("rename")) && rebase_users(acceptor, acceptor.moved(at));
  });
}

}  // namespace bpftrim
