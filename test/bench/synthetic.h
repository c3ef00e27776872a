#pragma once

#include "bpf/insn.h"
#include "support/files.h"

namespace bpftrim {

/// An object with one XDP program for each body, named p0, p1 and so on.
Bytes xdp_object(const std::vector<Code>& bodies);

}  // namespace bpftrim
