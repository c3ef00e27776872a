#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/files.h"

namespace bpftrim {

/// In the kernel's numbering.
enum class BtfKind : std::uint8_t {
  Void,
  Int,
  Pointer,
  Array,
  Struct,
  Union,
  Enum,
  Forward,
  Typedef,
  Volatile,
  Const,
  Restrict,
  Function,
  Prototype,
  Variable,
  DataSection,
  Float,
  DeclTag,
  TypeTag,
  Enum64,
};

using BtfId = std::uint32_t;

/// A field, an enumerator, a parameter, or a variable of a data section.
struct BtfMember {
  std::string name;
  BtfId type = 0;
  /// A field's offset word, a variable's offset in bytes, or an enumerator's value.
  std::uint64_t value = 0;
};

struct BtfType {
  BtfKind kind = BtfKind::Void;
  std::string name;
  /// In bytes, for numbers, structs, unions, enums and data sections.
  std::uint32_t size = 0;
  /// What it points to, names, qualifies, returns, tags or is an array of.
  BtfId target = 0;
  /// An array's number of elements.
  std::uint32_t length = 0;
  /// Of a function or a variable: 0 static, 1 global, 2 extern.
  std::uint32_t linkage = 0;
  /// An integer's encoding word, or the member or parameter that a declaration tag is on, which is all ones for none.
  std::uint32_t detail = 0;
  std::vector<BtfMember> members;
  /// Where its record starts in the section.
  std::size_t file_offset = 0;
};

/// The types of a `.BTF` section. Whatever meets damage throws InputError with the cause.
class Btf {
 public:
  /// No types but void.
  Btf() = default;
  explicit Btf(ByteView section);

  /// By number. Type 0 is void.
  [[nodiscard]] const std::vector<BtfType>& types() const { return types_; }
  [[nodiscard]] const BtfType& type(BtfId id) const;
  /// Requires one of `types`.
  [[nodiscard]] BtfId id_of(const BtfType& type) const { return &type - types_.data(); }
  /// The type behind typedefs, qualifiers and tags.
  [[nodiscard]] const BtfType& resolve(BtfId id) const;
  /// Nothing for void, functions and incomplete types.
  [[nodiscard]] std::optional<std::uint64_t> size_of(BtfId id) const;
  /// How many registers, at most, hold the arguments of a function with this prototype. Nothing if it does not tell.
  [[nodiscard]] std::optional<std::size_t> argument_registers(const BtfType& prototype) const;
  /// Whether the type, or any element or member of it, is volatile.
  [[nodiscard]] bool has_volatile_part(BtfId whole) const;
  /// The first such type, or null.
  [[nodiscard]] const BtfType* find(BtfKind kind, std::string_view name) const;
  /// The variable or function of this name that is listed under a section, or null.
  [[nodiscard]] const BtfType* declared_in(std::string_view section, std::string_view name) const;
  [[nodiscard]] std::string_view string_at(std::uint32_t offset) const;

 private:
  friend class BtfEditor;

  std::vector<BtfType> types_{BtfType{}};
  std::string strings_;
  /// The section up to the end of its last type.
  Bytes records_;
};

/// The struct that declares a map in `.maps`. What it does not state is zero. The BTF must outlive it.
class MapDeclaration {
 public:
  MapDeclaration(const Btf& btf, const BtfType& fields) : btf_(&btf), fields_(&fields) {}

  [[nodiscard]] const std::vector<BtfMember>& fields() const { return fields_->members; }
  /// Null if there is none of this name.
  [[nodiscard]] const BtfMember* field(std::string_view name) const;

  /// What `__uint` or `__ulong` states.
  [[nodiscard]] std::uint64_t number(const BtfMember& field) const;
  [[nodiscard]] std::uint64_t number(std::string_view name) const;
  /// What `__type` states.
  [[nodiscard]] BtfId type(std::string_view name) const;

  [[nodiscard]] std::uint64_t key_size() const { return size("key", "key_size"); }
  [[nodiscard]] std::uint64_t value_size() const { return size("value", "value_size"); }
  /// That of the maps which this one holds.
  [[nodiscard]] std::optional<MapDeclaration> inner() const;

 private:
  [[nodiscard]] std::uint64_t size(std::string_view type_name, std::string_view number_name) const;

  const Btf* btf_;
  const BtfType* fields_;
};

}  // namespace bpftrim
