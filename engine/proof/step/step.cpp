#include "proof/step/step.h"

#include <algorithm>
#include <numeric>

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

Revision::Revision(CodeView old, const Step& step) : code(edited(old, step.edits)), sources(code.size()) {
  auto next = sources.begin();
  const auto number = [&](std::size_t first, std::size_t count) {
    std::iota(next, next + count, first);
    next += count;
  };
  Position copied = 0;
  std::size_t added = old.size();
  for (const Edit& edit : step.edits) {
    number(copied, edit.begin - copied);
    number(added, edit.replacement.size());
    added += edit.replacement.size();
    copied = edit.end;
  }
  number(copied, old.size() - copied);
  if (const auto& move = step.move) {
    const auto [low, middle, high] = move->bounds();
    std::rotate(code.begin() + low, code.begin() + middle, code.begin() + high);
    std::rotate(sources.begin() + low, sources.begin() + middle, sources.begin() + high);
  }
}

void Revision::tidy_labels() {
  const LabelTable labels(code);
  std::vector<char> is_used(code.size());
  for (Insn& insn : code) {
    std::optional<Position> target = insn.has_target() ? labels.find(insn.label) : std::nullopt;
    if (!target) continue;
    while (*target + 1 < code.size() && code[*target + 1].op == Op::Label) ++*target;
    insn.label = code[*target].label;
    is_used[*target] = 1;
  }
  Position kept = 0;
  for (Position at = 0; at < code.size(); ++at) {
    if (code[at].op == Op::Label && is_used[at] == 0) continue;
    if (kept != at) std::tie(code[kept], sources[kept]) = std::tie(code[at], sources[at]);
    ++kept;
  }
  code.resize(kept);
  sources.resize(kept);
}

Code stepped(CodeView code, const Step& step) {
  Revision revision(code, step);
  revision.tidy_labels();
  return std::move(revision.code);
}

Code with_tidy_labels(CodeView code) { return stepped(code, {}); }

}  // namespace bpftrim
