#include <fmt/core.h>

#include <algorithm>

#include "elf/btf/btf_editor.h"
#include "elf/btf/type_shapes.h"
#include "elf/file/byte_access.h"
#include "elf/file/section_names.h"
#include "elf/link/linking.h"
#include "support/text.h"

namespace bpftrim {
namespace {

Btf types_in(const ElfImage& image) {
  const auto section = image.find_section(".BTF");
  return section ? Btf(image.sections[*section].data) : Btf();
}

void store_types(ElfImage& image, const BtfEditor& editor) {
  image.sections[image.find_section(".BTF").value()].data = editor.bytes();
}

/// What one input puts into a data section.
struct SectionShare {
  std::size_t input = 0;
  std::size_t section = 0;
  /// A variable of it that holds a managed field, if one does.
  std::optional<std::string> managed;
  /// Its variables that are one with those of other inputs, and whether it has any other.
  std::set<std::string> common;
  bool has_own = false;
};

void add_shares(const ElfImage& image, std::size_t input, const std::vector<std::string>& same,
                std::map<std::string, std::vector<SectionShare>>& shares) {
  const Btf btf = types_in(image);
  TypeShapes shapes(btf);
  for (std::size_t index = 0; index < image.sections.size(); ++index) {
    const ElfSection& section = image.sections[index];
    if (!is_data_section(section.name) || size_of(section) == 0) continue;
    SectionShare& share = shares[section.name].emplace_back(SectionShare{input, index});
    for (const ElfSymbol& symbol : image.symbols) {
      if (symbol.section != index || symbol.type != STT_OBJECT) continue;
      const bool is_common = symbol.binding != STB_LOCAL && std::ranges::count(same, symbol.name) > 0;
      if (is_common) share.common.insert(symbol.name);
      share.has_own |= !is_common;
    }
    const BtfType* listing = btf.find(BtfKind::DataSection, section.name);
    if (listing == nullptr) continue;
    for (const BtfMember& member : listing->members) {
      const BtfType& variable = btf.type(member.type);
      if (shapes.special_fields(variable.target).is_managed) share.managed = variable.name;
    }
  }
}

void rename_section(ElfImage& image, std::size_t index, const std::string& name) {
  const Btf btf = types_in(image);
  if (const BtfType* listing = btf.find(BtfKind::DataSection, image.sections[index].name)) {
    BtfEditor editor(btf);
    editor.rename(btf.id_of(*listing), name);
    store_types(image, editor);
  }
  image.sections[index].name = name;
}

/// Requires that the others add no variable to a share with a managed field.
void require_no_foreign_variables(const std::string& section, const std::vector<SectionShare>& shares,
                                  const std::vector<NamedObject>& objects) {
  for (const SectionShare& share : shares) {
    for (const SectionShare& other : shares) {
      if (!share.managed || &other == &share || (!other.has_own && std::ranges::includes(share.common, other.common)))
        continue;
      if (!share.has_own && std::ranges::includes(other.common, share.common) && other.managed) continue;
      throw InputError(printable(fmt::format(
          "{}: the kernel manages {}, so {} cannot also hold the variables of {}, and --same keeps it from being "
          "renamed; put {} into a section of its own",
          objects[share.input].name, *share.managed, section, objects[other.input].name, *share.managed)));
    }
  }
}

/// The symbols of the maps in a section, by offset.
std::multimap<std::uint64_t, std::size_t> maps_in(const ElfImage& image, std::size_t section) {
  std::multimap<std::uint64_t, std::size_t> maps;
  for (std::size_t index = 0; index < image.symbols.size(); ++index) {
    const ElfSymbol& symbol = image.symbols[index];
    if (symbol.section == section && symbol.type != STT_SECTION && !symbol.name.empty())
      maps.emplace(symbol.value, index);
  }
  return maps;
}

/// For each map in the inputs' sections of this name, the bytes from it to the next or to the end.
std::map<std::string, std::uint64_t> definition_sizes(const std::vector<ElfImage>& inputs, const std::string& name) {
  std::map<std::string, std::uint64_t> sizes;
  for (const ElfImage& input : inputs) {
    const auto section = input.find_section(name);
    if (!section) continue;
    const auto maps = maps_in(input, *section);
    for (const auto& [offset, symbol] : maps) {
      const auto next = maps.upper_bound(offset);
      const std::uint64_t end = next == maps.end() ? size_of(input.sections[*section]) : next->first;
      sizes.try_emplace(input.symbols[symbol].name, end - std::min(offset, end));
    }
  }
  return sizes;
}

/// Gives the section's record in BTF the size and the offsets that ELF has.
void update_listing(ElfImage& image, std::size_t section) {
  const Btf btf = types_in(image);
  const BtfType* listing = btf.find(BtfKind::DataSection, image.sections[section].name);
  if (listing == nullptr) return;
  BtfEditor editor(btf);
  std::vector<BtfEditor::Variable> variables = editor.variables(btf.id_of(*listing));
  for (BtfEditor::Variable& variable : variables) {
    for (const ElfSymbol& symbol : image.symbols) {
      if (symbol.section == section && symbol.name == btf.type(variable.type).name) variable.offset = symbol.value;
    }
  }
  std::ranges::sort(variables, {}, &BtfEditor::Variable::offset);
  editor.set_variables(btf.id_of(*listing), size_of(image.sections[section]), variables);
  store_types(image, editor);
}

/// Whether something refers into a section by an offset that no symbol of a map carries.
bool has_bare_offsets(const ElfImage& image, std::size_t section) {
  const auto is_bare = [&](const ElfRelocation& relocation) {
    const ElfSymbol& symbol = image.symbols[relocation.symbol];
    return symbol.section == section && symbol.type == STT_SECTION;
  };
  return !image.sections[section].relocations.empty() ||
         std::ranges::any_of(image.sections, [&](const ElfSection& other) {
           return !other.name.starts_with(".BTF") && std::ranges::any_of(other.relocations, is_bare);
         });
}

void even_out(ElfImage& linked, std::size_t index, const std::map<std::string, std::uint64_t>& sizes) {
  ElfSection& section = linked.sections[index];
  std::uint64_t stride = 0;
  for (const auto& [name, size] : sizes) stride = std::max(stride, size);
  // By the old offset. Aliases share a place.
  std::map<std::uint64_t, std::uint64_t> places;
  Bytes data;
  const auto maps = maps_in(linked, index);
  for (const auto& [offset, symbol] : maps) {
    if (!places.try_emplace(offset, data.size()).second) continue;
    const auto size = sizes.find(linked.symbols[symbol].name);
    const ByteView own = slice(section.data, offset, size == sizes.end() ? 0 : size->second, section.name);
    data.insert(data.end(), own.begin(), own.end());
    data.resize(places[offset] + stride);
  }
  if (data == section.data) return;
  if (has_bare_offsets(linked, index)) {
    throw InputError(printable(
        fmt::format("the definitions in section {} would differ in size once they are linked, and static maps cannot "
                    "be moved to even that out; use one struct for all, or make the maps global",
                    section.name)));
  }
  section.data = std::move(data);
  for (const auto& [offset, symbol] : maps) linked.symbols[symbol].value = places[offset];
  update_listing(linked, index);
}

}  // namespace

std::vector<std::string> part_managed_sections(std::vector<ElfImage>& images, const std::vector<NamedObject>& objects,
                                               const std::vector<std::string>& same) {
  std::map<std::string, std::vector<SectionShare>> shares;
  for (std::size_t input = 0; input < images.size(); ++input) add_shares(images[input], input, same, shares);
  std::vector<std::string> notes;
  for (const auto& [name, all] : shares) {
    const auto can_leave = [](const SectionShare& share) { return share.managed && share.common.empty(); };
    const bool first_stays = std::ranges::all_of(all, can_leave);
    std::vector<SectionShare> staying;
    for (const SectionShare& share : all) {
      if (!can_leave(share) || (first_stays && staying.empty())) {
        staying.push_back(share);
        continue;
      }
      std::string own = fmt::format("{}.{}", name, share.input + 1);
      while (shares.contains(own)) own += '_';
      rename_section(images[share.input], share.section, own);
      notes.push_back(printable(fmt::format("The section {} of input {} is named {}, since the kernel manages {}.",
                                            name, share.input + 1, own, *share.managed)));
    }
    require_no_foreign_variables(name, staying, objects);
  }
  return notes;
}

void part_data_sections(std::vector<ElfImage>& images, std::vector<std::map<std::string, std::string>>& renamed) {
  std::set<std::string> taken;
  for (std::size_t input = 0; input < images.size(); ++input) {
    for (std::size_t index = 0; index < images[input].sections.size(); ++index) {
      ElfSection& section = images[input].sections[index];
      if (!is_data_section(section.name) || taken.insert(section.name).second) continue;
      // libbpf 1.1 knows only one section of zeros.
      std::string name = fmt::format("{}{}.{}", section.type == SHT_NOBITS ? ".data" : "", section.name, input + 1);
      while (images[input].find_section(name) || !taken.insert(name).second) name += '_';
      section.data.resize(size_of(section));
      section.zero_fill = 0;
      section.type = SHT_PROGBITS;
      renamed[input][section.name] = name;
      rename_section(images[input], index, name);
    }
  }
}

void list_kfuncs_once(std::vector<ElfImage>& images) {
  std::set<std::string> listed;
  for (ElfImage& image : images) {
    const Btf btf = types_in(image);
    const BtfType* section = btf.find(BtfKind::DataSection, ".ksyms");
    if (section == nullptr) continue;
    BtfEditor editor(btf);
    std::vector<BtfEditor::Variable> variables = editor.variables(btf.id_of(*section));
    for (auto entry = variables.end(); entry != variables.begin();) {
      const BtfType& type = btf.type((--entry)->type);
      if (type.kind == BtfKind::Function && !listed.insert(type.name).second) entry = variables.erase(entry);
    }
    editor.set_variables(btf.id_of(*section), section->size, variables);
    store_types(image, editor);
  }
}

void even_out_legacy_maps(ElfImage& linked, const std::vector<ElfImage>& inputs) {
  for (std::size_t index = 0; index < linked.sections.size(); ++index) {
    const ElfSection& section = linked.sections[index];
    const auto has_it = [&](const ElfImage& input) { return input.find_section(section.name).has_value(); };
    if (is_legacy_map_section(section.name) && section.type != SHT_NOBITS && std::ranges::count_if(inputs, has_it) > 1)
      even_out(linked, index, definition_sizes(inputs, section.name));
  }
}

void require_unambiguous_tags(const ElfImage& linked) {
  constexpr std::string_view kPrefix = "contains:";
  const Btf btf = types_in(linked);
  for (const BtfType& tag : btf.types()) {
    if (tag.kind != BtfKind::DeclTag || !tag.name.starts_with(kPrefix)) continue;
    const std::string name = tag.name.substr(kPrefix.size(), tag.name.find(':', kPrefix.size()) - kPrefix.size());
    const auto is_named = [&](const BtfType& type) { return type.kind == BtfKind::Struct && type.name == name; };
    if (std::ranges::count_if(btf.types(), is_named) < 2) continue;
    throw InputError(printable(fmt::format(
        R"(the objects define struct {} differently, and the kernel would take the first for the tag "{}"; rename one)",
        name, tag.name)));
  }
}

}  // namespace bpftrim
