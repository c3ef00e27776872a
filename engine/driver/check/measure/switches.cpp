#include "driver/check/measure/switches.h"

#include <fmt/core.h>
#include <linux/bpf.h>

#include <algorithm>
#include <array>

#include "elf/file/byte_access.h"
#include "elf/file/slot.h"
#include "kernel/adapt/unit.h"

namespace bpftrim {
namespace {

/// How a program and its subprograms use the data sections.
struct DataReads {
  /// A section and an offset in it.
  using Place = std::pair<std::size_t, std::uint64_t>;

  /// Every address that the code takes.
  std::set<Place> addresses;
  /// Places that it loads, each with values that take its branches the one way or the other. This is a guess from
  /// reading the code top down, which may miss some and add others.
  std::map<Place, std::set<std::int64_t>> compared;
};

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

/// Requires a program that loads.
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

/// Each trial costs a load. Up to this many `bool`s are tried in every combination.
constexpr std::size_t kFewBools = 5;
/// Of the trials that change one field.
constexpr std::size_t kMostSingleTrials = 32;
constexpr std::uint32_t kLongestArrayOfSwitches = 16;
constexpr std::size_t kMostFields = 1024;
constexpr int kDeepestMember = 8;

bool fits_in_bits(std::int64_t value, std::uint64_t bits) {
  return bits >= 32 || (value >= -(std::int64_t{1} << (bits - 1)) && value < std::int64_t{1} << bits);
}

std::uint64_t low_bits(std::int64_t value, std::uint64_t bits) {
  return static_cast<std::uint64_t>(value) << (64 - bits) >> (64 - bits);
}

}  // namespace

Switches::Switches(const Object& object, const std::vector<Global>& settings, std::size_t program) {
  DataReads reads = data_reads_of(object, program);
  compared_ = std::move(reads.compared);
  for (const Global& global : settings) {
    const auto is_inside = [&](const DataReads::Place& place) { return lies_in(global, place.first, place.second); };
    if (std::ranges::none_of(reads.addresses, is_inside)) continue;
    Variable& variable = variables_.emplace_back(Variable{.global = global});
    const Bytes& data = object.image().sections[global.section].data;
    // A setup names a variable, and so would set its namesakes too.
    if (!lies_within(global.offset, global.size, data.size()) ||
        std::ranges::count(settings, global.name, &Global::name) > 1)
      continue;
    const ByteView compiled = ByteView(data).subspan(global.offset, global.size);
    variable.compiled.assign(compiled.begin(), compiled.end());
    variable.is_all_bool =
        add_fields(object.btf(), global.type,
                   {.name = global.name, .variable = variables_.size() - 1, .bits = 8 * global.size}, 0);
  }
  // A struct may have many more members than this program reads.
  std::ranges::stable_partition(fields_, [&](const Field& field) {
    const Global& global = variables_[field.variable].global;
    return compared_.contains({global.section, global.offset + field.first_bit / 8});
  });
}

bool Switches::add_fields(const Btf& btf, const BtfType* type, Field field, int depth) {
  if (depth > kDeepestMember || fields_.size() >= kMostFields || field.bits == 0 ||
      !lies_within(field.first_bit, field.bits, 8 * variables_[field.variable].global.size))
    return false;
  bool is_all_bool = true;
  const auto add_part = [&](const std::string& suffix, BtfId id, std::uint64_t first_bit, std::uint64_t bits) {
    const Field part{field.name + suffix, field.variable, field.first_bit + first_bit, bits};
    is_all_bool = add_fields(btf, &btf.resolve(id), part, depth + 1) && is_all_bool;
  };
  const BtfKind kind = type == nullptr ? BtfKind::Int : type->kind;
  if (kind == BtfKind::Union) return false;
  if (kind == BtfKind::Struct) {
    for (const BtfMember& member : type->members) {
      const std::uint64_t width = member.value >> 24;  // That of a bit field.
      add_part(member.name.empty() ? "" : "." + member.name, member.type, member.value & 0xffffff,
               width != 0 ? width : 8 * btf.size_of(member.type).value_or(0));
    }
  } else if (kind == BtfKind::Array) {
    const std::uint64_t bits = 8 * btf.size_of(type->target).value_or(0);
    const bool is_text = bits == 8 && btf.resolve(type->target).name != "_Bool";
    if (is_text || type->length > kLongestArrayOfSwitches) return false;
    for (std::uint32_t i = 0; i < type->length; ++i) add_part(fmt::format("[{}]", i), type->target, i * bits, bits);
  } else {
    if (field.bits > 64) return false;
    is_all_bool = field.is_bool = field.bits == 1 || (type != nullptr && type->name == "_Bool");
    fields_.push_back(std::move(field));
  }
  return is_all_bool;
}

Bytes Switches::bytes_of(std::size_t variable, const LoadSetup& setup) const {
  const Variable& own = variables_[variable];
  const auto value = setup.globals.find(own.global.name);
  return value == setup.globals.end() ? own.compiled : encode(own.global, value->second);
}

std::uint64_t Switches::value_of(const Field& field, const LoadSetup& setup) const {
  const Bytes bytes = bytes_of(field.variable, setup);
  std::uint64_t value = 0;
  for (std::uint64_t bit = 0, at = field.first_bit; bit < field.bits; ++bit, ++at)
    value |= (std::uint64_t{bytes.at(at / 8)} >> at % 8 & 1) << bit;
  return value;
}

SwitchValues Switches::applied(const Assignment& assignment, const LoadSetup& setup) const {
  SwitchValues values{.setup = setup};
  for (const auto& [index, value] : assignment) {
    const Field& field = fields_[index];
    Bytes bytes = bytes_of(field.variable, values.setup);
    const std::uint64_t changed = value_of(field, values.setup) ^ low_bits(value, field.bits);
    for (std::uint64_t bit = 0, at = field.first_bit; bit < field.bits; ++bit, ++at)
      bytes.at(at / 8) ^= (changed >> bit & 1) << at % 8;
    values.setup.globals[variables_[field.variable].global.name] = std::move(bytes);
    values.name += fmt::format("{}{}={}", values.name.empty() ? "" : ",", field.name, value);
  }
  return values;
}

std::vector<Bytes> Switches::values_under(const LoadSetup& setup) const {
  std::vector<Bytes> values;
  values.reserve(variables_.size());
  for (std::size_t variable = 0; variable < variables_.size(); ++variable) values.push_back(bytes_of(variable, setup));
  return values;
}

LoadSetup Switches::numbers_of(LoadSetup setup) const {
  std::erase_if(setup.globals, [&](const auto& given) {
    return std::ranges::none_of(
        variables_, [&](const Variable& each) { return each.global.name == given.first && !each.is_all_bool; });
  });
  return setup;
}

/// The fields of the variables that are all `bool`.
std::vector<std::size_t> Switches::free_bools() const {
  std::vector<std::size_t> bools;
  for (std::size_t index = 0; index < fields_.size(); ++index) {
    if (variables_[fields_[index].variable].is_all_bool) bools.push_back(index);
  }
  return bools;
}

bool Switches::can_enumerate(const LoadSetup& setup) const {
  return free_bools().size() <= kFewBools && std::ranges::all_of(variables_, [&](const Variable& each) {
           return each.is_all_bool || setup.globals.contains(each.global.name);
         });
}

/// Every subset of them flipped, starting with none.
std::vector<Switches::Assignment> Switches::flips_of(const std::vector<std::size_t>& bools,
                                                     const LoadSetup& setup) const {
  std::vector<Assignment> flips(1);
  for (const std::size_t index : bools) {
    for (Assignment more : std::vector(flips)) {
      more[index] = value_of(fields_[index], setup) == 0 ? 1 : 0;
      flips.push_back(std::move(more));
    }
  }
  return flips;
}

std::set<std::int64_t> Switches::candidates(const Field& field, std::uint64_t value) const {
  if (field.is_bool) return {value == 0 ? 1 : 0};
  std::set<std::int64_t> values;
  const Global& global = variables_[field.variable].global;
  const auto compared = compared_.find({global.section, global.offset + field.first_bit / 8});
  if (compared != compared_.end()) values = compared->second;
  if (value == 0) values.insert(1);
  std::erase_if(values, [&](std::int64_t each) {
    return !fits_in_bits(each, field.bits) || low_bits(each, field.bits) == value;
  });
  return values;
}

std::vector<SwitchValues> Switches::trials(const LoadSetup& setup) const {
  std::set<Assignment> assignments;
  Assignment all_on;
  for (std::size_t index = 0; index < fields_.size(); ++index) {
    const std::uint64_t value = value_of(fields_[index], setup);
    if (value == 0) all_on[index] = 1;
    for (const std::int64_t other : candidates(fields_[index], value)) {
      if (assignments.size() < kMostSingleTrials) assignments.insert(Assignment{{index, other}});
    }
  }
  assignments.insert(all_on);
  if (const std::vector<std::size_t> bools = free_bools(); bools.size() <= kFewBools)
    std::ranges::copy(flips_of(bools, setup), std::inserter(assignments, assignments.end()));
  assignments.erase(Assignment{});
  std::vector<SwitchValues> trials;
  trials.reserve(assignments.size());
  for (const Assignment& assignment : assignments) trials.push_back(applied(assignment, setup));
  return trials;
}

std::vector<LoadSetup> Switches::narrower_unknowns(const LoadSetup& setup) const {
  std::vector<std::size_t> bools = free_bools();
  if (bools.size() > kFewBools) bools.clear();
  LoadSetup known = numbers_of(setup);
  known.unknown_rodata = true;
  for (const std::size_t index : bools) {
    const Variable& variable = variables_[fields_[index].variable];
    known.globals[variable.global.name] = variable.compiled;
  }
  std::vector<LoadSetup> setups;
  if (known.globals.empty()) return setups;
  for (const Assignment& flipped : flips_of(bools, known)) setups.push_back(applied(flipped, known).setup);
  return setups;
}

}  // namespace bpftrim
