// Finds code that a function has several times, as inlining leaves it. From two seeds, a match grows forward through
// branches and joins for as long as the lines are alike and nothing else leads into them, and backward within the
// seeds' blocks, where the lines may stand in another order.

#include "passes/rules/repeats.h"

#include <algorithm>

#include "analysis/values/loops.h"
#include "passes/rules/shared_lines.h"
#include "support/hash.h"

namespace bpftrim {
namespace {

constexpr Position kLongestLead = 32;
constexpr int kMaxRepeatPaths = 20;
constexpr int kLongestJumpChain = 8;
/// The table of which block leads to which grows with the square of this.
constexpr std::size_t kMaxRepeatBlocks = 8192;

/// A line without its registers and its label. Opposite branches give the same.
Insn outline_of(Insn insn) {
  if (insn.op == Op::Branch && insn.cond != Cond::Set) insn.cond = std::min(insn.cond, negated(insn.cond));
  for (Reg* reg : {&insn.dst, &insn.src}) *reg = *reg < kFramePointer ? 0 : *reg;
  insn.label = 0;
  return insn;
}

}  // namespace

class RepeatMatcher::Growth {
 public:
  using Pair = RepeatMatch::Pair;

  Growth(const RepeatMatcher& matcher, Registers registers, const RepeatMatch* model)
      : matcher_(matcher), view_(matcher.view_), registers_(registers), model_(model) {}

  std::optional<RepeatMatch> from(Pair seeds) {
    if (!admits(seeds, &RepeatMatch::body) || !can_serve_both(view_, seeds.guest, seeds.host)) return std::nullopt;
    add_to_body(seeds, 1);
    while (extend_body()) {
    }
    match_lead(seeds);
    const Stop* best = nullptr;
    for (const Stop& stop : stops_) {
      const bool fits = model_ == nullptr || (stop.lines == model_->body.size() && lead_.size() == model_->lead.size());
      const bool is_whole = stop.host_ties + lead_ties_[0] == 0 && stop.guest_ties + lead_ties_[1] == 0;
      if (fits && is_whole && (best == nullptr || stop.promise >= best->promise)) best = &stop;
    }
    if (best == nullptr) return std::nullopt;
    RepeatMatch match{lead_, {body_.begin(), body_.begin() + best->lines}, {}, best->slots, best->paths};
    for (const Pair line : lead_) match.slots += view_[line.host].slots();
    for (const Arc& arc : arcs_) {
      if (arc.from < best->lines && arc.to >= best->lines) match.ways_out.push_back(arc.way);
    }
    return match;
  }

 private:
  static constexpr std::size_t kOutside = SIZE_MAX;

  /// An edge out of a matched line. Its ends are indices into the body.
  struct Arc {
    RepeatMatch::WayOut way;
    std::size_t from = 0;
    std::size_t to = kOutside;
    int paths = 0;
    bool is_tried = false;
  };
  /// What the match is if it ends after so many lines of the body.
  struct Stop {
    std::size_t lines = 0;
    int slots = 0;
    int paths = 0;
    int promise = 0;
    int host_ties = 0;
    int guest_ties = 0;
  };

  static bool leads_to(const Arc& arc, Pair line) {
    return arc.way.target.host == line.host && arc.way.target.guest == line.guest;
  }

  /// Whether two registers hold the same thing throughout the match, as far as it goes.
  bool pair_webs(WebId host, WebId guest, Reg host_reg, Reg guest_reg, bool may_rename) {
    if (host == kNoWeb || guest == kNoWeb) return host_reg == guest_reg;
    for (const auto& [known_host, known_guest] : webs_) {
      if (known_host == host || known_guest == guest) return known_host == host && known_guest == guest;
    }
    webs_.emplace_back(host, guest);
    return host_reg == guest_reg || (may_rename && !view_.webs()[guest].is_fixed);
  }

  bool admits(Pair line, std::vector<Pair> RepeatMatch::* part) {
    const Insn& host = view_[line.host];
    const Insn& guest = view_[line.guest];
    if (host.op != guest.op || host.op == Op::MayGoto || line.host == line.guest) return false;
    if (outline_of(host) != outline_of(guest)) return false;
    if (model_ != nullptr && std::ranges::count(model_->*part, line.host, &Pair::host) == 0) return false;
    if (registers_ == Registers::Same) return host.dst == guest.dst && host.src == guest.src;
    const Webs& webs = view_.webs();
    const auto destination = [&](Position at) {
      return defines_destination(host) ? webs.written(at) : webs.before(at, view_[at].dst);
    };
    // A line of the lead is free to stay where it is, and so is no reason to rename anything.
    const bool may_rename = part == &RepeatMatch::body;
    const std::size_t known = webs_.size();
    if (pair_webs(webs.before(line.host, host.src), webs.before(line.guest, guest.src), host.src, guest.src,
                  may_rename) &&
        pair_webs(destination(line.host), destination(line.guest), host.dst, guest.dst, may_rename)) {
      return true;
    }
    webs_.resize(known);
    return false;
  }

  void add_to_body(Pair line, int paths) {
    for (Arc& arc : arcs_) arc.to = leads_to(arc, line) ? body_.size() : arc.to;
    const bool is_inverted = view_[line.host].cond != view_[line.guest].cond;
    for (const Edge edge : edges_out_of(view_, line.host)) {
      const Pair target{matcher_.next_line(edge), matcher_.next_line({line.guest, edge.is_taken != is_inverted})};
      arcs_.push_back({{edge, target}, body_.size(), kOutside, paths});
    }
    body_.push_back(line);
    ended_paths_ += view_[line.host].op == Op::Exit ? paths : 0;

    Stop stop = stops_.empty() ? Stop{} : stops_.back();
    stop.lines = body_.size();
    stop.slots += view_[line.host].slots();
    stop.host_ties += matcher_.ties_[line.host];
    stop.guest_ties += matcher_.ties_[line.guest];
    stop.paths = ended_paths_;
    int partings = 0;
    for (auto arc = arcs_.begin(); arc != arcs_.end(); ++arc) {
      if (arc->to != kOutside) continue;
      stop.paths += arc->paths;
      const Pair target = arc->way.target;
      const bool is_first = std::none_of(arcs_.begin(), arc, [&](const Arc& other) { return leads_to(other, target); });
      partings += is_first && target.host != target.guest ? 1 : 0;
    }
    // Each parting of the ways takes a load and a branch, and the first also a selector.
    stop.promise = stop.slots - 2 * partings - (partings > 0 ? 3 : 0);
    stops_.push_back(stop);
  }

  bool extend_body() {
    if (stops_.back().paths >= kMaxRepeatPaths) return false;
    for (Arc& arc : arcs_) {
      if (arc.to != kOutside || arc.is_tried) continue;
      const Pair line = arc.way.target;
      int entries = 0;
      int paths = 0;
      for (const Arc& other : arcs_) {
        entries += leads_to(other, line) ? 1 : 0;
        paths += leads_to(other, line) ? other.paths : 0;
      }
      // If edges are missing, the last of them to be matched is tried in its turn.
      arc.is_tried = true;
      if (entries == matcher_.entries_[line.host] && entries == matcher_.entries_[line.guest] &&
          admits(line, &RepeatMatch::body) && can_serve_both(view_, line.guest, line.host)) {
        add_to_body(line, paths);
        return true;
      }
    }
    return false;
  }

  void match_lead(Pair seeds) {
    const auto lines_above = [&](Position seed) {
      std::vector<Position> lines;
      for (Position at = std::max(view_.block_at(seed).body, seed - std::min(seed, kLongestLead)); at < seed; ++at)
        lines.push_back(at);
      return lines;
    };
    std::vector<Position> host = lines_above(seeds.host);
    std::vector<Position> guest = lines_above(seeds.guest);
    while (extend_lead(host, guest)) {
    }
  }

  bool extend_lead(std::vector<Position>& host, std::vector<Position>& guest) {
    for (std::size_t i = host.size(); i-- > 0;) {
      for (std::size_t k = guest.size(); k-- > 0;) {
        const Pair line{host[i], guest[k]};
        if (view_[line.host].off != view_[line.guest].off || view_[line.host].imm != view_[line.guest].imm ||
            view_[line.host].op != view_[line.guest].op) {
          continue;
        }
        if (!can_run_last(view_, host, i, matcher_.rules_)) break;
        if (!can_run_last(view_, guest, k, matcher_.rules_) || !admits(line, &RepeatMatch::lead) ||
            !can_serve_both(view_, line.guest, line.host)) {
          continue;
        }
        lead_.push_back(line);
        lead_ties_[0] += matcher_.ties_[line.host];
        lead_ties_[1] += matcher_.ties_[line.guest];
        host.erase(host.begin() + i);
        guest.erase(guest.begin() + k);
        return true;
      }
    }
    return false;
  }

  const RepeatMatcher& matcher_;
  const View& view_;
  Registers registers_;
  const RepeatMatch* model_;
  std::vector<Pair> lead_;
  std::vector<Pair> body_;
  std::vector<Arc> arcs_;
  std::vector<Stop> stops_;
  std::vector<std::pair<WebId, WebId>> webs_;
  std::array<int, 2> lead_ties_{};
  int ended_paths_ = 0;
};

RepeatMatcher::RepeatMatcher(const View& view, const Rules& rules)
    : view_(view), rules_(rules), entries_(view.code().size()), ties_(view.code().size()) {
  ++entries_[0];
  for (Position at = 0; at < view.code().size(); ++at) {
    if (view[at].op == Op::Label || view[at].op == Op::Jump) continue;
    for (const Edge edge : edges_out_of(view, at)) ++entries_[next_line(edge)];
  }
  for (const ShapeSite& site : shape_sites(view.code(), view.typed().environment())) {
    ties_[site.lines[0]] += 3;
    ties_[site.lines[1]] -= 1;
    ties_[site.lines[2]] -= 2;
  }
  if (view.graph().blocks().size() <= kMaxRepeatBlocks) trace_blocks();
}

Position RepeatMatcher::next_line(Edge edge) const {
  Position at = edge.is_taken ? view_.target_of(edge.last).body : edge.last + 1;
  for (int jumps = 0;; ++jumps) {
    while (view_[at].op == Op::Label) ++at;
    if (view_[at].op != Op::Jump || jumps == kLongestJumpChain) return at;
    at = view_.target_of(at).body;
  }
}

void RepeatMatcher::trace_blocks() {
  const FlowGraph& graph = view_.graph();
  const std::size_t count = graph.blocks().size();
  ahead_.assign(count, std::vector<std::uint64_t>(count / 64 + 1));
  std::map<BlockId, std::vector<BlockId>> latches;
  for (auto id = graph.order().rbegin(); id != graph.order().rend(); ++id) {
    ahead_[*id][*id / 64] |= std::uint64_t{1} << *id % 64;
    for (const BlockId next : graph[*id].successors()) {
      if (graph.is_back_edge(*id, next)) {
        latches[next].push_back(*id);
      } else {
        std::ranges::transform(ahead_[*id], ahead_[next], ahead_[*id].begin(), std::bit_or{});
      }
    }
  }
  loops_.resize(count);
  for (const auto& [head, ends] : latches) {
    // One more join in an irreducible loop can multiply a verifier's work, so no two of its blocks get the same name.
    const bool is_irreducible = lies_in_irreducible_loop(graph, head);
    std::vector<bool> is_inside(count);
    is_inside[head] = true;
    graph.flow_backward(ends, [&, head = head](BlockId id) {
      if (is_inside[id] || !leads_to(head, id)) return false;
      is_inside[id] = true;
      return true;
    });
    for (BlockId id = 0; id < count; ++id) {
      if (is_inside[id]) loops_[id] = mix(loops_[id], is_irreducible ? count + id : head + 2 * count);
    }
  }
}

bool RepeatMatcher::are_exclusive(Position a, Position b) const {
  const BlockId first = view_.graph().block_at(a);
  const BlockId second = view_.graph().block_at(b);
  return !ahead_.empty() && loops_[first] == loops_[second] && !leads_to(first, second) && !leads_to(second, first);
}

std::vector<std::vector<Position>> RepeatMatcher::seed_classes() const {
  std::map<std::uint64_t, std::vector<Position>> by_outline;
  for (Position at = 1; at < view_.code().size(); ++at) {
    if (view_[at].op != Op::Call && view_[at].op != Op::Branch) continue;
    std::uint64_t key = hash_of(outline_of(view_[at]));
    // The map of a call, or the first lines on the two sides of a branch.
    for (Position line = at; view_[at].op == Op::Call && line-- > view_.block_at(at).body;) {
      if (view_[line].op == Op::Call || at - line > kLongestLead) break;
      if (view_[line].ref == kNoRef || view_.typed().environment().reference(view_[line].ref).kind != RefKind::Map)
        continue;
      key = mix(key, view_[line].ref);
      break;
    }
    std::vector<std::uint64_t> keys{key};
    if (view_[at].op == Op::Branch) {
      keys.clear();
      for (const Edge edge : edges_out_of(view_, at)) {
        if (const Position next = next_line(edge); entries_[next] == 1)
          keys.push_back(mix(key, hash_of(outline_of(view_[next]))));
      }
    }
    for (const std::uint64_t each : keys) {
      if (std::vector<Position>& seeds = by_outline[each]; seeds.empty() || seeds.back() != at) seeds.push_back(at);
    }
  }
  std::vector<std::vector<Position>> classes;
  for (auto& [key, seeds] : by_outline) {
    if (seeds.size() < 2) continue;
    std::ranges::stable_sort(seeds, std::greater{},
                             [&](Position at) { return view_.cost().runs[view_.graph().block_at(at)]; });
    classes.push_back(std::move(seeds));
  }
  return classes;
}

std::optional<RepeatMatch> RepeatMatcher::match(RepeatMatch::Pair seeds, Registers registers,
                                                const RepeatMatch* model) const {
  return Growth(*this, registers, model).from(seeds);
}

}  // namespace bpftrim
