#pragma once

#include <chrono>
#include <stop_token>

#include "support/error.h"
#include "support/threads.h"

namespace bpftrim {

/// Work was given up for lack of time. It says nothing about the code that was worked on.
class DeadlinePassed : public EnvironmentError {
 public:
  DeadlinePassed() : EnvironmentError("the deadline came first") {}
};

/// For work that has no use for a part of its result. It calls `check` between its pieces, and whoever knows what to do
/// without the result catches the exception.
class Deadline {
 public:
  using Moment = std::chrono::steady_clock::time_point;

  Deadline() = default;
  explicit Deadline(Moment when) : when_(when) {}

  [[nodiscard]] Moment when() const { return when_; }
  [[nodiscard]] bool is_set() const { return when_ != Moment::max(); }
  [[nodiscard]] bool has_passed() const { return is_set() && Moment::clock::now() >= when_; }

  void check() const {
    if (has_passed()) throw DeadlinePassed();
  }

  /// Gives `work` a token that stops a solver at the deadline. What it returns or throws after that is not used, since
  /// it may rest on a query that was cut short.
  template <class Work>
  [[nodiscard]] auto stopping(Work work) const {
    if (!is_set()) return work(std::stop_token());
    check();
    const Alarm alarm(when_, [] { return false; });
    try {
      auto result = work(alarm.token());
      check();
      return result;
    } catch (const std::exception&) {
      check();
      throw;
    }
  }

 private:
  Moment when_ = Moment::max();
};

}  // namespace bpftrim
