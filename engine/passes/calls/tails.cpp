// A compiler merges calls that end two branches, and passes what differs in registers. A rule that needs to know the
// map, the buffer or the size then gets a call of its own for each way:
//
//       r4 = 2                     r4 = 2
//       goto L1                    call 26
//       ...                        goto L2
//       r4 = 4                     ...
//   L1: call 26                    r4 = 4
//                                  call 26
//                              L2:

#include <algorithm>

#include "passes/calls/site.h"

namespace bpftrim {
namespace {

constexpr Position kLongestTail = 16;

/// The ways into the call's block on which `gain` finds something, with what it finds.
std::vector<std::pair<Edge, double>> gainful_edges(const CallSite& site, double (*gain)(const CallSite&)) {
  const View& view = site.view;
  const Block& block = view.block_at(site.at);
  const auto may_be_copied = [&](const Insn& insn) { return insn.op != Op::Call && insn.op != Op::LoadPacket; };
  if (block.predecessors.size() < 2 || block.begin == 0 || site.at > block.body + kLongestTail ||
      site.helper().model == Helper::Model::None ||
      !std::ranges::all_of(view.lines(block.body, site.at), may_be_copied)) {
    return {};
  }
  std::vector<std::pair<Edge, double>> found;
  for (const Edge edge : edges_into(view, block)) {
    CallSite copy = site;
    copy.types = view.typed().types_at(edge.last);
    const auto run = [&](const Insn& insn) {
      advance(copy.types, insn, footprint_of(insn, copy.types, site.environment()), site.environment());
    };
    run(view[edge.last]);
    std::ranges::for_each(view.lines(block.body, site.at), run);
    if (const double each = copy.types.regs == site.types.regs ? 0 : gain(copy); each > 0)
      found.emplace_back(edge, each);
  }
  return found;
}

}  // namespace

double gain_behind_tails(const CallSite& site, double (*gain)(const CallSite&)) {
  double most = 0;
  for (const auto& [edge, each] : gainful_edges(site, gain)) most = std::max(most, each);
  return most;
}

bool copy_tails(CallSite& site, double (*gain)(const CallSite&)) {
  std::vector<Edge> edges;
  for (const auto& [edge, each] : gainful_edges(site, gain)) edges.push_back(edge);
  return copy_call_for(site, edges, 0);
}

bool copy_call_for(CallSite& site, std::vector<Edge> edges, double picoseconds) {
  const View& view = site.view;
  const Block& block = view.block_at(site.at);
  // One way keeps the lines that are there, and at best that which falls into them.
  if (edges.size() == block.predecessors.size()) edges.erase(std::ranges::min_element(edges, {}, &Edge::is_taken));
  Draft draft(view, "call-copy-tail");
  Code lines = view.lines(block.body, site.at + 1);
  // The call that stays may get more exact types too, which the checker accepts only of a line that the step edits.
  const Label after = draft.new_label();
  draft.insert_after(site.at, Code{make_label(after)});
  lines.push_back(make_jump(after));
  for (const Edge edge : edges) draft.divert(edge, lines);
  draft.skip_cut(block.body);
  Taint written;
  for (Position at = block.body; at <= site.at; ++at) written.add_writes(view[at], view.typed().footprint(at));
  draft.recompute(site.at + 1, written.registers);
  return site.land(draft, picoseconds);
}

}  // namespace bpftrim
