#pragma once

#include <optional>

#include "bpf/helpers.h"
#include "bpf/types.h"

// What the model of kernel memory covers. Proposers ask the same questions.

namespace bpftrim {

/// How many bytes a call of `probe_read_kernel` reads, if the model covers it.
std::optional<int> size_of_kernel_read(const Insn& call, const TypeState& types);

/// The helper reads as many bytes at once as it can, so that it tears no pointer. The model has the same words.
int next_kernel_word(int bytes_left);

/// Whether kernel memory counts as changed once an instruction has raised its event.
bool renews_kernel_memory(const Insn& insn);

}  // namespace bpftrim
