#pragma once

#include <string>
#include <string_view>

namespace bpftrim {

/// Text from a user's file, fit for one line of a terminal or of a rewrite file: control characters become blanks.
inline std::string printable(std::string_view text) {
  std::string line(text);
  for (char& c : line) {
    if (static_cast<unsigned char>(c) < ' ' || c == '\x7f') c = ' ';
  }
  return line;
}

}  // namespace bpftrim
