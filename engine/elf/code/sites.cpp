#include <fmt/core.h>

#include <algorithm>

#include "elf/contents.h"
#include "elf/file/slot.h"
#include "support/error.h"

namespace bpftrim {
namespace {

Site& site_at(Object::Contents& contents, std::size_t function, std::uint64_t offset) {
  const auto slot = static_cast<std::uint32_t>((offset - contents.functions[function].offset) / kSlotSize);
  return contents.attachments[function].sites[slot];
}

void attach_record(Object::Contents& contents, std::size_t table, std::size_t section, const ExtRecord& record) {
  const auto function = contents.function_at(section, record.offset);
  const ElfSection& code = contents.image.sections[section];
  // A function that ends in unreachable code can leave a record just past the last instruction. It describes nothing.
  if (record.offset == code.data.size() && table != BtfExt::kCore) return;
  if (!function || record.offset % kSlotSize != 0) {
    throw InputError(
        fmt::format(".BTF.ext is damaged: section {} has no instruction at offset {:#x}", code.name, record.offset));
  }
  Attachments& attachments = contents.attachments[*function];
  if (table == BtfExt::kCore) {
    site_at(contents, *function, record.offset).core_records.push_back(record);
  } else if (table == BtfExt::kLines) {
    // Checked here so that asking for a source line later cannot fail.
    static_cast<void>(contents.btf.string_at(record.words[BtfExt::kLineFile]));
    static_cast<void>(contents.btf.string_at(record.words[BtfExt::kLineText]));
    attachments.line_records.push_back(record);
  } else {
    attachments.function_records.push_back(record);
    if (record.offset != contents.functions[*function].offset) {
      contents.leave_alone(*function, "BTF says that another function begins within it");
    }
  }
}

void attach_records(Object::Contents& contents) {
  for (std::size_t table = 0; table < contents.ext.tables.size(); ++table) {
    for (const ExtBlock& block : contents.ext.tables[table].blocks) {
      const auto section = contents.section_of(block);
      if (!section) continue;
      const auto namesakes =
          std::ranges::count(contents.image.sections, contents.image.sections[*section].name, &ElfSection::name);
      if (namesakes > 1) {
        contents.pin_all(
            fmt::format("BTF does not tell the sections named {} apart", contents.image.sections[*section].name));
        continue;
      }
      for (const ExtRecord& record : block.records) attach_record(contents, table, *section, record);
    }
  }
  for (Attachments& attachments : contents.attachments) {
    std::ranges::stable_sort(attachments.line_records, {}, &ExtRecord::offset);
  }
}

/// Records that `site`, in `caller`, points to `target` in `section`. If that is not plainly the start of a function,
/// the instruction stays as it is, and so must everything in that section.
void link(Object::Contents& contents, std::size_t caller, Site& site, std::size_t section,
          std::optional<std::uint64_t> target) {
  const auto callee = target ? contents.function_at(section, *target) : std::nullopt;
  if (callee) contents.functions[caller].callees.push_back(*callee);
  if (callee && contents.functions[*callee].offset == target && site.relocations.size() <= 1) {
    site.callee = callee;
    return;
  }
  contents.leave_alone(caller, "it refers to code that is not the start of a function");
  contents.pin_section(section, fmt::format("{} refers to a place in its section that is not the start of a function",
                                            contents.functions[caller].name));
}

void attach_relocations(Object::Contents& contents, std::size_t index) {
  const ElfSection& section = contents.image.sections[index];
  for (const ElfRelocation& relocation : section.relocations) {
    const auto function = contents.function_at(index, relocation.offset);
    if (function) site_at(contents, *function, relocation.offset).relocations.push_back(relocation);
  }
}

void link_function(Object::Contents& contents, std::size_t index) {
  const Function& function = contents.functions[index];
  const ElfSection& section = contents.image.sections[function.section_index];
  const ByteView code = contents.bytes_of(function);
  for (std::uint64_t at = 0; at < code.size(); at += slot_at(code, at).size()) {
    const RawSlot slot = slot_at(code, at);
    if (!slot.calls(Callee::Function)) continue;
    Site& site = site_at(contents, index, function.offset + at);
    if (site.relocations.empty()) {
      link(contents, index, site, function.section_index, relative_target(function.offset + at, slot.imm));
    }
  }
  for (auto& [slot, site] : contents.attachments[index].sites) {
    site.is_call = slot_at(code, slot * kSlotSize).is_call();
    for (const ElfRelocation& relocation : site.relocations) {
      const ElfSymbol& symbol = contents.image.symbols[relocation.symbol];
      if (!contents.is_in_code(symbol)) continue;
      link(contents, index, site, symbol.section, code_target(contents.image, section, relocation));
    }
  }
}

}  // namespace

void attach_sites(Object::Contents& contents) {
  attach_records(contents);
  for (std::size_t index = 0; index < contents.image.sections.size(); ++index) {
    if (contents.image.sections[index].is_code()) attach_relocations(contents, index);
  }
  for (std::size_t index = 0; index < contents.functions.size(); ++index) link_function(contents, index);
}

}  // namespace bpftrim
