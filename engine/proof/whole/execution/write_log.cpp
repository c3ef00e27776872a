#include <ranges>

#include "proof/whole/execution/behaviour.h"

namespace bpftrim {

Term WriteLog::covers(const Write& write, const TermList& address) const {
  Diagrams& d = diagrams_;
  // Constants that differ settle it, before a test is made of the other parts.
  for (std::size_t i = 0; i + (write.filler ? 1 : 0) < address.size(); ++i) {
    if (address[i] != write.address[i] && d.value_of(address[i]) && d.value_of(write.address[i])) return Terms::kFalse;
  }
  Term all = Terms::kTrue;
  for (std::size_t i = address.size(); i-- > 0 && all != Terms::kFalse;) {
    const bool is_range = write.filler && i + 1 == address.size();
    all = d.both(all, is_range ? d.apply(Prim::ULt, d.apply(Prim::Sub, address[i], write.address[i]), write.length)
                               : d.equal(address[i], write.address[i]));
  }
  return all;
}

Term WriteLog::read_leaves(Term guard, const InputSource& source, const TermList& address, std::size_t time) const {
  Diagrams& d = diagrams_;
  std::vector<std::pair<Term, Term>> hits;
  Term open = guard;
  if (const auto found = writes_.find(&source); found != writes_.end()) {
    for (const Write& write : std::views::reverse(found->second)) {
      if (write.time >= time || d.both(open, write.guard) == Terms::kFalse) continue;
      const Term covered = covers(write, address);
      if (covered == Terms::kFalse) continue;
      const Term hit = d.both(d.within(guard, write.guard), covered);
      hits.emplace_back(
          hit, write.filler ? write.filler(d.apply(Prim::Sub, address.back(), write.address.back())) : write.value);
      if (covered == Terms::kTrue) open = d.both(open, d.negate(hit));
      if (open == Terms::kFalse) break;
    }
  }
  Term value = open == Terms::kFalse && !hits.empty() ? hits.back().second : inputs_.read(source, address);
  for (const auto& [hit, written] : std::views::reverse(hits)) value = d.choose(hit, written, value);
  return d.within(guard, value);
}

Term WriteLog::read(Term guard, const InputSource& source, const TermList& address, std::size_t time) const {
  Term value = Terms::kFalse;
  bool is_first = true;
  for (const Diagrams::Case& one : diagrams_.cases(guard, address)) {
    const Term here = read_leaves(diagrams_.both(guard, one.condition), source, one.leaves, time);
    value = std::exchange(is_first, false) ? here : diagrams_.choose(one.condition, here, value);
  }
  return value;
}

void WriteLog::write(Term guard, const InputSource& source, const TermList& address, Term value) {
  for (const Diagrams::Case& one : diagrams_.cases(guard, address)) {
    const Term here = diagrams_.both(guard, one.condition);
    writes_[&source].push_back({time_++, here, one.leaves, diagrams_.within(here, value)});
  }
}

void WriteLog::fill(Term guard, const InputSource& source, const TermList& address, Term length, const Filler& filler) {
  for (const Diagrams::Case& one : diagrams_.cases(guard, address)) {
    writes_[&source].push_back({time_++, diagrams_.both(guard, one.condition), one.leaves, {}, filler, length});
  }
}

}  // namespace bpftrim
