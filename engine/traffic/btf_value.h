#pragma once

#include <nlohmann/json_fwd.hpp>

#include "traffic/map_layout.h"

namespace bpftrim {

/// The bytes of a key or a value of `map` that bpftool printed by its BTF type. Padding is zero. Throws InputError,
/// naming the field, where the JSON does not fit the type.
Bytes encode_key(const nlohmann::json& key, const MapLayout& map, const Btf& btf);
Bytes encode_value(const nlohmann::json& value, const MapLayout& map, const Btf& btf);

}  // namespace bpftrim
