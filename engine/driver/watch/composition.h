#pragma once

#include "driver/watch/watched_maps.h"
#include "driver/watch/wiring.h"

namespace bpftrim {

/// A slot of a program array whose program a generation holds.
struct FusedSlot {
  std::string map;
  std::uint32_t index = 0;
  std::string program;
};

/// The running programs as one object, fused as far as that is proved and loads. Generations are specialized from it.
struct Composition {
  /// It still has all programs of the instances, so that an analysis of it sees what they do with the maps.
  Input input;
  /// An index into the input's functions.
  std::size_t program = 0;
  LoadType type;
  std::vector<ObjectInstance> instances;
  /// Both by the names in `input`, which are changed where those of instances clash.
  LiveMaps maps;
  MapClaims claims;
  /// The running programs whose code the instances have.
  std::set<std::uint32_t> program_ids;

  /// The attached programs whose work it does.
  ListEnd members;
  /// Their names, if it is to stand in front of them.
  std::vector<std::string> merged;
  std::vector<FusedSlot> fused;
  /// Whether it is right only for the wiring that it was made for, and so reads the guard.
  bool reads_guard = false;

  [[nodiscard]] bool is_fused() const { return merged.size() > 1 || !fused.empty(); }
};

/// Throws InputError for an object that is specialized already, and for a claim about a map that none of them has.
std::vector<Input> validated_inputs(std::vector<Input> inputs, const MapClaims& claims);

struct CompositionRequest {
  const WiringSurvey& survey;
  const MapClaims& claims;
  /// Whether the result is to stand in front of the members, and not in the place of the only one.
  bool merges = false;
  const LiveMap& guard;
  /// The upper half of the guard while it is on for this composition.
  std::uint16_t tag = 1;
};

/// Nothing if no member can be merged. Adds to `left_alone` why each call or program is not fused, by what a note calls
/// it.
std::optional<Composition> compose(const CompositionRequest& request, std::map<std::string, std::string>& left_alone);

}  // namespace bpftrim
