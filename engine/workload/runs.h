#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "kernel/kernel.h"
#include "workload/workload.h"

// How one program is run on a workload, and what it does there.

namespace bpftrim {

/// One version of a program. `program` indexes `object.functions()`.
struct Contestant {
  Object object;
  std::size_t program = 0;
  LoadSetup setup;
  /// If `count_runs` has found which programs the workload reaches, only those are loaded into program arrays.
  std::optional<std::set<std::size_t>> reached;
};

/// What the object's program arrays hold: its initializers and Cilium's tags, and over those the workload's slots. A
/// slot whose map or program the object lacks is passed over.
std::vector<ProgramSlot> filled_slots(const Object& object, const Workload& workload);

/// The program and all functions that it can call or tail-call.
std::set<std::size_t> chain_from(const Object& object, std::size_t program, const std::vector<ProgramSlot>& slots);

/// The programs that no other program leads to by tail calls. Of a cycle that nothing else leads to, all are entries.
std::vector<std::size_t> entry_programs(const Object& object, const Workload& workload);

/// Whether a program of this type, as `LoadResult::type` names it, can be run on packets and timed.
bool runs_on_packets(const std::string& type);

/// Whether it is a kprobe, tracepoint, fentry or similar program. Those run on arguments, and ignore the packets.
bool is_tracer(const Contestant& contestant);

/// Throws InputError if a warm-up names a program that the object lacks.
Trial trial_for(const Contestant& contestant, const Workload& workload);

/// Why this kernel cannot run the program, if it cannot: it refuses the program, or runs none of its type.
std::optional<std::string> run_obstacle(Kernel& kernel, const Contestant& contestant);

struct CountedRuns {
  std::optional<RunProfile> profile;
  /// Why there is none.
  std::string obstacle;
};

/// How often each instruction runs and each helper is called, through subprograms and tail calls, on any kernel. Sets
/// `contestant.reached`. Requires that there is no `run_obstacle`. Throws InputError for a workload that does not fit.
CountedRuns count_runs(Kernel& kernel, Contestant& contestant, const Workload& workload);

}  // namespace bpftrim
