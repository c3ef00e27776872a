#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "elf/btf/btf.h"

namespace bpftrim {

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
