#pragma once

#include <optional>

#include "bpf/helpers.h"
#include "bpf/typed_code.h"

// Which calls the checker has a model of, by their types. Proposers ask the same questions.

namespace bpftrim {

/// No model copies more bytes.
constexpr int kLongestModelledBuffer = 128;

/// Where in the frame the `size` bytes start that a pointer leads to, if that is known.
std::optional<int> buffer_in_frame(Type pointer, int size);

/// The `size` that helper_models.h wants for a call of a packet model, if the types tell all that the model needs.
std::optional<int> packet_model_size(const Helper& helper, const TypeState& types, const Environment& environment);

/// Whether the model of such a call holds only of a socket buffer without clones.
bool needs_own_packet(const Helper& helper);

/// How many bytes a call of `csum_diff` sums, if the model covers it.
std::optional<int> summed_size(const TypeState& types);

/// The size of the value that an update writes, if it can be written in place.
std::optional<int> size_of_update_in_place(const TypeState& types, const Environment& environment);

/// Whether stores that nothing reads follow the value of such an update, as they do if the application makes it larger.
bool may_be_widened(const TypedCode& code, const TypeState& types);

/// Whether a call changes nothing but r0 to r5 and bytes of the frame that are known.
bool only_reads(const Insn& call, const TypeState& types, const Environment& environment);

}  // namespace bpftrim
