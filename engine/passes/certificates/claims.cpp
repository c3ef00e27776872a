#include <algorithm>

#include "passes/certificates/certify.h"

// Infers the simulation relation of a step: which bits of which registers the old and the new code must agree on at
// each cut point. What the step may have changed is followed forward as a taint, until liveness shows that nothing
// reads it.

namespace bpftrim {
namespace {

/// So few lines before the end of a block are not worth a cut.
constexpr Position kShortTail = 3;
/// Each operation on dead bits that differ needs the solver. A zero extension that stays for this limit ends their way
/// for the steps before it.
constexpr std::size_t kMostOperations = 256;

/// Runs a line on a taint, and says whether it passed the taint on.
bool spread(Taint& taint, const Insn& insn, const Footprint& footprint) {
  const bool reads_taint =
      (footprint.registers & taint.registers) != 0 ||
      (insn.op == Op::Load && footprint.space == Space::Stack && (taint.stack & footprint.place().bytes()).any());
  taint.registers &= ~writes(insn);
  if (insn.op == Op::Store && footprint.space == Space::Stack) taint.stack &= ~footprint.place().bytes();
  if (!reads_taint || insn.op == Op::Call) return false;
  taint.add_writes(insn, footprint);
  return true;
}

class ClaimWriter {
 public:
  ClaimWriter(const View& view, Certificate& certificate) : view_(view), certificate_(certificate) {}

  /// Gives up once the claims have come to more than `most_cuts` further cuts, or through more than `most_operations`.
  bool write(const std::map<Position, Taint>& taints, std::size_t most_cuts, std::size_t most_operations) {
    for (const auto& [cut, taint] : taints) arrive(cut, taint);
    while (!pending_.empty()) {
      walk(pending_.extract(pending_.begin()).value());
      if (taints_.size() - taints.size() > most_cuts || operations_ > most_operations) return false;
    }
    return true;
  }

  /// Claims all bits of the live registers, which leaves nothing to follow.
  void write_whole(const std::map<Position, Taint>& taints) {
    for (const auto& [cut, taint] : taints) arrive(cut, taint);
    for (auto& [cut, claims] : certificate_) {
      for (Agreement& agreed : claims.registers) agreed.bits = ~std::uint64_t{0};
    }
  }

 private:
  /// Follows the registers that agree only in part, from a cut to the next ones.
  void walk(Position at) {
    Taint taint;
    for (Reg reg = 0; reg < kFramePointer; ++reg) {
      if (~view_.liveness().before(at).bits[reg] != 0) taint.registers |= taints_[at].registers & reg_bit(reg);
    }
    if (taint == Taint{}) return;
    do {
      const Insn& insn = view_[at];
      // Two versions of a whole hash function are beyond the solver, while each of its operations is trivial.
      if (spread(taint, insn, view_.typed().footprint(at))) {
        ++operations_;
        if (at + kShortTail < view_.block_at(at).end) certificate_[at + 1];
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
    known.registers |= incoming.registers & live.registers();
    if (known == before) return;
    Cut& claims = certificate_[cut];
    claims.stack |= known.stack;
    for (Reg reg = 0; reg < kFramePointer; ++reg) {
      if ((known.registers & reg_bit(reg)) != 0 && std::ranges::count(claims.registers, reg, &Agreement::reg) == 0)
        claims.registers.push_back({reg, reg, live.bits[reg]});
    }
    pending_.insert(cut);
  }

  const View& view_;
  Certificate& certificate_;
  std::map<Position, Taint> taints_;
  std::set<Position> pending_;
  std::size_t operations_ = 0;
};

}  // namespace

void Taint::add_writes(const Insn& insn, const Footprint& footprint) {
  registers |= writes(insn);
  for (const StackSpan& span : footprint.spans()) {
    if (span.use != StackSpan::Use::Read && insn.op == Op::Store) stack |= span.bytes();
  }
}

bool is_cut(const View& view, const Certificate& certificate, Position at) {
  const auto listed = certificate.find(at);
  return listed != certificate.end() ? !listed->second.skipped : view.block_at(at).body == at;
}

void claim_agreement(const View& view, const std::map<Position, Taint>& taints, Certificate& certificate) {
  ClaimWriter(view, certificate).write(taints, kAnyDistance, kAnyDistance);
}

Certificate claims_after(const View& view, const Substitution& change, std::size_t most_cuts) {
  Taint changed;
  TypeState types = view.typed().types_at(change.begin);
  for (const Insn& insn : change.replacement) {
    const Footprint footprint = footprint_of(insn, types, view.typed().environment());
    changed.add_writes(insn, footprint);
    advance(types, insn, footprint, view.typed().environment());
  }
  for (Position at = change.begin; at < change.end; ++at) changed.add_writes(view[at], view.typed().footprint(at));

  Certificate certificate;
  std::map<Position, Taint> taints;
  if (change.begin > 0) certificate[change.begin];
  for (Position at = change.begin; at < change.end; ++at) {
    if (at > change.begin && view.block_at(at).body == at) certificate[at].skipped = true;
    if (view[at].has_target()) taints[view.target_of(at).body] = changed;
  }
  if (view[change.end - 1].falls_through()) {
    const bool is_at_label = view[change.end].op == Op::Label;
    if (!is_at_label) certificate[change.end];
    taints[change.end + (is_at_label ? 1 : 0)] = changed;
  }
  if (Certificate partial = certificate; ClaimWriter(view, partial).write(taints, most_cuts, kMostOperations))
    return partial;
  ClaimWriter(view, certificate).write_whole(taints);
  return certificate;
}

}  // namespace bpftrim
