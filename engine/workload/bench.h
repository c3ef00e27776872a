#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bpf/cost_profile.h"
#include "elf/object.h"
#include "workload/comparison.h"

namespace bpftrim {

/// The nanoseconds of one run of a program by a cost profile, guessing that every branch goes each way half of the
/// time. A subprogram counts as often as it is called, and a callback once. What helpers and tail calls do is not
/// counted. Nothing if the program reaches a function that could not be decoded.
std::optional<double> estimate_time(const Object& object, std::size_t program, const CostProfile& profile);

/// An old and a new version of one program.
struct ProgramPair {
  std::string name;
  Contestant before;
  Contestant after;
};

struct Pairing {
  /// Never empty.
  std::vector<ProgramPair> pairs;
  /// The names of chosen programs that only one object has.
  std::vector<std::string> only_before;
  std::vector<std::string> only_after;
};

/// Matches programs by name, or the only program of each object whatever they are called. Unless `pattern` is empty,
/// only those whose name or section matches it. Throws InputError if no pair is left.
Pairing pair_programs(const Object& before, const Object& after, const std::string& pattern,
                      const LoadSetup& setup = {});

/// Leaves only the pairs whose old version is one of the `entry_programs`, unless there is no such pair.
void keep_entries(Pairing& pairing, const Workload& workload);

struct BenchResult {
  std::string program;
  /// In nanoseconds. Nothing where it is neither measured nor can be estimated.
  std::optional<double> before;
  std::optional<double> after;
  /// Set if the times are measured. Otherwise they are the cost profile's estimate, for the reason in `obstacle`.
  std::optional<Difference> difference;
  std::size_t rounds = 0;
  std::string obstacle;
  /// Whether both versions ran on the workload, and what they disagreed on.
  bool was_run = false;
  std::optional<std::string> disagreement;
  /// Set if that version was counted, which an emulated kernel can do too.
  std::optional<HelperCalls> calls_before;
  std::optional<HelperCalls> calls_after;
  /// Why a version that ran was not counted.
  std::string count_obstacle;
  /// The functions of the old version that ran, if it was counted.
  std::optional<std::set<std::size_t>> functions_run;
  bool is_tracer = false;
  /// As in `Workload`.
  std::string workload;
  bool is_captured = false;
  /// By the cost profile, even where the times are measured.
  std::optional<double> estimate_before;
  std::optional<double> estimate_after;
};

/// Counts and times both versions with all that they tail-call.
/// Measures where the kernel can before its deadline, and else estimates. `kernel` may be null.
BenchResult bench(const ProgramPair& pair, const Workload& workload, Kernel* kernel, const CostProfile& costs,
                  const TimeLimit& limit = {});

}  // namespace bpftrim
