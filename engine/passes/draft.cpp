#include "passes/draft.h"

#include <algorithm>

namespace bpftrim {
namespace {

std::vector<char> reachable(CodeView code) {
  const LabelTable labels(code);
  std::vector<char> is_reached(code.size());
  for (std::vector<Position> pending{0}; !pending.empty();) {
    Position at = pending.back();
    pending.pop_back();
    for (; at < code.size() && is_reached[at] == 0; ++at) {
      is_reached[at] = 1;
      if (const auto target = code[at].has_target() ? labels.find(code[at].label) : std::nullopt)
        pending.push_back(*target);
      if (!code[at].falls_through()) break;
    }
  }
  return is_reached;
}

}  // namespace

void append_edit(std::vector<Edit>& edits, const Edit& edit) {
  if (edits.empty() || edits.back().end != edit.begin) {
    edits.push_back(edit);
    return;
  }
  edits.back().end = edit.end;
  std::ranges::copy(edit.replacement, std::back_inserter(edits.back().replacement));
}

std::vector<Edit> edits_between(CodeView before, CodeView after, Position first) {
  // The table grows with the square of the lines.
  constexpr std::size_t kMaxCells = 1 << 20;
  if (before.size() * after.size() > kMaxCells) return {{first, first + before.size(), {after.begin(), after.end()}}};
  // common(i, j) is the length of the longest common subsequence of what follows i and j.
  const std::size_t width = after.size() + 1;
  std::vector<std::uint32_t> table((before.size() + 1) * width);
  const auto common = [&](std::size_t i, std::size_t j) -> std::uint32_t& { return table[i * width + j]; };
  for (std::size_t i = before.size(); i-- > 0;) {
    for (std::size_t j = after.size(); j-- > 0;) {
      common(i, j) = before[i] == after[j] ? common(i + 1, j + 1) + 1 : std::max(common(i + 1, j), common(i, j + 1));
    }
  }
  std::vector<Edit> edits;
  for (std::size_t i = 0, j = 0; i < before.size() || j < after.size();) {
    if (i < before.size() && j < after.size() && before[i] == after[j]) {
      ++i;
      ++j;
    } else if (j == after.size() || (i < before.size() && common(i + 1, j) >= common(i, j + 1))) {
      append_edit(edits, {first + i, first + i + 1, {}});
      ++i;
    } else {
      append_edit(edits, {first + i, first + i, {after[j++]}});
    }
  }
  // Lines that are only added at the end would lie beyond a cut there, so they replace the last line too.
  if (const Position end = first + before.size(); !edits.empty() && !before.empty() && edits.back().begin == end) {
    Edit last{end - 1, end, {before.back()}};
    std::ranges::copy(edits.back().replacement, std::back_inserter(last.replacement));
    edits.pop_back();
    append_edit(edits, last);
  }
  return edits;
}

std::vector<Position> positions_after(CodeView before, const Step& step, CodeView after) {
  // Labels come and go, so lines are first followed by their number among the instructions.
  const auto is_instruction = [](const Insn& insn) { return insn.op != Op::Label; };
  std::vector<Position> numbers(before.size() + 1);
  Position count = 0;
  auto edit = step.edits.begin();
  for (Position at = 0; at <= before.size(); ++at) {
    for (; edit != step.edits.end() && edit->end <= at; ++edit)
      count += std::ranges::count_if(edit->replacement, is_instruction);
    numbers[at] = count;
    const bool is_replaced = edit != step.edits.end() && edit->begin <= at;
    if (at < before.size() && !is_replaced && is_instruction(before[at])) ++count;
  }
  std::vector<Position> places;
  for (Position at = 0; at < after.size(); ++at) {
    if (is_instruction(after[at])) places.push_back(at);
  }
  if (const auto& move = step.move) {
    const auto [low, middle, high] = move->bounds();
    const auto first = places.begin() + numbers[low];
    std::rotate(first, first + (numbers[high] - numbers[middle]), places.begin() + numbers[high]);
  }
  places.push_back(after.size());
  for (Position& number : numbers) number = places[number];
  return numbers;
}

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

void Draft::divert(Edge edge, Code lines) {
  if (view_[edge.last].op == Op::Jump) {
    replace(edge.last, std::move(lines));
    return;
  }
  Position seam = edge.last;
  if (edge.is_taken) {
    while (view_[seam].falls_through()) ++seam;
    lines.insert(lines.begin(), make_label(new_label()));
    redirect(edge, lines.front().label);
  }
  insert_after(seam, lines);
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

void Draft::recompute_stack(Position cut, const StackSet& bytes) {
  recompute(cut, 0);
  taints_[view_[cut].op == Op::Label ? cut + 1 : cut].stack |= bytes;
}

std::map<Position, Code> Draft::reachable_lines() const {
  std::map<Position, Code> changed = lines_;
  for (const auto& [at, label] : labels_)
    changed.try_emplace(at, Code{view_[at]}).first->second.push_back(make_label(label));
  const auto is_control = [](const Insn& insn) { return insn.has_target() || insn.op == Op::Exit; };
  std::vector<Edit> edits;
  bool reroutes = false;
  for (const auto& [at, lines] : changed) {
    edits.push_back({at, at + 1, lines});
    reroutes |= is_control(view_[at]) || std::ranges::any_of(lines, is_control);
  }
  if (!reroutes) return changed;
  const Code code = edited(view_.code(), edits);
  const std::vector<char> is_reached = reachable(code);
  if (std::ranges::count(is_reached, 0) == 0) return changed;
  auto edit = edits.begin();
  for (Position at = 0, first = 0; at < view_.code().size(); ++at) {
    const Position end = first + (edit != edits.end() && edit->begin == at ? (edit++)->replacement.size() : 1);
    if (std::find(is_reached.begin() + first, is_reached.begin() + end, 0) != is_reached.begin() + end) {
      Code& kept = changed[at] = {};
      for (Position line = first; line < end; ++line) {
        if (is_reached[line] != 0) kept.push_back(code[line]);
      }
    }
    first = end;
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
    // An edit would swallow a cut within it. A line that one line replaces stays apart, and so keeps its source line.
    const auto is_one_for_one = [](const Edit& each) {
      return each.end - each.begin == 1 && each.replacement.size() == 1;
    };
    if (is_cut(view_, step.certificate, at) || is_one_for_one(edit) ||
        (!step.edits.empty() && is_one_for_one(step.edits.back()))) {
      step.edits.push_back(std::move(edit));
    } else {
      append_edit(step.edits, edit);
    }
  }
  return step;
}

}  // namespace bpftrim
