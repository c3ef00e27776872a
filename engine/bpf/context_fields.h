#pragma once

#include "bpf/typed_code.h"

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

  [[nodiscard]] bool has_both() const { return reads_type && accesses_time; }
  void add(const Code& code, const Environment& environment);
  void add(TimestampUse other) { *this = {reads_type || other.reads_type, accesses_time || other.accesses_time}; }
};

/// That of a function and all that it calls, among the functions of an object.
template <class Function>
TimestampUse timestamp_use(const std::vector<Function>& functions, std::size_t entry) {
  TimestampUse use;
  const Hook hook = functions[entry].environment.hook;
  if (hook != Hook::SocketBuffer && hook != Hook::Unknown) return use;
  for (const std::size_t index : reachable_functions(functions, entry)) {
    if (!functions[index].untouchable) use.add(functions[index].code, functions[index].environment);
  }
  return use;
}

}  // namespace bpftrim
