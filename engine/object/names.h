#pragma once

#include <algorithm>
#include <set>
#include <string>

namespace bpftrim {

/// Names in a file may hold any byte, but messages and reports are made of lines.
inline std::string printable(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c < ' ' || c > '~'; }, '?');
  return text;
}

/// Hands out distinct names that are made of letters, digits and `_.$:`.
class NamePool {
 public:
  std::string claim(std::string wanted) {
    std::ranges::replace_if(wanted, [](char c) { return !is_allowed(c); }, '_');
    if (wanted.empty()) wanted = "_";
    std::string name = wanted;
    for (int copy = 2; !taken_.insert(name).second; ++copy) name = wanted + '$' + std::to_string(copy);
    return name;
  }

 private:
  static bool is_allowed(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
           std::string_view("_.$:").find(c) != std::string_view::npos;
  }

  std::set<std::string> taken_;
};

}  // namespace bpftrim
