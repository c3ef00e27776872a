#include "driver/optimize/agenda.h"

#include <algorithm>

namespace bpftrim {

Agenda::Agenda(std::deque<GroupWork>& works, const History& history, Shard shard, std::chrono::duration<double> time)
    : works_(works), history_(history) {
  std::vector<std::pair<const GroupWork*, std::size_t>> functions;
  for (const GroupWork& work : works) {
    for (const auto& [index, progress] : work.functions) functions.emplace_back(&work, index);
  }
  // The machines of a matrix may list the same files in different orders.
  std::ranges::sort(functions, {}, [](const auto& each) { return std::tie(each.first->input().name, each.second); });
  std::vector<int> sizes;
  sizes.reserve(functions.size());
  for (const auto& [work, index] : functions) sizes.push_back(work->input().function(index).slots);
  const Division division = divide(sizes, shard.count);
  for (const std::size_t position : division.shares.at(shard.index - 1)) share_.insert(functions[position]);
  budget_ = std::chrono::round<std::chrono::milliseconds>(time).count() * division.speedup;
}

bool Agenda::is_ours(const GroupWork& work, std::size_t function) const { return share_.contains({&work, function}); }

bool Agenda::is_open(const GroupWork& work, std::size_t function) const {
  if (!is_ours(work, function)) return false;
  const SearchEffort effort = history_.effort_on(work, function);
  const bool suffices = effort.converged || (effort.milliseconds > 0 && effort.milliseconds >= budget_);
  return !suffices || !history_.is_as_resumed(work, function);
}

bool Agenda::is_open(const GroupWork& work) const {
  return std::ranges::any_of(work.functions, [&](const auto& function) { return is_open(work, function.first); });
}

std::vector<FunctionHistory*> Agenda::functions_where(
    const std::function<bool(const GroupWork&, std::size_t)>& test) const {
  std::vector<FunctionHistory*> functions;
  for (GroupWork& work : works_) {
    for (auto& [index, progress] : work.functions) {
      if (test(work, index)) functions.push_back(&progress);
    }
  }
  return functions;
}

std::vector<FunctionHistory*> Agenda::open_functions() const {
  return functions_where([&](const GroupWork& work, std::size_t function) { return is_open(work, function); });
}

std::vector<FunctionHistory*> Agenda::contested_functions() const {
  return functions_where([&](const GroupWork& work, std::size_t function) {
    return is_ours(work, function) && history_.has_rivals(work, function);
  });
}

std::map<std::string, SearchEffort> Agenda::efforts_on(const GroupWork& work, bool had_whole_time,
                                                       bool converged) const {
  std::map<std::string, SearchEffort> efforts;
  for (const std::size_t index : work.group().functions) {
    const Function& function = work.input().function(index);
    if (function.untouchable) continue;
    // One that is excluded, or that no kernel loads, has lost its steps and so the search that found them.
    SearchEffort& effort = efforts[function.name];
    if (!work.functions.contains(index)) continue;
    effort = history_.effort_on(work, index);
    if (is_open(work, index) && work.functions.at(index).was_swept)
      effort = {std::max(effort.milliseconds, had_whole_time ? budget_ : 0), converged};
  }
  return efforts;
}

Coverage Agenda::coverage() const {
  Coverage coverage;
  for (const auto& [work, index] : share_) {
    if (!work->functions.contains(index)) continue;
    ++coverage.functions;
    if (work->functions.at(index).was_swept || history_.effort_on(*work, index) != SearchEffort{}) ++coverage.visited;
  }
  return coverage;
}

bool Agenda::has_rest_converged() const {
  return std::ranges::all_of(share_, [&](const auto& each) {
    const auto& [work, index] = each;
    return !work->functions.contains(index) || is_open(*work, index) || history_.effort_on(*work, index).converged;
  });
}

}  // namespace bpftrim
