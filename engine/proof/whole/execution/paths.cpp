#include "proof/whole/execution/paths.h"

#include <fmt/core.h>

#include <ranges>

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

void Paths::when(Term condition, const std::function<void()>& action) {
  const Term narrowed = d.both(state.guard, condition);
  if (narrowed == Terms::kFalse) return;
  const Term guard = std::exchange(state.guard, narrowed);
  const Term selected = selected_;
  if (narrowed != guard) selected_ = d.both(selected_, condition);
  action();
  state.guard = guard;
  selected_ = selected;
}

Term Paths::per_case(const TermList& arguments, const std::function<Term(const TermList&)>& action) {
  std::optional<Term> result;
  for (const Diagrams::Case& one : d.cases(state.guard, arguments)) {
    when(one.condition, [&] {
      const Term here = action(one.leaves);
      result = d.choose(one.condition, here, result.value_or(here));
    });
  }
  return result.value_or(Terms::kFalse);
}

void Paths::merge(MergedState& into, MergedState other) {
  const Term guard = d.either(into.guard, other.guard);
  const Term is_other = d.within(guard, other.guard);
  const auto join = [&](Term& mine, Term theirs) {
    if (mine != theirs) mine = d.within(guard, d.choose(is_other, theirs, mine));
  };
  for (Reg reg = 0; reg < kRegisterCount; ++reg) join(into.regs[reg], other.regs[reg]);
  for (std::size_t depth = 0; depth < into.frames.size(); ++depth) {
    for (int i = 0; i < kStackSize; ++i) join(into.frames[depth][i], other.frames[depth][i]);
  }
  for (const auto& [name, count] : other.counters) into.counters.try_emplace(name);
  for (auto& [name, count] : into.counters) join(count, other.counters[name]);
  into.guard = guard;
}

Term Paths::count(const std::string& name) {
  const auto found = state.counters.find(name);
  return found == state.counters.end() ? Terms::kFalse : d.within(state.guard, found->second);
}

Term Paths::bump(const std::string& name) {
  const Term before = count(name);
  assign(state.counters[name], d.plus(before, 1));
  return before;
}

void Paths::raise(RunEvent event) {
  event.guard = state.guard;
  event.position = bump(counter::kEvents);
  event.epochs = {count(counter::kKernel), count(counter::kContext), count(counter::kPacket), count(counter::kShared)};
  event.time = behaviour.log.now();
  if (event.kind != RunEvent::Kind::Quiet) bump(counter::kKernel);
  behaviour.events.push_back(std::move(event));
}

void Paths::raise_barrier(RunEvent event) {
  const Term has_escaped = d.negate(d.equal(count(counter::kEscaped), Terms::kFalse));
  when(d.negate(has_escaped), [&] { raise(event); });
  when(has_escaped, [&] {
    const InputSource& left = inputs.source({.name = "stack after an unknown call", .width = 8, .is_memory = true});
    const Term epoch = count(counter::kShared);
    std::uint64_t offset = 0;
    for (MergedState::Frame& frame : state.frames) {
      for (Term& byte : frame) {
        event.surroundings.push_back(byte);
        assign(byte, inputs.read(left, {epoch, d.constant(offset++)}));
      }
    }
    raise(event);
    behaviour.is_overapproximate = true;
  });
  for (const char* epoch : {counter::kContext, counter::kPacket, counter::kShared}) bump(epoch);
}

Term Paths::result_of(InputSource source) {
  const Term number = bump(source.name);
  source.label = [name = source.name](const Numbers& call) {
    return fmt::format("result {} of {}", call[0] + 1, name);
  };
  return inputs.read(inputs.source(std::move(source)), {number});
}

Term Paths::give_up(const std::string& reason, Term condition) {
  const Term guard = d.both(state.guard, condition);
  if (guard != Terms::kFalse) {
    behaviour.gaps.push_back({guard, fmt::format("slot {} of the {} {} {}", slot, setting.is_old ? "old" : "new",
                                                 setting.build->functions[function].name, reason)});
    lost_ = d.either(lost_, guard);
  }
  return Terms::kFalse;
}

void Paths::drop_lost_paths() {
  state.guard = d.choose(std::exchange(lost_, Terms::kFalse), Terms::kFalse, state.guard);
}

}  // namespace bpftrim
