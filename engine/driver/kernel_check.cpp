// `settle` ends whatever the kernels answer, even if they contradict themselves: in each round every group with new
// steps is accepted, or loses at least one of them.

#include "driver/kernel_check.h"

#include <algorithm>

#include "driver/limits.h"
#include "driver/selection.h"
#include "passes/repair/repair.h"

namespace bpftrim {
namespace {

constexpr int kVerifierLimit = KernelLimits{}.verified_instructions;

std::size_t steps_in(const std::map<std::size_t, std::size_t>& version, std::size_t function) {
  const auto found = version.find(function);
  return found == version.end() ? 0 : found->second;
}

/// Bans the place of a step and takes it back, with all after it and those since `accepted` that only prepared it.
/// If the verifier's work was the objection, the calls that later steps removed stay too, since they gained less.
void retract(FunctionHistory& history, std::size_t culprit, std::size_t accepted, bool is_for_work) {
  const std::vector<LandedStep>& steps = history.steps();
  // A step that only adds lines has no place of its own. It is made for the next that removes some.
  std::size_t next = culprit;
  for (bool has_place = false; !has_place && next < steps.size(); ++next) {
    for (const Code& lines : steps[next].removed) {
      for (const Insn& insn : lines) {
        if (insn.op == Op::Label) continue;
        history.banned.insert(insn.origin);
        has_place = true;
      }
    }
  }
  const std::vector<Patch> later = history.patches_from(next);
  history.hints.insert(history.hints.begin(), later.begin(), later.end());
  for (const LandedStep& landed : std::span(steps).subspan(next)) {
    if (is_for_work && is_call_step(landed.step.name) && landed.slots_saved() < 0)
      history.banned.insert(landed.written.begin(), landed.written.end());
  }
  const auto only_prepares = [](const LandedStep& landed) {
    return landed.patch.is_preparation || (landed.slots_saved() <= 0 && !is_call_step(landed.step.name));
  };
  while (culprit > accepted && only_prepares(steps[culprit - 1])) --culprit;
  history.truncate(culprit);
}

}  // namespace

KernelCheck::KernelCheck(const Input& input, std::vector<GroupWork*> groups, const Kernels& kernels,
                         std::function<bool()> is_late, const std::vector<NamedSetup>& named)
    : input_(input),
      groups_(std::move(groups)),
      kernels_(kernels),
      is_late_(std::move(is_late)),
      setups_(plan_setups(input.object, named)),
      targets_(load_targets(input.object, kernels, setups_)) {
  std::set<std::size_t> reached;
  for (const std::size_t index : input.programs()) {
    programs_[index] = {input.reach(index)};
    reached.insert(programs_[index].functions.begin(), programs_[index].functions.end());
  }
  for (GroupWork* work : groups_) {
    for (const std::size_t function : work->group().functions) owners_[function] = work;
    std::erase_if(work->functions, [&](const auto& function) { return !reached.contains(function.first); });
  }
  std::map<std::size_t, Record> records = load(input.object, input.programs());
  for (auto& [index, program] : programs_) {
    program.after = program.before = program.compiled = records[index];
    bool has_hope = false;
    for (std::size_t target = 0; target < program.before.size(); ++target) has_hope |= is_worth_asking(program, target);
    if (!has_hope) freeze(index);
    note_urgency(program);
    if (!has_hope && !program.before.empty()) objected_.insert(owners_.at(index));
  }
  for (GroupWork* work : groups_) start_from_repairs(*work);
}

void KernelCheck::note_urgency(const Program& program) {
  double urgency = 0;
  for (const LoadResult& result : program.before) {
    // A verifier that has refused the program has a log.
    const double share = result.verified_instructions / static_cast<double>(kVerifierLimit);
    urgency = std::max(urgency, result.loaded || result.log.empty() ? share : 1);
  }
  for (const std::size_t function : program.functions) {
    if (owners_.at(function)->functions.contains(function))
      history_of(function).urgency = std::max(history_of(function).urgency, urgency);
  }
}

bool KernelCheck::in_time(const std::function<void()>& question) {
  if (was_cut_short_ || is_late_()) return false;
  try {
    question();
  } catch (const DeadlinePassed&) {
    was_cut_short_ = true;
  }
  return !was_cut_short_;
}

Verdicts KernelCheck::under(const Record& record, std::size_t setup) const {
  if (record.empty()) return {};
  Verdicts verdicts;
  for (std::size_t kernel = 0; kernel < kernels_.size(); ++kernel) {
    if (!kernels_[kernel]->is_absent()) verdicts.push_back(record[setup * kernels_.size() + kernel]);
  }
  return verdicts;
}

Verdicts KernelCheck::before(std::size_t program, std::size_t setup) const {
  return under(programs_.at(program).compiled, setup);
}

Verdicts KernelCheck::after(std::size_t program, std::size_t setup) const {
  return under(programs_.at(program).after, setup);
}

bool KernelCheck::loads_on(std::size_t program, std::size_t kernel) const {
  if (kernels_[kernel]->is_absent()) return false;
  const Record& record = programs_.at(program).after;
  for (std::size_t target = kernel; target < record.size(); target += kernels_.size()) {
    if (record[target].loaded) return true;
  }
  return false;
}

FunctionHistory& KernelCheck::history_of(std::size_t function) const {
  return owners_.at(function)->functions.at(function);
}

void KernelCheck::freeze(std::size_t program) {
  GroupWork& work = *owners_.at(program);
  for (const std::size_t function : programs_.at(program).functions) {
    const bool was_repaired = work.functions.contains(function) && repair_count(history_of(function)) > 0;
    work.freeze(function);
    if (!was_repaired) continue;
    // The verdicts on the repaired code no longer hold of any program that shares the function.
    for (auto& [index, other] : programs_) {
      if (std::ranges::count(other.functions, function) == 0) continue;
      other.after = other.before = other.compiled;
      freeze(index);
    }
  }
}

KernelCheck::Version KernelCheck::current() const {
  Version version;
  for (const GroupWork* work : groups_) {
    for (const auto& [index, history] : work->functions) {
      if (!history.steps().empty()) version[index] = history.steps().size();
    }
  }
  return version;
}

Object KernelCheck::build(const Version& version) const {
  ProvedBodies bodies;
  for (const auto& [function, steps] : version) bodies.emplace(function, history_of(function).proved_after(steps));
  // The kernels get the code as the writer lays it out, so that the writer is checked too.
  return input_.with_bodies(bodies);
}

std::vector<std::size_t> KernelCheck::indices_in(const Object& object, const std::vector<std::size_t>& programs) const {
  std::vector<std::size_t> indices;
  indices.reserve(programs.size());
  for (const std::size_t program : programs) indices.push_back(input_.index_in(object, program));
  return indices;
}

/// A smaller program may pass where the verifier, and not already the loader, refused the original. That is of no use
/// with `.rodata` unknown, as no application loads it so, and a refusal there often takes a million instructions.
bool KernelCheck::is_worth_asking(const Program& program, std::size_t target) const {
  if (program.before.empty() || program.before[target].loaded) return true;
  return !program.before[target].log.empty() && !targets_[target].named.setup.unknown_rodata;
}

std::map<std::size_t, KernelCheck::Record> KernelCheck::load(const Object& object,
                                                             const std::vector<std::size_t>& programs) {
  std::map<std::size_t, Record> records;
  for (const std::size_t program : programs) (records[program] = programs_.at(program).before).resize(targets_.size());
  for (std::size_t target = 0; target < targets_.size(); ++target) {
    std::vector<std::size_t> asked = programs;
    std::erase_if(asked, [&](std::size_t program) { return !is_worth_asking(programs_.at(program), target); });
    if (asked.empty()) continue;
    std::vector<LoadResult> results;
    if (!in_time([&] { results = targets_[target].load(object, indices_in(object, asked)); })) return {};
    for (std::size_t i = 0; i < asked.size(); ++i) records[asked[i]][target] = results.at(i);
  }
  return records;
}

bool KernelCheck::is_acceptable(const Program& program, std::size_t target, const LoadResult& result,
                                VerifierWork work) {
  if (program.before[target].loaded) return !objection_to(result, program.before[target], work);
  // A load that earlier steps have gained is not given up again, in whichever setting it comes.
  return result.is_unanswered || result.loaded || !program.after[target].loaded;
}

/// Like any repair, one that brings a program below one verifier's limit may cost the others more.
VerifierWork KernelCheck::bound_on_work(std::size_t program, const Record& record) const {
  for (std::size_t target = 0; target < record.size(); ++target) {
    if (record[target].loaded && exceeds_work_limit(programs_.at(program).after[target])) return VerifierWork::MayGrow;
  }
  switch (owners_.at(program)->settings().goal) {
    case Goal::Verifier: return VerifierWork::MayNotGrow;
    case Goal::Latency: return VerifierWork::ForSpeed;
    default: return VerifierWork::Bounded;
  }
}

/// Whether the verifier's work is the goal, and the kernels find more of it than in the version that they last
/// accepted.
bool KernelCheck::has_more_work(const GroupWork& work, const std::map<std::size_t, Record>& records) const {
  std::int64_t growth = 0;
  for (const std::size_t index : work.group().programs) {
    for (std::size_t target = 0; records.contains(index) && target < targets_.size(); ++target) {
      const LoadResult& now = records.at(index)[target];
      const LoadResult& then = programs_.at(index).after[target];
      if (now.loaded && !then.loaded) return false;
      if (now.loaded && !targets_[target].named.setup.unknown_rodata)
        growth += std::int64_t{now.verified_instructions} - then.verified_instructions;
    }
  }
  return work.settings().goal == Goal::Verifier && growth > 0;
}

void KernelCheck::accept(std::size_t program, const Record& record) {
  const bool is_repair = bound_on_work(program, record) == VerifierWork::MayGrow;
  for (std::size_t target = 0; is_repair && target < record.size(); ++target) {
    std::uint32_t& bound = programs_.at(program).before[target].verified_instructions;
    bound = std::max(bound, record[target].verified_instructions);
  }
  programs_.at(program).after = record;
}

bool KernelCheck::ban_culprit(std::size_t program, std::size_t target, VerifierWork work) {
  // The steps since the last accepted version, function after function.
  const Version now = current();
  Version base;
  std::vector<std::pair<std::size_t, std::size_t>> suspects;
  for (const std::size_t function : programs_.at(program).functions) {
    if (!now.contains(function)) continue;
    base[function] = steps_in(accepted_, function);
    for (std::size_t step = base[function]; step < now.at(function); ++step) suspects.emplace_back(function, step);
  }

  std::size_t good = 0;
  for (std::size_t bad = suspects.size(); bad > good + 1;) {
    const std::size_t middle = (good + bad) / 2;
    Version trial = base;
    for (std::size_t i = 0; i < middle; ++i) ++trial[suspects[i].first];
    LoadResult result;
    const auto ask = [&] {
      const Object object = build(trial);
      result = targets_[target].load(object, indices_in(object, {program})).at(0);
    };
    if (!in_time(ask)) return false;
    if (result.is_unanswered) {  // It has refused one of these steps, and can no longer say which.
      freeze(program);
      return false;
    }
    (is_acceptable(programs_.at(program), target, result, work) ? good : bad) = middle;
  }
  const auto [function, culprit] = suspects.at(good);
  retract(history_of(function), culprit, base[function], work != VerifierWork::MayGrow);
  return true;
}

/// Groups share no function, so each is accepted on its own, and keeps that if the deadline comes for another.
int KernelCheck::judge(const GroupWork& work, const std::map<std::size_t, Record>& records) {
  int banned = 0;
  std::set<std::size_t> retracted;
  for (const std::size_t index : work.group().programs) {
    if (!records.contains(index)) continue;
    const Program& program = programs_.at(index);
    const Record& record = records.at(index);
    const VerifierWork bound = bound_on_work(index, record);
    std::size_t target = 0;
    while (target < targets_.size() && is_acceptable(program, target, record[target], bound)) ++target;
    if (target == targets_.size() && loads_anywhere(record)) continue;
    // These verdicts are out of date once one of the program's functions has lost steps.
    if (std::ranges::any_of(program.functions, [&](std::size_t function) { return retracted.contains(function); }))
      continue;
    retracted.insert(program.functions.begin(), program.functions.end());
    objected_.insert(&work);
    if (target == targets_.size()) {
      freeze(index);
      continue;
    }
    // A version on the way may cost the verifier more than the last. That is not the cause of a refusal.
    if (ban_culprit(index, target, record[target].loaded ? bound : VerifierWork::MayGrow)) ++banned;
  }
  if (!retracted.empty()) return banned;
  if (has_more_work(work, records)) {
    for (const auto& [function, history] : work.functions) history_of(function).truncate(steps_in(accepted_, function));
    return 0;
  }
  for (const auto& [function, history] : work.functions) accepted_[function] = history.steps().size();
  for (const std::size_t index : work.group().programs) {
    if (records.contains(index)) accept(index, records.at(index));
  }
  return 0;
}

int KernelCheck::settle() {
  int banned = 0;
  for (;;) {
    const Version now = current();
    const auto is_new = [&](std::size_t function) { return steps_in(now, function) > steps_in(accepted_, function); };
    std::vector<std::size_t> changed;
    for (const auto& [index, program] : programs_) {
      if (std::ranges::any_of(program.functions, is_new)) changed.push_back(index);
    }
    if (changed.empty()) break;
    const std::map<std::size_t, Record> records = load(build(now), changed);
    if (records.empty()) {
      for (const auto& [function, steps] : now) history_of(function).truncate(steps_in(accepted_, function));
      break;
    }
    for (const GroupWork* work : groups_) banned += judge(*work, records);
  }
  for (const auto& [index, program] : programs_) {
    if (!loads_anywhere(program.after)) freeze(index);
  }
  return banned;
}

void KernelCheck::survey() {
  unwalked_.reset();
  const Version now = current();
  const Object result = now.empty() ? input_.object : build(now);
  WalkList list(input_, result);
  for (const auto& [function, steps] : now) list.add(function, history_of(function));
  // The last setups leave `.rodata` unknown, and mostly leave nothing for the others.
  for (std::size_t target = targets_.size(); target-- > 0;) {
    std::vector<std::size_t> asked;
    for (const auto& [index, program] : programs_) {
      const bool is_open = std::ranges::any_of(program.functions, [&](std::size_t each) { return list.is_open(each); });
      if (is_open && program.after[target].loaded) asked.push_back(index);
    }
    if (asked.empty()) continue;
    const LoadTarget& where = targets_[target];
    std::vector<LoadResult> walks;
    if (!in_time([&] { walks = where.kernel->note_walks(result, indices_in(result, asked), where.named.setup); }))
      return;
    for (const LoadResult& walk : walks) list.tick_off(walk.walked);
  }
  unwalked_ = list.rest();
}

}  // namespace bpftrim
