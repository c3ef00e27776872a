#pragma once

#include <map>
#include <string>

#include "elf/btf/btf.h"
#include "elf/object.h"

namespace bpftrim {

/// What an object says of one of its maps, or of a section of globals. Zero means "not declared".
struct MapLayout {
  MapDefinition definition;
  BtfId key_type = 0;
  BtfId value_type = 0;
  bool is_section = false;
  /// For a section, the offset of each variable. Those in BTF are not yet relocated.
  std::map<std::string, std::uint64_t> variables;
};

class MapLayouts {
 public:
  explicit MapLayouts(const Object& object);

  /// Throws InputError, listing the maps that there are, unless one has this name.
  [[nodiscard]] const MapLayout& named(const std::string& name) const;
  [[nodiscard]] const Btf& btf() const { return btf_; }

 private:
  Btf btf_;
  std::map<std::string, MapLayout> layouts_;
};

}  // namespace bpftrim
