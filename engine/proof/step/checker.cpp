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
// The typing rules hold of code that a verifier accepts, but none sees the code between two steps. A step could
// compute a pointer in a way that gives it the wrong kind, for the next step to rely on and a third to undo. So the
// new code's own types must not say more of any access or call than the old code's types did in the proof.

#include "proof/step/checker.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "bpf/encoding.h"
#include "bpf/environment.h"
#include "bpf/helpers.h"
#include "proof/step/machine.h"
#include "proof/step/safety.h"

namespace bpftrim {
namespace {

constexpr std::size_t kMaxPaths = 64;

struct Path {
  SymbolicMachine machine;
  std::size_t line = 0;
  std::size_t length = 0;
  /// Terms that are all 1 when this path is taken.
  std::vector<Term> conditions;
  /// Three terms a line, as in `Counterexample::Observed`.
  std::vector<Term> trace;
  bool has_atomic = false;
  /// Its calls that the verifier may patch, and its arithmetic on what may be arena pointers.
  std::vector<const Line*> patched;
  /// The cut that it ends at. None for the exit.
  std::optional<Position> end;
};

struct Differences {
  RegSet registers = 0;
  StackSet stack;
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
      : before_(before), step_(step), rules_(rules), solver_(solver), alignment_(before.code(), before.graph(), step) {}

  /// Proves the code from `first` on: all that follows, or only up to the next cuts.
  std::optional<Failure> prove(Position first, bool follows_on) {
    if (!alignment_.before.marks.contains(first)) return Refused{"it has no such cut"};
    reach(first, {});
    do {
      const Position cut = pending_.extract(pending_.begin()).value();
      if (!relate(cut)) return Refused{fmt::format("it has a loop or too many paths after the cut at {}", cut)};
    } while (follows_on && !pending_.empty());

    for (const auto& [cut, obligation] : obligations_) {
      const Solution solution = solver_.satisfy(terms_, obligation.broken);
      if (solution.satisfiable == Satisfiable::Yes) return counterexample(cut, obligation, solution.witness);
      if (solution.satisfiable != Satisfiable::No) return TimedOut{};
    }
    return std::nullopt;
  }

  /// After the proof: whether all that the types of `after` say of its accesses and calls follows from the old types.
  [[nodiscard]] bool vouches_for(const TypedCode& after) const {
    Position at = 0;
    for (const Line& line : alignment_.after.lines) {
      if (line.insn == nullptr || line.insn->op == Op::Label) continue;
      while (after[at].op == Op::Label) ++at;
      const Footprint& claimed = after.footprint(at++);
      if (claimed.space == Space::None && !may_be_narrowed(*line.insn)) continue;
      const auto follows_from = [&](const Footprint& seen) {
        return claimed.space == Space::None ? claimed.is_wide == seen.is_wide : claimed.follows_from(seen);
      };
      if (!line.is_changed && !follows_from(before_.footprint(line.insn - before_.code().data()))) return false;
      const auto [first, last] = footprints_.equal_range(&line);
      if (!std::all_of(first, last, [&](const auto& seen) { return follows_from(seen.second); })) return false;
    }
    return true;
  }

 private:
  [[nodiscard]] bool may_be_narrowed(const Insn& insn) const {
    return insn.op == Op::Alu && has_arena_mark(before_.environment());
  }

  [[nodiscard]] const Cut& claims_at(Position cut) const {
    static const Cut none;
    const auto found = step_.certificate.find(cut);
    return found == step_.certificate.end() ? none : found->second;
  }

  void reach(Position cut, const Differences& more) {
    const auto [entry, is_new] = differences_.try_emplace(cut);
    Differences& known = entry->second;
    if (is_new || (more.registers & ~known.registers) != 0 || (more.stack & ~known.stack).any()) pending_.insert(cut);
    known.registers |= more.registers;
    known.stack |= more.stack;
  }

  /// The same code from the same state needs no proof, unless it has to establish a claim.
  bool is_trivial(Position cut) {
    const Differences& differing = differences_.at(cut);
    if (differing.registers != 0 || differing.stack.any() || !claims_at(cut).registers.empty()) return false;
    const auto successors = alignment_.unchanged_successors(cut);
    if (!successors || std::ranges::any_of(*successors, [&](Position next) { return claims_at(next) != Cut{}; }))
      return false;
    for (const Position next : *successors) reach(next, {});
    return true;
  }

  /// States the obligation of one cut, and passes differences on to the next cuts.
  bool relate(Position cut) {
    if (is_trivial(cut)) return true;
    if (!before_.is_reachable(cut)) return false;
    SymbolicMachine start(terms_, before_.types_at(cut), before_.environment(), rules_);
    for (const HeldAddress& held : claims_at(cut).addresses) start.hold_address(held.reg, before_[held.line]);
    const auto old_paths = paths_from(alignment_.before, cut, start);
    if (!old_paths) return false;
    const Differences& differing = differences_.at(cut);
    SymbolicMachine other = start.counterpart(differing.registers, differing.stack, claims_at(cut));
    // An atomic add may stand for plain accesses only where the old code has no atomic operation that it could lose.
    if (rules_.atomic_add && std::ranges::none_of(*old_paths, &Path::has_atomic)) other.split_atomic_adds();
    const auto new_paths = paths_from(alignment_.after, cut, other);
    if (!new_paths) return false;

    std::vector<Term> assumed;
    for (const Fact& fact : claims_at(cut).facts) assumed.push_back(holds(start, fact));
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
      return true;
    }
    for (Reg reg = 0; reg < kRegisterCount; ++reg) obligation.state.push_back(start.get(reg));
    for (int slot = 0; slot < kStackSlots; ++slot) obligation.state.push_back(start.read(Place::on_stack(slot * 8, 8)));
    obligations_[cut] = std::move(obligation);
    return true;
  }

  std::optional<std::vector<Path>> paths_from(const Listing& listing, Position cut, const SymbolicMachine& start) {
    std::vector<Path> paths;
    paths.reserve(2);
    paths.push_back({start, listing.marks.at(cut) + 1});
    for (std::size_t i = 0; i < paths.size(); ++i) {
      for (bool runs = true; runs;) {
        Path& path = paths[i];
        if (paths.size() > kMaxPaths || ++path.length > listing.lines.size()) return std::nullopt;
        const Line& line = listing.lines.at(path.line++);
        runs = line.insn != nullptr && line.insn->op != Op::Exit;
        if (line.insn == nullptr) {
          path.end = line.cut;
        } else if (auto jumping = run(path, *line.insn, listing)) {
          paths.push_back(std::move(*jumping));
        } else {
          note(path, line, listing);
        }
      }
      paths[i].machine.finish();
    }
    return paths;
  }

  /// For a line that has just run.
  void note(Path& path, const Line& line, const Listing& listing) {
    const Insn& insn = *line.insn;
    const Footprint& footprint = path.machine.footprint();
    if (may_be_patched_by_site(insn, before_.environment()) || (insn.op == Op::Alu && footprint.is_wide))
      path.patched.push_back(&line);
    if (&listing == &alignment_.after && (insn.accesses_memory() || insn.op == Op::Call || may_be_narrowed(insn)))
      footprints_.emplace(&line, footprint);
  }

  /// Runs one line. At a conditional jump `path` goes straight on, and the path that jumps is returned.
  std::optional<Path> run(Path& path, const Insn& insn, const Listing& listing) {
    const auto observe = [&](Reg reg) { path.trace.push_back(reg == kNoReg ? Terms::kFalse : path.machine.get(reg)); };
    observe(insn.dst);
    observe(insn.src);
    if (!insn.is_conditional()) path.machine.run(insn);
    observe(insn.dst);
    path.has_atomic |= insn.op == Op::Atomic;
    if (insn.op == Op::Jump) path.line = listing.labels.at(insn.label);
    if (!insn.is_conditional()) return std::nullopt;
    const Term taken = path.machine.decide(insn);
    Path jumping = path;
    jumping.line = listing.labels.at(insn.label);
    jumping.conditions.push_back(taken);
    path.conditions.push_back(terms_.negate(taken));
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
    return std::ranges::equal(old_path.patched, new_path.patched, [&](const Line* old_line, const Line* line) {
      const Insn* meant = line->is_changed ? stood_for_.try_emplace(line, old_line->insn).first->second : line->insn;
      return meant == old_line->insn;
    });
  }

  /// Holds if two paths look the same from outside, and establish the relation at the cut where they end.
  Term match(const Path& old_path, const Path& new_path, const std::vector<Term>& assumed) {
    if (old_path.end != new_path.end) return Terms::kFalse;
    Term all = new_path.machine.behaves_as(old_path.machine);
    if (all == Terms::kFalse || !keeps_patched_lines(old_path, new_path)) return Terms::kFalse;
    if (!old_path.end) return all;

    const SymbolicMachine& before = old_path.machine;
    const SymbolicMachine& after = new_path.machine;
    const Cut& claims = claims_at(*old_path.end);
    for (const Fact& fact : claims.facts) {
      const Term truth = holds(before, fact);
      if (std::ranges::count(assumed, truth) == 0) all = terms_.both(all, truth);
    }
    for (const HeldAddress& held : claims.addresses)
      all = terms_.both(all, terms_.equal(before.get(held.reg), before.address(before_[held.line])));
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
    for (int begin = 0; claimed.any() && begin < kStackSize;) {
      int size = 0;
      while (size < 8 && begin + size < kStackSize && claimed[begin + size]) ++size;
      if (size > 0)
        all = terms_.both(
            all, terms_.equal(after.read(Place::on_stack(begin, size)), before.read(Place::on_stack(begin, size))));
      begin += std::max(size, 1);
    }
    differing.stack &= ~claims.stack;
    reach(*old_path.end, differing);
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
  const Step& step_;
  const Rules& rules_;
  Solver& solver_;
  Alignment alignment_;
  Terms terms_;
  std::map<Position, Differences> differences_;
  std::set<Position> pending_;
  std::map<Position, Obligation> obligations_;
  /// What the new code's accesses and calls were taken to touch, each time that they ran.
  std::multimap<const Line*, Footprint> footprints_;
  std::map<const Line*, const Insn*> stood_for_;
};

}  // namespace

std::string describe(const Failure& failure) {
  if (const auto* refused = std::get_if<Refused>(&failure)) return refused->what();
  if (const auto* found = std::get_if<Counterexample>(&failure)) {
    return fmt::format("the two versions can differ after the cut at {}", found->cut);
  }
  return std::get<TimedOut>(failure).what();
}

Proved::Proved(Environments& environments, std::size_t function) {
  // The pointer keeps its object alive, so that no other function can get its address.
  const auto object = std::make_shared<Object>(environments.object());
  function_ = {object, &object->functions().at(function)};
  original_ = code_ =
      std::make_shared<TypedCode>(function_->code, std::make_shared<Environment>(environments.of(function)));
}

Proved Proved::followed_by(const Step& step, std::shared_ptr<const TypedCode> code) const {
  auto steps = std::make_shared<Steps>(*steps_);
  steps->push_back(std::make_shared<Step>(Step{.edits = step.edits, .move = step.move}));
  Proved next = *this;
  next.code_ = std::move(code);
  next.steps_ = std::move(steps);
  return next;
}

Proved Proved::after(std::size_t count) const {
  if (count >= steps_->size()) return *this;
  Proved earlier = *this;
  earlier.steps_ = std::make_shared<Steps>(steps_->begin(), steps_->begin() + count);
  Code code = original_->code();
  for (const auto& step : *earlier.steps_) code = stepped(code, *step);
  earlier.code_ = std::make_shared<TypedCode>(std::move(code), original_->shared_environment());
  return earlier;
}

Bytes with_proved_code(const Object& object, const ProvedBodies& bodies) {
  std::map<std::size_t, Code> code;
  for (const auto& [index, proved] : bodies) {
    require(proved.is_of(object.functions().at(index)), "a proof is of another function");
    code[index] = proved.code()->code();
  }
  return object.with_code(code);
}

Verdict Checker::check(const Proved& so_far, const Step& step) {
  const TypedCode& before = *so_far.code();
  if (const auto problem = form_problem(before, step, rules_)) return Refused{*problem};
  // Edits may leave code whose labels cannot be tidied. A move has no edits, but may put a jump out of reach.
  Code code = step.move ? stepped(before.code(), step) : edited(before.code(), step.edits);
  if (const auto problem = encoding_problem(code)) return Refused{*problem};
  auto after = std::make_shared<const TypedCode>(with_tidy_labels(std::move(code)), before.shared_environment());
  if (const auto problem = safety_problem(before, *after)) return Refused{*problem};
  if (step.move) return so_far.followed_by(step, std::move(after));
  Simulation simulation(before, step, rules_, solver_);
  if (auto failure = simulation.prove(0, true)) return std::move(*failure);
  if (!simulation.vouches_for(*after)) return Refused{"it changes the kind of memory that an instruction seems to use"};
  return so_far.followed_by(step, std::move(after));
}

std::optional<Failure> Checker::probe(const TypedCode& before, const Step& step, Position cut) {
  return Simulation(before, step, rules_, solver_).prove(cut, false);
}

}  // namespace bpftrim
