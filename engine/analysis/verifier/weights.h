#pragma once

#include <optional>
#include <vector>

#include "bpf/run_counts.h"
#include "bpf/typed_code.h"

namespace bpftrim {

/// How a function ran on a workload. It goes by the origins of lines, which tell where in the compiled code they stand,
/// and so serves for any version of the function.
class MeasuredWeights {
 public:
  /// Code that runs less often for each input is cold.
  static constexpr double kCold = 1e-3;

  explicit MeasuredWeights(RunCounts counts);

  /// How often the function runs for each input.
  [[nodiscard]] double entries() const { return counts_.at(0); }
  /// The share of its runs in which the conditional jump at the end of a block is taken, if the counts tell.
  [[nodiscard]] std::optional<double> share_taken(const TypedCode& code, const Block& block) const;
  /// The share of its runs that no tail call ends.
  [[nodiscard]] double share_passing(const TypedCode& code, const Block& block) const;
  [[nodiscard]] std::uint64_t digest() const { return digest_; }

 private:
  [[nodiscard]] double runs_at(std::uint32_t slot) const { return slot < counts_.size() ? counts_[slot] : 0; }
  [[nodiscard]] double runs_of(const TypedCode& code, const Block& block) const;

  RunCounts counts_;
  std::uint64_t digest_ = 0;
};

/// Whether the call at `at` runs only where a direct access has failed: past the packet's end, or past that of an
/// array.
bool is_fallback(const TypedCode& code, Position at);

/// How often each block runs in one run of the function. Without a measurement, a branch goes each way half of the
/// time, unless one leads to a fallback. `measured` may be null.
std::vector<double> block_weights(const TypedCode& code, const MeasuredWeights* measured);

}  // namespace bpftrim
