#include "passes/rules/alternatives.h"

#include <algorithm>

#include "bpf/encoding.h"

namespace bpftrim {
namespace {

constexpr std::size_t kMaxUsers = 48;

std::optional<std::int32_t> immediate(const Value& value, int size) {
  const auto imm = static_cast<std::int32_t>(value.number.umin);
  const bool fits = value.is_constant() && ((std::int64_t{imm} ^ value.number.umin) & size_mask(size)) == 0;
  return fits ? std::optional(imm) : std::nullopt;
}

}  // namespace

std::optional<std::vector<Position>> users_of(const View& view, Position definition, Place place) {
  const StackSet bytes = place.bytes();
  std::vector<Position> users;
  std::set<Position> seen;
  for (std::vector<Position> pending{definition + 1}; !pending.empty();) {
    Position at = pending.back();
    pending.pop_back();
    for (; view[at].op != Op::Label || seen.insert(at).second; ++at) {
      const Live& live = view.liveness().before(at);
      if (place.is_register() ? !live.has(place.reg) : (live.stack & bytes).none()) break;
      const Footprint& footprint = view.typed().footprint(at);
      const bool reads_stack = std::ranges::any_of(footprint.spans(), [&](const StackSpan& span) {
        return span.use != StackSpan::Use::Overwrite && !place.is_register() && (span.bytes() & bytes).any();
      });
      if (reads_stack || (footprint.registers & reg_bit(place.reg)) != 0) users.push_back(at);
      if (users.size() > kMaxUsers) return std::nullopt;
      if (view[at].has_target()) pending.push_back(view.target_of(at).begin);
      if (!view[at].falls_through() || (writes(view[at]) & reg_bit(place.reg)) != 0) break;
    }
  }
  return users;
}

/// A live register is best, since using it keeps nothing else alive.
template <class Suits>
std::optional<Reg> Alternatives::find_register(Suits suits) const {
  std::optional<Reg> found;
  for (Reg reg = kRegisterCount; reg-- > 0;) {
    if (reg == avoided_ || !suits(state_.regs[reg])) continue;
    if (live_.has(reg) || reg == kFramePointer) return reg;
    found = reg;
  }
  return found;
}

Alternatives::Alternatives(const View& view, Position at, Reg avoided, int isa)
    : insn_(view[at]),
      footprint_(view.typed().footprint(at)),
      live_(view.liveness().before(at)),
      state_(view.truth().at(at).state()),
      avoided_(avoided),
      isa_(isa) {}

std::optional<Insn> Alternatives::without_register(std::optional<std::int64_t> own_offset) const {
  Insn insn = insn_;
  if (insn.op == Op::Call || insn.op == Op::Exit || insn.op == Op::LoadPacket || insn.op == Op::Cast)
    return std::nullopt;
  const bool is_base = insn.accesses_memory() && insn.base() == avoided_;
  if (insn.op == Op::Branch && insn.dst == avoided_ && insn.src != kNoReg) {
    std::swap(insn.dst, insn.src);
    insn.cond = mirrored(insn.cond);
  }
  if (insn.op != Op::Load && insn.src == avoided_ && !replace_operand(insn)) return std::nullopt;
  if (is_base && !replace_base(insn, own_offset)) return std::nullopt;
  if (insn.op == Op::Branch && !finish_branch(insn)) return std::nullopt;
  const bool still_reads = (reads(insn) & reg_bit(avoided_)) != 0 && !(is_base && own_offset);
  return still_reads || !is_valid(insn) ? std::nullopt : std::optional(insn);
}

std::optional<Insn> Alternatives::without_stack() const {
  if (insn_.op != Op::Load || footprint_.space != Space::Stack || insn_.sign_extends) return std::nullopt;
  const Value value = state_.read(footprint_.place());
  if (const auto imm = immediate(value, 8)) return make_alu(Alu::Mov, 8, insn_.dst, imm_operand(*imm));
  const auto holder = find_register([&](const Value& other) { return other.equals(value); });
  return holder ? std::optional(make_copy(insn_.dst, *holder)) : std::nullopt;
}

std::optional<std::pair<Reg, std::int64_t>> Alternatives::find_relative() const {
  const Value& value = state_.regs[avoided_];
  const auto reg = find_register([&](const Value& other) { return other.id == value.id && !other.is_past_end; });
  if (!reg) return std::nullopt;
  return std::pair(*reg, static_cast<std::int64_t>(value.delta - state_.regs[*reg].delta));
}

std::optional<Reg> Alternatives::find_copy() const {
  return find_register([&](const Value& other) { return other.equals(state_.regs[avoided_]); });
}

bool Alternatives::replace_operand(Insn& insn) const {
  const auto imm = immediate(state_.regs[avoided_], insn.size);
  const bool takes_immediate =
      insn.op != Op::Atomic && (insn.op != Op::Store || (insn.ref == kNoRef && footprint_.space != Space::Context));
  Insn with_immediate = insn;
  with_immediate.src = kNoReg;
  with_immediate.imm = imm.value_or(0);
  if (imm && takes_immediate && isa_level(with_immediate) <= isa_) {
    insn = with_immediate;
    return true;
  }
  const auto copy = insn.op == Op::Atomic && writes(insn) != 0 ? std::nullopt : find_copy();
  insn.src = copy.value_or(avoided_);
  return copy.has_value();
}

bool Alternatives::replace_base(Insn& insn, std::optional<std::int64_t> own_offset) const {
  const Value& address = state_.regs[avoided_];
  const bool may_shift = insn.ref == kNoRef && footprint_.space != Space::Context &&
                         footprint_.space != Space::Unknown && insn.op != Op::Atomic;
  auto base = find_copy();
  if (!base && may_shift) {
    base = find_register([&](const Value& other) {
      return other.id == address.id && !other.is_past_end &&
             std::in_range<std::int16_t>(static_cast<std::int64_t>(address.delta - other.delta) + insn.off);
    });
  }
  if (base) {
    insn.off += address.delta - state_.regs[*base].delta;
    (insn.op == Op::Load ? insn.src : insn.dst) = *base;
    return true;
  }
  if (!own_offset || !may_shift || !std::in_range<std::int16_t>(*own_offset + insn.off)) return false;
  insn.off += *own_offset;
  return true;
}

bool Alternatives::finish_branch(Insn& insn) const {
  if (insn.dst == avoided_) insn.dst = find_copy().value_or(avoided_);
  if (insn.src != kNoReg && insn_.dst == avoided_ && insn_.src != kNoReg) {
    std::swap(insn.dst, insn.src);
    insn.cond = mirrored(insn.cond);
  }
  return isa_level(insn) <= std::max(isa_, isa_level(insn_));
}

}  // namespace bpftrim
