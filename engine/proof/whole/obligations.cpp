#include "proof/whole/obligations.h"

#include <fmt/core.h>

#include <set>

namespace bpftrim {
namespace {

using ReadSet = RunEvent::ReadSet;

void add_addresses(Diagrams& d, Inputs& inputs, const WriteLog::Write& write, std::map<TermList, Term>& addresses) {
  constexpr std::uint64_t kLongestListed = 256, kLongestInWitness = 1U << 20U;
  const auto add = [&](Term distance, Term guard) {
    TermList address = write.address;
    if (distance != Terms::kFalse) address.back() = d.apply(Prim::Add, address.back(), distance);
    Term& condition = addresses[address];
    condition = d.either(condition, guard);
  };
  const auto length = write.filler ? d.value_of(write.length) : 1;
  if (length && *length <= (inputs.is_concrete() ? kLongestInWitness : kLongestListed)) {
    for (std::uint64_t i = 0; i < *length; ++i) add(d.constant(i), write.guard);
  } else {
    add(any_offset(inputs), d.both(write.guard, d.apply(Prim::ULt, any_offset(inputs), write.length)));
  }
}

class ObligationList {
 public:
  ObligationList(Diagrams& diagrams, Inputs& inputs, const Behaviour& before, const Behaviour& after)
      : d_(diagrams),
        inputs_(inputs),
        before_(before),
        after_(after),
        finished_(d_.both(before.finished, after.finished)) {}

  std::vector<Obligation> list(int result_size) && {
    if (result_size != 0) {
      add_difference(finished_, zero_extend(d_, d_.within(finished_, before_.result), result_size),
                     zero_extend(d_, d_.within(finished_, after_.result), result_size), "the return value");
    }
    for (const RunEvent& first : before_.events) {
      for (const RunEvent& second : after_.events) compare(first, second);
    }
    add_difference(finished_, before_.event_count, after_.event_count, "the number of calls and atomic operations");
    compare_memory(finished_, ReadSet::Everything, WriteLog::kEnd, WriteLog::kEnd, "");
    return std::move(list_);
  }

 private:
  void add(Term condition, const std::string& subject) {
    if (condition != Terms::kFalse && seen_.insert(condition).second) list_.push_back({condition, subject});
  }

  void add_difference(Term guard, Term a, Term b, const std::string& subject) { add(d_.differ(guard, a, b), subject); }

  void compare(const RunEvent& first, const RunEvent& second) {
    Term together = d_.both(first.guard, second.guard);
    if (together == Terms::kFalse) return;
    together =
        d_.both(d_.both(together, d_.equal(d_.within(together, first.position), d_.within(together, second.position))),
                finished_);
    if (together == Terms::kFalse) return;
    const auto shape = [](const RunEvent& of) {
      return std::tuple(of.name, of.kind, of.read_set, of.arguments.size(), of.bytes.size(), of.surroundings.size());
    };
    if (shape(first) != shape(second)) {
      add(together, first.name == second.name ? "the operands of " + first.name
                                              : fmt::format("{} against {}", first.name, second.name));
      return;
    }
    for (const auto list : {&RunEvent::arguments, &RunEvent::bytes, &RunEvent::surroundings}) {
      for (std::size_t i = 0; i < (first.*list).size(); ++i) {
        add_difference(together, (first.*list)[i], (second.*list)[i], "the operands of " + first.name);
      }
    }
    for (std::size_t i = 0; i < first.epochs.size(); ++i)
      add_difference(together, first.epochs[i], second.epochs[i], "the barriers before " + first.name);
    if (first.read_set != ReadSet::Nothing)
      compare_memory(together, first.read_set, first.time, second.time, " at " + first.name);
  }

  /// Whether both programs made the very same writes to a source, wherever the guard holds.
  bool have_same_writes(Term guard, const InputSource& source, std::size_t time_before, std::size_t time_after) {
    const auto relevant = [&](const Behaviour& of, std::size_t time) {
      std::vector<std::tuple<Term, TermList, Term>> writes;
      const auto found = of.log.writes().find(&source);
      if (found == of.log.writes().end()) return std::optional(writes);
      for (const WriteLog::Write& write : found->second) {
        const Term here = write.time < time ? d_.both(guard, write.guard) : Terms::kFalse;
        if (here == Terms::kFalse) continue;
        if (write.filler) return decltype(std::optional(writes))();
        writes.emplace_back(here, write.address, d_.choose(here, write.value, Terms::kFalse));
      }
      return std::optional(writes);
    };
    const auto first = relevant(before_, time_before);
    return first && first == relevant(after_, time_after);
  }

  void compare_memory(Term guard, ReadSet read_set, std::size_t time_before, std::size_t time_after,
                      const std::string& when) {
    for (const Written& written : written_by_either(d_, inputs_, before_, after_, read_set)) {
      const InputSource& source = *written.source;
      if (have_same_writes(guard, source, time_before, time_after)) continue;
      for (const auto& [address, condition] : written.addresses) {
        Term here = d_.both(guard, condition);
        if (here == Terms::kFalse) continue;
        const Term first = before_.log.read(here, source, address, time_before);
        if (source.visibility == InputSource::Visibility::Retained) here = d_.select(first, here, Terms::kFalse);
        add_difference(here, first, after_.log.read(here, source, address, time_after), source.name + when);
      }
    }
  }

  Diagrams& d_;
  Inputs& inputs_;
  const Behaviour& before_;
  const Behaviour& after_;
  Term finished_;
  std::vector<Obligation> list_;
  std::set<Term> seen_;
};

}  // namespace

std::vector<Written> written_by_either(Diagrams& diagrams, Inputs& inputs, const Behaviour& before,
                                       const Behaviour& after, ReadSet read_set) {
  std::map<std::string, Written> by_name;
  for (const Behaviour* behaviour : {&before, &after}) {
    for (const auto& [source, writes] : behaviour->log.writes()) {
      if (read_set != ReadSet::Everything && source->name != kPacketSource && source->name != kContextSource) continue;
      if (source->visibility == InputSource::Visibility::Private) continue;
      Written& written = by_name[source->name];
      written.source = source;
      for (const WriteLog::Write& write : writes) add_addresses(diagrams, inputs, write, written.addresses);
    }
  }
  std::vector<Written> all;
  all.reserve(by_name.size());
  for (auto& [name, written] : by_name) all.push_back(std::move(written));
  return all;
}

std::vector<Obligation> obligations_of(Diagrams& diagrams, Inputs& inputs, const Behaviour& before,
                                       const Behaviour& after, int result_size) {
  return ObligationList(diagrams, inputs, before, after).list(result_size);
}

}  // namespace bpftrim
