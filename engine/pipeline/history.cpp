#include "pipeline/history.h"

#include <fmt/core.h>

#include <algorithm>

#include "pipeline/record_lookup.h"

namespace bpftrim {
namespace {

/// What the goal minimizes, and then what decides between equals.
std::pair<double, double> standing_of(const Progress& progress) {
  const Objective objective(progress.options());
  const double slots = slot_count(progress.view().code());
  const double time = objective.cost_of(progress.view().typed()).expected;
  return objective.goal() == Goal::Size ? std::pair(slots, time) : std::pair(time, slots);
}

std::size_t common_prefix(const StepList& a, const StepList& b) {
  const auto is_same = [](const StepRecord* x, const StepRecord* y) {
    return x->hunks == y->hunks && x->move == y->move;
  };
  return std::ranges::mismatch(a, b, is_same).in1 - a.begin();
}

int slots_saved_by(const StepList& steps) {
  int saved = 0;
  for (const StepRecord* step : steps) saved += step->slots_saved();
  return saved;
}

}  // namespace

void History::collect_offers(const GroupWork& work, const RewriteFile& file, const GroupRecord& record, bool is_own) {
  records_[&work].push_back(&record);
  std::map<std::string, StepList> steps = record.steps_by_function();
  for (const auto& [index, progress] : work.functions) {
    const std::string& name = work.input().function(index).name;
    std::vector<Offer>& offers = pasts_.at({&work, index}).offers;
    Offer& offer = is_own ? offers.front() : offers.emplace_back();
    offer = {&file, std::move(steps[name]), record.effort_on(name)};
    if (record.banned.contains(name)) offer.banned = record.banned.at(name);
    steps.erase(name);
  }
  for (const auto& [name, strays] : steps) {
    if (!is_own) {
      warnings_.insert(fmt::format("{}:{}: the group {} has no function {} that may be changed", file.name,
                                   strays.front()->line, record.name, name));
    }
  }
}

/// Proofs are the dear part. So offers are tried in the order of what they promise, and what one has in common with the
/// steps already taken is not proved twice.
void History::take_best(Progress& progress, Past& past, Solver& solver) {
  const StepList* taken = &past.offers.front().steps;
  std::multimap<int, const Offer*, std::greater<>> by_promise;
  for (const Offer& offer : past.offers) by_promise.emplace(slots_saved_by(offer.steps), &offer);
  std::vector<const Offer*> believed;
  for (const auto& [promise, offer] : by_promise) {
    const std::size_t shared = common_prefix(*taken, offer->steps);
    const bool may_win = progress.options().goal == Goal::Latency || promise >= slots_saved_by(*taken);
    if (may_win && shared < offer->steps.size()) {
      Progress rival = progress;
      rival.truncate(shared);
      try {
        take_steps(rival, std::span(offer->steps).subspan(shared), offer->file->name, solver);
      } catch (const std::runtime_error& error) {
        past.warnings.push_back(fmt::format("{}; its steps for that function are left out", error.what()));
        continue;
      }
      if (standing_of(rival) < standing_of(progress)) {
        progress = std::move(rival);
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
    progress.banned.insert(offer->banned.begin(), offer->banned.end());
  }
  past.code = progress.view().code();
}

void History::resume(std::deque<GroupWork>& works, const std::vector<RewriteFile>& files, ReplaySolvers& solvers) {
  std::vector<Resumption> own;
  std::vector<std::pair<Progress*, Past*>> functions;
  for (GroupWork& work : works) {
    for (auto& [index, progress] : work.functions)
      functions.emplace_back(&progress, &(pasts_[{&work, index}] = {.offers = {Offer{}}}));
  }
  for (const RewriteFile& file : files) {
    const RecordIndex records(file);
    const bool is_own = &file == &files.front();
    for (GroupWork& work : works) {
      const GroupRecord* record = record_for(records, work.input(), work.group());
      if (record == nullptr) continue;
      if (record->settings == work.settings()) {
        collect_offers(work, file, *record, is_own);
        if (is_own) own.push_back({&work, record});
      } else if (!is_own) {
        warnings_.insert(fmt::format(R"({}: its steps are only hints, since it has the options "{}" and this run "{}")",
                                     file.name, to_text(record->settings), to_text(work.settings())));
      }
    }
  }
  if (!own.empty()) replay_records(own, files.front().name, solvers);
  std::ranges::stable_sort(functions, std::greater{},
                           [](const auto& each) { return each.first->view().code().size(); });
  solvers.for_each(functions.size(), [&](std::size_t i, Solver& solver) {
    take_best(*functions[i].first, *functions[i].second, solver);
  });
}

SearchEffort History::effort_on(const GroupWork& work, std::size_t function) const {
  const SearchEffort effort = pasts_.at({&work, function}).effort;
  return {effort.milliseconds, effort.converged && is_as_resumed(work, function)};
}

bool History::is_as_resumed(const GroupWork& work, std::size_t function) const {
  return work.functions.at(function).view().code() == pasts_.at({&work, function}).code;
}

bool History::has_rivals(const GroupWork& work, std::size_t function) const {
  return pasts_.at({&work, function}).has_rivals;
}

std::vector<std::string> History::kernels_of(const GroupWork& work) const {
  std::vector<std::string> kernels;
  if (!records_.contains(&work)) return kernels;
  const std::string result = work.result_digest();
  for (const GroupRecord* record : records_.at(&work)) {
    if (record->result != result) continue;
    for (const std::string& kernel : record->kernels) {
      if (std::ranges::count(kernels, kernel) == 0) kernels.push_back(kernel);
    }
  }
  return kernels;
}

std::vector<std::string> History::warnings() const {
  std::set<std::string> all = warnings_;
  for (const auto& [function, past] : pasts_) all.insert(past.warnings.begin(), past.warnings.end());
  return {all.begin(), all.end()};
}

std::vector<GroupRecord> records_to_keep(const RewriteFile& file, const std::vector<Input>& inputs) {
  std::map<std::pair<const Input*, std::string_view>, const Group*> groups;
  for (const Input& input : inputs) {
    for (const Group& group : input.groups) groups[{&input, group.name}] = &group;
  }
  std::vector<GroupRecord> kept;
  for (const GroupRecord& old : file.groups) {
    const auto replaces = [&](const Input& input) {
      if (!old.is_for(input.name)) return false;
      const auto same = groups.find({&input, old.name});
      return same == groups.end() || same->second->fingerprint == old.input ||
             input_digest(input, *same->second) == old.input || compiled_digest(input, *same->second) != old.result;
    };
    if (std::ranges::none_of(inputs, replaces)) kept.push_back(old);
  }
  return kept;
}

}  // namespace bpftrim
