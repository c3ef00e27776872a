#include "passes/draft.h"

#include <algorithm>
#include <unordered_map>

#include "passes/diff.h"

namespace bpftrim {
namespace {

std::vector<bool> reachable(CodeView code) {
  std::unordered_map<Label, Position> labels;
  for (Position at = 0; at < code.size(); ++at) {
    if (code[at].op == Op::Label) labels[code[at].label] = at;
  }
  std::vector<bool> is_reached(code.size());
  for (std::vector<Position> pending{0}; !pending.empty();) {
    Position at = pending.back();
    pending.pop_back();
    for (; at < code.size() && !is_reached[at]; ++at) {
      is_reached[at] = true;
      if (code[at].has_target() && labels.contains(code[at].label)) pending.push_back(labels[code[at].label]);
      if (!code[at].falls_through()) break;
    }
  }
  return is_reached;
}

}  // namespace

Code& Draft::lines_at(Position at) { return lines_.try_emplace(at, Code{view_[at]}).first->second; }

void Draft::insert_before(Position at, CodeView lines) {
  Code& code = lines_at(at);
  code.insert(code.begin(), lines.begin(), lines.end());
}

void Draft::insert_after(Position at, CodeView lines) { std::ranges::copy(lines, std::back_inserter(lines_at(at))); }

void Draft::redirect(Edge edge, Label label) {
  if (!edge.is_taken) {
    insert_after(edge.last, Code{make_jump(label)});
    return;
  }
  Code& code = lines_at(edge.last);
  std::ranges::find(code, view_[edge.last])->label = label;
}

Label Draft::new_label() {
  if (!next_label_) {
    next_label_ = 0;
    for (const Insn& insn : view_.code()) next_label_ = std::max({*next_label_, insn.label + 1, insn.origin + 1});
  }
  return (*next_label_)++;
}

Label Draft::label_before(Position at) {
  if (view_[at - 1].op == Op::Label) return view_[at - 1].label;
  if (!labels_.contains(at - 1)) labels_[at - 1] = new_label();
  return labels_[at - 1];
}

void Draft::rely_on(Position cut, const Places& places) {
  if (cut == 0) return;
  certificate[cut];
  reliances_[cut].insert(places.begin(), places.end());
}

void Draft::rely_on(Position cut, RegSet registers) {
  Places places;
  add_registers(places, registers);
  rely_on(cut, places);
}

void Draft::recompute(Position cut, RegSet registers) {
  if (view_[cut].op == Op::Label) ++cut;
  if (view_.block_at(cut).body != cut) certificate[cut];
  taints_[cut].registers |= registers;
}

std::map<Position, Code> Draft::reachable_lines() const {
  std::map<Position, Code> changed = lines_;
  for (const auto& [at, label] : labels_)
    changed.try_emplace(at, Code{view_[at]}).first->second.push_back(make_label(label));
  Code code;
  std::vector<Position> firsts;
  auto next = changed.begin();
  for (Position at = 0; at < view_.code().size(); ++at) {
    firsts.push_back(code.size());
    if (next != changed.end() && next->first == at) {
      std::ranges::copy((next++)->second, std::back_inserter(code));
    } else {
      code.push_back(view_[at]);
    }
  }
  firsts.push_back(code.size());
  const std::vector<bool> is_reached = reachable(code);
  for (Position at = 0; at < view_.code().size(); ++at) {
    if (std::all_of(is_reached.begin() + firsts[at], is_reached.begin() + firsts[at + 1], std::identity{})) continue;
    Code& kept = changed[at] = {};
    for (Position line = firsts[at]; line < firsts[at + 1]; ++line) {
      if (is_reached[line]) kept.push_back(code[line]);
    }
  }
  return changed;
}

Step Draft::step() const {
  Step step{.name = std::string(name_), .certificate = certificate};
  claim_agreement(view_, taints_, step.certificate);
  for (auto& [at, lines] : reachable_lines()) {
    if (lines.size() == 1 && lines[0] == view_[at]) continue;
    Edit edit{at, at + 1, std::move(lines)};
    if (edit.replacement.size() > 1 && edit.replacement.back() == view_[at]) {
      edit.replacement.pop_back();
      edit.end = at;
    }
    // An edit would swallow a cut within it.
    if (is_cut(view_, step.certificate, at)) {
      step.edits.push_back(std::move(edit));
    } else {
      append_edit(step.edits, edit);
    }
  }
  return step;
}

}  // namespace bpftrim
