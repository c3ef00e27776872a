#include "passes/rules/colouring.h"

#include <algorithm>
#include <bit>

#include "passes/rules/rules.h"

// Register coalescing, by recolouring the interference graph of live ranges around one copy.

namespace bpftrim {
namespace {

/// How many webs may displace each other in a row.
constexpr int kMaxDepth = 4;
constexpr Reg kFirstCalleeSaved = 6;

/// A 32-bit copy does as much as a whole one if the upper half is zero already, or is never used.
bool could_be_whole(const View& view, Position at) {
  if (view.liveness().after(at).bits[view[at].dst] <= size_mask(4)) return true;
  const Value source = view.truth().at(at).state().regs[view[at].src];
  return source.nature == Nature::Number && source.number.fits(4);
}

}  // namespace

Colouring::Colouring(const View& view, bool may_widen) : view_(view), webs_(view.webs()) {
  const RegSet used = (reg_bit(kFirstCalleeSaved) - 1) | webs_.written_registers();
  for (const bool is_used : {true, false}) {
    for (Reg reg = 0; reg < kFramePointer; ++reg) {
      if (((used & reg_bit(reg)) != 0) == is_used && (is_used || may_widen)) palette_.push_back(reg);
    }
  }
}

Reg Colouring::register_of(WebId web) const {
  const auto found = chosen_.find(web);
  return found == chosen_.end() ? webs_[web].reg : found->second;
}

bool Colouring::paint(const std::vector<WebId>& group, const Obstacles& obstacles, Reg reg, int depth) {
  const auto minds = [&](WebId web) { return webs_[web].is_fixed && webs_[web].reg != reg; };
  if ((obstacles.clobbered & reg_bit(reg)) != 0 || std::ranges::any_of(group, minds) || --tries_left_ < 0) return false;
  std::vector<WebId> blockers;
  for (const WebId rival : obstacles.rivals) {
    if (register_of(rival) != reg) continue;
    if (depth == 0 || webs_[rival].is_fixed || chosen_.contains(rival)) return false;
    blockers.push_back(rival);
  }
  const std::map<WebId, Reg> before = chosen_;
  for (const WebId web : group) chosen_[web] = reg;
  if (std::ranges::all_of(blockers, [&](WebId web) { return register_of(web) != reg || evict(web, depth - 1); }))
    return true;
  chosen_ = before;
  return false;
}

bool Colouring::evict(WebId web, int depth) {
  const Obstacles obstacles{webs_.rivals_of(web), webs_[web].clobbered};
  const auto fits_at = [&](int allowed) {
    return std::ranges::any_of(palette_, [&](Reg reg) { return paint({web}, obstacles, reg, allowed); });
  };
  return fits_at(0) || (depth > 0 && fits_at(depth));
}

std::optional<Reg> Colouring::unite(const std::vector<WebId>& group, Obstacles obstacles) {
  std::vector<Reg> wishes;
  RegSet fixed = 0;
  for (const WebId web : group) {
    obstacles.clobbered |= webs_[web].clobbered;
    wishes.push_back(webs_[web].reg);
    if (webs_[web].is_fixed) fixed |= reg_bit(webs_[web].reg);
  }
  // Most copies are arguments of calls, and end here, before the rivals of a long web are traced.
  if (std::popcount(fixed) > 1 || (fixed & obstacles.clobbered) != 0) return std::nullopt;
  for (const WebId web : group) std::ranges::copy(webs_.rivals_of(web), std::back_inserter(obstacles.rivals));
  if (std::ranges::find_first_of(obstacles.rivals, group) != obstacles.rivals.end()) return std::nullopt;
  std::ranges::copy_if(palette_, std::back_inserter(wishes), [&](Reg reg) { return !std::ranges::count(wishes, reg); });
  for (const int depth : {0, 1, kMaxDepth}) {
    for (const Reg reg : wishes) {
      if (paint(group, obstacles, reg, depth)) return reg;
    }
  }
  return std::nullopt;
}

bool Colouring::assign(const std::map<WebId, Reg>& wishes) {
  const std::map<WebId, Reg> before = chosen_;
  tries_left_ = kMaxTries;
  bool fits = true;
  for (const auto& [web, reg] : wishes) fits &= chosen_.try_emplace(web, reg).first->second == reg;
  for (const auto& [web, reg] : wishes) {
    if (fits && reg != webs_[web].reg)
      fits = paint({web}, {webs_.rivals_of(web), webs_[web].clobbered}, reg, kMaxDepth);
  }
  if (!fits) chosen_ = before;
  return fits;
}

bool Colouring::renames_any() const {
  return std::ranges::any_of(chosen_, [&](const auto& choice) { return choice.second != webs_[choice.first].reg; });
}

void Colouring::claim_renaming(Draft& draft, Position cut) const {
  std::array<Reg, kFramePointer> sources{};
  sources.fill(kNoReg);
  for (Reg reg = 0; reg < kFramePointer; ++reg) {
    const WebId web = webs_.before(cut, reg);
    if (web == kNoWeb) continue;
    const Reg now = register_of(web);
    // Two webs in one register are copies of each other.
    if (sources[now] != kNoReg) draft.certificate[cut].facts.push_back({Fact::Kind::Offset, {reg}, {sources[now]}});
    if (sources[now] == kNoReg && now != reg) draft.certificate[cut].registers.push_back({now, reg, ~std::uint64_t{0}});
    if (sources[now] == kNoReg) sources[now] = reg;
  }
}

Draft Colouring::draft(std::string_view name) const {
  Draft draft(view_, name);
  std::set<Position> lines;
  for (const auto& [web, reg] : chosen_) {
    if (reg != webs_[web].reg) lines.insert(webs_[web].lines.begin(), webs_[web].lines.end());
  }
  for (const Position at : lines) {
    Insn insn = view_[at];
    const auto rename = [&](Reg& reg, WebId web) { reg = web == kNoWeb ? reg : register_of(web); };
    rename(insn.src, webs_.before(at, insn.src));
    rename(insn.dst, defines_destination(insn) ? webs_.written(at) : webs_.before(at, insn.dst));
    if (insn != view_[at]) draft.replace(at, insn == make_copy(insn.dst, insn.dst) ? Code{} : Code{insn});
    if (view_.block_at(at).body == at) claim_renaming(draft, at);
  }
  return draft;
}

bool coalesce_copy(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  const Insn& copy = view[at];
  if (!copy.is(Alu::Mov) || copy.src >= kFramePointer || copy.src == copy.dst) return false;
  if (!copy.is_copy() && !could_be_whole(view, at)) return false;
  Colouring colouring(view, acceptor.objective().goal() == Goal::Size);
  if (!colouring.unite({view.webs().before(at, copy.src), view.webs().written(at)}, {})) return false;
  if (copy.is_copy()) return acceptor.is_new("coalesce", at) && acceptor.attempt(colouring.draft("coalesce"));
  return acceptor.is_new("coalesce", at) && acceptor.attempt([&] {
    return acceptor.land("whole-copy", {at, at + 1, {make_copy(copy.dst, copy.src)}}) && coalesce_copy(acceptor, at);
  });
}

}  // namespace bpftrim
