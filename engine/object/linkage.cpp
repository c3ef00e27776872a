#include "object/linkage.h"

#include <fmt/format.h>

#include <algorithm>

#include "object/contents.h"
#include "object/core_records.h"
#include "object/map_declaration.h"
#include "object/section_names.h"
#include "support/hash.h"

namespace bpftrim {
namespace {

using Contents = Object::Contents;
/// Damaged BTF may hold a cycle.
constexpr int kDeepestType = 12;

Bytes bytes_at(const ElfSection& section, std::uint64_t offset, std::uint64_t size) {
  if (offset >= section.data.size()) return {};
  const ByteView part = ByteView(section.data).subspan(offset, std::min(size, section.data.size() - offset));
  return {part.begin(), part.end()};
}

/// Bytes as a message shows them. Zeros at the end are left out.
std::string shown(Bytes bytes) {
  constexpr std::size_t kLongest = 32;
  while (!bytes.empty() && bytes.back() == 0) bytes.pop_back();
  const std::string text(bytes.begin(), bytes.end());
  if (bytes.empty()) return "zeros";
  if (bytes.size() > kLongest) return "bytes with the digest " + digest(text);
  const bool is_text = text.size() > 2 && std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
  return is_text ? '"' + text + '"' : fmt::format("{:02x}", fmt::join(bytes, " "));
}

/// The addresses that a loader writes into some bytes of a section.
std::string pointers_in(const ElfImage& image, const ElfSection& section, std::uint64_t offset, std::uint64_t size) {
  std::map<std::uint64_t, std::string> names;
  for (const ElfRelocation& relocation : section.relocations) {
    if (relocation.offset - offset >= size) continue;
    const ElfSymbol& symbol = image.symbols[relocation.symbol];
    std::string& name = names[relocation.offset - offset] += symbol.name;
    if (symbol.name.empty() && symbol.in_section()) {
      name += image.sections[symbol.section].name + ' ' + shown(image.sections[symbol.section].data);
    }
    if (relocation.addend != 0) name += fmt::format("{:+}", relocation.addend);
  }
  std::string text;
  for (const auto& [at, name] : names) text += fmt::format(", &{} at {}", name, at);
  return text;
}

/// The members of a type that lie within it, with their names and places.
std::string layout_of(const Btf& btf, BtfId id, int depth = 0) {
  const BtfType& type = btf.resolve(id);
  if (depth > kDeepestType) return "...";
  if (type.kind == BtfKind::Array) return fmt::format("{}[{}]", layout_of(btf, type.target, depth + 1), type.length);
  if (type.kind == BtfKind::Pointer) {
    const bool is_tagged = btf.type(type.target).kind == BtfKind::TypeTag;
    return fmt::format("{} {}*", btf.resolve(type.target).name, is_tagged ? btf.type(type.target).name : "");
  }
  if (type.kind != BtfKind::Struct && type.kind != BtfKind::Union)
    return fmt::format("{}/{}", int(type.kind), type.size);
  std::string text = type.name + '{';
  for (const BtfMember& member : type.members) {
    text += fmt::format("{} {}@{};", layout_of(btf, member.type, depth + 1), member.name, member.value);
  }
  return text + '}';
}

bool is_managed(const std::string& layout) {
  return std::ranges::any_of(
      std::array{"bpf_spin_lock{", "bpf_res_spin_lock{", "bpf_timer{", "bpf_wq{", "bpf_task_work{", "bpf_list_head{",
                 "bpf_rb_root{", "bpf_refcount{", "kptr", "uptr"},
      [&](const char* name) { return layout.find(name) != std::string::npos; });
}

/// The fields of a definition in `.maps`, with types reduced to their sizes.
std::string map_fields(const Btf& btf, const MapDeclaration& map, MapTraits& traits, bool is_inner = false) {
  std::map<std::string, std::uint64_t> numbers{{"key_size", map.key_size()}, {"value_size", map.value_size()}};
  std::string rest;
  for (const BtfMember& field : map.fields()) {
    if (field.name == "values") {
      if (const auto inner = map.inner(); inner && !is_inner)
        rest += " of (" + map_fields(btf, *inner, traits, true) + ')';
    } else if (field.name == "key" || field.name == "value") {
      if (const std::string layout = layout_of(btf, map.type(field.name)); is_managed(layout)) {
        traits.has_managed_fields = true;
        traits.has_deferred_work |=
            layout.find("bpf_wq{") != std::string::npos || layout.find("bpf_task_work{") != std::string::npos;
        rest += " holding " + layout;
      }
    } else {
      numbers.try_emplace(field.name, map.number(field));
    }
  }
  if (is_inner) {
    traits.inner = {.key_size = static_cast<std::uint32_t>(map.key_size()),
                    .value_size = static_cast<std::uint32_t>(map.value_size())};
  }
  std::vector<std::string> parts;
  for (const auto& [name, number] : numbers) {
    if (number != 0) parts.push_back(fmt::format("{}={}", name, number));
  }
  return fmt::format("{}{}", fmt::join(parts, " "), rest);
}

/// The symbols that cover bytes of a section, by offset. Of several at one place, a global one counts.
std::map<std::uint64_t, const ElfSymbol*> symbols_in(const ElfImage& image, std::size_t section) {
  std::map<std::uint64_t, const ElfSymbol*> found;
  for (const ElfSymbol& symbol : image.symbols) {
    if (symbol.section != section || symbol.name.empty() || symbol.size == 0) continue;
    const ElfSymbol*& entry = found[symbol.value];
    if (entry == nullptr || symbol.binding != STB_LOCAL) entry = &symbol;
  }
  return found;
}

void add_maps(const Contents& contents, Linkage& linkage) {
  const MapDeclarations declarations = map_declarations(contents.btf);
  for (const auto& [place, index] : contents.maps.by_place) {
    const MapDefinition& map = contents.maps.definitions[index];
    const ElfSection& section = contents.image.sections[place.first];
    const auto next = contents.maps.by_place.upper_bound(place);
    const bool is_last = next == contents.maps.by_place.end() || next->first.first != place.first;
    const std::uint64_t size = (is_last ? size_of(section) : next->first.second) - place.second;
    MapTraits& traits = linkage.maps[map.name] = {map};
    const auto declared = declarations.find(map.name);
    std::string text;
    if (is_legacy_map_section(section.name) || declared == declarations.end()) {
      text = fmt::format("{} in {}", shown(bytes_at(section, place.second, size)), section.name);
    } else {
      text = map_fields(contents.btf, declared->second, traits);
    }
    linkage.declarations["map " + map.name].text += text + pointers_in(contents.image, section, place.second, size);
  }
}

bool is_volatile(const Btf& btf, const std::string& name) {
  const BtfType* type = btf.find(BtfKind::Variable, name);
  for (int depth = 0; type != nullptr && type->target != 0 && depth < kDeepestType; ++depth) {
    type = &btf.type(type->target);
    if (type->kind == BtfKind::Volatile) return true;
    for (const BtfMember& member : type->members) {
      if (btf.type(member.type).kind == BtfKind::Volatile) return true;
    }
  }
  return false;
}

void add_data(const Contents& contents, std::size_t index, Linkage& linkage) {
  const ElfSection& section = contents.image.sections[index];
  const bool is_read_only = section.name.starts_with(".rodata");
  std::vector<DataItem>& items = linkage.data[index];
  std::uint64_t done = 0;
  const auto add = [&](const std::string& name, std::uint64_t size, bool is_private) {
    const std::string pointers = pointers_in(contents.image, section, done, size);
    const bool is_constant = is_read_only && is_private && pointers.empty() && !is_volatile(contents.btf, name);
    items.push_back({name, done, size, bytes_at(section, done, size), is_read_only, is_constant});
    done += size;
    if (is_constant || name.empty()) return;
    Declaration& declaration = linkage.declarations["variable " + name];
    declaration.text +=
        fmt::format("{} bytes in {} that start as {}{}", size, section.name, shown(items.back().initial), pointers);
    declaration.is_optional = is_private;
  };
  for (const auto& [offset, symbol] : symbols_in(contents.image, index)) {
    if (offset < done || offset >= size_of(section)) continue;
    if (offset > done) add("", offset - done, true);
    add(symbol->name, std::min(symbol->size, size_of(section) - offset), symbol->binding == STB_LOCAL);
  }
  if (done < size_of(section)) add("", size_of(section) - done, true);
}

void add_other_section(const Contents& contents, std::size_t index, Linkage& linkage) {
  const ElfSection& section = contents.image.sections[index];
  const bool is_for_tools = is_debug_section(section.name) || section.name.starts_with(".BTF") ||
                            section.name == ".comment" || section.name.starts_with(".note");
  if (is_for_tools || size_of(section) == 0 || (section.type != SHT_PROGBITS && section.type != SHT_NOBITS)) return;
  std::string& text = linkage.declarations["section " + section.name].text;
  text += shown(section.data) + pointers_in(contents.image, section, 0, size_of(section));
  if (section.name == "license" || section.name == "version") return;
  // Here loaders go by the variables and their types, as for struct_ops.
  for (const auto& [offset, symbol] : symbols_in(contents.image, index)) {
    const BtfType* variable = contents.btf.find(BtfKind::Variable, symbol->name);
    text += fmt::format(", {} at {}", symbol->name, offset);
    if (variable != nullptr) text += " of type " + digest(layout_of(contents.btf, variable->target));
  }
}

/// Loaders match a record by its names, and by the kind of type that it ends in.
std::string core_meaning(const Btf& btf, const ExtRecord& record) {
  const CoreDescription description = describe_core_record(btf, record).value();
  const std::string& name = description.name;
  const bool needs_type =
      name.starts_with("core:anonymous") || name.ends_with(":matches") || name.ends_with(":local_id");
  return name + ' ' +
         (needs_type ? digest(layout_of(btf, record.words[BtfExt::kCoreType])) + description.detail
                     : description.detail.substr(description.detail.rfind(' ') + 1));
}

LinkTarget target_of(const Contents& contents, const Site& site, RefKind kind) {
  if (kind == RefKind::Core) return {.name = core_meaning(contents.btf, site.core_records.front())};
  if (site.callee) return {.index = *site.callee};
  const ElfSymbol& symbol = contents.image.symbols[site.relocations.at(0).symbol];
  if (kind == RefKind::Global) return {.index = symbol.section, .offset = symbol.value};
  if (kind == RefKind::Map) {
    return {.name = contents.maps.definitions[contents.maps.by_place.at({symbol.section, symbol.value})].name};
  }
  return {.name =
              symbol.name.empty() && symbol.in_section() ? contents.image.sections[symbol.section].name : symbol.name};
}

FunctionLinks links_of(const Contents& contents, std::size_t index) {
  const Function& function = contents.functions[index];
  FunctionLinks links{.is_global = contents.attachments[index].is_global};
  links.targets.resize(function.environment.references.size());
  for (const auto& [slot, site] : contents.attachments[index].sites) {
    if (function.untouchable || site.ref == kNoRef) continue;
    links.targets[site.ref - 1] = target_of(contents, site, function.environment.reference(site.ref).kind);
  }
  if (const BtfType* type = contents.btf.find(BtfKind::Function, function.name)) {
    const BtfType& prototype = contents.btf.type(type->target);
    links.returns_nothing = prototype.target == 0;
    links.pointee_sizes.resize(std::min(prototype.members.size(), links.pointee_sizes.size()));
    for (std::size_t i = 0; i < links.pointee_sizes.size(); ++i) {
      const BtfType& argument = contents.btf.resolve(prototype.members[i].type);
      if (argument.kind == BtfKind::Pointer) links.pointee_sizes[i] = contents.btf.size_of(argument.target).value_or(0);
    }
  }
  return links;
}

}  // namespace

Linkage linkage_of(const Object& object) {
  Contents contents{.bytes = object.bytes()};
  read_contents(contents);
  Linkage linkage;
  add_maps(contents, linkage);
  for (std::size_t index = 0; index < contents.image.sections.size(); ++index) {
    const ElfSection& section = contents.image.sections[index];
    if (is_data_section(section.name)) {
      add_data(contents, index, linkage);
    } else if (!section.is_code() && !is_map_section(section.name)) {
      add_other_section(contents, index, linkage);
    }
  }
  for (std::size_t index = 0; index < contents.functions.size(); ++index) {
    linkage.functions.push_back(links_of(contents, index));
  }
  return linkage;
}

}  // namespace bpftrim
