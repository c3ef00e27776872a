#include <fmt/format.h>

#include <array>

#include "elf/btf/btf.h"
#include "elf/btf/type_shapes.h"
#include "elf/file/section_names.h"
#include "elf/linkage.h"
#include "elf/symbol_index.h"
#include "support/input_limits.h"

// Every section, every symbol that is not static and every BTF tag ends up in a declaration, whether or not a loader
// is known to read it. Only these are left out:
//
// - debug information, line records, and sections that serve only a native linker;
// - the order of sections, of variables and of the maps in `.maps`, which are all found by name;
// - static functions and constants, which count through the code that uses them;
// - the types of keys, values and variables, but for their sizes, the fields that the kernel may manage, and the places
//   of members that keep their names.

namespace bpftrim {
namespace {

bool is_only_for_tools(const ElfSection& section) {
  constexpr std::uint32_t kAddressSignificance = 0x6fff4c03;
  return section.type == SHT_NULL || section.type == SHT_GROUP || section.type == kAddressSignificance ||
         is_debug_section(section.name) || section.name == ".BTF" || section.name == ".BTF.ext" ||
         section.name == ".comment" || section.name.starts_with(".note.gnu.") || size_of(section) == 0;
}

std::string binding_in_words(const ElfSymbol& symbol) {
  constexpr std::array kBindings{"static", "global", "weak"};
  constexpr std::array kVisibilities{"", "internal ", "hidden ", "protected "};
  return kVisibilities.at(symbol.visibility % kVisibilities.size()) +
         (symbol.binding < kBindings.size() ? kBindings.at(symbol.binding) : fmt::format("type {}", symbol.binding)) +
         " linkage";
}

std::string section_in_words(const ElfSection& section) {
  // These two flags only let a native linker merge constants.
  const std::uint64_t flags = section.flags & ~std::uint64_t{SHF_MERGE | SHF_STRINGS};
  return fmt::format(", section type {} and flags {:#x}", section.type, flags);
}

class DeclarationReader {
 public:
  using Detail = TypeShapes::Detail;

  DeclarationReader(const Object::Contents& contents, const Linkage& linkage)
      : contents_(contents),
        image_(contents.image),
        btf_(contents.btf),
        linkage_(linkage),
        symbols_(contents),
        shapes_(contents.btf),
        open_tags_(shapes_.tagged()) {}

  Declarations read() && {
    declare("the ELF header", fmt::format("the flags {:#x}", image_.header.e_flags));
    // Skeletons, tracers, extensions and the kernel's checks of global functions and locks all need it.
    if (btf_.types().size() > 1) declare("section .BTF", "types");
    add_maps();
    for (const auto& [section, items] : linkage_.data) {
      for (const DataItem& item : items) add_variable(section, item);
    }
    for (std::size_t index = 0; index < contents_.functions.size(); ++index) add_function(index);
    for (std::size_t index = 0; index < image_.sections.size(); ++index) {
      const ElfSection& section = image_.sections[index];
      if (!section.is_code() && !is_map_section(section.name) && !is_data_section(section.name) &&
          !is_only_for_tools(section))
        add_other_section(index);
    }
    find_extern_sections();
    for (std::size_t index = 0; index < image_.symbols.size(); ++index) add_other_symbol(index);
    add_other_tags();
    return std::move(declarations_);
  }

 private:
  void declare(const std::string& name, const std::string& text, bool is_optional = false) {
    bytes_.add(name.size() + text.size());
    const auto [entry, is_new] = declarations_.try_emplace(name, Declaration{text, is_optional});
    if (is_new) return;
    entry->second.text += "; " + text;
    entry->second.is_optional &= is_optional;
  }

  /// The tags of a function or a variable, which then need no declaration of their own.
  std::string take_tags(BtfId id) {
    open_tags_.erase(id);
    return shapes_.tags(id);
  }

  /// The same for the symbols that other objects and applications know a place by.
  std::string take_symbols(std::size_t section, std::uint64_t offset, std::string_view name) {
    std::set<std::string> texts;
    for (const std::size_t index : symbols_.at(section, offset)) {
      const ElfSymbol& symbol = image_.symbols[index];
      // An empty variable is no alias of the one that follows it.
      if (symbol.binding == STB_LOCAL || (symbol.size == 0 && linkage_.data.contains(section))) continue;
      taken_symbols_.insert(index);
      texts.insert(binding_in_words(symbol) + (symbol.name == name ? "" : " as " + symbol.name));
    }
    return texts.empty() ? "static linkage" : fmt::format("{}", fmt::join(texts, ", "));
  }

  /// An application that goes by BTF finds a member by its name, so one that keeps its name must keep its place.
  void add_members(const std::string& owner, BtfId type) {
    constexpr std::uint64_t kOffsetBits = 24, kMostMembers = 1024;
    struct Part {
      std::string path;
      BtfId type = 0;
      std::uint64_t bit = 0;
    };
    std::vector<Part> parts{{.type = type}};
    for (std::size_t next = 0; next < parts.size() && parts.size() < kMostMembers; ++next) {
      const Part outer = parts[next];
      const BtfType& whole = btf_.resolve(outer.type);
      if (whole.kind == BtfKind::Array) {
        parts.push_back({outer.path + "[0]", whole.target, outer.bit});
        declare(fmt::format("member {}[] of {}", outer.path, owner), fmt::format("{} elements", whole.length), true);
      }
      if (whole.kind != BtfKind::Struct && whole.kind != BtfKind::Union) continue;
      for (const BtfMember& member : whole.members) {
        const std::uint64_t width = member.value >> kOffsetBits;
        const Part& part = parts.emplace_back(Part{member.name.empty() ? outer.path : outer.path + '.' + member.name,
                                                   member.type, outer.bit + member.value - (width << kOffsetBits)});
        if (member.name.empty()) continue;
        const std::uint64_t bits = width != 0 ? width : 8 * btf_.size_of(member.type).value_or(0);
        declare(fmt::format("member {} of {}", part.path, owner), fmt::format("{} bits at bit {}", bits, part.bit),
                true);
      }
    }
  }

  std::string special_fields(BtfId type) {
    const std::string& text = shapes_.special_fields(type).text;
    return text.empty() ? "" : ", holding " + text;
  }

  /// The fields of a definition in `.maps`.
  std::string map_fields(const std::string& name, const MapDeclaration& map, bool is_inner = false) {
    std::map<std::string, std::uint64_t> numbers{{"key_size", map.key_size()}, {"value_size", map.value_size()}};
    std::set<std::string> rest;
    for (const BtfMember& field : map.fields()) {
      const BtfType& type = btf_.resolve(field.type);
      const bool is_number = type.kind == BtfKind::Pointer
                                 ? btf_.resolve(type.target).kind == BtfKind::Array
                                 : (type.kind == BtfKind::Enum || type.kind == BtfKind::Enum64);
      if (field.name == "key" || field.name == "value") {
        add_members(fmt::format("the {} of {}", field.name, name), map.type(field.name));
        if (const std::string text = special_fields(map.type(field.name)); !text.empty())
          rest.insert(fmt::format(", a {}{}", field.name, text));
      } else if (const auto inner = field.name == "values" && !is_inner ? map.inner() : std::nullopt) {
        // Where its slots begin decides which of them a relocation fills.
        rest.insert(fmt::format(" of ({}) from bit {}", map_fields("the maps in " + name, *inner, true), field.value));
      } else if (is_number) {
        numbers.try_emplace(field.name, map.number(field));
      } else {
        rest.insert(fmt::format(", {} of type {} at bit {}", field.name, shapes_.text(field.type, Detail::Pointees),
                                field.value));
      }
    }
    std::vector<std::string> parts;
    for (const auto& [field, number] : numbers) {
      if (number != 0) parts.push_back(fmt::format("{}={}", field, number));
    }
    return fmt::format("{}{}", fmt::join(parts, " "), fmt::join(rest, ""));
  }

  void add_maps() {
    const auto& places = contents_.maps_by_place;
    for (auto place = places.begin(); place != places.end(); ++place) {
      const auto [index, offset] = place->first;
      const ElfSection& section = image_.sections[index];
      const auto next = std::next(place);
      const bool is_last = next == places.end() || next->first.first != index;
      const std::uint64_t size = (is_last ? size_of(section) : next->first.second) - offset;
      const std::size_t symbol = symbols_.of_map(index, offset);
      const std::string name = "map " + symbols_.unique_name(symbol);
      const BtfId variable = symbols_.type_of_symbol(symbol);
      const BtfType& fields = btf_.resolve(btf_.type(variable).target);
      const std::string bytes = bytes_in_words(bytes_at(section, offset, size));
      std::string text = fmt::format("{} in {}", bytes, section.name);
      if (is_legacy_map_section(section.name)) {
        // Old loaders and their applications know a map by its number.
        declare("section " + section.name, name);
      } else if (fields.kind == BtfKind::Struct) {
        text = map_fields(name, MapDeclaration(btf_, fields)) + special_fields(btf_.type(variable).target) +
               (bytes == "zeros" ? "" : ", " + bytes);
      }
      declare(name, text + symbols_.pointers_in(index, offset, size) + ", " +
                        take_symbols(index, offset, image_.symbols[symbol].name) + take_tags(variable));
    }
  }

  void add_variable(std::size_t index, const DataItem& item) {
    if (item.symbol == 0) return;
    const ElfSection& section = image_.sections[index];
    const BtfId variable = symbols_.type_of_symbol(item.symbol);
    const std::string tags = take_tags(variable);
    if (item.is_constant && tags.empty()) return;
    const std::string name = "variable " + symbols_.unique_name(item.symbol);
    const bool is_static = image_.symbols[item.symbol].binding == STB_LOCAL;
    // An application finds it through BTF, and libbpf maps a section only for a variable that is global there.
    const bool lacks_btf = !is_static && btf_.type(variable).linkage == 0;
    declare(name,
            fmt::format("{} bytes in {} that start as {}{}{}, {}{}{}{}", item.size, section.name,
                        bytes_in_words(item.initial), symbols_.pointers_in(index, item.offset, item.size),
                        special_fields(btf_.type(variable).target), take_symbols(index, item.offset, item.name), tags,
                        section_in_words(section), lacks_btf ? ", no global variable in BTF" : ""),
            is_static && tags.empty());
    if (!is_static) add_members(name, btf_.type(variable).target);
  }

  void add_function(std::size_t index) {
    const Function& function = contents_.functions[index];
    const FunctionLinks& links = linkage_.functions[index];
    const BtfId type = symbols_.type_of_function(index);
    const std::string name = "function " + links.name;
    const std::string tags = take_tags(type);
    const bool is_seen = links.is_global || function.is_program;
    std::string text = take_symbols(function.section_index, function.offset, links.name) + tags;
    // A program's section is compared with its code.
    if (links.is_global && !function.is_program) text += " in " + function.section;
    if (is_seen) text += section_in_words(image_.sections[function.section_index]);
    if (is_seen && contents_.attachments[index].function_records.empty()) text += ", no func_info record";
    declare(name, text, function.is_program || (!links.is_global && tags.empty()));
    const std::uint32_t linkage = btf_.type(type).linkage;
    if (type == 0 || (!is_seen && linkage == 0)) return;
    // The kernel verifies a global function by it, and matches what replaces or traces a function against it.
    declare("the BTF of " + name,
            fmt::format("the prototype {} and linkage {}", shapes_.text(type, Detail::Prototype), linkage),
            function.is_program);
  }

  /// Here loaders go by the variables and their types, as for struct_ops and for libxdp's `.xdp_run_config`.
  void add_other_section(std::size_t index) {
    const ElfSection& section = image_.sections[index];
    const bool is_plain = section.name == "license" || section.name == "version";
    std::string text = bytes_in_words(section.data) + symbols_.pointers_in(index, 0, size_of(section));
    if (!is_plain) text += fmt::format(" in {} bytes{}", size_of(section), section_in_words(section));
    for (const auto& [offset, symbol] : symbols_.covering(index)) {
      const std::string binding = take_symbols(index, offset, image_.symbols[symbol].name);
      if (is_plain) continue;
      const BtfId variable = symbols_.type_of_symbol(symbol);
      // The pointers of a struct_ops lead to programs and into the kernel.
      const Detail detail = is_initializer_section(section.name) ? Detail::Members : Detail::Pointees;
      text += fmt::format(", {} at {} with {}{}", symbols_.unique_name(symbol), offset, binding, take_tags(variable));
      if (variable != 0) {
        const BtfId type = btf_.type(variable).target;
        text += " of type " + shapes_.text(type, detail) + special_fields(type);
      }
    }
    declare("section " + section.name, text);
  }

  void add_other_symbol(std::size_t index) {
    const ElfSymbol& symbol = image_.symbols[index];
    if (symbol.binding == STB_LOCAL || taken_symbols_.contains(index)) return;
    if (symbol.in_section() && is_debug_section(image_.sections[symbol.section].name)) return;
    const BtfId type = symbols_.type_of_symbol(index);
    const std::string text = binding_in_words(symbol) + take_tags(type);
    if (symbol.section != SHN_UNDEF) {
      const std::string home = symbol.in_section() ? image_.sections[symbol.section].name : "no section";
      const bool may_move = symbol.size == 0 && linkage_.data.contains(symbol.section);
      declare("symbol " + symbol.name,
              fmt::format("{}, {} bytes at {} in {}", text, symbol.size, may_move ? 0 : symbol.value, home));
      return;
    }
    // A loader goes by the section and the type for what to look up, and for how to write it.
    declare("extern " + symbol.name,
            fmt::format("the type {}{}, {}", type == 0 ? "unknown" : shapes_.text(type, Detail::Outline),
                        extern_sections_[type], text),
            true);
  }

  void find_extern_sections() {
    for (const BtfType& section : btf_.types()) {
      if (section.kind != BtfKind::DataSection) continue;
      for (const BtfMember& member : section.members) extern_sections_[member.type] = " in " + section.name;
    }
  }

  void add_other_tags() {
    std::set<std::pair<std::string, std::string>> sorted;
    for (const BtfId id : open_tags_) {
      const BtfType& type = btf_.type(id);
      sorted.emplace("type " + type.name, shapes_.text(id, Detail::Outline) + shapes_.tags(id));
    }
    for (const auto& [name, text] : sorted) declare("the tagged " + name, text);
  }

  const Object::Contents& contents_;
  const ElfImage& image_;
  const Btf& btf_;
  const Linkage& linkage_;
  SymbolIndex symbols_;
  TypeShapes shapes_;
  /// The types whose tags are in no declaration yet.
  std::set<BtfId> open_tags_;
  std::set<std::size_t> taken_symbols_;
  std::map<BtfId, std::string> extern_sections_;
  LimitedSum bytes_{input_limit::kNames};
  Declarations declarations_;
};

}  // namespace

Declarations declarations_of(const Object& object, const Linkage& linkage) {
  return DeclarationReader(object.contents(), linkage).read();
}

}  // namespace bpftrim
