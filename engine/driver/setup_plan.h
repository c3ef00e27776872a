#pragma once

#include <vector>

#include "driver/input.h"
#include "formats/config/config.h"
#include "kernel/acceptance.h"

namespace bpftrim {

/// The parts of a setup that the object has a use for. Throws as `match_setup` does.
LoadSetup part_for(const Object& object, LoadSetup setup);

/// The setups that `optimize` loads an object under: the default, which is the first of `named` if that is called
/// "default" and else sets nothing; the others, less those that come to the same for this object; and, if it has
/// constants, these again with `.rodata` unknown. Throws InputError for a value or a type that does not fit.
std::vector<NamedSetup> plan_setups(const Object& object, const std::vector<NamedSetup>& named);
/// Those setups on each kernel.
std::vector<LoadTarget> plan_targets(const Object& object, const Kernels& kernels,
                                     const std::vector<NamedSetup>& named);

/// A sentence, with its place, for each global and each pattern of the load configurations that no input has. Needs no
/// kernel. Throws InputError for a value that does not fit its variable.
std::vector<Setting> unmatched_in_setups(const Config& config, const std::vector<Input>& inputs);

}  // namespace bpftrim
