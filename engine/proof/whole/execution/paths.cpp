#include "proof/whole/execution/paths.h"

#include <fmt/core.h>

namespace bpftrim {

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

void Paths::merge(PathState& into, PathState other) {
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
    for (PathState::Frame& frame : state.frames) {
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
