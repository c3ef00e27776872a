#include <gtest/gtest.h>

#include "analysis/values/liveness.h"
#include "analysis/values/value_analysis.h"
#include "support/random_program.h"

namespace bpftrim {
namespace {

/// Stated apart from `Number::contains`, which is under test too.
bool has(const Number& number, std::uint64_t word) {
  const auto with_sign = static_cast<std::int64_t>(word);
  return (word & ~number.bits.unknown) == number.bits.value && word >= number.umin && word <= number.umax &&
         with_sign >= number.smin && with_sign <= number.smax;
}

/// A number, with some of the words in it.
struct Set {
  Number number;
  std::vector<std::uint64_t> words;

  explicit Set(std::vector<std::uint64_t> members) : number(Number::of(members[0])), words(std::move(members)) {
    for (const std::uint64_t word : words) number = number.join(Number::of(word));
  }
  friend std::ostream& operator<<(std::ostream& out, const Set& set) {
    return out << testing::PrintToString(set.words);
  }
};

/// A few neighbouring bits of a word. All others are zero, or above them copies of their sign.
struct BitField {
  int shift = 0;
  bool is_signed = false;

  static constexpr unsigned kValues = 8;
  [[nodiscard]] std::uint64_t word(std::uint64_t value) const {
    return (is_signed && value >= kValues / 2 ? value - kValues : value) << shift;
  }

  /// Every number that some of its values make, each with all the values that it holds.
  [[nodiscard]] std::vector<Set> sets() const {
    std::vector<Set> sets;
    for (unsigned members = 1; members < 1U << kValues; ++members) {
      std::vector<std::uint64_t> words;
      for (unsigned value = 0; value < kValues; ++value) {
        if ((members >> value & 1) != 0) words.push_back(word(value));
      }
      const Set set(words);
      std::size_t held = 0;
      for (unsigned value = 0; value < kValues; ++value) held += has(set.number, word(value)) ? 1 : 0;
      if (held == words.size()) sets.push_back(set);
    }
    return sets;
  }
};

constexpr BitField kLow, kSigned{0, true}, kMiddle{30}, kTop{61};

class Numbers : public Seeded {
 protected:
  /// Calls `check` on all pairs of numbers of 3 bits, on all pairs of small sets around the places where a word or its
  /// lower half wraps, and on random pairs.
  template <class Check>
  void for_each_pair(Check check) {
    for (const auto& [left, right] :
         {std::pair{kLow, kLow}, {kSigned, kSigned}, {kMiddle, kMiddle}, {kTop, kTop}, {kTop, kLow}})
      ASSERT_NO_FATAL_FAILURE(for_each_pair_of(left.sets(), right.sets(), check));
    std::vector<Set> sets;
    for (const std::uint64_t edge : {0ULL, 1ULL << 6, 1ULL << 31, 1ULL << 32, 1ULL << 63}) {
      for (unsigned members = 1; members < 16; ++members) {
        std::vector<std::uint64_t> words;
        for (unsigned i = 0; i < 4; ++i) {
          if ((members >> i & 1) != 0) words.push_back(edge - 2 + i);
        }
        sets.emplace_back(std::move(words));
      }
    }
    ASSERT_NO_FATAL_FAILURE(for_each_pair_of(sets, sets, check));
    for (int round = 0; round < 10'000; ++round) ASSERT_NO_FATAL_FAILURE(check(any_set(), any_set()));
  }

 private:
  template <class Check>
  static void for_each_pair_of(const std::vector<Set>& left, const std::vector<Set>& right, Check check) {
    for (const Set& a : left) {
      for (const Set& b : right) ASSERT_NO_FATAL_FAILURE(check(a, b));
    }
  }

  Set any_set() {
    std::vector<std::uint64_t> words{edge_word()};
    while (words.size() < 4 && !random.one_in(3)) words.push_back(edge_word() + (random.one_in(2) ? words[0] : 0));
    Set set(std::move(words));
    if (random.one_in(4)) set.number = Number::of(set.number.bits);
    const Number& number = set.number;
    for (const std::uint64_t inner :
         {number.bits.value | (random.word() & number.bits.unknown), number.umin + (number.umax - number.umin) / 2}) {
      if (has(number, inner)) set.words.push_back(inner);
    }
    return set;
  }
};

TEST_F(Numbers, OperationsHoldEveryResult) {
  for_each_pair([](const Set& a, const Set& b) {
    for (int index = 0; index <= static_cast<int>(Prim::SLt); ++index) {
      const auto prim = static_cast<Prim>(index);
      const Number result = NumberDomain::apply(prim, a.number, b.number);
      for (const std::uint64_t x : a.words) {
        for (const std::uint64_t y : b.words) {
          if (!has(result, evaluate(prim, x, y))) FAIL() << "operation " << index << " on " << a << " and " << b;
        }
      }
    }
  });
}

TEST_F(Numbers, SelectionHoldsEveryResult) {
  for_each_pair([](const Set& condition, const Set& a) {
    const Number other = Number::of(0x55);
    const Number first = NumberDomain::select(condition.number, a.number, other);
    const Number second = NumberDomain::select(condition.number, other, a.number);
    for (const std::uint64_t x : condition.words) {
      for (const std::uint64_t y : a.words) {
        if (!has(first, ConcreteDomain::select(x, y, 0x55)) || !has(second, ConcreteDomain::select(x, 0x55, y)))
          FAIL() << condition << " and " << a;
      }
    }
  });
}

TEST_F(Numbers, JoinWidenAndMeetLoseNoWord) {
  for_each_pair([](const Set& a, const Set& b) {
    const Number joined = a.number.join(b.number);
    const Number widened = a.number.widen(b.number);
    const auto met = a.number.meet(b.number);
    for (const Set* set : {&a, &b}) {
      for (const std::uint64_t word : set->words) {
        ASSERT_TRUE(has(joined, word) && has(widened, word)) << a << " and " << b;
        ASSERT_EQ(met && has(*met, word), has(a.number, word) && has(b.number, word)) << a << " and " << b;
        ASSERT_EQ(a.number.contains(word), has(a.number, word)) << a << " and " << b;
      }
    }
  });
}

TEST_F(Numbers, BranchKeepsEveryPairThatTakesItsEdge) {
  for_each_pair([](const Set& a, const Set& b) {
    ConcreteDomain d;
    for (int form = 0; form < 4 * (static_cast<int>(Cond::Set) + 1); ++form) {
      const Insn branch = make_branch(static_cast<Cond>(form / 4), form % 4 < 2 ? 4 : 8, 1, reg_operand(2), 0);
      const bool taken = form % 2 == 1;
      Number dst = a.number;
      Number operand = b.number;
      const bool possible = narrow_by_branch(branch, taken, dst, operand);
      for (const std::uint64_t x : a.words) {
        for (const std::uint64_t y : b.words) {
          if ((is_taken(d, branch, x, y) != 0) != taken || (possible && has(dst, x) && has(operand, y))) continue;
          FAIL() << to_text(branch) << (taken ? " taken" : " not taken") << " on " << a << " and " << b;
        }
      }
    }
  });
}

TEST_F(Numbers, WideningACounterComesToRest) {
  Number counter = Number::of(0);
  for (int round = 0; round < 4; ++round)
    counter = counter.widen(NumberDomain::apply(Prim::Add, counter, Number::of(4)));
  EXPECT_TRUE(counter.covers(NumberDomain::apply(Prim::Add, counter, Number::of(4))));
  EXPECT_FALSE(counter.contains(2));
}

/// Every arithmetic instruction and swap on r1, with r2 or a small immediate.
std::vector<Insn> small_computations() {
  std::vector<Insn> all;
  for (const std::uint8_t size : {2, 4, 8}) {
    for (int order = 0; order < 3; ++order) all.push_back(make_swap(static_cast<ByteOrder>(order), size, 1));
    for (int alu = 0; alu <= static_cast<int>(Alu::MovSx32); ++alu) {
      all.push_back(make_alu(static_cast<Alu>(alu), size, 1, reg_operand(2)));
      for (const int imm : {-4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7, 30, 31, 32, 61, 63})
        all.push_back(make_alu(static_cast<Alu>(alu), size, 1, imm_operand(imm)));
    }
  }
  std::erase_if(all, [](const Insn& insn) { return !is_valid(insn); });
  return all;
}

/// Whether the `wanted` bits of the result stay, on all values of the field, when the dead bits are all zeros or ones.
bool needs_only_live_bits(const Insn& insn, std::uint64_t wanted, BitField field) {
  Live live;
  live.bits[1] = wanted;
  live.step_back(insn, {.registers = reads(insn)});
  ConcreteDomain d;
  const auto result = [&](std::uint64_t x, std::uint64_t y) {
    return compute(d, insn, x, insn.src == kNoReg ? static_cast<std::uint64_t>(insn.imm) : y) & wanted;
  };
  for (unsigned both = 0; both < BitField::kValues * (insn.src == kNoReg ? 1 : BitField::kValues); ++both) {
    const std::uint64_t x = field.word(both % BitField::kValues);
    const std::uint64_t y = field.word(both / BitField::kValues);
    if (result(x & live.bits[1], y & live.bits[2]) != result(x, y) ||
        result(x | ~live.bits[1], y | ~live.bits[2]) != result(x, y))
      return false;
  }
  return true;
}

TEST(LiveBits, AreAllThatTheWantedBitsOfAResultDependOn) {
  for (const Insn& insn : small_computations()) {
    for (const BitField result : {kLow, BitField{6}, kMiddle, kTop}) {
      for (unsigned wanted = 1; wanted < BitField::kValues; ++wanted) {
        for (const BitField operands : {kLow, kSigned, kMiddle, kTop})
          ASSERT_TRUE(needs_only_live_bits(insn, result.word(wanted), operands)) << to_text(insn);
      }
    }
  }
}

class Runs : public RandomPrograms {
 protected:
  /// What the state says wrongly of the machine.
  static std::optional<std::string> falsehood(const State& state, const FunctionRun& run) {
    std::vector<Place> places;
    for (Reg reg = 0; reg < kUsed; ++reg) places.push_back({reg});
    for (const Cell& cell : state.cells) places.push_back(cell.place);
    for (int begin = kStackSize - kUsedStack; begin < kStackSize; begin += 8)
      places.push_back(Place::on_stack(begin, 8));
    std::map<std::uint64_t, std::uint64_t> named;
    for (const Place place : places) {
      const Value value = state.read(place);
      const std::uint64_t word = run.read(place);
      const bool is_bounded = has(value.number, word) && has(value.scalar().raised_low_half(), word << 32);
      if (is_bounded && named.try_emplace(value.id, word - value.delta).first->second == word - value.delta) continue;
      return (is_bounded ? "an equality of " : "the bounds of ") +
             (place.is_register() ? "r" + std::to_string(place.reg) : "stack byte " + std::to_string(place.begin));
    }
    return std::nullopt;
  }

  void scramble_what_is_dead(FunctionRun& run, const Live& live) {
    for (Reg reg = 0; reg < kFramePointer; ++reg) run.regs[reg] ^= random.word() & ~live.bits[reg];
    for (int byte = kStackSize - kUsedStack; byte < kStackSize; ++byte) {
      if (!live.stack[byte]) run.store(FunctionRun::kFrame - kStackSize + byte, 1, random.word());
    }
  }
};

TEST_F(Runs, FitTheValueAnalysis) {
  const std::vector<Knowledge> verifiers = Knowledge::of_generations({5, 4});
  for (int round = 0; round < 2000; ++round) {
    const TypedCode code(any_program(), environment);
    const ValueAnalysis values(code, round % 2 == 0 ? verifiers[round / 2 % verifiers.size()] : Knowledge::truth());
    std::vector<State> states;
    for (Position at = 0; at < code.code().size(); ++at) states.push_back(values.at(at).state());
    for (int input = 0; input < 3; ++input) {
      FunctionRun run = any_start();
      std::vector<int> visits(states.size());
      run.finish(code.code(), [&](Position at) {
        if (at < kBody || ++visits[at] > 6 || HasFailure()) return;
        EXPECT_EQ(falsehood(states[at], run), std::nullopt) << "before line " << at << " of\n" << to_text(code.code());
      });
    }
  }
}

TEST_F(Runs, LivenessEndsOnALoopThatShiftsADeadValue) {
  const TypedCode code(parse_code("r0 = 0; r2 = 1; L1:; r2 >>= 32; r0 += 1; if r0 < 9 goto L1; exit"), environment);
  EXPECT_TRUE(Liveness(code).before(2).has(2));
}

TEST_F(Runs, DoNotDependOnWhatIsDead) {
  for (int round = 0; round < 1000; ++round) {
    const TypedCode code(any_program(), environment);
    const Liveness liveness(code);
    FunctionRun plain = any_start();
    FunctionRun scrambled = plain;
    ASSERT_EQ(
        scrambled.finish(code.code(), [&](Position at) { scramble_what_is_dead(scrambled, liveness.before(at)); }),
        plain.finish(code.code(), [](Position) {}))
        << to_text(code.code());
  }
}

}  // namespace
}  // namespace bpftrim
