#include "passes/stochastic/window_pattern.h"

#include <algorithm>
#include <bit>

#include "support/hash.h"

namespace bpftrim {
namespace {

std::uint64_t hash_of(const Number& n) {
  return mix(mix(n.bits.value, n.bits.unknown), n.umin * 3 + n.umax * 5 + static_cast<std::uint64_t>(n.smin) * 7 +
                                                    static_cast<std::uint64_t>(n.smax) * 11);
}

/// Gives each register its place in `names`, and adds those that are new.
void number_registers(Insn& insn, std::vector<Reg>& names) {
  for (Reg* reg : {&insn.dst, &insn.src}) {
    if (*reg >= kFramePointer) continue;
    if (std::ranges::count(names, *reg) == 0) names.push_back(*reg);
    *reg = std::ranges::find(names, *reg) - names.begin();
  }
}

}  // namespace

WindowPattern::WindowPattern(const Window& window, const Rules& rules) : window_(window), key_(rules.isa) {
  Evaluator evaluator = window.start;
  RegSet read = 0;
  RegSet written = 0;
  for (std::size_t i = 0; i < window.body.size(); ++i) {
    const Insn& insn = window.body[i];
    const Footprint& footprint = window.view->typed().footprint(window.members[i]);
    add_line(insn, footprint, evaluator.state());
    evaluator.run(insn, footprint);
    read |= reads(insn) & ~written;
    written |= writes(insn);
    const bool is_needed = footprint.space == Space::Shared && !rules.merge_shared && !rules.atomic_add;
    slack_ += is_needed || insn.op == Op::Branch ? 0 : insn.slots();
    kind_ |= std::uint64_t{1} << (insn.op == Op::Alu ? static_cast<int>(insn.alu) : 32 + static_cast<int>(insn.op));
  }
  slack_ = std::max(0, slack_ - std::popcount<RegSet>(written & window.live_out.registers()));
  for (const Reg reg : registers_) {
    if ((read & reg_bit(reg)) != 0 || window.live_out.has(reg)) add_value(window.start.state().regs[reg]);
    key_ = mix(key_ + (window.live_out.checked >> reg & 1), window.live_out.bits[reg]);
  }
  // A register that holds one of the results already is a way to do without the rest.
  for (Reg reg = 0; reg < kFramePointer; ++reg) {
    if ((written & reg_bit(reg)) != 0 && evaluator.state().regs[reg].is_constant())
      add_value(evaluator.state().regs[reg]);
  }
}

void WindowPattern::add_line(const Insn& insn, const Footprint& footprint, const State& state) {
  Insn general = insn;
  general.label = 0;
  number_registers(general, registers_);
  if (insn.accesses_memory()) {
    if (!origins_[insn.base()]) origins_[insn.base()] = insn.off;
    general.off = static_cast<std::int16_t>(insn.off - *origins_[insn.base()]);
    const Value& base = state.regs[insn.base()];
    const std::uint64_t address = base.delta + insn.off;
    auto region = std::ranges::find(regions_, base.id, &decltype(regions_)::value_type::first);
    if (region == regions_.end()) region = regions_.emplace(region, base.id, address);
    const KnownBits place = NumberDomain::apply(Prim::Add, base.number, Number::of(insn.off)).bits;
    key_ = mix(key_ + (region - regions_.begin()),
               (address - region->second) << 6 | (place.value & 7) << 3 | (place.unknown & 7));
  }
  key_ = mix(key_, hash_of(general) + static_cast<int>(footprint.space));
  if (footprint.space != Space::Stack) return;
  const Place place = footprint.place();
  const Live& live = window_.live_out;
  add_value(window_.start.state().read(place));
  for (int byte = place.begin; byte < place.begin + place.size; ++byte)
    key_ = key_ * 5 + (live.stack[byte] ? 1 : 0) + (live.checked_stack[byte] || live.array_keys[byte] ? 2 : 0);
}

/// What is known of a value, and which registers hold it or something near it.
void WindowPattern::add_value(const Value& value) {
  key_ = mix(key_ + static_cast<int>(value.nature), value.nature == Nature::Pointer ? 0 : hash_of(value.number));
  std::uint64_t holders = 0;
  for (Reg reg = 0; reg < kRegisterCount; ++reg) {
    const Value& held = window_.start.state().regs[reg];
    if (held.id != value.id && !held.equals(value)) continue;
    const auto name = std::ranges::find(registers_, reg) - registers_.begin();
    holders += mix(name, held.equals(value) ? 0 : held.delta - value.delta);
  }
  key_ = mix(key_, holders);
}

std::optional<Code> WindowPattern::generalized(CodeView body) const {
  std::vector<Reg> names = registers_;
  RegSet known = reg_bit(kFramePointer);
  for (const Reg reg : registers_) known |= reg_bit(reg);
  Code peephole;
  for (Insn insn : body) {
    if ((reads(insn) & ~known) != 0 || (insn.accesses_memory() && !origins_[insn.base()])) return std::nullopt;
    known |= writes(insn);
    if (insn.accesses_memory()) insn.off = static_cast<std::int16_t>(insn.off - *origins_[insn.base()]);
    number_registers(insn, names);
    peephole.push_back(insn);
  }
  return peephole;
}

std::optional<Code> WindowPattern::specialized(CodeView peephole) const {
  std::vector<Reg> names = registers_;
  for (Reg reg = 0; reg < kFramePointer; ++reg) {
    if (!window_.live_out.has(reg) && std::ranges::count(names, reg) == 0) names.push_back(reg);
  }
  Code body;
  for (Insn insn : peephole) {
    for (Reg* reg : {&insn.dst, &insn.src}) {
      if (*reg < kFramePointer && *reg >= names.size()) return std::nullopt;
      if (*reg < kFramePointer) *reg = names[*reg];
    }
    if (insn.accesses_memory()) insn.off = static_cast<std::int16_t>(insn.off + origins_[insn.base()].value_or(0));
    if (insn.has_target()) insn.label = last().label;
    body.push_back(insn);
  }
  return body;
}

}  // namespace bpftrim
