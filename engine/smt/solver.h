#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <unordered_map>
#include <vector>

#include "smt/terms.h"

namespace bpftrim {

/// Values for unknowns. What it does not list is a function of `seed`, and zero where that is zero.
struct Assignment {
  std::map<std::uint64_t, std::uint64_t> variables;
  /// By memory and address.
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::uint8_t> bytes;
  std::uint64_t seed = 0;
};

/// Some terms with all that they are made of, as a list in which arguments come first and are indices into the list.
class Formula {
 public:
  Formula(const Terms& terms, const std::vector<Term>& roots);

  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] const std::vector<std::size_t>& roots() const { return roots_; }
  /// The same for two formulas exactly if they differ in nothing but the names of their variables.
  [[nodiscard]] std::string shape() const;
  /// The value of every node.
  [[nodiscard]] std::vector<std::uint64_t> evaluate(const Assignment& assignment) const;
  /// The assignment under which the nodes have these values, of which only unknowns and addresses count.
  [[nodiscard]] Assignment assignment_from(const std::vector<std::uint64_t>& values) const;

 private:
  std::vector<Node> nodes_;
  std::vector<std::size_t> roots_;
};

/// The values of some terms.
std::vector<std::uint64_t> values_of(const Terms& terms, const std::vector<Term>& roots, const Assignment& assignment);

enum class Satisfiable : std::uint8_t { No, Yes, Unknown };

struct Z3Answer {
  Satisfiable satisfiable = Satisfiable::Unknown;
  /// If it is: the values of the formula's unknowns and their addresses, by node.
  std::vector<std::uint64_t> values;
  /// If it is unknown: the effort that was not enough.
  unsigned effort = 0;
};

/// The only code that talks to Z3. One thread may use it at a time.
class Z3Solver {
 public:
  /// `effort` limits each query in Z3's resource units, which do not depend on the clock.
  explicit Z3Solver(unsigned effort);
  ~Z3Solver();
  Z3Solver(const Z3Solver&) = delete;
  Z3Solver& operator=(const Z3Solver&) = delete;

  /// Whether all the formula's roots can be other than zero at once. A stop request makes the answer Unknown.
  Z3Answer solve(const Formula& formula, const std::stop_token& stop = {});

  [[nodiscard]] unsigned effort() const { return effort_; }
  static std::string version();

 private:
  struct Session;
  unsigned effort_;
  std::unique_ptr<Session> session_;
};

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

/// Answers as `solver.satisfy(terms, goal)` does, and much faster where one word is compared with many constants.
/// `selectors` are the words that tell most about which comparisons matter, the most telling first.
Solution satisfy_by_cases(Solver& solver, Terms& terms, Term goal, const std::vector<Term>& selectors);

}  // namespace bpftrim
