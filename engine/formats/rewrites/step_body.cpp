// The lines of a step in a rewrite file. In memory a line's name is a packed `LineName`, and a label is "L" and that
// number. In the file, with the function's numbering:
//
//   12     the instruction from slot 12          L12    the label before it
//   12.1   the second one from that slot         N0     the first label that the step adds
//   end    the end of the function
//
// A step from before version 5 has plain positions and labels.

#include <fmt/format.h>

#include <limits>

#include "bpf/assembly.h"
#include "formats/rewrites/step_record.h"
#include "formats/rewrites/step_text.h"

namespace bpftrim {
namespace {

class NameSpelling {
 public:
  NameSpelling(const StepRecord& step, const Numbering& numbering)
      : is_positional_(step.is_positional), numbering_(numbering) {}

  [[nodiscard]] std::string write(Position packed) const {
    if (is_positional_) return std::to_string(packed);
    const LineName name = LineName::of(packed);
    if (name.slot == LineName::kNoSlot) return name.is_label ? fmt::format("N{}", name.nth) : "end";
    return fmt::format("{}{}{}", name.is_label ? "L" : "", numbering_.number_of(name.slot),
                       name.nth == 0 ? "" : fmt::format(".{}", name.nth));
  }

  Position read(Scanner& in) const {
    if (is_positional_) return in.number_between(0, std::numeric_limits<std::int32_t>::max());
    if (in.accept("end")) return LineName{LineName::kNoSlot}.packed();
    LineName name{LineName::kNoSlot, 0, true};
    if (!in.accept("N")) {
      name.is_label = in.accept("L");
      const std::uint32_t number = in.number_between(0, LineName::kNoSlot - 1);
      name.slot = numbering_.slot_of(number);
      if (name.slot >= LineName::kNoSlot || numbering_.number_of(name.slot) != number)
        in.fail("the number of an instruction");
      if (!in.accept(".")) return name.packed();
    }
    name.nth = in.number_between(0, LineName::kMaxNth);
    return name.packed();
  }

  [[nodiscard]] std::string write_instruction(const std::string& text) const {
    const auto [begin, end] = label_in(text);
    if (is_positional_ || begin == end) return text;
    return text.substr(0, begin) + write(parse_insn(text).label) + text.substr(end);
  }

  /// Throws InputError unless it is an instruction, but for its reference.
  [[nodiscard]] std::string read_instruction(std::string_view line) const {
    std::string text(line);
    if (const auto [begin, end] = label_in(text); !is_positional_ && begin < end) {
      Scanner in(line.substr(begin, end - begin));
      const Position name = read(in);
      in.expect_end();
      if (!LineName::of(name).is_label) Scanner(line).fail("a label");
      text.replace(begin, end - begin, fmt::format("L{}", name));
    }
    parse_insn(text.substr(0, text.find('@')));
    return text;
  }

 private:
  /// Where a label's line or a jump names it.
  static std::pair<std::size_t, std::size_t> label_in(std::string_view text) {
    if (text.find('@') != std::string_view::npos) return {};
    if (text.ends_with(':')) return {0, text.size() - 1};
    if (text.find("goto") == std::string_view::npos) return {};
    return {text.find_last_of(" \t") + 1, text.size()};
  }

  bool is_positional_;
  const Numbering& numbering_;
};

Reg read_renamed_register(Scanner& in) {
  in.expect("r");
  return in.number_between(0, kFramePointer);
}

}  // namespace

std::string body_text(const StepRecord& step, const Numbering& numbering) {
  const NameSpelling names(step, numbering);
  std::string text;
  if (const auto& move = step.move)
    text +=
        fmt::format("move {} .. {} to {}\n", names.write(move->begin), names.write(move->end), names.write(move->to));
  for (const Renaming& renaming : step.renamings) {
    text += fmt::format("rename r{} to r{} at", renaming.from, renaming.to);
    for (const Position line : renaming.lines) text += ' ' + names.write(line);
    text += '\n';
  }
  for (const StepRecord::Hunk& hunk : step.hunks) {
    text += fmt::format("at {}\n", names.write(hunk.at));
    for (const std::string& line : hunk.removed) text += fmt::format("- {}\n", names.write_instruction(line));
    for (const std::string& line : hunk.added) text += fmt::format("+ {}\n", names.write_instruction(line));
  }
  // Cuts with the same claims share a line.
  std::vector<std::pair<const Cut*, std::string>> lines;
  for (const auto& [position, cut] : step.cuts) {
    auto line = std::ranges::find_if(lines, [&, &cut = cut](const auto& each) { return *each.first == cut; });
    if (line == lines.end()) line = lines.emplace(line, &cut, "cut");
    line->second += ' ' + names.write(position);
  }
  const auto write = [&](Position line) { return names.write(line); };
  for (const auto& [cut, places] : lines)
    text += *cut == Cut{} ? places + '\n' : places + ": " + to_text(*cut, write) + '\n';
  return text;
}

bool read_body_line(std::string_view keyword, Scanner& in, const Numbering& numbering, StepRecord& step) {
  const NameSpelling names(step, numbering);
  if (keyword == "at") {
    step.hunks.push_back({names.read(in)});
  } else if (keyword == "move" && !step.move) {
    const std::string_view rest = in.rest();
    Scanner begin(rest.substr(0, rest.find("..")));
    Scanner others(rest.substr(std::min(rest.find(".."), rest.size())));
    others.expect("..");
    step.move = {names.read(begin), names.read(others)};
    others.expect("to");
    step.move->to = names.read(others);
    begin.expect_end();
    others.expect_end();
  } else if (keyword == "rename" && !step.is_positional) {
    Renaming& renaming = step.renamings.emplace_back(Renaming{read_renamed_register(in)});
    in.expect("to");
    renaming.to = read_renamed_register(in);
    in.expect("at");
    do {
      renaming.lines.push_back(names.read(in));
    } while (!in.done());
  } else if (keyword == "cut") {
    std::vector<Position> places;
    do {
      places.push_back(names.read(in));
    } while (!in.done() && !in.accept(":"));
    const Cut cut = parse_cut(in.rest(), [&](Scanner& claim) { return names.read(claim); });
    for (const Position place : places) {
      if (!step.cuts.emplace(place, cut).second) in.fail("each cut once");
    }
  } else if ((keyword == "-" || keyword == "+") && !step.hunks.empty()) {
    (keyword == "-" ? step.hunks.back().removed : step.hunks.back().added).push_back(names.read_instruction(in.rest()));
  } else {
    return false;
  }
  return true;
}

}  // namespace bpftrim
