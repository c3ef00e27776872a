#pragma once

#include <atomic>
#include <mutex>
#include <optional>
#include <unordered_map>

#include "smt/z3_solver.h"

namespace bpftrim {

/// Z3's answers by the shape of the question, so that a rewrite is proved once however often it recurs, and under
/// whatever registers. Threads share it.
class VerdictCache {
 public:
  std::optional<Z3Answer> find(const std::string& shape);
  void store(std::string shape, const Z3Answer& answer);

  [[nodiscard]] std::uint64_t hits() const { return hits_; }
  [[nodiscard]] std::uint64_t misses() const { return misses_; }

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, Z3Answer> answers_;
  std::size_t bytes_ = 0;
  std::atomic<std::uint64_t> hits_ = 0;
  std::atomic<std::uint64_t> misses_ = 0;
};

struct Solution {
  Satisfiable satisfiable = Satisfiable::Unknown;
  Assignment witness;
};

/// Z3's effort on one query of a search, about a tenth of a second.
constexpr unsigned kSearchEffort = 400'000;
/// Replay has to prove again whatever a search proved, perhaps with another release of Z3.
constexpr unsigned kReplayEffort = 500 * kSearchEffort;

/// Looks for values that make a term other than zero: first by trying some, then in the cache, then with Z3.
class Solver {
 public:
  Solver(VerdictCache& cache, unsigned effort, std::stop_token stop = {})
      : cache_(cache), z3_(effort), stop_(std::move(stop)) {}

  Solution satisfy(const Terms& terms, Term goal);

 private:
  VerdictCache& cache_;
  Z3Solver z3_;
  std::stop_token stop_;
};

}  // namespace bpftrim
