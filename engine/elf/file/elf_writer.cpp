#include <algorithm>
#include <bit>
#include <map>

#include "elf/file/byte_access.h"
#include "elf/file/elf_image.h"

// The file is laid out as LLVM does it: one string table for sections and symbols, then each section followed by its
// relocations, then the symbol table, and the section headers last.

namespace bpftrim {
namespace {

constexpr std::uint32_t kStringTableIndex = 1;
constexpr std::uint64_t kWordAlignment = 8, kPageAlignment = 4096;

class StringTable {
 public:
  std::uint32_t add(const std::string& text) {
    const auto [entry, added] = offsets_.emplace(text, bytes_.size());
    if (added) {
      bytes_.insert(bytes_.end(), text.begin(), text.end());
      bytes_.push_back(0);
    }
    return entry->second;
  }
  [[nodiscard]] const Bytes& bytes() const { return bytes_; }

 private:
  std::map<std::string, std::uint32_t> offsets_{{"", 0}};
  Bytes bytes_{0};
};

class ElfWriter {
 public:
  explicit ElfWriter(const ElfImage& image)
      : image_(image), section_numbers_(image.sections.size()), symbol_numbers_(image.symbols.size()) {}

  Bytes write() && {
    number_sections();
    const auto [symbols, local_count] = encode_symbols();
    for (std::size_t index = 0; index < image_.sections.size(); ++index) {
      if (section_numbers_[index] != 0) add_section(index);
    }
    headers_.push_back(place({.sh_name = strings_.add(".symtab"),
                              .sh_type = SHT_SYMTAB,
                              .sh_link = kStringTableIndex,
                              .sh_info = local_count,
                              .sh_addralign = kWordAlignment,
                              .sh_entsize = sizeof(Elf64_Sym)},
                             symbols));
    const std::uint32_t name = strings_.add(".strtab");
    headers_[kStringTableIndex] = place({.sh_name = name, .sh_type = SHT_STRTAB, .sh_addralign = 1}, strings_.bytes());
    add_headers();
    return std::move(file_);
  }

 private:
  void number_sections() {
    std::uint32_t next = kStringTableIndex + 1;
    for (std::size_t index = 0; index < image_.sections.size(); ++index) {
      if (!is_written(image_.sections[index])) continue;
      section_numbers_[index] = next;
      next += image_.sections[index].relocations.empty() ? 1 : 2;
    }
    symbol_table_ = next;
  }

  /// The table, and how many of its entries are local.
  std::pair<Bytes, std::uint32_t> encode_symbols() {
    Bytes table(sizeof(Elf64_Sym));
    std::uint32_t count = 1;
    const auto add_all = [&](bool local) {
      for (std::size_t index = 1; index < image_.symbols.size(); ++index) {
        const ElfSymbol& symbol = image_.symbols[index];
        const std::uint32_t section = symbol.in_section() ? section_numbers_.at(symbol.section) : symbol.section;
        if ((symbol.binding == STB_LOCAL) != local || (symbol.in_section() && section == 0)) continue;
        symbol_numbers_[index] = count++;
        append_value(table, Elf64_Sym{.st_name = strings_.add(symbol.name),
                                      .st_info = static_cast<std::uint8_t>(ELF64_ST_INFO(symbol.binding, symbol.type)),
                                      .st_other = symbol.visibility,
                                      .st_shndx = static_cast<std::uint16_t>(section),
                                      .st_value = symbol.value,
                                      .st_size = symbol.size});
      }
    };
    add_all(true);
    const std::uint32_t local_count = count;
    add_all(false);
    return {std::move(table), local_count};
  }

  [[nodiscard]] std::uint32_t renumbered(std::uint32_t section) const {
    return section < section_numbers_.size() ? section_numbers_[section] : 0;
  }

  void add_section(std::size_t index) {
    const ElfSection& section = image_.sections[index];
    headers_.push_back(place({.sh_name = strings_.add(section.name),
                              .sh_type = section.type,
                              .sh_flags = section.flags & ~std::uint64_t{SHF_GROUP},
                              .sh_addr = section.address,
                              .sh_link = renumbered(section.link),
                              .sh_info = (section.flags & SHF_INFO_LINK) != 0 ? renumbered(section.info) : section.info,
                              .sh_addralign = section.alignment,
                              .sh_entsize = section.entry_size},
                             section.data));
    if (section.type == SHT_NOBITS) headers_.back().sh_size = section.zero_fill;
    if (!section.relocations.empty()) add_relocations(section, section_numbers_[index]);
  }

  void add_relocations(const ElfSection& section, std::uint32_t number) {
    const bool addends = section.explicit_addends;
    Bytes table;
    for (const ElfRelocation& relocation : section.relocations) {
      const std::uint32_t symbol = symbol_numbers_.at(relocation.symbol);
      if (symbol == 0 && relocation.symbol != 0) continue;
      append_value(table, Elf64_Rel{.r_offset = relocation.offset, .r_info = ELF64_R_INFO(symbol, relocation.type)});
      if (addends) append_value(table, relocation.addend);
    }
    headers_.push_back(place({.sh_name = strings_.add((addends ? ".rela" : ".rel") + section.name),
                              .sh_type = static_cast<Elf64_Word>(addends ? SHT_RELA : SHT_REL),
                              .sh_flags = SHF_INFO_LINK,
                              .sh_link = symbol_table_,
                              .sh_info = number,
                              .sh_addralign = kWordAlignment,
                              .sh_entsize = addends ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel)},
                             table));
  }

  void align(std::uint64_t alignment) { file_.resize((file_.size() + alignment - 1) / alignment * alignment); }

  /// Appends `data` to the file, and returns the header with its place filled in.
  Elf64_Shdr place(Elf64_Shdr header, const Bytes& data) {
    align(std::bit_floor(std::clamp(header.sh_addralign, kWordAlignment, kPageAlignment)));
    header.sh_offset = file_.size();
    header.sh_size = data.size();
    file_.insert(file_.end(), data.begin(), data.end());
    return header;
  }

  void add_headers() {
    align(kWordAlignment);
    Elf64_Ehdr header = image_.header;
    header.e_ehsize = sizeof(Elf64_Ehdr);
    header.e_phoff = 0;
    header.e_phnum = 0;
    header.e_shoff = file_.size();
    header.e_shentsize = sizeof(Elf64_Shdr);
    header.e_shnum = static_cast<Elf64_Half>(headers_.size());
    header.e_shstrndx = kStringTableIndex;
    write_at(file_, 0, header);
    for (const Elf64_Shdr& section : headers_) append_value(file_, section);
  }

  const ElfImage& image_;
  /// The new number of each section and symbol, or zero for one that is left out.
  std::vector<std::uint32_t> section_numbers_;
  std::vector<std::uint32_t> symbol_numbers_;
  std::uint32_t symbol_table_ = 0;
  StringTable strings_;
  std::vector<Elf64_Shdr> headers_ = std::vector<Elf64_Shdr>(kStringTableIndex + 1);
  Bytes file_ = Bytes(sizeof(Elf64_Ehdr));
};

}  // namespace

Bytes write_elf(const ElfImage& image) { return ElfWriter(image).write(); }

}  // namespace bpftrim
