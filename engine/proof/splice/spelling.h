#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "proof/splice/fusion.h"

// The parts of a fusion as users write them. Each parser throws InputError with what it expects.

namespace bpftrim {

/// "tail-calls" or "chain" give a fusion of that kind without options, and "seccomp" gives none.
std::optional<Fusion> parse_fusion_kind(std::string_view text);
std::string_view kind_of(const std::optional<Fusion>& fusion);

/// Whether it can be the name of a result in a folder.
bool is_file_name(std::string_view text);

/// "xdp", "tc", "tcx", "cgroup", "tracepoint", "lsm" or "lsm-void".
ChainHook parse_chain_hook(std::string_view text);
std::string_view name_of(ChainHook hook);

/// MAP:INDEX=PROGRAM
FilledSlot parse_filled_slot(std::string_view text);

/// MAP, MAP:INDEX or MAP:FIRST-LAST
ReplaceableSlots parse_replaceable_slots(std::string_view text);
std::string spelled(const ReplaceableSlots& slots);

}  // namespace bpftrim
