// Calls that repeat a lookup: a second lookup of its key, and an update with the value that it found. Both need to know
// where the lookup's result still is, which becomes the facts of their certificates.

#include <algorithm>

#include "passes/calls/site.h"
#include "proof/step/map_entries.h"

namespace bpftrim {
namespace {

/// Follows the results of the lookups of one entry through a function. A store into the key may put back what was
/// there, so that is left to the proof.
class EntryHolders {
 public:
  /// The places that hold the result. Nothing unless a lookup on every way here is still good.
  using Holders = std::optional<std::set<Place>>;

  /// `call` is the one that is to go.
  EntryHolders(const View& view, Position call, EntryName entry) : view_(view), call_(call), entry_(entry) {
    const TypedCode& code = view.typed();
    for (Position at = 0; at < view.code().size(); ++at) {
      if (at != call && helper_of(view[at]).model == Helper::Model::LooksUp &&
          entry_named_by(view[at], code.types_at(at), code.environment()) == entry) {
        lookups_.insert(at);
      }
    }
    if (lookups_.empty()) return;
    heads_[0] = std::nullopt;
    view.graph().flow_forward(0, [&](BlockId id, const auto& again) {
      const Holders tail = after(id, view.graph()[id].end);
      for (const BlockId next : view.graph()[id].successors()) {
        if (meet(next, tail)) again(next);
      }
    });
  }

  [[nodiscard]] Holders before(Position at) const {
    return lookups_.empty() ? std::nullopt : after(view_.graph().block_at(at), at);
  }
  /// The lines from the nearest lookups up to the call.
  [[nodiscard]] std::set<Position> stretch() const { return lines_between(view_, lookups_, call_); }
  [[nodiscard]] bool is_lookup(Position at) const { return lookups_.contains(at); }

  /// Adds the facts that the proof needs on the way to the call.
  void certify(Draft& draft) const {
    for (const Position at : stretch()) {
      const Position body = view_.block_at(at).body;
      if (at == call_ || at == body) {
        for (const Place place : before(at).value_or(std::set<Place>()))
          draft.certificate[at].facts.push_back(entry_.held_in(place));
      }
      const Footprint& footprint = view_.typed().footprint(at);
      if (view_[at].op != Op::Store || footprint.space != Space::Stack || (footprint.place().bytes() & key()).none())
        continue;
      draft.rely_on(body, view_.liveness().before(body).registers());
      draft.rely_on(body, std::set{footprint.place()});
    }
  }

 private:
  [[nodiscard]] StackSet key() const { return stack_bytes(entry_.begin, entry_.size); }

  /// Says whether the block's head has changed.
  bool meet(BlockId id, const Holders& incoming) {
    const auto [entry, is_new] = heads_.try_emplace(id, incoming);
    Holders& known = entry->second;
    if (is_new || !known) return is_new;
    if (incoming) return std::erase_if(*known, [&](Place place) { return !incoming->contains(place); }) > 0;
    known.reset();
    return true;
  }

  /// After the lines of a block up to `end`.
  [[nodiscard]] Holders after(BlockId id, Position end) const {
    Holders places = heads_.at(id);
    for (Position at = view_.graph()[id].body; at < end; ++at) {
      if (is_lookup(at)) {
        places = std::set{Place{0}};
      } else if (places && !pass(*places, at)) {
        places.reset();
      }
    }
    return places;
  }

  /// Says whether the lookup is still good after the line.
  bool pass(std::set<Place>& places, Position at) const {
    const Insn& insn = view_[at];
    const Footprint& footprint = view_.typed().footprint(at);
    Usage usage;
    usage.add(insn, footprint);
    const bool is_on_stack = footprint.space == Space::Stack;
    if (may_change_entries(insn) || (!is_on_stack && (usage.stack_written & key()).any())) return false;
    const bool loads = is_on_stack && insn.op == Op::Load;
    const bool copies = insn.is_copy() || (is_on_stack && insn.size == 8 && insn.src != kNoReg);
    const bool moves_result = copies && places.contains(loads ? footprint.place() : Place{insn.src});
    std::erase_if(places, [&](Place place) {
      return (usage.written & reg_bit(place.reg)) != 0 || (usage.stack_written & place.bytes()).any();
    });
    if (moves_result) places.insert(insn.op == Op::Store ? footprint.place() : Place{insn.dst});
    return true;
  }

  const View& view_;
  Position call_;
  EntryName entry_;
  std::set<Position> lookups_;
  std::map<BlockId, Holders> heads_;
};

std::optional<EntryHolders> holders_for(const CallSite& site, Helper::Model model) {
  if (!site.acceptor.rules().merge_entries || site.helper().model != model) return std::nullopt;
  const std::optional<EntryName> entry = entry_named_by(site.call(), site.types, site.environment());
  // A kernel inlines a lookup in an array.
  if (!entry || (model == Helper::Model::LooksUp && is_plain_array(site.environment().reference(entry->map).map.type)))
    return std::nullopt;
  return EntryHolders(site.view, site.at, *entry);
}

bool leave_out(CallSite& site, const EntryHolders& holders, const Insn& instead) {
  Draft draft(site.view, kSameEntryStep);
  holders.certify(draft);
  return site.land_instead(draft, {instead}, site.acceptor.time_of(site.call()));
}

double gain_of_one_lookup(const CallSite& site) {
  const std::optional<EntryHolders> holders = holders_for(site, Helper::Model::LooksUp);
  return holders && holders->before(site.at) ? site.acceptor.time_of(site.call()) : 0;
}

bool copy_result(CallSite& site) {
  const std::optional<EntryHolders> holders = holders_for(site, Helper::Model::LooksUp);
  const EntryHolders::Holders places = holders ? holders->before(site.at) : std::nullopt;
  if (!places || places->empty()) return false;
  const Place place = *places->begin();
  return leave_out(
      site, *holders,
      place.is_register() ? make_copy(0, place.reg) : make_load(8, 0, kFramePointer, frame_offset(place.begin)));
}

/// If the result is gone by then, the earlier lookups first keep it in a slot.
bool look_up_once(CallSite& site) {
  if (copy_result(site)) return true;
  const EntryHolders holders = holders_for(site, Helper::Model::LooksUp).value();
  const std::set<Position> stretch = holders.stretch();
  const std::optional<Place> slot = spare_slot(site.view, stretch);
  if (!slot || !holders.before(site.at).value().empty()) return false;
  Draft keeping(site.view, "call-keep");
  for (Position at = 0; at < site.view.code().size(); ++at) {
    if (holders.is_lookup(at) && stretch.contains(std::max(at + 1, site.view.block_at(at + 1).body)))
      keeping.insert_after(at, Code{make_store(8, kFramePointer, frame_offset(slot->begin), reg_operand(0))});
  }
  if (!site.land(keeping, 0)) return false;
  const std::shared_ptr<const View> view = site.acceptor.shared_view();
  const Position at = site.acceptor.moved(site.at);
  CallSite later{site.acceptor, site.limits, *view, at, view->typed().types_at(at)};
  return copy_result(later);
}

double gain_of_no_write_back(const CallSite& site) {
  if ((site.types.regs[3].kinds & kind::kPointers) != kind::kShared) return 0;
  const std::optional<EntryHolders> holders = holders_for(site, Helper::Model::UpdatesMap);
  const EntryHolders::Holders places = holders ? holders->before(site.at) : std::nullopt;
  // The types may be those of one way to a merged call, on which alone r3 has the result.
  const bool is_one_way = site.types.regs != site.view.typed().types_at(site.at).regs;
  if (!places || (!is_one_way && !places->contains({3}))) return 0;
  return may_skip_write_back(site.view.typed(), site.at, site.types) ? site.acceptor.time_of(site.call()) : 0;
}

bool skip_write_back(CallSite& site) {
  return leave_out(site, holders_for(site, Helper::Model::UpdatesMap).value(),
                   make_alu(Alu::Mov, 8, 0, imm_operand(0)));
}

}  // namespace

const CallRule kLookUpOnce{gain_of_one_lookup, look_up_once, &Rules::merge_shared};
const CallRule kSkipWriteBack{gain_of_no_write_back, skip_write_back, &Rules::merge_shared};

}  // namespace bpftrim
