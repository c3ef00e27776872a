#pragma once

#include "proof/seccomp/semantics.h"

namespace bpftrim {

struct FilterVerdict {
  enum class Kind : std::uint8_t {
    Proved,
    /// `call` shows it.
    Refuted,
    /// The results are the same, but the kernel answers `call` from its cache only under the old filters.
    Uncached,
    /// Z3 ran out of effort.
    Undecided,
  };
  Kind kind = Kind::Undecided;
  SeccompCall call{};
};

/// Whether both chains give the same 32 bits for every call, and the new one keeps every cached call cached.
/// Throws std::invalid_argument for a filter that the kernel would refuse.
FilterVerdict check_filters(FilterChain old_chain, FilterChain new_chain);

/// Whether the filter never returns SECCOMP_RET_USER_NOTIF.
FilterVerdict check_never_notifies(const Filter& filter);

}  // namespace bpftrim
