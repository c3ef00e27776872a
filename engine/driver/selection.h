#pragma once

#include <set>
#include <vector>

#include "driver/input.h"
#include "driver/optimize/optimize.h"
#include "formats/config/config.h"
#include "kernel/acceptance.h"

namespace bpftrim {

/// The functions whose name or section matches a pattern, and all that they call.
std::set<std::size_t> excluded_functions(const Input& input, const std::vector<std::string>& patterns);

/// The programs that a setup loads with another kind of context than their section names. The proofs take the kind
/// from the section, so these must be excluded.
std::vector<std::string> retyped_programs(const Input& input, const std::vector<NamedSetup>& setups);

/// The functions of the programs that use both `tstamp` and `tstamp_type`. Any step could hide the latter from a
/// verifier.
std::set<std::size_t> timestamp_bound_functions(const Input& input);

/// The highest ISA level with which a group loses no kernel: that of the oldest kernel, or the one that each of its
/// programs needs anyway.
int highest_safe_isa(const Input& input, const Group& group, KernelVersion oldest_kernel);

bool has_map(const Input& input, const std::string& name);

/// The user's settings, with only the maps that the input has. The ISA level is the group's own where they name none,
/// and never above the highest that is safe.
Settings settings_for(const Input& input, const Group& group, Settings settings);

/// The parts of a setup that the object has a use for, with values for whole variables. Throws as `match_setup` does.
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
