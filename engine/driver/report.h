#pragma once

#include <optional>
#include <string>
#include <vector>

#include "driver/gains.h"
#include "driver/kernel_check.h"
#include "driver/optimize/agenda.h"
#include "proof/checking.h"
#include "workload/bench.h"

namespace bpftrim {

inline KernelName name_of(const Kernel& kernel) { return {kernel.name(), kernel.release(), kernel.processor()}; }
std::vector<KernelName> names_of(const Kernels& kernels);

struct SkippedFunction {
  std::string name;
  std::string reason;
};
std::vector<SkippedFunction> skipped_functions(const Input& input);

/// Lines that were added or changed so that a verifier can see that a program is safe.
struct RepairNote {
  /// The step's name without its prefix, such as "bound".
  std::string kind;
  std::string function;
  std::optional<SourceLine> source;
  int slots = 0;
};

/// An `UnsafeRun`, in the terms of the source.
struct UnsafeNote {
  std::string function;
  std::optional<SourceLine> source;
  UnsafeRun run;

  static UnsafeNote of(const Object& object, UnsafeRun run);
};

enum class Status : std::uint8_t {
  Optimized,
  Unchanged,
  /// The result loads on a kernel, and under a setup, where the original is refused.
  Rescued,
  /// No kernel loads it under any setup, or the deadline came before one was asked, so it stays as compiled.
  Unchecked,
  Excluded,
};

/// What an opt-in that is off would gain under the goal of latency.
struct OptInGain {
  struct Function {
    std::string name;
    int calls = 0;
    /// For each of its runs, by the cost profile.
    double nanoseconds = 0;
  };
  std::string name;
  /// Those that gain most come first.
  std::vector<Function> functions;
  /// Otherwise the time ran out, and it may gain more.
  bool is_complete = true;
};

/// A program's figures include its subprograms. An object's count each function once.
struct OptimizeReport {
  struct SetupVerdicts {
    Verdicts before;
    Verdicts after;
  };
  /// Functions of a program that stay as compiled, because another program which does so calls them too.
  struct HeldBack {
    /// The other one, which is unchecked or excluded.
    std::string program;
    Status status = Status::Unchecked;
    std::vector<std::string> functions;
  };
  struct Program {
    std::string name;
    std::string section;
    Status status = Status::Unchanged;
    std::string reason;
    int slots_before = 0;
    int slots_after = 0;
    int steps = 0;
    /// How many of its compiled instructions are left alone because a kernel refused a step there.
    int banned_slots = 0;
    /// Under the default setup.
    Verdicts before;
    Verdicts after;
    /// One for each of the file's `setups`, or none if the deadline came first.
    std::vector<SetupVerdicts> setups;
    /// It is unchecked because the deadline came before the kernels were asked, and not because they refuse it.
    bool is_late = false;
    std::vector<RepairNote> repairs;
    std::optional<UnsafeNote> unsafe;
    /// Each function is listed once, under the first such program.
    std::vector<HeldBack> held_back;
    std::vector<Gain> gains;
  };
  struct File {
    std::string input;
    std::string output;
    int slots_before = 0;
    int slots_after = 0;
    std::vector<Program> programs;
    std::vector<SkippedFunction> skipped;
    /// Those that the kernels loaded it under. The first is the default.
    std::vector<NamedSetup> setups;
    /// Nothing if no kernel was asked, or the deadline came first.
    std::optional<std::vector<UnwalkedCode>> unwalked;
    /// With the goal of latency, the time of each program that changed.
    std::vector<BenchResult> latency;
    std::vector<OptInGain> opt_ins;
    std::vector<Gain> gains;
  };
  struct Milestone {
    double seconds = 0;
    int slots = 0;
  };
  struct Effort {
    double search_seconds = 0;
    double kernel_seconds = 0;
    bool converged = false;
    std::uint64_t enumerated = 0;
    std::uint64_t chain_candidates = 0;
    double chain_seconds = 0;
    std::uint64_t solver_queries = 0;
    std::uint64_t cache_hits = 0;
    Coverage coverage;
    /// The total size as the search went on. The last is the result.
    std::vector<Milestone> course;

    /// Adds to `course` if the size has changed, and the time has grown enough to keep the list short.
    void mark(double seconds, int slots);
  };

  std::vector<File> objects;
  std::vector<KernelName> kernels;
  std::vector<std::string> assumptions;
  bool interrupted = false;
  /// The run was not done by its deadline.
  bool deadline_reached = false;
  Effort effort;
  Goal goal = Goal::Size;
  Shard shard;
  /// What was wrong with the files to reuse, and which stored steps were left out or dropped.
  std::vector<std::string> warnings;
};

/// What `apply` did, or what `verify` found.
struct ReplayReport {
  struct File {
    std::string input;
    std::string output;
    int slots_before = 0;
    int slots_after = 0;
    int steps = 0;
    std::vector<std::string> stale_groups;
    std::vector<RefusedGroup> refused_groups;
  };
  /// A fusion or a specialization.
  struct Derived {
    std::string name;
    std::vector<std::string> inputs;
    /// Several for a filter in parts.
    std::vector<std::string> outputs;
    /// The inputs whose code is not what it was recorded for.
    std::vector<std::string> changed_inputs;
    /// What each program holds and which slots are fixed, or which maps and constants are built in, a phrase each.
    std::vector<std::string> facts;
    int steps = 0;
    std::vector<std::string> stale_groups;
    /// Why a specialization's result is its input as compiled, if it is.
    std::string lapse;
    std::vector<RefusedGroup> refused_groups;
  };

  std::string command;
  Outcome verdict = Outcome::Proved;
  std::string reason;
  std::vector<File> objects;
  std::vector<std::string> assumptions;
  std::vector<Derived> fusions;
  std::vector<Derived> specializations;
};

std::string_view name_of(Status status);

/// How one object fared. `check` is null if no kernel was asked. It has no verdicts on the `restored` programs.
OptimizeReport::File report_on(const Input& input, const std::vector<GroupWork*>& groups, const KernelCheck* check,
                               const std::set<std::size_t>& excluded, const std::set<std::size_t>& restored = {});

}  // namespace bpftrim
