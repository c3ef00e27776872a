// Procedural abstraction within one function. It surveys the repeats, and takes the most promising first. For each it
// gives the guests the registers of the host, in one step, and then lets them run the host's lines, in another.

#include <algorithm>

#include "passes/rules/colouring.h"
#include "passes/rules/rules.h"
#include "passes/rules/shared_code.h"

namespace bpftrim {
namespace {

using Registers = RepeatMatcher::Registers;

/// A host is matched with no more guests, and no more of those matches are tried on the other guests.
constexpr std::size_t kMaxGuests = 16;
constexpr std::size_t kMaxModels = 4;

/// About what a site pays to use shared lines.
int price_of_sharing(const RepeatMatch& match) {
  std::set<Position> partings;
  for (const RepeatMatch::WayOut& way : match.ways_out) {
    if (way.target.host != way.target.guest) partings.insert(way.target.guest);
  }
  return partings.empty() ? 1 : 2 + static_cast<int>(partings.size());
}

/// Matches of the same lines of one host, whose guests exclude each other.
struct RepeatGroup {
  std::vector<RepeatMatch> matches;
  int promise = 0;

  [[nodiscard]] std::vector<Position> seeds() const {
    std::vector<Position> seeds{matches.front().body.front().host};
    for (const RepeatMatch& match : matches) seeds.push_back(match.body.front().guest);
    return seeds;
  }
};

/// The groups that the first of some seeds can host, the most promising first.
std::vector<RepeatGroup> groups_among(const RepeatMatcher& matcher, std::span<const Position> seeds,
                                      Registers registers) {
  std::vector<RepeatMatch> matches;
  std::size_t tried = 0;
  for (const Position guest : seeds.subspan(1)) {
    if (!matcher.are_exclusive(seeds.front(), guest)) continue;
    if (++tried > kMaxGuests) break;
    auto match = matcher.match({seeds.front(), guest}, registers);
    if (match && match->slots > price_of_sharing(*match) + 2) matches.push_back(std::move(*match));
  }
  std::ranges::stable_sort(matches, std::greater{}, &RepeatMatch::slots);
  std::vector<RepeatGroup> groups;
  for (auto model = matches.begin(); model != matches.end() && groups.size() < kMaxModels; ++model) {
    if (model != matches.begin() && model->slots == std::prev(model)->slots) continue;
    RepeatGroup group{{*model}, model->slots - 2 * price_of_sharing(*model)};
    for (auto other = matches.begin(); other != matches.end() && other->slots >= model->slots; ++other) {
      const auto is_apart = [&](const RepeatMatch& member) {
        return matcher.are_exclusive(member.body.front().guest, other->body.front().guest);
      };
      if (!std::ranges::all_of(group.matches, is_apart)) continue;
      auto match = matcher.match(other->body.front(), registers, &*model);
      if (!match) continue;
      group.promise += match->slots - price_of_sharing(*match);
      group.matches.push_back(std::move(*match));
    }
    if (group.promise > 0) groups.push_back(std::move(group));
  }
  std::ranges::stable_sort(groups, std::greater{}, &RepeatGroup::promise);
  return groups;
}

/// Asks for the registers of the host's lines on one side of a match.
bool takes_registers(Colouring& colouring, const View& view, const RepeatMatch& match,
                     Position RepeatMatch::Pair::* side) {
  std::map<WebId, Reg> wishes;
  for (const auto* part : {&match.lead, &match.body}) {
    for (const RepeatMatch::Pair& line : *part) {
      const Position at = line.*side;
      const Webs& webs = view.webs();
      wishes[webs.before(at, view[at].src)] = view[line.host].src;
      wishes[defines_destination(view[at]) ? webs.written(at) : webs.before(at, view[at].dst)] = view[line.host].dst;
    }
  }
  wishes.erase(kNoWeb);
  return colouring.assign(wishes);
}

/// Lands a step in which as many guests as can get the registers of the host, if any needs that.
bool rename_guests(StepAcceptor& acceptor, const RepeatGroup& group, std::vector<Position>& seeds) {
  const View& view = acceptor.view();
  Colouring colouring(view, true);
  takes_registers(colouring, view, group.matches.front(), &RepeatMatch::Pair::host);
  for (const RepeatMatch& match : group.matches) takes_registers(colouring, view, match, &RepeatMatch::Pair::guest);
  if (!colouring.renames_any() || !acceptor.land(colouring.draft("rename"))) return false;
  for (Position& seed : seeds) seed = acceptor.moved(seed);
  return true;
}

bool land_shared_code(StepAcceptor& acceptor, const RepeatMatcher& matcher, const std::vector<Position>& seeds) {
  const std::shared_ptr<const View> view = acceptor.shared_view();
  std::optional<SharedCode> best;
  for (const RepeatGroup& group : groups_among(matcher, seeds, Registers::Same)) {
    SharedCode shared(acceptor, group.matches.front());
    for (const RepeatMatch& match : group.matches) shared.add(match);
    if (shared.slots_saved() > (best ? best->slots_saved() : 0)) best.emplace(std::move(shared));
  }
  const std::optional<Draft> draft = best ? best->draft() : std::nullopt;
  return draft && acceptor.land(*draft) && are_pruned_alike(view->typed(), acceptor.view().typed());
}

bool share_among(StepAcceptor& acceptor, const RepeatMatcher& matcher, std::vector<Position> seeds) {
  const std::vector<RepeatGroup> groups = groups_among(matcher, seeds, Registers::Renamed);
  if (groups.empty() || !acceptor.is_new("share", seeds.front(), groups.front().promise)) return false;
  return acceptor.attempt([&] {
    if (!rename_guests(acceptor, groups.front(), seeds)) return land_shared_code(acceptor, matcher, seeds);
    const std::shared_ptr<const View> renamed = acceptor.shared_view();
    return land_shared_code(acceptor, RepeatMatcher(*renamed, acceptor.rules()), seeds);
  });
}

/// Seeds by what outlasts the steps that move and rename them.
using SeedNames = std::vector<std::pair<std::uint32_t, Op>>;

std::vector<SeedNames> survey_repeats(const View& view, const RepeatMatcher& matcher) {
  std::multimap<int, SeedNames, std::greater<>> found;
  for (std::vector<Position>& seeds : matcher.seed_classes()) {
    while (seeds.size() > 1) {
      const std::vector<RepeatGroup> groups = groups_among(matcher, seeds, Registers::Renamed);
      SeedNames names;
      for (const Position seed : groups.empty() ? std::vector{seeds.front()} : groups.front().seeds()) {
        names.emplace_back(view[seed].origin, view[seed].op);
        std::erase(seeds, seed);
      }
      if (!groups.empty()) found.emplace(groups.front().promise, std::move(names));
    }
  }
  std::vector<SeedNames> ordered;
  for (auto& [promise, names] : found) ordered.push_back(std::move(names));
  return ordered;
}

std::vector<Position> seeds_named(const View& view, const SeedNames& names) {
  std::vector<Position> seeds;
  for (const auto& name : names) {
    const auto line =
        std::ranges::find(view.code(), name, [](const Insn& insn) { return std::pair(insn.origin, insn.op); });
    if (line != view.code().end()) seeds.push_back(line - view.code().begin());
  }
  return seeds;
}

}  // namespace

bool share_repeats(StepAcceptor& acceptor, const std::stop_token& stop) {
  if (acceptor.objective().goal() != Goal::Size) return false;
  std::shared_ptr<const View> view = acceptor.shared_view();
  std::optional<RepeatMatcher> matcher(std::in_place, *view, acceptor.rules());
  bool landed = false;
  for (SeedNames& names : survey_repeats(*view, *matcher)) {
    // Those that do not fit to one host may fit to the next.
    for (; names.size() > 1 && !stop.stop_requested(); names.erase(names.begin())) {
      const std::vector<Position> seeds = seeds_named(*view, names);
      if (seeds.size() < 2 || !share_among(acceptor, *matcher, seeds)) continue;
      landed = true;
      view = acceptor.shared_view();
      matcher.emplace(*view, acceptor.rules());
    }
  }
  return landed;
}

}  // namespace bpftrim
