#include "driver/optimize/agenda.h"

#include <algorithm>
#include <cstdint>
#include <numeric>

#include "support/scanner.h"

namespace bpftrim {
namespace {

constexpr std::uint32_t kMaxShards = 1024;

}  // namespace

Shard parse_shard(std::string_view text) {
  Scanner in(text);
  const auto index = in.accept_numbered("");
  const auto count = in.accept_numbered("/");
  if (!index || !count || !in.done() || *index < 1 || *index > *count || *count > kMaxShards)
    Scanner(text).fail("I/N with I from 1 to N and N up to 1024, such as 2/4");
  return {static_cast<int>(*index), static_cast<int>(*count)};
}

Division divide(const std::vector<int>& sizes, int shards) {
  Division division(shards);
  const std::int64_t total = std::accumulate(sizes.begin(), sizes.end(), std::int64_t{0});
  if (total == 0) return division;
  std::vector<std::size_t> largest_first(sizes.size());
  std::iota(largest_first.begin(), largest_first.end(), 0);
  std::ranges::stable_sort(largest_first, std::greater{}, [&](std::size_t function) { return sizes[function]; });

  std::vector<std::int64_t> loads(shards);
  std::vector<std::int64_t> copies(sizes.size());
  const auto give_to_idlest = [&](std::size_t function) {
    const auto idlest = std::ranges::min_element(loads);
    *idlest += sizes[function];
    division[idlest - loads.begin()].push_back(function);
    ++copies[function];
  };
  // A function gets a shard for each even share that it fills. These are at most all shards, and are given out first.
  for (const std::size_t function : largest_first) {
    do {
      give_to_idlest(function);
    } while ((copies[function] + 1) * total <= std::int64_t{sizes[function]} * shards);
  }
  while (std::ranges::min(loads) == 0) {
    give_to_idlest(std::ranges::max(largest_first, {}, [&](std::size_t function) {
      return 1.0 * sizes[function] / static_cast<double>(copies[function] + 1);
    }));
  }
  return division;
}

Agenda::Agenda(std::deque<GroupWork>& works, const EarlierRuns& earlier, Shard shard)
    : works_(works), earlier_(earlier) {
  std::vector<std::pair<const GroupWork*, std::size_t>> functions;
  for (const GroupWork& work : works) {
    for (const auto& [index, history] : work.functions) functions.emplace_back(&work, index);
  }
  // The machines of a matrix may list the same files in different orders.
  std::ranges::sort(functions, {}, [](const auto& each) { return std::tie(each.first->input().name, each.second); });
  std::vector<int> sizes;
  sizes.reserve(functions.size());
  for (const auto& [work, index] : functions) sizes.push_back(work->input().function(index).slots);
  const Division division = divide(sizes, shard.count);
  for (const std::size_t position : division.at(shard.index - 1)) share_.insert(functions[position]);
}

bool Agenda::is_ours(const GroupWork& work, std::size_t function) const { return share_.contains({&work, function}); }

bool Agenda::is_open(const GroupWork& work, std::size_t function) const {
  const FunctionHistory& history = work.functions.at(function);
  return is_ours(work, function) && !(history.effort.has_converged() && history.is_settled && history.hints.empty());
}

bool Agenda::is_open(const GroupWork& work) const {
  return std::ranges::any_of(work.functions, [&](const auto& function) {
    return is_open(work, function.first) ||
           (is_ours(work, function.first) && earlier_.is_changed(work, function.first));
  });
}

std::vector<FunctionHistory*> Agenda::functions_where(
    const std::function<bool(const GroupWork&, std::size_t)>& test) const {
  std::vector<FunctionHistory*> functions;
  for (GroupWork& work : works_) {
    for (auto& [index, history] : work.functions) {
      if (test(work, index)) functions.push_back(&history);
    }
  }
  return functions;
}

std::vector<FunctionHistory*> Agenda::open_functions() const {
  return functions_where([&](const GroupWork& work, std::size_t function) { return is_open(work, function); });
}

std::vector<FunctionHistory*> Agenda::contested_functions() const {
  return functions_where([&](const GroupWork& work, std::size_t function) {
    return is_ours(work, function) && earlier_.has_rivals(work, function);
  });
}

std::vector<FunctionHistory*> Agenda::changed_functions() const {
  return functions_where(
      [&](const GroupWork& work, std::size_t function) { return earlier_.is_changed(work, function); });
}

Coverage Agenda::coverage() const {
  Coverage coverage;
  for (const auto& [work, index] : share_) {
    if (!work->functions.contains(index)) continue;
    ++coverage.functions;
    if (work->functions.at(index).effort.has_visited()) ++coverage.visited;
  }
  return coverage;
}

}  // namespace bpftrim
