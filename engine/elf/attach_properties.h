#pragma once

#include <functional>
#include <map>

#include "elf/object.h"

// A verifier notes some things of a program as a whole, in all the code that it walks, whether or not that ever runs.
// The kernel looks at these notes later, mostly to decide where the program may be attached:
//
//   r2 = *(u64 *)(r1 + 16)      even if r2 is dead, a raw tracepoint with two arguments now refuses the program
//
// The target of a tail call is a program of its own, whose notes are not the caller's.

namespace bpftrim {

struct ProgramProperty {
  enum class Kind : std::uint8_t {
    ContextReach,    ///< `max_ctx_offset`. Its amount is in bytes.
    ContextField,    ///< An access that adds to it, at an offset that a loader decides.
    ContextBuffer,   ///< A call that may add any amount to it.
    KernelBuffer,    ///< An access that may add to `max_tp_access`, `max_rdonly_access` or `max_rdwr_access`.
    ControlBlock,    ///< `cb_access`, which a tail call sets too.
    CallChain,       ///< `call_get_stack`.
    OverrideReturn,  ///< `kprobe_override`.
    RouteRealm,      ///< `dst_needed`.
  };

  Kind kind = Kind::ContextReach;
  /// The CO-RE record of a `Kind::ContextField`.
  std::string field;

  auto operator<=>(const ProgramProperty&) const = default;
  /// Whether the kernel looks at it for the type of program that the section names.
  [[nodiscard]] bool counts_in(std::string_view section) const;
  /// Such as "reaches 24 bytes into the context".
  [[nodiscard]] std::string describe(int amount) const;
};

/// Each with its amount, which is 1 for a flag.
using ProgramProperties = std::map<ProgramProperty, int>;

/// A verifier skips the branches that it can decide, so its notes are known only within bounds.
struct PropertyBounds {
  ProgramProperties most;
  /// What lies on every path to an exit, and on every path to a tail call. Nothing if there is no such path.
  std::optional<ProgramProperties> at_exits;
  std::optional<ProgramProperties> before_tail_calls;
};

/// Follows the context through the functions of one object. Those that cannot be read add nothing.
class PropertyFinder {
 public:
  /// The function that a call with a reference of `RefKind::Function` leads to.
  using CalleeOf = std::function<std::size_t(std::size_t caller, const Insn& call)>;

  /// The functions must outlive it.
  PropertyFinder(const std::vector<Function>& functions, CalleeOf callee_of)
      : functions_(functions), callee_of_(std::move(callee_of)) {}

  /// Of a function and all that it calls. A program gets the context in r1.
  const PropertyBounds& of(std::size_t function);

 private:
  /// Where a function finds the context.
  struct Entry {
    std::size_t function = 0;
    RegSet surely = 0;
    RegSet perhaps = 0;
    /// In the frame of a caller.
    bool in_memory = false;
    auto operator<=>(const Entry&) const = default;
  };
  class Walk;

  const PropertyBounds& of(const Entry& entry);

  const std::vector<Function>& functions_;
  CalleeOf callee_of_;
  std::map<Entry, PropertyBounds> known_;
  int depth_ = 0;
};

}  // namespace bpftrim
