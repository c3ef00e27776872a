#pragma once

#include <string_view>

// Files that the build puts into the executable, so that it needs nothing beside it.

namespace bpftrim {

std::string_view embedded_cost_profile();
/// The static executable that is built from `kernel/guest/`.
std::string_view embedded_guest();

}  // namespace bpftrim
