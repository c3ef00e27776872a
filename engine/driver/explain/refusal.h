#pragma once

#include <optional>
#include <span>
#include <string>

#include "driver/explain/path_flow.h"
#include "driver/input.h"
#include "driver/repair/complaints.h"

// From a verifier's complaint and its path to the cause in the source. Each family of causes has a file, and a function
// that returns nothing for a complaint that is not its own.

namespace bpftrim {

/// A program that did not load, with all that is known of it.
class RefusedLoad {
 public:
  /// `release` and `machine` are the kernel's. `hot_spots` may be empty. All must outlive it.
  RefusedLoad(const Input& input, std::size_t program, const LoadResult& verdict, std::string_view release,
              const Machine& machine, std::span<const HotSpot> hot_spots);

  const Input& input;
  std::size_t program;
  const LoadResult& verdict;
  std::string_view release;
  const Machine& machine;
  std::span<const HotSpot> hot_spots;
  SourceIndex index;
  PathFlow flow;

  /// Whether the complaint has one of these in it.
  [[nodiscard]] bool says(std::initializer_list<std::string_view> phrases) const;
  /// Whether it is of a kind that repairs know too.
  [[nodiscard]] bool is(Complaint complaint) const;
  /// The number that follows `prefix` in the complaint.
  [[nodiscard]] std::optional<std::int64_t> number_after(std::string_view prefix) const;
  /// What follows `prefix` there, up to one of the characters in `ends`.
  [[nodiscard]] std::string text_after(std::string_view prefix, std::string_view ends) const;
  /// The register that the complaint names last, as in "R2 min value is negative".
  [[nodiscard]] std::optional<Reg> named_register() const;

  /// The refused instruction. Requires a `flow` that is not empty.
  [[nodiscard]] const FlowStep& last() const { return flow.steps().back(); }
  /// What it has in a register.
  [[nodiscard]] std::optional<StepId> value_in(std::optional<Reg> reg) const;
  [[nodiscard]] std::optional<SourcePlace> source_of(std::optional<StepId> step) const;
  /// As `place_text`.
  [[nodiscard]] std::string where(StepId step) const { return place_text(*source_of(step)); }
};

/// The cause of any verdict but an acceptance. It is nothing where the kernel's words are all that can be said.
std::optional<Diagnosis> diagnose(const RefusedLoad& load);

/// A helper, kfunc, field, instruction, map type or program type that the kernel lacks, or another architecture.
std::optional<Diagnosis> diagnose_feature(const RefusedLoad& load);
/// Too much work, too much stack, or a loop without an end.
std::optional<Diagnosis> diagnose_limit(const RefusedLoad& load);
/// An offset or a size without a bound. This and the next require a `flow` that is not empty.
std::optional<Diagnosis> diagnose_bound(const RefusedLoad& load);
/// A pointer that is used as it may not be, or a value that was never written.
std::optional<Diagnosis> diagnose_pointer(const RefusedLoad& load);

/// A test on the path that the source meant for a value, and that the verifier did not apply to it.
std::optional<Diagnosis> diagnose_missed_test(const RefusedLoad& load, const PathFlow& flow, StepId use, Reg reg,
                                              std::string_view noun);

}  // namespace bpftrim
