#include "driver/optimize/earlier_runs.h"

#include <fmt/core.h>

#include <algorithm>

#include "passes/history/recompiled.h"
#include "passes/vetoes.h"

namespace bpftrim {
namespace {

/// What the goal minimizes, and then what decides between equals.
std::pair<double, double> score_of(const FunctionHistory& history) {
  const Objective objective(history.options());
  const double slots = slot_count(history.view().code());
  const double time = objective.cost_of(history.view().typed()).expected;
  // No step for this goal adds to the verifier's work, so the longer search is the better.
  if (objective.goal() == Goal::Verifier) return {-static_cast<double>(history.steps().size()), slots};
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

/// Those of the steps that name their lines, and only references that the function has.
std::vector<Patch> patches_of(std::span<const StepRecord* const> steps, const FunctionHistory& history) {
  std::vector<Patch> patches;
  for (const StepRecord* step : steps) {
    try {
      if (!step->is_positional) patches.push_back(step->resolve(history.compiled().environment()));
    } catch (const InputError&) {
      // An empty patch fits nothing, and takes the rest of its attempt with it.
      patches.push_back({.is_preparation = step->is_preparation});
    }
  }
  return patches;
}

Numbering numbering_in(const GroupRecord& record, const std::string& function) {
  return record.numberings.contains(function) ? record.numberings.at(function) : Numbering();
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
    if (record.is_from_older_checker() && offer.steps.empty()) offer.effort = {};
    if (is_own && !record.is_spare) pasts_.at({&work, index}).numbering = numbering_in(record, name);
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

void EarlierRuns::collect_hints(std::deque<GroupWork>& works, const RewriteFile& file, bool is_own) {
  std::multimap<std::string, std::pair<const GroupRecord*, StepList>> by_function;
  for (const GroupRecord& record : file.groups) {
    for (auto& [function, steps] : record.steps_by_function())
      by_function.emplace(function, std::pair(&record, std::move(steps)));
  }
  for (GroupWork& work : works) {
    for (auto& [index, history] : work.functions) {
      const std::string& name = work.input().function(index).name;
      Past& past = pasts_.at({&work, index});
      for (auto [entry, last] = by_function.equal_range(name); entry != last; ++entry) {
        const auto& [record, steps] = entry->second;
        if (!record->is_for_namesake_of(work.input().name) || std::ranges::count(records_[&work], record) > 0) continue;
        past.has_rivals = true;
        if (history.effort.has_visited()) continue;
        std::vector<Patch> patches = patches_of(steps, history);
        // Under other options a step may be no gain, so those are only remembered. A repair is still needed.
        if (!has_same_options(*record, work)) {
          std::erase_if(patches, [](const Patch& patch) { return !patch.name.starts_with(kRepairPrefix); });
          if (patches.empty()) continue;
        }
        const SlotMap moved(patches, history.compiled());
        if (is_own && history.hints.empty() && history.steps().empty())
          past.numbering = numbering_in(*record, name).after(std::cref(moved), work.input().function(index).slots);
        for (Patch& patch : patches) patch.renumber(std::cref(moved));
        std::ranges::move(patches, std::back_inserter(history.hints));
      }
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
    const Step whole = landed.patch.step_for(*before, LineIndex(before->code())).value();
    if (auto objection = review_step(*before, whole, history.view(), history.options().oldest_kernel)) {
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
    const bool may_win = history.options().goal != Goal::Size || promise >= slots_saved_by(*taken);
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
    // A search that found other steps, or fewer, has not seen this code, but has had its chains all the same.
    const bool is_same = shared == std::max(taken->size(), offer->steps.size());
    history.effort = std::max(history.effort, offer->effort);
    history.is_settled |= is_same && offer->effort.stage > SearchEffort::kSecondSweep;
    past.has_rivals |= shared < offer->steps.size();
    std::ranges::move(patches_of(std::span(offer->steps).subspan(shared), history), std::back_inserter(history.hints));
    history.banned.insert(offer->banned.begin(), offer->banned.end());
  }
  // Later steps may spend the time that these have gained.
  const Objective objective(history.options());
  if (!history.steps().empty())
    history.add_gain(std::max(0.0, objective.cost_of(history.compiled()).expected - history.view().cost().expected));
  past.code = history.view().code();
  past.steps = history.steps().size();
  if (past.steps > 0) past.last_step = history.steps().back().patch;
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
          if (is_own && is_binding(*record)) own.push_back({&work, own_records_[&work] = record});
        } else if (!is_own && !record->is_spare) {
          warnings_.insert(
              fmt::format(R"({}: its steps are only hints, since it has the options "{}" and this run "{}")", file.name,
                          to_text(record->settings), to_text(work.settings())));
        }
      }
    }
  }
  if (!own.empty()) replay_records(own, files.front().name, solvers);
  std::ranges::stable_sort(functions, std::greater{},
                           [](const auto& each) { return each.first->view().code().size(); });
  solvers.for_each(functions.size(), [&](std::size_t i, Solver& solver) {
    take_best(*functions[i].first, *functions[i].second, solver);
  });
  for (const RewriteFile& file : files) collect_hints(works, file, &file == &files.front());
}

bool EarlierRuns::is_changed(const GroupWork& work, std::size_t function) const {
  return work.functions.at(function).view().code() != pasts_.at({&work, function}).code;
}

bool EarlierRuns::has_lost_steps(const GroupWork& work, std::size_t function) const {
  const Past& past = pasts_.at({&work, function});
  const auto found = work.functions.find(function);
  if (past.steps == 0) return false;
  if (found == work.functions.end() || found->second.steps().size() < past.steps) return true;
  return found->second.steps()[past.steps - 1].patch != past.last_step;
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

void EarlierRuns::keep_text(const GroupWork& work, GroupRecord& record) const {
  for (const auto& [index, history] : work.functions) {
    const Numbering& numbering = pasts_.at({&work, index}).numbering;
    if (!numbering.is_plain() && !history.steps().empty())
      record.numberings[work.input().function(index).name] = numbering;
  }
  const auto own = own_records_.find(&work);
  const auto is_same = [](const StepRecord& a, const StepRecord& b) {
    return a.function == b.function && a.changes_as(b);
  };
  if (own == own_records_.end() || !std::ranges::equal(record.steps, own->second->steps, is_same)) return;
  // An edit elsewhere in a source file moves the lines that the comments name.
  record.notes = own->second->notes;
  record.steps = own->second->steps;
}

std::vector<std::string> EarlierRuns::warnings() const {
  std::set<std::string> all = warnings_;
  for (const auto& [function, past] : pasts_) all.insert(past.warnings.begin(), past.warnings.end());
  return {all.begin(), all.end()};
}

}  // namespace bpftrim
