#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "kernel/kernel.h"

// What `adapt/` makes of an object, and `loader/` puts before a kernel. The loader is also built into the init program
// of the guests, so it uses nothing but libbpf, the standard library and these plain values.

namespace bpftrim {

/// One program cannot be loaded, for a reason other than the verifier's. The message becomes its verdict.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A `MapDefinition` as the loader creates it. The targets of `slots` are indices of the job's programs or maps.
struct MapSpec {
  std::string name;
  std::uint32_t type = 0;
  std::uint32_t key_size = 0;
  std::uint32_t value_size = 0;
  std::uint32_t max_entries = 0;
  std::uint32_t flags = 0;
  std::uint64_t extra = 0;
  std::uint32_t btf_key = 0;
  std::uint32_t btf_value = 0;
  /// For a map of maps, one element: the pattern of its values.
  std::vector<MapSpec> inner;
  std::vector<MapSlot> slots;
  /// Whether this is a section of global variables. `initial` then holds its content, or nothing for zeros.
  bool is_section = false;
  Bytes initial;
  /// The verifier takes a section for constant only once it is frozen.
  bool is_frozen = false;
};

/// Program n of a job is the one function of the section with this name followed by n.
constexpr std::string_view kProgramSectionPrefix = "bpftrim/";

/// Whether a trial is for `JobResult::run`, `timing` or `counts`.
enum class TrialPurpose : std::uint8_t { Results, Time, Count };

/// What a program takes from the kernel by name, and a module may have.
struct KernelNeed {
  enum class Kind : std::uint8_t { Symbol, Type, Module };
  Kind kind = Kind::Symbol;
  std::string name;
  auto operator<=>(const KernelNeed&) const = default;
};

struct KernelModule {
  std::string name;
  Bytes file;
};

/// A function of the kernel, as an object declares it.
struct Kfunc {
  /// Without its flavor.
  std::string name;
  /// In the BTF of `Job::elf`.
  std::uint32_t prototype = 0;
  bool is_weak = false;
};

/// The source register of a call, or of the load of an address, whose immediate is an index of `Job::kfuncs`.
constexpr std::uint8_t kKfuncIndex = 15;

struct Job {
  /// Code, externs and BTF for libbpf to link. It defines no maps and no data: its instructions name those by their
  /// index in `maps`, with BPF_PSEUDO_MAP_IDX and BPF_PSEUDO_MAP_IDX_VALUE.
  Bytes elf;
  std::string license;
  std::vector<MapSpec> maps;
  std::vector<ProgramSpec> programs;
  std::vector<Kfunc> kfuncs;
  /// For each program, a job with the one program that it extends. If that has none, one is made up.
  std::vector<Job> extended;
  std::vector<KernelNeed> needs;
  /// A guest inserts these first.
  std::vector<KernelModule> modules;
  /// If set, the first program is run. The others are then the targets of tail calls and the programs of the
  /// warm-ups, which name them by their index here. The trial's slots are in `maps`.
  std::optional<Trial> trial;
  TrialPurpose purpose = TrialPurpose::Results;
  /// For each program of a trial, the first one that is run and leads to it.
  std::vector<std::uint32_t> roots;
  /// The function or the tracepoint that a tracing program is for.
  std::string hook;
  bool notes_walks = false;
  bool counts_work = false;
  bool without_perfmon = false;
  /// Programs on which a guest has hung. They are undecided without another try.
  std::vector<std::uint32_t> given_up;
  /// In a guest, the verifier gives up on a program after so many seconds. Zero for never.
  std::uint32_t time_limit = 0;
};

/// What the verifier did with a linked program.
struct Walk {
  /// For each slot, whether it was walked.
  Bytes slots;
  /// The instruction at `slot` refers to the function that starts at `target`.
  struct Call {
    std::uint32_t slot = 0;
    std::uint32_t target = 0;
  };
  std::vector<Call> calls;
};

/// The means for each slot of a program's linked code.
struct LinkedCounts {
  /// Whether it ran in a warm-up.
  bool is_warmed_up = false;
  /// In the first round of the inputs, and in those after it.
  RunCounts first;
  RunCounts steady;
};

struct JobResult {
  /// Why libbpf could not link the programs, if it could not. Any of them may be to blame, and nothing else is set.
  std::string link_problem;
  /// One for each program. Places are slots of the linked program, until `Adapter::place` has seen them.
  std::vector<LoadResult> verdicts;
  /// The outcome of the trial, if all programs loaded.
  TestRun run;
  Timing timing;
  /// One for each program.
  std::vector<LinkedCounts> counts;
  /// One for each program. Its `slots` are empty unless the job asked for them and the program loaded.
  std::vector<Walk> walks;
  /// The first module that could not be inserted, with the cause.
  std::string module_problem;
};

/// Of two verdicts on one program, the one that the verifier got further with is likelier to be for the right setting.
inline bool gets_further(const LoadResult& a, const LoadResult& b) {
  return std::tie(a.loaded, a.is_undecided, a.verified_instructions) >
         std::tie(b.loaded, b.is_undecided, b.verified_instructions);
}

/// The kernel's function or type that a program with a target is loaded for.
KernelNeed target_of(const ProgramSpec& program, const ProgramType& type);

/// Called with the index of a program of the job, whenever the verifier starts on it anew.
using JobProgress = std::function<void(std::uint32_t)>;

/// Whose kernel it is. Only in a guest of its own does bpftrim attach anything, in order to watch the verifier.
enum class JobSite : std::uint8_t { Host, Guest };

/// Does the job on the running kernel. Throws InputError for a trial that the kernel cannot take.
JobResult run_job(const Job& job, JobSite site, const JobProgress& progress);

}  // namespace bpftrim
