#include <map>
#include <set>

#include "search/certify.h"

namespace bpftrim {
namespace {

/// So few lines before the end of a block are not worth a cut.
constexpr Position kShortTail = 3;

/// Places whose terms may not be the same in the two versions, although their live bits are.
struct Taint {
  RegSet registers = 0;
  StackSet stack;

  bool operator==(const Taint&) const = default;

  void add_writes(const Insn& insn, const Footprint& footprint) {
    registers |= writes(insn);
    for (const StackSpan& span : footprint.spans()) {
      if (span.use != StackSpan::Use::Read && insn.op == Op::Store) stack |= span.bytes();
    }
  }

  /// Returns whether the instruction passed taint on.
  bool run(const Insn& insn, const Footprint& footprint) {
    const bool reads_taint =
        (footprint.registers & registers) != 0 ||
        (insn.op == Op::Load && footprint.space == Space::Stack && (stack & footprint.place().bytes()).any());
    registers &= ~writes(insn);
    if (insn.op == Op::Store && footprint.space == Space::Stack) stack &= ~footprint.place().bytes();
    if (!reads_taint || insn.op == Op::Call) return false;
    add_writes(insn, footprint);
    return true;
  }
};

class ClaimWriter {
 public:
  ClaimWriter(const View& view, const Substitution& change) : view_(view), change_(change) {
    TypeState types = view.typed().types_at(change.begin);
    for (const Insn& insn : change.replacement) {
      const Footprint footprint = footprint_of(insn, types, view.typed().environment());
      changed_.add_writes(insn, footprint);
      advance(types, insn, footprint, view.typed().environment());
    }
    for (Position at = change.begin; at < change.end; ++at) {
      changed_.add_writes(view[at], view.typed().footprint(at));
      if (at > change.begin && view.block_at(at).body == at) certificate_[at].skipped = true;
    }
    if (change.begin > 0) certificate_[change.begin];
    if (change.end < view.code().size() && view[change.end].op != Op::Label) certificate_[change.end];
  }

  Certificate write() {
    taints_[change_.begin];
    for (pending_.insert(change_.begin); !pending_.empty();) walk(pending_.extract(pending_.begin()).value());
    return std::move(certificate_);
  }

 private:
  /// Follows the registers that agree only in part, from a cut to the next ones.
  void walk(Position at) {
    Taint taint;
    for (Reg reg = 0; reg < kFramePointer; ++reg) {
      if (~view_.liveness().before(at).bits[reg] != 0) taint.registers |= taints_[at].registers & reg_bit(reg);
    }
    do {
      const Insn& insn = view_[at];
      const bool spreads = taint.run(insn, view_.typed().footprint(at));
      if (at >= change_.begin && at < change_.end) {
        taint.registers |= changed_.registers;
        taint.stack |= changed_.stack;
      } else if (spreads && at + kShortTail < view_.block_at(at).end) {
        // Two versions of a whole hash function are beyond the solver, while each of its operations is trivial.
        certificate_[at + 1];
      }
      if (insn.has_target()) arrive(view_.target_of(at).body, taint);
      if (!insn.falls_through()) return;
    } while (!is_cut(view_, certificate_, ++at));
    arrive(at, taint);
  }

  void arrive(Position cut, const Taint& incoming) {
    const Live& live = view_.liveness().before(cut);
    Taint& known = taints_[cut];
    const Taint before = known;
    known.stack |= incoming.stack & live.stack;
    for (Reg reg = 0; reg < kFramePointer; ++reg) {
      if (live.has(reg)) known.registers |= incoming.registers & reg_bit(reg);
    }
    if (known == before) return;
    Cut& claims = certificate_[cut];
    claims.stack = known.stack;
    claims.registers.clear();
    for (Reg reg = 0; reg < kFramePointer; ++reg) {
      if ((known.registers & reg_bit(reg)) != 0) claims.registers.push_back({reg, reg, live.bits[reg]});
    }
    pending_.insert(cut);
  }

  const View& view_;
  const Substitution& change_;
  Taint changed_;
  Certificate certificate_;
  std::map<Position, Taint> taints_;
  std::set<Position> pending_;
};

}  // namespace

bool is_cut(const View& view, const Certificate& certificate, Position at) {
  const auto listed = certificate.find(at);
  return listed != certificate.end() ? !listed->second.skipped : view.block_at(at).body == at;
}

Certificate claims_after(const View& view, const Substitution& change) { return ClaimWriter(view, change).write(); }

}  // namespace bpftrim
