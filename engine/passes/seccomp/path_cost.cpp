#include "passes/seccomp/path_cost.h"

#include <algorithm>

namespace bpftrim {
namespace {

/// A call of which only the number and the architecture are known.
struct AnyArguments {
  using Word = std::optional<std::uint32_t>;
  static Word constant(std::uint32_t value) { return value; }
  static Word alu(Alu alu, Word a, Word b) { return a && b ? Word(evaluate_alu(alu, *a, *b)) : std::nullopt; }
  [[nodiscard]] Word field(std::size_t index) const { return index <= kArchField ? Word(call[index]) : std::nullopt; }

  SeccompCall call;
};

std::uint32_t longest_path(const Filter& filter, const SeccompCall& call) {
  using Walk = std::pair<std::uint32_t, FilterState<AnyArguments::Word>>;
  AnyArguments d{call};
  std::map<std::size_t, Walk> frontier{{0, {0, initial_state(d)}}};
  const auto arrive = [&](std::size_t at, const Walk& walk) {
    auto& [length, state] = frontier.try_emplace(at, walk).first->second;
    length = std::max(length, walk.first);
    for (std::size_t i = 0; i < state.size(); ++i) {
      if (state[i] != walk.second[i]) state[i].reset();
    }
  };
  std::uint32_t longest = 0;
  while (!frontier.empty()) {
    auto entry = frontier.extract(frontier.begin());
    Walk& walk = entry.mapped();
    longest = std::max(longest, ++walk.first);
    const auto step = filter_step(d, filter, entry.key(), walk.second);
    if (step.returns) continue;
    const bool is_open = step.cond && !(step.left && step.right);
    if (is_open) arrive(step.no, walk);
    entry.key() = !step.cond || is_open || evaluate_test(*step.cond, *step.left, *step.right) ? step.yes : step.no;
    const auto moved = frontier.insert(std::move(entry));
    if (!moved.inserted) arrive(moved.node.key(), moved.node.mapped());
  }
  return longest;
}

}  // namespace

PathCost::PathCost(const CallMix& mix) {
  for (const WeightedCall& call : mix) paths_.push_back({call});
}

PathCost::PathCost(const CallMix& mix, const Filter& filter) : PathCost(mix) {
  const std::array view{cache_view(filter)};
  for (Path& path : paths_) {
    path.length = kFilterOverhead + longest_path(filter, path.call.words());
    path.is_cached = is_cached(view, path.call.words());
  }
}

PathCost& PathCost::operator+=(const PathCost& other) {
  for (std::size_t i = 0; i < paths_.size(); ++i) {
    paths_[i].length += other.paths_[i].length;
    paths_[i].is_cached = paths_[i].is_cached && other.paths_[i].is_cached;
  }
  return *this;
}

std::uint64_t PathCost::total(bool with_cache) const {
  std::uint64_t sum = 0;
  for (const Path& path : paths_) sum += with_cache && path.is_cached ? 0 : path.call.weight * path.length;
  return sum;
}

double PathCost::mean(bool with_cache) const {
  std::uint64_t weight = 0;
  for (const Path& path : paths_) weight += path.call.weight;
  return static_cast<double>(total(with_cache)) / static_cast<double>(weight);
}

std::uint32_t PathCost::longest() const { return std::ranges::max(paths_, {}, &Path::length).length; }

std::size_t PathCost::cached_calls(std::uint32_t arch) const {
  return std::ranges::count_if(paths_, [&](const Path& path) { return path.is_cached && path.call.arch == arch; });
}

bool PathCost::is_slower_than(const PathCost& other) const {
  return total(true) > other.total(true) || total(false) > other.total(false);
}

}  // namespace bpftrim
