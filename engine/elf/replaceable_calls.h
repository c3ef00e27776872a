#pragma once

#include <map>
#include <set>

#include "bpf/flow.h"
#include "elf/object.h"

namespace bpftrim {

/// The calls that an extension (freplace) of a global function depends on. The function exists in a program only while
/// something calls it, and its extension may change the packet only if the function itself has a call that may.
struct CallAnchors {
  /// Global functions, and those that cannot be read, by their index in the object.
  std::set<std::size_t> functions;
  /// Helpers that may change the packet, by number.
  std::set<std::int64_t> helpers;

  void add(const CallAnchors& other);
  [[nodiscard]] bool empty() const { return functions.empty() && helpers.empty(); }
  [[nodiscard]] bool includes(const CallAnchors& other) const;
};

/// Finds the anchors in the code of an object, those of its callees included. If every function keeps its own anchors,
/// every extension that loaded before still does.
class ReplaceableCalls {
 public:
  explicit ReplaceableCalls(Object object);

  /// Whether it is a global subprogram, or one calls it. Only there are helpers anchors.
  [[nodiscard]] bool is_within_global(std::size_t function) const { return within_global_.contains(function); }

  /// Those of an instruction that descends from `function`.
  [[nodiscard]] CallAnchors of(std::size_t function, const Insn& insn) const;
  /// Those of a body for `function` that a run can come to from the line `start`. It goes no further than a line that
  /// equals `barrier`, and leaves that out.
  [[nodiscard]] CallAnchors from(std::size_t function, CodeView code, Position start = 0,
                                 const std::optional<Insn>& barrier = {}) const;
  /// Whether what the function knows at a line of its compiled code may decide if a run comes to an anchor, in the
  /// function or after it has returned.
  [[nodiscard]] bool may_decide_anchor(std::size_t function, Position at) const;

 private:
  const CallAnchors& reached_by_call(std::size_t callee);

  Object object_;
  std::set<std::size_t> globals_;
  std::set<std::size_t> within_global_;
  /// For each function, what a call of it stands for, with helpers wherever it is called.
  std::map<std::size_t, CallAnchors> by_call_;
};

}  // namespace bpftrim
