#pragma once

#include "proof/specialize/snapshot_model.h"

namespace bpftrim {

/// The same lookups in fewer groups, each under the mask of its longest prefixes: a shorter prefix is repeated for each
/// value of the bits that it lacks. Nothing if more than `most_groups` are needed to stay within `most_entries`.
std::optional<std::vector<Lookups::Group>> expand_prefixes(const std::vector<Lookups::Group>& groups,
                                                           std::size_t most_groups, std::size_t most_entries);

}  // namespace bpftrim
