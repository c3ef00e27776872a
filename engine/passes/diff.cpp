#include "passes/diff.h"

#include <algorithm>

namespace bpftrim {

void append_edit(std::vector<Edit>& edits, const Edit& edit) {
  if (edits.empty() || edits.back().end != edit.begin) {
    edits.push_back(edit);
    return;
  }
  edits.back().end = edit.end;
  std::ranges::copy(edit.replacement, std::back_inserter(edits.back().replacement));
}

std::vector<Edit> edits_between(CodeView before, CodeView after, Position first) {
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
    const auto [low, middle, high] = move->to < move->begin ? std::array{move->to, move->begin, move->end}
                                                            : std::array{move->begin, move->end, move->to};
    const auto first = places.begin() + numbers[low];
    std::rotate(first, first + (numbers[high] - numbers[middle]), places.begin() + numbers[high]);
  }
  places.push_back(after.size());
  for (Position& number : numbers) number = places[number];
  return numbers;
}

}  // namespace bpftrim
