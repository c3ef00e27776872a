#pragma once

#include "model/typed_code.h"

namespace bpftrim {

/// How many loops a verifier's search of the control flow finds to be closed by running on into the next line.
/// Kernels before 6.7 accept a loop only where a jump closes it.
int loops_closed_without_jump(const TypedCode& code);

}  // namespace bpftrim
