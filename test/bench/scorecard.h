#pragma once

#include <string>

#include "support/text.h"

namespace bpftrim {

/// Each figure beside its target.
class Scorecard {
 public:
  /// Prints the row at once, and keeps it for `print`.
  void add(const std::string& measure, const std::string& figure, const std::string& target, bool is_met);
  void print() const;

 private:
  Table rows_{{"measure", "figure", "target", "met"}};
  int count_ = 0;
  int met_ = 0;
};

/// In percent: positive if `after` is less.
double cut_of(double before, double after);

}  // namespace bpftrim
