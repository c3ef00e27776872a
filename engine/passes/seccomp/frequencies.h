#pragma once

#include <map>

#include "passes/seccomp/path_cost.h"

namespace bpftrim {

struct CallFrequencies {
  /// By architecture and number.
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint64_t> counts;
  /// The names that are no call of their architecture, or too new to be known.
  std::vector<std::string> unknown;
};

/// Reads the table of `strace -c`, or lines that each hold a call's name or number and a count. The calls are those
/// of `arch`. Throws InputError, with `name` and the line, for anything else.
CallFrequencies parse_frequencies(std::string_view text, const std::string& name, std::uint32_t arch);

/// The counted calls, and the first 512 numbers of each architecture alike, those of the first far ahead. Beside
/// counted calls, these others weigh a thousandth together.
CallMix call_mix(const std::vector<std::uint32_t>& archs, const CallFrequencies& frequencies);

}  // namespace bpftrim
