#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace bpftrim {

/// The line that says why the verifier refused. Empty if there is none.
std::string complaint(std::string_view log);

/// The count of verified instructions, or zero if the log does not reach as far as its totals.
std::uint32_t processed_instructions(std::string_view log);

/// The last `count` lines that are not blank.
std::string log_tail(std::string_view log, std::size_t count = 40);

}  // namespace bpftrim
