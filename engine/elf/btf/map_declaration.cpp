#include "elf/btf/map_declaration.h"

#include <algorithm>

namespace bpftrim {

const BtfMember* MapDeclaration::field(std::string_view name) const {
  const auto found = std::ranges::find(fields(), name, &BtfMember::name);
  return found == fields().end() ? nullptr : &*found;
}

// `__uint` declares a pointer to an array of that length, and `__ulong` an enum with that value.
std::uint64_t MapDeclaration::number(const BtfMember& field) const {
  const BtfType& type = btf_->resolve(field.type);
  if (type.kind == BtfKind::Pointer) return btf_->resolve(type.target).length;
  return type.members.empty() ? 0 : type.members.front().value;
}

std::uint64_t MapDeclaration::number(std::string_view name) const {
  const BtfMember* member = field(name);
  return member == nullptr ? 0 : number(*member);
}

BtfId MapDeclaration::type(std::string_view name) const {
  const BtfMember* member = field(name);
  if (member == nullptr) return 0;
  const BtfType& pointer = btf_->resolve(member->type);
  return pointer.kind == BtfKind::Pointer ? pointer.target : 0;
}

std::uint64_t MapDeclaration::size(std::string_view type_name, std::string_view number_name) const {
  const BtfId stated = type(type_name);
  return stated == 0 ? number(number_name) : btf_->size_of(stated).value_or(0);
}

// `values` is an array of pointers to the inner declaration, or to functions.
std::optional<MapDeclaration> MapDeclaration::inner() const {
  const BtfMember* values = field("values");
  if (values == nullptr) return std::nullopt;
  const BtfType& element = btf_->resolve(btf_->resolve(values->type).target);
  const BtfType& pointee = btf_->resolve(element.target);
  if (pointee.kind != BtfKind::Struct) return std::nullopt;
  return MapDeclaration(*btf_, pointee);
}

}  // namespace bpftrim
