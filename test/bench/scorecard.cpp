#include "scorecard.h"

#include <fmt/core.h>

namespace bpftrim {

void Scorecard::add(const std::string& measure, const std::string& figure, const std::string& target, bool is_met) {
  fmt::print("=> {}: {} (target: {}; {})\n", measure, figure, target, is_met ? "met" : "MISSED");
  rows_.add({measure, figure, target, is_met ? "yes" : "NO"});
  ++count_;
  met_ += is_met ? 1 : 0;
}

void Scorecard::print() const {
  if (count_ > 0) fmt::print("\n{}{} of {} targets are met.\n", rows_.text(), met_, count_);
}

double cut_of(double before, double after) { return 100 * (1 - after / before); }

}  // namespace bpftrim
