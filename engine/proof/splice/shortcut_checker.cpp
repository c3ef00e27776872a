// Translation validation of the jump threading in a splice. The step checker cannot do it: its invariants speak of
// registers and stack slots, while a repeated check is decided by packet bytes and context fields that none holds any
// more, and across calls that the step checker takes to change them.
//
// The new code is followed to a fixed point, with the old code in tow. Before each line that stands for one of its own,
// the old code catches up alone. On that way it may act only on its registers and its stack, and must take no branch
// that the facts do not decide. What it writes there differs from then on, unless both sides are known to hold the same
// term. The line itself must be the same instruction, and read nothing that differs.

#include <fmt/core.h>

#include "bpf/encoding.h"
#include "proof/checking.h"
#include "proof/splice/checker.h"
#include "proof/splice/guard.h"
#include "proof/splice/input_model.h"

namespace bpftrim {
namespace {

struct BothSides {
  /// Where the old code is.
  Position at = 0;
  InputFacts before;
  /// Only its values count.
  InputFacts after;
  RegSet differing = 0;
  StackSet differing_stack;

  bool join(const BothSides& other) {
    require(at == other.at, "two ways meet where the old code's do not");
    bool changed = (other.differing & ~differing) != 0 || (other.differing_stack & ~differing_stack).any();
    differing |= other.differing;
    differing_stack |= other.differing_stack;
    changed |= before.join(other.before);
    return after.join(other.after) || changed;
  }

  void compare_registers() {
    for (Reg reg = 0; reg < kRegisterCount; ++reg) {
      const std::optional<Term> value = before.value({reg});
      if (value && value == after.value({reg})) differing &= ~reg_bit(reg);
      if ((differing & reg_bit(reg)) == 0) after.set({reg}, value);
    }
  }
};

class ShortcutChecker {
 public:
  ShortcutChecker(const TypedCode& old, const Shortened& shortened, std::optional<Place> spare, Solver& solver)
      : old_(old),
        new_(shortened),
        spare_(spare),
        model_(old, spare, solver),
        graph_(new_.code),
        heads_(graph_.blocks().size()) {}

  void check() {
    flow_into(0, {.differing = spare_ ? reg_bit(spare_->reg) : RegSet{0}});
    graph_.flow_forward(0, [&](BlockId id, auto again) {
      const Block& block = graph_[id];
      BothSides state = *heads_[id];
      bool has_progressed = false;
      for (Position line = block.body; line < block.end; ++line) {
        has_progressed |= new_.lines[line].has_value();
        run(state, line);
      }
      for (const bool taken : {false, true}) {
        const std::optional<BlockId> next = taken ? block.taken : block.next;
        if (!next) continue;
        require(has_progressed || !graph_.is_back_edge(id, *next), "the new code may loop by itself");
        if (flow_into(*next, left_by(state, block.end - 1, taken))) again(*next);
      }
    });
  }

 private:
  [[nodiscard]] Position target_of(const Insn& jump) const {
    return old_.graph()[old_.graph().block_named(jump.label)].begin;
  }

  BothSides left_by(BothSides state, Position line, bool taken) {
    if (!new_.lines[line] || !new_.code[line].has_target()) return state;
    const Insn& jump = old_[*new_.lines[line]];
    model_.assume(state.before, jump, taken);
    if (taken) state.at = target_of(jump);
    return state;
  }

  bool flow_into(BlockId id, BothSides state) {
    const Position first = graph_[id].begin;
    if (new_.code[first].op == Op::Label && new_.lines[first]) catch_up(state, *new_.lines[first]);
    state.compare_registers();
    if (heads_[id]) return heads_[id]->join(state);
    heads_[id] = std::move(state);
    return true;
  }

  void catch_up(BothSides& state, Position goal) {
    for (std::size_t steps = 0; state.at != goal; ++steps) {
      require(state.at < old_.code().size() && steps <= old_.code().size(), "the old code does not get there");
      const Insn& insn = old_[state.at];
      if (insn.has_target()) {
        const std::optional<bool> taken = insn.op == Op::Jump ? true : model_.decide(state.before, insn);
        if (!taken) throw Refused(fmt::format("the branch at line {} is not decided", state.at));
        state.at = *taken ? target_of(insn) : state.at + 1;
        continue;
      }
      if (!model_.is_private(state.at)) throw Refused(fmt::format("line {} cannot be left out", state.at));
      state.differing |= writes(insn);
      if (insn.op == Op::Store) state.differing_stack |= old_.footprint(state.at).place().bytes();
      model_.run(state.before, state.at++);
    }
    state.compare_registers();
  }

  void run(BothSides& state, Position line) {
    Insn insn = new_.code[line];
    if (!new_.lines[line]) {
      if (insn.op == Op::Jump) return;
      require(spare_ && insn.src != kNoReg && insn == make_save(*spare_, insn.src),
              "the new code has an instruction of its own");
      state.differing |= reg_bit(spare_->reg);
      return state.after.set(*spare_, state.after.value({insn.src}));
    }
    const Position at = *new_.lines[line];
    catch_up(state, at);
    if (insn.has_target()) insn.label = old_[at].label;
    if (insn == old_[at]) {
      require_same_inputs(state, at);
    } else if (!spare_ || !model_.loads_packet_start(at) || insn != make_restore(old_[at].dst, *spare_) ||
               state.after.value(*spare_) != model_.packet_start()) {
      throw Refused(fmt::format("line {} is replaced by what may differ", at));
    }
    state.differing &= ~writes(insn);
    model_.run(state.before, at);
    model_.run(state.after, at);
    state.compare_registers();
    state.at = at + 1;
  }

  void require_same_inputs(BothSides& state, Position at) const {
    const Footprint& footprint = old_.footprint(at);
    bool differs = (footprint.registers & state.differing) != 0;
    StackSet overwritten;
    for (const StackSpan& span : footprint.spans()) {
      if (span.use == StackSpan::Use::Overwrite) {
        overwritten |= span.bytes();
      } else {
        differs |= (state.differing_stack & span.bytes()).any();
      }
    }
    state.differing_stack &= ~overwritten;
    if (differs) throw Refused(fmt::format("line {} reads what may differ", at));
  }

  const TypedCode& old_;
  const Shortened& new_;
  std::optional<Place> spare_;
  InputModel model_;
  FlowGraph graph_;
  std::vector<std::optional<BothSides>> heads_;
};

CallAnchors anchors_in(const TailGraph& graph, const MixedCode& mixed) {
  CallAnchors anchors;
  const FlowGraph flow(mixed.code);
  for (Position at = 0; at < mixed.code.size(); ++at) {
    if (flow[flow.block_at(at)].rank && mixed.code[at].ref != kSpliceGuardRef)
      anchors.add(graph.calls().of(mixed.sources[at], mixed.code[at]));
  }
  return anchors;
}

}  // namespace

void require_same_behaviour(const TypedCode& code, const Shortened& shortened, std::optional<Place> spare,
                            Solver& solver) {
  if (const auto problem = encoding_problem(shortened.code)) throw Refused(*problem);
  require(shortened.lines.size() == shortened.code.size(), "its certificate does not fit it");
  for (const auto& line : shortened.lines) require(line < code.code().size(), "a line stands for no instruction");
  ShortcutChecker(code, shortened, spare, solver).check();
}

ProvedRun check_shortcuts(const ProvedRun& run, const Shortened& shortened, Solver& solver) {
  const TailGraph& graph = *run.graph_;
  require_same_behaviour(typed_splice(graph, run.splice_), shortened, run.splice_.spare, solver);
  const MixedCode whole = with_sources(graph, run.splice_);
  MixedCode mixed{shortened.code};
  Position old = 0;
  for (std::size_t line = 0; line < mixed.code.size(); ++line) {
    old = shortened.lines[line].value_or(old);
    Insn& insn = mixed.code[line];
    // A line with a reference was shown to be the old line, so this undoes the renumbering of `typed_splice`.
    if (insn.ref != kNoRef) insn.ref = whole.code[old].ref;
    insn.origin = whole.code[old].origin;
    mixed.sources.push_back(whole.sources[old]);
  }
  require(anchors_in(graph, mixed).includes(anchors_in(graph, whole)),
          "it removes a call that an extension may depend on");
  return {graph, run.goal_, run.splice_, std::move(mixed), run.makes_real_calls_};
}

}  // namespace bpftrim
