#pragma once

#include <vector>

#include "kernel/setup.h"

namespace bpftrim {

/// The parts of a setup that the object has a use for. Throws as `match_setup` does.
LoadSetup part_for(const Object& object, LoadSetup setup);

/// The setups that `optimize` loads an object under: the default, which is the first of `named` if that is called
/// "default" and else sets nothing; the others, less those that come to the same for this object; and, if it has
/// constants, these again with `.rodata` unknown. Throws InputError for a value or a type that does not fit.
std::vector<NamedSetup> plan_setups(const Object& object, const std::vector<NamedSetup>& named);

}  // namespace bpftrim
