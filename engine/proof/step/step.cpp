#include "proof/step/step.h"

#include <algorithm>
#include <unordered_set>

namespace bpftrim {
namespace {

void add(Listing& listing, const Insn& insn, bool is_changed) {
  if (insn.op == Op::Label) listing.labels[insn.label] = listing.lines.size();
  listing.lines.push_back({&insn, is_changed});
}

}  // namespace

Code edited(CodeView code, const std::vector<Edit>& edits) {
  Code result;
  result.reserve(code.size());
  Position copied = 0;
  for (const Edit& edit : edits) {
    result.insert(result.end(), code.begin() + copied, code.begin() + edit.begin);
    const std::size_t count = edit.replacement.size();
    for (std::size_t i = 0; i < count; ++i) {
      // The two runs are matched from their ends, where the instruction that uses the others stands.
      const Position replaced = edit.end - std::min(count - i, edit.end - edit.begin);
      result.push_back(edit.replacement[i]);
      result.back().origin = code[std::min(replaced, code.size() - 1)].origin;
    }
    copied = edit.end;
  }
  result.insert(result.end(), code.begin() + copied, code.end());
  return result;
}

Code stepped(CodeView code, const Step& step) {
  Code result = edited(code, step.edits);
  if (const auto& move = step.move) {
    const auto at = [&](Position position) { return result.begin() + position; };
    if (move->to < move->begin) {
      std::rotate(at(move->to), at(move->begin), at(move->end));
    } else {
      std::rotate(at(move->begin), at(move->end), at(move->to));
    }
  }
  return with_tidy_labels(std::move(result));
}

Code with_tidy_labels(Code code) {
  std::unordered_map<Label, Label> synonyms;
  for (Position at = code.size() - 1; at-- > 0;) {
    if (code[at].op != Op::Label || code[at + 1].op != Op::Label) continue;
    const auto next = synonyms.find(code[at + 1].label);
    synonyms[code[at].label] = next == synonyms.end() ? code[at + 1].label : next->second;
  }
  std::unordered_set<Label> used;
  for (Insn& insn : code) {
    if (!insn.has_target()) continue;
    if (const auto synonym = synonyms.find(insn.label); synonym != synonyms.end()) insn.label = synonym->second;
    used.insert(insn.label);
  }
  std::erase_if(code, [&](const Insn& insn) { return insn.op == Op::Label && !used.contains(insn.label); });
  return code;
}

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
