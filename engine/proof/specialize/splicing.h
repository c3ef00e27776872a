#pragma once

#include <functional>

#include "proof/specialize/fragment.h"

namespace bpftrim {

/// Appends a fragment or a passage. Its own labels get numbers from `next_label` on, and its exits what `exit` says.
inline void splice(Code& code, CodeView part, Label& next_label, const std::function<Label(Label)>& exit) {
  std::map<Label, Label> renamed;
  for (Insn insn : part) {
    if (insn.op == Op::Label || insn.has_target()) {
      const auto [entry, is_new] = renamed.try_emplace(insn.label);
      if (is_new) entry->second = insn.label >= leave::kNext ? exit(insn.label) : next_label++;
      insn.label = entry->second;
    }
    code.push_back(insn);
  }
}

}  // namespace bpftrim
