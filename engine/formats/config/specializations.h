#pragma once

#include "formats/config/config.h"
#include "formats/config/document.h"

namespace bpftrim {

/// The entries of the list "specialize". Their paths start from `folder`, and their outputs lie beside those of
/// `fusions`.
std::vector<DeclaredSpecialization> read_specializations(const ConfigNode& list, const std::filesystem::path& folder,
                                                         const std::vector<DeclaredFusion>& fusions);

}  // namespace bpftrim
