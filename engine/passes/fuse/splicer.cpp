// The pieces stand one after the other, each member's followed by its seam:
//
//     r9 = r1                      the context, for later members
//     ...                          the first member, in which `exit` has become `goto seam`,
//     if w3 == 4 goto piece        and a tail call a choice among the slots
//     ...
//   seam:
//     if w0 != -1 goto out         the hook's rule
//     r1 = r9
//     ...                          the second member
//   out:
//     exit

#include <fmt/core.h>
#include <linux/bpf.h>
#include <linux/pkt_cls.h>

#include <algorithm>
#include <bit>
#include <ranges>
#include <utility>

#include "bpf/encoding.h"
#include "bpf/helpers.h"
#include "passes/fuse/plan.h"
#include "proof/splice/guard.h"
#include "proof/splice/traits.h"

namespace bpftrim {
namespace {

constexpr Reg kIndex = 3;

bool has_short_branches(const TailGraph& graph, const std::vector<Stage>& stages) {
  return std::ranges::any_of(stages, [&](const Stage& stage) {
    return std::ranges::any_of(stage.functions,
                               [&](std::size_t index) { return isa_level(graph.function(index).code) >= 3; });
  });
}

class Splicer {
 public:
  Splicer(const TailGraph& graph, const SpliceGoal& goal, const std::vector<Stage>& stages, const ClearedSlots& cleared)
      : graph_(graph),
        goal_(goal),
        stages_(stages),
        cleared_(cleared),
        has_short_branches_(has_short_branches(graph, stages)) {
    for (std::size_t member = 0; member < stages.size(); ++member) {
      splice_.counts.push_back(stages[member].counts);
      for (const std::size_t function : stages[member].functions) splice_.pieces.push_back({function, member});
    }
    entries_ = new_labels(splice_.pieces.size());
    seams_ = new_labels(stages.size());
    exit_ = new_labels();
  }

  std::variant<Splice, std::string> splice(bool has_spare) && {
    place_state(has_spare);
    if (auto problem = frame_problem()) return *problem;
    if (goal_.rule && goal_.rule->is_in_front) add_way_to_members();
    if (splice_.context) add(make_save(*splice_.context, 1));
    if (splice_.verdict) update(*splice_.verdict, Alu::Mov, imm_operand(goal_.rule->has_flag ? 3 : 1));
    std::size_t piece = 0;
    for (std::size_t member = 0; member < stages_.size(); ++member) {
      // Entering a piece counts as a call, also the first time.
      if (stages_[member].counts) update(*splice_.counter, Alu::Mov, imm_operand(-1));
      for (std::size_t i = 0; i < stages_[member].functions.size(); ++i) add_piece(piece++);
      add(make_label(seams_ + member));
      if (goal_.rule) add_seam(member);
    }
    add(make_label(exit_));
    add(make_exit());
    move_fallbacks_last();
    // Old verifiers refuse a loop that is closed by falling through.
    tidy(!splice_.counter);
    if (encoding_problem(splice_.code)) return "its jumps would be too long";
    return std::move(splice_);
  }

 private:
  /// The first of `count` labels that are not yet in use.
  Label new_labels(Label count = 1) { return (next_label_ += count) - count; }

  void add(const Insn& insn, std::optional<PiecePoint> point = std::nullopt) {
    splice_.code.push_back(insn);
    splice_.points.push_back(point);
  }

  /// place = place `alu` operand. It may use r0, or r5 if r0 is the operand.
  void update(Place place, Alu alu, Operand operand) {
    if (place.is_register()) return add(make_alu(alu, 8, place.reg, operand));
    // Old verifiers know the value of a register that was stored, but not that of an immediate.
    const Reg scratch = operand.reg == 0 ? 5 : 0;
    if (alu != Alu::Mov) add(make_restore(scratch, place));
    add(make_alu(alu, 8, scratch, operand));
    add(make_save(place, scratch));
  }

  /// `cond` compares the guard with the tag.
  void branch_on_guard(Cond cond, Label label) {
    add(make_guard_address(0));
    add(make_guard_load(0));
    add(make_branch(cond, 8, 0, imm_operand(goal_.guard_tag), label));
  }

  void add_way_to_members() {
    const Label is_on = new_labels();
    branch_on_guard(Cond::Eq, is_on);
    add(make_alu(Alu::Mov, 8, 0, imm_operand(-1)));
    add(make_exit());
    add(make_label(is_on));
  }

  /// Makes `branch_on_low_half` right for the register, which keeps those bits.
  void prepare_low_half(Reg reg, bool for_negative_values = false) {
    if (has_short_branches_) return;
    if (!for_negative_values) return add(make_alu(Alu::Mov, 4, reg, reg_operand(reg)));
    add(make_alu(Alu::Lsh, 8, reg, imm_operand(32)));
    add(make_alu(Alu::Arsh, 8, reg, imm_operand(32)));
  }

  void branch_on_low_half(Cond cond, Reg reg, std::int64_t value, Label label) {
    add(make_branch(cond, has_short_branches_ ? 4 : 8, reg, imm_operand(value), label));
  }

  void keep_only(const std::vector<bool>& kept) {
    const Code code = std::exchange(splice_.code, {});
    const auto points = std::exchange(splice_.points, {});
    for (Position at = 0; at < code.size(); ++at) {
      if (kept[at]) add(code[at], points[at]);
    }
  }

  /// While the guard is on, a piece then runs straight on into the next.
  void move_fallbacks_last() {
    for (const auto& [begin, end] : std::views::reverse(fallbacks_)) {
      std::rotate(splice_.code.begin() + begin, splice_.code.begin() + end, splice_.code.end());
      std::rotate(splice_.points.begin() + begin, splice_.points.begin() + end, splice_.points.end());
    }
  }

  /// Removes the lines that cannot be reached, and with `drops_idle_jumps` glue that jumps to the next line.
  void tidy(bool drops_idle_jumps) {
    const Code& code = splice_.code;
    const FlowGraph graph(code);
    std::vector<bool> kept(code.size());
    for (Position at = 0; at < code.size(); ++at) kept[at] = graph[graph.block_at(at)].rank.has_value();
    keep_only(kept);
    if (!drops_idle_jumps) return;
    kept.assign(code.size(), true);
    for (Position at = 0; at < code.size(); ++at) {
      if (code[at].op != Op::Jump || splice_.points[at]) continue;
      for (Position next = at + 1; next < code.size() && code[next].op == Op::Label; ++next) {
        if (code[next].label == code[at].label) kept[at] = false;
        if (splice_.points[next]) break;
      }
    }
    keep_only(kept);
  }

  [[nodiscard]] const Code& code_of(const Piece& piece) const { return graph_.function(piece.function).code; }

  [[nodiscard]] Label entry_of(const Piece& piece) const {
    return entries_ + (std::ranges::find(splice_.pieces, piece) - splice_.pieces.begin());
  }

  void place_state(bool has_spare) {
    RegSet free = reg_bit(6) | reg_bit(7) | reg_bit(8) | reg_bit(9);
    for (const Piece& piece : splice_.pieces) {
      for (const Insn& insn : code_of(piece)) free &= ~(reads(insn) | writes(insn));
    }
    const auto next_place = [&] {
      if (free == 0) return Place::on_stack(kStackSize - (splice_.frame_shift += 8), 8);
      const auto reg = static_cast<Reg>(std::bit_width(free) - 1);
      free &= ~reg_bit(reg);
      return Place{reg};
    };
    if (std::ranges::any_of(stages_, &Stage::counts)) splice_.counter = next_place();
    if (goal_.rule && goal_.rule->merges()) splice_.verdict = next_place();
    if (stages_.size() > 1 || (goal_.rule && goal_.rule->saves_tc_index())) splice_.context = next_place();
    if (has_spare) splice_.spare = next_place();
  }

  [[nodiscard]] std::optional<std::string> frame_problem() const {
    for (const Piece& piece : splice_.pieces) {
      const std::string& name = graph_.function(piece.function).name;
      const int depth = graph_.typed(piece.function).stack_depth();
      if (depth + splice_.frame_shift > kStackSize) {
        return fmt::format("{} uses {} of the {} bytes of stack, and joining the programs takes {}", name, depth,
                           kStackSize, splice_.frame_shift);
      }
      const auto can_move = [&](const Insn& insn) { return in_lower_frame(insn, splice_.frame_shift).has_value(); };
      if (!std::ranges::all_of(code_of(piece), can_move)) return fmt::format("the stack frame of {} cannot move", name);
    }
    return std::nullopt;
  }

  void add_piece(std::size_t index) {
    const Piece& piece = splice_.pieces[index];
    const Stage& stage = stages_[piece.member];
    const Code& code = code_of(piece);
    const Label labels = new_labels(graph_.function(piece.function).slots);
    const std::size_t first = splice_.code.size();
    add(make_label(entries_ + index));
    if (stage.counts) update(*splice_.counter, Alu::Add, imm_operand(1));
    if (const auto slots = cleared_.find(index); slots != cleared_.end()) {
      for (const int offset : slots->second)
        add(make_store(8, kFramePointer, static_cast<std::int16_t>(offset - splice_.frame_shift), imm_operand(0)));
    }
    for (Position at = 0; at < code.size(); ++at) {
      Insn insn = code[at];
      if (insn.op == Op::Label || insn.has_target()) insn.label += labels;
      const PiecePoint point{index, at};
      const TailSite* site = is_tail_call(insn) ? &graph_.site_at(piece.function, at) : nullptr;
      const SitePlan plan = site != nullptr ? plan_site(graph_, stage, piece.function, *site) : SitePlan{};
      if (insn.op == Op::Label) {
        add(insn);
      } else if (insn.op == Op::Exit) {
        add(make_label(new_labels()), point);
        add(goal_.rule ? make_jump(seams_ + piece.member) : insn);
      } else if (site != nullptr && !plan.is_untouched()) {
        add(make_label(new_labels()), point);
        add_tail_call(piece.member, *site, plan);
      } else {
        const Code copy = in_lower_frame(insn, splice_.frame_shift).value();
        add(copy.front(), point);
        if (copy.size() > 1) add(copy.back());
      }
    }
    if (!stage.guards_slots) return;
    const auto lines = std::views::reverse(std::span(splice_.code).subspan(first));
    const auto jump = std::ranges::find(lines, make_jump(entries_ + index + 1));
    if (index + 1 < splice_.pieces.size() && jump != lines.end())
      fallbacks_.emplace_back(std::ssize(splice_.code) - (jump - lines.begin()), std::ssize(splice_.code));
  }

  void add_tail_call(std::size_t member, const TailSite& site, const SitePlan& plan) {
    const Label miss = new_labels();
    const Label next = new_labels();
    const bool counts = stages_[member].counts;
    if (counts) {
      const Place counter = *splice_.counter;
      if (!counter.is_register()) add(make_restore(0, counter));
      add(make_branch(Cond::Ge, 8, counter.is_register() ? counter.reg : 0, imm_operand(kTailCallLimit), next));
    }
    if (plan.tests_guard) branch_on_guard(Cond::Ne, miss);
    std::vector<std::pair<std::uint32_t, Label>> choices;
    for (const auto& [slot, target] : plan.jumps) choices.emplace_back(slot, entry_of({target, member}));
    const bool has_all = !site.may_miss() && choices.size() == site.fixed_targets().size();
    const bool can_miss = plan.tests_guard ? !has_all : plan.stays_real || site.may_miss();
    const bool counts_miss = counts && goal_.empty_calls == EmptyCalls::Counted && can_miss && !plan.stays_real;
    if (counts_miss || choices.size() > (can_miss ? 0 : 1)) prepare_low_half(kIndex);
    add_choice(choices, can_miss ? std::optional(miss) : std::nullopt);
    add(make_label(miss));
    if (plan.stays_real) add(make_helper_call(kTailCallHelper));
    if (counts_miss) {
      branch_on_low_half(Cond::Ge, kIndex, site.array->size, next);
      update(*splice_.counter, Alu::Add, imm_operand(1));
    }
    add(make_label(next));
  }

  /// A binary search for the index. Without `miss`, it is one of the choices.
  void add_choice(std::span<const std::pair<std::uint32_t, Label>> choices, std::optional<Label> miss) {
    constexpr std::size_t kLongestRow = 3;
    if (choices.size() > kLongestRow) {
      const std::size_t half = choices.size() / 2;
      const Label upper = new_labels();
      branch_on_low_half(Cond::Ge, kIndex, choices[half].first, upper);
      add_choice(choices.first(half), miss);
      add(make_label(upper));
      return add_choice(choices.subspan(half), miss);
    }
    for (const auto& [slot, label] : miss ? choices : choices.subspan(1))
      branch_on_low_half(Cond::Eq, kIndex, slot, label);
    add(make_jump(miss ? *miss : choices.front().second));
  }

  void branch_on_results(Reg reg, std::uint32_t results, Label label) {
    for (; results != 0; results &= results - 1) branch_on_low_half(Cond::Eq, reg, std::countr_zero(results), label);
  }

  /// Leaves for the exit where the chain stops after a member, and else runs on.
  void add_stop(std::size_t member) {
    const Label goes_on = new_labels();
    const ChainHook hook = goal_.rule->hook;
    if (hook == ChainHook::Tc || hook == ChainHook::Tcx) prepare_low_half(0, hook == ChainHook::Tcx);
    if (hook == ChainHook::Xdp) {
      add(make_alu(Alu::Mov, 8, 1, reg_operand(0)));
      add(make_alu(Alu::And, 8, 1, imm_operand(kXdpDispatchedBits)));
      branch_on_results(1, goal_.rule->chain_actions[member], goes_on);
      branch_on_low_half(Cond::Ne, 1, kXdpPlaceholderResult, exit_);
    } else if (hook == ChainHook::Tc) {
      branch_on_low_half(Cond::Ge, 0, std::bit_width(kFinalTcActions), goes_on);
      branch_on_results(0, kFinalTcActions, exit_);
    } else if (hook == ChainHook::Tcx) {
      branch_on_low_half(Cond::Ne, 0, -1, exit_);
    } else if (hook == ChainHook::Lsm) {
      add(make_branch(Cond::Ne, 8, 0, imm_operand(0), exit_));
    }
    add(make_label(goes_on));
  }

  void add_seam(std::size_t member) {
    const HookRule& rule = *goal_.rule;
    const Insn invert_flag = make_alu(Alu::Xor, 8, 0, imm_operand(2));
    if (rule.has_flag) add(invert_flag);
    if (rule.merges()) update(*splice_.verdict, Alu::And, reg_operand(0));
    if (member + 1 < stages_.size()) {
      add_stop(member);
      add(make_restore(1, *splice_.context));
      const auto sets_class_id = [&](std::size_t function) { return may_set_class_id(graph_, function); };
      if (rule.hook == ChainHook::Tc && std::ranges::any_of(stages_[member].functions, sets_class_id)) {
        add(make_alu(Alu::Mov, 8, 0, imm_operand(0)));
        add(make_store(4, 1, kClassIdOffset, reg_operand(0)));
      }
    } else if (rule.hook == ChainHook::Xdp) {
      add_stop(member);
      add(make_alu(Alu::Mov, 8, 0, imm_operand(XDP_PASS)));
    } else if (rule.is_in_front) {
      add_stop(member);
      if (rule.saves_tc_index()) {
        add(make_restore(1, *splice_.context));
        add(make_load(4, 0, 1, kTcIndexOffset));
        add(make_store(4, 1, kClassIdOffset, reg_operand(0)));
      }
      add(make_alu(Alu::Mov, 8, 0, imm_operand(rule.hook == ChainHook::Tc ? TC_ACT_OK : kUnknownTcxCode)));
    } else if (rule.merges()) {
      add(make_restore(0, *splice_.verdict));
      if (rule.has_flag) add(invert_flag);
    }
  }

  const TailGraph& graph_;
  const SpliceGoal& goal_;
  const std::vector<Stage>& stages_;
  const ClearedSlots& cleared_;
  Splice splice_;
  /// For each piece under the guard, the lines after its last jump to the next piece.
  std::vector<std::pair<std::ptrdiff_t, std::ptrdiff_t>> fallbacks_;
  /// Glue compares 32 bits at once only where the members do.
  bool has_short_branches_;
  Label next_label_ = 0;
  /// The first of one label for each piece, the same for each member, and that of the last exit.
  Label entries_ = 0;
  Label seams_ = 0;
  Label exit_ = 0;
};

}  // namespace

std::variant<Splice, std::string> make_splice(const TailGraph& graph, const RunPlan& run, bool has_spare,
                                              const ClearedSlots& cleared) {
  return Splicer(graph, run.goal, run.stages, cleared).splice(has_spare);
}

}  // namespace bpftrim
