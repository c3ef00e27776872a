
#include "passes/seccomp/assembler.h"
#include "passes/seccomp/diagram.h"

namespace bpftrim {
namespace {

/// The result so far is kept with its sign bit flipped, so that an unsigned comparison orders the actions.
class SequenceWriter {
 public:
  SequenceWriter(FilterAssembler& out, FilterChain chain) : out_(out) {
    LiveWords used;
    for (const Filter& filter : chain) {
      for (const ClassicInsn& insn : filter) {
        if (insn.stores_memory()) used.set(insn.k);
      }
    }
    std::vector<std::uint32_t> free;
    for (std::uint32_t slot = 0; slot < BPF_MEMWORDS; ++slot) {
      if (!used[slot]) free.push_back(slot);
    }
    if (free.size() < 2) throw FilterTooLarge();
    result_ = free[0];
    spare_ = free[1];
  }

  FilterLabel write(FilterChain chain) {
    FilterLabel next = out_.before({load(result_), kFlipSign}, out_.return_a());
    for (const Filter& filter : chain) next = write_member(filter, next);
    return out_.before({immediate(SECCOMP_RET_ALLOW ^ kSignBit), store(result_)}, next);
  }

 private:
  static constexpr ClassicInsn kFlipSign{.code = BPF_ALU | BPF_XOR | BPF_K, .k = kSignBit};
  static ClassicInsn load(std::uint32_t slot) { return {.code = BPF_LD | BPF_MEM, .k = slot}; }
  static ClassicInsn store(std::uint32_t slot) { return {.code = BPF_ST, .k = slot}; }
  static ClassicInsn immediate(std::uint32_t value) { return {.code = BPF_LD | BPF_IMM, .k = value}; }

  FilterLabel offer_constant(std::uint32_t value, FilterLabel done) {
    const std::uint32_t flipped = value ^ kSignBit;
    if ((value & SECCOMP_RET_ACTION_FULL) == SECCOMP_RET_ALLOW) return done;
    const FilterLabel wins = out_.before({immediate(flipped), store(result_)}, done);
    return out_.before({load(result_)}, out_.branch(BPF_JMP | BPF_JGT | BPF_K, flipped | SECCOMP_RET_DATA, wins, done));
  }

  FilterLabel offer_a(FilterLabel done) {
    const FilterLabel wins = out_.before({load(spare_), store(result_)}, done);
    const ClassicInsn ignore_data{.code = BPF_ALU | BPF_OR | BPF_K, .k = SECCOMP_RET_DATA};
    return out_.before({kFlipSign, store(spare_), ignore_data, {.code = BPF_MISC | BPF_TAX}, load(result_)},
                       out_.branch(BPF_JMP | BPF_JGT | BPF_X, 0, wins, done));
  }

  /// A division by zero must end this member only.
  FilterLabel divide(const ClassicInsn& insn, FilterLabel next, FilterLabel done) {
    const FilterLabel by_zero = offer_constant(0, done);
    const FilterLabel divides = out_.before({load(spare_), insn}, next);
    return out_.before({store(spare_), {.code = BPF_MISC | BPF_TXA}},
                       out_.branch(BPF_JMP | BPF_JEQ | BPF_K, 0, by_zero, divides));
  }

  FilterLabel write_member(const Filter& filter, FilterLabel done) {
    std::vector<FilterLabel> labels(filter.size());
    for (std::size_t at = filter.size(); at-- > 0;) {
      const ClassicInsn& insn = filter[at];
      const auto skipping = [&](std::uint32_t count) { return labels[at + 1 + count]; };
      if (insn.is_return()) {
        labels[at] = BPF_RVAL(insn.code) == BPF_A ? offer_a(done) : offer_constant(insn.k, done);
      } else if (insn.is_branch()) {
        labels[at] = out_.branch(insn.code, insn.k, skipping(insn.jt), skipping(insn.jf));
      } else if (insn.is_goto()) {
        labels[at] = skipping(insn.k);
      } else {
        labels[at] = insn.divides_by_x() ? divide(insn, skipping(0), done) : out_.before({insn}, skipping(0));
      }
    }
    const LiveWords live = live_words(filter).front();
    Filter reset;
    if (live[kRegisterA]) reset.push_back(immediate(0));
    if (live[kRegisterX]) reset.push_back({.code = BPF_LDX | BPF_IMM});
    return out_.before(reset, labels.front());
  }

  FilterAssembler& out_;
  std::uint32_t result_ = 0;
  std::uint32_t spare_ = 0;
};

}  // namespace

Filter write_sequence(FilterChain chain, const CallMix& mix) {
  FilterAssembler out;
  const FilterLabel members = SequenceWriter(out, chain).write(chain);
  DecisionDiagram diagram(DecisionOrder::ByArgument);
  const DecisionId cached = lift_filters(diagram, cache_views(chain));
  const DecisionId uncached = diagram.result(diagram.exprs().constant(SECCOMP_RET_KILL_THREAD));
  return out.finish(write_tree(out, diagram, cached, mix, {}, {{uncached, members}}));
}

}  // namespace bpftrim
