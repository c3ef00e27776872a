#pragma once

#include "formats/config/config.h"
#include "formats/config/document.h"

namespace bpftrim {

/// A whole number, true or false, {text: ...} or {hex: ...}.
GlobalValue global_value(const ConfigNode& node);

/// `setup` with the "globals" and "program-types" of a map, which take precedence. Notes their places in `config`.
LoadSetup extend_setup(LoadSetup setup, const ConfigNode& map, Config& config);

}  // namespace bpftrim
