#include "support/input_limits.h"

#include <fmt/core.h>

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

void require_shallow_json(std::string_view text) {
  std::uint64_t depth = 0;
  bool in_string = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '"') {
      in_string = !in_string;
    } else if (in_string) {
      if (c == '\\') ++at;
    } else if (c == '[' || c == '{') {
      input_limit::kJsonDepth.require(++depth);
    } else if ((c == ']' || c == '}') && depth > 0) {
      --depth;
    }
  }
}

}  // namespace bpftrim
