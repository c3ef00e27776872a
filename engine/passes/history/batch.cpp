#include "passes/history/batch.h"

#include <algorithm>

#include "passes/history/implied_claims.h"

namespace bpftrim {

bool Batch::is_taken(Position first, Position last) const {
  const auto next = spans_.upper_bound(last);
  return next != spans_.begin() && std::prev(next)->second >= first;
}

bool Batch::add(const Patch& patch, Step step) {
  const std::optional<Change> change =
      patch.is_positional || is_repair(step) || is_call_step(step.name) ? std::nullopt : as_change(view_, step.edits);
  if (!parts_.empty() && (is_closed_ || !change)) return false;
  is_closed_ = !change || patch.is_preparation;
  if (change) {
    const auto is_within = [&](Position at) { return change->begin <= at && at <= change->end; };
    const auto collides = [&](const auto& cut) { return is_taken(cut.first, cut.first); };
    const auto is_renamed = [&](const Insn& insn) { return origins_.contains(insn.origin); };
    const Code lines = view_.lines(change->begin, std::min(change->end + 1, view_.code().size()));
    if (is_taken(change->begin, change->end) || std::ranges::any_of(step.certificate, collides) ||
        std::ranges::any_of(lines, is_renamed)) {
      return false;
    }
    const Usage usage = view_.typed().usage_of(change->begin, change->end);
    RegSet lost = usage.written;
    for (const Insn& insn : change->replacement) lost &= ~writes(insn);
    const Live& live = view_.liveness().after(change->end - 1);
    const bool stores = std::ranges::count(change->replacement, Op::Store, &Insn::op) > 0;
    if ((lost & live.registers() & read_) != 0 || (!stores && (usage.stack_written & live.stack & stack_read_).any()))
      return false;
    read_ |= usage.read;
    stack_read_ |= usage.stack_read;
    spans_[change->begin] = change->end;
    for (const auto& [at, cut] : step.certificate) {
      if (!is_within(at)) spans_[at] = at;
    }
    for (const Insn& insn : lines) origins_.insert(insn.origin);
  }
  parts_.push_back(std::move(step));
  return true;
}

Step Batch::whole() const {
  Step whole = parts_.front();
  for (const Step& part : std::span(parts_).subspan(1)) {
    std::ranges::copy(part.edits, std::back_inserter(whole.edits));
    whole.certificate.insert(part.certificate.begin(), part.certificate.end());
  }
  if (parts_.size() > 1) std::ranges::stable_sort(whole.edits, {}, &Edit::begin);
  return whole;
}

}  // namespace bpftrim
