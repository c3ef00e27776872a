#pragma once

#include <functional>

#include "kernel/loader/map_set.h"
#include "kernel/loader/path_counters.h"
#include "kernel/loader/record_reader.h"
#include "kernel/loader/stand_in.h"

namespace bpftrim {

/// The mean over the inputs, each of which has as many readings. Those that are far above the usual time of their input
/// are left out, but no more than interrupts can explain: the rest are a slow path of the program.
double undisturbed_mean(std::vector<std::vector<std::uint32_t>> readings);

/// Loads the programs of a job's trial, with the changes that its purpose needs, and runs them.
class TrialRunner {
 public:
  /// Requires a job with a trial, which must outlive it.
  explicit TrialRunner(const Job& job);

  /// Verifies a program of the job, whose maps are bound, and keeps it if it loads. Throws Refusal.
  LoadResult load(std::size_t index, const Submission& program);
  [[nodiscard]] bool has_loaded(std::size_t index) const { return static_cast<bool>(programs_.at(index).loaded); }

  /// Requires that all have loaded. `empty` is like the first, and only returns. Throws InputError.
  void run(MapSet& maps, const Submission& empty, JobResult& result);

 private:
  struct Program {
    Descriptor loaded;
    /// For a tracing program.
    std::optional<PatchedProgram> stand_in;
    std::optional<PathCounters> counters;

    /// Since the last time, as means over so many runs.
    RunCounts take_counts(std::size_t runs);
  };

  LoadResult load(Program& program, Submission submission, bool is_entry);
  void add_spacers();
  void run_here(MapSet& maps, const Program& empty, JobResult& result);
  /// Returns the nanoseconds.
  std::uint32_t run_once(const Program& program, const TestInput& input) const;  // NOLINT(modernize-use-nodiscard)
  void run_round() const;
  [[nodiscard]] Timing time(const Program& empty) const;
  void count(JobResult& result);

  const Job& job_;
  const Trial& trial_;
  std::optional<HookStandIn> hook_;
  bool takes_from_queues_ = false;
  std::optional<RecordReader> reader_;
  std::vector<Descriptor> spacers_;
  std::vector<Program> programs_;
};

}  // namespace bpftrim
