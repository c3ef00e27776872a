#pragma once

#include <map>
#include <vector>

#include "bpf/run_counts.h"
#include "bpf/typed_code.h"

namespace bpftrim {

/// How a function ran on a workload. Branches are known by their origin, so it serves for any version of the function.
class MeasuredWeights {
 public:
  /// Code that runs less often for each input is cold.
  static constexpr double kCold = 1e-3;

  MeasuredWeights(CodeView compiled, const RunCounts& counts);

  /// How often the function runs for each input.
  [[nodiscard]] double entries() const { return entries_; }
  /// The share of its runs in which a conditional jump is taken, if it descends from one that ran.
  [[nodiscard]] std::optional<double> share_taken(const Insn& branch) const;
  [[nodiscard]] std::uint64_t digest() const { return digest_; }

 private:
  struct Odds {
    Cond cond = Cond::Eq;
    double taken = 0;
  };

  double entries_ = 0;
  std::map<std::uint32_t, Odds> branches_;
  std::uint64_t digest_ = 0;
};

/// Whether the call at `at` runs only where a direct access has failed: past the packet's end, or past that of an
/// array.
bool is_fallback(const TypedCode& code, Position at);

/// How often each block runs in one run of the function. Without a measurement, a branch goes each way half of the
/// time, unless one leads to a fallback. `measured` may be null.
std::vector<double> block_weights(const TypedCode& code, const MeasuredWeights* measured);

}  // namespace bpftrim
