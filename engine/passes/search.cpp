// Who sweeps what, and when. Functions near a verifier's limit come first, and then the smallest, which gain most in a
// given time.
//
// Of equal functions one is swept, and the others take its steps. A function that would keep one thread busy for longer
// than the rest keep the others is shared: each thread sweeps a part in a fork of its own, and the steps are
// transplanted to the real one.

#include "passes/search.h"

#include <algorithm>
#include <numeric>

#include "passes/history/transplant.h"
#include "passes/verifier/work_search.h"
#include "support/hash.h"
#include "support/threads.h"

namespace bpftrim {
namespace {

/// A sweep notes how far it has come after each part of this many slots.
constexpr std::uint32_t kLongestPart = 4096;
/// A fork is not worth its cost for fewer.
constexpr std::uint32_t kShortestSharedPart = 200;
/// Below this share of a verifier's limit, no function comes before another for it.
constexpr double kLeastUrgency = 0.25;

int stage_of(Depth depth) { return depth == Depth::Pairs ? SearchEffort::kSecondSweep : SearchEffort::kFirstSweep; }

bool is_due(const FunctionHistory& history, Depth depth) {
  return depth == Depth::Remembered || history.effort.stage <= stage_of(depth) ||
         (depth == Depth::Pairs && !history.is_settled);
}

/// The parts that are left of a sweep, from the end of the function on. There are at least `count`, if they can be
/// long enough.
std::vector<SlotSpan> parts_of(const FunctionHistory& history, Depth depth, std::uint32_t count) {
  const std::uint32_t slots = slot_count(history.compiled().code());
  const bool goes_on = depth != Depth::Remembered && history.effort.stage == stage_of(depth);
  std::uint32_t end = slots - (goes_on ? std::min(history.effort.done, slots) : 0);
  std::vector<SlotSpan> parts;
  for (count = std::max((end + kLongestPart - 1) / kLongestPart, std::min(count, end / kShortestSharedPart)); count > 0;
       --count) {
    parts.push_back({end - end / count, end});
    end = parts.back().begin;
  }
  if (!parts.empty() && parts.front().end == slots) parts.front().end = SlotSpan().end;
  return parts;
}

void note_swept_down_to(FunctionHistory& history, Depth depth, std::uint32_t slot) {
  if (depth == Depth::Remembered) return;
  const SearchEffort reached = slot == 0 ? SearchEffort{stage_of(depth) + 1}
                                         : SearchEffort{stage_of(depth), slot_count(history.compiled().code()) - slot};
  history.effort = std::max(history.effort, reached);
}

template <class Work>
void counting_slots(FunctionHistory& history, Worker& worker, Work work) {
  const int before = slot_count(history.view().code());
  work();
  worker.counters.slots_saved += before - slot_count(history.view().code());
}

/// Runs a sweep over all that is left of a function. One with `Depth::Pairs` that finds nothing settles it.
template <class Sweep>
void settling(FunctionHistory& history, Worker& worker, Depth depth, Sweep sweep) {
  const std::size_t steps = history.steps().size();
  const bool is_whole = history.effort.stage != stage_of(depth) || history.effort.done == 0;
  sweep();
  // A sweep tries each idea once in a place, and its steps may have opened the way for one that had failed.
  if (depth != Depth::Pairs || !is_whole || history.steps().size() > steps || worker.stop.stop_requested()) return;
  close_sweeps(history, worker);
  history.is_settled = !worker.stop.stop_requested();
}

void sweep_through(FunctionHistory& history, Worker& worker, Depth depth) {
  settling(history, worker, depth, [&] {
    for (const SlotSpan part : parts_of(history, depth, 1)) {
      sweep_part(history, worker, depth, part);
      if (worker.stop.stop_requested()) return;
      note_swept_down_to(history, depth, part.begin);
    }
  });
}

/// Equal for functions in which the same search would find the same.
std::uint64_t search_key(const FunctionHistory& history) {
  const SearchOptions& options = history.options();
  const Environment& environment = history.compiled().environment();
  std::uint64_t key = 0;
  const auto add = [&](auto... fields) { ((key = mix(key, static_cast<std::uint64_t>(fields))), ...); };
  add(options.rules.isa, options.rules.atomic_add, options.rules.merge_shared, options.rules.direct_reads, options.goal,
      options.oldest_kernel.major, options.oldest_kernel.minor, environment.hook, environment.returns_pair,
      has_arena_mark(environment), history.weights ? history.weights->digest() : 0);
  for (const Reference& each : environment.references)
    add(each.kind, each.map.type, each.map.key_size, each.map.value_size, each.arguments, each.misalignment,
        each.frozen_bytes);
  for (const Insn& insn : history.view().code()) add(hash_of(insn), insn.origin);
  for (const std::uint32_t slot : history.banned) add(slot);
  add(history.effort.stage, history.effort.done);
  return key;
}

/// The functions in the order in which they are swept, each followed by its equals.
std::vector<std::vector<FunctionHistory*>> in_order_of_need(std::vector<FunctionHistory*> functions) {
  std::ranges::stable_sort(functions, std::greater{}, [](const FunctionHistory* history) {
    const std::ptrdiff_t size = std::ssize(history->view().code());
    const bool is_urgent = history->urgency >= kLeastUrgency || history->options().goal == Goal::Verifier;
    return std::pair(is_urgent ? history->urgency : 0, -size);
  });
  std::vector<std::vector<FunctionHistory*>> families;
  std::unordered_map<std::uint64_t, std::size_t> by_key;
  for (FunctionHistory* history : functions) {
    const auto [entry, is_new] = by_key.try_emplace(search_key(*history), families.size());
    (is_new ? families.emplace_back() : families[entry->second]).push_back(history);
  }
  return families;
}

/// Says whether all of the patches fit. Those that a gauge has judged were dear to find, so they are taken even when
/// the time is up.
bool take_from_leader(FunctionHistory& history, const std::vector<Patch>& patches, Worker& worker) {
  bool fit = false;
  counting_slots(history, worker, [&] {
    if (history.gauge && !patches.empty()) {
      Solver solver(worker.cache.verdicts, kSearchEffort);
      fit = transplant(history, patches, solver, {});
    } else {
      fit = transplant(history, patches, worker.solver, worker.stop);
    }
  });
  return fit;
}

/// Gives the steps that the first of a family has had since `first_step` to the others.
void hand_down(const std::vector<FunctionHistory*>& family, std::size_t first_step, Worker& worker, Depth depth) {
  const FunctionHistory& leader = *family.front();
  const std::vector<Patch> patches = family.size() > 1 ? leader.patches_from(first_step) : std::vector<Patch>();
  for (FunctionHistory* history : std::span(family).subspan(1)) {
    if (!take_from_leader(*history, patches, worker)) {
      sweep_through(*history, worker, depth);
      continue;
    }
    if (!history->steps().empty()) history->add_gain(leader.time_gained() - history->time_gained());
    history->effort = leader.effort;
    history->is_settled = leader.is_settled;
  }
}

}  // namespace

void sweep(FunctionHistory& history, Worker& worker, Depth depth) {
  do {
    sweep_through(history, worker, depth);
  } while (depth == Depth::Pairs && !history.is_settled && !worker.stop.stop_requested());
}

Search::Search(RewriteCache& cache, SearchCounters& counters, std::size_t threads, const std::stop_token& stop) {
  for (std::size_t i = 0; i < threads; ++i) workers_.emplace_back(cache, counters, stop);
}

void Search::take_hints(const std::vector<FunctionHistory*>& functions) {
  for_each_in_parallel(functions.size(), workers_.size(), [&](std::size_t index, std::size_t thread) {
    FunctionHistory& history = *functions[index];
    Worker& worker = workers_[thread];
    if (history.hints.empty() || is_stopped()) return;
    counting_slots(history, worker, [&] { transplant(history, history.hints, worker.solver, worker.stop); });
    if (!is_stopped()) history.hints.clear();
  });
}

void Search::sweep_together(FunctionHistory& history, Depth depth) {
  const std::vector<SlotSpan> parts = parts_of(history, depth, 2 * workers_.size());
  std::vector<bool> is_done(parts.size());
  std::mutex mutex;
  for_each_in_parallel(parts.size(), workers_.size(), [&](std::size_t index, std::size_t thread) {
    if (is_stopped()) return;
    Worker& worker = workers_[thread];
    std::unique_lock lock(mutex);
    FunctionHistory fork = history.fork();
    lock.unlock();
    const std::size_t first = fork.steps().size();
    const int slots = slot_count(fork.view().code());
    sweep_part(fork, worker, depth, parts[index]);
    const int saved = slots - slot_count(fork.view().code());
    lock.lock();
    counting_slots(history, worker, [&] {
      if (history.steps().size() == first) {
        history = std::move(fork);
      } else {
        transplant(history, fork.patches_from(first), worker.solver, worker.stop);
      }
    });
    worker.counters.slots_saved -= saved;
    is_done[index] = !is_stopped();
  });
  const std::size_t done = std::ranges::find(is_done, false) - is_done.begin();
  if (done > 0) note_swept_down_to(history, depth, parts[done - 1].begin);
}

void Search::sweep_all(std::vector<FunctionHistory*> functions, Depth depth) {
  take_hints(functions);
  do {
    std::erase_if(functions, [&](const FunctionHistory* history) { return !is_due(*history, depth); });
    sweep_once(functions, depth);
  } while (depth == Depth::Pairs && !functions.empty() && !is_stopped());
}

bool Search::reduce_work_of_all(std::vector<FunctionHistory*> functions, const WorkRound& round) {
  std::erase_if(functions, [](const FunctionHistory* history) { return !history->gauge; });
  const std::vector<std::vector<FunctionHistory*>> families = in_order_of_need(functions);
  std::atomic<bool> has_gained = false;
  for_each_in_parallel(families.size(), workers_.size(), [&](std::size_t index, std::size_t thread) {
    Worker& worker = workers_[thread];
    FunctionHistory& leader = *families[index].front();
    const std::size_t first = leader.steps().size();
    counting_slots(leader, worker, [&] { reduce_work(leader, worker, round); });
    if (leader.steps().size() == first) return;
    has_gained = true;
    for (FunctionHistory* history : std::span(families[index]).subspan(1))
      take_from_leader(*history, leader.patches_from(first), worker);
  });
  return has_gained;
}

void Search::sweep_once(const std::vector<FunctionHistory*>& functions, Depth depth) {
  const std::vector<std::vector<FunctionHistory*>> families = in_order_of_need(functions);
  std::size_t lines = 0;
  std::vector<std::size_t> first_steps;
  for (const auto& family : families) {
    lines += family.front()->view().code().size();
    first_steps.push_back(family.front()->steps().size());
  }
  std::vector<bool> is_shared;
  for (const auto& family : families) {
    FunctionHistory& history = *family.front();
    is_shared.push_back(depth != Depth::Remembered && history.view().code().size() * workers_.size() > lines &&
                        parts_of(history, depth, 2).size() > 1);
    if (is_shared.back()) settling(history, workers_.front(), depth, [&] { sweep_together(history, depth); });
  }
  for_each_in_parallel(families.size(), workers_.size(), [&](std::size_t index, std::size_t thread) {
    if (!is_shared[index]) sweep_through(*families[index].front(), workers_[thread], depth);
    hand_down(families[index], first_steps[index], workers_[thread], depth);
  });
}

}  // namespace bpftrim
