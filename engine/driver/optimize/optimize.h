#pragma once

#include "driver/command.h"
#include "driver/declared_workloads.h"
#include "driver/report.h"
#include "formats/rewrites/updates.h"
#include "workload/workload.h"

namespace bpftrim {

struct OptimizeOptions {
  /// For the search and its proofs. The time that kernels take is not counted.
  std::chrono::duration<double> time{60};
  /// For everything.
  Clock::time_point deadline = Clock::time_point::max();
  /// An ISA level of 0 stands for that of each group.
  Settings settings{.rules = {.isa = 0}};
  CostProfile costs;
  /// Shell patterns for the names and sections of functions to leave alone.
  std::vector<std::string> exclude;
  /// What the kernels load under. See `plan_setups`.
  std::vector<NamedSetup> setups;
  /// What the goal of latency times each input on. Without these it uses one plain packet.
  std::vector<Workload> workloads;
  LoadSetup setup_to_run_under;
  /// A pattern. Empty for the entry programs.
  std::string programs_to_run;
  /// By the index of an input. Where it has any, they take the place of the three above.
  std::map<std::size_t, std::vector<DeclaredRun>> declared_runs;
  std::uint64_t seed = 1;
  std::size_t threads = 1;
  Shard shard;
};

struct OptimizeResult {
  /// One for each input.
  std::vector<Bytes> objects;
  /// The run's own file as it was read, with `changes` made.
  RewriteFile rewrites;
  OptimizeReport report;
  GroupChanges changes;
};

/// Throws InputError for options that do not fit the inputs, such as a pattern that matches nothing.
void validate(const OptimizeOptions& options, const std::vector<Input>& inputs);

/// `earlier` holds rewrite files to start from. The first is the run's own: what it has for other objects is kept in
/// the result's, and a fault in it throws. A fault in the others is a warning in the report.
OptimizeResult optimize(const std::vector<Input>& inputs, const OptimizeOptions& options,
                        const std::vector<RewriteFile>& earlier, const Kernels& kernels, const Observer& observer);

}  // namespace bpftrim
