#include "elf/btf/btf.h"

#include <fmt/core.h>
#include <linux/btf.h>

#include <algorithm>
#include <set>

#include "elf/file/byte_access.h"
#include "support/error.h"
#include "support/input_limits.h"

namespace bpftrim {
namespace {

constexpr std::uint64_t kPointerSize = 8;
/// A longer chain of types is taken for a cycle.
constexpr std::uint64_t kMaxDepth = input_limit::kTypeDepth.most;

[[noreturn]] void damaged(std::string_view cause) { throw InputError(fmt::format(".BTF is damaged: {}", cause)); }

bool has_size(BtfKind kind) {
  return kind == BtfKind::Int || kind == BtfKind::Struct || kind == BtfKind::Union || kind == BtfKind::Enum ||
         kind == BtfKind::Enum64 || kind == BtfKind::Float || kind == BtfKind::DataSection;
}

bool is_alias(BtfKind kind) {
  return (kind >= BtfKind::Typedef && kind <= BtfKind::Restrict) || kind == BtfKind::TypeTag;
}

/// Reads names, and keeps their sum within its limit.
class BtfNames {
 public:
  explicit BtfNames(const Btf& btf) : btf_(btf) {}

  std::string next(ByteReader& in) {
    const std::string_view name = btf_.string_at(in.next());
    bytes_.add(name.size());
    return std::string(name);
  }

 private:
  const Btf& btf_;
  LimitedSum bytes_{input_limit::kNames};
};

BtfMember read_member(BtfNames& names, BtfKind kind, ByteReader& in) {
  BtfMember member;
  if (kind != BtfKind::DataSection) member.name = names.next(in);
  if (kind != BtfKind::Enum && kind != BtfKind::Enum64) member.type = in.next();
  if (kind != BtfKind::Prototype) member.value = kind == BtfKind::Enum64 ? in.next<std::uint64_t>() : in.next();
  if (kind == BtfKind::DataSection) in.next();  // The variable's size, which its type also gives.
  return member;
}

BtfType read_type(const Btf& btf, BtfNames& names, ByteReader& in) {
  BtfType type{.name = names.next(in)};
  const std::uint32_t info = in.next();
  const std::uint32_t count = info & 0xffff;
  type.kind = static_cast<BtfKind>(info >> 24 & 0x7f);
  if (type.kind > BtfKind::Enum64) {
    damaged(fmt::format("type {} has the unknown kind {}", btf.types().size(), static_cast<int>(type.kind)));
  }
  (has_size(type.kind) ? type.size : type.target) = in.next();
  switch (type.kind) {
    case BtfKind::Int:
    case BtfKind::DeclTag: type.detail = in.next(); break;
    case BtfKind::Function: type.linkage = count; break;
    case BtfKind::Variable: type.linkage = in.next(); break;
    case BtfKind::Array:
      type.target = in.next();
      in.next();  // The type of the index.
      type.length = in.next();
      break;
    case BtfKind::Struct:
    case BtfKind::Union:
    case BtfKind::Enum:
    case BtfKind::Enum64:
    case BtfKind::Prototype:
    case BtfKind::DataSection:
      for (std::uint32_t index = 0; index < count; ++index) type.members.push_back(read_member(names, type.kind, in));
      break;
    default: break;
  }
  return type;
}

}  // namespace

Btf::Btf(ByteView section) {
  const auto header = read_at<btf_header>(section, 0, ".BTF");
  if (header.magic != BTF_MAGIC || header.version != 1 || header.hdr_len < sizeof header)
    damaged("its header is not valid");
  const std::uint64_t start = header.hdr_len;
  const ByteView strings = slice(section, start + header.str_off, header.str_len, ".BTF");
  strings_.assign(strings.begin(), strings.end());
  ByteReader in(slice(section, start + header.type_off, header.type_len, ".BTF"), "the last type of .BTF");
  const ByteView records = section.first(start + header.type_off + header.type_len);
  records_.assign(records.begin(), records.end());
  BtfNames names(*this);
  LimitedSum entries(input_limit::kBtfEntries);
  while (!in.done()) {
    const std::size_t offset = start + header.type_off + in.offset();
    types_.push_back(read_type(*this, names, in));
    entries.add(1 + types_.back().members.size());
    types_.back().file_offset = offset;
  }
}

const BtfType& Btf::type(BtfId id) const {
  if (id >= types_.size()) damaged(fmt::format("type {} does not exist", id));
  return types_[id];
}

const BtfType& Btf::resolve(BtfId id) const {
  for (std::uint64_t depth = 0; depth < kMaxDepth; ++depth) {
    const BtfType& found = type(id);
    if (!is_alias(found.kind)) return found;
    id = found.target;
  }
  damaged(fmt::format("type {} refers to itself", id));
}

std::optional<std::uint64_t> Btf::size_of(BtfId id) const {
  std::uint64_t count = 1;
  for (std::uint64_t depth = 0; depth < kMaxDepth; ++depth) {
    const BtfType& found = resolve(id);
    if (found.kind == BtfKind::Pointer) return count * kPointerSize;
    if (has_size(found.kind)) return count * found.size;
    if (found.kind != BtfKind::Array) return std::nullopt;
    count *= found.length;
    if (count > UINT32_MAX) damaged(fmt::format("array type {} is too large", id));
    id = found.target;
  }
  damaged(fmt::format("type {} contains itself", id));
}

std::optional<std::size_t> Btf::argument_registers(const BtfType& prototype) const {
  if (prototype.kind != BtfKind::Prototype) return std::nullopt;
  // rustc passes a struct of two scalars in two registers, however small they are.
  const auto may_take_two = [&](BtfId id) {
    const BtfKind kind = resolve(id).kind;
    return kind == BtfKind::Struct || kind == BtfKind::Union || kind == BtfKind::Array ||
           size_of(id).value_or(0) > kPointerSize;
  };
  // The place for a large result may be passed as one more argument.
  std::size_t count = may_take_two(prototype.target) ? 1 : 0;
  for (const BtfMember& parameter : prototype.members) {
    // The "..." of a variadic function has the type void.
    if (!size_of(parameter.type)) return std::nullopt;
    count += may_take_two(parameter.type) ? 2 : 1;
  }
  return count;
}

bool Btf::has_volatile_part(BtfId whole) const {
  std::set<BtfId> seen;
  for (std::vector pending{whole}; !pending.empty();) {
    const BtfId id = pending.back();
    pending.pop_back();
    const BtfType& part = type(id);
    if (part.kind == BtfKind::Volatile) return true;
    if (part.kind == BtfKind::Pointer || !seen.insert(id).second) continue;
    pending.push_back(part.target);
    for (const BtfMember& member : part.members) pending.push_back(member.type);
  }
  return false;
}

const BtfType* Btf::find(BtfKind kind, std::string_view name) const {
  const auto found =
      std::ranges::find_if(types_, [&](const BtfType& type) { return type.kind == kind && type.name == name; });
  return found == types_.end() ? nullptr : &*found;
}

const BtfType* Btf::declared_in(std::string_view section, std::string_view name) const {
  const BtfType* list = find(BtfKind::DataSection, section);
  if (list == nullptr) return nullptr;
  const auto found =
      std::ranges::find(list->members, name, [&](const BtfMember& each) -> auto& { return type(each.type).name; });
  return found == list->members.end() ? nullptr : &type(found->type);
}

std::string_view Btf::string_at(std::uint32_t offset) const {
  const std::size_t end = strings_.find('\0', offset);
  if (end == std::string::npos) damaged(fmt::format("there is no string at offset {}", offset));
  input_limit::kString.require(end - offset);
  return std::string_view(strings_).substr(offset, end - offset);
}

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
