#include "driver/check/measure/switches.h"

#include <fmt/core.h>

#include <algorithm>

#include "elf/file/byte_access.h"

namespace bpftrim {
namespace {

/// The masks that a branch tests for, and a value on either side of its condition.
void add_deciding_values(const BranchGuard& guard, std::set<std::int64_t>& values) {
  for (const auto& [insn, operand] : guard.operations) {
    const auto number = static_cast<std::int64_t>(operand);
    if (insn.is(Alu::And) || insn.op == Op::Branch) {
      values.insert(number);
    } else if (insn.op != Op::Load && (insn.op != Op::Alu || !is_shift(insn.alu) || operand != 32)) {
      return;
    }
    if (insn.op != Op::Branch || insn.cond == Cond::Eq || insn.cond == Cond::Ne || insn.cond == Cond::Set) continue;
    const bool parts_above =
        insn.cond == Cond::Gt || insn.cond == Cond::Le || insn.cond == Cond::Sgt || insn.cond == Cond::Sle;
    values.insert(static_cast<std::int64_t>(parts_above ? operand + 1 : operand - 1));
  }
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

Switches::Switches(ObjectGuards& guards, const std::vector<Global>& settings, std::size_t program) {
  const Object& object = guards.object();
  std::set<DataPlace> addresses;
  for (const std::size_t function : guards.reach(program)) {
    const FunctionGuards& own = guards.of(function);
    addresses.insert(own.addresses.begin(), own.addresses.end());
    for (const DataPlace& place : own.loaded) compared_.try_emplace(place);
    for (const auto& [slot, guard] : own.guards) {
      if (guard.of_kernel.empty()) add_deciding_values(guard, compared_[guard.place]);
    }
  }
  for (const Global& global : settings) {
    const auto is_inside = [&](const DataPlace& place) { return lies_in(global, place.first, place.second); };
    if (std::ranges::none_of(addresses, is_inside)) continue;
    Variable& variable = variables_.emplace_back(Variable{.global = global});
    const Bytes& data = object.image().sections[global.section].data;
    // A setup names a variable, and so would set its namesakes too.
    if (!lies_within(global.offset, global.size, data.size()) ||
        std::ranges::count(settings, global.name, &Global::name) > 1)
      continue;
    variable.compiled = compiled_bytes(object, global);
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
  const auto add_part = [&](const std::string& suffix, const GlobalField& part) {
    const Field named{field.name + suffix, field.variable, part.first_bit, part.bits};
    is_all_bool = add_fields(btf, part.type, named, depth + 1) && is_all_bool;
  };
  const BtfKind kind = type == nullptr ? BtfKind::Int : type->kind;
  if (kind == BtfKind::Union) return false;
  if (kind == BtfKind::Struct) {
    std::uint64_t end = 0;
    for (const auto& [name, member] : members_of(btf, {field.first_bit, field.bits, type})) {
      // Such as those of an unnamed union.
      is_all_bool = is_all_bool && member.first_bit >= end;
      end = member.first_bit + member.bits;
      add_part("." + name, member);
    }
  } else if (kind == BtfKind::Array) {
    const std::uint64_t bits = 8 * btf.size_of(type->target).value_or(0);
    const bool is_text = bits == 8 && btf.resolve(type->target).name != "_Bool";
    if (is_text || type->length > kLongestArrayOfSwitches) return false;
    for (std::uint32_t i = 0; i < type->length; ++i)
      add_part(fmt::format("[{}]", i), {field.first_bit + i * bits, bits, &btf.resolve(type->target)});
  } else {
    if (field.bits > 64) return false;
    is_all_bool = field.is_bool = field.bits == 1 || (type != nullptr && type->name == "_Bool");
    fields_.push_back(std::move(field));
  }
  return is_all_bool;
}

std::vector<Switches::Lever> Switches::levers() const {
  std::vector<Lever> levers;
  levers.reserve(fields_.size());
  for (const Field& field : fields_) {
    const Global& global = variables_[field.variable].global;
    levers.push_back({field.name, global.section, 8 * global.offset + field.first_bit, field.bits, field.is_bool,
                      candidates(field, value_of(field, {}))});
  }
  return levers;
}

std::string Switches::setting_behind(const BranchGuard& guard) const {
  const auto variable = std::ranges::find_if(
      variables_, [&](const Variable& each) { return lies_in(each.global, guard.place.first, guard.place.second); });
  if (variable == variables_.end()) return "";
  // Several bit fields may share what is loaded. The one that counts changes what is tested.
  const std::uint64_t first = 8 * (guard.place.second - variable->global.offset);
  BranchGuard moved = guard;
  moved.place.second = 0;
  for (const Field& field : fields_) {
    if (&variables_[field.variable] != &*variable || field.first_bit < first || field.first_bit >= first + 64) continue;
    Bytes word;
    append_value(word, low_bits(-1, field.bits) << (field.first_bit - first));
    if (moved.tested_value(word) != moved.tested_value(Bytes(word.size()))) return field.name;
  }
  return variable->global.name;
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
    set_bits(bytes, field.first_bit, field.bits, value);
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
