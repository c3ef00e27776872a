#pragma once

#include <nlohmann/json_fwd.hpp>

#include "elf/object.h"

namespace bpftrim {

enum class EntryPart : std::uint8_t { Key, Value };

struct EncodedPart {
  /// Padding is zero.
  Bytes bytes;
  /// The first array of char that may go on after its zero, since bpftool ends a string there. Empty if there is none.
  std::string cut_field;
};

/// Encodes a key or a value of `map` that bpftool printed by its BTF type. Throws InputError, naming the field, where
/// the JSON does not fit the type or members of a union disagree.
EncodedPart encode_part(const nlohmann::json& printed, EntryPart part, const MapDefinition& map, const Object& object);

/// The first field of `printed` that the object's type does not find in `raw`. Empty if there is none. Fields that the
/// type does not have are passed over.
std::string misplaced_field(const nlohmann::json& printed, ByteView raw, EntryPart part, const MapDefinition& map,
                            const Object& object);

}  // namespace bpftrim
