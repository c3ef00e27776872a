#include "workload/run_difference.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "include/bpftrim/manifest.h"

namespace bpftrim {
namespace {

std::optional<std::string> output_difference(const TestOutput& first, const TestOutput& second) {
  if (first.result != second.result)
    return fmt::format("returns {}, not {}", static_cast<int>(second.result), static_cast<int>(first.result));
  if (first.packet.size() != second.packet.size())
    return fmt::format("comes out with {} bytes, not {}", second.packet.size(), first.packet.size());
  if (first.packet != second.packet) {
    const auto offset = std::ranges::mismatch(first.packet, second.packet).in1 - first.packet.begin();
    return fmt::format("comes out different at byte {}", offset);
  }
  if (first.context != second.context) return "leaves a different context";
  return std::nullopt;
}

bool agree_on(const std::string& map, const TestRun& first, const TestRun& second) {
  return std::ranges::equal(std::ranges::equal_range(first.maps, map, {}, &MapEntry::map),
                            std::ranges::equal_range(second.maps, map, {}, &MapEntry::map));
}

}  // namespace

std::optional<std::string> run_difference(std::span<const TestRun> firsts, std::span<const TestRun> seconds) {
  const TestRun& first = firsts.front();
  const TestRun& second = seconds.front();
  const auto always_differ = [&](const auto& agrees) {
    return std::ranges::all_of(firsts, agrees) && std::ranges::none_of(seconds, agrees);
  };
  for (std::size_t i = 0; i < first.outputs.size(); ++i) {
    if (!always_differ([&](const TestRun& run) { return run.outputs.at(i) == first.outputs[i]; })) continue;
    if (const auto how = output_difference(first.outputs[i], second.outputs.at(i)))
      return fmt::format("packet {} {}", i + 1, *how);
  }
  std::set<std::string> maps;
  for (const TestRun* run : {&first, &second}) {
    for (const MapEntry& entry : run->maps) maps.insert(entry.map);
  }
  for (const char* own : {BPFTRIM_TABLES, BPFTRIM_GUARD, BPFTRIM_STATE, BPFTRIM_SAMPLES}) maps.erase(own);
  for (const std::string& map : maps) {
    if (always_differ([&](const TestRun& run) { return agree_on(map, first, run); }))
      return fmt::format("map {} ends with different contents", map);
  }
  return std::nullopt;
}

}  // namespace bpftrim
