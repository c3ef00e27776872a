#include "passes/vetoes.h"

#include <linux/bpf.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <utility>

#include "analysis/verifier/verifier_model.h"
#include "bpf/kernel_cast.h"
#include "bpf/pruning.h"
#include "passes/lines.h"
#include "proof/step/alignment.h"

// Reasons to refuse a step that is correct, because a verifier or a JIT compiler might not take its result.
//
// A proposer tells the acceptor what to ask the verifier model about: the lines that it substitutes, or the cut from
// which it changes the routes. A recorded step no longer says so, but its kind and the cuts of its certificate do.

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

/// Without CAP_PERFMON, no store may overwrite a part of a spilled pointer, nor before 6.8 of a spilled number. A
/// function that may already do it is taken to have the capability.
bool overwrites_more_spills(const TypedCode& before, const TypedCode& after, KernelVersion oldest) {
  const bool has_more =
      after.stores_into_pointers() > before.stores_into_pointers() ||
      (oldest < KernelVersion{6, 8} && after.stores_into_spills() > 0 && before.stores_into_spills() == 0);
  return has_more && may_load_without_perfmon(before) && may_load_without_perfmon(after);
}

struct Quirk {
  /// Of a reachable line.
  bool (*shows_at)(const View&, Position);
  const char* objection;
};

constexpr std::array kQuirks{
    Quirk{may_divide_by_minus_one, "not every kernel can divide by -1"},
    Quirk{may_load_socket_field_over_context, "not every kernel can load a field of sockops over its pointer"},
    Quirk{is_may_goto_to_next_line, "not every kernel loads a may_goto to the next instruction"},
};

std::array<int, kQuirks.size()> quirks_in(const View& view) {
  std::array<int, kQuirks.size()> counts{};
  for (Position at = 0; at < view.code().size(); ++at) {
    const Insn& insn = view[at];
    const bool is_suspect = insn.alu == Alu::SDiv || insn.alu == Alu::SMod || insn.op == Op::MayGoto ||
                            (insn.op == Op::Load && insn.dst == insn.src);
    for (std::size_t i = 0; is_suspect && i < kQuirks.size(); ++i)
      counts[i] += view.typed().is_reachable(at) && kQuirks[i].shows_at(view, at) ? 1 : 0;
  }
  return counts;
}

constexpr std::size_t kMaxRoutes = 64;

std::optional<std::vector<Route>> routes_from(const Alignment& alignment, Alignment::Side side, Position cut) {
  if (!alignment.is_cut(cut)) return std::nullopt;
  std::vector<Route> routes(1);
  std::vector<Alignment::Cursor> starts{alignment.after_cut(side, cut)};
  for (std::size_t i = 0; i < routes.size(); ++i) {
    for (Alignment::Cursor cursor = starts[i];;) {
      if (routes.size() > kMaxRoutes || routes[i].lines.size() > alignment.line_count()) return std::nullopt;
      const Line line = alignment.read(cursor);
      if (line.insn == nullptr) routes[i].end = line.number;
      if (line.insn == nullptr || line.insn->op == Op::Exit) break;
      routes[i].lines.push_back({line.insn});
      if (line.insn->op == Op::Jump) cursor = alignment.at_label(side, line.insn->label);
      if (!line.insn->is_conditional()) continue;
      routes.push_back(Route(routes[i]));
      routes.back().lines.back().is_taken = true;
      starts.push_back(alignment.at_label(side, line.insn->label));
    }
  }
  return routes;
}

/// Whether a branch always goes one way, unknown to a verifier, and tests what was computed from a number that is
/// checked later. The newest verifiers pass what it shows on to that number.
bool may_bound_source(const View& view, Position branch) {
  const auto is_decided = [&](const ValueAnalysis& known) {
    return !known.at(branch).follow(view[branch], true) || !known.at(branch).follow(view[branch], false);
  };
  RegSet sources = reads(view[branch]);
  RegSet checked = view.liveness().after(branch).checked & ~sources;
  for (Position at = branch; at-- > view.block_at(branch).body;) {
    const RegSet written = writes(view[at]);
    checked &= ~written;
    if ((written & sources) != 0) sources = (sources & ~written) | (only_computes(view[at]) ? reads(view[at]) : 0);
    if ((sources & checked) != 0) return is_decided(view.truth()) && !is_decided(view.derived());
  }
  return false;
}

using namespace std::string_view_literals;

/// These move, merge or rename what a verifier has walked already, and the acceptor does not ask the model about them.
constexpr std::array kStructuralKinds{"advance-pointer"sv, "coalesce"sv,       "copy-exit"sv,     "hoist"sv,
                                      "hoist-side"sv,      "invert-branch"sv,  "merge-checks"sv,  "merge-tails"sv,
                                      "move-blocks"sv,     "pack-stack"sv,     "rename"sv,        "reuse"sv,
                                      "reuse-address"sv,   "share-constant"sv, "turn-branches"sv, "coalesce-spill"sv,
                                      "dead-setting"sv,    "remake-pointer"sv, "reuse-setting"sv, "share-code"sv,
                                      "merge-guards"sv,    "add-checkpoint"sv, "copy-path"sv,     "end-slot"sv,
                                      "forget"sv,          "select"sv};
constexpr std::array kReroutingKinds{"branchless"sv, "choice"sv, "fold-branch"sv, "idle-jump"sv,
                                     "sink"sv,       "switch"sv, "thread-jump"sv};

std::size_t loop_heads_in(const FlowGraph& graph) {
  return std::ranges::count_if(graph.order(), [&](BlockId id) {
    return std::ranges::any_of(graph[id].predecessors, [&](BlockId from) { return graph.is_back_edge(from, id); });
  });
}

Position cut_at_or_before(const View& view, const Step& step, Position at) {
  while (at > 0 && (view[at].op == Op::Label || !is_cut(view, step.certificate, at))) --at;
  return at;
}

/// The cuts that the new code still passes.
std::set<Position> cuts_passed(const Alignment& alignment) {
  std::set<Position> cuts{0};
  std::vector<bool> is_reached(alignment.line_count());
  for (std::vector pending{alignment.after_cut(Alignment::Side::New, 0)}; !pending.empty();) {
    Alignment::Cursor cursor = pending.back();
    pending.pop_back();
    for (bool runs = true; runs;) {
      const Line line = alignment.read(cursor);
      if (line.insn == nullptr) {
        cuts.insert(line.number);
        continue;
      }
      if (is_reached[line.number]) break;
      is_reached[line.number] = true;
      if (line.insn->has_target()) pending.push_back(alignment.at_label(Alignment::Side::New, line.insn->label));
      runs = line.insn->falls_through();
    }
  }
  return cuts;
}

Objection review_routes(const View& view, const Step& step) {
  std::set<Position> unseen = cuts_passed(Alignment(view.code(), view.graph(), step));
  for (const Edit& edit : step.edits) {
    const Position cut = cut_at_or_before(view, step, std::min<Position>(edit.begin, view.code().size() - 1));
    if (unseen.erase(cut) == 0) continue;
    if (Objection objection = objection_to_routes(view, step, cut)) return objection;
  }
  return std::nullopt;
}

Objection review_substitution(const View& view, const Step& step, KernelVersion oldest_kernel) {
  const Position size = view.code().size();
  const Position begin = cut_at_or_before(view, step, std::min(step.edits.front().begin, size - 1));
  Position end = std::max(step.edits.back().end, begin + 1);
  while (end < size && view[end].op != Op::Label && view[end - 1].falls_through() &&
         !is_cut(view, step.certificate, end)) {
    ++end;
  }
  std::vector<Edit> edits = step.edits;
  for (Edit& edit : edits) std::tie(edit.begin, edit.end) = std::pair(edit.begin - begin, edit.end - begin);
  const Code lines = view.lines(begin, end);
  const Code replacement = edited(lines, edits);
  const auto calls_in = [](CodeView code) { return std::ranges::count(code, Op::Call, &Insn::op); };
  if (is_substitution(lines, replacement) && calls_in(lines) == calls_in(replacement)) {
    return verifier_objection(view.verifier_walks(begin), view.typed(), view.liveness(), oldest_kernel,
                              {begin, end, replacement});
  }
  // Dead code is also cleared from all blocks at once, and that is structural.
  return step.name == "dead-code" ? Objection() : "it is of no kind that the verifier model can judge";
}

}  // namespace

// The cast stands for a helper that needs the capability.
bool may_load_without_perfmon(const TypedCode& code) {
  const auto is_cast = [&](const Insn& insn) { return insn.op == Op::Call && cast_part_of(insn, code.environment()); };
  return code.environment().hook != Hook::Numbers && std::ranges::none_of(code.code(), is_cast);
}

bool is_substitution(CodeView before, CodeView after) {
  const auto control_of = [](CodeView code) {
    std::vector<std::pair<Op, Label>> control;
    for (const Insn& insn : code) {
      if (insn.has_target() || insn.op == Op::Label || insn.op == Op::Exit) control.emplace_back(insn.op, insn.label);
    }
    return control;
  };
  const auto runs_on = [&](const Insn& insn) {
    return insn.op != Op::Label && (insn.falls_through() || &insn == &before.back());
  };
  return std::ranges::all_of(before, runs_on) && control_of(before) == control_of(after);
}

Objection objection_to_quirks(const View& before, const Step& step, const View& after, KernelVersion oldest,
                              bool has_perfmon) {
  if (!has_perfmon && overwrites_more_spills(before.typed(), after.typed(), oldest))
    return "without CAP_PERFMON, a verifier lets no store overwrite a part of a spill";
  const auto counts = quirks_in(after);
  for (std::size_t i = 0; i < kQuirks.size(); ++i) {
    if (counts[i] > 0 && counts[i] > quirks_in(before)[i]) return kQuirks[i].objection;
  }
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

Objection objection_to_routes(const View& view, const Step& step, Position cut) {
  for (const Edit& edit : step.edits) {
    for (Position at = edit.begin; at < edit.end; ++at) {
      if (view[at].op == Op::Branch && view.typed().is_reachable(at) && may_bound_source(view, at))
        return "it drops a test that may be the verifier's bound of a related number";
    }
  }
  const Alignment alignment(view.code(), view.graph(), step);
  const auto before = routes_from(alignment, Alignment::Side::Old, cut);
  const auto after = routes_from(alignment, Alignment::Side::New, cut);
  if (!before || !after) return "it has too many routes";
  return objection_to_routes(view.verifier_walks(cut), view.liveness(), *before, *after);
}

bool is_substitution_kind(std::string_view name) {
  return !is_call_step(name) &&
         std::ranges::count(kStructuralKinds, name) + std::ranges::count(kReroutingKinds, name) == 0;
}

Objection review_step(const View& before, const Step& step, const View& after, KernelVersion oldest_kernel) {
  if (Objection objection = objection_to_quirks(before, step, after, oldest_kernel)) return objection;
  if (step.name == "share-code" || step.name == "merge-guards") {
    if (loop_heads_in(after.graph()) > loop_heads_in(before.graph())) return "it closes a loop";
    if (!are_pruned_alike(before.typed(), after.typed()))
      return "a loader would keep maps or programs that its configuration leaves dead";
  }
  if (step.edits.empty() || std::ranges::count(kStructuralKinds, step.name) > 0) return std::nullopt;
  return std::ranges::count(kReroutingKinds, step.name) > 0 ? review_routes(before, step)
                                                            : review_substitution(before, step, oldest_kernel);
}

}  // namespace bpftrim
