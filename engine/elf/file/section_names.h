#pragma once

#include <string_view>

#include "bpf/environment.h"

// What loaders conclude from a section's name.

namespace bpftrim {

/// The context of a program in this section.
Hook hook_of_section(std::string_view name);
/// The same by the name of the struct that the context points to.
Hook hook_of_context(std::string_view type);

/// Whether a program in this section is one of XDP or tc.
bool has_packet_access(std::string_view name);

/// Whether a helper surely finds in the context what a load does. Elsewhere the verifier may rewrite loads.
bool has_context_in_memory(std::string_view name);

bool is_iterator_section(std::string_view name);
/// An iterator over a map's elements, or one whose target the application sets.
bool may_iterate_over_elements(std::string_view name);

/// `.text`, or its parts under `-ffunction-sections`.
bool is_subprogram_section(std::string_view name);
/// `maps` or `maps/NAME`, which hold a struct of numbers for each map.
bool is_legacy_map_section(std::string_view name);
bool is_map_section(std::string_view name);
/// Variables that a loader puts in an array map of their own.
bool is_data_section(std::string_view name);
/// Prog-array and struct_ops initializers, which name programs by their symbols.
bool is_initializer_section(std::string_view name);
/// DWARF and unwind tables, which no loader reads and which go stale when code moves.
bool is_debug_section(std::string_view name);

}  // namespace bpftrim
