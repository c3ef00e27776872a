#pragma once

#include <optional>

#include "bpf/typed_code.h"

// Programs hand values to the targets of their tail calls in `skb->cb`. Unlike the other fields of the context, those
// 20 bytes are plain memory. So what is known of them is kept like a part of the stack, at places just past the frame.

namespace bpftrim {

constexpr int kControlBlockSize = 20;

inline bool is_in_control_block(Place place) { return !place.is_register() && place.begin >= kStackSize; }

/// The bytes of `cb` that a load or a store surely accesses, if it does.
std::optional<Place> control_block_access(const TypedCode& code, Position at);

/// Whether an instruction may change these bytes of `cb`.
bool may_change_control_block(const TypedCode& code, Position at, Place place);

}  // namespace bpftrim
