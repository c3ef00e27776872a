#pragma once

#include "proof/whole/equivalence.h"

namespace bpftrim {

/// Why a kernel or a loader may treat two programs differently, although they are equal by the ISA, if it may.
std::optional<std::string> rewriting_doubt(const TwinPrograms& pair);

}  // namespace bpftrim
