#pragma once

#include <optional>
#include <vector>

#include "proof/specialize/private_data.h"
#include "proof/specialize/snapshot_model.h"
#include "support/error.h"

// A fragment is new code that stands before a call of a map helper. It jumps only forwards, and ends by jumping to
// one of the labels below. Nothing that proposes one is trusted.

namespace bpftrim {

namespace leave {
/// To whatever follows.
constexpr Label kNext = 1U << 30;
/// To the lookup in the map itself.
constexpr Label kReal = kNext + 1;
/// Past the lookup: there is no entry.
constexpr Label kNull = kNext + 2;
/// Past the lookup, with r0 pointing at a copy of the value.
constexpr Label kFound = kNext + 3;
/// Past the lookup. Exit `kFirstEntry + i` gives the value `Probe::entries[i]`.
constexpr Label kFirstEntry = kNext + 4;
}  // namespace leave

/// The checker's answer to a proposal that it cannot prove. That is a fault of the proposer.
class RefusedSpecialization : public EnvironmentError {
 public:
  explicit RefusedSpecialization(const std::string& cause)
      : EnvironmentError("the checker refused a specialization, please report it: " + cause) {}
};

inline void require(bool holds, const char* cause) {
  if (!holds) throw RefusedSpecialization(cause);
}

/// A hash table in the tables. Each row starts with its key.
struct ProbeRows {
  std::uint32_t offset = 0;
  /// A power of two.
  std::uint32_t stride = 0;
  std::uint32_t count = 0;
  /// The bits that all keys share, which the code has as constants.
  KeyClass fixed;
};

/// A fragment that sorts keys, with its certificate: it looks only at the bits in `mask`, and sends all keys to
/// `otherwise` but those in `keys` or in `rows`.
struct ProbeStage {
  Code code;
  Bytes mask;
  Label otherwise = leave::kNext;
  std::vector<Bytes> keys;
  std::optional<ProbeRows> rows;
};

/// What stands in for a lookup.
struct Probe {
  /// For an LPM table: the only keys that it answers are of this length.
  std::uint32_t prefix_length = 0;
  std::vector<ProbeStage> stages;
  /// Where the keys go that pass all stages.
  Label last = leave::kReal;
  /// Offsets in the tables.
  std::vector<std::uint32_t> entries;
};

/// What a sampler needs to set up the lookup's arguments again.
struct LookupArguments {
  RefId map = kNoRef;
  std::uint32_t key_size = 0;
  /// From r10: where the key lies, and 8 bytes that the function does not use.
  std::optional<std::int16_t> key_in_frame;
  std::optional<std::int16_t> spare_slot;
};

}  // namespace bpftrim
