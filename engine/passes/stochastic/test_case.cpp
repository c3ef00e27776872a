#include "passes/stochastic/test_case.h"

#include <algorithm>

namespace bpftrim {
namespace {

constexpr std::uint64_t kFrame = std::uint64_t{0x7f} << 40;

/// Runs a window's body, and makes up each register and byte of memory when it is first needed.
class InputMaker : public ConcreteDomain {
 public:
  struct Byte {
    std::uint64_t address = 0;
    std::uint8_t initial = 0;
    std::uint8_t value = 0;
    Space space = Space::None;
  };

  InputMaker(const Window& window, Random& random, const Counterexample* counterexample)
      : window_(window), random_(random), counterexample_(counterexample), pointers_alias_(random.one_in(4)) {
    if (counterexample != nullptr) take_registers_from_counterexample();
    for (Reg reg = 0; reg < kRegisterCount; ++reg) {
      const Type type = window.start.types().regs[reg];
      initial[reg] = type.is_exact(kind::kStack) ? kFrame + type.value : choose(window.start.state().regs[reg]);
    }
    registers_ = initial;
    for (; index_ < window.body.size(); ++index_) execute(*this, window.body[index_]);
  }

  [[nodiscard]] Word get(Reg reg) const { return registers_[reg]; }
  void set(Reg reg, Word value) { registers_[reg] = value; }

  Word load(Word address, int size) {
    const Counterexample::Observed* observed = observed_at(index_);
    const Word fresh = observed != nullptr ? observed->result : contents(size);
    Word value = 0;
    for (int i = 0; i < size; ++i) value |= Word{touch(address + i, fresh >> (8 * i)).value} << (8 * i);
    return value;
  }

  void store(Word address, int size, Word value) {
    const Word fresh = contents(size);
    for (int i = 0; i < size; ++i) touch(address + i, fresh >> (8 * i)).value = value >> (8 * i);
  }

  std::array<Word, kRegisterCount> initial{};
  std::vector<Byte> bytes;

 private:
  [[nodiscard]] const Footprint& footprint() const { return window_.view->typed().footprint(window_.members[index_]); }

  [[nodiscard]] const Counterexample::Observed* observed_at(std::size_t index) const {
    const std::size_t line = window_.members[index] - window_.members.front();
    return counterexample_ != nullptr && line < counterexample_->trace.size() ? &counterexample_->trace[line] : nullptr;
  }

  void take_registers_from_counterexample() {
    RegSet written = 0;
    for (std::size_t i = 0; i < window_.body.size() && observed_at(i) != nullptr; ++i) {
      const Insn& insn = window_.body[i];
      for (const auto& [reg, word] :
           {std::pair(insn.dst, observed_at(i)->dst), std::pair(insn.src, observed_at(i)->src)}) {
        if ((reg_bit(reg) & ~written) == 0) continue;
        const Value& value = window_.start.state().regs[reg];
        if (value.nature != Nature::Pointer && value.number.contains(word))
          chosen_.emplace_back(value.id, word - value.delta);
      }
      written |= writes(insn);
    }
  }

  Word contents(int size) {
    return footprint().space == Space::Stack ? choose(window_.start.state().read(footprint().place()))
                                             : sample(Number::of_size(size));
  }

  Byte& touch(Word address, std::uint8_t fresh) {
    const auto found = std::ranges::find(bytes, address, &Byte::address);
    return found != bytes.end() ? *found : bytes.emplace_back(Byte{address, fresh, fresh, footprint().space});
  }

  Word choose(const Value& value) {
    if (value.is_constant()) return value.number.umin;
    const auto found = std::ranges::find(chosen_, value.id, &std::pair<Word, Word>::first);
    if (found != chosen_.end()) return found->second + value.delta;
    Word word = sample(value.number);
    if (value.nature == Nature::Pointer)
      word = (word & 0xffff) + (pointers_alias_ ? Word{1} << 32 : (chosen_.size() + 2) << 32);
    chosen_.emplace_back(value.id, word - value.delta);
    return word;
  }

  /// Mostly uniform, but often a word at which the body may behave in a special way.
  Word sample(const Number& number) {
    for (int attempt = 0; attempt < 8; ++attempt) {
      Word word = random_.word();
      switch (random_.below(12)) {
        case 0: word = random_.below(5) - 2; break;
        case 1: word >>= random_.below(64); break;
        case 2: word = random_.pick(window_.body).imm + random_.below(3) - 1; break;
        case 3: word = (word << 32) + static_cast<std::uint32_t>(random_.pick(window_.body).imm); break;
        default: break;
      }
      if (attempt >= 2)
        word = attempt % 2 == 0 ? number.umin + evaluate(Prim::URem, word, number.umax - number.umin + 1)
                                : number.smin + evaluate(Prim::URem, word, Word(number.smax) - number.smin + 1);
      word = number.bits.value | (word & number.bits.unknown);
      if (number.contains(word)) return word;
    }
    return number.umin;
  }

  const Window& window_;
  Random& random_;
  const Counterexample* counterexample_;
  bool pointers_alias_;
  /// The word that each `Value::id` stands for.
  std::vector<std::pair<Word, Word>> chosen_;
  std::array<Word, kRegisterCount> registers_{};
  std::size_t index_ = 0;
};

}  // namespace

TestCase TestCase::of(const Window& window, const Rules& rules, Random& random, const Counterexample* counterexample) {
  InputMaker input(window, random, counterexample);
  std::ranges::sort(input.bytes, {}, &InputMaker::Byte::address);
  TestCase test;
  test.before.registers = input.initial;
  for (const InputMaker::Byte& byte : input.bytes) {
    if (test.ranges.empty() || test.ranges.back().address + test.ranges.back().size != byte.address) {
      test.ranges.push_back({byte.address, 0, static_cast<std::uint32_t>(test.used), byte.space,
                             byte.space == Space::Shared && !rules.merge_shared});
    }
    ++test.ranges.back().size;
    const std::uint64_t in_frame = byte.address - kFrame + kStackSize;
    const bool is_dead = in_frame < kStackSize && !window.live_out.stack[in_frame];
    test.live.at(test.used) = is_dead ? 0 : 0xff;
    test.before.memory.at(test.used++) = byte.initial;
  }
  test.used = (test.used + 7) / 8 * 8;
  Interpreter(test, test.after).run(window.body);
  return test;
}

}  // namespace bpftrim
