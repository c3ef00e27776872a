#include "kernel/adapt/settings.h"

#include <algorithm>
#include <set>

namespace bpftrim {
namespace {

/// Whether the type, or any element or member of it, is volatile.
bool has_volatile_part(const Btf& btf, BtfId whole) {
  std::set<BtfId> seen;
  for (std::vector pending{whole}; !pending.empty();) {
    const BtfId id = pending.back();
    pending.pop_back();
    const BtfType& type = btf.type(id);
    if (type.kind == BtfKind::Volatile) return true;
    if (type.kind == BtfKind::Pointer || !seen.insert(id).second) continue;
    pending.push_back(type.target);
    if (type.kind != BtfKind::Struct && type.kind != BtfKind::Union) continue;
    for (const BtfMember& member : type.members) pending.push_back(member.type);
  }
  return false;
}

bool can_be_set(const Source& source, const Global& global) {
  const ElfSection& section = source.image.sections[global.section];
  if (!holds_settings(section)) return false;
  const ElfSymbol* symbol = source.symbol(global.section, global.name);
  if (symbol != nullptr && symbol->binding != STB_LOCAL) return true;
  const BtfType* declared = source.declared_in(section.name, global.name);
  return declared != nullptr && (declared->linkage != 0 || has_volatile_part(source.btf, declared->target));
}

}  // namespace

std::vector<Global> list_settings(const Source& source) {
  if (std::ranges::none_of(source.image.sections, holds_settings)) return {};
  std::vector<Global> globals = list_globals(source);
  std::erase_if(globals, [&](const Global& global) { return !can_be_set(source, global); });
  return globals;
}

}  // namespace bpftrim
