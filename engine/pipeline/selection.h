#pragma once

#include <set>

#include "pipeline/optimize.h"

namespace bpftrim {

/// The functions whose name or section matches a pattern, and all that they call.
std::set<std::size_t> excluded_functions(const Input& input, const std::vector<std::string>& patterns);

/// The programs that a setup loads with another kind of context than their section names. The proofs take the kind
/// from the section, so these must be excluded.
std::vector<std::string> retyped_programs(const Input& input, const std::vector<NamedSetup>& setups);

/// The functions of the programs that use both `tstamp` and `tstamp_type`. Any step could hide the latter from a
/// verifier.
std::set<std::size_t> timestamp_bound_functions(const Input& input);

/// Whether the input needs the settings' ISA level anyway, or their oldest kernel has it.
bool may_use_isa(const Settings& settings, const Input& input);

bool has_map(const Input& input, const std::string& name);

/// The user's settings, with the input's own ISA level where they name none, and only the maps that it has.
Settings settings_for(const Input& input, Settings settings);

}  // namespace bpftrim
