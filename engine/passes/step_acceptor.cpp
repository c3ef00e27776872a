#include "passes/step_acceptor.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/values/loops.h"
#include "bpf/encoding.h"
#include "passes/verifier/work_gauge.h"
#include "passes/vetoes.h"
#include "support/hash.h"

namespace bpftrim {
namespace {

/// Sums of weighted times differ by this share through rounding alone.
constexpr double kRounding = 1e-12;
/// An attempt for the goal of latency may add this many slots.
constexpr int kMaxGrowth = 2;
/// The lines on each side of a step that come into focus, and that tell one place of an idea from another.
constexpr Position kNearby = 2;
constexpr Position kSurroundings = 6;

std::uint64_t hash_of_version(const View& view) {
  std::uint64_t hash = 0;
  for (Insn insn : view.code()) {
    insn.label = insn.has_target() ? view.graph().block_named(insn.label) : 0;
    hash = mix(hash, hash_of(insn));
  }
  return hash;
}

}  // namespace

bool StepAcceptor::is_banned(const Step& step) const {
  for (const Edit& edit : step.edits) {
    for (Position at = edit.begin; at < edit.end; ++at) {
      if (is_banned(at)) return true;
    }
  }
  return false;
}

void StepAcceptor::follow_lines(const View& before, const Step& step) {
  moved_ = positions_after(before.code(), step, view().code());
  Focus focus;
  for (const Position at : focus_.watched) focus.watched.insert(moved_[at]);
  focus.pending = focus.watched;
  for (const Position at : focus_.pending) focus.pending.insert(moved_[at]);
  for (const Edit& edit : step.edits) {
    const Position first = moved_[edit.begin];
    for (Position at = first - std::min(first, kNearby); at < moved_[edit.end] + kNearby; ++at)
      focus.pending.insert(at);
  }
  focus.pending.erase(focus.pending.lower_bound(view().code().size()), focus.pending.end());
  focus_ = std::move(focus);
}

std::optional<Position> StepAcceptor::next_in_focus() {
  if (focus_.pending.empty()) return std::nullopt;
  return focus_.pending.extract(std::prev(focus_.pending.end())).value();
}

std::optional<Failure> StepAcceptor::take(const Step& step, std::optional<double> time_change) {
  const std::shared_ptr<const View> before = shared_view();
  const auto take_if_portable = [&]() -> std::optional<Failure> {
    if (auto failure = history_.take(step, solver_)) return failure;
    if (auto objection = objection_to_quirks(*before, step, view(), options().oldest_kernel, has_perfmon_))
      return Refused{std::move(*objection)};
    return std::nullopt;
  };
  if (auto failure = history_.all_or_nothing(take_if_portable)) return failure;
  if (!time_change) {
    time_change = cost().expected - before->cost().expected;
    if (std::abs(*time_change) < cost().expected * kRounding) time_change = 0;
  }
  history_.add_gain(-*time_change);
  if (depth_ > 0) follow_lines(*before, step);
  return std::nullopt;
}

std::optional<Failure> StepAcceptor::land_change(std::string_view name, const Change& change) {
  const Code before = view().lines(change.begin, change.end);
  if (!is_substitution(before, change.replacement) || !std::ranges::all_of(change.replacement, is_valid)) {
    return Refused{"it is no substitution"};
  }
  Step step{std::string(name), edits_between(before, change.replacement, change.begin)};
  if (is_banned(step)) return Refused{"a kernel refused a step here"};
  const Substitution substitution{change.begin, change.end, change.replacement};
  if (auto objection = verifier_objection(view().verifier_walks(change.begin), view().typed(), view().liveness(),
                                          options().oldest_kernel, substitution)) {
    return Refused{std::move(*objection)};
  }
  return certify(std::move(step), change);
}

std::optional<Failure> StepAcceptor::certify(Step step, const Change& change) {
  const Substitution substitution{change.begin, change.end, change.replacement};
  const auto take_with = [&](const Certificate& claims) -> std::optional<Failure> {
    step.certificate = claims;
    if (auto failure = find_facts(view(), {rules(), solver_}, change.begin, places_in(view(), substitution), step))
      return failure;
    return take(step);
  };
  const Certificate near = claims_after(view(), substitution);
  std::optional<Failure> failure = take_with(near);
  if (!failure) return std::nullopt;
  const Certificate far = claims_after(view(), substitution, kAnyDistance);
  return far == near ? failure : take_with(far);
}

bool StepAcceptor::land(const Draft& draft) {
  Step step = draft.step();
  if (step.edits.empty() || is_banned(step)) return false;
  if (draft.reroutes_from && objection_to_routes(view(), step, *draft.reroutes_from)) return false;
  for (const auto& [cut, places] : draft.reliances()) {
    if (find_facts(view(), {rules(), solver_}, cut, places, step)) return false;
  }
  return !take(step, draft.time_change);
}

bool StepAcceptor::land_reviewed(const Step& step) {
  const std::shared_ptr<const View> before = shared_view();
  // Whether a call step is worth its size and work is for `remove_calls` to say.
  return !is_call_step(step.name) && !is_banned(step) && !all_or_nothing([&]() -> std::optional<Failure> {
    if (auto failure = take(step)) return failure;
    if (auto objection = review_step(*before, step, view(), options().oldest_kernel)) return Refused{*objection};
    if (closes_loop_without_jump(*before)) return Refused{"it closes a loop without a jump"};
    return std::nullopt;
  });
}

bool StepAcceptor::closes_loop_without_jump(const View& start) const {
  return options().oldest_kernel < KernelVersion{6, 7} &&
         loops_closed_without_jump(view().graph()).size() > loops_closed_without_jump(start.graph()).size();
}

bool StepAcceptor::land(const BlockMove& move) { return !take({.name = "move-blocks", .move = move}); }

std::optional<Failure> StepAcceptor::all_or_nothing(const std::function<std::optional<Failure>()>& work) {
  Focus focus = focus_;
  std::optional<Failure> failure = history_.all_or_nothing(std::cref(work));
  if (failure) focus_ = std::move(focus);
  return failure;
}

std::optional<Failure> StepAcceptor::substitute(std::string_view name, const std::vector<Change>& changes) {
  Price old_price;
  Price new_price;
  for (const Change& change : changes) {
    for (Position at = change.begin; at < change.end; ++at) objective_.add(old_price, view()[at]);
    for (const Insn& insn : change.replacement) objective_.add(new_price, insn);
  }
  if (!objective_.prefers(new_price, old_price, !changes.empty() && is_cold(changes.front().begin)))
    return Refused{new_price.time > old_price.time ? "it is slower" : "it is no smaller"};

  const std::shared_ptr<const View> start = shared_view();
  return all_or_nothing([&]() -> std::optional<Failure> {
    for (const Change& change : changes) {
      if (auto failure = land_change(name, change)) return failure;
    }
    const Cost& before = start->cost();
    if (cost().total > before.total || cost().expected > before.expected * (1 + kRounding))
      return Refused{"it is slower"};
    return depth_ == 0 ? hold_to_gauge(start) : std::nullopt;
  });
}

double StepAcceptor::work_on(const std::shared_ptr<const View>& version) {
  if (measured_.first != version) measured_ = {version, history_.gauge->reading(version->code())};
  return measured_.second;
}

std::optional<Failure> StepAcceptor::hold_to_gauge(const std::shared_ptr<const View>& start) {
  if (!history_.gauge || start == shared_view()) return std::nullopt;
  if (objective_.goal() == Goal::Verifier && !history_.gauge->allows_growth(*start, view()))
    return Refused{"it is too large or too slow"};
  // A sweep comes to the same step in each of its passes, and a reading is dear.
  const Patch& last = history_.steps().back().patch;
  std::uint64_t key = std::hash<std::string>{}(last.name);
  for (const Patch::Hunk& hunk : last.hunks) key = mix(key, hunk.at);
  std::optional<double> work;
  if (least_gain_ || !tried_.contains(key))
    work = history_.gauge->reading_up_to(view().code(), work_on(start) - least_gain_.value_or(0));
  if (!work && !last.hunks.empty()) tried_.insert(key);
  if (!work) return Refused{"a verifier would have more work"};
  measured_ = {shared_view(), *work};
  return std::nullopt;
}

StepAcceptor::Score StepAcceptor::score() const {
  return {slot_count(view().code()), view().typed().stack_depth(), history_.time_gained()};
}

bool StepAcceptor::is_ahead_of(const Score& start, TieBreak tie_break) const {
  const Score now = score();
  const double margin = std::abs(start.time_gained) * kRounding;
  const bool is_faster = now.time_gained > start.time_gained + margin;
  const bool is_slower = now.time_gained < start.time_gained - margin;
  if (tie_break == TieBreak::Stack && now.stack < start.stack && now.slots <= start.slots && !is_slower) return true;
  if (objective_.goal() == Goal::Latency) {
    const double gain = now.time_gained - start.time_gained;
    // Where the workload does not notice the time, the goal is size.
    const bool is_noticed = !history_.weights || std::abs(gain) * history_.weights->entries() >=
                                                     MeasuredWeights::kCold * time_of(make_jump(0));
    if (is_noticed) return is_faster ? now.slots <= start.slots + kMaxGrowth : !is_slower && now.slots < start.slots;
  }
  if (now.slots < start.slots) return !is_slower || now.time_gained >= 0;
  return tie_break == TieBreak::Time && now.slots == start.slots && is_faster;
}

bool StepAcceptor::attempt(const std::function<bool()>& opening, TieBreak tie_break) {
  const Score start = score();
  // Proposers hold references into the version that they looked at.
  const std::shared_ptr<const View> held = shared_view();
  if (depth_++ == 0) {
    focus_ = {};
    first_generation_ = view().liveness().generation();
  }
  const std::optional<Failure> failure = all_or_nothing([&]() -> std::optional<Failure> {
    if (!opening()) return Refused{"it is not proved"};
    while (!(least_gain_ && depth_ == 1) && !is_ahead_of(start, tie_break)) {
      if (!follow_up || !follow_up(depth_)) return Refused{"it is no better"};
    }
    if (closes_loop_without_jump(*held)) return Refused{"it closes a loop without a jump"};
    if (depth_ == 1 && history_.weights && !history_.versions.insert(hash_of_version(view())).second)
      return Refused{"it leads back to an earlier version"};
    return depth_ == 1 ? hold_to_gauge(held) : std::nullopt;
  });
  --depth_;
  return !failure;
}

bool StepAcceptor::spend(const std::function<bool()>& opening) {
  const std::shared_ptr<const View> held = shared_view();
  ++depth_;
  const std::optional<Failure> failure = all_or_nothing([&]() -> std::optional<Failure> {
    if (!opening()) return Refused{"it is not proved"};
    if (closes_loop_without_jump(*held)) return Refused{"it closes a loop without a jump"};
    return hold_to_gauge(held);
  });
  --depth_;
  return !failure;
}

bool StepAcceptor::is_new(std::string_view idea, Position at, std::uint64_t variant) {
  // Within an attempt the lines may look the same, while what surrounds them has changed.
  if (depth_ > 0) return true;
  std::uint64_t key = mix(std::hash<std::string_view>{}(idea), mix(variant, view()[at].origin));
  const Position end = std::min(at + kSurroundings, view().code().size());
  for (Position line = at - std::min(at, kSurroundings); line < end; ++line) key = mix(key, hash_of(view()[line]));
  return tried_.insert(key).second;
}

}  // namespace bpftrim
