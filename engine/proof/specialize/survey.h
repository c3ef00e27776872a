#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bpf/flow.h"
#include "bpf/typed_code.h"
#include "elf/linkage.h"
#include "elf/object.h"
#include "elf/replaceable_calls.h"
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

/// What is known of an object before any snapshot is.
struct ObjectSurvey {
  explicit ObjectSurvey(Object surveyed, const std::set<std::string>& resizable_maps = {});

  Object object;
  Linkage linkage;
  ReplaceableCalls calls;
  /// For each function that is understood.
  std::vector<std::optional<TypedCode>> typed;
  /// For each map.
  std::vector<MapUse> uses;
  /// A program that may sleep is not waited for by a grace period.
  bool may_sleep = false;
  /// For each function, the highest ISA level among those that calls connect it with.
  std::vector<int> isa;

  [[nodiscard]] const MapUse* use_of(const std::string& map) const;
  /// Whether the site is a lookup that is surely in this map, and in no other.
  [[nodiscard]] bool is_plain_lookup(const AccessSite& site, const MapUse& use) const;
};

/// Follows a map, and the pointers to its values, through all functions. A lookup in one of `holders` may give the map.
/// The sites are in the order of the file.
std::vector<AccessSite> find_access_sites(const ObjectSurvey& survey, const std::string& map,
                                          const std::set<std::string>& holders);

}  // namespace bpftrim
