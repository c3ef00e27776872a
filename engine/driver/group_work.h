#pragma once

#include <map>

#include "driver/group_digests.h"
#include "driver/input.h"
#include "formats/rewrites/rewrite_file.h"

namespace bpftrim {

/// The functions of one group, each with the steps that have been taken on it.
class GroupWork {
 public:
  /// `input` and `group` must outlive it.
  GroupWork(const Input& input, const Group& group, const Settings& settings, const CostProfile& costs,
            std::uint64_t seed);
  GroupWork(const GroupWork&) = delete;
  GroupWork& operator=(const GroupWork&) = delete;

  [[nodiscard]] const Input& input() const { return input_; }
  [[nodiscard]] const Group& group() const { return group_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }

  /// Gives a function back its compiled code for good.
  void freeze(std::size_t function) { functions.erase(function); }

  /// Lets no step rely on what a static function reads, since the application may replace one. Keeps the steps that are
  /// proved without that.
  void distrust_callees(Solver& solver);

  /// Adds the code of each function that has changed.
  void add_bodies(ProvedBodies& bodies) const;
  /// Each `result` that a record of the present code can have.
  [[nodiscard]] std::set<std::string> result_digests() const;
  /// Everything but the effort and the kernels.
  [[nodiscard]] GroupRecord record() const;

  /// By index in the object. A function that is not here stays as compiled.
  std::map<std::size_t, FunctionHistory> functions;

 private:
  const Input& input_;
  const Group& group_;
  Settings settings_;
  SearchOptions options_;
};

}  // namespace bpftrim
