#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace bpftrim {

/// What `verify` answers.
enum class Outcome : std::uint8_t { Proved, Differs, Undecided };

constexpr std::string_view name_of(Outcome outcome) {
  constexpr std::array<std::string_view, 3> kNames{"proved", "differs", "undecided"};
  return kNames.at(static_cast<std::size_t>(outcome));
}

}  // namespace bpftrim
