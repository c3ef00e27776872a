// Looks for a way to a store as a verifier would go it. Where constants decide a branch, the way follows them. Where a
// setting may, both sides must lead to a store. At any other branch, either side will do.

#include "proof/step/direct_writes.h"

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <utility>

#include "bpf/loader_shapes.h"
#include "bpf/semantics.h"

namespace bpftrim {
namespace {

/// What a verifier may know a value from. Of several operands, the last in this order counts.
enum class KnownFrom : std::uint8_t { Constants, Run, Setting };

template <class Number>
struct Foresight {
  KnownFrom source = KnownFrom::Run;
  Number value = 0;

  auto operator<=>(const Foresight&) const = default;
};

/// A machine of the semantics, for one way through a function.
class ForeseenState {
 public:
  using Word = Foresight<std::uint64_t>;

  auto operator<=>(const ForeseenState&) const = default;

  static Word constant(std::uint64_t value) { return {KnownFrom::Constants, value}; }
  static Word apply(Prim prim, Word a, Word b) {
    const KnownFrom source = std::max(a.source, b.source);
    return source == KnownFrom::Constants ? constant(evaluate(prim, a.value, b.value)) : Word{source};
  }
  static Word select(Word condition, Word a, Word b) {
    if (condition.source == KnownFrom::Constants) return condition.value != 0 ? a : b;
    return {std::max({condition.source, a.source, b.source})};
  }
  [[nodiscard]] Word get(Reg reg) const { return regs_.at(reg); }

  void run(const Insn& insn, const Footprint& footprint) {
    // A verifier follows a BPF function, which may read settings. It knows nothing of what a helper gives.
    const bool is_helper = insn.op == Op::Call && insn.callee == Callee::Helper;
    Word result;
    if (!is_helper)
      result = insn.op == Op::Call || may_be_patched(insn) ? Word{KnownFrom::Setting} : result_of(insn, footprint);
    for (const StackSpan& span : footprint.spans()) {
      if (span.use == StackSpan::Use::Read) continue;
      const Word word = span.vague ? Word{KnownFrom::Setting} : result;
      for (int byte = 0; byte < span.size; ++byte) {
        stack_.at(span.begin + byte) = {word.source, static_cast<std::uint8_t>(word.value >> (8 * (byte % 8)))};
      }
    }
    for (Reg reg = 0; reg < kFramePointer; ++reg) {
      if ((writes(insn) & reg_bit(reg)) != 0) regs_.at(reg) = result;
    }
  }

 private:
  using Byte = Foresight<std::uint8_t>;

  Word result_of(const Insn& insn, const Footprint& footprint) {
    if (insn.op == Op::LoadImm) return constant(insn.imm);
    if (insn.op == Op::Alu || insn.op == Op::Swap) return compute(*this, insn, get(insn.dst), operand_of(*this, insn));
    if (insn.op == Op::Store) return operand_of(*this, insn);
    if (insn.op != Op::Load) return {};
    if (footprint.space != Space::Stack) return {std::max(get(insn.src).source, KnownFrom::Run)};
    Word word = constant(0);
    for (int index = 0; index < insn.size; ++index) {
      const Byte byte = stack_.at(footprint.place().begin + index);
      word = apply(Prim::Or, word, {byte.source, std::uint64_t{byte.value} << (8 * index)});
    }
    return insn.sign_extends ? sign_extend(*this, word, insn.size) : word;
  }

  std::array<Word, kRegisterCount> regs_{};
  std::array<Byte, kStackSize> stack_{};
};

/// To give up is safe, so the search has limits.
class StoreSearch {
 public:
  StoreSearch(const TypedCode& code, bool is_reversed)
      : code_(code), is_reversed_(is_reversed), tries_left_(code.graph().blocks().size()) {
    for (Position at = 0; at < code.code().size(); ++at) {
      if (code[at].op == Op::Store && code.footprint(at).space == Space::Packet)
        writers_.push_back(code.graph().block_at(at));
    }
    code.graph().flow_backward(writers_,
                               [&](BlockId id) { return std::exchange(tries_left_[id], kMostFailures) == 0; });
  }

  bool finds_store(BlockId id, const ForeseenState& head, int depth = 0) {
    if (std::ranges::count(writers_, id) > 0) return true;
    if (tries_left_[id] <= 0 || depth == kLongestWay || answers_.size() == kMostStates) return false;
    const auto [answer, is_new] = answers_.try_emplace({id, head}, false);
    if (!is_new) return answer->second;
    const Block& block = code_.graph()[id];
    const auto tail = std::make_unique<ForeseenState>(head);
    for (Position at = block.body; at < block.end; ++at) tail->run(code_[at], code_.footprint(at));
    const Insn& last = code_[block.end - 1];
    const auto leads = [&](BlockId next) { return finds_store(next, *tail, depth + 1); };
    using enum KnownFrom;
    ForeseenState::Word jumps = last.op == Op::Branch ? is_taken(*tail, last) : ForeseenState::Word{};
    if (is_placeholder(last)) jumps.source = Setting;
    std::vector<BlockId> ways;
    std::ranges::copy(block.successors(), std::back_inserter(ways));
    if (is_reversed_) std::ranges::reverse(ways);
    answer->second = jumps.source == Constants ? leads((jumps.value != 0 ? block.taken : block.next).value())
                     : jumps.source == Run     ? std::ranges::any_of(ways, leads)
                                               : std::ranges::all_of(ways, leads);
    if (!answer->second) --tries_left_[id];
    return answer->second;
  }

 private:
  static constexpr int kMostFailures = 16, kLongestWay = 1024;
  static constexpr std::size_t kMostStates = 20'000;

  const TypedCode& code_;
  /// Whether the two ways of a branch are tried in the other order.
  bool is_reversed_;
  std::vector<BlockId> writers_;
  /// None for a block from which no edges lead to a store.
  std::vector<int> tries_left_;
  std::map<std::pair<BlockId, ForeseenState>, bool> answers_;
};

}  // namespace

// Ways that an early check has doomed, as in an entry with all that it tail-calls fused in, can use up a block's tries.
bool writes_packet_directly(const TypedCode& code) {
  return StoreSearch(code, false).finds_store(0, {}) || StoreSearch(code, true).finds_store(0, {});
}

}  // namespace bpftrim
