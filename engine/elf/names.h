#pragma once

#include <algorithm>
#include <map>
#include <string>

namespace bpftrim {

/// Names in a file may hold any byte, but messages and reports are made of lines.
inline std::string in_ascii(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c < ' ' || c > '~'; }, '?');
  return text;
}

/// Hands out distinct names that are made of letters, digits and `_.$:`.
class NamePool {
 public:
  std::string claim(std::string wanted) {
    std::ranges::replace_if(wanted, [](char c) { return !is_allowed(c); }, '_');
    if (wanted.empty()) wanted = "_";
    const auto [first, is_new] = copies_.try_emplace(wanted, 1);
    if (is_new) return wanted;
    std::string name = wanted;
    while (!copies_.try_emplace(name, 1).second) name = wanted + '$' + std::to_string(++first->second);
    return name;
  }

 private:
  static bool is_allowed(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           std::string_view("_.$:").find(c) != std::string_view::npos;
  }

  /// Each name that is taken, with the number of its last copy.
  std::map<std::string, int> copies_;
};

}  // namespace bpftrim
