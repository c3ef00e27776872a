#pragma once

#include <array>
#include <optional>
#include <unordered_map>
#include <vector>

#include "analysis/values/verifier_scalar.h"
#include "analysis/verifier/walk/walk.h"

namespace bpftrim {

using ScalarId = std::uint32_t;

/// The arithmetic of verifier_scalar.h, on scalars that are numbered. A search walks the same code thousands of times,
/// so nearly every result is one that the table remembers.
class ScalarTable {
 public:
  static constexpr ScalarId kUnknown = 0;
  static constexpr ScalarId kZero = 1;

  /// What the two operands of a branch are on one of its edges.
  struct Narrowed {
    ScalarId dst = kUnknown;
    ScalarId operand = kUnknown;
    bool is_walked = false;
  };
  /// On the edge to the next line, and on that of the jump.
  using Outcome = std::array<Narrowed, 2>;

  /// This thread's table. The numbers of an earlier call may no longer be valid.
  static ScalarTable& of_thread(const Knowledge& knowledge);
  explicit ScalarTable(const Knowledge& knowledge);

  [[nodiscard]] const Number& operator[](ScalarId id) const { return scalars_[id].number; }
  /// A walk that has made so many numbers is past any limit, and would only fill the memory.
  [[nodiscard]] bool is_full() const { return scalars_.size() > kVerifierWorkLimit + kMostKept; }
  ScalarId id_of(const Scalar& scalar);
  ScalarId constant(std::uint64_t value);
  /// Any value of 1, 2, 4 or 8 bytes.
  [[nodiscard]] ScalarId of_size(int size) const { return by_size_[size]; }

  ScalarId result(const Insn& insn, ScalarId dst, ScalarId operand);
  ScalarId low_bytes(ScalarId id, int size) { return id_of(truncated(scalars_[id], size)); }
  /// If a word or a zero-extended half is either zero or all ones: the latter.
  std::optional<ScalarId> ones_of_mask(ScalarId id);
  const Outcome& outcome(const Insn& branch, ScalarId dst, ScalarId operand);
  [[nodiscard]] bool covers(ScalarId wide, ScalarId narrow) const;

 private:
  /// A table that has grown beyond this is begun anew for the next walk.
  static constexpr std::size_t kMostKept = 1 << 18;

  struct Hash {
    std::size_t operator()(const Scalar& scalar) const;
  };
  struct Equal {
    bool operator()(const Scalar& a, const Scalar& b) const { return a.number == b.number && a.low == b.low; }
  };
  struct Remembered {
    std::uint64_t operands = 0;
    /// Zero while the entry is empty.
    std::uint32_t operation = 0;
    Outcome outcome;
  };

  template <class Compute>
  const Outcome& remembered(std::uint32_t operation, std::uint64_t operands, Compute compute);

  Knowledge knowledge_;
  std::vector<Scalar> scalars_;
  std::unordered_map<Scalar, ScalarId, Hash, Equal> ids_;
  std::array<ScalarId, 9> by_size_{};
  /// A newer entry displaces an older one with the same hash.
  std::vector<Remembered> remembered_;
};

}  // namespace bpftrim
