#pragma once

#include <optional>
#include <vector>

#include "bpf/typed_code.h"
#include "elf/linkage.h"
#include "elf/replaceable_calls.h"
#include "proof/specialize/map_use.h"

namespace bpftrim {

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
