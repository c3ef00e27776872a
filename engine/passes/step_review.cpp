// A proposer tells the acceptor what to ask the verifier model about: the lines that it substitutes, or the cut from
// which it changes the routes. A recorded step no longer says so, but its kind and the cuts of its certificate do.

#include <algorithm>
#include <array>

#include "passes/vetoes.h"
#include "proof/step/step.h"

namespace bpftrim {
namespace {

using namespace std::string_view_literals;

/// These move, merge or rename what a verifier has walked already, and the acceptor does not ask the model about them.
constexpr std::array kStructuralKinds{"advance-pointer"sv, "coalesce"sv,       "copy-exit"sv,    "hoist"sv,
                                      "hoist-side"sv,      "invert-branch"sv,  "merge-checks"sv, "merge-tails"sv,
                                      "move-blocks"sv,     "pack-stack"sv,     "rename"sv,       "reuse"sv,
                                      "reuse-address"sv,   "share-constant"sv, "turn-branches"sv};
constexpr std::array kReroutingKinds{"branchless"sv, "choice"sv, "fold-branch"sv, "idle-jump"sv,
                                     "sink"sv,       "switch"sv, "thread-jump"sv};

Position cut_at_or_before(const View& view, const Step& step, Position at) {
  while (at > 0 && (view[at].op == Op::Label || !is_cut(view, step.certificate, at))) --at;
  return at;
}

/// The cuts that the new code still passes.
std::set<Position> cuts_passed(const Listing& listing) {
  std::set<Position> cuts{0};
  std::vector<bool> is_reached(listing.lines.size());
  for (std::vector<std::size_t> pending{0}; !pending.empty();) {
    std::size_t at = pending.back();
    pending.pop_back();
    for (; at < listing.lines.size() && !is_reached[at]; ++at) {
      is_reached[at] = true;
      const Line& line = listing.lines[at];
      if (line.insn == nullptr) {
        cuts.insert(line.cut);
        continue;
      }
      if (line.insn->has_target()) pending.push_back(listing.labels.at(line.insn->label));
      if (!line.insn->falls_through()) break;
    }
  }
  return cuts;
}

Objection review_routes(const View& view, const Step& step) {
  std::set<Position> unseen = cuts_passed(Alignment(view.code(), view.graph(), step).after);
  for (const Edit& edit : step.edits) {
    const Position cut = cut_at_or_before(view, step, std::min<Position>(edit.begin, view.code().size() - 1));
    if (unseen.erase(cut) == 0) continue;
    if (Objection objection = objection_to_routes(view, step, cut)) return objection;
  }
  return std::nullopt;
}

Objection review_substitution(const View& view, const Step& step, KernelVersion oldest_kernel) {
  const Position size = view.code().size();
  const Position begin = cut_at_or_before(view, step, std::min(step.edits.front().begin, size - 1));
  Position end = std::max(step.edits.back().end, begin + 1);
  while (end < size && view[end].op != Op::Label && view[end - 1].falls_through() &&
         !is_cut(view, step.certificate, end)) {
    ++end;
  }
  std::vector<Edit> edits = step.edits;
  for (Edit& edit : edits) std::tie(edit.begin, edit.end) = std::pair(edit.begin - begin, edit.end - begin);
  const Code lines = view.lines(begin, end);
  const Code replacement = edited(lines, edits);
  const auto calls_in = [](CodeView code) { return std::ranges::count(code, Op::Call, &Insn::op); };
  if (is_substitution(lines, replacement) && calls_in(lines) == calls_in(replacement)) {
    return verifier_objection(view.verifier_walks(begin), view.typed(), view.liveness(), oldest_kernel,
                              {begin, end, replacement});
  }
  // Dead code is also cleared from all blocks at once, and that is structural.
  return step.name == "dead-code" ? Objection() : "it is of no kind that the verifier model can judge";
}

}  // namespace

Objection review_step(const View& before, const Step& step, const View& after, KernelVersion oldest_kernel) {
  if (Objection objection = objection_to_quirks(before, step, after, oldest_kernel)) return objection;
  if (step.edits.empty() || std::ranges::count(kStructuralKinds, step.name) > 0) return std::nullopt;
  return std::ranges::count(kReroutingKinds, step.name) > 0 ? review_routes(before, step)
                                                            : review_substitution(before, step, oldest_kernel);
}

}  // namespace bpftrim
