// Repeats that go on in different places share their lines behind a selector, as if they called a subroutine:
//
//   A: <lines>                         A: r1 = 0; *(u64 *)(r10 - 8) = r1
//      ...                             L: <lines>
//                          becomes        r1 = *(u64 *)(r10 - 8); if r1 == 1 goto M
//   B: <lines>                            ...
//   M: ...                             B: r1 = 1; *(u64 *)(r10 - 8) = r1; goto L
//                                      M: ...
//
// The selector is a constant on each path. So the proof follows each site through the shared lines to its own place,
// and a verifier does the same. But types do not follow paths. What one site still needs after the shared lines must
// therefore be set, and be no other kind of pointer, when any site enters them. Where it is dead, a zero is put there.

#include "passes/rules/shared_code.h"

#include <algorithm>
#include <bit>

#include "passes/rules/shared_lines.h"
#include "passes/vetoes.h"

namespace bpftrim {
namespace {

/// The checker follows 64 paths from a cut, and each test of the selector forks one.
constexpr std::size_t kMaxSharedPaths = 60;
/// A site that saves less is not worth its jumps.
constexpr int kLeastSaving = 3;

Type type_in(const TypeState& types, Place place) {
  if (place.is_register()) return types.regs[place.reg];
  Type type = types.slots[place.begin / 8];
  if ((types.unset & place.bytes()).any()) type.kinds |= kind::kUnset;
  return type;
}

bool is_live_in(const Live& live, Place place) {
  return place.is_register() ? live.has(place.reg) : (live.stack & place.bytes()).any();
}

std::int16_t frame_offset(Place place) { return static_cast<std::int16_t>(place.begin - kStackSize); }

std::optional<Reg> register_outside(RegSet taken) {
  const Reg reg = std::countr_one(taken);
  return reg < kFramePointer ? std::optional(reg) : std::nullopt;
}

}  // namespace

SharedCode::SharedCode(const StepAcceptor& acceptor, const RepeatMatch& first)
    : acceptor_(acceptor), view_(acceptor.view()), slots_(first.slots), paths_(first.paths) {
  for (const RepeatMatch::WayOut& way : first.ways_out) ways_out_.push_back(way.edge);
  sites_.push_back(site_of(first, &RepeatMatch::Pair::host));
}

SharedCode::Site SharedCode::site_of(const RepeatMatch& match, Position RepeatMatch::Pair::* side) const {
  const Position seed = match.body.front().*side;
  Site site{.live = view_.liveness().before(seed)};
  for (const RepeatMatch::Pair& line : match.body) site.body.push_back(line.*side);
  for (const Edge edge : ways_out_)
    site.targets.push_back(std::ranges::find(match.ways_out, edge, &RepeatMatch::WayOut::edge)->target.*side);
  for (const RepeatMatch::Pair& line : match.lead) {
    site.lead.push_back(line.*side);
    site.live.step_back(view_[line.*side], view_.typed().footprint(line.*side));
  }
  std::ranges::sort(site.lead);
  const Position first = site.lead.empty() ? seed : site.lead.front();
  Evaluator known = view_.truth().at(first);
  for (Position at = first; at < seed; ++at) {
    if (!std::ranges::binary_search(site.lead, at)) known.run(view_[at]);
  }
  site.types = known.types();
  site.values = std::move(known).release_state();
  return site;
}

SharedCode::Partings SharedCode::partings() const {
  Partings partings;
  for (std::size_t way = 0; way < ways_out_.size(); ++way) {
    std::vector<Position> targets;
    targets.reserve(sites_.size());
    for (const Site& site : sites_) targets.push_back(site.targets[way]);
    if (std::ranges::count(targets, targets.front()) < std::ssize(targets)) partings[targets].push_back(ways_out_[way]);
  }
  return partings;
}

/// Whether what `site` has in a place leaves the type as it must be for `other`, which needs that place.
bool SharedCode::can_join(const Site& site, const Site& other, Place place) const {
  const Type mine = type_in(site.types, place);
  const Type needed = type_in(other.types, place);
  if (place.is_register() ? mine.may_be(kind::kUnset) && !needed.may_be(kind::kUnset)
                          : (site.types.unset & ~other.types.unset & other.live.stack & place.bytes()).any()) {
    return false;
  }
  if (needed.exact && needed.kinds != kind::kNumber) return mine == needed;
  const Kinds added = mine.kinds & ~needed.kinds & kind::kPointers;
  return added == 0 || ((mine.kinds | needed.kinds) & (kind::kStack | kind::kContext | kind::kMap)) == 0;
}

/// The lines whose value a register or a slot may have where a site enters the shared lines.
const std::set<Position>& SharedCode::writers_of(const Site& site, Place place) const {
  const auto [entry, is_new] = site.writers.try_emplace(place);
  const auto overwrites = [&](const StackSpan& span) {
    return span.use != StackSpan::Use::Read && (span.bytes() & place.bytes()).any();
  };
  std::vector<bool> is_seen(is_new ? view_.code().size() : 0);
  for (std::vector<Position> pending{site.body.front()}; is_new && !pending.empty();) {
    const Position at = pending.back();
    pending.pop_back();
    if (at == 0) entry->second.insert(view_.code().size());
    for (const Position before : lines_before(view_, at)) {
      if (is_seen[before]) continue;
      is_seen[before] = true;
      const bool is_writer = (writes(view_[before]) & reg_bit(place.reg)) != 0 ||
                             std::ranges::any_of(view_.typed().footprint(before).spans(), overwrites);
      if (is_writer && !std::ranges::binary_search(site.lead, before)) {
        entry->second.insert(before);
      } else {
        pending.push_back(before);
      }
    }
  }
  return entry->second;
}

/// Without CAP_PERFMON, a verifier also walks where a mispredicted selector leads. It then uses what `site` has in a
/// place as `other` would. So that must be a number for a number, and the same pointer for a pointer.
bool SharedCode::survives_misprediction(const Site& site, const Site& other, Place place, bool is_zeroed) const {
  const Place whole = place.is_register() ? place : Place::on_stack(place.begin / 8 * 8, 8);
  // Types take any word from memory for a pointer, but one that is neither tested nor followed is none.
  const auto holds_pointer = [&](const Site& each) {
    const bool is_checked = place.is_register() ? (each.live.checked & reg_bit(place.reg)) != 0
                                                : (each.live.checked_stack & whole.bytes()).any();
    const bool is_data =
        is_live_in(each.live, place) && !is_checked && each.values.read(whole).nullness != Nullness::NotNull;
    return type_in(each.types, place).may_be(is_data ? kind::kPointers & ~kind::kForeign : kind::kPointers);
  };
  if (!holds_pointer(other)) return is_zeroed || !holds_pointer(site);
  const Type needed = type_in(other.types, place);
  if (is_zeroed || type_in(site.types, place) != needed) return false;
  if (needed.exact || needed.kinds == kind::kContext) return true;
  // Each path has its own range of the packet, and a kernel's object that is no longer needed may have been released.
  if (needed.may_be(kind::kPacket) || (needed.may_be(kind::kForeign) && !is_live_in(site.live, place))) return false;
  return site.values.read(whole).nullness == other.values.read(whole).nullness &&
         std::ranges::includes(writers_of(other, whole), writers_of(site, whole));
}

/// The stores and moves of zero with which a site fits to all others. None if it cannot.
std::optional<Code> SharedCode::fillers_for(const Site& site) const {
  const bool is_speculated = needs_selector() && may_load_without_perfmon(view_.typed());
  const auto fits = [&](Place place, bool is_zeroed) {
    return std::ranges::all_of(sites_, [&](const Site& other) {
      if (&other == &site || !is_live_in(other.live, place)) return true;
      const Type needed = type_in(other.types, place);
      if (is_speculated && !survives_misprediction(site, other, place, is_zeroed)) return false;
      return is_zeroed ? !needed.exact || needed.kinds == kind::kNumber : can_join(site, other, place);
    });
  };
  Code fillers;
  const auto fill = [&](Place place) {
    if (fits(place, false)) return true;
    if (is_live_in(site.live, place) || !fits(place, true)) return false;
    fillers.push_back(place.is_register() ? set_constant(place.reg, 0)
                                          : make_store(place.size, kFramePointer, frame_offset(place), imm_operand(0)));
    return true;
  };
  for (Reg reg = 0; reg < kFramePointer; ++reg) {
    if (!fill({reg})) return std::nullopt;
  }
  for (int begin = (kStackSize - view_.typed().stack_depth()) / 8 * 8; begin < kStackSize; begin += 8) {
    const bool is_within = begin >= kStackSize - view_.typed().stack_depth();
    if (!(is_within && fill(Place::on_stack(begin, 8))) &&
        !((!is_within || fill(Place::on_stack(begin, 4))) && fill(Place::on_stack(begin + 4, 4)))) {
      return std::nullopt;
    }
  }
  return fillers;
}

int SharedCode::slots_saved() const {
  const int guests = static_cast<int>(sites_.size()) - 1;
  int saved = guests * (slots_ - 1);
  for (const Site& site : sites_) {
    const std::optional<Code> fillers = fillers_for(site);
    if (!fillers) return INT16_MIN;
    saved -= slot_count(*fillers);
  }
  const int ways = static_cast<int>(partings().size());
  if (ways == 0) return saved;
  const std::optional<Place> selector = find_selector();
  if (!selector) return INT16_MIN;
  return saved - (guests + 1) - ways * guests - (selector->is_register() ? 0 : guests + 1 + ways);
}

bool SharedCode::add(const RepeatMatch& match) {
  if (paths_ * (sites_.size() + 1) > kMaxSharedPaths) return false;
  const int before = slots_saved();
  sites_.push_back(site_of(match, &RepeatMatch::Pair::guest));
  if (slots_saved() >= before + (needs_selector() ? kLeastSaving : 1)) return true;
  sites_.pop_back();
  return false;
}

std::optional<Place> SharedCode::find_selector() const {
  RegSet registers = 0;
  StackSet stack;
  StackSet stored = ~StackSet{};
  for (const Site& site : sites_) {
    registers |= site.live.registers();
    stack |= site.live.stack;
    stored &= site.types.stored;
  }
  // Whatever is live later is so at the entry, or is written on the way.
  Usage usage;
  for (const std::vector<Position>* lines : {&sites_.front().lead, &sites_.front().body}) {
    for (const Position at : *lines) usage.add(view_[at], view_.typed().footprint(at));
  }
  if (const auto reg = register_outside(registers | usage.written)) return Place{*reg};
  std::optional<Place> found;
  for (int begin = kStackSize - 8; begin >= kStackSize - view_.typed().stack_depth(); begin -= 8) {
    const Place slot = Place::on_stack(begin, 8);
    if (((stack | usage.stack_written) & slot.bytes()).any()) continue;
    // A first store next to a key would count as a part of it.
    if ((slot.bytes() & ~stored).none()) return slot;
    found = slot;
  }
  return found;
}

std::optional<Code> SharedCode::entry_of(std::size_t index, std::optional<Place> selector) const {
  Code lines;
  if (selector) {
    const auto reg = selector->is_register() ? selector->reg : register_outside(sites_[index].live.registers());
    if (!reg) return std::nullopt;
    // Older verifiers follow a constant only through a spill of a whole register.
    lines.push_back(set_constant(*reg, index));
    if (!selector->is_register())
      lines.push_back(make_store(8, kFramePointer, frame_offset(*selector), reg_operand(*reg)));
  }
  std::ranges::copy(fillers_for(sites_[index]).value(), std::back_inserter(lines));
  return lines;
}

bool SharedCode::add_dispatch(Draft& draft, const Partings::value_type& parting, Place selector) const {
  const auto& [targets, edges] = parting;
  RegSet live = 0;
  for (const Position target : targets) live |= view_.liveness().before(target).registers();
  const auto reg = selector.is_register() ? selector.reg : register_outside(live);
  if (!reg) return false;
  const Label label = draft.new_label();
  Code lines{make_label(label)};
  if (!selector.is_register()) lines.push_back(make_load(8, *reg, kFramePointer, frame_offset(selector)));
  for (std::size_t i = 1; i < targets.size(); ++i) {
    if (targets[i] != targets[0])
      lines.push_back(make_branch(Cond::Eq, 8, *reg, imm_operand(static_cast<int>(i)), draft.label_before(targets[i])));
  }
  const Edge inline_edge = std::ranges::min(
      edges, {}, [&](Edge edge) { return std::pair(edge.is_taken, view_[edge.last + 1].op == Op::Jump); });
  for (const Edge edge : edges) {
    if (edge != inline_edge || edge.is_taken) draft.redirect(edge, label);
  }
  if (inline_edge.is_taken) lines.push_back(make_jump(draft.label_before(targets[0])));
  draft.insert_after(inline_edge.is_taken ? sites_.back().body.front() : inline_edge.last, lines);
  return true;
}

void SharedCode::skip_inner_cuts(Draft& draft, const Site& site) const {
  for (const Position line : site.body) {
    if (line != site.body.front() && view_.block_at(line).body == line) draft.skip_cut(line);
    for (const Edge edge : edges_out_of(view_, line)) {
      Position at = edge.is_taken ? view_.target_of(line).body : line + 1;
      for (at += view_[at].op == Op::Label ? 1 : 0;
           view_[at].op == Op::Jump && std::ranges::count(site.targets, at) == 0; at = view_.target_of(at).body) {
        draft.skip_cut(at);
      }
    }
  }
}

std::optional<Draft> SharedCode::draft() const {
  const Partings ways = partings();
  const std::optional<Place> selector = ways.empty() ? std::nullopt : find_selector();
  Draft draft(view_, "share-code");
  const Label shared = draft.new_label();
  double time = 0;
  for (std::size_t index = 0; index < sites_.size(); ++index) {
    const Site& site = sites_[index];
    std::optional<Code> entry = entry_of(index, selector);
    if (!entry || std::ranges::count(site.targets, 0) > 0) return std::nullopt;
    entry->push_back(index == 0 ? make_label(shared) : make_jump(shared));
    Code added = *entry;
    if (selector) added.resize(added.size() + (index == 0 ? sites_.size() - 1 : index), {.op = Op::Branch});
    if (selector && !selector->is_register()) added.push_back({.op = Op::Load});
    for (const Insn& insn : added) time += acceptor_.runs(site.body.front()) * acceptor_.time_of(insn);

    // The host's last lines before its seed stay in their place.
    Position first = site.body.front();
    while (index == 0 && std::ranges::binary_search(site.lead, first - 1)) --first;
    for (const Position at : site.lead) {
      if (at >= first) break;
      draft.erase(at);
      if (index == 0) entry->push_back(view_[at]);
    }
    if (index > 0) draft.erase(first);
    draft.insert_before(first, *entry);
    skip_inner_cuts(draft, site);
    for (const Position target : site.targets) draft.certificate[target];
  }
  for (const auto& parting : ways) {
    if (!add_dispatch(draft, parting, selector.value())) return std::nullopt;
  }
  draft.time_change = time;
  return draft;
}

}  // namespace bpftrim
