// Where paths join. If a branch after a join goes as the edge into the join decides, a verifier either relies on the
// flag, and cannot merge the states, or does not see it and walks ways that no run takes. So the edge gets its own copy
// of the lines between, and joins the others behind the branch:
//
//       if r2 > r1 goto L1               if r2 > r1 goto L2
//       r9 = r7                          r9 = r7
//   L1: if r2 > r1 goto L2               r7 = r8
//       r7 = r8                      L2:
//   L2:

#include <algorithm>

#include "passes/verifier/proposers.h"

namespace bpftrim {
namespace {

constexpr int kMostFollowedLines = 24;
constexpr std::size_t kMostCopiedLines = 12;

/// The way from an edge up to a branch that it decides, and on.
struct DecidedPath {
  /// The edge into the first join on it, or else the decided branch.
  std::optional<Edge> leaving;
  Code copied;
  Position landing = 0;
  /// The starts of the blocks on the way.
  std::vector<Position> passed;
  Places read;
  RegSet written = 0;
};

/// Which way a branch goes, if it compares the same two values as an `earlier` one, which `jumped` or did not.
std::optional<bool> repeats_test(const Insn& branch, const Evaluator& now, const Insn& earlier, const Evaluator& then,
                                 bool jumped) {
  if (earlier.op != Op::Branch || branch.size != earlier.size) return std::nullopt;
  const auto are = [&](const Value& left, const Value& right) {
    return then.state().regs[earlier.dst].equals(left) && then.operand(earlier).number == right.number &&
           (earlier.src == kNoReg ? right.is_constant() : then.operand(earlier).is_identical(right));
  };
  const Value dst = now.state().regs[branch.dst];
  const Value other = now.operand(branch);
  const bool is_alike = are(dst, other);
  if (!is_alike && !are(other, dst)) return std::nullopt;
  const Cond cond = is_alike ? branch.cond : mirrored(branch.cond);
  if (cond == earlier.cond) return jumped;
  return cond != Cond::Set && negated(cond) == earlier.cond ? std::optional(!jumped) : std::nullopt;
}

/// Whether a branch jumps, if it can go only one way.
std::optional<bool> only_way(const Evaluator& known, const Insn& branch) {
  const bool may_jump = Evaluator(known).follow(branch, true);
  return may_jump == Evaluator(known).follow(branch, false) ? std::nullopt : std::optional(may_jump);
}

bool may_be_copied(const Insn& insn) {
  return only_computes(insn) || ((insn.op == Op::Load || insn.op == Op::Store) && !may_be_patched(insn));
}

/// One for each branch that is decided on the way.
std::vector<DecidedPath> decided_paths(const View& view, Edge start) {
  const Evaluator on_edge = state_on(view, start);
  Evaluator walk = on_edge;
  Evaluator verifier = state_on(view, start, &view.derived());
  std::vector<DecidedPath> paths;
  DecidedPath path;
  add_registers(path.read, reads(view[start.last]));
  const auto cross = [&](Edge edge) {
    const Block& block = destination_of(view, edge);
    if (!path.leaving && block.predecessors.size() > 1) path.leaving = edge;
    path.landing = block.body;
  };
  cross(start);
  for (int count = 0; count < kMostFollowedLines && path.copied.size() <= kMostCopiedLines; ++count) {
    const Position at = path.landing;
    const Insn& insn = view[at];
    if (&view.block_at(at) == &view.block_at(start.last) || std::ranges::count(path.passed, at) > 0) break;
    if (view.block_at(at).body == at) path.passed.push_back(at);
    add_registers(path.read, reads(insn) & ~path.written);
    if (view.typed().footprint(at).space == Space::Stack) path.read.insert(view.typed().footprint(at).place());
    if (insn.op == Op::Branch) {
      std::optional<bool> jumps = repeats_test(insn, walk, view[start.last], on_edge, start.is_taken);
      // A test whose outcome a verifier does not know is its bound for what is checked later.
      const bool teaches = !jumps && !only_way(verifier, insn);
      if (const std::optional<bool> way = only_way(walk, insn)) jumps = way;
      if (!jumps) break;
      const Live& live = view.liveness().before(destination_of(view, {at, *jumps}).begin);
      if (teaches && (live.checked & reads(insn)) != 0) break;
      walk.follow(insn, *jumps);
      verifier.follow(insn, *jumps);
      path.leaving = path.leaving.value_or(Edge{at, *jumps});
      cross({at, *jumps});
      paths.push_back(path);
      if (path.leaving->last == at) break;
    } else if (insn.op == Op::Jump) {
      cross({at, true});
    } else if (may_be_copied(insn)) {
      walk.run(insn, view.typed().footprint(at));
      verifier.run(insn, view.typed().footprint(at));
      path.written |= writes(insn);
      if (path.leaving) path.copied.push_back(insn);
      if (++path.landing == view.block_at(at).end) cross({at, false});
    } else {
      break;
    }
  }
  return paths;
}

Draft copying(const View& view, Edge start, const DecidedPath& path) {
  Draft draft(view, "copy-path");
  const Position last = path.leaving->last;
  const Label landing = draft.label_before(path.landing);
  Code lines = path.copied;
  lines.push_back(make_jump(landing));
  if (last != start.last && view[last].op == Op::Branch) {
    draft.replace(last, path.leaving->is_taken ? lines : Code{});
  } else if (view[last].op != Op::Jump && path.leaving->is_taken && path.copied.empty()) {
    draft.redirect(*path.leaving, landing);
  } else {
    draft.divert(*path.leaving, lines);
  }
  for (const Position cut : path.passed) draft.skip_cut(cut);
  draft.rely_on(start.last, path.read);
  draft.recompute(path.landing, path.written);
  return draft;
}

}  // namespace

Drafts copy_decided_path(const SurveyedView& code, Position at) {
  const View& view = code.view;
  if (at + 1 != view.block_at(at).end || view[at].op == Op::MayGoto) return {};
  Drafts drafts;
  for (const bool is_taken : {false, true}) {
    if (is_taken ? !view[at].has_target() : !view[at].falls_through()) continue;
    for (const DecidedPath& path : decided_paths(view, {at, is_taken}))
      drafts.push_back(copying(view, {at, is_taken}, path));
  }
  return drafts;
}

}  // namespace bpftrim
