#pragma once

#include <optional>

#include "proof/specialize/specialization.h"

// A sampler stands before a lookup. Its sample rate, a 32-bit word in BPFTRIM_STATE, is the share of the lookups that
// it samples, in units of 2^-32: with zero it costs a load and a branch. It writes only to the per-CPU array
// BPFTRIM_SAMPLES, where it has one element for a `SampleHeader` and a ring of elements for keys.

namespace bpftrim {

constexpr std::uint32_t kSampleAll = 0xffffffff;

struct SampleHeader {
  /// The samples on this CPU, and its lookups while the sample rate was not zero. Both wrap around.
  std::uint32_t taken = 0;
  std::uint32_t seen = 0;
  /// The sampler's own.
  std::uint32_t scratch = 0;
};

/// An element of a ring is the header as it was with that sample, and then the key.
constexpr std::uint32_t kSampledKeyOffset = sizeof(SampleHeader);

struct Sampler {
  SiteId site;
  std::string map;
  std::uint32_t key_size = 0;
  /// Where its sample rate lies in BPFTRIM_STATE.
  std::uint32_t rate_offset = 0;
  /// The index of its header. The ring follows it: sample n lies at `header + 1 + n % ring_size`.
  std::uint32_t header = 0;
  std::uint32_t ring_size = 0;

  /// The key in an element of its ring, if it was sampled since `taken` was `after`.
  [[nodiscard]] std::optional<Bytes> key_in(ByteView element, std::uint32_t after = 0) const;
};

}  // namespace bpftrim
