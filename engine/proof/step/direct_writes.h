#pragma once

#include "bpf/typed_code.h"

namespace bpftrim {

/// Whether a verifier meets a store to the packet in this function, however each branch on a setting comes out. The
/// kernel then takes a socket buffer from its clones before the program starts, and keeps it so. In any other program a
/// new store would add that prologue, which costs time and can drop the packet.
bool writes_packet_directly(const TypedCode& code);

}  // namespace bpftrim
