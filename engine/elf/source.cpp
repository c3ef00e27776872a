#include "elf/source.h"

#include <algorithm>

#include "bpf/encoding.h"
#include "elf/file/byte_access.h"

namespace bpftrim {

Source::Source(Object parsed) : object(std::move(parsed)), image(read_elf(object.bytes())) {
  const auto types = image.find_section(".BTF");
  if (!types) return;
  btf = Btf(image.sections[*types].data);
  if (const auto extension = image.find_section(".BTF.ext")) ext = read_btf_ext(image.sections[*extension]);
}

std::optional<std::size_t> Source::function_at(std::size_t section, std::uint64_t offset) const {
  const std::vector<Function>& functions = object.functions();
  const auto found = std::ranges::find_if(
      functions, [&](const Function& each) { return each.section_index == section && each.offset == offset; });
  if (found == functions.end()) return std::nullopt;
  return found - functions.begin();
}

std::vector<ExtRecord> Source::records(std::size_t table, std::size_t index) const {
  const Function& owner = function(index);
  std::vector<ExtRecord> found;
  for (const ExtBlock& block : ext.tables.at(table).blocks) {
    if (btf.string_at(block.section_name) != owner.section) continue;
    for (const ExtRecord& record : block.records) {
      if (record.offset < owner.offset || record.offset - owner.offset >= owner.slots * kSlotSize) continue;
      found.push_back({.offset = static_cast<std::uint32_t>(record.offset - owner.offset), .words = record.words});
    }
  }
  return found;
}

const ElfSymbol* Source::symbol(std::size_t section, std::string_view name) const {
  const auto found = std::ranges::find_if(
      image.symbols, [&](const ElfSymbol& each) { return each.section == section && each.name == name; });
  return found == image.symbols.end() ? nullptr : &*found;
}

const BtfType* Source::declared_in(std::string_view section, std::string_view name) const {
  const BtfType* list = btf.find(BtfKind::DataSection, section);
  if (list == nullptr) return nullptr;
  for (const BtfMember& member : list->members) {
    if (btf.type(member.type).name == name) return &btf.type(member.type);
  }
  return nullptr;
}

std::uint64_t Source::pointee(const ElfSection& data, const ElfRelocation& relocation) const {
  const bool readable = lies_within(relocation.offset, sizeof(std::uint32_t), data.data.size());
  return image.symbols[relocation.symbol].value + (readable ? read_at<std::uint32_t>(data.data, relocation.offset) : 0);
}

}  // namespace bpftrim
