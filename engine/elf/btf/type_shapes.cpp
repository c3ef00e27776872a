#include "elf/btf/type_shapes.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "support/hash.h"
#include "support/input_limits.h"

namespace bpftrim {
namespace {

std::string abridged(std::string text) {
  constexpr std::size_t kLongest = 160;
  return text.size() <= kLongest ? std::move(text) : "a type with the digest " + digest(text);
}

std::string integer_text(const BtfType& type, bool has_sign) {
  constexpr std::uint32_t kSigned = 1U << 24U, kBool = 4U << 24U;
  const std::uint32_t bits = type.size * 8;
  const std::uint32_t rest = type.detail & ~(kSigned | kBool);
  std::string_view name = (type.detail & kSigned) != 0 ? "s" : "u";
  if ((type.detail & kBool) != 0) name = "bool";
  return fmt::format("{}{}", has_sign ? name : "int", bits) +
         (rest == bits ? "" : fmt::format(" encoded as {:#x}", rest));
}

/// The kernel goes by a type's name. Those that it adds later are likely to have hidden members, as most of these do.
bool is_managed_type(const BtfType& type) {
  constexpr std::array kKnown{"bpf_spin_lock", "bpf_res_spin_lock", "bpf_timer",   "bpf_wq",      "bpf_task_work",
                              "bpf_list_head", "bpf_list_node",     "bpf_rb_root", "bpf_rb_node", "bpf_refcount"};
  const auto is_hidden = [](const BtfMember& member) { return member.name.empty() || member.name == "__opaque"; };
  return std::ranges::count(kKnown, type.name) != 0 ||
         (type.kind == BtfKind::Struct && std::ranges::all_of(type.members, is_hidden));
}

}  // namespace

TypeShapes::TypeShapes(const Btf& btf) : btf_(btf) {
  for (const BtfType& tag : btf.types()) {
    if (tag.kind != BtfKind::DeclTag) continue;
    const std::string part = tag.detail == UINT32_MAX ? "" : fmt::format(" on member or parameter {}", tag.detail + 1);
    tags_[tag.target].insert(fmt::format("the tag \"{}\"{}", tag.name, part));
  }
}

std::string TypeShapes::tags(BtfId id) const {
  const auto found = tags_.find(id);
  return found == tags_.end() ? "" : fmt::format(", {}", fmt::join(found->second, ", "));
}

std::set<BtfId> TypeShapes::tagged() const {
  std::set<BtfId> ids;
  for (const auto& [id, tags] : tags_) ids.insert(id);
  return ids;
}

std::string TypeShapes::composite_text(const BtfType& type, Detail detail, std::size_t depth) {
  const bool is_enum = type.kind == BtfKind::Enum || type.kind == BtfKind::Enum64;
  // A compiler leaves a struct that is only pointed to as a forward declaration, or does not.
  std::string whole = is_enum ? fmt::format("enum{} {}", type.size * 8, type.name) : "struct " + type.name;
  if (detail < Detail::Members) return whole;
  whole += fmt::format(" of {} bytes {}{{", type.size, type.kind == BtfKind::Union ? "as a union " : "");
  for (const BtfMember& member : type.members) {
    whole += fmt::format("{} {}@{};", is_enum ? "" : text(member.type, detail, depth + 1), member.name, member.value);
  }
  return whole + '}';
}

const std::string& TypeShapes::text(BtfId id, Detail detail, std::size_t depth) {
  if (const auto found = texts_.find({id, detail}); found != texts_.end()) return found->second;
  input_limit::kTypeDepth.require(depth);
  const BtfType& type = btf_.type(id);
  const auto target = [&](Detail of) { return text(type.target, of, depth + 1); };
  std::string whole;
  switch (type.kind) {
    case BtfKind::Void: whole = "void"; break;
    case BtfKind::Int: whole = integer_text(type, detail != Detail::Prototype); break;
    case BtfKind::Float: whole = fmt::format("float{}", type.size * 8); break;
    case BtfKind::Pointer:
      whole = target(detail == Detail::Pointees ? Detail::Members : std::min(detail, Detail::Outline)) + '*';
      break;
    case BtfKind::Array: whole = fmt::format("{}[{}]", target(detail), type.length); break;
    case BtfKind::Typedef:
    case BtfKind::Volatile:
    case BtfKind::Const:
    case BtfKind::Restrict:
    case BtfKind::Function:
    case BtfKind::Variable: whole = target(detail); break;
    case BtfKind::TypeTag: whole = fmt::format("{} __{}", target(detail), type.name); break;
    case BtfKind::Prototype: {
      std::vector<std::string> parameters;
      for (const BtfMember& parameter : type.members) {
        parameters.push_back(text(parameter.type, Detail::Prototype, depth + 1));
        // Its size decides how many registers it takes.
        if (const BtfType& value = btf_.resolve(parameter.type); !value.members.empty())
          parameters.back() += fmt::format(" of {} bytes", value.size);
      }
      whole = fmt::format("{}({})", target(Detail::Prototype), fmt::join(parameters, ", "));
      break;
    }
    default: whole = composite_text(type, detail, depth);
  }
  if (detail >= Detail::Members) whole += tags(id);
  return texts_[{id, detail}] = abridged(std::move(whole));
}

const TypeShapes::SpecialFields& TypeShapes::special_fields(BtfId id, std::size_t depth) {
  if (const auto found = special_fields_.find(id); found != special_fields_.end()) return found->second;
  input_limit::kTypeDepth.require(depth);
  const BtfType& type = btf_.type(id);
  SpecialFields all;
  const auto add = [&](BtfId part, const std::string& place) {
    const SpecialFields& inner = special_fields(part, depth + 1);
    if (!inner.text.empty()) all.text += fmt::format("({}){}", inner.text, place);
    all.is_managed |= inner.is_managed;
    all.defers_work |= inner.defers_work;
  };
  if (type.name.starts_with("bpf_")) {
    all = {fmt::format("{} of {} bytes", type.name, btf_.size_of(id).value_or(0)), is_managed_type(type),
           type.name == "bpf_wq" || type.name == "bpf_task_work"};
  }
  if (type.kind == BtfKind::Struct || type.kind == BtfKind::Union) {
    for (const BtfMember& member : type.members) {
      add(member.type, fmt::format(" at bit {}", member.value));
      // A tag names its member by number.
      if (tags_.contains(id)) all.text += fmt::format(" {}", member.value);
    }
  } else if (type.kind == BtfKind::Pointer) {
    const BtfType* end = &btf_.resolve(type.target);
    for (const BtfType* step = &btf_.type(type.target); step != end; step = &btf_.type(step->target)) {
      if (step->kind != BtfKind::TypeTag) continue;
      all.text = text(id, Detail::Outline);
      all.is_managed |= step->name != "user" && step->name != "rcu" && step->name != "percpu";
    }
  } else if (type.kind == BtfKind::Array) {
    add(type.target, fmt::format("[{}] of {} bytes", type.length, btf_.size_of(id).value_or(0)));
  } else if (&btf_.resolve(id) != &type) {
    // The kernel does not look through a typedef or a qualifier for a lock.
    add(type.target, "");
  }
  all.text = abridged(all.text + tags(id));
  return special_fields_[id] = std::move(all);
}

}  // namespace bpftrim
