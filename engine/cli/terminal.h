#pragma once

#include "driver/optimize/optimize.h"

namespace bpftrim {

/// While one lives, the first SIGINT or SIGTERM only asks for the search to end, and a second one ends the process.
/// On a terminal it also keeps a line of progress up to date.
class Terminal {
 public:
  explicit Terminal(double budget_seconds);
  ~Terminal();
  Terminal(const Terminal&) = delete;
  Terminal& operator=(const Terminal&) = delete;

  /// Returns whether the user has interrupted.
  bool observe(const ProgressNote& note);

 private:
  double budget_seconds_;
  bool shows_progress_;
  std::string shown_;
};

}  // namespace bpftrim
