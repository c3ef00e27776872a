// Tail merging, or cross-jumping. Two basic blocks that go on to the same places are matched from their ends. Lines may
// use other registers and stand in another order. The first block then keeps what is left, copies its values to where
// the second wants them, and jumps into it. Blocks that branch are matched too, so that whole regions merge from their
// ends upwards.

#include <algorithm>

#include "analysis/values/loops.h"
#include "passes/rules/rules.h"
#include "passes/rules/shared_lines.h"

namespace bpftrim {
namespace {

constexpr std::size_t kLookBack = 8;

/// For each register that the shared lines read: where the first block has that value.
using Bindings = std::map<Reg, Operand>;

bool bind(Bindings& wanted, Reg theirs, Operand mine) {
  if (theirs == kFramePointer) return mine.reg == kFramePointer;
  const auto [entry, is_new] = wanted.try_emplace(theirs, mine);
  return is_new || (entry->second.reg == mine.reg && entry->second.imm == mine.imm);
}

/// Moves that do what the bindings ask, if they need no spare register.
std::optional<Code> moves_for(Bindings wanted) {
  std::erase_if(wanted, [](const auto& binding) { return binding.first == binding.second.reg; });
  Code moves;
  while (!wanted.empty()) {
    const auto free = std::ranges::find_if(wanted, [&](const auto& binding) {
      return std::ranges::none_of(wanted, [&](const auto& other) { return other.second.reg == binding.first; });
    });
    if (free == wanted.end()) return std::nullopt;
    moves.push_back(make_alu(Alu::Mov, 8, free->first, free->second));
    wanted.erase(free);
  }
  return moves;
}

/// The bindings before two lines, from those after them, if `theirs` then does the work of `mine`.
std::optional<Bindings> unify(Bindings wanted, const Insn& mine, const Insn& theirs, RegSet implied) {
  Insn renamed = mine;
  renamed.dst = theirs.dst;
  renamed.src = theirs.src;
  const bool lends_constant =
      mine.src == kNoReg && theirs.src != kNoReg && !may_be_patched(mine) && mine.op != Op::LoadPacket;
  if (lends_constant) renamed.imm = 0;
  if (renamed != theirs || (mine.src != kNoReg && theirs.src == kNoReg)) return std::nullopt;
  const bool defines = defines_destination(mine);
  if (!defines && writes(mine) != writes(theirs)) return std::nullopt;
  for (const auto& [reg, source] : wanted) {
    const bool they_write = (writes(theirs) & reg_bit(reg)) != 0;
    if (they_write != ((writes(mine) & reg_bit(source.reg)) != 0) || (they_write && !defines && reg != source.reg))
      return std::nullopt;
  }
  std::erase_if(wanted, [&](const auto& binding) { return (writes(theirs) & reg_bit(binding.first)) != 0; });
  bool fits = theirs.src == kNoReg ||
              bind(wanted, theirs.src, {mine.src, static_cast<std::int32_t>(lends_constant ? mine.imm : 0)});
  if (theirs.dst != kNoReg && (!defines || works_in_place(theirs))) fits &= bind(wanted, theirs.dst, {mine.dst});
  for (Reg reg = 0; reg < kFramePointer; ++reg) fits &= (implied & reg_bit(reg)) == 0 || bind(wanted, reg, {reg});
  return fits ? std::optional(std::move(wanted)) : std::nullopt;
}

/// A block without its jump, and where it goes on.
struct Tail {
  Position begin = 0;
  Position end = 0;
  /// The branch or the exit at `end`.
  std::optional<Insn> last;
  std::optional<BlockId> taken;
  std::optional<BlockId> next;
};

Tail tail_of(const View& view, BlockId id) {
  const Block& block = view.graph()[id];
  const Insn& last = view[block.end - 1];
  if (last.op == Op::Jump) return {block.body, block.end - 1, {}, {}, block.taken};
  if (!last.is_conditional() && last.op != Op::Exit) return {block.body, block.end, {}, {}, block.next};
  Tail tail{block.body, block.end - 1, last, block.taken, block.next};
  if (block.next && view[view.graph()[*block.next].body].op == Op::Jump) tail.next = view.graph()[*block.next].taken;
  return tail;
}

class TailMatch {
 public:
  TailMatch(const StepAcceptor& acceptor, const Tail& mine, const Tail& theirs)
      : acceptor_(acceptor), view_(acceptor.view()), mine_(mine), theirs_(theirs) {}

  /// The slots that the best match saves, before the jump and those copies that may coalesce.
  std::optional<int> find() {
    if (!match_ends()) return std::nullopt;
    for (Position at = mine_.begin; at < mine_.end; ++at) now_.my_rest.push_back(at);
    for (Position at = theirs_.begin; at < theirs_.end; ++at) now_.their_rest.push_back(at);
    do {
      auto moves = moves_for(now_.wanted);
      if (!moves) continue;
      now_.moves = std::move(*moves);
      if (now_.slots > 0 && (!best_ || now_.promise() > best_->promise())) best_ = now_;
    } while (match_line() || absorb_move());
    return best_ ? std::optional(best_->promise()) : std::nullopt;
  }

  [[nodiscard]] Draft draft() const {
    Draft draft(view_, "merge-tails");
    const Label label = draft.new_label();
    Code entry = best_->moves;
    entry.push_back(make_jump(label));
    for (Position at = mine_.begin; at < mine_.end; ++at) {
      if (std::ranges::count(best_->my_rest, at) == 0) draft.erase(at);
    }
    const Position my_last = view_.block_at(mine_.begin).end - 1;
    if (my_last == mine_.end) draft.erase(my_last);
    draft.insert_after(my_last, entry);

    // Their shared lines go behind the others.
    const Position first = best_->their_rest.empty() ? theirs_.begin : best_->their_rest.back() + 1;
    Code shared{make_label(label)};
    for (Position at = theirs_.begin; at < first; ++at) {
      if (std::ranges::count(best_->their_rest, at) > 0) continue;
      shared.push_back(view_[at]);
      draft.erase(at);
    }
    draft.insert_before(first, shared);
    for (const Tail* tail : {&mine_, &theirs_}) {
      if (tail->last && tail->next && tail->next != view_.graph().block_at(tail->end + 1))
        draft.skip_cut(view_.block_at(tail->end + 1).body);
    }
    return draft;
  }

 private:
  struct Stage {
    std::vector<Position> my_rest;
    std::vector<Position> their_rest;
    Bindings wanted;
    Code moves;
    int slots = 0;

    /// In half slots. A copy may yet coalesce, and a block that is only a jump is passed by.
    [[nodiscard]] int promise() const {
      const auto copies = std::ranges::count_if(moves, &Insn::is_copy);
      return static_cast<int>(2 * (slots - std::ssize(moves)) + copies) + (my_rest.empty() ? 1 : 0);
    }
  };

  bool match_ends() {
    if (mine_.last.has_value() != theirs_.last.has_value()) return false;
    for (const auto& successor : {mine_.taken, mine_.next}) {
      for (Reg reg = 0; successor && reg < kFramePointer; ++reg) {
        if (view_.liveness().before(view_.graph()[*successor].body).has(reg)) now_.wanted[reg] = {reg};
      }
    }
    if (!mine_.last) return mine_.next == theirs_.next;
    std::optional<Insn> last = mine_.last;
    last->label = theirs_.last->label;
    if (mine_.taken == theirs_.next && mine_.next == theirs_.taken && mine_.taken) {
      last = inverted(*last, last->label, 4);
    } else if (mine_.taken != theirs_.taken || mine_.next != theirs_.next || last->op == Op::MayGoto) {
      return false;
    }
    const RegSet implied = mine_.last->op == Op::Exit ? view_.typed().footprint(mine_.end).registers : 0;
    // Only an immediate zero makes a null check.
    if (!last || (last->src == kNoReg) != (theirs_.last->src == kNoReg)) return false;
    auto wanted = unify(now_.wanted, *last, *theirs_.last, implied);
    if (wanted) now_.wanted = std::move(*wanted);
    now_.slots = 1;
    return wanted.has_value();
  }

  /// The indices of the last few lines that could run after all the others, the latest first.
  [[nodiscard]] std::vector<std::size_t> sinkable(const std::vector<Position>& rest) const {
    std::vector<std::size_t> found;
    for (std::size_t i = rest.size(); i-- > 0 && rest.size() - i <= kLookBack;) {
      if (can_run_last(view_, rest, i, acceptor_.rules())) found.push_back(i);
    }
    return found;
  }

  bool match_line() {
    const std::vector<std::size_t> mine = sinkable(now_.my_rest);
    for (const std::size_t j : sinkable(now_.their_rest)) {
      for (const std::size_t i : mine) {
        const Position a = now_.my_rest[i];
        const Position b = now_.their_rest[j];
        if (view_[a].op != view_[b].op) continue;
        const RegSet implied = view_.typed().footprint(b).registers & ~(reg_bit(view_[b].dst) | reg_bit(view_[b].src));
        auto wanted =
            unify(now_.wanted, view_[a], view_[b], implied | (view_[b].op == Op::LoadPacket ? reg_bit(6) : 0));
        if (!wanted || !can_serve_both(view_, a, b)) continue;
        now_.wanted = std::move(*wanted);
        now_.slots += view_[a].slots();
        now_.my_rest.erase(now_.my_rest.begin() + i);
        now_.their_rest.erase(now_.their_rest.begin() + j);
        return true;
      }
    }
    return false;
  }

  /// A copy that only one block has changes the bindings, and needs no match.
  bool absorb_move() {
    if (!now_.my_rest.empty() && view_[now_.my_rest.back()].is_copy()) {
      const Insn& copy = view_[now_.my_rest.back()];
      for (auto& [reg, source] : now_.wanted) source.reg = source.reg == copy.dst ? copy.src : source.reg;
      now_.my_rest.pop_back();
      ++now_.slots;
      return true;
    }
    if (now_.their_rest.empty() || !view_[now_.their_rest.back()].is_copy()) return false;
    const Insn& copy = view_[now_.their_rest.back()];
    now_.their_rest.pop_back();
    const auto binding = now_.wanted.extract(copy.dst);
    return !binding || bind(now_.wanted, copy.src, binding.mapped());
  }

  const StepAcceptor& acceptor_;
  const View& view_;
  Tail mine_;
  Tail theirs_;
  Stage now_;
  std::optional<Stage> best_;
};

std::vector<BlockId> partners_of(const View& view, const Tail& tail) {
  if (tail.next) {
    const std::span<const BlockId> others = view.graph()[tail.taken.value_or(*tail.next)].predecessors;
    return {others.begin(), others.end()};
  }
  std::vector<BlockId> exits;
  for (const BlockId id : view.graph().order()) {
    if (view[view.graph()[id].end - 1].op == Op::Exit) exits.push_back(id);
  }
  return exits;
}

}  // namespace

bool merge_tails(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  const BlockId id = view.graph().block_at(at);
  if (at + 1 != view.graph()[id].end) return false;
  const Tail mine = tail_of(view, id);
  // In half slots. A block that falls through needs a new jump, but then leaves its place to one that has a jump.
  int best_promise = view[at].op == Op::Exit || (mine.last && mine.next == view.graph()[id].next) ? 2 : 0;
  std::optional<TailMatch> best;
  std::vector<BlockId> partners = partners_of(view, mine);
  if (mine.taken) std::ranges::copy(view.graph()[*mine.next].predecessors, std::back_inserter(partners));
  for (const BlockId other : partners) {
    const bool may_follow = view[view.graph()[other].end - 1].op == Op::Jump;
    if (other == id || (!mine.last && view[at].falls_through() && !may_follow)) continue;
    TailMatch match(acceptor, mine, tail_of(view, other));
    const std::optional<int> promise = match.find();
    if (!promise || *promise <= best_promise) continue;
    best_promise = *promise;
    best.emplace(std::move(match));
  }
  // One more join in an irreducible loop can multiply a verifier's work by a hundred.
  if (!best || lies_in_irreducible_loop(view.graph(), id)) return false;
  return acceptor.is_new("tails", at, best_promise) && acceptor.attempt([&] {
    for (const Position line : lines_before(view, mine.begin)) acceptor.look_at(line);
    return acceptor.land(best->draft());
  });
}

}  // namespace bpftrim
