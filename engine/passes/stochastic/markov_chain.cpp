#include "passes/stochastic/markov_chain.h"

#include <algorithm>
#include <cmath>

#include "bpf/encoding.h"

// Stochastic superoptimization of one window, as in STOKE and K2: Markov chain Monte Carlo over candidate code.

namespace bpftrim {
namespace {

/// An unsafe candidate is not ruled out, since the way to a better one may lead through it, but it is rarely taken.
constexpr double kUnsafeCost = 12;
constexpr std::uint64_t kRestartEvery = 1 << 14;
constexpr std::size_t kMutationTableSize = 128;
/// A window that lets this many wrong candidates through its tests is not worth the solver's time.
constexpr int kMaxFailedSubmissions = 24;

struct Inspection {
  Price price;
  bool is_safe = true;
};

class Chain {
 public:
  Chain(TestOracle& oracle, const FunctionHistory& history, Solver& solver, const ChainParameters& parameters,
        std::uint64_t seed)
      : oracle_(oracle),
        history_(history),
        solver_(solver),
        parameters_(parameters),
        objective_(history.options()),
        alphabet_(oracle, history.options().rules),
        random_(seed),
        mutator_(alphabet_, random_),
        best_(oracle.window().body),
        best_price_(objective_.price_of(best_)) {
    double bound = 0;
    for (std::size_t kind = 0; kind < kMutationCount; ++kind) {
      bound += parameters.chances[kind] * kMutationTableSize;
      mutations_.resize(std::lround(bound), static_cast<Mutation>(kind));
    }
  }

  std::optional<LandedStep> run(std::uint64_t proposals, const std::stop_token& stop) {
    if (alphabet_.outputs.empty() || !inspect(best_).is_safe) return std::nullopt;
    for (std::uint64_t made = 0; made < proposals && best_price_.slots > oracle_.effects().count(); ++made) {
      if (made % kRestartEvery == 0) {
        if (stop.stop_requested() || failed_submissions_ > kMaxFailedSubmissions) break;
        current_ = best_;
        cost_ = parameters_.price_weight * objective_.weight(best_price_);
      }
      if (!mutator_.mutate(current_, random_.pick(mutations_))) continue;
      // The threshold is drawn first, so that costing can stop as soon as it is passed.
      const double threshold = cost_ - std::log(random_.fraction());
      const double cost = cost_within(threshold);
      if (cost <= threshold) {
        cost_ = cost;
      } else {
        mutator_.undo(current_);
      }
    }
    return std::move(found_);
  }

 private:
  /// The safety that needs no run: no read of an unset register, and only moves, additions and accesses on a pointer.
  [[nodiscard]] Inspection inspect(CodeView candidate) const {
    Inspection result;
    RegSet set = alphabet_.initialized;
    RegSet pointers = alphabet_.pointers;
    for (const Insn& insn : candidate) {
      if (insn.op == Op::Label) continue;
      objective_.add(result.price, insn);
      const RegSet inputs = reads(insn);
      const RegSet output = writes(insn);
      const bool takes_pointer = (inputs & pointers) != 0 && !insn.accesses_memory();
      const bool keeps_pointer = insn.size == 8 && (insn.is(Alu::Mov) || insn.is(Alu::Add));
      result.is_safe &=
          (inputs & ~set) == 0 && (!takes_pointer || keeps_pointer || (insn.is(Alu::Sub) && insn.src != kNoReg));
      set |= output;
      pointers = takes_pointer && keeps_pointer ? pointers | output : pointers & ~output;
    }
    return result;
  }

  /// The cost of the current candidate, or any number above `threshold` if it is above that.
  double cost_within(double threshold) {
    const Inspection inspection = inspect(current_);
    double cost =
        parameters_.price_weight * objective_.weight(inspection.price) + (inspection.is_safe ? 0 : kUnsafeCost);
    if (cost > threshold) return cost;

    const auto tests = static_cast<double>(oracle_.tests().size());
    const double weight = parameters_.error_weight / (parameters_.averages ? tests : 1);
    const TestOracle::Score score = oracle_.score(current_, parameters_.distance, (threshold - cost) / weight);
    if (score.faulted) return threshold + 1;
    cost += weight * score.distance;
    bool is_unequal = score.failed_tests > 0;
    if (!is_unequal && inspection.is_safe && objective_.weight(inspection.price) < objective_.weight(best_price_)) {
      const TestOracle::Verdict verdict = objective_.prefers(inspection.price, best_price_)
                                              ? submit(inspection.price)
                                              : TestOracle::Verdict::Unacceptable;
      is_unequal = verdict == TestOracle::Verdict::Unequal;
      if (verdict == TestOracle::Verdict::Unacceptable) cost += kUnsafeCost;
    }
    const double charged =
        parameters_.charges_passed_tests ? tests - score.failed_tests : std::max(score.failed_tests, 1);
    return is_unequal ? cost + weight * charged : cost;
  }

  TestOracle::Verdict submit(Price price) {
    FunctionHistory scratch = history_.scratch_copy();
    StepAcceptor acceptor(scratch, solver_);
    const std::size_t known = oracle_.verdict_count();
    const TestOracle::Verdict verdict = oracle_.submit(acceptor, "search", current_);
    if (!scratch.steps().empty()) {
      found_ = scratch.steps().front();
      best_ = current_;
      best_price_ = price;
    } else if (oracle_.verdict_count() > known) {
      ++failed_submissions_;
    }
    return verdict;
  }

  TestOracle& oracle_;
  const FunctionHistory& history_;
  Solver& solver_;
  const ChainParameters& parameters_;
  Objective objective_;
  Alphabet alphabet_;
  Random random_;
  Mutator mutator_;
  std::vector<Mutation> mutations_;

  Code best_;
  Price best_price_;
  std::optional<LandedStep> found_;
  int failed_submissions_ = 0;
  Code current_;
  double cost_ = 0;
};

}  // namespace

Operand Mutator::random_operand() {
  return random_.one_in(2) ? reg_operand(random_.pick(alphabet_.registers))
                           : imm_operand(random_.pick(alphabet_.constants));
}

Insn Mutator::random_access(bool is_load) {
  const auto size = static_cast<std::uint8_t>(1U << random_.below(4));
  const Alphabet::Address address = random_.pick(is_load ? alphabet_.load_addresses : alphabet_.store_addresses);
  if (is_load) {
    Insn load = make_load(size, random_.pick(alphabet_.outputs), address.base, address.off);
    load.sign_extends = alphabet_.has_signed_loads && random_.one_in(4);
    return load;
  }
  if (alphabet_.has_atomic_add && random_.one_in(3)) {
    return make_atomic(atomic_op::kAdd, size, address.base, address.off, random_.pick(alphabet_.registers));
  }
  return make_store(size, address.base, address.off, random_operand());
}

Insn Mutator::replacement_for(const Insn& old) {
  if (old.op == Op::Branch) {
    return make_branch(random_.pick(alphabet_.conditions), random_.pick(alphabet_.compare_sizes),
                       random_.pick(alphabet_.registers), random_operand(), old.label);
  }
  const std::size_t kind = random_.below(16);
  if (kind < 3 && !alphabet_.load_addresses.empty()) return random_access(true);
  if (kind >= 3 && kind < 6 && !alphabet_.store_addresses.empty()) return random_access(false);
  const Reg dst = random_.pick(alphabet_.outputs);
  if (kind == 6) return make_swap(ByteOrder::Big, 2U << random_.below(3), dst);
  const Alu alu = kind == 7 ? Alu::Mov : random_.pick(alphabet_.operations);
  return make_alu(alu, random_.one_in(3) ? 4 : 8, dst, alu == Alu::Neg ? Operand{} : random_operand());
}

/// What an instruction writes, or else what it stores or compares with.
void Mutator::replace_value(Insn& insn) {
  if (insn.op == Op::Load || insn.op == Op::Swap || insn.op == Op::LoadImm) {
    insn.dst = random_.pick(alphabet_.outputs);
  } else if (insn.op == Op::Atomic) {
    insn.src = random_.pick(alphabet_.registers);
  } else {
    const Operand operand = random_operand();
    insn.src = operand.reg;
    insn.imm = operand.imm;
  }
}

void Mutator::replace_operand(Insn& insn) {
  if (random_.one_in(2)) {
    replace_value(insn);
  } else if (insn.accesses_memory()) {
    const auto& addresses = insn.op == Op::Load ? alphabet_.load_addresses : alphabet_.store_addresses;
    const Alphabet::Address address = random_.pick(addresses);
    (insn.op == Op::Load ? insn.src : insn.dst) = address.base;
    insn.off = address.off;
  } else {
    insn.dst = random_.pick(insn.op == Op::Branch ? alphabet_.registers : alphabet_.outputs);
  }
}

bool Mutator::mutate(Code& candidate, Mutation mutation) {
  at_ = random_.below(candidate.size());
  count_ = mutation == Mutation::ReplaceNeighbours && at_ + 1 < candidate.size() ? 2 : 1;
  std::copy_n(candidate.begin() + at_, count_, saved_.begin());
  Insn& insn = candidate[at_];
  switch (mutation) {
    case Mutation::ReplaceOperand:
      if (insn.op == Op::Label) return false;
      replace_operand(insn);
      break;
    case Mutation::ReplaceByNothing:
      if (insn.op == Op::Label || insn.op == Op::Branch) return false;
      insn = {};
      break;
    case Mutation::ExchangeAccess:
    case Mutation::ExchangeWidth:
      if (!insn.accesses_memory()) return false;
      insn.size = 1U << random_.below(4);
      if (mutation == Mutation::ExchangeAccess) replace_value(insn);
      break;
    default:
      for (std::size_t i = at_; i < at_ + count_; ++i) candidate[i] = replacement_for(candidate[i]);
  }
  if (is_valid(insn) && is_valid(candidate[at_ + count_ - 1]) && (count_ == 2 || insn != saved_[0])) return true;
  undo(candidate);
  return false;
}

void Mutator::undo(Code& candidate) const { std::copy_n(saved_.begin(), count_, candidate.begin() + at_); }

std::span<const ChainParameters> chain_parameter_sets() {
  using enum Distance;
  static constexpr std::array<ChainParameters, 8> kSets{{
      {Bits, true, false, 0.25, 1.0, {0.25, 0.35, 0.10, 0.05, 0.05, 0.20}},
      {Absolute, true, false, 0.5, 1.5, {0.17, 0.33, 0.15, 0, 0.17, 0.18}},
      {Bits, false, false, 0.5, 5, {0.17, 0.33, 0.15, 0.17, 0, 0.18}},
      {Bits, true, true, 0.5, 2.0, {0.25, 0.35, 0.10, 0.05, 0.05, 0.20}},
      {Absolute, false, false, 0.5, 5, {0.2, 0.4, 0.15, 0.2, 0, 0.05}},
      {Bits, true, false, 0.5, 2.5, {0.25, 0.35, 0.10, 0.05, 0.05, 0.20}},
      {Bits, false, false, 0.5, 5, {0.2, 0.4, 0.15, 0.2, 0, 0.05}},
      {Absolute, false, false, 0.5, 5, {0.17, 0.33, 0.15, 0, 0.17, 0.18}},
  }};
  return kSets;
}

std::optional<LandedStep> run_chain(TestOracle& oracle, const FunctionHistory& history, Solver& solver,
                                    const ChainParameters& parameters, std::uint64_t proposals, std::uint64_t seed,
                                    const std::stop_token& stop) {
  return Chain(oracle, history, solver, parameters, seed).run(proposals, stop);
}

}  // namespace bpftrim
