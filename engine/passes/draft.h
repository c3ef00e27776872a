#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "passes/certificates/certify.h"
#include "passes/lines.h"
#include "proof/step/step.h"

namespace bpftrim {

/// The smallest edits that turn `before`, whose first line is at `first`, into `after`.
std::vector<Edit> edits_between(CodeView before, CodeView after, Position first);

/// Adds an edit after the others, joining it to the last if they touch.
void append_edit(std::vector<Edit>& edits, const Edit& edit);

/// For each line of `before`, and for its end, the place in `after`, which the step has made of it.
std::vector<Position> positions_after(CodeView before, const Step& step, CodeView after);

/// A step in the making, which may touch any lines of a function. Positions are those of the old code throughout.
class Draft {
 public:
  Draft(const View& view, std::string_view name) : view_(view), name_(name) {}

  void replace(Position at, Code lines) { lines_[at] = std::move(lines); }
  void erase(Position at) { replace(at, {}); }
  /// The lines come after a cut at `at`.
  void insert_before(Position at, CodeView lines);
  /// The lines come before a cut at `at + 1`.
  void insert_after(Position at, CodeView lines);
  /// Sends an edge to a label, by a new jump if it had none.
  void redirect(Edge edge, Label label);

  /// Sends an edge through new lines, which must not fall through. Those of a taken branch go out of line.
  void divert(Edge edge, Code lines);

  Label new_label();
  /// A label that leads to the line `at`, and to a cut there.
  Label label_before(Position at);

  void skip_cut(Position at) { certificate[at].skipped = true; }
  /// Makes a cut, from which the proof may need what is known of some places.
  void rely_on(Position cut, const Places& places);
  void rely_on(Position cut, RegSet registers);
  /// Makes a cut, at which these registers have got their values in another way.
  void recompute(Position cut, RegSet registers);
  /// Makes a cut, at which only those of these stack bytes are the same that are live.
  void recompute_stack(Position cut, const StackSet& bytes);

  /// The step, which also removes what can no longer be reached. Its certificate still lacks the facts.
  [[nodiscard]] Step step() const;
  [[nodiscard]] const std::map<Position, Places>& reliances() const { return reliances_; }

  Certificate certificate;
  /// The cut from which branches change, so that the verifier model must compare the routes.
  std::optional<Position> reroutes_from;
  /// In picoseconds a run. Needed where branches change, since the guess of how often blocks run then changes too.
  std::optional<double> time_change;

 private:
  Code& lines_at(Position at);
  /// What each line becomes, for those that change.
  [[nodiscard]] std::map<Position, Code> reachable_lines() const;

  const View& view_;
  std::string_view name_;
  std::map<Position, Code> lines_;
  /// New labels, by the line that they follow.
  std::map<Position, Label> labels_;
  std::optional<Label> next_label_;
  std::map<Position, Places> reliances_;
  std::map<Position, Taint> taints_;
};

}  // namespace bpftrim
