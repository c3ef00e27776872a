#pragma once

#include <cstdint>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "smt/formula.h"

namespace bpftrim {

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

}  // namespace bpftrim
