#include "formats/rewrites/step_record.h"

#include <fmt/format.h>

#include <algorithm>

#include "bpf/assembly.h"

namespace bpftrim {
namespace {

/// With more, a function's steps are numbered anew.
constexpr std::size_t kMostRuns = 64;

}  // namespace

StepRecord StepRecord::of(const Patch& patch, const std::string& function, const Environment& environment) {
  StepRecord record{.name = patch.name,
                    .function = function,
                    .renamings = patch.renamings,
                    .cuts = patch.cuts,
                    .move = patch.move,
                    .is_preparation = patch.is_preparation,
                    .is_positional = patch.is_positional};
  for (const auto& [at, removed, added] : patch.hunks) {
    Hunk& hunk = record.hunks.emplace_back(Hunk{at});
    for (const Insn& insn : removed) hunk.removed.push_back(to_text(insn, environment));
    for (const Insn& insn : added) hunk.added.push_back(to_text(insn, environment));
  }
  return record;
}

Patch StepRecord::resolve(const Environment& environment) const {
  const auto assemble = [&](const std::vector<std::string>& lines) {
    Code code;
    for (const std::string& text : lines) code.push_back(parse_insn(text, environment));
    return code;
  };
  Patch patch{name, {}, renamings, move, cuts, is_preparation, is_positional};
  for (const Hunk& hunk : hunks) patch.hunks.push_back({hunk.at, assemble(hunk.removed), assemble(hunk.added)});
  return patch;
}

bool StepRecord::changes_as(const StepRecord& other) const {
  return hunks == other.hunks && renamings == other.renamings && move == other.move &&
         is_positional == other.is_positional;
}

bool StepRecord::has_references() const {
  const auto names_one = [](const std::string& text) { return text.find('@') != std::string::npos; };
  return std::ranges::any_of(hunks, [&](const Hunk& hunk) {
    return std::ranges::any_of(hunk.removed, names_one) || std::ranges::any_of(hunk.added, names_one);
  });
}

int StepRecord::slots_saved() const {
  const auto slots_of = [](std::string_view text) { return parse_insn(text.substr(0, text.find('@'))).slots(); };
  int saved = 0;
  for (const Hunk& hunk : hunks) {
    for (const std::string& text : hunk.removed) saved += slots_of(text);
    for (const std::string& text : hunk.added) saved -= slots_of(text);
  }
  return saved;
}

int slots_saved_by(const StepList& steps) {
  int saved = 0;
  for (const StepRecord* step : steps) saved += step->slots_saved();
  return saved;
}

std::size_t common_prefix(const StepList& a, const StepList& b) {
  const auto is_same = [](const StepRecord* x, const StepRecord* y) { return x->changes_as(*y); };
  return std::ranges::mismatch(a, b, is_same).in1 - a.begin();
}

std::uint32_t Numbering::number_of(std::uint32_t slot) const {
  const auto next = runs_.upper_bound(slot);
  return next == runs_.begin() ? slot : std::prev(next)->second + (slot - std::prev(next)->first);
}

std::uint32_t Numbering::slot_of(std::uint32_t number) const {
  std::optional<std::pair<std::uint32_t, std::uint32_t>> run;
  for (const auto& [slot, first] : runs_) {
    if (first <= number && (!run || first > run->second)) run = {slot, first};
  }
  return run ? run->first + (number - run->second) : number;
}

Numbering Numbering::after(const std::function<std::uint32_t(std::uint32_t)>& moved, std::uint32_t slots) const {
  // The old build may have been longer.
  std::vector<std::optional<std::uint32_t>> numbers(slots);
  std::uint32_t unused = 0;
  for (std::uint32_t old = 0; old < 2 * slots; ++old) {
    const std::uint32_t slot = moved(old);
    if (slot >= slots || numbers[slot]) continue;
    numbers[slot] = number_of(old);
    unused = std::max(unused, number_of(old) + 1);
  }
  Numbering next;
  for (std::uint32_t slot = 0; slot < slots; ++slot) {
    const std::uint32_t number = numbers[slot] ? *numbers[slot] : unused++;
    if (number != next.number_of(slot)) next.runs_[slot] = number;
  }
  // Numbers must lead back to their slots.
  bool is_usable = next.runs_.size() <= kMostRuns && unused < LineName::kNoSlot;
  for (std::uint32_t slot = 0; is_usable && slot < slots; ++slot)
    is_usable = next.slot_of(next.number_of(slot)) == slot;
  return is_usable ? next : Numbering();
}

std::string Numbering::text() const {
  std::vector<std::string> runs;
  runs.reserve(runs_.size());
  for (const auto& [slot, number] : runs_) runs.push_back(fmt::format("{}={}", slot, number));
  return fmt::format("{}", fmt::join(runs, " "));
}

Numbering Numbering::parse(Scanner& in) {
  Numbering numbering;
  while (!in.done()) {
    if (numbering.runs_.size() == kMostRuns) in.fail("fewer runs of numbers");
    const std::uint32_t slot = in.number_between(0, LineName::kNoSlot - 1);
    in.expect("=");
    numbering.runs_[slot] = in.number_between(0, LineName::kNoSlot - 1);
  }
  return numbering;
}

}  // namespace bpftrim
