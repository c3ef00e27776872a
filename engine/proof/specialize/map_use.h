#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bpf/flow.h"
#include "elf/object.h"
#include "proof/specialize/specialization.h"

namespace bpftrim {

enum class MapAccess : std::uint8_t {
  Lookup,
  Update,       ///< Or a deletion.
  Read,         ///< By another helper, such as a tail call.
  ValueWrite,   ///< Through a pointer that a lookup gave.
  ValueEscape,  ///< Such a pointer goes where it cannot be followed, or its bits are looked at.
  MapEscape,    ///< The map itself goes to code that may do anything with it.
  StaleRead,    ///< A value is read through a pointer from before an update, which may have freed the entry for reuse.
};

/// "lookup", "update" and so on.
std::string_view to_text(MapAccess access);

struct AccessSite {
  SiteId id;
  /// An index into the object's functions, and a position in that one's code.
  std::size_t function = 0;
  Position at = 0;
  MapAccess access = MapAccess::Lookup;
};

/// What the programs of an object do with one of its maps.
struct MapUse {
  MapDefinition definition;
  std::vector<AccessSite> sites;
  /// Why it may be written where no analysis of this object sees it, such as "it can be mapped into memory".
  std::optional<std::string> unseen_writer;

  /// The first site of this kind, or null.
  [[nodiscard]] const AccessSite* find(MapAccess access) const;
  /// Whether the programs surely only read it.
  [[nodiscard]] bool is_read_only() const;
};

}  // namespace bpftrim
