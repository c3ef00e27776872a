#include "passes/vetting.h"

#include <algorithm>

#include "passes/lines.h"
#include "proof/step/alignment.h"

namespace bpftrim {
namespace {

constexpr std::size_t kMaxRoutes = 64;

std::optional<std::vector<Route>> routes_from(const Listing& listing, Position cut) {
  if (!listing.marks.contains(cut)) return std::nullopt;
  std::vector<Route> routes(1);
  std::vector<std::size_t> starts{listing.marks.at(cut) + 1};
  for (std::size_t i = 0; i < routes.size(); ++i) {
    for (std::size_t at = starts[i];;) {
      if (routes.size() > kMaxRoutes || routes[i].lines.size() > listing.lines.size()) return std::nullopt;
      const Line& line = listing.lines.at(at++);
      if (line.insn == nullptr) routes[i].end = line.cut;
      if (line.insn == nullptr || line.insn->op == Op::Exit) break;
      routes[i].lines.push_back({line.insn});
      if (line.insn->op == Op::Jump) at = listing.labels.at(line.insn->label);
      if (!line.insn->is_conditional()) continue;
      routes.push_back(Route(routes[i]));
      routes.back().lines.back().is_taken = true;
      starts.push_back(listing.labels.at(line.insn->label));
    }
  }
  return routes;
}

/// Whether a branch always goes one way, unknown to a verifier, and tests what was computed from a number that is
/// checked later. The newest verifiers pass what it shows on to that number.
bool may_bound_source(const View& view, Position branch) {
  const auto is_decided = [&](const ValueAnalysis& known) {
    return !known.at(branch).follow(view[branch], true) || !known.at(branch).follow(view[branch], false);
  };
  RegSet sources = reads(view[branch]);
  RegSet checked = view.liveness().after(branch).checked & ~sources;
  for (Position at = branch; at-- > view.block_at(branch).body;) {
    const RegSet written = writes(view[at]);
    checked &= ~written;
    if ((written & sources) != 0) sources = (sources & ~written) | (only_computes(view[at]) ? reads(view[at]) : 0);
    if ((sources & checked) != 0) return is_decided(view.truth()) && !is_decided(view.derived());
  }
  return false;
}

}  // namespace

/// Starts from no facts, and adds one that rules out each counterexample, so a certificate holds only what it needs.
std::optional<Failure> find_facts(const View& view, Checker checker, Position cut, const Places& places, Step& step) {
  std::optional<std::vector<Fact>> known;
  while (auto failure = checker.probe(view.typed(), step, cut)) {
    const auto* counterexample = std::get_if<Counterexample>(&*failure);
    if (counterexample == nullptr) return failure;
    if (!known) known = facts_about(view, cut, places);
    const auto violated =
        std::ranges::find_if(*known, [&](const Fact& fact) { return !is_true_in(fact, *counterexample); });
    if (violated == known->end()) return failure;
    step.certificate[cut].facts.push_back(*violated);
    known->erase(violated);
  }
  if (!known) return std::nullopt;

  // An early fact may have been chosen by chance.
  std::vector<Fact>& facts = step.certificate[cut].facts;
  for (std::size_t i = facts.size() - 1; i-- > 0;) {
    const Fact doubtful = facts[i];
    facts.erase(facts.begin() + i);
    if (checker.probe(view.typed(), step, cut)) facts.insert(facts.begin() + i, doubtful);
  }
  add_supporting_facts(view, cut, step.certificate);
  return std::nullopt;
}

Objection objection_to_routes(const View& view, const Step& step, Position cut) {
  for (const Edit& edit : step.edits) {
    for (Position at = edit.begin; at < edit.end; ++at) {
      if (view[at].op == Op::Branch && view.typed().is_reachable(at) && may_bound_source(view, at))
        return "it drops a test that may be the verifier's bound of a related number";
    }
  }
  const Alignment alignment(view.code(), view.graph(), step);
  const auto before = routes_from(alignment.before, cut);
  const auto after = routes_from(alignment.after, cut);
  if (!before || !after) return "it has too many routes";
  return objection_to_routes(view.verifier_walks(cut), view.liveness(), *before, *after);
}

}  // namespace bpftrim
