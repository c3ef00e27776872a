#include "passes/stochastic/test_oracle.h"

#include <algorithm>

#include "support/hash.h"

namespace bpftrim {
namespace {

constexpr std::size_t kFirstTests = 12;
constexpr std::size_t kMaxTests = 64;
/// The distance of outputs that have nothing in common.
constexpr std::uint64_t kFar = 64;

/// Without hardware support, which a portable build lacks, the library's is a call.
int count_bits(std::uint64_t word) {
  word -= word >> 1 & 0x5555555555555555U;
  word = (word & 0x3333333333333333U) + (word >> 2 & 0x3333333333333333U);
  return static_cast<int>(((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0fU) * 0x0101010101010101U >> 56);
}

std::uint64_t gap(std::uint64_t a, std::uint64_t b, std::uint64_t live, Distance measure) {
  if (((a ^ b) & live) == 0) return 0;
  if (measure == Distance::Bits) return count_bits((a ^ b) & live);
  const std::uint64_t difference = (a & live) - (b & live);
  return std::min({difference, -difference, kFar});
}

std::uint64_t word_at(const Arena& arena, std::size_t at) {
  std::uint64_t word = 0;
  std::memcpy(&word, &arena[at], 8);
  return word;
}

/// A candidate without its labels, which stand for no instruction, and without what it computes in vain.
Code without_dead_code(CodeView candidate, const Live& live_out) {
  RegSet live = live_out.registers();
  Code kept;
  for (std::size_t at = candidate.size(); at-- > 0;) {
    const Insn& insn = candidate[at];
    // A load stays, as it may be one of shared memory.
    const bool only_computes = insn.op == Op::Alu || insn.op == Op::Swap || insn.op == Op::LoadImm;
    if (insn.op == Op::Label || (only_computes && (writes(insn) & live) == 0)) continue;
    live = (live & ~writes(insn)) | reads(insn);
    kept.push_back(insn);
  }
  std::ranges::reverse(kept);
  return kept;
}

}  // namespace

TestOracle::TestOracle(const Window& window, const Rules& rules, std::uint64_t seed)
    : window_(window), rules_(rules), random_(seed) {
  for (Reg reg = 0; reg < kFramePointer; ++reg) {
    if (window.live_out.has(reg)) live_bits_.emplace_back(reg, window.live_out.bits[reg]);
  }
  effects_.branch = window.body.back().op == Op::Branch;
  tests_.reserve(kFirstTests);
  while (tests_.size() < kFirstTests) {
    const TestCase& test = tests_.emplace_back(TestCase::of(window, rules, random_));
    for (const auto& [reg, bits] : live_bits_) {
      if (((test.before.registers[reg] ^ test.after.registers[reg]) & bits) != 0) effects_.registers |= reg_bit(reg);
    }
    for (std::size_t at = 0; at < test.used; at += 8) {
      effects_.memory |= gap(word_at(test.before.memory, at), word_at(test.after.memory, at), word_at(test.live, at),
                             Distance::Absolute) != 0;
    }
  }
}

double TestOracle::distance(const TestCase& test, Distance measure) const {
  std::uint64_t sum =
      (outcome_.trace != test.after.trace ? kFar : 0) + (outcome_.taken != test.after.taken ? kFar / 2 : 0);
  for (const auto& [reg, bits] : live_bits_)
    sum += gap(outcome_.registers[reg], test.after.registers[reg], bits, measure);
  for (std::size_t at = 0; at < test.used; at += 8) {
    sum += gap(word_at(outcome_.memory, at), word_at(test.after.memory, at), word_at(test.live, at), measure);
  }
  return static_cast<double>(sum);
}

TestOracle::Score TestOracle::score(CodeView candidate, Distance measure, double limit) {
  ++candidates_run_;
  Score score;
  // The newest tests come first: they are the ones that earlier candidates got wrong.
  for (auto test = tests_.rbegin(); test != tests_.rend() && score.distance <= limit; ++test) {
    Interpreter(*test, outcome_).run(candidate);
    if (outcome_.faulted && !test->after.faulted) return {score.distance, score.failed_tests + 1, true};
    const double away = distance(*test, measure);
    score.distance += away;
    score.failed_tests += away > 0 ? 1 : 0;
  }
  return score;
}

TestOracle::Verdict TestOracle::submit(StepAcceptor& acceptor, std::string_view name, CodeView candidate) {
  const Code code = without_dead_code(candidate, window_.live_out);
  std::uint64_t key = 0;
  for (const Insn& insn : code) key = mix(key, hash_of(insn));
  const auto [entry, is_new] = verdicts_.try_emplace(key, Verdict::Landed);
  if (!is_new) return entry->second;

  const std::optional<Failure> failure = acceptor.substitute(name, {window_.replaced_by(code)});
  if (!failure) {
    landed_ = code;
    return Verdict::Landed;
  }
  const auto* counterexample = std::get_if<Counterexample>(&*failure);
  if (counterexample != nullptr && counterexample->cut == window_.members.front() && tests_.size() < kMaxTests) {
    tests_.push_back(TestCase::of(window_, rules_, random_, counterexample));
  }
  return entry->second = counterexample != nullptr ? Verdict::Unequal : Verdict::Unacceptable;
}

}  // namespace bpftrim
