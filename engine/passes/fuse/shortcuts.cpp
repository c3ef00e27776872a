// Blocks are visited in an order in which each comes after those that lead to it, so a block's facts are those of the
// edges that still come to it. An edge into a meeting point is led past all that its own facts decide, and takes along
// the few instructions whose results are needed there.

#include "passes/fuse/shortcuts.h"

#include <algorithm>
#include <ranges>

#include "bpf/encoding.h"

namespace bpftrim {
namespace {

/// How many instructions an edge may take along.
constexpr std::size_t kLongestDetour = 3;

using Lines = std::vector<std::pair<Insn, std::optional<Position>>>;

bool is_loop_head(const FlowGraph& graph, BlockId id) {
  return std::ranges::any_of(graph[id].predecessors, [&](BlockId from) { return graph.is_back_edge(from, id); });
}

/// Whether a private instruction's result is needed.
bool writes_live(const Insn& insn, const Footprint& footprint, const Live& after) {
  return is_live(after, insn.op == Op::Store ? footprint.place() : Place{insn.dst});
}

/// Returns whether any line was not kept.
bool keep_lines(Shortened& shortened, const std::vector<bool>& kept) {
  std::size_t count = 0;
  for (std::size_t line = 0; line < kept.size(); ++line) {
    shortened.code[count] = shortened.code[line];
    shortened.lines[count] = shortened.lines[line];
    count += kept[line] ? 1 : 0;
  }
  shortened.code.resize(count);
  shortened.lines.resize(count);
  return count < kept.size();
}

/// Only results in registers count as dead: a fast call's spills are a shape that the kernel looks for.
bool remove_dead_results(Shortened& shortened, const TypedCode& old, const InputModel& model) {
  const TypedCode code(shortened.code, old.shared_environment());
  const Liveness liveness(code);
  std::vector<bool> kept(shortened.code.size(), true);
  for (const BlockId id : code.graph().order()) {
    const Block& block = code.graph()[id];
    Live live = liveness.after(block.end - 1);
    for (Position at = block.end; at-- > block.body;) {
      const std::optional<Position> line = shortened.lines[at];
      const bool may_go = !line || (model.is_private(*line) && old.footprint(*line).space != Space::Stack);
      kept[at] = !may_go || writes(code[at]) == 0 || writes_live(code[at], code.footprint(at), live);
      // The checker goes by what the old instruction may read.
      if (kept[at])
        live.step_back(code[at], line && code[at] == old[*line] ? old.footprint(*line) : code.footprint(at));
    }
  }
  return keep_lines(shortened, kept);
}

/// Dead code elimination: removes what only fed the checks that are gone, and jumps to the next line.
void remove_dead_lines(Shortened& shortened, const TypedCode& old, const InputModel& model) {
  while (remove_dead_results(shortened, old, model)) {
  }
  const Code& code = shortened.code;
  // Old verifiers refuse a loop that is closed by falling through.
  std::vector<bool> kept(code.size(), true);
  for (Position at = 0; at + 1 < code.size(); ++at) {
    if (shortened.lines[at] || code[at].op != Op::Jump || code[at + 1] != make_label(code[at].label)) continue;
    kept[at] = is_loop_head(old.graph(), old.graph().block_at(shortened.lines[at + 1].value_or(0)));
  }
  keep_lines(shortened, kept);
}

class ShortcutFinder {
 public:
  ShortcutFinder(const TypedCode& code, std::optional<Place> spare, Solver& solver)
      : code_(code),
        graph_(code.graph()),
        spare_(spare),
        model_(code, spare, solver),
        liveness_(code),
        needs_(code, model_, liveness_),
        heads_(graph_.blocks().size()),
        blocks_(graph_.blocks().size()) {}

  Shortened propose() && {
    heads_[0].emplace();
    for (const BlockId id : graph_.order()) {
      if (heads_[id]) visit(id, is_loop_head(graph_, id) ? EdgeFacts{} : *heads_[id]);
    }
    Shortened result{.needs_spare = needs_.relied_on_held_pointer()};
    for (const Lines& block : blocks_) {
      for (const auto& [insn, line] : block) {
        result.code.push_back(insn);
        result.lines.push_back(line);
      }
    }
    for (const Position at : decided_) result.checks_removed += std::ranges::count(result.lines, at) == 0 ? 1 : 0;
    // A loop with two ways in may lose the one that comes first. Its head is then missing, and the checker says no.
    if (!encoding_problem(result.code)) remove_dead_lines(result, code_, model_);
    return result;
  }

 private:
  /// Where an edge can go instead, and the instructions on the old way there.
  struct Stop {
    BlockId block = 0;
    InputFacts facts;
    std::size_t passed = 0;
  };

  void copy(Position at, EdgeFacts& state, Lines& out) {
    const bool keeps_start = spare_ && model_.loads_packet_start(at);
    out.emplace_back(keeps_start && state.readable ? make_restore(code_[at].dst, *spare_) : code_[at], at);
    if (keeps_start && !state.readable) {
      out.emplace_back(make_save(*spare_, code_[at].dst), std::nullopt);
      state.readable = 0;
    }
    if (needs_.pass(state, at)) state.readable.reset();
  }

  /// The way that the branch surely goes, if a verifier can do without it.
  std::optional<bool> decide(const EdgeFacts& state, BlockId id) {
    const Position at = graph_[id].end - 1;
    const std::optional<bool> taken = model_.decide(state.facts, code_[at]);
    if (!taken) return std::nullopt;
    const BlockId next = *(*taken ? graph_[id].taken : graph_[id].next);
    if (graph_.is_back_edge(id, next) || needs_.needs_branch(state, at, *taken, graph_[next].begin))
      return std::nullopt;
    if (!model_.is_constant(*state.facts.value({code_[at].dst}))) decided_.insert(at);
    return taken;
  }

  void visit(BlockId id, EdgeFacts state) {
    const Block& block = graph_[id];
    const Position last = block.end - 1;
    Lines out{{make_label(id), block.begin}};
    const bool jumps = code_[last].has_target();
    for (Position at = block.body; at < (jumps ? last : block.end); ++at) copy(at, state, out);
    const std::optional<bool> taken = code_[last].is_conditional() ? decide(state, id) : std::optional(jumps);
    if (!taken) {
      EdgeFacts other = state;
      needs_.pass_branch(other, last, true);
      Lines detour;
      Insn branch = code_[last];
      branch.label = follow(std::move(other), *block.taken, detour);
      if (!detour.empty()) {
        detour.emplace_back(make_jump(branch.label), std::nullopt);
        branch.label = blocks_.size();
        detour.insert(detour.begin(), {make_label(branch.label), std::nullopt});
        blocks_.push_back(std::move(detour));
      }
      out.emplace_back(branch, last);
      needs_.pass_branch(state, last, false);
    }
    if (const std::optional<BlockId> next = taken.value_or(false) ? block.taken : block.next) {
      const BlockId target = follow(std::move(state), *next, out);
      if (code_[last].op == Op::Jump && target == next) {
        Insn jump = code_[last];
        jump.label = target;
        out.emplace_back(jump, last);
      } else if (target != block.next) {
        out.emplace_back(make_jump(target), std::nullopt);
      }
    }
    blocks_[id] = std::move(out);
  }

  /// Takes an edge as far as is worth it, with what it needs added to `out`. Returns where it then leads.
  BlockId follow(EdgeFacts state, BlockId target, Lines& out) {
    std::vector<Position> passed;
    std::vector<Stop> stops = look_ahead(state, target, passed);
    for (Stop& stop : std::views::reverse(stops)) {
      const Live& live = liveness_.before(graph_[stop.block].begin);
      const auto detour = needed_of(std::span(passed).first(stop.passed), state.facts, stop.facts, live);
      if (!detour) continue;
      for (const Position at : *detour) copy(at, state, out);
      // What is dead may differ now.
      std::erase_if(stop.facts.values, [&](const auto& entry) { return !is_live(live, entry.first); });
      state.facts = std::move(stop.facts);
      target = stop.block;
      break;
    }
    if (heads_[target]) {
      heads_[target]->join(state);
    } else {
      heads_[target] = std::move(state);
    }
    return target;
  }

  std::vector<Stop> look_ahead(EdgeFacts state, BlockId id, std::vector<Position>& passed) {
    std::vector<Stop> stops;
    if (graph_[id].predecessors.size() < 2) return stops;
    for (bool has_decided = false; !is_loop_head(graph_, id);) {
      const Block& block = graph_[id];
      const Insn& last = code_[block.end - 1];
      for (Position at = block.body; at < block.end - (last.has_target() ? 1 : 0); ++at) {
        if (!model_.is_private(at)) return stops;
        needs_.pass(state, at);
        passed.push_back(at);
      }
      const std::optional<bool> taken = last.is_conditional() ? decide(state, id) : std::optional(last.has_target());
      if (!taken) break;
      has_decided |= last.is_conditional();
      id = *(*taken ? block.taken : block.next);
      if (has_decided && !is_loop_head(graph_, id)) stops.push_back({id, state.facts, passed.size()});
    }
    return stops;
  }

  /// Those of the passed instructions without which something live would differ, if they are few.
  [[nodiscard]] std::optional<std::vector<Position>> needed_of(std::span<const Position> passed, const InputFacts& from,
                                                               const InputFacts& to, Live live) const {
    RegSet unchanged = 0;
    for (Reg reg = 0; reg < kRegisterCount; ++reg) {
      if (!live.has(reg) || !from.value({reg}) || from.value({reg}) != to.value({reg})) continue;
      unchanged |= reg_bit(reg);
      live.bits[reg] = 0;
    }
    std::vector<Position> needed;
    for (const Position at : std::views::reverse(passed)) {
      if (!writes_live(code_[at], code_.footprint(at), live)) continue;
      if (needed.size() == kLongestDetour || (writes(code_[at]) & unchanged) != 0) return std::nullopt;
      live.step_back(code_[at], code_.footprint(at));
      needed.insert(needed.begin(), at);
    }
    return needed;
  }

  const TypedCode& code_;
  const FlowGraph& graph_;
  std::optional<Place> spare_;
  InputModel model_;
  Liveness liveness_;
  VerifierNeeds needs_;
  std::vector<std::optional<EdgeFacts>> heads_;
  /// The new code: for each old block, under its number as a label, and then the detours.
  std::vector<Lines> blocks_;
  std::set<Position> decided_;
};

}  // namespace

Shortened propose_shortcuts(const TypedCode& code, std::optional<Place> spare, Solver& solver) {
  return ShortcutFinder(code, spare, solver).propose();
}

}  // namespace bpftrim
