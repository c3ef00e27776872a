#pragma once

#include <fnmatch.h>

#include <string>

#include "elf/object.h"

namespace bpftrim {

/// How users pick functions: by a shell pattern for the name or the section.
inline bool matches_pattern(const Function& function, const std::string& pattern) {
  const auto matches = [&](const std::string& text) { return ::fnmatch(pattern.c_str(), text.c_str(), 0) == 0; };
  return matches(function.name) || matches(function.section);
}

}  // namespace bpftrim
