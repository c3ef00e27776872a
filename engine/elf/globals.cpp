#include "elf/globals.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "elf/file/byte_access.h"
#include "elf/file/section_names.h"
#include "support/error.h"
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
Bytes encode_integer(const Global& global, Integer value) {
  if (global.size > sizeof value) {
    refuse(global, fmt::format("it has {} bytes, so it takes bytes and not a number", global.size));
  }
  const bool is_flag = global.type != nullptr && global.type->kind == BtfKind::Int && global.type->name == "_Bool";
  const std::uint64_t highest = is_flag ? 1 : std::numeric_limits<std::uint64_t>::max() >> (64 - 8 * global.size);
  const std::int64_t lowest = is_flag ? 0 : -static_cast<std::int64_t>(highest / 2) - 1;
  if (std::cmp_less(value, lowest) || std::cmp_greater(value, highest)) {
    refuse(global, fmt::format("{} does not fit; it takes {} to {}", value, lowest, highest));
  }
  Bytes bytes(global.size);
  for (std::size_t i = 0; i < bytes.size(); ++i) bytes[i] = static_cast<std::uint8_t>(value >> (8 * i));
  return bytes;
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

Bytes encode(const Global& global, const GlobalValue& value) {
  if (const auto* number = std::get_if<std::int64_t>(&value)) return encode_integer(global, *number);
  if (const auto* number = std::get_if<std::uint64_t>(&value)) return encode_integer(global, *number);
  return encode_bytes(global, std::get<Bytes>(value));
}

bool holds_settings(const ElfSection& section) {
  const std::string& name = section.name;
  return is_data_section(name) && name.starts_with(".rodata") && (section.flags & SHF_MERGE) == 0 &&
         !section.is_code() && size_of(section) != 0;
}

}  // namespace bpftrim
