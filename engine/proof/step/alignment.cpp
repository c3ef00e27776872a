#include "proof/step/alignment.h"

#include <algorithm>
#include <stdexcept>

namespace bpftrim {

Alignment::Alignment(CodeView code, const FlowGraph& graph, const Step& step)
    : code_(code), graph_(graph), step_(step), first_added_{0} {
  for (std::size_t index = 0; index < step.edits.size(); ++index) {
    const Edit& edit = step.edits[index];
    first_added_.push_back(first_added_.back() + edit.replacement.size());
    for (std::size_t i = 0; i < edit.replacement.size(); ++i) {
      if (edit.replacement[i].op == Op::Label)
        added_labels_.emplace_back(edit.replacement[i].label, Cursor{Side::New, edit.begin, true, index, i});
    }
  }
}

std::size_t Alignment::first_edit_from(Position at) const {
  return std::ranges::lower_bound(step_.edits, at, {}, &Edit::begin) - step_.edits.begin();
}

bool Alignment::is_removed(Position at) const {
  const std::size_t next = first_edit_from(at + 1);
  return next > 0 && step_.edits[next - 1].end > at;
}

bool Alignment::is_edited(Position begin, Position end) const {
  return begin < end && (is_removed(begin) || first_edit_from(begin) != first_edit_from(end));
}

bool Alignment::is_cut(Position at) const {
  if (at == 0 || at >= code_.size()) return at == 0;
  const auto listed = step_.certificate.find(at);
  const bool starts_body = code_[at - 1].op == Op::Label || graph_[graph_.block_at(at)].body == at;
  if (listed == step_.certificate.end() ? !starts_body : listed->second.skipped) return false;
  const std::size_t next = first_edit_from(at);
  return next == 0 || step_.edits[next - 1].end <= at;
}

Alignment::Cursor Alignment::after_cut(Side side, Position cut) const {
  return {side, cut, true, first_edit_from(cut)};
}

Alignment::Cursor Alignment::at_label(Side side, Label label) const {
  const auto added = std::ranges::find(added_labels_, label, &std::pair<Label, Cursor>::first);
  if (side == Side::New && added != added_labels_.end()) return added->second;
  const Position at = graph_[graph_.block_named(label)].begin;
  if (side == Side::New && is_removed(at)) throw std::logic_error("a jump leads to a label that is removed");
  return {side, at, true, first_edit_from(at + 1)};
}

Line Alignment::read(Cursor& cursor) const {
  for (;;) {
    if (!std::exchange(cursor.is_past_mark, true) && is_cut(cursor.at)) return {.number = cursor.at};
    if (cursor.side == Side::Old || cursor.edit == step_.edits.size()) break;
    const Edit& edit = step_.edits[cursor.edit];
    if (edit.begin != cursor.at) break;
    if (const std::size_t i = cursor.added++; i < edit.replacement.size())
      return {&edit.replacement[i], code_.size() + first_added_[cursor.edit] + i, true};
    cursor = {Side::New, edit.end, edit.begin == edit.end, cursor.edit + 1};
  }
  if (cursor.at >= code_.size()) throw std::logic_error("control runs past the last line");
  cursor.is_past_mark = false;
  const Position at = cursor.at++;
  return {&code_[at], at, cursor.side == Side::Old && is_removed(at)};
}

}  // namespace bpftrim
