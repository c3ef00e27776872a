#include "passes/rules/frozen_values.h"

#include <algorithm>

#include "bpf/frozen_data.h"
#include "passes/rules/alternatives.h"
#include "passes/rules/rules.h"

namespace bpftrim {
namespace {

Insn without_registers(Insn insn) {
  insn.dst = 0;
  if (insn.src != kNoReg) insn.src = 0;
  return insn;
}

}  // namespace

std::vector<Position> sure_recipe(const View& view, Position at) {
  const Environment& environment = view.typed().environment();
  const bool may_be_one = view[at].op == Op::Load ? view.typed().footprint(at).space == Space::Shared
                                                  : only_computes(view[at]) && reads(view[at]) == writes(view[at]);
  if (!may_be_one || std::ranges::none_of(environment.references, &Reference::frozen_bytes)) return {};
  std::vector<Position> recipe = frozen_recipe(view.code(), at, environment);
  if (recipe.empty() || recipe[1] < view.block_at(at).body) return {};
  const bool is_sure =
      recipe[0] >= view.block_at(at).body ||
      definitions_reaching(view, lines_before(view, recipe[1]), view[recipe[1]].src) == std::set{recipe[0]};
  return is_sure ? recipe : std::vector<Position>{};
}

bool give_same_frozen_value(const View& view, Position a, Position b) {
  const auto outline = [&](Position at) { return without_registers(view[at]); };
  return outline(a) == outline(b) &&
         std::ranges::equal(sure_recipe(view, a), sure_recipe(view, b), {}, outline, outline);
}

bool may_feed_prediction(const View& view, const std::vector<Position>& recipe) {
  if (recipe.size() > 3 || (recipe.size() == 3 && !view[recipe.back()].is(Alu::And))) return false;
  const Reg reg = view[recipe.back()].dst;
  const auto users = users_of(view, recipe.back(), {reg});
  return !users || std::ranges::any_of(*users, [&](Position user) {
    const Insn& insn = view[user];
    if (insn.is(Alu::And) && insn.src == kNoReg) return (view.liveness().after(user).checked & reg_bit(reg)) != 0;
    if (insn.op != Op::Branch) return false;
    return insn.src == kNoReg ||
           view.truth().at(user).state().regs[insn.dst == reg ? insn.src : insn.dst].is_constant();
  });
}

bool claim_held(Draft& draft, const View& view, Position at, const HeldAddress& holder) {
  std::set<Position> seen;
  for (std::vector<Position> pending{at}; !pending.empty();) {
    const Position line = pending.back();
    pending.pop_back();
    if (line == 0) return false;
    if (view.block_at(line).body == line) {
      std::vector<HeldAddress>& claims = draft.certificate[line].addresses;
      if (std::ranges::count(claims, holder.reg, &HeldAddress::reg) == 0) claims.push_back(holder);
    }
    for (const Position before : lines_before(view, line)) {
      if ((writes(view[before]) & reg_bit(holder.reg)) == 0 && seen.insert(before).second) pending.push_back(before);
    }
  }
  return true;
}

bool claim_recipe(Draft& draft, const View& view, const std::vector<Position>& recipe) {
  return !recipe.empty() && claim_held(draft, view, recipe[1], {view[recipe[1]].src, recipe[0]});
}

void replace_recipe(Draft& draft, const View& view, const std::vector<Position>& recipe, Code lines) {
  draft.replace(recipe.back(), std::move(lines));
  for (std::size_t i = recipe.size() - 1; i-- > 0;) {
    if (users_of(view, recipe[i], {view[recipe[i]].dst}) != std::vector{recipe[i + 1]}) break;
    draft.erase(recipe[i]);
  }
}

bool remove_dead_frozen_load(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  if ((view[at].op != Op::Load && view[at].op != Op::LoadImm) || view.liveness().after(at).has(view[at].dst))
    return false;
  Draft draft(view, "dead-setting");
  if (loads_frozen_address(view[at], view.typed().environment())) {
    draft.erase(at);
  } else if (const std::vector<Position> recipe = sure_recipe(view, at); claim_recipe(draft, view, recipe)) {
    replace_recipe(draft, view, recipe, {});
  } else {
    return false;
  }
  return acceptor.attempt(draft);
}

}  // namespace bpftrim
