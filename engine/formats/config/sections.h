#pragma once

#include "formats/config/config.h"
#include "formats/config/document.h"

// The readers of the larger sections of a configuration.

namespace bpftrim {

/// A whole number, true or false, {text: ...} or {hex: ...}.
GlobalValue global_value(const ConfigNode& node);

/// `setup` with the "globals", "program-types", "stubs" and "targets" of a map, which take precedence. Notes their
/// places in `config`.
LoadSetup extend_setup(LoadSetup setup, const ConfigNode& map, Config& config);

/// The entries of the list "fuse". Their paths start from `folder`.
std::vector<DeclaredFusion> read_fusions(const ConfigNode& list, const std::filesystem::path& folder);

/// The entries of the list "specialize". Their paths start from `folder`, and their outputs lie beside those of
/// `fusions`.
std::vector<DeclaredSpecialization> read_specializations(const ConfigNode& list, const std::filesystem::path& folder,
                                                         const std::vector<DeclaredFusion>& fusions);

/// The entries of the map "workloads". Their paths start from `folder`, and each names one of `setups`.
std::vector<DeclaredWorkload> read_declared_workloads(const ConfigNode& map, const std::filesystem::path& folder,
                                                      const std::vector<NamedSetup>& setups);

}  // namespace bpftrim
