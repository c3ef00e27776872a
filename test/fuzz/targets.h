#pragma once

#include "support/files.h"

namespace bpftrim {

/// Gives the bytes to the reader that BPFTRIM_FUZZ_TARGET names, and returns whether it took them. Any exception
/// is a finding. BPFTRIM_FUZZ_SEEDS is the folder that seeds.sh has filled.
bool target_accepts(ByteView input);

}  // namespace bpftrim
