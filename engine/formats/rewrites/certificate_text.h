#pragma once

#include <string>
#include <string_view>

#include "proof/step/step.h"

namespace bpftrim {

/// What a cut claims, as in "r1 & 0xff == 0x0; r2 in 0x1..0x9; r3 == r9 + 14; same r0 & 0xffff; same fp-8:4".
std::string to_text(const Cut& cut);

/// The inverse of `to_text`. Throws InputError.
Cut parse_cut(std::string_view text);

}  // namespace bpftrim
