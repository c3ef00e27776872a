#pragma once

#include "proof/checking.h"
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
/// Throws Refused for a filter that the kernel would refuse.
FilterVerdict check_filters(FilterChain old_chain, FilterChain new_chain);

/// Whether the filter never returns SECCOMP_RET_USER_NOTIF.
FilterVerdict check_never_notifies(const Filter& filter);

struct SeccompVerification;

/// A filter of a result that has passed `verify_seccomp`. Nothing else can make one, and nothing can change it.
class ProvedFilter {
 public:
  [[nodiscard]] const Filter& instructions() const { return filter_; }
  [[nodiscard]] std::size_t size() const { return filter_.size(); }
  /// What goes into its file.
  [[nodiscard]] Bytes bytes() const { return filter_bytes(filter_); }

 private:
  friend SeccompVerification verify_seccomp(const std::vector<NamedFilter>& filters, FilterChain fused);
  explicit ProvedFilter(Filter filter) : filter_(std::move(filter)) {}
  Filter filter_;
};

struct SeccompVerification {
  FilterVerdict verdict;
  /// For the verdict's call, if it has one.
  std::uint32_t old_result = 0;
  std::uint32_t new_result = 0;
  /// Empty if it is proved.
  std::string reason;
  /// If it is proved: the result, in the order of installation.
  std::vector<ProvedFilter> proved;
};

/// Proves or refutes that `fused` may stand for `filters`. Throws InputError for notification listeners and
/// for a result that is too long, and TimedOut if Z3 cannot tell whether there is a listener.
SeccompVerification verify_seccomp(const std::vector<NamedFilter>& filters, FilterChain fused);

/// What every such proof rests on.
std::vector<std::string> seccomp_assumptions();

}  // namespace bpftrim
