#pragma once

#include "model/typed_code.h"

namespace bpftrim {

/// Bytes of a context.
struct ContextField {
  std::int16_t offset = 0;
  std::int16_t size = 4;
};

/// Of `struct __sk_buff`.
constexpr ContextField kControlBlock{48, 20}, kTimestamp{152, 8}, kTimestampType{180, 1};

/// Whether a line may load from the field, or store to it. A relocated one goes by the offset that it was compiled
/// with.
bool may_access(const TypedCode& code, Position at, ContextField field);

/// If a verifier meets a load of `tstamp_type`, it translates all of the program's accesses to `tstamp` otherwise: they
/// then see a delivery time as it is, and not as zero. So that load counts even where it never runs.
struct TimestampUse {
  bool reads_type = false;
  bool accesses_time = false;

  void add(const TypedCode& code);
  [[nodiscard]] bool has_both() const { return reads_type && accesses_time; }
};

}  // namespace bpftrim
