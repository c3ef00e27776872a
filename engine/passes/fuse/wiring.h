#pragma once

#include "elf/link/linking.h"
#include "proof/splice/tail_graph.h"

namespace bpftrim {

/// Loaders fill program arrays and maps of maps by ids, tags and positions, which mean something only within one
/// object. Throws InputError unless they would fill those of the linked object as they do those of its inputs.
void require_same_wiring(const std::vector<NamedObject>& inputs, const LinkedObject& linked);

/// Throws InputError if a run that begins in `entry` can tail-call a program of another type.
void require_one_type(const TailGraph& graph, std::size_t entry);

}  // namespace bpftrim
