// A verifier keeps a range for each number, but no relation between two. The checker knows the relations, so the true
// range is found by asking it: the bound of a test is bisected until it is the least that never fails.
//
// Where ranges do not suffice, as for an offset and a length that add up to a constant, the number is split. A branch
// on one bit that goes to the next line either way does nothing at run time, but a verifier walks on from it twice:
//
//       if r1 & 2 goto +0
//       if r1 & 1 goto +0                  now r1 is 0, 1, 2 or 3 on each of four paths
//       r2 = 4; r2 -= r1                   and r2, which was 4 - r1 before, is a constant too

#include "passes/repair/ranges.h"

#include <algorithm>
#include <bit>

namespace bpftrim {
namespace {

/// The sides of a range that new lines are to enforce.
struct Limits {
  std::optional<std::int64_t> low;
  std::optional<std::int64_t> high;
  bool is_signed = false;
  bool clears_upper_half = false;
};

void add_limits(Insertion& insertion, Reg reg, const Limits& limits) {
  const auto test = [&](Cond cond, std::int64_t bound) { return make_branch(cond, 8, reg, imm_operand(bound), 0); };
  const auto set = [&](std::int64_t bound) { return Code{make_alu(Alu::Mov, 8, reg, imm_operand(bound))}; };
  if (limits.clears_upper_half) insertion.add(make_low_half(reg, reg));
  if (limits.high) insertion.add_if(test(limits.is_signed ? Cond::Sgt : Cond::Gt, *limits.high), set(*limits.high));
  if (limits.low) insertion.add_unless(test(limits.is_signed ? Cond::Sge : Cond::Ge, *limits.low), set(*limits.low));
}

Step finish(Insertion& insertion, const Subject& subject) {
  return subject.user ? insertion.step_until(*subject.user) : insertion.step();
}

Step limiting_step(const FunctionHistory& history, const Subject& subject, const Limits& limits) {
  Insertion insertion(history.view(), "bound", subject.spot, history.options().rules.isa);
  add_limits(insertion, subject.reg, limits);
  return finish(insertion, subject);
}

Value value_by(const ValueAnalysis& analysis, const View& view, const Holding& number) {
  return number.spot.known_by(analysis, view).state().regs.at(number.reg);
}

bool is_variable_number(const View& view, const Holding& number) {
  const Evaluator known = number.spot.known_by(view.truth(), view);
  const Value& value = known.state().regs.at(number.reg);
  return value.nature != Nature::Pointer && !value.is_constant() &&
         known.types().regs.at(number.reg).may_be(kind::kNumber);
}

/// Those sides of the range that the oldest verifier does not know.
Limits unknown_limits(const View& view, const Holding& number, const TrueRange& range) {
  const Number known = value_by(view.derived(), view, number).number;
  Limits limits{.is_signed = range.low < 0, .clears_upper_half = range.is_of_low_half};
  const bool knows_sign = limits.is_signed || known.smin >= 0;
  if (!knows_sign || known.smax > range.high) limits.high = range.high;
  if ((limits.is_signed ? known.smin : std::max<std::int64_t>(known.smin, 0)) < range.low) limits.low = range.low;
  return limits;
}

/// Lands lines of a split before those that have landed at the same spot.
bool prefix_lines(FunctionHistory& history, Subject& subject, Solver& solver,
                  const std::function<void(Insertion&)>& add) {
  const std::shared_ptr<const View> view = history.shared_view();
  Insertion insertion(*view, "split", subject.spot, history.options().rules.isa);
  add(insertion);
  if (!land_repair(history, finish(insertion, subject), solver)) return false;
  // The edge now has a block of its own.
  if (subject.spot.side == Spot::Side::Taken) subject.spot = {history.view().target_of(subject.spot.at).body};
  return true;
}

/// What a split can show of another number: that it is a constant plus or minus the subject, or at most a constant
/// minus it.
struct Relative {
  Reg reg = 0;
  Alu alu = Alu::Add;
  std::int64_t constant = 0;
  /// For a bound, the register in which it is computed.
  std::optional<Reg> spare;
  bool is_of_low_half = false;

  void add_to(Insertion& insertion, Reg subject) const {
    const Reg result = spare.value_or(reg);
    insertion.add(make_alu(Alu::Mov, 8, result, imm_operand(constant)));
    insertion.add(make_alu(alu, 8, result, reg_operand(subject)));
    if (!spare) return;
    add_limits(insertion, reg, {.clears_upper_half = is_of_low_half});
    insertion.add_if(make_branch(Cond::Gt, 8, reg, reg_operand(result), 0), Code{make_copy(reg, result)});
  }
};

std::optional<Relative> relation_to(const FunctionHistory& history, const Subject& subject, const TrueRange& range,
                                    Reg reg, Solver& solver) {
  const View& view = history.view();
  const auto other = true_range(history, {{subject.spot, reg}, subject.user}, kLargestBound, solver);
  if (!other) return std::nullopt;
  const auto step_for = [&](const Relative& relative) {
    Insertion insertion(view, "split", subject.spot, history.options().rules.isa);
    add_limits(insertion, subject.reg, {.clears_upper_half = range.is_of_low_half});
    relative.add_to(insertion, subject.reg);
    return finish(insertion, subject);
  };
  Certifier certifier(history, solver);
  for (const Relative& guess :
       {Relative{reg, Alu::Add, other->low - range.low}, Relative{reg, Alu::Sub, other->high + range.low}}) {
    if (other->high - other->low == range.high - range.low && certifier.certify(step_for(guess))) return guess;
  }
  const auto spare = spare_register(view, subject.spot.next(view), reg_bit(reg) | reg_bit(subject.reg));
  if (!spare || other->low < 0) return std::nullopt;
  const auto at_most = [&](std::int64_t sum) { return Relative{reg, Alu::Sub, sum, spare, other->is_of_low_half}; };
  const auto sum = certifier.least(std::max(range.high, other->high), range.high + other->high - 1,
                                   [&](std::int64_t bound) { return step_for(at_most(bound)); });
  return sum ? std::optional(at_most(*sum)) : std::nullopt;
}

}  // namespace

std::optional<TrueRange> true_range(const FunctionHistory& history, const Subject& subject, std::int64_t limit,
                                    Solver& solver) {
  if (!is_variable_number(history.view(), subject)) return std::nullopt;
  Certifier certifier(history, solver);
  for (const Limits& form : {Limits{}, Limits{.clears_upper_half = true}, Limits{.is_signed = true}}) {
    const auto within = [&](std::optional<std::int64_t> low, std::optional<std::int64_t> high) {
      return limiting_step(history, subject, {low, high, form.is_signed, form.clears_upper_half});
    };
    const std::int64_t floor = form.is_signed ? -limit : 0;
    const auto high = certifier.least(floor, limit, [&](std::int64_t bound) { return within({}, bound); });
    if (!high) continue;
    // Most ranges start at zero, which one query shows.
    const auto depth =
        certifier.least(-*high, form.is_signed ? limit : -1, [&](std::int64_t bound) { return within(-bound, {}); });
    if (depth || !form.is_signed) return TrueRange{-depth.value_or(0), *high, form.clears_upper_half};
  }
  return std::nullopt;
}

bool show_range(FunctionHistory& history, const Holding& number, Solver& solver) {
  const std::shared_ptr<const View> view = history.shared_view();
  const auto range = true_range(history, {number}, kLargestBound, solver);
  if (!range) return false;
  const Limits limits = unknown_limits(*view, number, *range);
  if (!limits.low && !limits.high) return false;
  const KnownBits bits = value_by(view->derived(), *view, number).number.bits;
  const std::uint64_t mask = std::bit_ceil(static_cast<std::uint64_t>(std::max<std::int64_t>(range->high, 0)) + 1) - 1;
  if (range->low != 0 || std::cmp_greater((bits.value | bits.unknown) & mask, range->high))
    return land_repair(history, limiting_step(history, {number}, limits), solver);
  Insertion insertion(*view, "bound", number.spot, history.options().rules.isa);
  insertion.add(make_alu(Alu::And, 8, number.reg, imm_operand(static_cast<std::int64_t>(mask))));
  return land_repair(history, insertion.step(), solver);
}

bool split_by_value(FunctionHistory& history, Subject subject, const TrueRange& range, int coarseness, Solver& solver) {
  // The checker follows each path through the branches of one step.
  constexpr int kBitsPerStep = 4;
  const std::shared_ptr<const View> view = history.shared_view();
  const Reg reg = subject.reg;
  const Limits limits = unknown_limits(*view, subject, range);
  const std::uint64_t open_bits = value_by(view->derived(), *view, subject).number.bits.unknown;
  std::vector<Relative> relatives;
  for (Reg other = 0; other < kFramePointer; ++other) {
    if (other == reg || !view->liveness().before(subject.spot.next(*view)).has(other)) continue;
    if (const auto relative = relation_to(history, subject, range, other, solver)) relatives.push_back(*relative);
  }

  // No proof can look back through the branches, so what follows them lands first. A verifier may forget the lower
  // bound at a branch on a bit.
  const auto add_tail = [&](Insertion& insertion) {
    add_limits(
        insertion, reg,
        {.low = range.low > 0 ? std::optional(range.low) : std::nullopt, .clears_upper_half = range.is_of_low_half});
    for (const Relative& relative : relatives) relative.add_to(insertion, reg);
  };
  if ((range.low > 0 || range.is_of_low_half || !relatives.empty()) &&
      !prefix_lines(history, subject, solver, add_tail))
    return false;
  subject.user.reset();
  const int width = std::bit_width(static_cast<std::uint64_t>(range.high));
  for (int first = coarseness; first < width; first += kBitsPerStep) {
    const std::uint64_t bits = open_bits & ((1U << std::min(first + kBitsPerStep, width)) - (1U << first));
    const auto add_branches = [&](Insertion& insertion) {
      // From the top, so that the upper bound rules out the values beyond it.
      for (std::uint64_t bit = std::bit_floor(bits); bit != 0; bit >>= 1) {
        if ((bits & bit) != 0)
          insertion.add_unless(make_branch(Cond::Set, 8, reg, imm_operand(static_cast<std::int64_t>(bit)), 0), {});
      }
    };
    if (bits != 0 && !prefix_lines(history, subject, solver, add_branches)) return false;
  }
  return !limits.high || prefix_lines(history, subject, solver, [&](Insertion& insertion) {
    add_limits(insertion, reg, {.high = limits.high, .clears_upper_half = range.is_of_low_half});
  });
}

}  // namespace bpftrim
