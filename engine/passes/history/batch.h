#pragma once

#include <map>
#include <set>

#include "passes/history/patch.h"

namespace bpftrim {

/// Gathers steps for one version that seem independent, to be proved as one. Only that proof shows that they are.
class Batch {
 public:
  explicit Batch(const View& view) : view_(view) {}

  /// The first step is always taken. Any other only if it and all before it change runs of lines that lie apart.
  bool add(const Patch& patch, Step step);

  [[nodiscard]] bool is_open() const { return !is_closed_; }
  [[nodiscard]] const std::vector<Step>& parts() const { return parts_; }
  [[nodiscard]] Step whole() const;

 private:
  [[nodiscard]] bool is_taken(Position first, Position last) const;

  const View& view_;
  std::vector<Step> parts_;
  bool is_closed_ = false;
  /// The first and the last point of each change, and each other cut that a part lists.
  std::map<Position, Position> spans_;
  /// The origins of the lines in and beside the changes, whose names mean other lines afterwards.
  std::set<std::uint32_t> origins_;
  /// What the changed lines read. A later step may rely on that being dead.
  StackSet stack_read_;
  RegSet read_ = 0;
};

}  // namespace bpftrim
