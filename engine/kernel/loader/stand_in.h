#pragma once

#include "kernel/loader/own_objects.h"

namespace bpftrim {

/// Makes tracing programs into raw tracepoint programs that a test run can start, with the context of their own hook.
class HookStandIn {
 public:
  /// For a job whose trial has `arguments`. The programs must run on the thread that calls this. Throws Refusal.
  explicit HookStandIn(const Job& job);

  /// What a program of the job needs.
  [[nodiscard]] Insertions insertions(const Submission& program, bool is_entry) const;
  /// In a timed job, how long the last run of a program that `is_entry` took.
  [[nodiscard]] std::uint32_t nanoseconds() const;

  /// One word of the context.
  struct Word {
    std::uint64_t value = 0;
    /// The struct in the kernel's BTF that it points to, if the verifier is to know.
    std::int32_t pointee = 0;
  };

 private:
  void emit_word(Emitter& emitter, std::size_t index) const;

  bool is_timed_;
  OwnObjects own_;
  std::vector<Word> context_;
  /// The values of the context, and after them the times of the start and of the end.
  WordMap values_;
};

}  // namespace bpftrim
