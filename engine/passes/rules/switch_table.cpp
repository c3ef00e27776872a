#include "passes/rules/switch_table.h"

#include <algorithm>

#include "support/random.h"

namespace bpftrim {
namespace {

constexpr std::size_t kMaxBlocks = 20;
constexpr std::size_t kMaxRows = 24;
constexpr int kSamplesPerRow = 3;

class Tabulation {
 public:
  Tabulation(const StepAcceptor& acceptor, Position begin)
      : acceptor_(acceptor), view_(acceptor.view()), state_(view_.truth().at(begin).state()), random_(begin) {
    table_.begin = begin;
    for (Reg reg = 0; reg < kFramePointer; ++reg) {
      if (state_.regs[reg].is_constant() && state_.regs[reg].nature == Nature::Number)
        table_.known[reg] = state_.regs[reg].number.umin;
    }
  }

  std::optional<SwitchTable> largest() {
    if (!add_block(view_.graph().block_at(table_.begin)) || table_.subject == kNoReg) return std::nullopt;
    std::vector<SwitchTable> sizes{table_};
    for (std::size_t i = 0; i < table_.blocks.size() && table_.blocks.size() < kMaxBlocks; ++i) {
      for (const BlockId id : view_.graph()[table_.blocks[i]].successors()) {
        const auto& sources = view_.graph()[id].predecessors;
        const bool is_inner = std::ranges::all_of(sources, [&](BlockId from) { return contains(from); });
        if (id != 0 && is_inner && !contains(id) && add_block(id)) sizes.push_back(table_);
      }
    }
    for (; !sizes.empty() && sizes.back().slots > 2; sizes.pop_back()) {
      table_ = sizes.back();
      if (fill(4) || (!state_.regs[table_.subject].number.fits(4) && fill(8))) return table_;
    }
    return std::nullopt;
  }

 private:
  [[nodiscard]] bool contains(BlockId id) const { return std::ranges::count(table_.blocks, id) > 0; }
  [[nodiscard]] Position first_line(BlockId id) const {
    return table_.blocks.empty() || id == table_.blocks.front() ? table_.begin : view_.graph()[id].body;
  }

  bool add_block(BlockId id) {
    SwitchTable grown = table_;
    const Position end = view_.graph()[id].end;
    for (Position at = first_line(id); at < end; ++at) {
      const Insn& insn = view_[at];
      const bool leads_to_test = view_[end - 1].op == Op::Branch && (only_computes(insn) || insn.op == Op::Branch);
      if (!leads_to_test && !constant_set_by(insn) && insn.op != Op::Jump) return false;
      for (const Reg reg : {insn.dst, insn.src}) {
        if ((reads(insn) & ~grown.written & reg_bit(reg)) == 0) continue;
        grown.read |= reg_bit(reg);
        if (grown.known.contains(reg) || reg == grown.subject) continue;
        if (grown.subject != kNoReg || state_.regs[reg].nature != Nature::Number) return false;
        grown.subject = reg;
      }
      grown.written |= writes(insn);
      grown.slots += insn.slots();
    }
    grown.blocks.push_back(id);
    table_ = std::move(grown);
    return true;
  }

  /// The values at which the outcome may change: around each constant, as it is before each addition.
  [[nodiscard]] std::set<std::uint64_t> edges(std::uint64_t mask) const {
    std::set<std::uint64_t> constants{0, std::uint64_t{1} << 31, std::uint64_t{1} << 32, std::uint64_t{1} << 63};
    std::set<std::uint64_t> offsets{0};
    for (const auto& [reg, value] : table_.known) {
      if ((table_.read & reg_bit(reg)) != 0) constants.insert(value);
    }
    for (const BlockId id : table_.blocks) {
      for (Position at = first_line(id); at < view_.graph()[id].end; ++at) {
        const Insn& insn = view_[at];
        if (insn.is(Alu::Add) || insn.is(Alu::Sub)) offsets.insert(insn.is(Alu::Add) ? -insn.imm : insn.imm);
        if (insn.op == Op::Branch || constant_set_by(insn)) constants.insert(constant_set_by(insn).value_or(insn.imm));
      }
    }
    const Number& range = state_.regs[table_.subject].number;
    std::set<std::uint64_t> found{table_.has_garbage ? 0 : range.umin};
    for (const std::uint64_t constant : constants) {
      for (const std::uint64_t offset : offsets) {
        for (const std::uint64_t value : {(constant + offset) & mask, (constant + offset + 1) & mask}) {
          if (table_.has_garbage || (value >= range.umin && value <= range.umax)) found.insert(value);
        }
      }
    }
    return found;
  }

  SwitchTable::Outcome run(std::uint64_t value, double& time) {
    RegisterMachine machine;
    for (Reg reg = 0; reg < kFramePointer; ++reg)
      machine.regs[reg] = table_.known.contains(reg) ? table_.known[reg] : random_.word();
    machine.regs[table_.subject] = value | (table_.has_garbage ? random_.word() << 32 : 0);
    const RegisterMachine start = machine;
    Position at = table_.begin;
    BlockId id = table_.blocks.front();
    do {
      bool jumps = false;
      for (; at < view_.graph()[id].end; ++at) {
        jumps = machine.run(view_[at]);
        time += acceptor_.time_of(view_[at]);
      }
      id = jumps ? *view_.graph()[id].taken : *view_.graph()[id].next;
      at = view_.graph()[id].body;
    } while (contains(id) && id != table_.blocks.front());
    SwitchTable::Outcome outcome{at};
    for (Reg reg = 0; reg < kFramePointer; ++reg) {
      if (((machine.regs[reg] ^ start.regs[reg]) & view_.liveness().before(at).bits[reg]) != 0)
        outcome.constants[reg] = machine.regs[reg];
    }
    return outcome;
  }

  bool fill(int size) {
    const Number& range = state_.regs[table_.subject].number;
    table_.size = size;
    table_.has_garbage = !range.fits(size);
    table_.rows.clear();
    table_.outcomes.clear();
    const std::set<std::uint64_t> lows = edges(size_mask(size));
    for (auto low = lows.begin(); low != lows.end(); ++low) {
      const std::uint64_t top = table_.has_garbage ? size_mask(size) : range.umax;
      SwitchTable::Row row{*low, std::next(low) == lows.end() ? top : *std::next(low) - 1};
      const SwitchTable::Outcome outcome = run(row.low, row.time);
      double unused = 0;
      for (int sample = 0; sample < kSamplesPerRow; ++sample) {
        const std::uint64_t inside = row.low + (random_.word() & (row.high - row.low));
        if (run(sample == 0 ? row.high : inside, unused) != outcome) return false;
      }
      row.outcome = std::ranges::find(table_.outcomes, outcome) - table_.outcomes.begin();
      if (row.outcome == table_.outcomes.size()) table_.outcomes.push_back(outcome);
      if (!table_.rows.empty() && table_.rows.back().outcome == row.outcome) {
        table_.rows.back().high = row.high;
      } else {
        table_.rows.push_back(row);
      }
      if (table_.rows.size() > kMaxRows) return false;
    }
    // What cannot occur may go either way.
    table_.rows.front().low = table_.rows.front().high == table_.rows.front().low ? table_.rows.front().low : 0;
    if (table_.rows.back().low != table_.rows.back().high) table_.rows.back().high = size_mask(size);
    if (table_.rows.size() > 1 && table_.rows.front().outcome == table_.rows.back().outcome) {
      table_.rows.front().low = table_.rows.back().low;
      table_.rows.pop_back();
    }
    return true;
  }

  const StepAcceptor& acceptor_;
  const View& view_;
  State state_;
  Random random_;
  SwitchTable table_;
};

}  // namespace

std::optional<SwitchTable> switch_table(const StepAcceptor& acceptor, Position begin) {
  return Tabulation(acceptor, begin).largest();
}

}  // namespace bpftrim
