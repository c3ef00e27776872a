#include "passes/specialize/report.h"

#include <array>

namespace bpftrim {

std::string_view to_text(SitePass pass) {
  constexpr std::array kNames{"empty", "known-key", "compares", "hashed", "hot-keys", "branch", "uniform"};
  return kNames.at(static_cast<std::size_t>(pass));
}

std::string_view to_text(SpecializationReport::Cover cover) {
  constexpr std::array kNames{"unused", "frozen", "guard", "site-guard"};
  return kNames.at(static_cast<std::size_t>(cover));
}

}  // namespace bpftrim
