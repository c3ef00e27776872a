#include "proof/step/alignment.h"

namespace bpftrim {
namespace {

void add(Listing& listing, const Insn& insn, bool is_changed) {
  if (insn.op == Op::Label) listing.labels[insn.label] = listing.lines.size();
  listing.lines.push_back({&insn, is_changed});
}

}  // namespace

Alignment::Alignment(CodeView code, const FlowGraph& graph, const Step& step) {
  std::vector<bool> is_cut(code.size() + 1);
  for (const Block& block : graph.blocks()) is_cut[block.body] = true;
  for (const auto& [position, cut] : step.certificate) is_cut.at(position) = !cut.skipped;
  is_cut[0] = true;

  for (Listing* listing : {&before, &after}) {
    listing->lines.reserve(2 * code.size());
    listing->labels.reserve(graph.blocks().size());
    listing->marks.reserve(graph.blocks().size() + step.certificate.size());
  }
  auto edit = step.edits.begin();
  for (Position at = 0; at < code.size() || edit != step.edits.end();) {
    const bool opens_edit = edit != step.edits.end() && edit->begin == at;
    if (is_cut[at]) {
      is_cut[at] = false;
      for (Listing* listing : {&before, &after}) {
        listing->marks[at] = listing->lines.size();
        listing->lines.push_back({.cut = at});
      }
    }
    if (!opens_edit) {
      add(before, code[at], false);
      add(after, code[at], false);
      ++at;
      continue;
    }
    for (; at < edit->end; ++at) add(before, code[at], true);
    for (const Insn& insn : edit->replacement) add(after, insn, true);
    ++edit;
  }
}

std::optional<std::vector<Position>> Alignment::unchanged_successors(Position cut) const {
  std::vector<Position> successors;
  std::vector<std::size_t> pending;
  successors.reserve(2);
  pending.reserve(2);
  for (const Listing* listing : {&before, &after}) {
    successors.clear();
    std::size_t budget = listing->lines.size();
    for (pending.push_back(listing->marks.at(cut) + 1); !pending.empty();) {
      const std::size_t at = pending.back();
      pending.pop_back();
      const Line& line = listing->lines.at(at);
      if (line.is_changed || budget-- == 0) return std::nullopt;
      if (line.insn == nullptr) {
        successors.push_back(line.cut);
        continue;
      }
      if (line.insn->has_target()) pending.push_back(listing->labels.at(line.insn->label));
      if (line.insn->falls_through()) pending.push_back(at + 1);
    }
  }
  return successors;
}

}  // namespace bpftrim
