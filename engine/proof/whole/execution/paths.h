#pragma once

#include "bpf/types.h"
#include "proof/whole/execution/behaviour.h"
#include "proof/whole/precautions.h"
#include "smt/solver.h"

namespace bpftrim {

/// What a path counts. Memory that something unknown may have changed has such a count in its address, so that it
/// starts afresh, and what was written before is still compared in the end.
namespace counter {
constexpr const char* kEvents = "events";
constexpr const char* kKernel = "kernel epoch";
constexpr const char* kContext = "context epoch";
constexpr const char* kPacket = "packet epoch";
constexpr const char* kShared = "shared epoch";
/// Once this is not zero, a pointer of unknown descent may point into a map, a global or the packet.
constexpr const char* kExposed = "exposed";
/// Once this is not zero, it may point into the stack too.
constexpr const char* kEscaped = "escaped";
/// Stores whose effect on later loads is not modelled.
constexpr const char* kBlindStores = "blind stores";
}  // namespace counter

/// The state of all the paths that reach one point.
struct MergedState {
  using Frame = std::array<Term, kStackSize>;

  Term guard = Terms::kTrue;
  std::array<Term, kRegisterCount> regs{};
  /// The caller's come first.
  std::vector<Frame> frames;
  /// What is missing is zero.
  std::map<std::string, Term> counters;
};

/// What a run of one program is about.
struct RunSetting {
  const Build* build = nullptr;
  /// The build that it is compared with.
  const Build* other = nullptr;
  const Precautions* precautions = nullptr;
  std::size_t function = 0;
  bool is_old = false;
  bool allows_atomic_add = false;
  /// No verifier has accepted the program, so its accesses may leave their memory.
  bool notes_overruns = false;

  [[nodiscard]] const Function& program() const { return build->functions[function]; }
  [[nodiscard]] Hook hook() const { return program().environment.hook; }
  [[nodiscard]] const std::string& section() const { return program().section; }
};

/// The paths that are being run, and what they have done so far.
class Paths {
 public:
  Paths(Diagrams& diagrams, Inputs& inputs, const RunSetting& setting, Behaviour& behaviour)
      : d(diagrams), inputs(inputs), setting(setting), behaviour(behaviour) {}

  /// Runs `action` on each combination of leaves, with the state's guard narrowed to it, and merges what it returns.
  Term per_case(const TermList& arguments, const std::function<Term(const TermList&)>& action);
  /// Runs `action` on the paths where `condition` holds, if there are any.
  void when(Term condition, const std::function<void()>& action);
  /// Changes a part of the state on the paths that are being run.
  void assign(Term& place, Term value) { place = d.choose(selected_, value, place); }
  /// Joins the paths of `other` to those of `into`.
  void merge(MergedState& into, MergedState other);

  Term count(const std::string& name);
  /// Gives the count as it was.
  Term bump(const std::string& name);

  void raise(RunEvent event);
  /// For something that may read and write all that it can reach.
  void raise_barrier(RunEvent event);
  /// The unknown result of the latest of the things with this name.
  Term result_of(InputSource source);

  /// Ends the paths where `condition` holds. The value is one to go on with until the instruction is over.
  Term give_up(const std::string& reason, Term condition = Terms::kTrue);
  /// Takes the paths that were given up out of the guard.
  void drop_lost_paths();

  Diagrams& d;
  Inputs& inputs;
  const RunSetting& setting;
  Behaviour& behaviour;
  MergedState state;
  /// The instruction that is being run.
  std::size_t function = 0;
  std::uint32_t slot = 0;

 private:
  /// Tells the paths that are being run from the others of the state.
  Term selected_ = Terms::kTrue;
  Term lost_ = Terms::kFalse;
};

/// Symbolic execution: runs a program on all its paths at once, through its subprograms and round its loops, and fills
/// in `behaviour`. The solver tells when a loop cannot go round again. Throws TimedOut.
void execute_symbolically(Diagrams& diagrams, Inputs& inputs, Solver& solver, const RunSetting& setting,
                          Behaviour& behaviour);

}  // namespace bpftrim
