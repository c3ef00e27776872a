#include "analysis/verifier/walk/scalar_table.h"

#include <algorithm>
#include <list>

#include "support/hash.h"

namespace bpftrim {
namespace {

constexpr int kRememberedBits = 15;
constexpr std::uint32_t kConstantOperation = 1;

std::uint32_t operation_of(const Insn& insn) {
  const int variant = insn.op == Op::Branch ? static_cast<int>(insn.cond) : static_cast<int>(insn.alu);
  return static_cast<int>(insn.op) << 24 | variant << 16 | static_cast<int>(insn.order) << 8 | insn.size;
}

}  // namespace

std::size_t ScalarTable::Hash::operator()(const Scalar& scalar) const {
  const Number& number = scalar.number;
  return mix(mix(number.bits.unknown + scalar.low.umax, number.umin), number.umax + 3 * number.smin + 5 * number.smax);
}

ScalarTable& ScalarTable::of_thread(const Knowledge& knowledge) {
  thread_local std::list<ScalarTable> tables;
  tables.remove_if([](const ScalarTable& table) { return table.scalars_.size() > kMostKept; });
  const auto found = std::ranges::find(tables, knowledge, &ScalarTable::knowledge_);
  return found != tables.end() ? *found : tables.emplace_back(knowledge);
}

ScalarTable::ScalarTable(const Knowledge& knowledge) : knowledge_(knowledge), remembered_(1 << kRememberedBits) {
  id_of({});
  constant(0);
  for (const int size : {1, 2, 4}) by_size_.at(size) = id_of(Scalar::of(Number::of_size(size)));
}

ScalarId ScalarTable::id_of(const Scalar& scalar) {
  // A constant is the same however it came about.
  const Scalar plain = scalar.number.is_constant() ? Scalar::of(scalar.number) : scalar;
  const auto [entry, is_new] = ids_.try_emplace(plain, scalars_.size());
  if (is_new) scalars_.push_back(plain);
  return entry->second;
}

template <class Compute>
const ScalarTable::Outcome& ScalarTable::remembered(std::uint32_t operation, std::uint64_t operands, Compute compute) {
  const std::uint64_t hash = (operands * 0x9e3779b97f4a7c15U + operation) * 0xbf58476d1ce4e5b9U;
  Remembered& entry = remembered_[hash >> (64 - kRememberedBits)];
  if (entry.operation != operation || entry.operands != operands) entry = {operands, operation, compute()};
  return entry.outcome;
}

ScalarId ScalarTable::constant(std::uint64_t value) {
  return remembered(kConstantOperation, value, [&] { return Outcome{{{id_of({Number::of(value)})}}}; })[0].dst;
}

ScalarId ScalarTable::result(const Insn& insn, ScalarId dst, ScalarId operand) {
  const auto compute = [&] {
    return Outcome{{{id_of(verifier_result(insn, scalars_[dst], scalars_[operand], knowledge_))}}};
  };
  return remembered(operation_of(insn), std::uint64_t{dst} << 32 | operand, compute)[0].dst;
}

std::optional<ScalarId> ScalarTable::ones_of_mask(ScalarId id) {
  const Scalar& scalar = scalars_[id];
  if (scalar.number.smin == -1 && scalar.number.smax == 0) return constant(size_mask(8));
  const bool is_half = scalar.low.smin == -1 && scalar.low.smax == 0 && scalar.number.fits(4);
  return is_half ? std::optional(constant(size_mask(4))) : std::nullopt;
}

const ScalarTable::Outcome& ScalarTable::outcome(const Insn& branch, ScalarId dst, ScalarId operand) {
  const auto on_edge = [&](bool taken) {
    Scalar left = scalars_[dst];
    Scalar right = scalars_[operand];
    const KnownBits differing = left.number.bits ^ right.number.bits;
    // Debian's 6.12 also decides an equality by the known bits.
    if (knowledge_.near_copies && (branch.cond == Cond::Eq || branch.cond == Cond::Ne) &&
        (differing.value & size_mask(branch.size)) != 0)
      return Narrowed{dst, operand, taken == (branch.cond == Cond::Ne)};
    const bool is_walked = verifier_follows(branch, taken, left, right, knowledge_);
    return Narrowed{id_of(left), id_of(right), is_walked};
  };
  return remembered(operation_of(branch), std::uint64_t{dst} << 32 | operand,
                    [&] { return Outcome{on_edge(false), on_edge(true)}; });
}

bool ScalarTable::covers(ScalarId wide, ScalarId narrow) const {
  if (wide == narrow || wide == kUnknown) return true;
  const Scalar& a = scalars_[wide];
  const Scalar& b = scalars_[narrow];
  return a.number.covers(b.number) && (b.number.is_constant() || a.low.join(b.low) == a.low);
}

}  // namespace bpftrim
