#pragma once

#include "equivalence/equivalence.h"

namespace bpftrim {

/// Why a kernel may rewrite two programs into different ones, although they are equal by the ISA, if it may.
std::optional<std::string> rewriting_doubt(const TwinPrograms& pair);

}  // namespace bpftrim
