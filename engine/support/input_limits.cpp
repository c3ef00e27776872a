#include "support/input_limits.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "support/error.h"

namespace bpftrim {

void InputLimit::refuse() const {
  using input_limit::kKiB, input_limit::kMiB;
  constexpr std::string_view kBytes = "bytes";
  if (!what.starts_with(kBytes)) throw InputError(fmt::format("is over the limit of {} {}", most, what));
  const bool is_large = most >= kMiB;
  throw InputError(fmt::format("is over the limit of {} {}{}", most / (is_large ? kMiB : kKiB),
                               is_large ? "MiB" : "KiB", what.substr(kBytes.size())));
}

// Without branches on the text, so that no file makes this slow. Below a depth of zero, the parser stops by itself.
void require_shallow_json(std::string_view text) {
  std::array<std::int8_t, 256> steps{};
  steps['['] = steps['{'] = 1;
  steps[']'] = steps['}'] = -1;
  std::int64_t depth = 0;
  std::int64_t deepest = 0;
  int outside_string = 1;
  int is_escaped = 0;
  for (const unsigned char c : text) {
    outside_string ^= int{c == '"'} & ~is_escaped;
    is_escaped = int{c == '\\'} & ~is_escaped;
    depth += steps[c] & -outside_string;
    deepest = std::max(deepest, depth);
  }
  input_limit::kJsonDepth.require(deepest);
}

}  // namespace bpftrim
