#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace bpftrim {

/// XXH3-128 as 32 hex digits. It detects change; no proof rests on it.
std::string digest(std::string_view content);

/// Folds `value` into a running hash, for tables in memory.
constexpr std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ (hash >> 31) ^ 0x2545f4914f6cdd1dU) * 0x9e3779b97f4a7c15U + value;
  hash = (hash ^ (hash >> 29)) * 0xbf58476d1ce4e5b9U;
  return hash ^ (hash >> 32);
}

}  // namespace bpftrim
