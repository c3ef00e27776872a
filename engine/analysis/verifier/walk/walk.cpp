// A model of the verifier's walk. A verifier follows each path on its own, depth first, and the next line before the
// target of a jump. Now and then it keeps its state as a checkpoint. Once all paths from a checkpoint have ended, it
// prunes each later path that arrives there in a state which the checkpoint covers. Only the places that those paths
// read are compared, and of numbers only those whose bounds mattered: the precise ones.
//
//       if r1 > 9 goto L1            The second path is pruned at L1 if nothing reads r2, or only stores it. It is
//       r2 = 8                       not if r2 is added to a pointer or decides a branch, or if the first path kept
//   L1: ...                          no checkpoint there.
//
// So the count turns on heuristics, which are modelled as they are: where states are compared, how soon after one
// checkpoint the next is kept, how much later in a loop, and after how many misses one is dropped.
//
// The kernel finds what is precise by going back over the instructions of the path. Here each value carries the places
// of the last checkpoint that it came from, which gives the same marks. And since marks count only once a checkpoint
// is complete, they are passed to its parent then, all at once.
//
// This guides the search, and is not part of any proof. Real kernels have the last word.

#include "analysis/verifier/walk/walk.h"

#include <algorithm>
#include <array>
#include <utility>

#include "analysis/verifier/walk/path_machine.h"

namespace bpftrim {
namespace {

/// What must have been walked since the last checkpoint before the next is kept.
struct CheckpointGap {
  std::uint32_t jumps = 0;
  std::uint32_t instructions = 0;
};
/// Both, or where an earlier round of a loop has a checkpoint that is not complete, either.
constexpr CheckpointGap kLeastGap{2, 8};
constexpr CheckpointGap kLeastGapInLoop{20, 100};
/// From 6.12 on, a longer record of the path forces a checkpoint.
constexpr int kLongestHistory = 40;
constexpr std::uint32_t kMissesPerHit = 3;
constexpr std::size_t kMostPendingPaths = 8192;
/// The model goes this often round a loop that a verifier walks until its states come to rest.
constexpr int kOpenLoopRounds = 2;

const auto kSinglePlaces = []() noexcept {
  std::array<PlaceSet, PlaceSet().size()> sets;
  for (std::size_t bit = 0; bit < sets.size(); ++bit) sets[bit][bit] = true;
  return sets;
}();

using CheckpointId = std::uint32_t;
constexpr CheckpointId kNoCheckpoint = UINT32_MAX;

struct PathCheckpoint {
  CheckpointId parent = kNoCheckpoint;
  /// The paths from it, and the checkpoints on those, that have not ended.
  std::uint32_t open_paths = 1;
  std::uint32_t hits = 0;
  std::uint32_t misses = 0;
  bool is_dropped = false;
  WalkedPath state;
  PlaceNeeds needs;
  /// Once it is complete.
  std::vector<LivePlace> live;
};

class Walker {
 public:
  Walker(const LoadedProgram& program, const ProgramCode& code, WalkSurvey* survey)
      : program_(program),
        code_(code),
        scalars_(ScalarTable::of_thread(program.kernel.major < 7 ? Knowledge::of_verifier(program.kernel)
                                                                 : Knowledge::of_newest_verifier())),
        flat_(program, code, scalars_),
        machine_(program, flat_, scalars_),
        state_(machine_.state),
        comparison_(scalars_, program.kernel),
        survey_(survey),
        kept_(flat_.lines.size()) {}

  WalkResult run(std::uint32_t limit) {
    for (std::size_t function = 0; function < code_.size(); ++function) {
      if (function != 0 && !program_.functions[function].is_global) continue;
      for (std::vector<CheckpointId>& kept : kept_) kept.clear();
      machine_.start(function);
      parent_ = kNoCheckpoint;
      if (!walk(limit)) return {limit + 1, machine_.doubts()};
    }
    return {walked_.instructions, machine_.doubts()};
  }

 private:
  bool walk(std::uint32_t limit) {
    while (++walked_.instructions <= limit && pending_count_ <= kMostPendingPaths && !scalars_.is_full()) {
      const FlatLine& line = flat_.lines[state_.line];
      LineSurvey* seen = survey_ != nullptr ? &note_visit() : nullptr;
      PathMachine::Next next = PathMachine::Next::End;
      if (!line.is_prune_point || !is_pruned(line)) {
        state_.history += line.is_jump_point ? 1 : 0;
        walked_.jumps += line.insn->op >= Op::Jump ? 1 : 0;
        next = machine_.run();
      }
      if (next == PathMachine::Next::Both) postpone(machine_.fork);
      if (next == PathMachine::Next::Both && seen != nullptr) ++seen->forks;
      if (next == PathMachine::Next::End && !take_next_path()) return true;
    }
    return false;
  }

  void postpone(WalkedPath& path) {
    if (pending_count_ == pending_.size()) pending_.emplace_back();
    std::swap(pending_[pending_count_].first, path);
    pending_[pending_count_++].second = parent_;
    if (parent_ != kNoCheckpoint) ++checkpoints_[parent_].open_paths;
  }

  bool take_next_path() {
    PlaceNeeds needs = state_.needs;
    for (CheckpointId id = parent_; id != kNoCheckpoint; id = checkpoints_[id].parent) {
      PathCheckpoint& checkpoint = checkpoints_[id];
      checkpoint.needs.add(needs);
      if (--checkpoint.open_paths > 0) break;
      needs = complete(checkpoint);
      if (checkpoint.is_dropped) unused_.push_back(id);
    }
    if (pending_count_ == 0) return false;
    std::swap(pending_[--pending_count_].first, state_);
    parent_ = pending_[pending_count_].second;
    return true;
  }

  /// Gives what its parent must have for it.
  static PlaceNeeds complete(PathCheckpoint& checkpoint) {
    const PlaceNeeds& own = checkpoint.needs;
    const WalkedPath& state = checkpoint.state;
    PlaceNeeds needs = state.needs;
    needs.read |= own.read & ~state.written;
    const bool is_untraceable = own.precise[kUntraceable];
    if (is_untraceable) needs.precise[kUntraceable] = true;
    checkpoint.live.clear();
    const PlaceSet marked = is_untraceable ? ~PlaceSet() : own.read | own.precise;
    for (std::uint32_t place = 0, count = state.places.size(); place < count; ++place) {
      if (!marked[bit_of_place(place)]) continue;
      const PathValue& value = state.places[place];
      const bool is_precise = value.is_number() && (is_untraceable || own.precise[bit_of_place(place)]);
      if (is_precise) needs.precise |= value.sources;
      if (own.read[bit_of_place(place)] && !checkpoint.is_dropped)
        checkpoint.live.push_back({value, place, is_precise});
    }
    return needs;
  }

  [[nodiscard]] bool has_walked(CheckpointGap gap, bool both) const {
    const bool has_jumps = walked_.jumps - last_kept_.jumps >= gap.jumps;
    const bool has_instructions = walked_.instructions - last_kept_.instructions >= gap.instructions;
    return both ? has_jumps && has_instructions : has_jumps || has_instructions;
  }

  bool is_covered_by(const PathCheckpoint& checkpoint) {
    comparison_.restart();
    return checkpoint.state.frames == state_.frames && std::ranges::none_of(checkpoint.live, [&](const LivePlace& old) {
             return comparison_.obstacle(old, state_.places[old.place]).has_value();
           });
  }

  [[nodiscard]] bool repeats(const PathCheckpoint& checkpoint) const {
    return std::ranges::equal(checkpoint.state.places, state_.places, &PathValue::is_same_as);
  }

  void prune_by(PathCheckpoint& checkpoint) {
    ++checkpoint.hits;
    for (const LivePlace& old : checkpoint.live) {
      state_.note_read(old.place);
      if (old.is_precise) state_.rely_on(state_.places[old.place]);
    }
    if (survey_ != nullptr) ++surveyed().pruned;
  }

  /// Else it may keep the state.
  bool is_pruned(const FlatLine& line) {
    const bool is_forced =
        line.is_open_loop || (state_.history > kLongestHistory && program_.kernel >= KernelVersion{6, 12});
    bool keeps = is_forced || has_walked(kLeastGap, true);
    int rounds = 0;
    std::vector<CheckpointId>& kept = kept_[state_.line];
    for (std::size_t index = kept.size(); index-- > 0;) {
      PathCheckpoint& checkpoint = checkpoints_[kept[index]];
      if (checkpoint.state.frames.back().call != state_.frames.back().call) continue;
      if (checkpoint.open_paths > 0) {
        if (line.is_open_loop && ++rounds == kOpenLoopRounds) return true;
        if (!line.is_open_loop && repeats(checkpoint)) {
          machine_.doubt();
          return true;
        }
        keeps &= is_forced || has_walked(kLeastGapInLoop, false);
      } else if (is_covered_by(checkpoint)) {
        prune_by(checkpoint);
        return true;
      }
      checkpoint.misses += keeps ? 1 : 0;
      if (checkpoint.misses <= (checkpoint.hits + 1) * kMissesPerHit) continue;
      checkpoint.is_dropped = true;
      if (checkpoint.open_paths == 0) unused_.push_back(kept[index]);
      kept.erase(kept.begin() + index);
    }
    if (survey_ != nullptr) note_obstacles();
    if (keeps) keep_state();
    return false;
  }

  void keep_state() {
    if (unused_.empty()) {
      unused_.push_back(checkpoints_.size());
      checkpoints_.emplace_back();
    }
    const CheckpointId id = unused_.back();
    unused_.pop_back();
    PathCheckpoint& checkpoint = checkpoints_[id];
    checkpoint.parent = std::exchange(parent_, id);
    checkpoint.open_paths = 1;
    checkpoint.hits = checkpoint.misses = 0;
    checkpoint.is_dropped = false;
    checkpoint.needs = {};
    checkpoint.state = state_;
    kept_[state_.line].push_back(id);
    last_kept_ = walked_;
    state_.written = state_.unallocated;
    state_.needs = {};
    state_.history = 0;
    // An older verifier that traces a number to a slot of which it has no record gives up.
    const PlaceSet lost = program_.kernel < KernelVersion{6, 5} ? state_.unallocated : PlaceSet();
    std::size_t place = 0;
    for (PathValue& value : state_.places) {
      const std::size_t bit = bit_of_place(place++);
      value.sources = kSinglePlaces[lost[bit] ? kUntraceable : bit];
      value.is_born_precise = false;
    }
  }

  LineSurvey& surveyed() {
    const FlatLine& line = flat_.lines[state_.line];
    return (*survey_)[line.function][line.insn - code_[line.function].data()];
  }

  LineSurvey& note_visit() {
    LineSurvey& seen = surveyed();
    ++seen.visits;
    for (Reg reg = 0; reg < kFramePointer; ++reg) {
      const PathValue& value = state_.places[state_.frames.back().first_place + reg];
      if (value.is_number()) seen.numbers[reg].add(scalars_[value.scalar].smin, scalars_[value.scalar].smax);
      if (value.kind == PathValue::Kind::Packet || value.kind == PathValue::Kind::Value)
        seen.offsets[reg].add(value.offset, value.offset);
    }
    return seen;
  }

  void note_obstacles() {
    std::vector<std::pair<std::uint32_t, Obstacle::Cause>> fewest;
    for (const CheckpointId id : kept_[state_.line]) {
      const PathCheckpoint& checkpoint = checkpoints_[id];
      if (checkpoint.open_paths > 0 || checkpoint.state.frames != state_.frames) continue;
      comparison_.restart();
      decltype(fewest) found;
      for (const LivePlace& old : checkpoint.live) {
        if (const auto cause = comparison_.obstacle(old, state_.places[old.place]))
          found.emplace_back(old.place, *cause);
      }
      if (fewest.empty() || found.size() < fewest.size()) fewest = std::move(found);
    }
    for (const auto& [index, cause] : fewest) {
      const int own = static_cast<int>(index) - static_cast<int>(state_.frames.back().first_place);
      if (own < 0) continue;
      const Place place = own < kRegisterCount ? Place{static_cast<Reg>(own)}
                                               : Place::on_stack(kStackSize - 8 * (own - kFramePointer), 8);
      ++surveyed().obstacles[{place, cause}];
    }
  }

  const LoadedProgram& program_;
  const ProgramCode& code_;
  ScalarTable& scalars_;
  FlatProgram flat_;
  PathMachine machine_;
  WalkedPath& state_;
  PlaceComparison comparison_;
  WalkSurvey* survey_;

  std::vector<PathCheckpoint> checkpoints_;
  /// For each line, those that states are compared with. The newest is the last.
  std::vector<std::vector<CheckpointId>> kept_;
  std::vector<CheckpointId> unused_;
  CheckpointId parent_ = kNoCheckpoint;
  /// With their last checkpoints. Those beyond the count only keep their memory.
  std::vector<std::pair<WalkedPath, CheckpointId>> pending_;
  std::size_t pending_count_ = 0;
  CheckpointGap walked_;
  CheckpointGap last_kept_;
};

}  // namespace

WalkResult walk_program(const LoadedProgram& program, const ProgramCode& code, std::uint32_t limit) {
  return Walker(program, code, nullptr).run(limit);
}

WalkSurvey survey_program(const LoadedProgram& program, const ProgramCode& code) {
  WalkSurvey survey;
  for (const CodeView body : code) survey.emplace_back(body.size());
  Walker(program, code, &survey).run(kVerifierWorkLimit);
  return survey;
}

}  // namespace bpftrim
