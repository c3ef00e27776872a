#include <fmt/core.h>
#include <gelf.h>
#include <libelf.h>

#include <algorithm>
#include <memory>

#include "elf/file/byte_access.h"
#include "elf/file/elf_image.h"
#include "support/error.h"
#include "support/input_limits.h"

namespace bpftrim {
namespace {

/// libelf takes files of any machine, and reads a truncated one as having no sections, so the causes are told apart
/// here.
Elf64_Ehdr read_header(ByteView bytes) {
  if (bytes.empty()) throw InputError("the file is empty");
  const std::string_view start(reinterpret_cast<const char*>(bytes.data()),
                               std::min<std::size_t>(bytes.size(), SELFMAG));
  if (start == "BC\xc0\xde") throw InputError("LLVM bitcode, not an ELF object");
  if (!std::string_view(ELFMAG).starts_with(start)) throw InputError("not an ELF file");
  if (bytes.size() < sizeof(Elf64_Ehdr)) throw InputError("truncated: the file ends within the ELF header");

  const auto header = read_at<Elf64_Ehdr>(bytes, 0);
  const bool big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
  const unsigned machine = big_endian ? __builtin_bswap16(header.e_machine) : header.e_machine;
  // LLVM wrote EM_NONE until BPF had a number.
  if (machine != EM_BPF && machine != EM_NONE) {
    throw InputError(fmt::format("not a BPF object: its ELF machine is {}, not {}", machine, EM_BPF));
  }
  if (big_endian) throw InputError("big-endian BPF objects are not supported");
  if (header.e_ident[EI_CLASS] == ELFCLASS32) throw InputError("a 32-bit ELF file, but BPF objects are 64-bit");
  if (header.e_ident[EI_CLASS] != ELFCLASS64 || header.e_ident[EI_DATA] != ELFDATA2LSB) {
    throw InputError("the ELF header is damaged");
  }
  if (header.e_type != ET_REL)
    throw InputError(fmt::format("not a relocatable object: its ELF type is {}", header.e_type));
  if (header.e_shnum == 0 || header.e_shnum >= SHN_LORESERVE || header.e_shentsize != sizeof(Elf64_Shdr)) {
    throw InputError("the section table is missing, damaged or too large");
  }
  input_limit::kSections.require(header.e_shnum);
  if (!lies_within(header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr), bytes.size())) {
    throw InputError("truncated: the section table lies past the end of the file");
  }
  return header;
}

Elf* open_elf(Bytes& file) {
  static const bool ready = elf_version(EV_CURRENT) != EV_NONE;
  if (!ready) throw EnvironmentError("libelf does not know this version of ELF");
  return elf_memory(reinterpret_cast<char*>(file.data()), file.size());
}

class ElfReader {
 public:
  explicit ElfReader(ByteView bytes) : image_{.header = read_header(bytes)}, file_(bytes.begin(), bytes.end()) {
    elf_.reset(open_elf(file_));
    if (!elf_ || elf_kind(elf_.get()) != ELF_K_ELF) throw InputError("the ELF header is damaged");
  }

  ElfImage read() && {
    read_sections();
    std::vector<std::size_t> tables{image_.header.e_shstrndx};
    const std::size_t symbol_table = find_symbol_table();
    read_symbols(symbol_table);
    tables.insert(tables.end(), {symbol_table, image_.sections[symbol_table].link});
    for (std::size_t index = 1; index < image_.sections.size(); ++index) {
      if (!is_relocation_table(image_.sections[index])) continue;
      read_relocations(index, symbol_table);
      tables.push_back(index);
    }
    for (const std::size_t index : tables) image_.remove_section(index);
    return std::move(image_);
  }

 private:
  static bool is_relocation_table(const ElfSection& section) {
    return section.type == SHT_REL || section.type == SHT_RELA;
  }

  [[nodiscard]] std::string string_at(std::size_t table, std::size_t offset, std::string_view owner,
                                      std::size_t index) {
    const char* text = elf_strptr(elf_.get(), table, offset);
    if (text == nullptr) throw InputError(fmt::format("the name of {} {} is damaged", owner, index));
    const std::string_view name = text;
    input_limit::kString.require(name.size());
    names_.add(name.size());
    return std::string(name);
  }

  void read_sections() {
    image_.sections.resize(image_.header.e_shnum);
    if (image_.header.e_shstrndx >= image_.sections.size()) throw InputError("the table of section names is missing");
    std::uint64_t total = 0;
    LimitedSum zero_fill(input_limit::kZeroFill);
    for (std::size_t index = 1; index < image_.sections.size(); ++index) {
      GElf_Shdr header{};
      if (gelf_getshdr(elf_getscn(elf_.get(), index), &header) == nullptr) {
        throw InputError(fmt::format("the header of section {} is damaged", index));
      }
      if (header.sh_type == SHT_NULL) continue;
      ElfSection& section = image_.sections[index];
      section = {.name = string_at(image_.header.e_shstrndx, header.sh_name, "section", index),
                 .type = header.sh_type,
                 .flags = header.sh_flags,
                 .address = header.sh_addr,
                 .alignment = header.sh_addralign,
                 .entry_size = header.sh_entsize,
                 .link = header.sh_link,
                 .info = header.sh_info};
      if (header.sh_type == SHT_NOBITS) {
        zero_fill.add(header.sh_size);
        section.zero_fill = header.sh_size;
        continue;
      }
      if (!lies_within(header.sh_offset, header.sh_size, file_.size())) {
        throw InputError(fmt::format("truncated: section {} lies past the end of the file", section.name));
      }
      total += header.sh_size;
      if (total > file_.size()) throw InputError("its sections overlap");
      const ByteView data = ByteView(file_).subspan(header.sh_offset, header.sh_size);
      section.data.assign(data.begin(), data.end());
    }
  }

  /// Relocations go with it, and code that has lost those loads zero where it named a map or a global.
  [[nodiscard]] std::size_t find_symbol_table() const {
    const auto count = std::ranges::count(image_.sections, SHT_SYMTAB, &ElfSection::type);
    if (count > 1) throw InputError("it has more than one symbol table");
    if (count == 0) {
      throw InputError(
          "it is fully stripped: it has no symbols or relocations, so no loader takes it; strip only its debug "
          "information, with llvm-strip -g");
    }
    return std::ranges::find(image_.sections, SHT_SYMTAB, &ElfSection::type) - image_.sections.begin();
  }

  /// The contents of a table as libelf's accessors want them, and its number of entries.
  [[nodiscard]] std::pair<Elf_Data*, int> entries(std::size_t index, std::size_t entry_size) const {
    const ElfSection& table = image_.sections[index];
    Elf_Data* data = elf_getdata(elf_getscn(elf_.get(), index), nullptr);
    if (data == nullptr || table.entry_size != entry_size || table.data.size() % entry_size != 0) {
      throw InputError(fmt::format("{} is damaged: it does not hold entries of {} bytes", table.name, entry_size));
    }
    return {data, static_cast<int>(table.data.size() / entry_size)};
  }

  void read_symbols(std::size_t table) {
    const auto [data, count] = entries(table, sizeof(Elf64_Sym));
    if (count == 0) throw InputError("the symbol table is empty");
    input_limit::kSymbols.require(count);
    if (image_.sections[table].link >= image_.sections.size()) throw InputError("the table of symbol names is missing");
    for (int index = 0; index < count; ++index) {
      GElf_Sym raw{};
      if (gelf_getsym(data, index, &raw) == nullptr) throw InputError(fmt::format("symbol {} is damaged", index));
      ElfSymbol symbol{.name = string_at(image_.sections[table].link, raw.st_name, "symbol", index),
                       .value = raw.st_value,
                       .size = raw.st_size,
                       .type = static_cast<std::uint8_t>(GELF_ST_TYPE(raw.st_info)),
                       .binding = static_cast<std::uint8_t>(GELF_ST_BIND(raw.st_info)),
                       .visibility = raw.st_other,
                       .section = raw.st_shndx};
      if (symbol.in_section() && symbol.section >= image_.sections.size()) {
        throw InputError(fmt::format("symbol {} is in section {}, which does not exist", index, symbol.section));
      }
      image_.symbols.push_back(index == 0 ? ElfSymbol{} : std::move(symbol));
    }
  }

  void read_relocations(std::size_t index, std::size_t symbol_table) {
    const ElfSection& table = image_.sections[index];
    const auto damaged = [&](std::string_view cause) {
      return InputError(fmt::format("{} is damaged: {}", table.name, cause));
    };
    if (table.link != symbol_table) throw damaged("it has no symbol table");
    if (table.info == 0 || table.info >= image_.sections.size()) throw damaged("it applies to no section");
    ElfSection& target = image_.sections[table.info];
    const bool explicit_addends = table.type == SHT_RELA;
    if (!target.relocations.empty() && target.explicit_addends != explicit_addends) {
      throw damaged("its section has relocations of both formats");
    }
    target.explicit_addends = explicit_addends;

    const auto [data, count] = entries(index, explicit_addends ? sizeof(Elf64_Rela) : sizeof(Elf64_Rel));
    relocations_.add(count);
    for (int entry = 0; entry < count; ++entry) {
      GElf_Rela raw{};
      if (GElf_Rel rel{}; !explicit_addends && gelf_getrel(data, entry, &rel) != nullptr) {
        raw = {.r_offset = rel.r_offset, .r_info = rel.r_info};
      } else if (gelf_getrela(data, entry, &raw) == nullptr) {
        throw damaged(fmt::format("entry {} cannot be read", entry));
      }
      const auto symbol = static_cast<std::uint32_t>(GELF_R_SYM(raw.r_info));
      if (symbol >= image_.symbols.size()) throw damaged(fmt::format("symbol {} does not exist", symbol));
      // Offsets into a compressed section count its bytes after unpacking.
      if (raw.r_offset >= target.data.size() && (target.flags & SHF_COMPRESSED) == 0) {
        throw damaged(fmt::format("offset {:#x} lies outside its section", raw.r_offset));
      }
      target.relocations.push_back({.offset = raw.r_offset,
                                    .symbol = symbol,
                                    .type = static_cast<std::uint32_t>(GELF_R_TYPE(raw.r_info)),
                                    .addend = raw.r_addend});
    }
  }

  struct ElfCloser {
    void operator()(Elf* elf) const { elf_end(elf); }
  };

  ElfImage image_;
  /// A copy, since libelf wants memory that it may write to.
  Bytes file_;
  std::unique_ptr<Elf, ElfCloser> elf_;
  LimitedSum names_{input_limit::kNames};
  LimitedSum relocations_{input_limit::kRelocations};
};

}  // namespace

const ElfSymbol* ElfImage::find_symbol(std::size_t section, std::string_view name) const {
  const auto found = std::ranges::find_if(
      symbols, [&](const ElfSymbol& each) { return each.section == section && each.name == name; });
  return found == symbols.end() ? nullptr : &*found;
}

std::uint64_t ElfImage::pointee(const ElfSection& data, const ElfRelocation& relocation) const {
  const bool readable = lies_within(relocation.offset, sizeof(std::uint32_t), data.data.size());
  return symbols[relocation.symbol].value + (readable ? read_at<std::uint32_t>(data.data, relocation.offset) : 0);
}

ElfImage read_elf(ByteView bytes) { return ElfReader(bytes).read(); }

Bytes native_section(Bytes file, std::string_view name) {
  const std::unique_ptr<Elf, decltype(&elf_end)> elf(open_elf(file), elf_end);
  std::size_t names = 0;
  if (elf_getshdrstrndx(elf.get(), &names) != 0) return {};
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf.get(), section)) != nullptr;) {
    const Elf64_Shdr* header = elf64_getshdr(section);
    const char* own = header == nullptr ? nullptr : elf_strptr(elf.get(), names, header->sh_name);
    if (own == nullptr || own != name) continue;
    const ByteView content = slice(file, header->sh_offset, header->sh_size, name);
    return {content.begin(), content.end()};
  }
  return {};
}

}  // namespace bpftrim
