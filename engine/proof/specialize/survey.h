#pragma once

#include <map>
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
  /// Whether it is an update, a deletion, or a lookup whose result may be written through. This is told only for a
  /// hash table that programs update.
  bool may_write = false;
};

/// What the programs of an object do with one of its maps.
struct MapUse {
  MapDefinition definition;
  std::vector<AccessSite> sites;
  /// Why it may be written where no analysis of this object sees it, such as "it can be mapped into memory".
  std::optional<std::string> unseen_writer;
  /// For the inner maps of a map of maps: how many bytes of a key choose among them. See elf/inner_maps.h.
  std::uint32_t outer_key_size = 0;
  /// Whether an initializer puts it into a map of maps, so that code may reach it under two names.
  bool is_held = false;

  /// The first site of this kind, or null.
  [[nodiscard]] const AccessSite* find(MapAccess access) const;
  /// Whether the programs surely only read it.
  [[nodiscard]] bool is_read_only() const;
};

/// What is known of an object before any snapshot is.
struct ObjectSurvey {
  /// See `Specialization::is_first_edition`.
  explicit ObjectSurvey(Object surveyed, const std::set<std::string>& resizable_maps = {}, bool first_edition = false);

  bool is_first_edition;
  Object object;
  Linkage linkage;
  ReplaceableCalls calls;
  /// For each function that is understood.
  std::vector<std::optional<TypedCode>> typed;
  /// See `find_lent_arguments`. The environments of `typed` leave them out of the arguments, so that no frame escapes.
  std::vector<std::map<RefId, RegSet>> lent;
  /// See `kSpareSlots`. Nothing for a function whose frame is full, or that may store below it unseen.
  std::vector<std::optional<std::int16_t>> spare_slots;
  /// For each map, and then for the inner maps of each map of maps.
  std::vector<MapUse> uses;
  /// A program that may sleep is not waited for by a grace period.
  bool may_sleep = false;
  /// For each function, the highest ISA level among those that calls connect it with.
  std::vector<int> isa;

  [[nodiscard]] const MapUse* use_of(const std::string& map) const;
  /// The map that a register surely holds before an instruction, or null.
  [[nodiscard]] const MapUse* map_in(std::size_t function, Position at, Reg reg) const;
  /// The map whose address an instruction of a function loads, or null.
  [[nodiscard]] const MapUse* map_loaded_by(std::size_t function, const Insn& insn) const;
  /// Whether the site is a call that is surely for this map, and for no other.
  [[nodiscard]] bool is_plain(const AccessSite& site, const MapUse& use) const {
    return map_in(site.function, site.at, 1) == &use;
  }

 private:
  void find_uses(const std::vector<Environment>& environments, const std::set<std::string>& resizable_maps);
  void add_inner_uses();
  void mark_writers();
  [[nodiscard]] MapShape largest_untold_map() const;
};

/// The arguments in which a function only lends addresses in its frame to static functions, by their references.
std::map<RefId, RegSet> find_lent_arguments(const ObjectSurvey& survey, const TypedCode& caller);

/// An instruction, by its function's index.
using CodePoint = std::pair<std::size_t, Position>;

/// Where a pointer to a map comes from, besides the instructions that name the map.
struct MapSources {
  /// Maps of maps. Any lookup that may be in one of them may give the map.
  std::set<std::string> holders;
  std::set<CodePoint> lookups;
};

/// Follows a map, and the pointers to its values, through all functions. The sites are in the order of the file.
std::vector<AccessSite> find_access_sites(const ObjectSurvey& survey, const std::string& map,
                                          const MapSources& sources);

/// The ways from one block to another, by their first positions.
using FlowEdges = std::set<std::pair<Position, Position>>;

/// Follows the result of one lookup alone, within its function, and along `edges` if they are given. It escapes where
/// it leaves the function, and is stale after any call that may be for the same map.
std::set<MapAccess> accesses_through_result(const ObjectSurvey& survey, const MapUse& use, const AccessSite& lookup,
                                            const FlowEdges* edges = nullptr);

inline bool may_write(const std::set<MapAccess>& accesses) {
  return accesses.contains(MapAccess::ValueWrite) || accesses.contains(MapAccess::ValueEscape);
}

}  // namespace bpftrim
