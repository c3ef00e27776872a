// Translation validation of one step: the checker proves that the code after it simulates the code before it.
//
// Both versions have the same cut points, or cuts: by default the start of each basic block, so that every loop passes
// one. At each cut a simulation relation holds between their states: the cut's facts, which are invariants, are true of
// the old state, and the new state equals the old one except in a set of registers and stack bytes that may differ. The
// cut's claims take bits back out of that set.
//
// From each cut, symbolic execution follows every path of both versions to the next cut or the exit. For each pair that
// can be taken together, the solver must show that the two raise the same events, end at the same cut, and make that
// cut's facts and claims true. Whatever else is not the very same term in both joins the next cut's differing set, and
// that cut runs again. At the entry nothing differs and nothing is assumed. So, by induction on the cuts passed, the
// two versions raise the same events on every run, the last of them being the exit with its value.
//
//       old                          new                      cut
//       r1 = 0
//       *(u32 *)(r10 - 4) = r1       *(u32 *)(r10 - 4) = 0
//                                                             claims: the four bytes agree; found: r1 differs
//       r1 = 0 ll @map               r1 = 0 ll @map
//       call 1                       call 1                   both pass the same map and key
//
// Nothing here takes an analysis on trust. Had r1 been read after the cut, the events would differ. A false fact would
// fail on some path into its cut.
//
// Most of a function needs no execution: difference_flow.cpp says why.
//
// The typing rules hold of code that a verifier accepts, but none sees the code between two steps. A step could
// compute a pointer in a way that gives it the wrong kind, for the next step to rely on and a third to undo. So the
// new code's own types must not say more of any access or call than the old code's types did in the proof.

#include "proof/step/checker.h"

#include <fmt/core.h>

#include <algorithm>

#include "bpf/encoding.h"
#include "bpf/environment.h"
#include "bpf/helpers.h"
#include "bpf/kernel_cast.h"
#include "bpf/loader_shapes.h"
#include "proof/step/alignment.h"
#include "proof/step/call_inlining.h"
#include "proof/step/call_models.h"
#include "proof/step/difference_flow.h"
#include "proof/step/direct_writes.h"
#include "proof/step/machine.h"
#include "proof/step/map_entries.h"
#include "proof/step/merged_sites.h"
#include "proof/step/safety.h"

namespace bpftrim {
namespace {

constexpr std::size_t kMaxPaths = 64;

struct Path {
  SymbolicMachine machine;
  Alignment::Cursor cursor;
  std::size_t length = 0;
  /// Terms that are all 1 when this path is taken.
  std::vector<Term> conditions;
  /// Three terms a line, as in `Counterexample::Observed`.
  std::vector<Term> trace;
  bool has_atomic = false;
  /// Its calls that the verifier may patch, and its arithmetic on what may be arena pointers.
  std::vector<Line> patched;
  /// If the step merges sites that loaders look for, those that it passes.
  std::vector<MergedSites::Form> sites;
  /// The cut that it ends at. None for the exit.
  std::optional<Position> end;
};

/// The claim that some state at a cut breaks the simulation, with the terms that describe that state.
struct Obligation {
  Term broken{};
  std::vector<Term> state;
  /// For each path of the old code: its condition, then its trace.
  std::vector<std::vector<Term>> paths;
};

class Simulation {
 public:
  Simulation(const TypedCode& before, const Step& step, const Rules& rules, Solver& solver)
      : before_(before),
        rules_(rules),
        solver_(solver),
        is_repair_(is_repair(step)),
        has_models_(is_call_step(step.name)),
        drops_reads_(step.name == kUnusedCallStep),
        drops_repeats_(step.name == kSameEntryStep && rules.merge_entries),
        writes_packet_(has_models_ && writes_packet_directly(before)),
        alignment_(before.code(), before.graph(), step),
        flow_(before, step, alignment_) {}

  /// The step must be right even if frozen data changes.
  void distrust_frozen_data() { trusts_frozen_data_ = false; }
  [[nodiscard]] bool has_met_frozen_data() const { return met_frozen_data_; }
  void compare_sites(const MergedSites& sites) { sites_ = &sites; }

  /// Proves the code from `first` up to the next cuts.
  std::optional<Failure> prove_from(Position first) {
    if (!alignment_.is_cut(first)) return Refused{"it has no such cut"};
    flow_.differences_at(first).emplace();
    if (auto refused = relate(first)) return std::move(*refused);
    return solve();
  }

  std::optional<Failure> prove() {
    flow_.enter();
    while (const std::optional<Position> cut = flow_.next_to_execute()) {
      if (auto refused = relate(*cut)) return std::move(*refused);
    }
    return solve();
  }

  /// After the proof: whether all that the types of `after` say of its accesses and calls follows from the old types.
  [[nodiscard]] bool vouches_for(const TypedCode& after, LineSources sources) const {
    const auto follows_from = [&](Position at, const Footprint& seen) {
      const Footprint& claimed = after.footprint(at);
      if (claimed.space != Space::None) return claimed.follows_from(seen);
      return !may_be_narrowed(after[at]) || claimed.is_wide == seen.is_wide;
    };
    for (SegmentId id = 0; id < after.segments().size(); ++id) {
      const Segment& segment = after.segments()[id];
      const SegmentTypes* old = segment.earlier == kNoSegment ? nullptr : before_.types_of(segment.earlier).get();
      if (old != nullptr && old->footprints == after.types_of(id)->footprints) continue;
      for (Position at = segment.begin; at < segment.end; ++at) {
        if (sources[at] < before_.code().size() && !follows_from(at, before_.footprint(sources[at]))) return false;
      }
    }
    std::vector<std::uint32_t> places(alignment_.line_count());
    for (Position at = 0; at < sources.size(); ++at) places[sources[at]] = at;
    return std::ranges::all_of(footprints_,
                               [&](const auto& seen) { return follows_from(places[seen.first], seen.second); });
  }

 private:
  using Side = Alignment::Side;

  std::optional<Failure> solve() {
    for (const auto& [cut, obligation] : obligations_) {
      const Solution solution = solver_.satisfy(terms_, obligation.broken);
      if (solution.satisfiable == Satisfiable::Yes) return counterexample(cut, obligation, solution.witness);
      if (solution.satisfiable != Satisfiable::No) return TimedOut{};
    }
    return std::nullopt;
  }

  [[nodiscard]] bool may_be_narrowed(const Insn& insn) const {
    return insn.op == Op::Alu && has_arena_mark(before_.environment());
  }

  /// States the obligation of one cut, and passes differences on to the next cuts.
  std::optional<Refused> relate(Position cut) {
    const auto refusal = [&] {
      return Refused{fmt::format("it has a loop or too many paths after the cut at {}", cut)};
    };
    if (!before_.is_reachable(cut)) return refusal();
    SymbolicMachine start(terms_, before_.types_at(cut), before_.environment(), rules_);
    if (has_models_) start.admit_models(writes_packet_);
    for (const Fact& fact : flow_.claims_at(cut).facts) start.build_in(fact);
    for (const HeldAddress& held : flow_.claims_at(cut).addresses) start.hold(held, before_.code());
    if (is_repair_) start.admit_repairs();
    if (trusts_frozen_data_) start.trust_frozen_data(met_frozen_data_);
    const auto old_paths = paths_from(Side::Old, cut, start);
    if (!old_paths) return refusal();
    const Differences differing = flow_.differences_at(cut).value();
    SymbolicMachine other = start.counterpart(differing.registers, differing.stack, flow_.claims_at(cut));
    // An atomic add may stand for plain accesses only where the old code has no atomic operation that it could lose.
    if (rules_.atomic_add && std::ranges::none_of(*old_paths, &Path::has_atomic)) other.split_atomic_adds();
    const auto new_paths = paths_from(Side::New, cut, other);
    if (!new_paths) return refusal();

    std::vector<Term> assumed;
    for (const Fact& fact : flow_.claims_at(cut).facts) assumed.push_back(holds(start, fact));
    if (is_repair_) assumed.push_back(holds(start, {Fact::Kind::Bits, {kFramePointer}, {}, kFrameAlignment - 1, 0}));
    Obligation obligation{.broken = Terms::kFalse};
    for (const Path& old_path : *old_paths) {
      for (const Path& new_path : *new_paths) {
        if (exclude_each_other(old_path, new_path)) continue;
        const Term taken = terms_.both(terms_.all_of(old_path.conditions), terms_.all_of(new_path.conditions));
        obligation.broken =
            terms_.either(obligation.broken, terms_.both(taken, terms_.negate(match(old_path, new_path, assumed))));
      }
      obligation.paths.push_back({terms_.all_of(old_path.conditions)});
      std::ranges::copy(old_path.trace, std::back_inserter(obligation.paths.back()));
    }
    obligation.broken = terms_.both(terms_.all_of(assumed), obligation.broken);
    if (obligation.broken == Terms::kFalse) {
      obligations_.erase(cut);
      return std::nullopt;
    }
    for (Reg reg = 0; reg < kRegisterCount; ++reg) obligation.state.push_back(start.get(reg));
    for (int slot = 0; slot < kStackSlots; ++slot) obligation.state.push_back(start.read(Place::on_stack(slot * 8, 8)));
    obligations_[cut] = std::move(obligation);
    return std::nullopt;
  }

  std::optional<std::vector<Path>> paths_from(Side side, Position cut, const SymbolicMachine& start) {
    std::vector<Path> paths;
    paths.reserve(2);
    paths.push_back({start, alignment_.after_cut(side, cut)});
    for (std::size_t i = 0; i < paths.size(); ++i) {
      for (bool runs = true; runs;) {
        Path& path = paths[i];
        if (paths.size() > kMaxPaths || ++path.length > 2 * alignment_.line_count()) return std::nullopt;
        const Line line = alignment_.read(path.cursor);
        runs = line.insn != nullptr && line.insn->op != Op::Exit;
        if (const auto* site = runs && sites_ != nullptr ? sites_->at(side == Side::New, line.number) : nullptr)
          path.sites.push_back(*site);
        if (line.insn == nullptr) {
          path.end = line.number;
        } else if (drops_repeats_ && line.insn->op == Op::Call) {
          run_call_on_entries(path, line);
        } else if (has_models_ && line.insn->op == Op::Call) {
          if (auto covered = run_call(path, line)) paths.push_back(std::move(*covered));
        } else if (auto jumping = run(path, *line.insn)) {
          paths.push_back(std::move(*jumping));
        } else {
          note(path, line);
        }
      }
      paths[i].machine.finish();
    }
    return paths;
  }

  /// For a line that has just run.
  void note(Path& path, const Line& line) {
    const Insn& insn = *line.insn;
    const Footprint& footprint = path.machine.footprint();
    // The cast becomes the same move at each site.
    const bool is_patched = may_be_patched_by_site(insn, before_.environment()) &&
                            !(has_models_ && cast_part_of(insn, before_.environment()));
    if (is_patched || (insn.op == Op::Alu && footprint.is_wide)) path.patched.push_back(line);
    if (path.cursor.side == Side::New && (insn.accesses_memory() || insn.op == Op::Call || may_be_narrowed(insn)))
      footprints_.emplace_back(line.number, footprint);
  }

  /// Runs a call in a step that has models. If one covers it in some states only, the path of those is returned.
  std::optional<Path> run_call(Path& path, const Line& line) {
    const Insn& call = *line.insn;
    const bool is_dropped = drops_reads_ && line.is_changed && path.cursor.side == Side::Old &&
                            only_reads(call, path.machine.types(), before_.environment());
    const bool keeps_size = line.is_changed && helper_of(call).model == Helper::Model::UpdatesMap &&
                            may_be_widened(before_, path.machine.types());
    const Term is_covered = is_dropped || keeps_size ? Terms::kFalse : path.machine.is_modelled(call);
    path.trace.insert(path.trace.end(), 3, Terms::kFalse);
    std::optional<Path> covered;
    if (!terms_.constant_value(is_covered)) {
      covered = path;
      covered->conditions.push_back(is_covered);
      covered->machine.run_modelled(call);
      note(*covered, line);
      path.conditions.push_back(terms_.negate(is_covered));
    }
    if (is_dropped) {
      path.machine.run_unseen(call);
    } else if (is_covered == Terms::kTrue) {
      path.machine.run_modelled(call);
    } else {
      path.machine.run(call);
    }
    note(path, line);
    return covered;
  }

  /// Runs a call in a step that may remove those which repeat a lookup. It uses no other model.
  void run_call_on_entries(Path& path, const Line& line) {
    const bool is_repeat = line.is_changed && path.cursor.side == Side::Old &&
                           (helper_of(*line.insn).model == Helper::Model::LooksUp ||
                            may_skip_write_back(before_, line.number, before_.types_at(line.number)));
    is_repeat ? path.machine.run_repeated(*line.insn) : path.machine.run_remembered(*line.insn);
    path.trace.insert(path.trace.end(), 3, Terms::kFalse);
    note(path, line);
  }

  /// Runs one line. At a conditional jump `path` goes straight on, and the path that jumps is returned.
  std::optional<Path> run(Path& path, const Insn& insn) {
    const auto observe = [&](Reg reg) { path.trace.push_back(reg == kNoReg ? Terms::kFalse : path.machine.get(reg)); };
    observe(insn.dst);
    observe(insn.src);
    if (!insn.is_conditional()) path.machine.run(insn);
    observe(insn.dst);
    path.has_atomic |= insn.op == Op::Atomic;
    if (insn.op == Op::Jump) path.cursor = alignment_.at_label(path.cursor.side, insn.label);
    if (!insn.is_conditional()) return std::nullopt;
    const Term taken = path.machine.decide(insn);
    Path jumping = path;
    jumping.cursor = alignment_.at_label(path.cursor.side, insn.label);
    jumping.conditions.push_back(taken);
    path.conditions.push_back(terms_.negate(taken));
    if (has_models_) path.machine.unify_by(path.conditions.back());
    return jumping;
  }

  bool exclude_each_other(const Path& a, const Path& b) {
    const auto has = [](const Path& path, Term truth) { return std::ranges::count(path.conditions, truth) > 0; };
    return has(a, Terms::kFalse) || has(b, Terms::kFalse) ||
           std::ranges::any_of(a.conditions, [&](Term truth) { return has(b, terms_.negate(truth)); });
  }

  /// The verifier writes into some calls what it learnt there, and it narrows arithmetic where it meets an arena
  /// pointer. So each such line of the new code may stand for only one of the old.
  bool keeps_patched_lines(const Path& old_path, const Path& new_path) {
    return std::ranges::equal(old_path.patched, new_path.patched, [&](const Line& old_line, const Line& line) {
      return old_line.number ==
             (line.is_changed ? stood_for_.try_emplace(line.number, old_line.number).first->second : line.number);
    });
  }

  /// Holds if two paths look the same from outside, and establish the relation at the cut where they end.
  Term match(const Path& old_path, const Path& new_path, const std::vector<Term>& assumed) {
    if (old_path.end != new_path.end || old_path.sites != new_path.sites) return Terms::kFalse;
    Term all = new_path.machine.behaves_as(old_path.machine);
    if (all == Terms::kFalse || !keeps_patched_lines(old_path, new_path)) return Terms::kFalse;
    if (!old_path.end) return all;

    const SymbolicMachine& before = old_path.machine;
    const SymbolicMachine& after = new_path.machine;
    const Cut& claims = flow_.claims_at(*old_path.end);
    for (const Fact& fact : claims.facts) {
      const Term truth = holds(before, fact);
      if (std::ranges::count(assumed, truth) == 0) all = terms_.both(all, truth);
    }
    for (const HeldAddress& held : claims.addresses)
      all = terms_.both(all, terms_.equal(before.get(held.reg), before.held_word(held, before_.code())));
    for (const StackTransfer& transfer : claims.transfers)
      all = terms_.both(all, terms_.equal(after.read(transfer.place), before.read(transfer.source)));
    Differences differing{.stack = after.stack().differences(before.stack())};
    for (Reg reg = 0; reg < kRegisterCount; ++reg) {
      if (after.get(reg) != before.get(reg)) differing.registers |= reg_bit(reg);
    }
    for (const Agreement& agreed : claims.registers) {
      const auto bits = [&](Term word) { return terms_.apply(Prim::And, word, terms_.constant(agreed.bits)); };
      all = terms_.both(all, terms_.equal(bits(after.get(agreed.reg)), bits(before.agreed_word(agreed))));
    }
    const StackSet claimed = claims.stack & differing.stack;
    for (int begin = claimed.any() ? 0 : kStackSize; begin < kStackSize;) {
      int size = 0;
      while (size < 8 && begin + size < kStackSize && claimed[begin + size]) ++size;
      if (size > 0)
        all = terms_.both(
            all, terms_.equal(after.read(Place::on_stack(begin, size)), before.read(Place::on_stack(begin, size))));
      begin += std::max(size, 1);
    }
    differing.stack &= ~claims.stack;
    flow_.reach(*old_path.end, differing);
    return all;
  }

  Counterexample counterexample(Position cut, const Obligation& obligation, const Assignment& witness) {
    Counterexample found{.cut = cut};
    const std::vector<std::uint64_t> state = values_of(terms_, obligation.state, witness);
    std::copy_n(state.begin(), kRegisterCount, found.registers.begin());
    std::copy_n(state.begin() + kRegisterCount, kStackSlots, found.slots.begin());
    for (const std::vector<Term>& path : obligation.paths) {
      const std::vector<std::uint64_t> values = values_of(terms_, path, witness);
      if (values.front() == 0) continue;
      for (std::size_t i = 1; i < values.size(); i += 3)
        found.trace.push_back({values[i], values[i + 1], values[i + 2]});
    }
    return found;
  }

  const TypedCode& before_;
  const Rules& rules_;
  Solver& solver_;
  bool is_repair_;
  bool has_models_;
  bool drops_reads_;
  bool drops_repeats_;
  bool writes_packet_;
  Alignment alignment_;
  DifferenceFlow flow_;
  Terms terms_;
  bool trusts_frozen_data_ = true;
  bool met_frozen_data_ = false;
  const MergedSites* sites_ = nullptr;
  std::map<Position, Obligation> obligations_;
  /// What the new code's accesses and calls were taken to touch, each time that they ran.
  std::vector<std::pair<Position, Footprint>> footprints_;
  std::map<Position, Position> stood_for_;
};

}  // namespace

std::string describe(const Failure& failure) {
  if (const auto* refused = std::get_if<Refused>(&failure)) return refused->what();
  if (const auto* found = std::get_if<Counterexample>(&failure)) {
    return fmt::format("the two versions can differ after the cut at {}", found->cut);
  }
  return std::get<TimedOut>(failure).what();
}

Verdict Checker::check(const Proved& so_far, const Step& step) {
  const TypedCode& before = *so_far.code();
  if (const auto problem = form_problem(before, step, rules_)) return Refused{*problem};
  Revision revision(before.code(), step);
  if (const auto problem = layout_problem(revision.code)) return Refused{*problem};
  revision.tidy_labels();
  auto after = std::make_shared<const TypedCode>(std::move(revision.code), before, revision.sources);
  if (step.name == kInliningStep || step.name == kCallInliningStep) {
    if (!(is_repair(step) ? is_valid_inlining(before, step) : is_valid_call_inlining(before, step, rules_)))
      return Refused{"it is not the callee's code, in a frame of its own"};
    if (endangers_spills(before, *after)) return Refused{"it moves the spills of a fast call"};
    return so_far.followed_by(step, std::move(after));
  }
  if (const auto problem = safety_problem(before, *after, deepest_frame(before, step))) return Refused{*problem};
  const std::vector<LoaderShape> lost = lost_shapes(before, *after);
  std::optional<MergedSites> merged;
  if (!lost.empty() && (step.move || !merged.emplace(before, *after, revision.sources).accounts_for(lost))) {
    return Refused{
        fmt::format("it breaks up or removes {}, which loaders look for", lost.front().describe(before.environment()))};
  }
  if (step.move) return so_far.followed_by(step, std::move(after));

  const auto run = [&](Simulation& simulation) -> std::optional<Failure> {
    if (merged) simulation.compare_sites(*merged);
    if (auto failure = simulation.prove()) return failure;
    if (simulation.vouches_for(*after, revision.sources)) return std::nullopt;
    return Refused{"it changes the kind of memory that an instruction seems to use"};
  };
  Simulation simulation(before, step, rules_, solver_);
  std::optional<Failure> failure = run(simulation);
  // Only the terms show that a load is of frozen data, and they may show it in one version alone. And a load from
  // which a loader predicts a branch must stay. In both cases it is compared as an event, like any other.
  if (simulation.has_met_frozen_data() && (failure || (!merged && loses_prediction(before, *after)))) {
    Simulation cautious(before, step, rules_, solver_);
    cautious.distrust_frozen_data();
    failure = run(cautious);
  }
  if (failure) return std::move(*failure);
  return so_far.followed_by(step, std::move(after));
}

std::optional<Failure> Checker::probe(const TypedCode& before, const Step& step, Position cut) {
  return Simulation(before, step, rules_, solver_).prove_from(cut);
}

}  // namespace bpftrim
