#pragma once

#include "proof/whole/equivalence.h"
#include "proof/whole/execution/behaviour.h"

namespace bpftrim {

/// What a user would see differ between two runs on one witness, if that is certain: "the return value is 1 in the old
/// program and 2 in the new".
std::optional<std::string> visible_difference(Diagrams& diagrams, Inputs& inputs, const Behaviour& before,
                                              const Behaviour& after, int result_size);

/// The part of the witness that the runs have read.
std::vector<InputPart> consulted_input(const Inputs& inputs);

}  // namespace bpftrim
