#include "proof/step/step.h"

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

namespace bpftrim {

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

}  // namespace bpftrim
