#include "driver/optimize/earlier_runs.h"

#include <fmt/core.h>

#include <algorithm>

#include "passes/vetoes.h"

namespace bpftrim {
namespace {

/// What the goal minimizes, and then what decides between equals.
std::pair<double, double> score_of(const FunctionHistory& history) {
  const Objective objective(history.options());
  const double slots = slot_count(history.view().code());
  const double time = objective.cost_of(history.view().typed()).expected;
  return objective.goal() == Goal::Size ? std::pair(slots, time) : std::pair(time, slots);
}

/// Whether a record of the run's own file has to replay in full.
bool is_binding(const GroupRecord& record) { return !record.is_spare && !record.is_from_older_checker(); }

bool has_same_options(const GroupRecord& record, const GroupWork& work) {
  Settings settings = record.settings;
  // An older record has the level of its whole object. The checker holds its steps to that of the group.
  if (record.is_from_older_checker()) settings.rules.isa = work.settings().rules.isa;
  return settings == work.settings();
}

bool touches(const LandedStep& landed, const std::set<std::uint32_t>& slots) {
  return std::ranges::any_of(landed.removed, [&](const Code& lines) {
    return std::ranges::any_of(lines,
                               [&](const Insn& insn) { return insn.op != Op::Label && slots.contains(insn.origin); });
  });
}

}  // namespace

void EarlierRuns::collect_offers(const GroupWork& work, const RewriteFile& file, const GroupRecord& record,
                                 bool is_own) {
  records_[&work].push_back(&record);
  std::map<std::string, StepList> steps = record.steps_by_function();
  for (const auto& [index, history] : work.functions) {
    const std::string& name = work.input().function(index).name;
    std::vector<Offer>& offers = pasts_.at({&work, index}).offers;
    Offer& offer = is_own && is_binding(record) ? offers.front() : offers.emplace_back();
    offer = {&file, &record, is_own && !record.is_spare, std::move(steps[name]), record.effort_on(name)};
    // Older releases recorded the effort also for functions that they never came to.
    if (record.is_from_older_checker() && offer.steps.empty() && !offer.effort.converged) offer.effort = {};
    if (record.banned.contains(name)) offer.banned = record.banned.at(name);
    steps.erase(name);
  }
  for (const auto& [name, strays] : steps) {
    if (!record.is_spare) {
      warnings_.insert(fmt::format("{}:{}: the group {} has no function {} that may be changed", file.name,
                                   strays.front()->line, record.name, name));
    }
  }
}

void EarlierRuns::note_hints(const std::deque<GroupWork>& works, const RewriteFile& file) {
  std::multimap<std::string, const GroupRecord*> by_function;
  for (const GroupRecord& record : file.groups) {
    for (const auto& [function, steps] : record.steps_by_function()) by_function.emplace(function, &record);
  }
  for (const GroupWork& work : works) {
    for (const auto& [index, history] : work.functions) {
      const auto [first, last] = by_function.equal_range(work.input().function(index).name);
      pasts_.at({&work, index}).has_rivals |= std::any_of(first, last, [&](const auto& entry) {
        return entry.second->is_for_namesake_of(work.input().name) &&
               std::ranges::count(records_[&work], entry.second) == 0;
      });
    }
  }
}

/// For an offer that is older or spare, and begins with the steps of `history`. It is cut to the steps that are taken.
void EarlierRuns::take_while_acceptable(FunctionHistory& history, Offer& offer, Past& past, Solver& solver) {
  const std::size_t first = history.steps().size();
  const std::string& file = offer.file->name;
  std::size_t count = first;
  std::optional<std::string> refusal;
  for (; count < offer.steps.size(); ++count) {
    const StepRecord& step = *offer.steps[count];
    const std::shared_ptr<const View> before = history.shared_view();
    refusal = take_older_steps(history, std::span(offer.steps).subspan(count, 1), file, solver);
    if (refusal) break;
    const LandedStep& landed = history.steps().back();
    if (offer.record->is_spare && touches(landed, past.offers.front().banned)) break;
    if (!offer.record->is_from_older_checker()) continue;
    if (auto objection = review_step(*before, landed.step, history.view(), history.options().oldest_kernel)) {
      refusal = fmt::format("{}:{}: the step {} in {} may not load: {}", file, step.line, step.name, step.function,
                            *objection);
      break;
    }
  }
  if (count == offer.steps.size()) return;
  // Steps that save nothing may have been made for the one that is refused.
  while (count > first && offer.steps[count - 1]->slots_saved() <= 0) --count;
  history.truncate(count);
  offer.steps.resize(count);
  offer.effort = {};
  past.has_rivals = true;
  if (refusal && !offer.record->is_spare) {
    past.warnings.push_back(fmt::format(
        "{}; an older bpftrim recorded it, so it is left out and the steps after it are tried again", *refusal));
  }
}

/// Proofs are the dear part. So offers are tried in the order of what they promise, and what one has in common with the
/// steps already taken is not proved twice.
void EarlierRuns::take_best(FunctionHistory& history, Past& past, Solver& solver) {
  const StepList* taken = &past.offers.front().steps;
  std::multimap<int, Offer*, std::greater<>> by_promise;
  for (Offer& offer : past.offers) by_promise.emplace(slots_saved_by(offer.steps), &offer);
  std::vector<const Offer*> believed;
  for (const auto& [promise, offer] : by_promise) {
    const std::size_t shared = common_prefix(*taken, offer->steps);
    const bool may_win = history.options().goal == Goal::Latency || promise >= slots_saved_by(*taken);
    if (may_win && shared < offer->steps.size()) {
      FunctionHistory rival = history;
      rival.truncate(shared);
      try {
        if (is_binding(*offer->record)) {
          take_steps(rival, std::span(offer->steps).subspan(shared), offer->file->name, solver);
        } else {
          take_while_acceptable(rival, *offer, past, solver);
        }
      } catch (const std::runtime_error& error) {
        if (offer->is_own) throw;
        past.warnings.push_back(fmt::format("{}; its steps for that function are left out", error.what()));
        continue;
      }
      // Where branches have changed, the estimate of time may be worse although each step gained.
      const bool is_continuation =
          !is_binding(*offer->record) && offer->steps.size() > shared && shared == taken->size();
      if (is_continuation || score_of(rival) < score_of(history)) {
        history = std::move(rival);
        taken = &offer->steps;
      }
    }
    believed.push_back(offer);
  }
  for (const Offer* offer : believed) {
    const std::size_t shared = common_prefix(*taken, offer->steps);
    past.effort.milliseconds = std::max(past.effort.milliseconds, offer->effort.milliseconds);
    past.effort.converged |= offer->effort.converged && shared == std::max(taken->size(), offer->steps.size());
    past.has_rivals |= shared < offer->steps.size();
    history.banned.insert(offer->banned.begin(), offer->banned.end());
  }
  past.code = history.view().code();
  past.steps = history.steps().size();
  if (past.steps > 0) past.last_step = history.steps().back().step;
}

void EarlierRuns::resume(std::deque<GroupWork>& works, const std::vector<RewriteFile>& files, ReplaySolvers& solvers) {
  std::vector<Resumption> own;
  std::vector<std::pair<FunctionHistory*, Past*>> functions;
  for (GroupWork& work : works) {
    for (auto& [index, history] : work.functions)
      functions.emplace_back(&history, &(pasts_[{&work, index}] = {.offers = {Offer{}}}));
  }
  for (const RewriteFile& file : files) {
    const RecordIndex records(file);
    const bool is_own = &file == &files.front();
    for (GroupWork& work : works) {
      std::vector<const GroupRecord*> found = records.spares(input_digests(work.input(), work.group()));
      if (const GroupRecord* record = record_for(records, work.input(), work.group()))
        found.insert(found.begin(), record);
      for (const GroupRecord* record : found) {
        if (has_same_options(*record, work)) {
          collect_offers(work, file, *record, is_own);
          if (is_own && is_binding(*record)) own.push_back({&work, record});
        } else if (!is_own && !record->is_spare) {
          warnings_.insert(
              fmt::format(R"({}: its steps are only hints, since it has the options "{}" and this run "{}")", file.name,
                          to_text(record->settings), to_text(work.settings())));
        }
      }
    }
    note_hints(works, file);
  }
  if (!own.empty()) replay_records(own, files.front().name, solvers);
  std::ranges::stable_sort(functions, std::greater{},
                           [](const auto& each) { return each.first->view().code().size(); });
  solvers.for_each(functions.size(), [&](std::size_t i, Solver& solver) {
    take_best(*functions[i].first, *functions[i].second, solver);
  });
}

SearchEffort EarlierRuns::effort_on(const GroupWork& work, std::size_t function) const {
  if (has_lost_steps(work, function)) return {};
  const SearchEffort effort = pasts_.at({&work, function}).effort;
  return {effort.milliseconds, effort.converged && is_as_resumed(work, function)};
}

bool EarlierRuns::is_as_resumed(const GroupWork& work, std::size_t function) const {
  return work.functions.at(function).view().code() == pasts_.at({&work, function}).code;
}

bool EarlierRuns::has_lost_steps(const GroupWork& work, std::size_t function) const {
  const Past& past = pasts_.at({&work, function});
  const auto found = work.functions.find(function);
  if (past.steps == 0) return false;
  if (found == work.functions.end() || found->second.steps().size() < past.steps) return true;
  return found->second.steps()[past.steps - 1].step != past.last_step;
}

bool EarlierRuns::has_rivals(const GroupWork& work, std::size_t function) const {
  return pasts_.at({&work, function}).has_rivals;
}

std::vector<std::string> EarlierRuns::kernels_of(const GroupWork& work) const {
  std::vector<std::string> kernels;
  if (!records_.contains(&work)) return kernels;
  const std::set<std::string> results = work.result_digests();
  for (const GroupRecord* record : records_.at(&work)) {
    if (!results.contains(record->result)) continue;
    for (const std::string& kernel : record->kernels) {
      if (std::ranges::count(kernels, kernel) == 0) kernels.push_back(kernel);
    }
  }
  return kernels;
}

std::vector<std::string> EarlierRuns::warnings() const {
  std::set<std::string> all = warnings_;
  for (const auto& [function, past] : pasts_) all.insert(past.warnings.begin(), past.warnings.end());
  return {all.begin(), all.end()};
}

}  // namespace bpftrim
