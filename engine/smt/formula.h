#pragma once

#include <cstdint>
#include <map>
#include <string>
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

}  // namespace bpftrim
