#pragma once

#include <map>

#include "bpf/typed_code.h"

namespace bpftrim {

/// For the instructions that use a pointer which is either at one known offset in the frame or outside it: the
/// footprint that they have in the first case. Its spans cover all that they can do to the frame.
std::map<Position, Footprint> footprints_at_known_offsets(const TypedCode& code);

}  // namespace bpftrim
