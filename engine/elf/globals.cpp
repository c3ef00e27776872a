#include "elf/globals.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <limits>
#include <utility>

#include "elf/file/byte_access.h"
#include "elf/file/section_names.h"
#include "support/error.h"
#include "support/input_limits.h"
#include "support/text.h"

namespace bpftrim {
namespace {

/// Compilers leave the offsets in BTF to the loader, so a symbol knows better where there is one.
void add_declared(const Object& object, std::size_t section, std::vector<Global>& globals) {
  const BtfType* list = object.btf().find(BtfKind::DataSection, object.image().sections[section].name);
  if (list == nullptr) return;
  for (const BtfMember& member : list->members) {
    const BtfType& variable = object.btf().type(member.type);
    if (variable.kind != BtfKind::Variable) continue;
    const Global declared{variable.name, section, member.value, object.btf().size_of(variable.target).value_or(0),
                          &object.btf().resolve(variable.target)};
    bool has_symbol = false;
    for (Global& global : globals) {
      if (global.section != section || global.name != variable.name) continue;
      has_symbol = true;
      if (global.size == 0) global.size = declared.size;
      if (global.size == declared.size) global.type = declared.type;
    }
    if (!has_symbol) globals.push_back(declared);
  }
}

[[noreturn]] void refuse(const Global& global, const std::string& cause) {
  throw InputError(fmt::format("global {}: {}", printable(global.name), cause));
}

Bytes encode_bytes(const Global& global, Bytes bytes) {
  const bool is_array = global.type != nullptr && global.type->kind == BtfKind::Array;
  if (bytes.size() > global.size || (bytes.size() < global.size && !is_array)) {
    refuse(global, fmt::format("the value has {} bytes, and the variable {}", bytes.size(), global.size));
  }
  bytes.resize(global.size);
  return bytes;
}

template <class Integer>
Bytes encode_integer(const Global& global, Integer value, std::uint64_t bits) {
  if (global.size > sizeof value) {
    refuse(global, fmt::format("it has {} bytes, so it takes bytes and not a number", global.size));
  }
  const bool is_flag = global.type != nullptr && global.type->kind == BtfKind::Int && global.type->name == "_Bool";
  const std::uint64_t highest = is_flag ? 1 : std::numeric_limits<std::uint64_t>::max() >> (64 - bits);
  const std::int64_t lowest = is_flag ? 0 : -static_cast<std::int64_t>(highest / 2) - 1;
  if (std::cmp_less(value, lowest) || std::cmp_greater(value, highest)) {
    refuse(global, fmt::format("{} does not fit; it takes {} to {}", value, lowest, highest));
  }
  Bytes bytes(global.size);
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<std::uint8_t>(value >> (8 * i));
  return bytes;
}

Bytes encode_bits(const Global& global, const GlobalValue& value, std::uint64_t bits) {
  if (const auto* number = std::get_if<std::int64_t>(&value)) return encode_integer(global, *number, bits);
  if (const auto* number = std::get_if<std::uint64_t>(&value)) return encode_integer(global, *number, bits);
  return encode_bytes(global, std::get<Bytes>(value));
}

/// `step` is ".name" or "[2]", and `whole` is what `named` stands for.
GlobalField part_of(const Btf& btf, const GlobalField& whole, const Global& named, std::string_view step) {
  if (whole.type == nullptr) refuse(named, "the object has no BTF for it, so give all its bytes");
  if (step.starts_with('[')) {
    if (whole.type->kind != BtfKind::Array) refuse(named, "it is no array");
    std::uint32_t index = 0;
    const auto parsed = std::from_chars(step.begin() + 1, step.end(), index);
    if (parsed.ec != std::errc() || std::string_view(parsed.ptr, step.end()) != "]" || index >= whole.type->length)
      refuse(named, fmt::format("it has {} elements, so none at {}", whole.type->length, printable(step)));
    const std::uint64_t bits = 8 * btf.size_of(whole.type->target).value_or(0);
    return {whole.first_bit + index * bits, bits, &btf.resolve(whole.type->target)};
  }
  std::vector<std::string> names;
  for (const auto& [name, member] : members_of(btf, whole)) {
    if (name == step.substr(1)) return member;
    names.push_back(name);
  }
  if (names.empty()) refuse(named, "it is no struct");
  refuse(named, printable(fmt::format("it has no field {}, only {}", step.substr(1), fmt::join(names, ", "))));
}

GlobalField write_part(const Btf& btf, const Global& global, const std::string& name, const GlobalValue& value,
                       Bytes& bytes) {
  GlobalField field{0, 8 * global.size, global.type};
  for (std::size_t at = global.name.size(), end = 0; at < name.size(); at = end) {
    end = std::min(name.find_first_of(".[", at + 1), name.size());
    field = part_of(btf, field, {name.substr(0, at)}, std::string_view(name).substr(at, end - at));
  }
  const Global part{.name = name, .size = (field.bits + 7) / 8, .type = field.type};
  if (field.bits == 0 || !lies_within(field.first_bit, field.bits, 8 * global.size))
    refuse(part, "it has no bytes in the variable");
  if (field.type != nullptr && field.type->kind == BtfKind::Float && !std::holds_alternative<Bytes>(value))
    refuse(part, "it is a floating-point number, so it takes bytes");
  const Bytes given = encode_bits(part, value, field.bits);
  for (std::uint64_t bit = 0; bit < field.bits; bit += 8)
    set_bits(bytes, field.first_bit + bit, std::min<std::uint64_t>(8, field.bits - bit), given[bit / 8]);
  return field;
}

bool can_be_set(const Object& object, const Global& global) {
  const ElfSection& section = object.image().sections[global.section];
  if (!holds_settings(section)) return false;
  const ElfSymbol* symbol = object.image().find_symbol(global.section, global.name);
  if (symbol != nullptr && symbol->binding != STB_LOCAL) return true;
  const BtfType* declared = object.btf().declared_in(section.name, global.name);
  return declared != nullptr && (declared->linkage != 0 || object.btf().has_volatile_part(declared->target));
}

}  // namespace

void set_bits(Bytes& bytes, std::uint64_t first_bit, std::uint64_t bits, std::uint64_t value) {
  for (std::uint64_t bit = 0, at = first_bit; bit < bits; ++bit, ++at)
    bytes.at(at / 8) ^= ((bytes.at(at / 8) >> at % 8 ^ value >> bit) & 1) << at % 8;
}

std::vector<Global> list_globals(const Object& object) {
  const std::vector<ElfSection>& sections = object.image().sections;
  const auto holds_data = [&](std::size_t index) {
    return is_data_section(sections[index].name) && !sections[index].is_code();
  };
  std::vector<Global> globals;
  for (const ElfSymbol& symbol : object.image().symbols) {
    if (symbol.in_section() && holds_data(symbol.section) && !symbol.name.empty() && !symbol.name.starts_with(".L")) {
      globals.push_back({symbol.name, symbol.section, symbol.value, symbol.size});
    }
  }
  for (std::size_t section = 0; section < sections.size(); ++section) {
    if (holds_data(section)) add_declared(object, section, globals);
  }
  std::erase_if(globals, [&](const Global& global) {
    const std::uint64_t room = size_of(sections[global.section]);
    return global.size == 0 || room > std::numeric_limits<std::uint32_t>::max() ||
           !lies_within(global.offset, global.size, room);
  });
  return globals;
}

std::vector<Global> list_settings(const Object& object) {
  if (std::ranges::none_of(object.image().sections, holds_settings)) return {};
  std::vector<Global> globals = list_globals(object);
  std::erase_if(globals, [&](const Global& global) { return !can_be_set(object, global); });
  return globals;
}

Bytes encode(const Global& global, const GlobalValue& value) { return encode_bits(global, value, 8 * global.size); }

std::vector<std::pair<std::string, GlobalField>> members_of(const Btf& btf, const GlobalField& whole) {
  std::vector<std::pair<std::string, GlobalField>> members;
  LimitedSum visited(input_limit::kBtfEntries);
  for (std::vector unnamed{whole}; !unnamed.empty();) {
    const GlobalField outer = unnamed.back();
    unnamed.pop_back();
    if (outer.type == nullptr || (outer.type->kind != BtfKind::Struct && outer.type->kind != BtfKind::Union)) continue;
    visited.add(outer.type->members.size());
    for (const BtfMember& member : outer.type->members) {
      const std::uint64_t width = member.value >> 24;  // That of a bit field.
      const GlobalField field{outer.first_bit + (member.value & 0xffffff),
                              width != 0 ? width : 8 * btf.size_of(member.type).value_or(0), &btf.resolve(member.type)};
      if (member.name.empty()) {
        unnamed.push_back(field);
      } else {
        members.emplace_back(member.name, field);
      }
    }
  }
  return members;
}

bool names_part_of(const std::string& name, const std::string& variable) {
  return name == variable || name.starts_with(variable + '.') || name.starts_with(variable + '[');
}

void set_global(GlobalValues& values, const std::string& name, GlobalValue value) {
  std::erase_if(values, [&](const auto& other) { return names_part_of(other.first, name); });
  values.emplace(name, std::move(value));
}

GlobalValues whole_variables(const Object& object, const GlobalValues& values) {
  GlobalValues whole;
  const std::vector<Global> globals = values.empty() ? std::vector<Global>() : list_globals(object);
  std::map<const Global*, std::map<std::string, GlobalField>> written;
  // A whole sorts before its parts. The name of a static variable within a function has a dot too.
  for (const auto& [name, value] : values) {
    const bool is_variable = std::ranges::count(globals, name, &Global::name) > 0;
    for (const Global& global : globals) {
      if (global.name == name) {
        encode(global, value);
        whole[name] = value;
      } else if (!is_variable && names_part_of(name, global.name)) {
        Bytes bytes = whole.contains(global.name) ? encode(global, whole[global.name]) : compiled_bytes(object, global);
        const GlobalField field = write_part(object.btf(), global, name, value, bytes);
        for (const auto& [other, earlier] : written[&global]) {
          if (field.first_bit < earlier.first_bit + earlier.bits && earlier.first_bit < field.first_bit + field.bits &&
              !names_part_of(name, other))
            refuse({name}, fmt::format("it shares bits with {}, which has a value too; give only one member of a union",
                                       printable(other)));
        }
        written[&global].emplace(name, field);
        whole[global.name] = std::move(bytes);
      }
    }
  }
  return whole;
}

Bytes compiled_bytes(const Object& object, const Global& global) {
  const Bytes& data = object.image().sections[global.section].data;
  if (!lies_within(global.offset, global.size, data.size())) return Bytes(global.size);
  const ByteView bytes = ByteView(data).subspan(global.offset, global.size);
  return {bytes.begin(), bytes.end()};
}

bool holds_settings(const ElfSection& section) {
  const std::string& name = section.name;
  return is_data_section(name) && name.starts_with(".rodata") && (section.flags & SHF_MERGE) == 0 &&
         !section.is_code() && size_of(section) != 0;
}

}  // namespace bpftrim
