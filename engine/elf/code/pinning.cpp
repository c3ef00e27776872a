#include <fmt/core.h>

#include "elf/contents.h"
#include "elf/file/elf_image.h"
#include "elf/file/section_names.h"
#include "elf/file/slot.h"

namespace bpftrim {
namespace {

/// Only calls may cross the border of a function.
void check_control_flow(Object::Contents& contents, std::size_t index) {
  const Function& function = contents.functions[index];
  const ByteView code = contents.bytes_of(function);
  const auto pin = [&](std::string_view cause) {
    contents.pin_section(function.section_index, fmt::format("in its section, {} {}", function.name, cause));
  };
  RawSlot slot;
  for (std::uint64_t at = 0; at < code.size(); at += slot.size()) {
    slot = slot_at(code, at);
    const auto distance = slot.jump_distance();
    if (distance && relative_target(at, *distance) >= code.size()) pin("jumps out of its own code");
    if (slot.is_indirect_jump()) pin("jumps to a computed address");
    if (slot.is_relative_address()) pin("loads a relative code address");
  }
  // The next function would be entered with other registers than a call gives it.
  const auto next = contents.function_at(function.section_index, function.offset + code.size());
  if (next && slot.falls_through()) contents.leave_alone(*next, fmt::format("{} runs into it", function.name));
}

/// Loaders find the program of an initializer by its symbol's value, which the writer updates.
bool names_whole_function(const Object::Contents& contents, const ElfSection& section,
                          const ElfRelocation& relocation) {
  const ElfSymbol& symbol = contents.image.symbols[relocation.symbol];
  const auto function = contents.function_at(symbol.section, symbol.value);
  // Before clang 13, pointers in data had the type of `ld_imm64`.
  const bool is_pointer = relocation.type == relocation_type::kAbs64 || relocation.type == relocation_type::kLoadImm;
  return is_initializer_section(section.name) && is_pointer && function &&
         contents.functions[*function].offset == symbol.value && relocation.addend == 0 &&
         read_at<std::uint64_t>(section.data, relocation.offset, section.name) == 0;
}

void check_relocations(Object::Contents& contents, const ElfSection& section, bool is_btf_ext) {
  for (const ElfRelocation& relocation : section.relocations) {
    const ElfSymbol& symbol = contents.image.symbols[relocation.symbol];
    if (symbol.in_section() && is_debug_section(contents.image.sections[symbol.section].name)) {
      contents.pin_all(fmt::format("section {} refers to debug information", section.name));
    }
    if (symbol.in_section() && !is_written(contents.image.sections[symbol.section])) {
      contents.pin_all(fmt::format("section {} refers to a table of the linker, or to no section", section.name));
    }
    if (section.is_code() || !contents.is_in_code(symbol)) continue;
    // In `.BTF.ext`, loaders take the offsets as they stand, and a linker adds the symbol's value.
    const bool followed = is_btf_ext ? symbol.type == STT_SECTION && symbol.value == 0
                                     : names_whole_function(contents, section, relocation);
    if (!followed)
      contents.pin_section(symbol.section, fmt::format("section {} points into its section", section.name));
  }
}

}  // namespace

void pin_what_cannot_move(Object::Contents& contents) {
  if (!contents.ext.complete) contents.pin_all(".BTF.ext holds records of an unknown kind");
  const auto btf_ext = contents.image.find_section(".BTF.ext");
  for (std::size_t index = 0; index < contents.image.sections.size(); ++index) {
    const ElfSection& section = contents.image.sections[index];
    if (is_debug_section(section.name)) {
      if (section.is_code()) contents.pin_all(fmt::format("section {} holds code", section.name));
      continue;
    }
    // Jump tables hold offsets into code, with nothing to say into which section.
    if (section.name == ".jumptables" && !section.data.empty()) contents.pin_all("the object has jump tables");
    if (section.type == SHT_GROUP || section.type == SHT_SYMTAB_SHNDX ||
        (section.name == ".BTF.ext" && index != btf_ext) || (section.is_code() && section.name.starts_with(".BTF"))) {
      contents.pin_all(fmt::format("section {} cannot be rewritten", section.name));
    }
    check_relocations(contents, section, index == btf_ext);
  }
  for (std::size_t index = 0; index < contents.functions.size(); ++index) check_control_flow(contents, index);
}

}  // namespace bpftrim
