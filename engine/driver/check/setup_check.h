#pragma once

#include "driver/check/finding.h"
#include "formats/config/config.h"

namespace bpftrim {

/// A failure for each global and each pattern of the load configurations that no input has. Needs no kernel. Throws
/// InputError for a value that does not fit its variable.
Findings check_setups(const Config& config, const std::vector<Input>& inputs);

}  // namespace bpftrim
