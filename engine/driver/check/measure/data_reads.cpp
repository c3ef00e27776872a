#include "driver/check/measure/data_reads.h"

#include <linux/bpf.h>

#include <algorithm>
#include <array>

#include "elf/file/slot.h"
#include "kernel/adapt/unit.h"

namespace bpftrim {
namespace {

/// It reads the instructions that the kernel gets, so a function that bpftrim cannot decode is no gap.
class DataScanner {
 public:
  DataScanner(const Object& object, DataReads& reads) : object_(object), reads_(reads) {}

  void scan(const Bytes& code) {
    for (std::uint64_t at = 0; at < code.size(); at += slot_at(code, at).size()) {
      const RawSlot slot = slot_at(code, at);
      Held& target = registers_.at(slot.regs & 0x0f);
      const Held operand = BPF_SRC(slot.opcode) == BPF_X ? registers_.at(slot.source()) : constant(slot.imm);
      if (slot.is_load_imm()) {
        target = address(slot, slot_at(code, at + kSlotSize).imm);
      } else if (slot.is_call()) {
        std::fill_n(registers_.begin(), BPF_REG_6, Held{});
      } else if (slot.jump_distance()) {
        compare(BPF_OP(slot.opcode), target, operand);
      } else if (BPF_CLASS(slot.opcode) == BPF_LDX) {
        target = loaded(slot);
      } else if (BPF_CLASS(slot.opcode) == BPF_ALU || BPF_CLASS(slot.opcode) == BPF_ALU64) {
        target = computed(BPF_OP(slot.opcode), target, operand);
      }
    }
  }

 private:
  /// What a register holds: a constant, the address of a place, or the value that was loaded from there.
  struct Held {
    enum class Kind : std::uint8_t { Other, Constant, Address, Value };
    Kind kind{};
    DataReads::Place place;
    std::int64_t number{};
  };
  using Kind = Held::Kind;

  static Held constant(std::int64_t number) { return {.kind = Kind::Constant, .number = number}; }

  Held address(RawSlot slot, std::uint32_t offset) {
    const std::size_t map = static_cast<std::size_t>(slot.imm) - object_.maps().size();
    if (slot.source() != BPF_PSEUDO_MAP_IDX_VALUE || map >= object_.data_maps().size()) return {};
    return {Kind::Address, *reads_.addresses.emplace(object_.data_maps()[map].section, offset).first};
  }

  Held loaded(RawSlot slot) {
    const Held& base = registers_.at(slot.source());
    if (base.kind != Kind::Address) return {};
    const DataReads::Place place(base.place.first, base.place.second + slot.off);
    reads_.compared.try_emplace(place);
    return {Kind::Value, place};
  }

  Held computed(int operation, Held held, const Held& operand) {
    if (operation == BPF_MOV) return operand;
    if (operand.kind != Kind::Constant) return {};
    if (held.kind == Kind::Address && operation == BPF_ADD) {
      held.place.second += operand.number;
      return held;
    }
    if (held.kind != Kind::Value) return {};
    if (operation == BPF_AND) reads_.compared[held.place].insert(operand.number);
    const bool shifts = operation == BPF_LSH || operation == BPF_RSH || operation == BPF_ARSH;
    return operation == BPF_AND || (shifts && operand.number == 32) ? held : Held{};
  }

  /// Notes a value on either side of the condition.
  void compare(int operation, const Held& left, const Held& right) {
    const bool is_swapped = left.kind == Kind::Constant;
    const Held& value = is_swapped ? right : left;
    const Held& bound = is_swapped ? left : right;
    if (operation == BPF_JA || value.kind != Kind::Value || bound.kind != Kind::Constant) return;
    std::set<std::int64_t>& values = reads_.compared[value.place];
    values.insert(bound.number);
    if (operation == BPF_JEQ || operation == BPF_JNE || operation == BPF_JSET) return;
    const bool parts_above =
        operation == BPF_JGT || operation == BPF_JLE || operation == BPF_JSGT || operation == BPF_JSLE;
    values.insert(bound.number + (parts_above != is_swapped ? 1 : -1));
  }

  const Object& object_;
  DataReads& reads_;
  /// As many as an instruction can name.
  std::array<Held, 16> registers_{};
};

}  // namespace

DataReads data_reads_of(const Object& object, std::size_t program) {
  DataReads reads;
  std::set<std::size_t> seen;
  for (std::vector pending{program}; !pending.empty();) {
    const std::size_t function = pending.back();
    pending.pop_back();
    if (!seen.insert(function).second) continue;
    const Unit unit = make_unit(object, function);
    DataScanner(object, reads).scan(unit.code);
    std::ranges::copy(object.function(function).callees, std::back_inserter(pending));
    for (const Unit::Link& link : unit.functions) pending.push_back(link.target);
  }
  return reads;
}

}  // namespace bpftrim
