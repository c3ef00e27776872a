#include "elf/link/additions.h"

#include <linux/btf.h>

#include <algorithm>
#include <array>
#include <utility>

#include "bpf/encoding.h"
#include "elf/btf/btf_editor.h"
#include "elf/file/byte_access.h"
#include "elf/file/section_names.h"

namespace bpftrim {
namespace {

constexpr std::uint64_t kAlignment = 8;

/// Appends a variable to a section, and returns the index of its symbol.
std::uint32_t add_variable(ElfImage& image, std::size_t section, const std::string& name, const Bytes& bytes) {
  Bytes& data = image.sections[section].data;
  image.symbols.push_back({.name = name,
                           .value = data.size(),
                           .size = bytes.size(),
                           .type = STT_OBJECT,
                           .binding = STB_GLOBAL,
                           .section = static_cast<std::uint16_t>(section)});
  data.insert(data.end(), bytes.begin(), bytes.end());
  return image.symbols.size() - 1;
}

std::uint32_t add_section(ElfImage& image, BtfEditor& editor, const Additions::Section& section) {
  const std::uint64_t flags = SHF_ALLOC | (section.name.starts_with(".rodata") ? 0 : SHF_WRITE);
  image.sections.push_back({.name = section.name, .type = SHT_PROGBITS, .flags = flags, .alignment = kAlignment});
  editor.add_section(section.name, section.variable, section.data.size());
  return add_variable(image, image.sections.size() - 1, section.variable, section.data);
}

/// Legacy loaders divide the section by the number of its symbols, so all definitions have one size.
std::uint32_t add_legacy_map(ElfImage& image, const MapDefinition& map) {
  const auto found = std::ranges::find_if(image.sections, is_legacy_map_section, &ElfSection::name);
  const std::size_t section = found - image.sections.begin();
  const auto count = std::ranges::count_if(
      image.symbols, [&](const ElfSymbol& symbol) { return symbol.section == section && !symbol.name.empty(); });
  Bytes definition;
  append_value(definition, std::array{map.shape.type, map.shape.key_size, map.shape.value_size, map.max_entries});
  const std::size_t size = image.sections.at(section).data.size() / std::max<std::size_t>(count, 1);
  definition.resize(std::max(definition.size(), size));
  return add_variable(image, section, map.name, definition);
}

std::uint32_t add_map(ElfImage& image, const Btf& btf, BtfEditor& editor, const MapDefinition& map) {
  const auto section = image.find_section(".maps");
  const BtfType* list = btf.find(BtfKind::DataSection, ".maps");
  if (!section || list == nullptr) return add_legacy_map(image, map);
  const std::vector<std::pair<std::string, std::uint32_t>> fields{{"type", map.shape.type},
                                                                  {"key_size", map.shape.key_size},
                                                                  {"value_size", map.shape.value_size},
                                                                  {"max_entries", map.max_entries}};
  const auto size = static_cast<std::uint32_t>(fields.size() * sizeof(std::uint64_t));
  const auto offset = static_cast<std::uint32_t>(image.sections[*section].data.size());
  extend_data_section(image, btf, editor, *list, {editor.add_map_variable(map.name, fields), offset, size});
  return add_variable(image, *section, map.name, Bytes(size));
}

}  // namespace

void take_added_uses(std::size_t function, Code& code, std::vector<AddedUse>& uses) {
  std::uint64_t slot = 0;
  for (Insn& insn : code) {
    if (insn.ref >= kFirstAddedRef) {
      uses.push_back({function, slot, std::exchange(insn.ref, kNoRef)});
      // A call of a function must name one.
      insn.callee = Callee::Helper;
    }
    slot += insn.slots();
  }
}

const Function& successor_of(const Function& function, const Object& changed) {
  const auto found = std::ranges::find(changed.functions(), function.name, &Function::name);
  if (found == changed.functions().end()) throw std::invalid_argument(function.name + " has no symbol");
  return *found;
}

void extend_data_section(ElfImage& image, const Btf& btf, BtfEditor& editor, const BtfType& list,
                         const BtfEditor::Variable& variable) {
  std::vector<BtfEditor::Variable> variables = editor.variables(btf.id_of(list));
  variables.push_back(variable);
  editor.set_variables(btf.id_of(list), list.size == 0 ? 0 : std::max(list.size, variable.offset + variable.size),
                       variables);
  // The types after the list move by one entry, and their relocations with them.
  const std::size_t end = list.file_offset + sizeof(btf_type) + list.members.size() * sizeof(BtfEditor::Variable);
  for (ElfRelocation& relocation : image.sections[image.find_section(".BTF").value()].relocations) {
    if (relocation.offset >= end) relocation.offset += sizeof(BtfEditor::Variable);
  }
}

Bytes with_additions(const Object& object, std::map<std::size_t, Code> bodies, const Additions& additions) {
  std::vector<AddedUse> uses;
  for (auto& [function, code] : bodies) take_added_uses(function, code, uses);
  return with_added_uses(object, Object::parse(object.with_code(bodies), "the result"), uses, additions);
}

Bytes with_added_uses(const Object& object, const Object& changed, const std::vector<AddedUse>& uses,
                      const Additions& additions) {
  ElfImage image = changed.image();
  BtfEditor editor(changed.btf());
  std::map<RefId, std::uint32_t> symbols;
  for (const auto& [ref, section] : additions.sections) symbols[ref] = add_section(image, editor, section);
  for (const auto& [ref, map] : additions.maps) symbols[ref] = add_map(image, changed.btf(), editor, map);
  if (const auto types = image.find_section(".BTF")) image.sections[*types].data = editor.bytes();
  for (const AddedUse& use : uses) {
    const Function& function = successor_of(object.functions()[use.function], changed);
    image.sections[function.section_index].relocations.push_back({.offset = function.offset + use.slot * kSlotSize,
                                                                  .symbol = symbols.at(use.ref),
                                                                  .type = relocation_type::kLoadImm});
  }
  for (ElfSection& section : image.sections) {
    if (section.is_code()) std::ranges::stable_sort(section.relocations, {}, &ElfRelocation::offset);
  }
  return write_elf(image);
}

}  // namespace bpftrim
