// Switch lowering. It writes a table of tests anew, as the shortest chain that it finds: each case sets its constants,
// tests, and leaves.

#include <algorithm>
#include <utility>

#include "passes/rules/rules.h"
#include "passes/rules/switch_table.h"

namespace bpftrim {
namespace {

/// A longer chain would be slow for its last cases, however short it is.
constexpr int kMaxComparisons = 7;

/// Writes one chain. Until it lands, the labels in it are the numbers of outcomes.
class ChainWriter {
 public:
  ChainWriter(const StepAcceptor& acceptor, const SwitchTable& table)
      : acceptor_(acceptor), table_(table), tested_(table.subject) {
    for (const SwitchTable::Outcome& outcome : table.outcomes) live_ |= live_at(outcome);
    has_garbage_ = table.has_garbage;
  }

  /// `rows` are tested in order, and `other` is the outcome of the rest. With `turns`, the last test jumps to that.
  std::optional<Code> write(const std::vector<SwitchTable::Row>& rows, std::size_t other, bool turns) {
    for (const SwitchTable::Row& row : rows) {
      const bool is_turned = turns && &row == &rows.back();
      if (!set_constants(is_turned ? other : row.outcome) ||
          !test(row, is_turned ? std::optional(other) : std::nullopt))
        return std::nullopt;
    }
    const std::size_t last = turns ? rows.back().outcome : other;
    if (!set_constants(last) || std::ranges::count(code_, Op::Branch, &Insn::op) > kMaxComparisons) return std::nullopt;
    code_.push_back(make_jump(last));
    return code_;
  }

 private:
  [[nodiscard]] RegSet live_at(const SwitchTable::Outcome& outcome) const {
    return acceptor_.view().liveness().before(outcome.exit).registers();
  }

  bool set_constants(std::size_t index) {
    const SwitchTable::Outcome& outcome = table_.outcomes[index];
    std::map<Reg, std::uint64_t> wanted = outcome.constants;
    for (Reg reg = 0; reg < kFramePointer; ++reg) {
      if ((live_at(outcome) & changed_ & reg_bit(reg)) == 0 || wanted.contains(reg)) continue;
      if (!table_.known.contains(reg)) return false;
      wanted[reg] = table_.known.at(reg);
    }
    for (const auto& [reg, value] : wanted) {
      if (set_.contains(reg) && set_[reg] == value) continue;
      code_.push_back(set_constant(reg, value));
      set_[reg] = value;
      changed_ |= reg_bit(reg);
      if (reg == tested_) tested_ = kNoReg;
    }
    return true;
  }

  /// Makes the tested register hold the subject minus `origin`, and no garbage.
  bool shift_to(std::uint64_t origin) {
    if (tested_ == kNoReg) return false;
    if (tested_ == table_.subject && (live_ & reg_bit(tested_)) != 0) {
      const RegSet spare = table_.written & ~live_;
      if (spare == 0) return false;
      tested_ = std::countr_zero(spare);
      code_.push_back(make_copy(tested_, table_.subject));
    }
    const auto step = static_cast<std::int64_t>(origin_ - origin);
    code_.push_back(step == 0 ? make_alu(Alu::Mov, 4, tested_, reg_operand(tested_))
                              : make_alu(Alu::Add, table_.size, tested_, imm_operand(step)));
    changed_ |= reg_bit(tested_);
    set_.erase(tested_);
    origin_ = origin;
    has_garbage_ = false;
    return table_.size == 4 || std::in_range<std::int32_t>(step);
  }

  bool compare(Cond cond, std::uint64_t value, std::size_t outcome, std::optional<std::size_t> turned_to) {
    const bool is_signed = cond >= Cond::Sgt;
    const bool fits = std::in_range<std::int32_t>(static_cast<std::int64_t>(value));
    const bool is_narrow = table_.size == 4 && (has_garbage_ || is_signed || !fits);
    const Insn branch = make_branch(turned_to ? negated(cond) : cond, is_narrow ? 4 : 8, tested_,
                                    imm_operand(static_cast<std::int64_t>(value)), turned_to.value_or(outcome));
    if (tested_ == kNoReg || (!fits && !is_narrow) || isa_level(branch) > acceptor_.rules().isa) return false;
    code_.push_back(branch);
    return true;
  }

  bool test(const SwitchTable::Row& row, std::optional<std::size_t> turned_to) {
    const std::uint64_t mask = size_mask(table_.size);
    const std::uint64_t length = (row.high - row.low) & mask;
    const auto plainly = [&] {
      const std::uint64_t low = (row.low - origin_) & mask;
      const std::uint64_t high = (row.high - origin_) & mask;
      return (length == 0 && compare(Cond::Eq, low, row.outcome, turned_to)) ||
             (low == 0 && compare(Cond::Le, high, row.outcome, turned_to)) ||
             (high == mask && compare(Cond::Ge, low, row.outcome, turned_to)) ||
             (low == mask / 2 + 1 && compare(Cond::Sle, high, row.outcome, turned_to)) ||
             (high == mask / 2 && compare(Cond::Sge, low, row.outcome, turned_to));
    };
    if (plainly()) return true;
    if (length == 1 && compare(Cond::Eq, (row.low - origin_) & mask, row.outcome, std::nullopt))
      return (!turned_to || table_.outcomes[row.outcome].constants == table_.outcomes[*turned_to].constants) &&
             compare(Cond::Eq, (row.high - origin_) & mask, row.outcome, turned_to);
    return shift_to(length == 0 ? origin_ : row.low) && plainly();
  }

  const StepAcceptor& acceptor_;
  const SwitchTable& table_;
  Code code_;
  RegSet live_ = 0;
  RegSet changed_ = 0;
  std::map<Reg, std::uint64_t> set_;
  Reg tested_;
  std::uint64_t origin_ = 0;
  bool has_garbage_ = false;
};

/// The slots of a chain, without its last jump if that will lead to the next line.
int slots_of(const View& view, const SwitchTable& table, const Code& chain) {
  BlockId after = table.blocks.front();
  while (std::ranges::count(table.blocks, after) > 0) ++after;
  const Block& last = view.block_at(table.outcomes[chain.back().label].exit);
  const bool is_next = after < view.graph().blocks().size() && &view.graph()[after] == &last;
  const bool may_be_pulled = std::ranges::count(table.blocks, view.graph().block_at(last.begin - 1)) > 0 ||
                             !view[last.begin - 1].falls_through();
  return slot_count(chain) - (is_next || may_be_pulled ? 1 : 0);
}

std::optional<Code> shortest_chain(const StepAcceptor& acceptor, const SwitchTable& table) {
  std::optional<Code> best;
  int best_slots = table.slots;
  for (std::size_t other = 0; other < table.outcomes.size(); ++other) {
    for (std::size_t last = 0; last < table.outcomes.size(); ++last) {
      std::vector<SwitchTable::Row> rows = table.rows;
      std::erase_if(rows, [&](const SwitchTable::Row& row) { return row.outcome == other; });
      std::ranges::stable_sort(rows, {}, [&](const SwitchTable::Row& row) {
        const auto& constants = table.outcomes[row.outcome].constants;
        return std::tuple(row.outcome == last, constants, row.outcome, row.low != row.high);
      });
      for (const bool turns : {false, true}) {
        const auto chain =
            turns && rows.empty() ? std::nullopt : ChainWriter(acceptor, table).write(rows, other, turns);
        if (!chain || slots_of(acceptor.view(), table, *chain) >= best_slots) continue;
        best_slots = slots_of(acceptor.view(), table, *chain);
        best = chain;
      }
    }
  }
  return best;
}

/// What the chain takes more than the old code, if each outcome is as likely as any other.
double time_change(const StepAcceptor& acceptor, const SwitchTable& table, const Code& chain) {
  double sum = 0;
  for (const SwitchTable::Row& row : table.rows) {
    RegisterMachine machine;
    machine.regs[table.subject] = row.low;
    double time = -row.time;
    for (const Insn& insn : chain) {
      time += acceptor.time_of(insn);
      if (machine.run(insn)) break;
    }
    sum += time / static_cast<double>(std::ranges::count(table.rows, row.outcome, &SwitchTable::Row::outcome));
  }
  return acceptor.runs(table.begin) * sum / static_cast<double>(table.outcomes.size());
}

bool land_chain(StepAcceptor& acceptor, const SwitchTable& table, Code chain) {
  const View& view = acceptor.view();
  Draft draft(view, "switch");
  draft.time_change = time_change(acceptor, table, chain);
  RegSet written = table.written;
  for (Insn& insn : chain) {
    written |= writes(insn);
    if (insn.has_target()) insn.label = draft.label_before(table.outcomes[insn.label].exit);
  }
  for (Position at = table.begin; at < view.block_at(table.begin).end; ++at) draft.erase(at);
  draft.replace(table.begin, std::move(chain));
  for (const BlockId id : std::span(table.blocks).subspan(1)) draft.skip_cut(view.graph()[id].body);
  for (const SwitchTable::Outcome& outcome : table.outcomes) draft.recompute(outcome.exit, written);
  draft.rely_on(table.begin, table.read | written);
  draft.reroutes_from = table.begin;
  return acceptor.attempt(draft);
}

}  // namespace

bool restructure_switch(StepAcceptor& acceptor, Position at) {
  const View& view = acceptor.view();
  if (view[at].op != Op::Branch) return false;
  for (Position begin = start_of_lead(view, at); begin <= at; ++begin) {
    const std::optional<SwitchTable> table = switch_table(acceptor, begin);
    const auto starts_over = [&](const SwitchTable::Outcome& outcome) {
      return view.block_at(outcome.exit).begin == 0;
    };
    if (!table || std::ranges::any_of(table->outcomes, starts_over)) continue;
    const std::optional<Code> chain = shortest_chain(acceptor, *table);
    if (chain && acceptor.is_new("switch", begin, table->slots) && land_chain(acceptor, *table, *chain)) return true;
  }
  return false;
}

}  // namespace bpftrim
