#include "elf/symbol_index.h"

#include <fmt/format.h>

#include <algorithm>

#include "support/hash.h"

namespace bpftrim {

Bytes bytes_at(const ElfSection& section, std::uint64_t offset, std::uint64_t size) {
  if (offset >= section.data.size()) return {};
  const ByteView part = ByteView(section.data).subspan(offset, std::min(size, section.data.size() - offset));
  return {part.begin(), part.end()};
}

std::string bytes_in_words(Bytes bytes) {
  constexpr std::size_t kLongest = 32;
  while (!bytes.empty() && bytes.back() == 0) bytes.pop_back();
  const std::string text(bytes.begin(), bytes.end());
  if (bytes.empty()) return "zeros";
  if (bytes.size() > kLongest) return "bytes with the digest " + digest(text);
  const bool is_text = text.size() > 2 && std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
  return is_text ? '"' + text + '"' : fmt::format("{:02x}", fmt::join(bytes, " "));
}

SymbolIndex::SymbolIndex(const Object::Contents& contents) : contents_(contents) {
  const std::vector<ElfSymbol>& symbols = contents.image.symbols;
  for (std::size_t index = 0; index < symbols.size(); ++index) {
    const ElfSymbol& symbol = symbols[index];
    names_.push_back(symbol.name);
    if (!symbol.name.empty() && symbol.type != STT_FILE) by_place_.insert({{symbol.section, symbol.value}, index});
  }
  std::map<std::string, int> copies;
  for (const bool is_static : {false, true}) {
    for (const auto& [place, index] : by_place_) {
      if ((symbols[index].binding == STB_LOCAL) != is_static || contents.is_in_code(symbols[index])) continue;
      int& count = copies[symbols[index].name];
      for (bool is_taken = count++ != 0; is_taken; count += is_taken ? 1 : 0) {
        names_[index] = fmt::format("{}${}", symbols[index].name, count);
        is_taken = !copies.try_emplace(names_[index], 1).second;
      }
    }
  }
  const Btf& btf = contents.btf;
  for (BtfId id = 0; id < btf.types().size(); ++id) {
    const BtfType& type = btf.type(id);
    if (type.kind == BtfKind::Variable || type.kind == BtfKind::Function) types_.emplace(type.name, id);
    if (type.kind != BtfKind::DataSection) continue;
    for (const BtfMember& member : type.members) variables_.insert({{type.name, btf.type(member.type).name}, &member});
  }
}

std::vector<std::size_t> SymbolIndex::at(std::size_t section, std::uint64_t offset) const {
  std::vector<std::size_t> found;
  for (auto [entry, end] = by_place_.equal_range({section, offset}); entry != end; ++entry)
    found.push_back(entry->second);
  return found;
}

std::map<std::uint64_t, std::size_t> SymbolIndex::covering(std::size_t section) const {
  std::map<std::uint64_t, std::size_t> found;
  const auto end = by_place_.lower_bound({section + 1, 0});
  for (auto entry = by_place_.lower_bound({section, 0}); entry != end; ++entry) {
    const ElfSymbol& symbol = contents_.image.symbols[entry->second];
    if (symbol.size == 0) continue;
    std::size_t& best = found.try_emplace(symbol.value, entry->second).first->second;
    if (symbol.binding != STB_LOCAL && contents_.image.symbols[best].binding == STB_LOCAL) best = entry->second;
  }
  return found;
}

std::size_t SymbolIndex::of_map(std::size_t section, std::uint64_t offset) const {
  const std::string& name = contents_.maps[contents_.maps_by_place.at({section, offset})].name;
  const std::vector<std::size_t> symbols = at(section, offset);
  const auto found = std::ranges::find(symbols, name, [&](std::size_t i) { return contents_.image.symbols[i].name; });
  return found == symbols.end() ? 0 : *found;
}

BtfId SymbolIndex::only_type_named(const std::string& name) const {
  const auto [first, end] = types_.equal_range(name);
  return first != end && std::next(first) == end ? first->second : 0;
}

BtfId SymbolIndex::type_of_symbol(std::size_t symbol) const {
  const ElfSymbol& own = contents_.image.symbols[symbol];
  if (own.in_section()) {
    // A compiler leaves the offsets of global variables at zero. A linker, which makes namesakes, fills them in.
    const auto [first, end] = variables_.equal_range({contents_.image.sections[own.section].name, own.name});
    for (auto entry = first; entry != end; ++entry) {
      if (std::next(first) == end || entry->second->value == own.value) return entry->second->type;
    }
  }
  for (auto [entry, end] = types_.equal_range(own.name); own.section == SHN_UNDEF && entry != end; ++entry) {
    constexpr std::uint32_t kExtern = 2;
    if (contents_.btf.type(entry->second).linkage == kExtern) return entry->second;
  }
  return only_type_named(own.name);
}

BtfId SymbolIndex::type_of_function(std::size_t function) const {
  const std::vector<ExtRecord>& records = contents_.attachments[function].function_records;
  // gcc 12 describes functions without func_info records.
  const BtfId id = records.empty() ? only_type_named(contents_.functions[function].name)
                                   : records.front().words[BtfExt::kFunctionType];
  return contents_.btf.type(id).kind == BtfKind::Function ? id : 0;
}

std::string SymbolIndex::pointers_in(std::size_t section, std::uint64_t offset, std::uint64_t size) const {
  const ElfImage& image = contents_.image;
  std::map<std::uint64_t, std::string> targets;
  std::map<std::size_t, std::string> section_texts;
  for (const ElfRelocation& relocation : image.sections[section].relocations) {
    if (relocation.offset - offset >= size) continue;
    const ElfSymbol& symbol = image.symbols[relocation.symbol];
    std::string& target = targets[relocation.offset - offset] += names_[relocation.symbol];
    // Nothing else compares what a static symbol holds, unless it is a program.
    const auto function = contents_.is_in_code(symbol) && !symbol.name.empty()
                              ? contents_.function_at(symbol.section, symbol.value)
                              : std::nullopt;
    if (function && contents_.functions[*function].is_program) {
      target = contents_.functions[*function].name;
    } else if (symbol.binding == STB_LOCAL && symbol.in_section()) {
      const ElfSection& home = image.sections[symbol.section];
      const auto [entry, is_new] = section_texts.try_emplace(symbol.section);
      if (is_new) entry->second = home.name + ' ' + bytes_in_words(home.data);
      target += fmt::format("({} from {})", entry->second, symbol.value);
    }
    if (relocation.addend != 0) target += fmt::format("{:+}", relocation.addend);
  }
  std::string text;
  for (const auto& [place, target] : targets) text += fmt::format(", &{} at {}", target, place);
  return text;
}

}  // namespace bpftrim
