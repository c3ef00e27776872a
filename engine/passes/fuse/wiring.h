#pragma once

#include "elf/link/linking.h"

namespace bpftrim {

/// Loaders fill program arrays and maps of maps by ids, tags and positions, which mean something only within one
/// object. Throws InputError unless they would fill those of the linked object as they do those of its inputs.
void require_same_wiring(const std::vector<NamedObject>& inputs, const LinkedObject& linked);

}  // namespace bpftrim
