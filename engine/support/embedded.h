#pragma once

#include <string_view>

// Files that the build puts into the executable, so that it needs nothing beside it.

namespace bpftrim {

std::string_view embedded_cost_profile();
/// The static executables that are built from `kernel/guest/`. One is empty if the build had no compiler for it.
std::string_view embedded_guest_amd64();
std::string_view embedded_guest_arm64();
/// The files of `share/`.
std::string_view embedded_schema();
std::string_view embedded_completions_bash();
std::string_view embedded_completions_zsh();
std::string_view embedded_completions_fish();

}  // namespace bpftrim
