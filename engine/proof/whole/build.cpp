#include "proof/whole/build.h"

#include <fmt/format.h>

#include <algorithm>

#include "bpf/assembly.h"
#include "elf/file/elf_image.h"
#include "proof/whole/precautions.h"
#include "support/hash.h"

namespace bpftrim {
namespace {

std::string data_identity(const Build& build, const LinkTarget& target) {
  std::string layout;
  if (const auto section = build.linkage.data.find(target.index); section != build.linkage.data.end()) {
    for (const DataItem& item : section->second) layout += fmt::format("{} {}\n", item.identity, item.size);
  }
  return fmt::format("{} {}", digest(layout), target.offset);
}

}  // namespace

void ResizedMaps::add(const ResizedMaps& other) {
  longer.insert(other.longer.begin(), other.longer.end());
  for (const auto& [part, offsets] : other.wider) wider[part].insert(offsets.begin(), offsets.end());
}

bool ResizedMaps::is_wider(const std::string& map) const {
  const auto first = wider.lower_bound({map, 0});
  return first != wider.end() && first->first.first == map;
}

Build Build::of(const Object& object) {
  Build build{object.functions(), linkage_of(object)};
  build.declarations = declarations_of(object, build.linkage);
  for (std::size_t i = 0; i < build.functions.size(); ++i) build.functions[i].name = build.linkage.functions[i].name;
  build.resized_maps = resized_maps_of(build);
  const ElfImage& image = object.image();
  for (const auto& [section, items] : build.linkage.data) {
    if (!items.empty() && !items.front().is_read_only) build.writable_sections[section] = image.sections[section].name;
  }
  return build;
}

std::optional<std::size_t> Build::find(const std::string& name) const {
  const auto found = std::ranges::find(functions, name, &Function::name);
  return found == functions.end() ? std::nullopt : std::optional<std::size_t>(found - functions.begin());
}

std::pair<const DataItem*, std::uint64_t> Build::item_at(const LinkTarget& target, std::int64_t addend) const {
  const auto section = linkage.data.find(target.index);
  const std::uint64_t offset = target.offset + addend;
  if (section == linkage.data.end() || section->second.empty()) return {};
  const DataItem& item = *std::prev(std::ranges::upper_bound(section->second, offset, {}, &DataItem::offset));
  if (offset - item.offset > item.size) return {};
  return {&item, offset - item.offset};
}

std::vector<std::size_t> Build::unnamed_callees(std::size_t function) const {
  std::vector<std::size_t> callees = functions[function].callees;
  const std::vector<Reference>& references = functions[function].environment.references;
  for (std::size_t i = 0; i < references.size(); ++i) {
    if (references[i].kind == RefKind::Function) std::erase(callees, linkage.functions[function].targets[i].index);
  }
  return callees;
}

std::optional<std::string> Build::identity(std::size_t function) const {
  std::vector<std::size_t> reached{function};
  const auto number_of = [&](std::size_t callee) {
    if (std::ranges::count(reached, callee) == 0) reached.push_back(callee);
    const bool is_global = linkage.functions[callee].is_global;
    return fmt::format("{} {}", std::ranges::find(reached, callee) - reached.begin(),
                       is_global ? functions[callee].name : "");
  };
  std::string text;
  for (std::size_t next = 0; next < reached.size();) {
    const std::size_t index = reached[next++];
    const Environment& environment = functions[index].environment;
    if (functions[index].untouchable) return std::nullopt;
    text += to_text(functions[index].code, environment);
    for (std::size_t i = 0; i < environment.references.size(); ++i) {
      const RefKind kind = environment.references[i].kind;
      const LinkTarget& target = linkage.functions[index].targets[i];
      text += fmt::format("{} {} ", static_cast<int>(kind), target.name);
      if (kind == RefKind::Function) text += number_of(target.index);
      if (kind == RefKind::Global) text += data_identity(*this, target);
      if (kind == RefKind::Map) text += declarations.at("map " + target.name).text;
      text += '\n';
    }
    for (const std::size_t callee : unnamed_callees(index)) text += number_of(callee) + '\n';
  }
  return digest(text);
}

}  // namespace bpftrim
