#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "elf/object.h"
#include "kernel/images/source.h"
#include "kernel/processor.h"
#include "kernel/setup.h"
#include "kernel/trial.h"
#include "support/deadline.h"
#include "support/files.h"

namespace bpftrim {

/// An instruction of an object: an index of `Object::functions()`, and a slot from that function's start.
struct CodePlace {
  std::size_t function = 0;
  std::uint32_t slot = 0;
  auto operator<=>(const CodePlace&) const = default;
};

/// An instruction on the verifier's way to a refusal, with states in the kernel's own words, such as
/// "R0_w=scalar(umax=255) fp-8=mmmm????". Each is empty where the log has none.
struct PathStep {
  CodePlace place;
  /// The whole state. It is printed at the start, for some accesses, and where the verifier takes up the second way of
  /// a branch.
  std::string before;
  /// What the instruction read or changed. Linux 5.10 prints the whole state, and only after a branch.
  std::string after;
};

constexpr std::size_t kLongestPath = 4096;

/// What the verifier spent on one instruction.
struct InstructionWork {
  CodePlace place;
  /// How often it came here. The sum over a program is its count of verified instructions.
  std::uint32_t visits = 0;
  /// How many of those visits ended a path, because an earlier state covered it.
  std::uint32_t prunes = 0;
  /// How often it could not decide this branch, and came back for the second way. A verifier that joins states
  /// gives neither this figure nor the next.
  std::uint32_t forks = 0;
  /// The work that it doubles: each time, the visits that followed from the cheaper of its two ways. That is next to
  /// nothing where the ways soon merge, or one of them leaves.
  std::uint32_t fork_visits = 0;
};

inline std::uint64_t total_visits(const std::vector<InstructionWork>& work) {
  std::uint64_t total = 0;
  for (const InstructionWork& each : work) total += each.visits;
  return total;
}

/// The slots from `begin` up to `end` of one of the object's functions.
struct SlotRange {
  std::size_t function = 0;
  std::uint32_t begin = 0;
  std::uint32_t end = 0;
  bool operator==(const SlotRange&) const = default;
};

/// How the reason starts where a kernel was built without something that the program needs.
constexpr std::string_view kKernelLacks = "this kernel lacks ";

struct LoadResult {
  bool loaded = false;
  /// Why not, in one line: the verifier's complaint, or the loader's.
  std::string reason;
  /// The end of the verifier's log, if it refused.
  std::string log;
  std::uint32_t verified_instructions = 0;
  std::uint32_t jit_bytes = 0;
  /// The program type that this verdict is for, such as "xdp". Where the section name leaves it open, several are
  /// tried.
  std::string type;
  /// Where only the application knows the inner map of a map of maps, several are tried too. This names the one taken.
  std::string inner_map;
  /// The kernel was absent, or is not for this object or this setup, so this is neither an acceptance nor a refusal.
  bool is_unanswered = false;
  /// The verifier ran out of time on this program, or the kernel was built without something that it needs. So it is
  /// not loaded, and not refused either.
  bool is_undecided = false;
  /// The end of the path on which the verifier refused, with the refused instruction last. It is empty for a refusal of
  /// the program as a whole, as for its stack or its count of verified instructions.
  std::vector<PathStep> path;
  /// Of a path that is longer than `kLongestPath`, up to as many steps from its start.
  std::vector<PathStep> path_start;
  /// From `Kernel::count_work`: the instructions that were visited, in the order of their places.
  std::vector<InstructionWork> work;
  /// From `Kernel::note_walks`, if it loaded: the code that the verifier walked, as opposed to what it found to be dead
  /// and never checked.
  std::vector<SlotRange> walked;

  [[nodiscard]] bool ran_out_of_time() const { return is_undecided && !reason.starts_with(kKernelLacks); }
  [[nodiscard]] std::optional<CodePlace> refused_at() const {
    return path.empty() ? std::nullopt : std::optional(path.back().place);
  }
};

inline std::vector<LoadResult> no_answers(const std::string& kernel, std::size_t count) {
  return {count, LoadResult{.reason = kernel + " gave no answer", .is_unanswered = true}};
}

/// Whether a changed program loads in the setting that its original did. Loading as another type proves nothing.
inline bool loads_alike(const LoadResult& original, const LoadResult& changed) {
  return changed.loaded && changed.type == original.type && changed.inner_map == original.inner_map;
}

struct TestOutput {
  std::uint32_t result = 0;
  Bytes packet;
  Bytes context;
  bool operator==(const TestOutput&) const = default;
};

struct TestRun {
  /// One for each input.
  std::vector<TestOutput> outputs;
  /// What the maps and globals hold afterwards, sorted, without constants and the array entries that are all zero.
  /// The records of a queue, a stack or a ring buffer are in the order in which they come out.
  std::vector<MapEntry> maps;
  bool operator==(const TestRun&) const = default;
};

struct Timing {
  /// The mean over the inputs of what one run takes beyond `overhead`. Never negative.
  double nanoseconds = 0;
  /// What the same measurement gives for a program that only returns.
  double overhead = 0;
  std::uint64_t runs = 0;
};

/// A real kernel, asked through libbpf. Nothing is attached or pinned. Failures of the kernel as such, as opposed to
/// its verdicts, throw EnvironmentError. Calls from several threads take turns.
class Kernel {
 public:
  Kernel() = default;
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;
  virtual ~Kernel() = default;

  /// As the user named it, such as "host".
  [[nodiscard]] virtual std::string name() const = 0;
  /// As `uname -r` prints it.
  [[nodiscard]] virtual std::string release() const = 0;
  [[nodiscard]] virtual const Machine& machine() const { return host_machine(); }
  /// Whether it runs on an emulated processor, where times mean nothing.
  [[nodiscard]] virtual bool is_emulated() const { return false; }
  /// What it runs on. The JIT's code differs with that.
  [[nodiscard]] virtual std::string processor() const {
    return is_emulated() ? std::string(kEmulatedProcessor) : host_processor();
  }
  /// Only an `OptionalKernel` does not, so that no figure depends on it.
  [[nodiscard]] virtual bool runs_programs() const { return true; }
  /// Whether nothing may be claimed for it. Only an `OptionalKernel` can be absent.
  [[nodiscard]] virtual bool is_absent() const { return false; }

  /// Whether the objects that were compiled for a machine, or with null for any, are sent to it. By default all are.
  [[nodiscard]] bool takes(const Machine* machine) const { return !audience_ || audience_->contains(machine); }
  [[nodiscard]] bool takes(const Object& object) const { return !audience_ || takes(compiled_for(object.btf())); }
  void take_only(std::set<const Machine*> machines) { audience_ = std::move(machines); }

  /// Is told each program that the verifier starts on, from the thread that asked.
  using LoadListener = std::function<void(const Function&)>;
  virtual void listen(const LoadListener& /*listener*/) {}

  /// The verdict on each of `programs`, which index `object.functions()`. No program's verdict depends on another's.
  /// Throws InputError if `match_setup` does.
  std::vector<LoadResult> load(const Object& object, const std::vector<std::size_t>& programs,
                               const LoadSetup& setup = {}) {
    return do_load(object, programs, setup);
  }

  /// As `load`, with the `work` of each program that the verifier began on, whatever the verdict. A guest takes about
  /// half as long again. The host has to write a log of every path, and its count stops where that reaches 1 GiB.
  virtual std::vector<LoadResult> count_work(const Object& object, const std::vector<std::size_t>& programs,
                                             const LoadSetup& setup) {
    return do_load(object, programs, setup);
  }

  /// As `load`, with what was `walked` of each program.
  virtual std::vector<LoadResult> note_walks(const Object& object, const std::vector<std::size_t>& programs,
                                             const LoadSetup& setup) {
    return do_load(object, programs, setup);
  }

  /// Loads a program with fresh maps, prepares them as the trial says, and runs it once on each input in turn. Maps of
  /// maps hold what the object initializes them with. Throws CannotRun if the program or a target of its tail calls
  /// does not load, and InputError if its type cannot be run, or an entry or an input does not fit.
  TestRun run_trial(const Object& object, std::size_t program, const Trial& trial, const LoadSetup& setup = {}) {
    return do_test_run(object, program, trial, setup);
  }
  /// The same for a trial that has only entries and inputs.
  TestRun test_run(const Object& object, std::size_t program, const std::vector<MapEntry>& entries,
                   const std::vector<TestInput>& inputs, const LoadSetup& setup = {}) {
    return do_test_run(object, program, {entries, inputs}, setup);
  }

  /// What a program does in a first round of the inputs, and in the steady state that `time` sees. It runs a copy with
  /// counters, which costs a verifier about half as much again and up to 16 bytes of each frame. Throws as `run_trial`
  /// does, also if only that copy does not load, and InputError if there are no inputs.
  virtual RunProfile count(const Object& /*object*/, std::size_t /*program*/, const Trial& /*trial*/,
                           const LoadSetup& /*setup*/) {
    throw CannotRun("kernel " + name() + " counts no runs");
  }

  /// One sample of a program's speed, from a fresh load that is prepared as for `run_trial`. It takes about 10 ms, or
  /// 4 runs on each input if that is longer. Throws as `run_trial` does, if there are no inputs, and for a
  /// type whose runs the kernel does not time.
  ///
  /// The kernel's own repetition would feed a program the packet and context that its last run left. So every run is
  /// a system call of its own on a fresh copy, and the kernel's clock readings around the program are averaged, which
  /// resolves fractions of a nanosecond. The inputs take turns, as traffic does, and so does an empty program, whose
  /// time is subtracted. Runs that an interrupt has lengthened are left out. Maps keep what the runs put into them,
  /// but for the records that an application would read.
  ///
  /// The processor overlaps the end of a program with the clock reading, so times come out lower than in a tight loop,
  /// by a constant that drops out of differences. Where the code lies can shift a sample by several nanoseconds, so
  /// each has a random address.
  Timing time(const Object& object, std::size_t program, const Trial& trial, const LoadSetup& setup = {}) {
    return do_time(object, program, trial, setup);
  }

 private:
  virtual std::vector<LoadResult> do_load(const Object& object, const std::vector<std::size_t>& programs,
                                          const LoadSetup& setup) = 0;
  virtual TestRun do_test_run(const Object& object, std::size_t program, const Trial& trial,
                              const LoadSetup& setup) = 0;
  virtual Timing do_time(const Object& object, std::size_t program, const Trial& trial, const LoadSetup& setup) = 0;

  std::optional<std::set<const Machine*>> audience_;
};

/// Why this process cannot load programs into the running kernel, if it cannot.
std::optional<std::string> host_kernel_problem();

/// The host, or any other kernel booted in QEMU, where it runs until the result is destroyed. Throws InputError for an
/// unknown version or a damaged image, and EnvironmentError if the kernel cannot be used, fetched or started.
///
/// Every question after the deadline throws DeadlinePassed. A guest also gives up a download, a boot or an answer then,
/// within a second. The host finishes the request that it has begun.
std::unique_ptr<Kernel> open_kernel(const KernelSource& source, Deadline deadline = {});
inline std::unique_ptr<Kernel> open_kernel(const std::string& name, Deadline deadline = {}) {
  return open_kernel(parse_kernel(name), deadline);
}

}  // namespace bpftrim
