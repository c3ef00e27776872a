#pragma once

#include <map>

#include "random/loads.h"

namespace bpftrim {

/// What became of one trial.
struct TrialRecord {
  std::string command;
  std::string source;
  std::size_t programs = 0;
  std::set<RandomFeature> features;
  /// It was run beside its original.
  bool is_compared = false;
  bool differs = false;
  bool is_changed = false;
  /// A trap in one changed block, picked at random, made the comparison fail.
  bool is_reached = false;
  /// The names of its steps and passes.
  std::vector<std::string> changes;
  /// One for each of `trial_kernels`, or none if the command or the host refused the original, or it ran in a guest.
  std::vector<TrialLoad> loads;
};

struct TrialCounts {
  void add(const TrialRecord& record);
  /// On one of `trial_kernels`.
  [[nodiscard]] std::size_t loads(std::size_t target, TrialLoad outcome) const;
  [[nodiscard]] std::size_t originals_loaded(std::size_t target) const {
    return loads(target, TrialLoad::BothLoad) + loads(target, TrialLoad::Lost);
  }
  /// On any.
  [[nodiscard]] std::size_t lost_loads() const;

  std::size_t programs = 0;
  std::size_t trials = 0;
  std::size_t compared = 0;
  std::size_t differing = 0;
  std::size_t changed = 0;
  std::size_t reached = 0;
  std::map<std::pair<std::size_t, TrialLoad>, std::size_t> outcomes;
};

struct TrialTally {
  void add(const TrialRecord& record);
  /// In Markdown, by command and source.
  [[nodiscard]] std::string table_of_runs() const;
  /// That, the loads by kernel, and the originals that loaded by feature.
  [[nodiscard]] std::string tables() const;

  TrialCounts all;
  std::map<std::pair<std::string, std::string>, TrialCounts> by_source;
  std::map<RandomFeature, TrialCounts> by_feature;
  std::map<std::string, std::size_t> changes;
};

}  // namespace bpftrim
