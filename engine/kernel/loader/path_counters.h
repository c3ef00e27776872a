#pragma once

#include "bpf/run_counts.h"
#include "kernel/loader/patching.h"

namespace bpftrim {

/// A copy of a linked program that counts how often its instructions run.
class PathCounters {
 public:
  /// Throws Refusal if there can be no such copy. Whether there can is also up to the verifier.
  explicit PathCounters(const Submission& program);

  /// Valid as long as this object.
  [[nodiscard]] Submission submission() const { return copy_.submission(); }

  /// For each slot of the original, the totals since the last call.
  RunCounts take();

 private:
  /// The word of the map for each place that has a counter, by slot.
  struct Places {
    std::map<std::size_t, std::size_t> before;
    std::map<std::size_t, std::size_t> after;
  };

  static Places places_in(const Submission& program);
  [[nodiscard]] Insertions increments(const Submission& program) const;

  RawCode code_;
  Places places_;
  WordMap counters_;
  PatchedProgram copy_;
};

}  // namespace bpftrim
