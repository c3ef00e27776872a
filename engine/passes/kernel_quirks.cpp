#include "passes/kernel_quirks.h"

#include <linux/bpf.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include "analysis/verifier/bounded_uses.h"

namespace bpftrim {
namespace {

Number operand_at(const View& view, Position at) {
  const Value operand = view.truth().at(at).operand(view[at]);
  NumberDomain numbers;
  return zero_extend(numbers, operand.nature == Nature::Pointer ? Number{} : operand.number, view[at].size);
}

/// Without the fix for CVE-2024-49888, x86 traps if the dividend is the least number.
bool may_divide_by_minus_one(const View& view, Position at) {
  const Insn& insn = view[at];
  return (insn.is(Alu::SDiv) || insn.is(Alu::SMod)) && insn.src != kNoReg &&
         operand_at(view, at).contains(size_mask(insn.size));
}

/// Without the fix for CVE-2026-53078, a request socket leaves the pointer in the register, where it should give zero.
bool may_load_socket_field_over_context(const View& view, Position at) {
  const Insn& insn = view[at];
  const Hook hook = view.typed().environment().hook;
  return insn.op == Op::Load && insn.dst == insn.src && (hook == Hook::Other || hook == Hook::Unknown) &&
         std::cmp_greater_equal(insn.off, offsetof(bpf_sock_ops, snd_cwnd)) &&
         std::cmp_less_equal(insn.off, offsetof(bpf_sock_ops, sk)) &&
         view.typed().types_at(at).regs[insn.src].may_be(kind::kContext);
}

/// The first verifiers with `may_goto`, 6.12 among them, refuse an offset of zero.
bool is_may_goto_to_next_line(const View& view, Position at) {
  if (view[at].op != Op::MayGoto) return false;
  for (Position next = at + 1; next < view.code().size() && view[next].op == Op::Label; ++next) {
    if (view[next].label == view[at].label) return true;
  }
  return false;
}

bool may_load_without_perfmon(const TypedCode& code) { return code.environment().hook != Hook::Numbers; }

/// Without CAP_PERFMON, no store may overwrite a part of a spilled pointer, nor before 6.8 of a spilled number. A
/// function that may already do it is taken to have the capability.
bool overwrites_more_spills(const TypedCode& before, const TypedCode& after, KernelVersion oldest) {
  if (!may_load_without_perfmon(before)) return false;
  return after.stores_into_pointers() > before.stores_into_pointers() ||
         (oldest < KernelVersion{6, 8} && after.stores_into_spills() > 0 && before.stores_into_spills() == 0);
}

struct Quirk {
  /// Of a reachable line.
  bool (*shows_at)(const View&, Position);
  const char* objection;

  [[nodiscard]] int count_in(const View& view) const {
    int count = 0;
    for (Position at = 0; at < view.code().size(); ++at)
      count += view.typed().is_reachable(at) && shows_at(view, at) ? 1 : 0;
    return count;
  }
};

constexpr std::array kQuirks{
    Quirk{may_divide_by_minus_one, "not every kernel can divide by -1"},
    Quirk{may_load_socket_field_over_context, "not every kernel can load a field of sockops over its pointer"},
    Quirk{is_may_goto_to_next_line, "not every kernel loads a may_goto to the next instruction"},
};

}  // namespace

Objection objection_to_quirks(const View& before, const Step& step, const View& after, KernelVersion oldest) {
  if (overwrites_more_spills(before.typed(), after.typed(), oldest))
    return "without CAP_PERFMON, a verifier lets no store overwrite a part of a spill";
  for (const Quirk& quirk : kQuirks) {
    const int count = quirk.count_in(after);
    if (count > 0 && count > quirk.count_in(before)) return quirk.objection;
  }
  if (!has_bounded_uses(after.typed())) return std::nullopt;
  if (loosens_bounded_use(before.typed(), before.derived(), after.typed(), after.derived()))
    return "the verifier would lose the bounds of an offset or a size";
  // A step without facts holds in any state, and so also in those of a mispredicted branch.
  const bool has_facts =
      std::ranges::any_of(step.certificate, [](const auto& cut) { return !cut.second.facts.empty(); });
  if (has_facts && may_load_without_perfmon(before.typed()) &&
      loosens_bounded_use(before.typed(), before.derived_speculatively(), after.typed(), after.derived_speculatively()))
    return "without CAP_PERFMON, the verifier would lose the bounds of an offset on a speculative path";
  return std::nullopt;
}

}  // namespace bpftrim
