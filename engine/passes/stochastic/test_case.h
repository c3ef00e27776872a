#pragma once

#include <array>
#include <cstring>

#include "passes/stochastic/window.h"
#include "proof/step/checker.h"
#include "support/random.h"

namespace bpftrim {

/// Enough for every access of the largest window to be a wide one.
constexpr std::size_t kArenaSize = (kMaxWindowLength + 1) * 8;
using Arena = std::array<std::uint8_t, kArenaSize>;

/// One input of a window, with what its body makes of it. Its memory is only the bytes that the body touches, packed
/// into an arena, so an access to any other byte is out of bounds.
struct TestCase {
  struct Range {
    std::uint64_t address = 0;
    std::uint32_t size = 0;
    std::uint32_t index = 0;
    Space space = Space::None;
    /// Whether its accesses must stay as they are.
    bool is_ordered = false;
  };
  struct Outcome {
    std::array<std::uint64_t, kRegisterCount> registers{};
    /// A hash of the ordered accesses.
    std::uint64_t trace = 0;
    bool taken = false;
    bool faulted = false;
    alignas(8) Arena memory{};
  };

  std::vector<Range> ranges;
  /// How much of the arena is used, rounded up to whole words.
  std::size_t used = 0;
  /// All ones in the bytes that are live afterwards.
  alignas(8) Arena live{};
  Outcome before;
  Outcome after;

  /// A random input that fits the window's facts, or else one made from a counterexample at its first line.
  static TestCase of(const Window& window, const Rules& rules, Random& random,
                     const Counterexample* counterexample = nullptr);
};

/// The concrete machine of the semantics. It leaves its result in `outcome`.
class Interpreter : public ConcreteDomain {
 public:
  Interpreter(const TestCase& test, TestCase::Outcome& outcome) : test_(test), outcome_(outcome) {
    outcome.registers = test.before.registers;
    outcome.trace = 0;
    outcome.taken = outcome.faulted = false;
    for (std::size_t at = 0; at < test.used; at += 8) std::memcpy(&outcome.memory[at], &test.before.memory[at], 8);
  }

  /// A label does nothing, and a branch only records its way.
  void run(CodeView code) {
    for (const Insn& insn : code) {
      if (!execute(*this, insn)) outcome_.taken = is_taken(*this, insn) != 0;
    }
  }

  [[nodiscard]] Word get(Reg reg) const { return outcome_.registers[reg]; }
  void set(Reg reg, Word value) { outcome_.registers[reg] = value; }

  Word load(Word address, int size) {
    const std::uint8_t* bytes = locate(address, size, 0);
    Word value = 0;
    if (bytes != nullptr) std::memcpy(&value, bytes, 8);
    return value & size_mask(size);
  }

  void store(Word address, int size, Word value) {
    std::uint8_t* bytes = locate(address, size, ~(value & size_mask(size)) * 3 + 1);
    if (bytes == nullptr) return;
    Word word = 0;
    std::memcpy(&word, bytes, 8);
    word = (word & ~size_mask(size)) | (value & size_mask(size));
    std::memcpy(bytes, &word, 8);
  }

 private:
  /// The arena has a word to spare at its end, so that every access can be a whole word.
  std::uint8_t* locate(Word address, int size, Word stored) {
    for (const TestCase::Range& range : test_.ranges) {
      const Word offset = address - range.address;
      if (offset >= range.size) continue;
      if (offset + size > range.size || (range.space == Space::Stack && (address & (size - 1)) != 0)) break;
      if (range.is_ordered) outcome_.trace = (outcome_.trace + address * 16 + size) * 0x9e3779b97f4a7c15U + stored;
      return &outcome_.memory[range.index + offset];
    }
    outcome_.faulted = true;
    return nullptr;
  }

  const TestCase& test_;
  TestCase::Outcome& outcome_;
};

}  // namespace bpftrim
