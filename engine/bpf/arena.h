#pragma once

#include <string_view>

#include "bpf/environment.h"

// A verifier turns 64-bit arithmetic on an arena pointer into 32-bit arithmetic, for every path through that
// instruction. Types do not tell such a pointer from any other foreign one, and it may come from another function. So
// the environment of a function that may hold one ends in a reference that no instruction names.

namespace bpftrim {

constexpr std::string_view kArenaMark = "$arena";

inline void mark_arena(Environment& environment) {
  environment.references.push_back({.name = std::string(kArenaMark)});
}

inline bool has_arena_mark(const Environment& environment) {
  return !environment.references.empty() && environment.references.back().name == kArenaMark;
}

}  // namespace bpftrim
