#include "passes/history/patch.h"

#include <algorithm>
#include <map>

#include "bpf/encoding.h"
#include "passes/history/implied_claims.h"

namespace bpftrim {
namespace {

constexpr std::uint32_t kNoLine = ~std::uint32_t{0};
/// Fewer lines with other registers are easier to read as a diff.
constexpr std::size_t kLeastRenamedLines = 3;

bool has_label(const Insn& insn) { return insn.op == Op::Label || insn.has_target(); }

/// Calls `translate` on the position of each cut and of each held address, and keeps what it gives.
template <class Translate>
Certificate translated(const Certificate& certificate, Translate translate) {
  Certificate result;
  for (auto [position, cut] : certificate) {
    for (HeldAddress& held : cut.addresses) held.line = translate(held.line);
    result[translate(position)] = std::move(cut);
  }
  return result;
}

/// The registers that take the place of others, if that is all that an edit does.
std::optional<std::map<Reg, Reg>> renaming_in(CodeView code, const Edit& edit) {
  if (edit.end != edit.begin + 1 || edit.replacement.size() != 1) return std::nullopt;
  const Insn& old = code[edit.begin];
  Insn insn = edit.replacement.front();
  std::map<Reg, Reg> renamed{{old.dst, insn.dst}, {old.src, insn.src}};
  if (renamed.at(old.src) != insn.src) return std::nullopt;
  std::erase_if(renamed, [](const auto& pair) { return pair.first == pair.second; });
  std::tie(insn.dst, insn.src) = std::tie(old.dst, old.src);
  const auto has_operand = [](const auto& pair) { return pair.first == kNoReg || pair.second == kNoReg; };
  if (insn != old || renamed.empty() || std::ranges::any_of(renamed, has_operand)) return std::nullopt;
  return renamed;
}

/// Turns the positions and labels of a step into names.
class Namer {
 public:
  explicit Namer(const View& view) : view_(view), index_(view.code()) {}

  [[nodiscard]] bool has_failed() const { return has_failed_; }

  Position line(Position at) {
    const std::optional<LineName> name = index_.name_of(at);
    has_failed_ |= !name;
    return name ? name->packed() : 0;
  }

  Code lines(CodeView code) {
    Code named(code.begin(), code.end());
    for (Insn& insn : named) {
      if (has_label(insn)) insn.label = label(insn.label);
    }
    return named;
  }

 private:
  Label label(Label old) {
    if (const auto at = view_.graph().labels().find(old)) return line(*at);
    const auto count = static_cast<std::uint32_t>(added_.size());
    has_failed_ |= count > LineName::kMaxNth;
    return added_.try_emplace(old, LineName{LineName::kNoSlot, count, true}.packed()).first->second;
  }

  const View& view_;
  LineIndex index_;
  std::map<Label, Label> added_;
  bool has_failed_ = false;
};

/// Turns the names of a patch into positions and labels.
class Placer {
 public:
  Placer(const LineIndex& index, bool is_positional) : index_(index), is_positional_(is_positional) {}

  [[nodiscard]] bool has_failed() const { return has_failed_; }

  Position line(Position name) {
    if (is_positional_) return name;
    const std::optional<Position> at = index_.find(LineName::of(name));
    has_failed_ |= !at;
    return at.value_or(0);
  }

  Code lines(Code code) {
    for (Insn& insn : code) {
      if (is_positional_ || !has_label(insn)) continue;
      const LineName name = LineName::of(insn.label);
      insn.label =
          name.slot == LineName::kNoSlot ? index_.unused_label() + name.nth : index_.code()[line(insn.label)].label;
    }
    return code;
  }

 private:
  const LineIndex& index_;
  bool is_positional_;
  bool has_failed_ = false;
};

bool add_renamings(const std::vector<Renaming>& renamings, Placer& placer, CodeView code, std::vector<Edit>& edits) {
  std::map<Position, Insn> renamed;
  for (const Renaming& renaming : renamings) {
    for (const Position name : renaming.lines) {
      const Position at = placer.line(name);
      if (at >= code.size() || (code[at].dst != renaming.from && code[at].src != renaming.from)) return false;
      Insn& insn = renamed.try_emplace(at, code[at]).first->second;
      if (code[at].dst == renaming.from) insn.dst = renaming.to;
      if (code[at].src == renaming.from) insn.src = renaming.to;
    }
  }
  for (const auto& [at, insn] : renamed) edits.push_back({at, at + 1, {insn}});
  return true;
}

}  // namespace

LineIndex::LineIndex(CodeView code) : code_(code), next_(code.size(), kNoLine) {
  std::uint32_t last_origin = 0;
  for (const Insn& insn : code) {
    last_origin = std::max(last_origin, insn.origin);
    unused_label_ = std::max(unused_label_, insn.label + 1);
  }
  unused_label_ = std::max(unused_label_, last_origin + 1);
  first_.resize(last_origin + 1, kNoLine);
  for (Position at = code.size(); at-- > 0;) {
    if (code[at].op != Op::Label) next_[at] = std::exchange(first_[code[at].origin], at);
  }
}

std::optional<LineName> LineIndex::name_of(Position at) const {
  if (at == code_.size()) return LineName{LineName::kNoSlot};
  const bool is_label = code_[at].op == Op::Label;
  const Position instruction = at + (is_label ? 1 : 0);
  if (code_[instruction].op == Op::Label) return std::nullopt;
  LineName name{code_[instruction].origin, 0, is_label};
  for (Position each = first_[name.slot]; each != instruction; each = next_[each]) ++name.nth;
  return name.slot < LineName::kNoSlot && name.nth <= LineName::kMaxNth ? std::optional(name) : std::nullopt;
}

std::optional<Position> LineIndex::find(LineName name) const {
  if (name.slot == LineName::kNoSlot && !name.is_label) return code_.size();
  std::uint32_t at = name.slot < first_.size() ? first_[name.slot] : kNoLine;
  for (std::uint32_t i = 0; i < name.nth && at != kNoLine; ++i) at = next_[at];
  if (at == kNoLine || (name.is_label && (at == 0 || code_[at - 1].op != Op::Label))) return std::nullopt;
  return at - (name.is_label ? 1 : 0);
}

std::optional<Patch> Patch::of(const View& view, const Step& step) {
  Namer namer(view);
  Patch patch{.name = step.name};
  const auto renames = [&](const Edit& edit) { return renaming_in(view.code(), edit).has_value(); };
  const bool has_renamings = std::cmp_greater_equal(std::ranges::count_if(step.edits, renames), kLeastRenamedLines);
  std::map<std::pair<Reg, Reg>, std::vector<Position>> renamed_lines;
  for (const Edit& edit : step.edits) {
    if (const auto renamed = has_renamings ? renaming_in(view.code(), edit) : std::nullopt) {
      for (const auto& pair : *renamed) renamed_lines[pair].push_back(namer.line(edit.begin));
    } else {
      patch.hunks.push_back(
          {namer.line(edit.begin), namer.lines(view.lines(edit.begin, edit.end)), namer.lines(edit.replacement)});
    }
  }
  for (auto& [pair, lines] : renamed_lines) patch.renamings.push_back({pair.first, pair.second, std::move(lines)});
  if (step.move) patch.move = {namer.line(step.move->begin), namer.line(step.move->end), namer.line(step.move->to)};
  patch.cuts =
      translated(without_implied_claims(view, step, has_renamings), [&](Position at) { return namer.line(at); });
  return namer.has_failed() ? std::nullopt : std::optional(std::move(patch));
}

std::optional<Step> Patch::edits_for(const LineIndex& index) const {
  const CodeView code = index.code();
  Placer placer(index, is_positional);
  Step step{.name = name};
  for (const Hunk& hunk : hunks) {
    const Position at = placer.line(hunk.at);
    if (at > code.size() || hunk.removed.size() > code.size() - at ||
        !std::ranges::equal(code.subspan(at, hunk.removed.size()), placer.lines(hunk.removed))) {
      return std::nullopt;
    }
    step.edits.push_back({at, at + hunk.removed.size(), placer.lines(hunk.added)});
  }
  if (!add_renamings(renamings, placer, code, step.edits)) return std::nullopt;
  if (move) step.move = {placer.line(move->begin), placer.line(move->end), placer.line(move->to)};
  if (is_positional) return step;
  std::ranges::stable_sort(step.edits, {}, [](const Edit& edit) { return std::pair(edit.begin, edit.end); });
  const auto overlap = [](const Edit& first, const Edit& second) { return first.end > second.begin; };
  if (placer.has_failed() || std::ranges::adjacent_find(step.edits, overlap) != step.edits.end()) return std::nullopt;
  return step;
}

std::optional<Step> Patch::step_for(const View& view, const LineIndex& index) const {
  std::optional<Step> step = edits_for(index);
  if (!step) return std::nullopt;
  Placer placer(index, is_positional);
  step->certificate = translated(cuts, [&](Position at) { return placer.line(at); });
  if (placer.has_failed()) return std::nullopt;
  if (!is_positional) step->certificate = with_implied_claims(view, *step, !renamings.empty());
  return step;
}

void Patch::renumber(const std::function<std::uint32_t(std::uint32_t)>& slot_for) {
  const auto renamed = [&](Position packed) {
    LineName line = LineName::of(packed);
    if (line.slot != LineName::kNoSlot) line.slot = std::min(slot_for(line.slot), LineName::kNoSlot - 1);
    return line.packed();
  };
  for (Hunk& hunk : hunks) {
    hunk.at = renamed(hunk.at);
    for (Code* lines : {&hunk.removed, &hunk.added}) {
      for (Insn& insn : *lines) insn.label = has_label(insn) ? renamed(insn.label) : 0;
    }
  }
  for (Renaming& renaming : renamings) std::ranges::transform(renaming.lines, renaming.lines.begin(), renamed);
  if (move) move = {renamed(move->begin), renamed(move->end), renamed(move->to)};
  cuts = translated(cuts, renamed);
}

}  // namespace bpftrim
