#include "passes/seccomp/assembler.h"

#include <ranges>

namespace bpftrim {
namespace {

std::uint32_t index_of(FilterLabel label) { return static_cast<std::uint32_t>(label); }

Filter without_unreached(const Filter& filter, std::size_t entry) {
  std::vector<bool> is_reached(filter.size());
  std::vector<std::uint32_t> kept_before(filter.size() + 1);
  is_reached[entry] = true;
  for (std::size_t at = 0; at < filter.size(); ++at) {
    const ClassicInsn& insn = filter[at];
    kept_before[at + 1] = kept_before[at] + (is_reached[at] ? 1 : 0);
    if (!is_reached[at] || insn.is_return()) continue;
    is_reached[at + 1 + (insn.is_goto() ? insn.k : insn.jt)] = true;
    if (insn.is_branch()) is_reached[at + 1 + insn.jf] = true;
  }
  Filter kept;
  for (std::size_t at = 0; at < filter.size(); ++at) {
    if (!is_reached[at]) continue;
    const auto shortened = [&](std::uint32_t offset) { return kept_before[at + 1 + offset] - kept_before[at + 1]; };
    ClassicInsn& insn = kept.emplace_back(filter[at]);
    if (insn.is_goto()) insn.k = shortened(insn.k);
    insn.jt = shortened(insn.jt);
    insn.jf = shortened(insn.jf);
  }
  return kept;
}

}  // namespace

FilterLabel FilterAssembler::push(const ClassicInsn& insn) {
  if (reversed_.size() > std::size_t{2} * BPF_MAXINSNS) throw FilterTooLarge();
  reversed_.push_back(insn);
  return static_cast<FilterLabel>(reversed_.size() - 1);
}

std::uint32_t FilterAssembler::distance(FilterLabel label) const { return reversed_.size() - 1 - index_of(label); }

FilterLabel FilterAssembler::near(FilterLabel label, std::uint32_t reach) {
  FilterLabel& nearest = nearest_.try_emplace(label, label).first->second;
  if (distance(nearest) <= reach) return nearest;
  const ClassicInsn target = reversed_[index_of(label)];
  return nearest = push(target.is_return() ? target : ClassicInsn{.code = BPF_JMP | BPF_JA, .k = distance(label)});
}

FilterLabel FilterAssembler::return_constant(std::uint32_t value) {
  if (!returns_.contains(value)) returns_[value] = push({.code = BPF_RET | BPF_K, .k = value});
  return returns_[value];
}

FilterLabel FilterAssembler::return_a() { return push({.code = BPF_RET | BPF_A}); }

FilterLabel FilterAssembler::before(const Filter& instructions, FilterLabel next) {
  if (instructions.empty()) return next;
  FilterLabel first = near(next, 0);
  for (const ClassicInsn& insn : std::views::reverse(instructions)) first = push({.code = insn.code, .k = insn.k});
  return first;
}

FilterLabel FilterAssembler::branch(std::uint16_t code, std::uint32_t k, FilterLabel yes, FilterLabel no) {
  constexpr std::uint32_t kReach = 255;
  if (yes == no) return yes;
  yes = near(yes, kReach - 1);  // The other may need an instruction too.
  no = near(no, kReach);
  return push({code, static_cast<std::uint8_t>(distance(yes)), static_cast<std::uint8_t>(distance(no)), k});
}

FilterLabel FilterAssembler::past(const ClassicInsn& load, FilterLabel label) const {
  return reversed_[index_of(label)] == load ? FilterLabel{index_of(label) - 1} : label;
}

Filter FilterAssembler::finish(FilterLabel entry) const {
  return without_unreached({reversed_.rbegin(), reversed_.rend()}, distance(entry));
}

}  // namespace bpftrim
